#include "commands/homes.h"

#include "base/shipped.h"

#include <fmt/core.h>

namespace loops::commands {
namespace {

constexpr std::string_view env_example =
    R"(# Copy this file to .env, run `chmod 600 .env`, and fill in what you use.
# These stay with the daemon: no sandbox sees them.

# Model providers
ANTHROPIC_API_KEY=
OPENAI_API_KEY=

# For pull requests, and for fetching and pushing where git has no credentials of its own
GITHUB_TOKEN=
GITLAB_TOKEN=
GITEA_TOKEN=
)";

bool is_home(const Home& home) {
    std::error_code unreadable;
    return fs::exists(home.config() / "loops.yaml", unreadable) || fs::exists(home.database(), unreadable);
}

} // namespace

Result<Home> find_home(const std::string& named) {
    return guarded([&] {
        if (named.empty()) {
            const Home here{fs::current_path()};
            return is_home(here) ? here : Home{fs::weakly_canonical("/var/lib/agent-loops")};
        }
        if (!fs::is_directory(named)) {
            throw bad_input(
                fmt::format("there is no home at {}: `loops init {}` makes one", named, shell_word(named)));
        }
        return Home{fs::canonical(named)};
    });
}

Result<Initialised> init_home(const fs::path& folder) {
    return guarded([&] {
        if (fs::exists(folder) && !fs::is_directory(folder)) {
            throw bad_input(folder.string() + " is a file, and a home is a folder");
        }
        fs::create_directories(folder);
        Initialised made{.home = {fs::canonical(folder)}};
        made.home.make_folders();
        fs::create_directories(made.home.images());
        const auto provide = [&](const std::string& path, std::string_view content) {
            const bool present = fs::exists(fs::symlink_status(made.home.root / path));
            if (!present) {
                write_file(made.home.root / path, content);
            }
            (present ? made.kept : made.written).push_back(path);
        };
        provide("config/loops.yaml", shipped_file("config/loops.yaml").value());
        provide("config/.env.example", env_example);
        return made;
    });
}

} // namespace loops::commands
