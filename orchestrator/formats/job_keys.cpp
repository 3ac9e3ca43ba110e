#include "formats/job_keys.h"

#include "formats/service_keys.h"

#include <fmt/core.h>

namespace loops::formats {
namespace {

/// An empty command is kept, because it turns off the one that `repos` gives.
void read_shell_command(Keys& keys, const std::string& key, std::optional<std::string>& command) {
    if (const Field* field = keys.written(key); field != nullptr && field->node().kind != Node::Kind::null) {
        command = field->shell_command();
    }
}

void read_gate_keys(Keys& keys, JobOptions& options) {
    if (const Field* checks = keys.given("checks")) {
        const std::string word = lower(trim(checks->node().text));
        options.guard_checks = !checks->is_off() && word != "no";
        if (*options.guard_checks && !one_of(word, "on", "true", "yes")) {
            options.checks = checks->texts(path_pattern);
        }
        if (has(options.checks, "off")) {
            throw checks->fault(R"(write "off" by itself, not in a list; a folder of that name is ./off)");
        }
    }
    if (const Field* sealed = keys.given("sealed")) {
        if (sealed->is_off()) {
            throw sealed->fault("expected patterns of paths; to seal nothing, leave the key out");
        }
        options.sealed = sealed->texts(path_pattern);
    }
    if (const Field* proof = keys.given("proof")) {
        options.proof = proof->is_off() ? ProofRule::off : proof->choice<ProofRule>();
    }
}

void read_metadata_keys(Keys& keys, std::optional<Priority>& priority, Strings& criteria) {
    keys.read("priority", priority, &Field::choice<Priority>);
    if (const Field* field = keys.given("acceptance_criteria")) {
        std::ranges::move(field->texts(), std::back_inserter(criteria));
    }
}

/// The keys in `metadata` are the user's own, so one that was meant for the job would do nothing, in silence.
void refuse_misplaced(const Field& metadata, Keys& owner) {
    const Strings known = owner.known();
    for (const Field& entry : metadata.entries()) {
        const std::string key = lower(trim(entry.node().key));
        for (const std::string& meant : known) {
            const bool belongs_here = one_of(meant, "priority", "acceptance_criteria");
            if (!is_near_miss(key, meant) || (belongs_here && key == meant) ||
                owner.written(meant) != nullptr) {
                continue;
            }
            throw entry.fault(fmt::format(
                "{}. If it is a key of your own, begin its name with _",
                belongs_here ? "did you mean \"" + meant + "\"? This key does nothing"
                             : "this does nothing here; write \"" + meant + R"(" beside "metadata")"));
        }
    }
}

void refuse_job_keys(const Field& task_metadata) {
    for (const Field& entry : task_metadata.entries()) {
        for (const char* meant :
             {"setup", "verify", "until", "repo", "base_branch", "budget_usd", "checks", "sealed", "proof"}) {
            if (is_near_miss(lower(trim(entry.node().key)), meant)) {
                throw entry.fault(fmt::format("this does nothing here; \"{}\" is a key of the whole job. If "
                                              "it is a key of your own, begin its name with _",
                                              meant));
            }
        }
    }
}

TaskSpec read_task(const Field& field) {
    TaskSpec task;
    Keys keys(field);
    keys.text("title", task.title, title_text);
    keys.text("body", task.body);
    keys.text("assignee", task.assignee, role_name);
    keys.texts("depends_on", task.depends_on, title_text);
    keys.texts("files", task.files);
    keys.texts("artifacts", task.artifacts, workspace_path);
    read_metadata(keys, task.priority, task.acceptance_criteria);
    refuse_job_keys(keys.section("metadata"));
    keys.refuse_others();
    if (task.title.empty()) {
        throw field.fault("a task needs a \"title\"");
    }
    return task;
}

} // namespace

std::vector<TaskSpec> read_tasks(const Field* field) {
    std::vector<TaskSpec> tasks;
    if (field == nullptr) {
        return tasks;
    }
    if (field->node().kind == Node::Kind::list && field->node().items.size() > max_spec_tasks) {
        throw field->fault(fmt::format("{} tasks are more than the limit of {}; split them into several jobs",
                                       field->node().items.size(), max_spec_tasks));
    }
    std::ranges::transform(field->items(), std::back_inserter(tasks), read_task);
    return tasks;
}

void read_sandbox(Keys& owner, LimitOverrides& limits) {
    Keys keys(owner.section("sandbox"));
    keys.text("image", limits.image, image_name);
    keys.read("memory", limits.memory, &Field::size, 6 * mib); // Docker accepts no less.
    keys.read("cpus", limits.cpus, &Field::number, 0.01, 1024);
    keys.read("disk", limits.disk, &Field::size, kib);
    keys.read("timeout", limits.timeout, &Field::duration, 100ms);
    keys.read("pids", limits.pids, &Field::count, 1, 4'000'000);
    keys.read("idle", limits.idle, &Field::duration, 0ms);
    keys.read("grace", limits.grace, &Field::duration, 0ms);
    keys.read("log", limits.log, &Field::size, kib);
    keys.refuse_others();
}

void read_env(Keys& owner, Variables& env) {
    for (const Field& entry : owner.section("env").members()) {
        env[entry.key(variable_name)] = entry.scalar();
    }
}

void read_job_options(Keys& keys, JobOptions& options) {
    keys.text("base_branch", options.base_branch, branch_name);
    keys.text("branch", options.branch, branch_name);
    read_shell_command(keys, "setup", options.setup);
    read_shell_command(keys, "verify", options.verify);
    read_shell_command(keys, "until", options.until);
    keys.read("fix_verify", options.fix_verify, &Field::flag);
    read_gate_keys(keys, options);
    read_sandbox(keys, options.sandbox);
    keys.text("image", options.sandbox.image, image_name);
    read_env(keys, options.env);
    keys.texts("allow", options.allow, allow_pattern);
    read_services(keys, options);
    keys.read("budget_usd", options.budget_usd, &Field::dollars);
    keys.texts("protected", options.protected_paths);
    keys.read("approve_plan", options.approve_plan, &Field::flag);
    keys.read("pull_request", options.pull_request, &Field::flag);
    keys.read("follow", options.follow, &Field::flag);
    keys.read("questions", options.questions, &Field::choice<Questions>);
    keys.text("assignee", options.assignee, role_name);
}

void read_metadata(Keys& owner, std::optional<Priority>& priority, Strings& criteria) {
    const Field metadata = owner.section("metadata");
    Keys keys(metadata);
    read_metadata_keys(keys, priority, criteria);
    read_metadata_keys(owner, priority, criteria);
    refuse_misplaced(metadata, owner);
}

} // namespace loops::formats
