#include "formats/config_parts.h"
#include "formats/placeholders.h"

#include <fmt/core.h>

namespace loops::formats {
namespace {

std::string read_template(const Field& field) {
    const std::string text = field.scalar();
    for (const Piece& piece : pieces_of(text)) {
        if (piece.is_name && !contains(piece.text, ".") && !enum_named<Placeholder>(piece.text)) {
            const auto words = enum_names(Placeholder{});
            const Strings known(words.begin(), words.end());
            const std::string meant = nearest(piece.text, known);
            throw field.fault(
                "there is no placeholder {{" + piece.text + "}}; " +
                (meant.empty() ? "there are " + join(known, ", ") : "did you mean {{" + meant + "}}?"));
        }
    }
    return text;
}

Strings read_preset_command(const Field& field) {
    if (field.node().kind != Node::Kind::list) {
        if (std::ranges::any_of(pieces_of(read_template(field)), &Piece::is_name)) {
            throw field.fault("a shell would run what a placeholder holds; write the command as a list, or "
                              "put the placeholder in env and use that variable");
        }
        return {"sh", "-c", field.shell_command()};
    }
    Strings words;
    std::ranges::transform(field.items(), std::back_inserter(words), read_template);
    return words;
}

Result<std::string> path_in_home(std::string_view text) {
    const fs::path path = fs::path(text.substr(text.starts_with("~/") ? 2 : 0)).lexically_normal();
    if (path.is_absolute() || !path.has_filename() || one_of(*path.begin(), "..", ".")) {
        return bad_input("expected the path of a file inside HOME, such as .config/agent.toml");
    }
    return path.string();
}

Result<std::string> plain_file_name(std::string_view text) {
    if (contains(text, "/") || one_of(text, ".", "..", "result.json")) {
        return bad_input("expected the bare name of a file in {{out}}, other than result.json");
    }
    return std::string(text);
}

EventPattern read_when(Keys& keys) {
    EventPattern pattern;
    for (const Field& entry : keys.section("when").members()) {
        pattern[entry.node().key] = entry.scalar();
    }
    return pattern;
}

ResultRule read_result_rule(const Field& field) {
    Keys keys(field);
    ResultRule rule{.when = read_when(keys)};
    const Field* done = keys.written("done");
    const Field* failed = keys.written("failed");
    keys.refuse_others();
    if ((done == nullptr) == (failed == nullptr)) {
        throw field.fault(R"(a rule needs either "done" or "failed", with the summary as its value)");
    }
    rule.failed = failed != nullptr;
    rule.summary = (rule.failed ? failed : done)->scalar();
    return rule;
}

TranscriptRule read_transcript_rule(const Field& field) {
    Keys keys(field);
    TranscriptRule rule{.when = read_when(keys)};
    keys.read("show", rule.show, &Field::scalar);
    keys.text("each", rule.each);
    keys.refuse_others();
    return rule;
}

template <typename Rule>
void read_rules(const Field* list, std::vector<Rule>& rules, Rule read(const Field&)) {
    if (list != nullptr) {
        rules.clear();
        if (!list->is_blank()) {
            std::ranges::transform(list->items(), std::back_inserter(rules), read);
        }
    }
}

void read_templates(const Field& object, std::map<std::string, std::string>& texts, NameCheck check) {
    for (const Field& entry : object.members()) {
        texts[entry.key(check)] = read_template(entry);
    }
}

} // namespace

void read_preset(const Field& top, Preset& preset) {
    Keys keys(top);
    if (const Field* layer = keys.given("layer")) {
        preset.layer = layer->is_off() ? "" : layer->text(role_name);
    }
    keys.read("api", preset.api, &Field::choice<Api>);
    keys.read("command", preset.command, read_preset_command);
    read_templates(keys.section("env"), preset.env, variable_name);
    read_templates(keys.section("files"), preset.files, path_in_home);
    keys.text("result_file", preset.result_file, plain_file_name);
    read_rules(keys.written("results"), preset.results, read_result_rule);
    read_rules(keys.written("transcript"), preset.transcript, read_transcript_rule);
    keys.refuse_others();
    if (preset.command.empty()) {
        throw top.fault("a preset needs a \"command\" to run");
    }
}

void check_preset_of(const Field& top, const Role& role, const Config& config) {
    Keys keys(top);
    const Field* agent = keys.given("agent");
    if (role.agent != AgentKind::preset || agent == nullptr) {
        return;
    }
    const Preset* preset = config.preset_of(&role);
    if (preset == nullptr) {
        Strings known{"builtin", "command", "littleclip"};
        std::ranges::move(keys_of(config.presets), std::back_inserter(known));
        const auto begun =
            std::ranges::find_if(known, [&](const auto& name) { return name.starts_with(role.preset); });
        const std::string meant = begun != known.end() ? *begun : nearest(role.preset, known);
        const std::string fix = meant.empty() ? fmt::format("use {}, or add config/agents/{}.yaml",
                                                            join(known, ", "), role.preset)
                                              : fmt::format("did you mean \"{}\"?", meant);
        throw agent->fault(fmt::format("there is no agent \"{}\"; {}", role.preset, fix));
    }
    const std::string& model = config.model_of(role);
    const Provider& provider = config.settings.providers.at(ModelName(model).provider);
    // A server with no key is a local one, and those speak both.
    if (preset->api && *preset->api != provider.api && !provider.key_env.empty()) {
        throw agent->fault(
            fmt::format("{} speaks only the {} API, and the provider of {} does not; give this "
                        "role a \"model\" of another provider",
                        role.preset, name_of(*preset->api), model));
    }
}

} // namespace loops::formats
