#include "cli/inputs.h"
#include "cli/screens.h"
#include "dispatcher/daemon.h"
#include "upkeep/images.h"
#include "web/dashboard.h"

#include <fmt/core.h>

namespace loops::cli {
namespace {

void print_new_home(const upkeep::Initialised& made) {
    out().say(fmt::format("{} is a home.", made.home.root.string()), Tone::strong);
    for (const std::string& path : made.written) {
        out().say("  wrote " + path);
    }
    for (const std::string& path : made.kept) {
        out().say("  kept  " + path);
    }
    const bool has_keys = fs::exists(made.home.config() / ".env");
    out().write(fmt::format(
        "\nNext:\n  cd {}\n{}  loops image build\n  loops serve\n", shell_word(made.home.root.string()),
        has_keys ? "" : "  install -m 600 config/.env.example config/.env  # then add a provider key\n"));
}

Exit init_command(const Arguments& arguments) {
    const std::string folder =
        arguments.has("DIR") ? optional_value(arguments, "DIR") : named_home(arguments);
    present(arguments, upkeep::init_home(folder.empty() ? "." : folder), print_new_home);
    return Exit::success;
}

Exit image_build_command(const Arguments& arguments) {
    upkeep::build_images(home_of(arguments),
                         {.name = optional_value(arguments, "NAME"),
                          .bootstrap = arguments.has("--bootstrap"),
                          .only_missing = arguments.has("--missing"),
                          .say = [](std::string_view line) { err().say(std::string(line)); }});
    return Exit::success;
}

Exit serve_command(const Arguments& arguments) {
    const Home home = usable_home(arguments);
    web::Dashboard dashboard(home);
    const auto follow = [&](const Config& config) { dashboard.follow(config); };
    if (dispatcher::serve(home, {.configured = follow}) == dispatcher::Served::already_running) {
        throw Error(fmt::format("a daemon is already running for {}", home.root.string()));
    }
    return Exit::success;
}

} // namespace

std::vector<Verb> setup_verbs() {
    return {
        {"init",
         "Make a home, overwriting nothing",
         {{"DIR", Takes::optional_word, "Where; else the home that is named, or this folder"}},
         init_command},
        {"image build",
         "Build sandbox images",
         {{"NAME", Takes::optional_word, "A folder in images/; else all that the settings and roles use"},
          {"--bootstrap", Takes::nothing,
           "Make the base from this machine's package sources, with no registry"},
          {"--missing", Takes::nothing, "Leave images that exist as they are"}},
         image_build_command},
        trial_verb(),
        {"serve", "Run the daemon", {}, serve_command},
    };
}

} // namespace loops::cli
