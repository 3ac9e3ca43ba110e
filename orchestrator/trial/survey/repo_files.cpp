#include "trial/survey/repo_files.h"

#include "checks/paths.h"
#include "formats/field.h"

namespace loops::trial {

std::string RepoFiles::first_of(const Strings& paths) const {
    const auto found = std::ranges::find_if(paths, [&](const std::string& path) { return has(path); });
    return found == paths.end() ? "" : *found;
}

bool RepoFiles::has_tests(const Strings& extensions) const {
    return std::ranges::any_of(paths_, [&](const std::string& path) {
        return (extensions.empty() || base::has(extensions, checks::extension_of(path))) &&
               checks::is_test_path(path);
    });
}

RepoFiles RepoFiles::folder(const std::string& name) const {
    const std::string prefix = name + '/';
    std::set<std::string> inside;
    for (auto path = paths_.lower_bound(prefix); path != paths_.end() && path->starts_with(prefix); ++path) {
        inside.insert(path->substr(prefix.size()));
    }
    return {std::move(inside),
            [prefix, read = read_](const std::string& path) { return read(prefix + path); }};
}

std::string RepoFiles::text(const std::string& path) const {
    return has(path) ? guarded([&] { return formats::source_text(read_(path)); }).value_or("") : "";
}

Result<formats::Node> RepoFiles::tree(const std::string& path) const {
    return formats::checked(path, [&] {
        return path.ends_with(".json") ? formats::json_tree(text(path)) : formats::yaml_tree(text(path));
    });
}

const formats::Node& child(const formats::Node& object, std::string_view key) {
    static const formats::Node missing;
    const auto found = std::ranges::find(object.items, key, &formats::Node::key);
    return found == object.items.end() ? missing : *found;
}

Strings texts_in(const formats::Node& node) {
    Strings texts = node.text.empty() ? Strings{} : Strings{node.text};
    for (const formats::Node& item : node.items) {
        std::ranges::move(texts_in(item), std::back_inserter(texts));
    }
    return texts;
}

std::string section_of(std::string_view text, const std::string& name) {
    std::string section;
    bool is_inside = false;
    for (const std::string& line : split(text, '\n')) {
        if (line.starts_with('[')) {
            is_inside = line.starts_with('[' + name + ']');
        } else if (is_inside) {
            section += line + '\n';
        }
    }
    return section;
}

std::optional<std::string> setting_in(std::string_view section, std::string_view key) {
    const auto bare = [](std::string_view text) {
        text = trim(text.substr(0, text.find(" #")));
        const bool is_quoted = text.size() > 1 && one_of(text.front(), '"', '\'') && text.ends_with(text[0]);
        return std::string(is_quoted ? text.substr(1, text.size() - 2) : text);
    };
    std::optional<std::string> value;
    for (const std::string& line : split(section, '\n')) {
        const auto sign = line.find('=');
        if (value && !line.empty() && !one_of(line.front(), ' ', '\t')) {
            break;
        }
        if (value) {
            *value += '\n' + bare(line);
        } else if (sign != std::string::npos && bare(line.substr(0, sign)) == key) {
            value = bare(line.substr(sign + 1));
        }
    }
    return value ? std::optional(std::string(trim(*value))) : value;
}

} // namespace loops::trial
