#include "formats/config_parts.h"
#include "formats/job_keys.h"

namespace loops::formats {
namespace {

Strings read_argv(const Field& field) {
    if (field.node().kind != Node::Kind::list) {
        return {"sh", "-c", field.shell_command()};
    }
    Strings words;
    for (const Field& word : field.items()) {
        words.push_back(word.scalar());
    }
    return words;
}

void read_agent(Keys& keys, Role& role) {
    if (const Field* command = keys.given("command")) {
        role.command = read_argv(*command);
        role.agent = AgentKind::command;
    }
    if (const Field* agent = keys.given("agent")) {
        const std::string name = agent->text(role_name);
        role.agent = enum_named<AgentKind>(name).value_or(AgentKind::preset);
        role.preset = role.agent == AgentKind::preset ? name : "";
    }
    if (role.agent == AgentKind::littleclip) {
        role.max_runs_per_minute = 10;
        role.sandbox.timeout = 60s;
    }
}

/// LittleCLIP keeps each agent in agents/NAME/, and its commands say so. "" if this one does not.
std::string named_agent_folder(const Strings& command, const Home& home) {
    for (const std::string& word : split(join(command, " "), ' ')) {
        const Strings parts = split(fs::path(word).lexically_normal().string(), '/');
        if (std::error_code ignored; parts.size() > 1 && parts[0] == "agents" &&
                                     fs::is_directory(home.root / "agents" / parts[1], ignored)) {
            return (home.root / "agents" / parts[1]).lexically_normal();
        }
    }
    return "";
}

} // namespace

void read_role(const Field& top, const Home& home, const Config& config, Role& role) {
    Keys keys(top);
    keys.text("description", role.description);
    keys.read("kind", role.kind, &Field::choice<RoleKind>);
    read_agent(keys, role);
    keys.text("prompt", role.prompt);
    keys.read("model", role.model, read_model, config.settings);
    keys.read("fallback_models", role.fallback_models, read_fallback_models, config.settings);
    keys.read("retry_model", role.retry_model, read_retry_model, config.settings);
    keys.read("effort", role.effort, &Field::choice<Effort>);
    Keys match(keys.section("match"));
    match.texts("files", role.match_files);
    match.texts("keywords", role.match_keywords);
    match.refuse_others();
    read_sandbox(keys, role.sandbox);
    keys.text("image", role.sandbox.image, image_name);
    keys.read("runtime", role.runtime, &Field::choice<RuntimeKind>);
    keys.texts("nodes", role.nodes, node_choice);
    keys.read("models_may_assign", role.models_may_assign, &Field::flag);
    keys.read("hosted_tools", role.hosted_tools, &Field::flag);
    keys.read("may_change_checks", role.may_change_checks, &Field::flag);
    read_env(keys, role.env);
    if (const Field* dir = keys.given("dir")) {
        role.dir = (home.root / dir->text()).lexically_normal();
    } else if (role.agent == AgentKind::littleclip) {
        role.dir = named_agent_folder(role.command, home);
    }
    keys.read("max_runs_per_minute", role.max_runs_per_minute, &Field::count, 0, 1'000'000);
    keys.refuse_others();

    check_preset_of(top, role, config);
    if (role.is_model_driven() != role.command.empty()) {
        const Field* agent = keys.given("agent");
        const Field& place = agent == nullptr ? top : *agent;
        throw place.fault(role.command.empty()
                              ? "this agent needs a \"command\" to run"
                              : "this agent runs no \"command\"; remove that, or use \"agent: command\"");
    }
    if (role.may_change_checks && role.agent != AgentKind::command) {
        throw keys.given("may_change_checks")
            ->fault(R"(this is only for a script of your own, with "agent: command". Any other agent must )"
                    "declare each change to the checks, so that a person sees it");
    }
}

} // namespace loops::formats
