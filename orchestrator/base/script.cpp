#include "base/script.h"

#include "base/process.h"

#include <fmt/core.h>
#include <unistd.h>

namespace loops::inline base {
namespace {

// `set -e` lets a line such as `make && make test` or `! grep TODO *` fail unnoticed. So each later
// line begins by returning the status of the one before it, which `set -e` does notice.
constexpr std::string_view line_guard =
    R"(loops_line() { case $1$- in 0*) ;; *e*) echo "line $2 failed" >&2 ;; esac; return "$1"; }; )";

bool shell_succeeds(const Strings& argv) { return run_command({.argv = argv}).value().succeeded(); }

/// The closing brace is swallowed or refused after an open quote, loop, here-document or operator.
bool is_whole_command(const std::string& lines, const std::string& shell) {
    return shell_succeeds({shell, "-n", "-c", "{ :\n" + lines + "}"});
}

std::string with_line_guards(const std::string& script, const std::string& shell) {
    const Strings lines = split(script, '\n');
    std::string result(line_guard);
    std::string command;
    for (std::size_t number = 1; number <= lines.size(); ++number) {
        command += lines[number - 1] + '\n';
        if (number == lines.size()) {
            result += command;
        } else if (is_whole_command(command, shell)) {
            result += fmt::format("{}loops_line $? {}; ", std::exchange(command, ""), number);
        }
    }
    return result;
}

} // namespace

std::string project_shell() {
    for (const char* bash : {"/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash"}) {
        if (access(bash, X_OK) == 0) {
            return bash;
        }
    }
    return "/bin/sh";
}

Result<std::string> strict_script(const std::string& script, const std::string& shell) {
    return guarded([&] {
        const bool sees_pipes = shell.ends_with("/bash") || shell_succeeds({shell, "-c", "set -o pipefail"});
        if (!sees_pipes && contains(replace_all(script, "||", ""), "|")) {
            throw Error("the command has a pipe, and this image's sh would miss a failure inside one: add "
                        "bash to the image");
        }
        // The options share the first line, so that the shell's messages give the user's line numbers.
        return (sees_pipes ? "set -eo pipefail; " : "set -e; ") +
               (contains(script, "\n") ? with_line_guards(script, shell) : script);
    });
}

} // namespace loops::inline base
