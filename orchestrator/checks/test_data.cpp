#include "checks/test_data.h"

#include "base/enums.h"
#include "checks/paths.h"

#include <cctype>

namespace loops::checks {
namespace {

bool has_at_start_of_name(std::string_view text, const std::string& part) {
    for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
        const char previous = at == 0 ? ' ' : text[at - 1];
        if (std::isalnum(static_cast<unsigned char>(previous)) == 0 && !one_of(previous, '_', '-', '.')) {
            return true;
        }
    }
    return false;
}

} // namespace

bool may_be_test_data(std::string_view path) {
    const std::string_view name = file_name(path);
    return !is_source(path) && !is_prose(path) && !name.starts_with('.') && !extension_of(path).empty() &&
           !has_word(name, {"lock", "requirements", "constraints"}) && stem_of(path) != "go";
}

bool mentions_file(std::string_view text, std::string_view path) {
    return has_at_start_of_name(text, std::string(file_name(path)));
}

bool mentions_folder(std::string_view text, std::string_view path) {
    const std::string_view folder = folder_name(path);
    if (folder.empty()) {
        return false;
    }
    const std::string name(file_name(folder.substr(0, folder.size() - 1)));
    return has_at_start_of_name(text, name + '/') ||
           contains_any(text, {'"' + name + '"', '\'' + name + '\'', '/' + name + '"', '/' + name + '\''});
}

} // namespace loops::checks
