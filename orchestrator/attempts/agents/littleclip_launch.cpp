// LittleCLIP runs a command either in the project's root, where it names the agent's folder, or in
// that folder. Here the checkout stands for the project's root.

#include "attempts/agents/kinds.h"

namespace loops::attempts {
namespace {

/// The ways in which a command may write the role's `dir`.
Strings folder_spellings(const Assignment& assignment) {
    const fs::path dir = (fs::path(assignment.role->dir) / "").parent_path();
    std::string from_home = dir.lexically_relative(assignment.home.root);
    if (!contains(from_home, "/")) {
        from_home += '/'; // A bare word may be a module's or a program's name.
    }
    return {sandbox::Places{}.agent, dir, from_home, "./" + from_home};
}

/// The length of the folder's path if it stands at `at`, else 0.
std::size_t folder_at(std::string_view text, std::size_t at, const Strings& spellings) {
    const auto is_break = [&](std::size_t place) {
        return place >= text.size() || contains(" \t\n\"'=:;&|()<>", text.substr(place, 1));
    };
    if (at > 0 && !is_break(at - 1)) {
        return 0;
    }
    for (const std::string& spelling : spellings) {
        const std::size_t size = spelling.size() - (spelling.ends_with('/') ? 1 : 0);
        if (text.substr(at).starts_with(spelling) && (is_break(at + size) || text[at + size] == '/')) {
            return size;
        }
    }
    return 0;
}

/// Puts `place` wherever `text` names the folder. False if it nowhere does.
bool relocate(std::string& text, const Strings& spellings, const std::string& place, bool is_script) {
    bool named = false;
    std::string quote;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (const std::size_t size = folder_at(text, at, spellings); size > 0) {
            const std::string word = is_script ? join({quote, shell_word(place), quote}, "") : place;
            text.replace(at, size, word);
            at += word.size() - 1;
            named = true;
        } else if (text[at] == '\\' && quote != "'") {
            ++at;
        } else if (one_of(text[at], '"', '\'') && (quote.empty() || quote[0] == text[at])) {
            quote = quote.empty() ? text.substr(at, 1) : "";
        }
    }
    return named;
}

} // namespace

void LittleClipAgent::launch(const Assignment& assignment, const Variables& own,
                             sandbox::Launch& launch) const {
    Agent::launch(assignment, own, launch);
    Strings& command = launch.command;
    launch.stdin_file = launch.places.task / agent_input_file;
    launch.env["LOOPS_WORKSPACE"] = launch.places.workspace;
    const bool is_script = command.size() == 3 && command[0] == "sh" && command[1] == "-c";
    if (is_script && command[2].starts_with("python ")) {
        // LittleCLIP's manual writes it so, and Debian has no program of that name.
        command[2].insert(0, R"(command -v python >/dev/null || python() { python3 "$@"; }; )");
    }
    if (assignment.role->dir.empty()) {
        return;
    }
    const Strings spellings = folder_spellings(assignment);
    bool names_folder = false;
    for (std::string& word : command) {
        names_folder = relocate(word, spellings, launch.places.agent, is_script) || names_folder;
    }
    if (!names_folder) {
        command.insert(command.begin(), {"sh", "-c", R"(cd "$0" && exec "$@")", launch.places.agent});
    }
}

} // namespace loops::attempts
