#include "checks/shell_text.h"
#include "trial/survey/hints.h"

#include <charconv>

namespace loops::trial {
namespace {

std::optional<Language> language_of_tool(std::string_view tool) {
    using enum Language;
    static const std::map<std::string_view, Language> tools{
        {"node", node}, {"nodejs", node}, {"python", python}, {"go", go},  {"golang", go},
        {"rust", rust}, {"ruby", ruby},   {"java", java},     {"bun", bun}};
    const auto found = tools.find(tool);
    return found == tools.end() ? std::nullopt : std::optional(found->second);
}

/// `line` is such as "nodejs 20.11.0" or `node = "20"`.
void note_tool_lines(Versions& versions, std::string_view text) {
    for (const std::string& line : split(text, '\n')) {
        if (const Strings words = checks::words_in_line(line, "=\"'[],"); words.size() > 1) {
            note_version(versions, words[0], {words[1]});
        }
    }
}

} // namespace

std::vector<int> version_numbers(std::string_view text) {
    text = trim(text);
    for (const std::string_view prefix : {"python-", "ruby-", "temurin-", "openjdk-", "go", "v", "^", "~"}) {
        text.remove_prefix(text.starts_with(prefix) ? prefix.size() : 0);
    }
    std::vector<int> numbers;
    for (const std::string& part : split(text, '.')) {
        int number = 0;
        const auto [end, fault] = std::from_chars(part.data(), part.data() + part.size(), number);
        if (one_of(part, "x", "*")) {
            break;
        }
        if (fault != std::errc{} || number < 0 || !one_of(*end, '\0', '+')) {
            return {};
        }
        numbers.push_back(number);
    }
    return numbers;
}

void note_version(Versions& versions, std::string_view tool, const Strings& texts) {
    const auto language = language_of_tool(tool);
    std::vector<int> newest;
    for (const std::string& text : texts) {
        newest = std::max(newest, version_numbers(text));
    }
    const std::size_t parts = one_of(language, Language::node, Language::java) ? 1 : 2;
    if (language && newest.size() >= parts) {
        versions.emplace(*language,
                         std::to_string(newest[0]) + (parts == 1 ? "" : '.' + std::to_string(newest[1])));
    }
}

Hints read_pinned_versions(const RepoFiles& files) {
    Hints hints;
    Strings sources;
    const auto read = [&](const std::string& file, const auto& note) {
        const std::size_t before = hints.versions.size();
        note(files.text(file));
        if (hints.versions.size() > before) {
            sources.push_back(file);
        }
    };
    for (const auto& [file, tool] :
         {std::pair(".nvmrc", "node"), std::pair(".node-version", "node"),
          std::pair(".python-version", "python"), std::pair("runtime.txt", "python"),
          std::pair(".go-version", "go"), std::pair(".ruby-version", "ruby"),
          std::pair(".java-version", "java"), std::pair("rust-toolchain", "rust"),
          std::pair("rust-toolchain.toml", "rust")}) {
        read(file, [&, tool = tool](const std::string& text) {
            Strings words = checks::words_in_line(setting_in(text, "channel").value_or(text));
            words.resize(1);
            note_version(hints.versions, tool, words);
        });
    }
    read(".tool-versions", [&](const std::string& text) { note_tool_lines(hints.versions, text); });
    for (const char* file : {"mise.toml", ".mise.toml"}) {
        read(file,
             [&](const std::string& text) { note_tool_lines(hints.versions, section_of(text, "tools")); });
    }
    read("go.mod", [&](const std::string& text) {
        Strings named;
        for (const std::string& line : split(text, '\n')) {
            const Strings words = checks::words_in_line(line);
            // Before 1.21 the line names the oldest language that will do, and no toolchain.
            if (words.size() == 2 && one_of(words[0], "go", "toolchain") &&
                version_numbers(words[1]) >= std::vector{1, 21}) {
                named.push_back(words[1]);
            }
        }
        note_version(hints.versions, "go", named);
    });
    hints.source = join(sources, ", ");
    return hints;
}

Versions read_accepted_versions(const RepoFiles& files) {
    Versions versions;
    const formats::Node package = files.tree("package.json").value_or({});
    note_version(versions, "node", {child(child(package, "volta"), "node").text});
    // A range with no upper end takes the usual release, unless it begins after that.
    const auto note_range = [&](const char* tool, const std::string& range, const std::vector<int>& usual) {
        const Strings bounds = checks::words_in_line(range.substr(0, range.find('<')), ">=|,");
        const bool is_open = contains(range, ">") && !contains(range, "<");
        const auto is_later = [&](const std::string& bound) { return version_numbers(bound) > usual; };
        if (!is_open || std::ranges::any_of(bounds, is_later)) {
            note_version(versions, tool, bounds);
        }
    };
    note_range("node", child(child(package, "engines"), "node").text, {22, 999});
    const std::string project = section_of(files.text("pyproject.toml"), "project");
    note_range("python", setting_in(project, "requires-python").value_or(""), {3, 11, 999});
    return versions;
}

} // namespace loops::trial
