#include "formats/dotenv_text.h"

#include "formats/config_parts.h"

namespace loops::formats {

Result<std::string> with_variable(const std::string& text, const std::string& name,
                                  const std::string& value) {
    const std::string line = name + '=' + value;
    Strings edits;
    if (const auto start = ('\n' + text).rfind('\n' + name + '='); start != std::string::npos) {
        edits.push_back(std::string(text).replace(start, text.find_first_of("\r\n", start) - start, line));
    }
    // A later line wins, so this serves for any other spelling of the old one.
    edits.push_back(text + (text.empty() || text.ends_with('\n') ? "" : "\n") + line + '\n');
    for (const std::string& edit : edits) {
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
