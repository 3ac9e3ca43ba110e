// In a manifest the runner has keys and sections of its own, and all the rest is the code's.

#include "checks/build_files.h"

#include "base/enums.h"
#include "base/json.h"
#include "checks/paths.h"
#include "checks/shell_text.h"

#include <cctype>

namespace loops::checks {
namespace {

/// A section's heading, or a key with its value.
struct Setting {
    std::string section;
    std::string key; // "" for the heading.
    std::string text;
    bool is_runners = false;
};

std::vector<Setting> settings_in(std::string_view text) {
    std::vector<Setting> settings(1);
    int open = 0; // Brackets of a value that spans lines.
    for (std::string& line : logical_lines(text)) {
        const std::string code = join(words_in_line(line), " ");
        const auto equals = code.find('=');
        if (open <= 0 && code.starts_with('[')) {
            settings.push_back({.section = code});
        } else if (open <= 0 && equals != std::string::npos) {
            settings.push_back({settings.back().section, std::string(trim(code.substr(0, equals)))});
        }
        open = std::max(open, 0) +
               static_cast<int>(std::ranges::count(code, '[') - std::ranges::count(code, ']'));
        settings.back().text += line + (line.ends_with('\n') ? "" : "\n");
    }
    return settings;
}

bool names_a_runner(const std::string& name) {
    return !contains_any(name, {"dependenc", "require", "deps", "[project.scripts"}) &&
           contains_any(name, {"test", "coverage", "lint", "mypy", "ruff", "flake8", "pyright", "tox",
                               "harness", "task", "scripts", "default-members"});
}

bool belongs_to_runner(const Setting& setting) {
    const bool is_shared =
        one_of(setting.section, "", "[tool]", "[lib]", "[[bin]]", "[package]", "[workspace]");
    return names_a_runner(is_shared ? setting.key : setting.section);
}

bool is_crate_root(const Setting& setting) { return setting.section == "[lib]" && setting.key == "path"; }

std::string crate_root(const std::vector<Setting>& settings) {
    const auto root = std::ranges::find_if(settings, is_crate_root);
    return root == settings.end() ? "src/lib.rs" : words_in_line(root->text, "\"'=").back();
}

Strings runner_words(const std::vector<Setting>& settings) {
    Strings words;
    for (const Setting& setting : settings) {
        if (setting.is_runners) {
            std::ranges::move(words_in_line(setting.text), std::back_inserter(words));
        }
    }
    return words;
}

} // namespace

std::string old_runner_sections(const std::string& before, const std::string& after,
                                const BuildNeeds& needs) {
    std::vector<Setting> old_settings = settings_in(before);
    std::vector<Setting> new_settings = settings_in(after);
    const bool keeps_root = needs.is_edited(crate_root(old_settings));
    for (auto* settings : {&old_settings, &new_settings}) {
        for (Setting& setting : *settings) {
            setting.is_runners = belongs_to_runner(setting) || (keeps_root && is_crate_root(setting));
        }
    }
    if (runner_words(old_settings) == runner_words(new_settings)) {
        return after;
    }
    std::erase_if(old_settings, [](const Setting& setting) { return !setting.is_runners; });
    std::string text;
    for (const Setting& setting : new_settings) {
        text += setting.is_runners ? "" : setting.text;
        if (setting.key.empty() && !setting.is_runners) {
            std::erase_if(old_settings, [&](const Setting& old) {
                text += old.section == setting.section ? old.text : "";
                return old.section == setting.section;
            });
        }
    }
    std::string section;
    for (const Setting& old : old_settings) {
        const bool lacks_heading = std::exchange(section, old.section) != old.section && !old.key.empty();
        text += (lacks_heading ? section + '\n' : "") + old.text;
    }
    return text;
}

std::string old_package_harness(const std::string& before, const std::string& after,
                                const BuildNeeds& needs) {
    const Json old_package = parse_json(before).value_or(Json());
    const Json new_package = parse_json(after).value_or(Json());
    if (!old_package.is_object() || !new_package.is_object()) {
        return before;
    }
    Json package = new_package;
    Strings keys{"scripts", "config", "jest", "mocha",        "vitest", "ava",
                 "tap",     "c8",     "nyc",  "eslintConfig", "wireit"};
    if (needs.is_edited(old_package.contains("main") ? text_member(old_package, "main") : "index.js")) {
        keys.emplace_back("main");
    }
    for (const std::string& key : keys) {
        if (old_package.contains(key)) {
            package[key] = old_package[key];
        } else {
            package.erase(key);
        }
    }
    // A new script runs only if it is called, unless it is a hook of another.
    const Json& scripts = member(new_package, "scripts");
    const bool takes_more = member(package, "scripts").is_object() || !package.contains("scripts");
    for (auto script = scripts.begin(); scripts.is_object() && takes_more && script != scripts.end();
         ++script) {
        const std::string& name = script.key();
        if (!member(old_package, "scripts").contains(name) && !name.starts_with("pre") &&
            !name.starts_with("post")) {
            package["scripts"][name] = *script;
        }
    }
    // The order of keys means something in `exports`, and nothing here.
    return nlohmann::json(package) == nlohmann::json(new_package) ? after : json_text(package, 2) + '\n';
}

bool begins_to_write_sources(std::string_view path, std::string_view before, std::string_view after) {
    return file_name(path) == "build.rs" &&
           std::ranges::any_of(split(after, '\n'), [&](const std::string& line) {
               return contains_any(line, {"write(\"", "create(\"", "copy(\"", "rename(\""}) &&
                      !contains(lower(line), "out") && !contains(before, trim(line));
           });
}

std::string with_old_harness(std::string_view path, const std::string& before, const std::string& after,
                             const BuildNeeds& needs) {
    if (file_name(path) == "package.json") {
        return old_package_harness(before, after, needs);
    }
    return one_of(extension_of(path), "toml", "cfg", "ini") ? old_runner_sections(before, after, needs)
                                                            : old_statements(path, before, after, needs);
}

} // namespace loops::checks
