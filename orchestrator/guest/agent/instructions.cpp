#include "guest/agent/instructions.h"

#include "base/file_text.h"

namespace loops::guest::agent {
namespace {

constexpr int deepest_import = 4;
constexpr std::size_t most_words_tried = 200;

Strings words_between(std::string text, std::string_view separators) {
    std::ranges::replace_if(text, [&](char letter) { return contains(separators, {&letter, 1}); }, ' ');
    Strings words = split(text, ' ');
    std::erase(words, "");
    return words;
}

/// What follows an @ at the start of a word, outside code. Most are no files, and are then passed over.
Strings imports_of(const std::string& text) {
    Strings paths;
    bool in_code = false;
    for (const std::string& line : split(text, '\n')) {
        in_code = in_code != trim(line).starts_with("```");
        for (const std::string& word : in_code ? Strings{} : words_between(line, " \t\r()")) {
            if (word.starts_with('@')) {
                paths.push_back(word.substr(1, word.find_last_not_of(".,;:")));
            }
        }
    }
    return paths;
}

} // namespace

fs::path Instructions::inside(const fs::path& path) const {
    std::error_code unknown;
    const fs::path relative = fs::relative(given_.workspace / path, given_.workspace, unknown);
    return relative.empty() || *relative.begin() == ".." ? fs::path() : relative;
}

std::string Instructions::with_imports(const fs::path& file, int depth, std::size_t& room) {
    const auto bytes = read_file(given_.workspace / file, 4 * mib);
    if (!bytes || !given_files_.insert(inside(file)).second) {
        return "";
    }
    const std::string text = printable(decode_file(*bytes).text);
    const std::string_view shown = head(text, room);
    room -= shown.size();
    std::string section = "\n\n# The project's instructions, from " + file.string() + "\n\n" +
                          std::string(trim(shown)) +
                          (shown.size() < text.size() ? "\n[cut short: read the rest in the file]" : "");
    for (const std::string& path : depth < deepest_import ? imports_of(std::string(shown)) : Strings{}) {
        if (const fs::path imported = inside(file.parent_path() / path); !imported.empty()) {
            section += with_imports(imported, depth + 1, room);
        }
    }
    return section;
}

std::string Instructions::of_folder(const fs::path& folder) {
    for (const char* name : {"AGENTS.md", "CLAUDE.md"}) {
        std::error_code missing;
        if (const auto size = fs::file_size(given_.workspace / folder / name, missing);
            !missing && size > 0 && !inside(folder / name).empty()) {
            std::size_t room = given_.text_limit();
            return with_imports(folder / name, 0, room);
        }
    }
    return "";
}

std::string Instructions::at_the_top() {
    std::string text = of_folder("");
    top_files_ = given_files_;
    for (const char* folder : {"", ".github", "docs"}) {
        std::error_code missing;
        for (const fs::path& file : fs::directory_iterator(given_.workspace / folder, missing)) {
            if (lower(file.stem().string()) == "contributing") {
                return text + "\n\nThe project's rules for contributors are in " +
                       (folder / file.filename()).string() + ". Read what bears on your task.";
            }
        }
    }
    return text;
}

std::string Instructions::on_the_way_to(const std::string& path) {
    std::string text;
    fs::path folder;
    for (const fs::path& part : inside(path)) {
        // A dependency's instructions are for its own authors.
        if (one_of(part, ".", ".git", "node_modules", "site-packages")) {
            break;
        }
        text += of_folder(folder /= part);
    }
    return text;
}

std::string Instructions::named_in(const std::string& command) {
    Strings words = words_between(command, " \t\n\"'`=;&|<>()");
    words.resize(std::min(words.size(), most_words_tried));
    std::string text;
    for (const std::string& word : words) {
        text += on_the_way_to(word);
    }
    return text;
}

} // namespace loops::guest::agent
