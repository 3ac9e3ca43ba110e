#pragma once

#include "formats/node.h"

#include <functional>
#include <set>

namespace loops::trial {

/// The files of one commit, or of one folder in it. Whatever they hold, reading them never throws.
class RepoFiles {
public:
    using Reader = std::function<std::string(const std::string& path)>;

    RepoFiles(std::set<std::string> paths, Reader read) : paths_(std::move(paths)), read_(std::move(read)) {}

    [[nodiscard]] const std::set<std::string>& paths() const { return paths_; }
    [[nodiscard]] bool has(const std::string& path) const { return paths_.contains(path); }
    /// The first of `paths` that is there, or "".
    [[nodiscard]] std::string first_of(const Strings& paths) const;
    /// Whether it has a test, or a test's helper, with one of these endings. With none, any will do.
    [[nodiscard]] bool has_tests(const Strings& extensions = {}) const;
    [[nodiscard]] RepoFiles folder(const std::string& name) const;

    /// As UTF-8 with LF. "" for a file that is missing or is no text.
    [[nodiscard]] std::string text(const std::string& path) const;
    /// JSON with comments if the name ends in .json, else YAML. Fails with the file's name and the cause.
    [[nodiscard]] Result<formats::Node> tree(const std::string& path) const;

private:
    std::set<std::string> paths_;
    Reader read_;
};

/// A member of an object, or a null node.
const formats::Node& child(const formats::Node& object, std::string_view key);

/// The text of a scalar, or of each scalar in a list or an object, however deep.
Strings texts_in(const formats::Node& node);

inline bool is_given(const formats::Node& node) { return node.kind != formats::Node::Kind::null; }

/// The lines after `[name]` in a TOML or INI file, up to the next section.
std::string section_of(std::string_view text, const std::string& name);

/// The value of `key = value` in such lines, without quotes, and with the indented lines that follow it.
std::optional<std::string> setting_in(std::string_view section, std::string_view key);

} // namespace loops::trial
