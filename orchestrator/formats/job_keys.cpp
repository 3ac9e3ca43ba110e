#include "formats/job_keys.h"

#include "formats/service_keys.h"

#include <fmt/core.h>

namespace loops::formats {
namespace {

/// An empty command is kept, because it turns off the one that `repos` gives.
Key command_key(std::string_view name, std::optional<std::string>& command, std::string_view help) {
    const auto read = [&command](const Field& field) {
        if (field.node().kind != Node::Kind::null) {
            command = field.shell_command();
        }
    };
    return Key(name, {form::shell_command().shape, read}, help).timed(Key::Timing::if_written);
}

Form<void> checks_form(JobOptions& options) {
    return {either(form::texts().shape, form::flag().shape), [&options](const Field& checks) {
                const std::string word = lower(trim(checks.node().text));
                options.guard_checks = !checks.is_off() && word != "no";
                if (*options.guard_checks && !one_of(word, "on", "true", "yes")) {
                    options.checks = checks.texts(path_pattern);
                }
                if (has(options.checks, "off")) {
                    throw checks.fault(
                        R"(write "off" by itself, not in a list; a folder of that name is ./off)");
                }
            }};
}

Form<Strings> sealed_form() {
    return {form::texts().shape, [](const Field& sealed) {
                if (sealed.is_off()) {
                    throw sealed.fault("expected patterns of paths; to seal nothing, leave the key out");
                }
                return sealed.texts(path_pattern);
            }};
}

/// `limits` is a `Limits` or a `LimitOverrides`.
Key sandbox_key_for(auto& limits) {
    return {
        "sandbox",
        form::section({
            {"image", limits.image, form::text(image_name), "The image, such as node:22"},
            // Docker accepts no less.
            {"memory", limits.memory, form::size(6 * mib), "The cap on memory, with no swap, such as 2g"},
            {"cpus", limits.cpus, form::number(0.01, 1024), "How many CPUs it may use"},
            {"disk", limits.disk, form::size(kib), "The cap on all that it writes, such as 5g"},
            {"timeout", limits.timeout, form::duration(100ms),
             "The time for setup and the command, such as 30m"},
            {"pids", limits.pids, form::count(1, 4'000'000), "The cap on processes and threads"},
            {"idle", limits.idle, form::duration(0ms),
             "The longest time with no output, traffic or file change. 0 for no limit"},
            {"grace", limits.grace, form::duration(0ms), "The time for an agent to exit after its result"},
            {"log", limits.log, form::size(kib), "The size that is kept of each log"},
        }),
        "The sandbox's image and limits"};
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

KeyTable task_keys(TaskSpec& task) {
    return joined({
        {
            {"title", task.title, form::text(title_text), "One line, unique in the spec"},
            {"body", task.body, form::text(), "What to do"},
            {"assignee", task.assignee, form::text(role_name), "Its role. With none, one is chosen"},
            {"depends_on", task.depends_on, form::texts(title_text),
             "The titles of tasks that must land first"},
            {"files", task.files, form::texts(), "What it expects to touch"},
            {"artifacts", task.artifacts, form::texts(workspace_path),
             "Paths that must exist for it to be done"},
        },
        metadata_keys(task.priority, criteria_key(task.acceptance_criteria)),
    });
}

TaskSpec read_task(const Field& field) {
    TaskSpec task;
    refuse_job_keys(read_with_metadata(field, task_keys(task)).section("metadata"));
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

Shape tasks_shape() { return one_or_more(shape_of(task_keys, {"title"})); }

Key sandbox_key(Limits& limits) { return sandbox_key_for(limits); }
Key sandbox_key(LimitOverrides& limits) { return sandbox_key_for(limits); }

KeyTable job_option_keys(JobOptions& options) {
    return {
        {"base_branch", options.base_branch, form::text(branch_name),
         "Where the work starts. Default: the repository's default branch"},
        {"branch", options.branch, form::text(branch_name),
         "Where the work lands. Default: job/ID or job/NAME-ID"},
        command_key("setup", options.setup, "A shell command that runs before each agent or check"),
        command_key("verify", options.verify, "A shell command that must pass for each task's work to land"),
        command_key("until", options.until, "A shell command that must pass for the job to be done"),
        {"fix_verify", options.fix_verify, form::flag(),
         "verify fails on the base, and the job is to make it pass"},
        {"checks", checks_form(options),
         "Patterns of further check files. off lets agents change the checks freely"},
        {"sealed", options.sealed, sealed_form(), "Patterns of paths that no agent may change"},
        {"proof", options.proof, form::or_off(form::choice<ProofRule>(), ProofRule::off),
         "Whether the new tests must fail on the old code. Default: report"},
        sandbox_key(options.sandbox),
        {"image", options.sandbox.image, form::text(image_name), "The sandbox's image, such as node:22"},
        {"env", form::variables(options.env), "Variables for the sandbox. ${NAME} comes from config/.env"},
        {"allow", options.allow, form::texts(allow_pattern), "Further hosts that the sandbox may reach"},
        {"services", services_form(options), "Containers beside each sandbox, or the path of a compose file"},
        {"budget_usd", options.budget_usd, form::dollars(),
         "The job's cap in dollars. Default: budget.job_usd"},
        {"protected", options.protected_paths, form::texts(),
         "Patterns of paths whose change holds the push for approval. Default: the forges' CI files"},
        {"approve_plan", options.approve_plan, form::flag(), "Hold the plan for approval"},
        {"pull_request", options.pull_request, form::flag(), "Open a pull request at the end"},
        {"follow", options.follow, form::flag(), "Act on what happens to the pull request. Default: true"},
        {"questions", options.questions, form::choice<Questions>(),
         "Whether an agent may stop to ask a person, or must choose. Default: ask"},
        {"assignee", options.assignee, form::text(role_name), "The role of every task that names none"},
    };
}

Key criteria_key(Strings& criteria) {
    const auto add = [&criteria](const Field& field) {
        std::ranges::move(field.texts(), std::back_inserter(criteria));
    };
    return {"acceptance_criteria", {form::texts().shape, add}, "What must hold"};
}

KeyTable metadata_keys(std::optional<Priority>& priority, const Key& criteria) {
    const KeyTable shared{
        {"priority", priority, form::choice<Priority>(),
         "What gets a slot first. Default: medium, or a task's job's"},
        criteria,
    };
    Shape shape = shape_of(shared);
    shape.kind = Shape::Kind::open;
    const auto read = [shared](const Field& metadata) {
        Keys keys(metadata);
        for (const Key& key : shared) {
            if (const Field* field = keys.given(std::string(key.shape.key))) {
                key.read(*field);
            }
        }
    };
    const Key metadata("metadata", {shape, read},
                       "Keys of your own, and another place for the priority and criteria");
    return joined({{metadata}, shared});
}

Keys read_with_metadata(const Field& object, const KeyTable& table) {
    Keys keys = read_table(object, table);
    refuse_misplaced(keys.section("metadata"), keys);
    return keys;
}

} // namespace loops::formats
