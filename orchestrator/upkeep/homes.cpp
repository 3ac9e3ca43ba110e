#include "upkeep/homes.h"

#include "base/shipped.h"
#include "formats/config_files.h"
#include "formats/schema.h"

#include <fmt/core.h>

namespace loops::upkeep {
namespace {

bool is_home(const Home& home) {
    std::error_code unreadable;
    return fs::exists(home.config() / "loops.yaml", unreadable) || fs::exists(home.database(), unreadable);
}

} // namespace

Home package_home() { return {fs::weakly_canonical("/var/lib/agent-loops")}; }

Home find_home(const std::string& named) {
    if (named.empty()) {
        const Home here{fs::current_path()};
        return is_home(here) ? here : package_home();
    }
    if (!fs::is_directory(named)) {
        throw bad_input(
            fmt::format("there is no home at {}: `loops init {}` makes one", named, shell_word(named)));
    }
    return Home{fs::canonical(named)};
}

Initialised init_home(const fs::path& folder) {
    if (fs::exists(folder) && !fs::is_directory(folder)) {
        throw bad_input(folder.string() + " is a file, and a home is a folder");
    }
    fs::create_directories(folder);
    Initialised made{.home = {fs::canonical(folder)}};
    made.home.make_folders();
    fs::create_directories(made.home.images());
    formats::write_schemas(made.home);
    // The settings may be named loops.yml, and a second file beside that would stop the home from loading.
    const std::string settings = "config" / formats::own_file(made.home.config(), "loops").filename();
    for (const std::string& path : Strings{settings, "config/.env.example"}) {
        const bool present = fs::exists(fs::symlink_status(made.home.root / path));
        if (!present) {
            write_file(made.home.root / path, shipped_file(path).value());
        }
        (present ? made.kept : made.written).push_back(path);
    }
    return made;
}

} // namespace loops::upkeep
