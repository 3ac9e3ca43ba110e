// The commands that hold the terminal, or stdin and stdout, until they are left.

#include "attempts/shell/shell.h"
#include "cli/inputs.h"
#include "mcp/server.h"
#include "tui/top.h"

#include <unistd.h>

namespace loops::cli {
namespace {

Exit top_command(const Arguments& arguments) {
    const char* usual = std::getenv("LOOPS_THEME");
    std::string name = usual == nullptr || *usual == '\0' ? "dark" : usual;
    name = arguments.has("--theme") ? arguments.text("--theme") : name;
    const auto theme = enum_named<tui::Theme>(lower(name));
    if (!theme) {
        throw bad_input("\"" + one_line(name, 40) + "\" is not a theme: give dark or light");
    }
    tui::run_top(home_of(arguments), *theme);
    return Exit::success;
}

Exit shell_command(const Arguments& arguments) {
    Store store(home_of(arguments));
    const Attempt attempt = attempts::running_attempt(store, arguments.text("ID"));
    return attempts::open_shell(store.home(), attempt, {}) == 0 ? Exit::success : Exit::failure;
}

Exit mcp_command(const Arguments& arguments) {
    mcp::serve(usable_home(arguments), STDIN_FILENO, STDOUT_FILENO);
    return Exit::success;
}

} // namespace

std::vector<Verb> session_verbs() {
    return {
        {"top",
         "Watch and steer everything, live in the terminal",
         {{"--theme", Takes::value, "dark or light; else $LOOPS_THEME, else dark", "NAME"}},
         top_command},
        {"shell",
         "Open a shell in a running sandbox",
         {{"ID", Takes::word, "A running task, or a job with one sandbox"}},
         shell_command},
        {"mcp", "Serve tools for an assistant, over MCP on stdio", {}, mcp_command},
    };
}

} // namespace loops::cli
