// The gateway's port is known only inside the sandbox, so a shell there fills in the placeholders.

#include "attempts/agents/kinds.h"
#include "formats/placeholders.h"

#include <fmt/core.h>

namespace loops::attempts {
namespace {

using formats::Placeholder;

/// Turns a preset's texts into words for sh. What a placeholder holds is never read as code.
class ShellWords {
public:
    ShellWords(const Assignment& assignment, const sandbox::Places& places)
        : model_(assignment.model()), places_(places),
          api_(assignment.preset->api.value_or(assignment.provider()->api)) {}

    std::string operator()(std::string_view text) {
        std::string word;
        for (const formats::Piece& piece : formats::pieces_of(text)) {
            if (!piece.is_name) {
                word += shell_word(piece.text);
            } else if (const auto placeholder = enum_named<Placeholder>(piece.text)) {
                word += value_of(*placeholder);
            } else {
                word += shell_word("{{" + piece.text + "}}");
            }
        }
        return word;
    }

    [[nodiscard]] bool takes_prompt() const { return takes_prompt_; }

private:
    std::string value_of(Placeholder placeholder) {
        switch (placeholder) {
        case Placeholder::model: return shell_word(model_.model);
        case Placeholder::api: return std::string(name_of(api_));
        case Placeholder::base_url:
            return value_of(api_ == Api::openai ? Placeholder::openai_base_url
                                                : Placeholder::anthropic_base_url);
        case Placeholder::anthropic_base_url: return R"("$ANTHROPIC_BASE_URL")";
        case Placeholder::openai_base_url: return R"("$OPENAI_BASE_URL")";
        case Placeholder::token: return R"("$ANTHROPIC_API_KEY")";
        case Placeholder::prompt_file: return shell_word((places_.task / "prompt.md").string());
        case Placeholder::home: return R"("$HOME")";
        case Placeholder::out: return shell_word(places_.out.string());
        case Placeholder::prompt: break;
        }
        takes_prompt_ = true;
        return R"("$loops_prompt")";
    }

    ModelName model_;
    const sandbox::Places& places_;
    Api api_;
    bool takes_prompt_ = false;
};

std::string preset_script(const Preset& preset, const Variables& own, ShellWords word) {
    std::string script;
    for (const auto& [path, content] : preset.files) {
        script +=
            fmt::format("mkdir -p \"$HOME\"/{}\nprintf %s {} > \"$HOME\"/{}\n",
                        shell_word(fs::path(path).parent_path().string()), word(content), shell_word(path));
    }
    for (const auto& [name, value] : preset.env) {
        script += own.contains(name) ? "" : fmt::format("export {}={}\n", name, word(value));
    }
    script += "exec";
    for (const std::string& part : preset.command) {
        script += ' ' + word(part);
    }
    // The prompt is read from stdin, where the guest adds the news of a failed `setup`.
    return fmt::format("set -e\n{}{}", word.takes_prompt() ? "loops_prompt=$(cat)\n" : "", script);
}

} // namespace

void PresetAgent::launch(const Assignment& assignment, const Variables& own, sandbox::Launch& launch) const {
    const Preset& preset = *assignment.preset;
    launch.command = {"sh", "-c", preset_script(preset, own, {assignment, launch.places}),
                      assignment.role->preset};
    launch.stdin_file = launch.places.task / "prompt.md";
    launch.winds_down = true;
    if (preset.result_file.empty()) {
        std::ranges::transform(preset.results, std::back_inserter(launch.final_events), &ResultRule::when);
    }
}

} // namespace loops::attempts
