#include "formats/dotenv_text.h"

#include "formats/config_parts.h"

namespace loops::formats {
namespace {

/// `line` with another value, and with its `export`, its comment and its line end. Empty unless it sets
/// `name`.
std::string line_with_value(const std::string& line, const std::string& name, const std::string& value) {
    const auto old = guarded([&] { return read_dotenv(line); });
    if (!old || !old->contains(name)) {
        return "";
    }
    const std::string start = line.substr(0, line.find('=') + 1) + value;
    // A quoted value may have a # of its own, so the comment begins at the first one that the line can spare.
    for (auto at = line.find('#'); at != std::string::npos; at = line.find('#', at + 1)) {
        if (const auto cut = guarded([&] { return read_dotenv(line.substr(0, at)); }); cut && *cut == *old) {
            return start + ' ' + line.substr(at);
        }
    }
    return start + (line.ends_with('\r') ? "\r" : "");
}

} // namespace

Result<std::string> with_variable(const std::string& text, const std::string& name,
                                  const std::string& value) {
    Strings lines = split(text + '\n', '\n');
    for (std::string& line : lines) {
        if (std::string changed = line_with_value(line, name, value); !changed.empty()) {
            line = std::move(changed);
        }
    }
    // A later line wins, so a new one also serves where the old value spans lines.
    const std::string end = contains(text, "\r\n") ? "\r\n" : "\n";
    const std::string longer =
        text + (text.empty() || text.ends_with('\n') ? "" : end) + name + '=' + value + end;
    for (const std::string& edit : {join(lines, "\n"), longer}) {
        const auto is_right = guarded([&] {
            Variables wanted = read_dotenv(text);
            wanted[name] = value;
            return read_dotenv(edit) == wanted;
        });
        if (is_right && *is_right) {
            return edit;
        }
    }
    return Error("config/.env cannot take " + name + " as it is written: add that line with an editor");
}

} // namespace loops::formats
