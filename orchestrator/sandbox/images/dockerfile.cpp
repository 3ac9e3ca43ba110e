#include "sandbox/images/dockerfile.h"

#include "base/enums.h"
#include "sandbox/images/image_names.h"

namespace loops::sandbox {

std::vector<Strings> instructions(std::string_view dockerfile, std::string_view instruction) {
    std::string text = replace_all(std::string(dockerfile), "\xEF\xBB\xBF", "");
    text = replace_all(replace_all(replace_all(text, "\r", ""), "\t", " "), "\"", "");
    Strings lines = split(text, '\n');
    std::erase_if(lines, [](const std::string& line) { return trim(line).starts_with('#'); });
    std::vector<Strings> uses;
    for (const std::string& line : split(replace_all(join(lines, "\n"), "\\\n", " "), '\n')) {
        Strings words = split(line, ' ');
        std::erase(words, "");
        if (words.size() > 1 && lower(words[0]) == instruction) {
            uses.emplace_back(words.begin() + 1, words.end());
        }
    }
    return uses;
}

Strings own_parents(const std::string& dockerfile, bool is_layer) {
    Strings parents;
    for (const char* instruction : {"from", "copy", "arg"}) {
        for (const Strings& words : instructions(dockerfile, instruction)) {
            for (const std::string& word : words) {
                const std::string value = word.substr(word.find('=') + 1);
                const bool names_image =
                    instruction != std::string_view("copy") || word.starts_with("--from=");
                if (names_image && is_own(value) && !(is_layer && word.starts_with("BASE="))) {
                    parents.push_back(value);
                }
            }
        }
    }
    return parents;
}

Strings other_parents(const std::string& dockerfile) {
    Strings parents;
    for (const Strings& words : instructions(dockerfile, "from")) {
        const auto name =
            std::ranges::find_if(words, [](const std::string& word) { return !word.starts_with("--"); });
        if (name != words.end() && !is_own(*name) && !name->starts_with('$')) {
            parents.push_back(*name);
        }
    }
    return parents;
}

std::optional<std::string> buildkit_feature(const std::string& dockerfile) {
    for (const std::string instruction : {"RUN", "COPY", "ADD"}) {
        for (const Strings& words : instructions(dockerfile, lower(instruction))) {
            for (auto word = words.begin(); word != words.end() && word->starts_with("--"); ++word) {
                if (const std::string flag = word->substr(0, word->find('='));
                    !one_of(flag, "--from", "--chown")) {
                    return join({instruction, flag}, " ");
                }
            }
            if (std::ranges::any_of(words, [](const std::string& word) {
                    return word.starts_with("<<") && word.size() > 2 && word[2] != '<' &&
                           !contains(word, ")");
                })) {
                return instruction + " <<";
            }
        }
    }
    return std::nullopt;
}

std::optional<Strings> build_argument(const std::string& dockerfile, const std::string& name) {
    for (Strings& words : instructions(dockerfile, "arg")) {
        if (words[0] == name || words[0].starts_with(name + '=')) {
            words[0].erase(0, name.size() + 1);
            std::erase(words, "");
            return words;
        }
    }
    return std::nullopt;
}

} // namespace loops::sandbox
