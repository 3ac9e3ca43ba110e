#include "attempts/prepare.h"

#include "attempts/agents/agent.h"
#include "attempts/authorities.h"
#include "attempts/briefing/briefing.h"
#include "attempts/handover.h"
#include "attempts/snapshots/snapshots.h"
#include "attempts/tool_variables.h"
#include "base/events.h"
#include "base/json.h"
#include "base/secrets.h"
#include "llm/chat.h"
#include "model/repo_url.h"
#include "policy/job/service_rules.h"
#include "sandbox/reboots.h"
#include "upstream/linked_content.h"

namespace loops::attempts {
namespace {

/// The variables that the user named, which may hold secrets.
Variables users_variables(const Assignment& assignment) {
    Variables env = assignment.role != nullptr ? assignment.role->env : Variables{};
    for (const auto& [name, value] : assignment.options.env) {
        env[name] = value;
    }
    return env;
}

fs::path preparation_file(const Assignment& assignment) {
    return assignment.sandbox.folder.root / "preparation.json";
}

Variables agent_variables(const Assignment& assignment) {
    const Config& config = assignment.config;
    const Role& role = *assignment.role;
    const ModelName model(assignment.model());
    Variables env{
        {"LOOPS_ATTEMPT", std::to_string(assignment.attempt.number)},
        {"ANTHROPIC_API_KEY", assignment.attempt.token},
        {"OPENAI_API_KEY", assignment.attempt.token},
        {"LOOPS_MODEL", model.model},
        {"LOOPS_ROLE_KIND", std::string(name_of(role.kind))},
        {"LOOPS_VERIFY", assignment.task.lands ? policy::command_in(assignment.options.verify) : ""},
        {"LOOPS_QUESTIONS", std::string(name_of(assignment.options.questions.value_or(Questions::ask)))}};
    if (config.settings.safe_mode) {
        env["LOOPS_SAFE_MODE"] = "1";
    }
    const Provider& provider = *assignment.provider();
    const llm::ChatModel chat =
        llm::chat_model(provider, model.model, role.effort ? role.effort : config.settings.effort);
    env.insert({{"LOOPS_API", std::string(name_of(provider.api))},
                {"LOOPS_FORMAT", std::string(name_of(provider.format))},
                {"LOOPS_EFFORT", std::string(name_of(chat.effort))},
                {"LOOPS_CONTEXT_WINDOW", std::to_string(provider.context_window)},
                {"LOOPS_MAX_OUTPUT", std::to_string(provider.max_output)}});
    if (chat.needs_cache_marks) {
        env["LOOPS_CACHE_MARKS"] = "1";
    }
    return env;
}

sandbox::Launch launch_for(const Assignment& assignment, const sandbox::Places& places) {
    const Attempt& attempt = assignment.attempt;
    const Variables named = users_variables(assignment);

    sandbox::Launch launch{.setup = policy::command_in(assignment.options.setup),
                           .setup_timeout = assignment.setup_timeout(),
                           .check = assignment.check,
                           .fetch_hosts = assignment.fetch_only_hosts(),
                           .env = assignment.config.expand(named).value(),
                           .limits = assignment.sandbox.limits,
                           .places = places,
                           .services = assignment.sandbox.services};
    launch.env.merge(cache_variables(places));
    if (has_containers(attempt.runtime)) { // The others give a sandbox the whole machine.
        launch.has_own_cgroup = true;
        launch.default_env = cap_variables(launch.limits);
    }
    launch.default_env.merge(lend_authorities(own_authorities(), assignment.sandbox.folder, places));
    Strings dependencies;
    std::ranges::transform(assignment.options.git_dependencies, std::back_inserter(dependencies),
                           repo_identity);
    if (!dependencies.empty()) {
        std::ranges::copy(dependencies, std::back_inserter(launch.fetch_hosts));
        launch.default_env["GOPRIVATE"] =
            join(dependencies, ","); // Go's proxy and checksum service cannot see them.
    }
    launch.env["TASK_ID"] = assignment.sandbox.task;
    Variables referring = policy::variables_by_key(assignment.options);
    referring.insert(named.begin(), named.end());
    for (const auto& [key, text] : referring) {
        for (const std::string& name : referenced_variables(text)) {
            const std::string secret = assignment.config.variable(name);
            launch.secrets.insert(launch.secrets.end(), {secret, as_in_event(secret)});
        }
    }
    if (!assignment.is_agent()) {
        return launch;
    }
    if (assignment.role == nullptr) {
        throw Error("the role " + attempt.role + " no longer exists");
    }
    if (assignment.provider() == nullptr) {
        throw Error("the provider of " + attempt.model + " no longer exists");
    }
    launch.env.merge(agent_variables(assignment));
    agent_of(assignment).launch(assignment, named, launch);
    if (attempt.commit != assignment.job.branch.base || !assignment.task.work.head.empty()) {
        // Agents may have broken `setup`, and only an agent can mend that.
        launch.setup_failure = sandbox::SetupFailure::is_told_to_the_agent;
    }
    return launch;
}

/// Fills the workspace and the home, and gives the record of what came to light.
Json fill_workspace(Assignment& assignment, sandbox::Runtime& runtime) {
    const Attempt& attempt = assignment.attempt;
    const workspace::WorkspacePaths paths = assignment.workspace(runtime.places(assignment.sandbox));
    for (const CommitId& commit : {attempt.commit, assignment.is_agent() ? assignment.task.work.head : ""}) {
        upstream::fetch_linked_content(assignment.mirror(), commit, assignment.allowed_hosts(),
                                       assignment.fetch_stop);
    }
    workspace::Prepared prepared;
    const bool is_warm = lend_snapshot(assignment, runtime, [&](const workspace::KeptTree* built) {
        if (assignment.is_agent()) {
            prepared = workspace::prepare_workspace(assignment.mirror(), assignment.task, attempt.commit,
                                                    paths, built);
        } else {
            workspace::check_out(assignment.mirror(), attempt.commit, paths, built);
        }
    });
    Json record = Json::object();
    if (is_warm) {
        record["warm"] = true;
    }
    if (!prepared.conflicts.empty() || !prepared.notes.empty()) {
        record["notes"] = prepared.notes;
        for (const auto& [path, detail] : prepared.conflicts) {
            record["conflicts"].push_back(Json::array({path, detail}));
        }
        policy::note_preparation(assignment.task, {prepared.conflicts, prepared.notes});
    }
    if (!assignment.is_agent() && masked(assignment.check) != attempt.command) {
        record["command"] = masked(assignment.check);
    }
    if (attempt.kind == AttemptKind::base_check && !assignment.job.repo.empty()) {
        const auto [shelf, build, conditions] = snapshot_keys(assignment, attempt.commit);
        record["snapshot"] = Strings{shelf, build, conditions};
    }
    return record;
}

Json preparation_record(const Assignment& assignment) {
    const fs::path file = preparation_file(assignment);
    return fs::exists(file) ? parse_json(read_file(file).value()).value() : Json::object();
}

void write_briefing(const Assignment& assignment, const sandbox::Places& places) {
    const Briefing briefing(assignment);
    const fs::path folder = assignment.sandbox.folder.task();
    write_file(folder / "context.json", masked(context_document(briefing)));
    write_file(folder / "prompt.md", masked(prompt_text(briefing, places)));
    agent_of(assignment).write_input(assignment);
    if (assignment.role->kind == RoleKind::checker) {
        briefing.judged_patch.save(folder / "in/changes.patch");
    }
    for (const auto& [path, content] : briefing.artifacts) {
        write_artifact(folder / "in", path, content);
    }
    for (const Attachment& attachment : briefing.attachments) {
        write_file(folder / attachments_folder / attachment.name, attachment.content);
    }
    if (!briefing.set_aside_patch.empty()) {
        briefing.set_aside_patch.save(folder / set_aside_file);
    }
    if (!briefing.handed_patch.empty()) {
        briefing.handed_patch.save(folder / "in" / (assignment.task.parent + ".patch"));
    }
}

} // namespace

void clear_folder(const Assignment& assignment) {
    if (const sandbox::Folder& folder = assignment.sandbox.folder; !sandbox::has_launch(folder)) {
        remove_tree(folder.root);
        sandbox::make_parts(folder);
    }
}

policy::Preparation read_preparation(const Assignment& assignment) {
    policy::Preparation found;
    const Json record = preparation_record(assignment);
    for (const Json& conflict : member(record, "conflicts")) {
        found.conflicts.push_back({conflict.at(0), conflict.at(1)});
    }
    found.notes = record.value("notes", Strings{});
    found.command = record.contains("command") ? std::optional(text_member(record, "command")) : std::nullopt;
    found.warm = record.value("warm", false);
    return found;
}

std::optional<SnapshotKeys> prepared_keys(const Assignment& assignment) {
    const Strings keys = preparation_record(assignment).value("snapshot", Strings{});
    return keys.empty() ? std::nullopt : std::optional(SnapshotKeys{keys.at(0), keys.at(1), keys.at(2)});
}

void prepare(Assignment& assignment, sandbox::Runtime& runtime) {
    const sandbox::Folder& folder = assignment.sandbox.folder;
    if (sandbox::has_launch(folder)) {
        return;
    }
    const sandbox::Places places = runtime.places(assignment.sandbox);
    sandbox::Launch launch = launch_for(assignment, places);
    fs::create_directories(folder.task() / "in");
    const Json record = fill_workspace(assignment, runtime);
    if (!record.empty()) {
        write_file(preparation_file(assignment), json_text(record), Durability::synced);
    }
    if (record.contains("warm")) {
        // The snapshot may be to blame, which a cold start will show.
        launch.setup_failure = sandbox::SetupFailure::ends_the_run;
    }
    if (assignment.is_agent()) {
        write_briefing(assignment, places);
    }
    note_boot(folder);
    sandbox::write_launch(folder, launch);
}

} // namespace loops::attempts
