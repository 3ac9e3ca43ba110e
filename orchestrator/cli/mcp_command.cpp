#include "cli/mcp_command.h"

#include "cli/inputs.h"
#include "mcp/server.h"

#include <unistd.h>

namespace loops::cli {
namespace {

Exit mcp_command(const Arguments& arguments) {
    const Home home = commands::Desk(home_of(arguments)).home();
    mcp::serve(home, STDIN_FILENO, STDOUT_FILENO);
    return Exit::success;
}

} // namespace

std::vector<Verb> mcp_verbs() {
    return {{"mcp", "Steer", "Serve tools for an assistant, over MCP on stdio", {}, mcp_command}};
}

} // namespace loops::cli
