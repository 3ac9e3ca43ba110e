#include "formats/config_parts.h"
#include "formats/job_keys.h"

namespace loops::formats {
namespace {

Strings run_by_shell(const Field& field) { return {"sh", "-c", field.shell_command()}; }

Form<void> role_command_form(Role& role) {
    const auto words = form::command(run_by_shell);
    return {words.shape, [&role, words](const Field& field) {
                role.command = words.read(field);
                role.agent = AgentKind::command;
            }};
}

Form<void> agent_form(Role& role) {
    return {form::text().shape, [&role](const Field& field) {
                const std::string name = field.text(role_name);
                role.agent = enum_named<AgentKind>(name).value_or(AgentKind::preset);
                role.preset = role.agent == AgentKind::preset ? name : "";
                if (role.agent == AgentKind::littleclip) {
                    role.max_runs_per_minute = 10;
                    role.sandbox.timeout = 60s;
                }
            }};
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

KeyTable role_keys(const Home& home, const Settings& settings, Role& role) {
    const Form<std::string> dir{form::text().shape, [&home](const Field& field) {
                                    return (home.root / field.text()).lexically_normal().string();
                                }};
    return {
        {"description", role.description, form::text(), "What it is for. The planner sees this"},
        {"kind", role.kind, form::choice<RoleKind>(),
         "A maker changes the product, and a checker reviews it"},
        {"command", role_command_form(role), "A line for sh -c, or a list of words"},
        {"agent", agent_form(role), "builtin, command, littleclip, or a preset such as claude-code"},
        {"prompt", role.prompt, form::text(), "Goes into /task/prompt.md"},
        {"model", role.model, model_form(settings), "PROVIDER/MODEL, in place of the settings'"},
        {"fallback_models", role.fallback_models, fallback_models_form(settings),
         "The models that take over during a pause, in order"},
        {"retry_model", role.retry_model, retry_model_form(settings),
         "The model that takes a task after a strike"},
        {"effort", role.effort, form::choice<Effort>(), "How hard its model thinks"},
        {"match",
         form::section({
             {"files", role.match_files, form::texts(), "Patterns of paths, as in .gitignore"},
             {"keywords", role.match_keywords, form::texts(), "Words in a task's title or body"},
         }),
         "Which tasks get this role when they name none"},
        sandbox_key(role.sandbox),
        {"image", role.sandbox.image, form::text(image_name), "The sandbox's image, such as node:22"},
        {"runtime", role.runtime, form::choice<RuntimeKind>(),
         "What runs its sandboxes, in place of the settings'"},
        {"nodes", role.nodes, form::texts(node_choice),
         "The Kubernetes nodes that it may run on: NAME or LABEL=VALUE"},
        {"models_may_assign", role.models_may_assign, form::flag(),
         "Lets plans and agents assign it with runtime: host"},
        {"hosted_tools", role.hosted_tools, form::flag(),
         "Lets it use a provider's web tools, past the allowlist"},
        {"may_change_checks", role.may_change_checks, form::flag(),
         "For a script of your own: what it does to the checks needs no approval"},
        {"env", form::variables(role.env), "Variables for its sandbox. ${NAME} comes from config/.env"},
        {"dir", role.dir, dir, "A folder, from the home, that appears at /agent"},
        {"max_runs_per_minute", role.max_runs_per_minute, form::count(0, 1'000'000),
         "Delays its runs beyond this rate. 0 for no limit"},
    };
}

} // namespace

Shape role_shape() {
    Role role;
    return shape_of(role_keys({}, {}, role));
}

void read_role(const Field& top, const Home& home, const Config& config, Role& role) {
    Keys keys = read_table(top, role_keys(home, config.settings, role));
    if (role.agent == AgentKind::littleclip && keys.given("dir") == nullptr) {
        role.dir = named_agent_folder(role.command, home);
    }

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
