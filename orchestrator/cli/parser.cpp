// The one file that includes CLI11, which is slow to compile.

#include "cli/parser.h"

#include "cli/commit.h"
#include "cli/help.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

namespace loops::cli {
namespace {

void declare(CLI::App& app, const std::vector<Parameter>& parameters) {
    for (const Parameter& parameter : parameters) {
        const std::string spellings =
            parameter.short_name.empty() ? parameter.name : parameter.short_name + ',' + parameter.name;
        CLI::Option* option = parameter.takes == Takes::nothing
                                  ? app.add_flag(spellings)->disable_flag_override()
                                  : app.add_option(spellings);
        option->required(parameter.takes == Takes::word);
        if (parameter.takes == Takes::values) {
            option->take_all();
        }
    }
}

void collect(const CLI::App& app, const std::vector<Parameter>& parameters, Arguments& arguments) {
    for (const Parameter& parameter : parameters) {
        if (const CLI::Option* option = app.get_option(parameter.name); option->count() > 0) {
            arguments.given[parameter.name] = option->results();
        }
    }
}

CLI::App* add_verb(CLI::App& top, const Verb& verb) {
    CLI::App* app = &top;
    for (const std::string& word : split(verb.name, ' ')) {
        const auto known = app->get_subcommands([&](const CLI::App* sub) { return sub->get_name() == word; });
        app->require_subcommand(1);
        app = known.empty() ? app->add_subcommand(word) : known[0];
        if (known.empty()) {
            declare(*app, common_parameters());
        }
    }
    declare(*app, verb.parameters);
    return app;
}

} // namespace

Error unknown_command(const Strings& unused) {
    Strings known;
    for (const Verb& verb : verbs()) {
        known.push_back(verb.name);
    }
    const std::string near = nearest(unused[0], known);
    return bad_input(fmt::format("there is no {} \"{}\": {}",
                                 unused[0].starts_with('-') ? "option" : "command", one_line(unused[0], 60),
                                 near.empty() ? "see `loops --help`" : "did you mean `loops " + near + "`?"));
}

Result<Parsed> parse(const Strings& words) {
    CLI::App top;
    top.set_version_flag("--version", fmt::format("loops {} (commit {})", LOOPS_VERSION, built_commit()));
    declare(top, common_parameters());
    std::vector<const CLI::App*> apps;
    for (const Verb& verb : verbs()) {
        apps.push_back(add_verb(top, verb));
    }
    const auto chosen = [&]() -> const Verb* {
        const auto found = std::ranges::find_if(apps, [](const CLI::App* app) { return app->parsed(); });
        return found == apps.end() ? nullptr : &verbs()[static_cast<std::size_t>(found - apps.begin())];
    };
    try {
        Strings backwards(words.rbegin(), words.rend());
        top.parse(backwards);
    } catch (const CLI::CallForHelp&) {
        return Parsed{.text = chosen() != nullptr ? help_of(*chosen()) : general_help()};
    } catch (const CLI::CallForVersion&) {
        return Parsed{.text = top.version() + '\n'};
    } catch (const CLI::ParseError& error) {
        if (const Verb* verb = chosen()) {
            return bad_input(fmt::format("{}\nUsage: {}", error.what(), usage_of(*verb)));
        }
        const Strings unused = top.remaining(true);
        return unused.empty() ? bad_input("a command is needed\n\n" + general_help())
                              : unknown_command(unused);
    }
    Parsed parsed{.verb = chosen()};
    const CLI::App* app = &top;
    collect(top, common_parameters(), parsed.arguments);
    while (!app->get_subcommands().empty()) {
        app = app->get_subcommands()[0];
        collect(*app, common_parameters(), parsed.arguments);
    }
    collect(*app, parsed.verb->parameters, parsed.arguments);
    return parsed;
}

} // namespace loops::cli
