#include "cli/inputs.h"
#include "cli/screens.h"
#include "dispatcher/daemon.h"
#include "upkeep/images.h"
#include "web/dashboard.h"

#include <fmt/core.h>

namespace loops::cli {
namespace {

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
        init_verb(),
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
