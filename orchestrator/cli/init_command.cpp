#include "cli/guide/secrets.h"
#include "cli/guide/steps.h"
#include "cli/inputs.h"
#include "cli/interrupt.h"
#include "cli/screens.h"
#include "commands/settings_editor.h"
#include "dispatcher/daemon.h"
#include "upkeep/homes.h"

#include <cstdlib>
#include <fmt/core.h>
#include <unistd.h>

namespace loops::cli {
namespace {

/// An option that answers a question of the guide.
struct Answer {
    Parameter parameter;
    std::string needs; // The option without which nothing would come to its question.
    bool is_secret = false;
};

const std::vector<Answer>& guide_answers() {
    static const std::vector<Answer> table{
        {{"--provider", Takes::value, "Such as openai, or PROVIDER/MODEL", "NAME"}},
        {{"--key-from", Takes::value, "Its API key: a file, - for stdin, or env:NAME", "SOURCE"}, "", true},
        {{"--no-calls", Takes::nothing, "Call no model, and save the key untested"}},
        {{"--repo", Takes::value, "A repository to try and save", "URL"}},
        {{"--token-from", Takes::value, "Its forge's token, given as the key is", "SOURCE"}, "--repo", true},
        {{"--forge", Takes::value, "Of your own host: github, gitlab or gitea", "KIND"}, "--token-from"},
        {{"--verify", Takes::value, "Runs its tests; else the trial finds it", "COMMAND"}, "--repo"},
        {{"--setup", Takes::value, "Installs what they need", "COMMAND"}, "--repo"},
        {{"--image", Takes::value, "The image to run them in", "IMAGE"}, "--repo"},
        {{"--yes", Takes::nothing, "Save an entry that the trial has doubts about"}, "--repo"},
        {{"--pull-request", Takes::nothing, "End each of its jobs with a pull request"}, "--repo"},
        {{"--webhook-from", Takes::value, "The URL for notices, given as the key is", "SOURCE"}, "", true},
        {{"--webhook-format", Takes::value, "slack, discord, ntfy or json; else by its host", "NAME"},
         "--webhook-from"},
        {{"--job", Takes::value, "Queue a first job, unless one has this title", "TITLE"}},
        {{"--body", Takes::value, "Its details; - reads stdin", "TEXT"}, "--job"},
    };
    return table;
}

/// The arguments with each source replaced by what it holds. This comes first, so that a slip changes
/// nothing.
Arguments read_answers(const Arguments& arguments) {
    Strings from_stdin;
    for (const auto& [parameter, needs, is_secret] : guide_answers()) {
        if (arguments.has(parameter.name) && !needs.empty() && !arguments.has(needs)) {
            throw bad_input(fmt::format("{} belongs to {}: add that", parameter.name, needs));
        }
        if (parameter.takes == Takes::value && optional_value(arguments, parameter.name) == "-") {
            from_stdin.push_back(parameter.name);
        }
    }
    if (from_stdin.size() > 1) {
        throw bad_input("stdin can give only one of " + join(from_stdin, ", "));
    }
    Arguments answers = arguments;
    for (const auto& [parameter, needs, is_secret] : guide_answers()) {
        if (const std::string& name = parameter.name;
            arguments.has(name) && (is_secret || name == "--body")) {
            answers.given[name] = {is_secret ? secret_from(arguments, name) : text_of(arguments, name)};
        }
    }
    return answers;
}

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

/// A person who names no folder may mean the package's home, which the service serves. Or they stand in
/// their project, as for `git init`, where the keys could be committed.
std::string ask_for_home(Dialogue& dialogue) {
    const fs::path found = upkeep::find_home("").root;
    std::error_code unreadable;
    if (!dialogue.may_ask() || found == fs::current_path() ||
        (!fs::exists(found) && fs::is_empty(".", unreadable))) {
        return ".";
    }
    const std::string answer = dialogue.ask({.text = "Folder for settings, keys and results",
                                             .usual = fs::exists(found) ? found.string() : "~/loops"});
    const char* own = std::getenv("HOME");
    return own != nullptr && (answer + '/').starts_with("~/") ? own + answer.substr(1) : answer;
}

/// The way to reach the home from the shell that ran this command.
void print_way_home(const Dialogue& dialogue, const Home& home, bool is_found_unnamed) {
    const auto variable = [](const char* name) {
        return std::string(std::getenv(name) != nullptr ? std::getenv(name) : "");
    };
    const bool is_under_sudo = geteuid() != 0 && contains(variable("SUDO_COMMAND"), "loops init");
    if (!is_under_sudo && home.root == upkeep::package_home().root &&
        (fs::exists("/.dockerenv") || fs::exists("/run/.containerenv"))) {
        dialogue.say("# Outside this container, begin each with `docker compose exec loops`.", Tone::faint);
    }
    if (is_under_sudo) {
        dialogue.say(fmt::format("sudo -Hu {} bash", shell_word(variable("USER"))));
    }
    if (is_under_sudo || !is_found_unnamed) {
        dialogue.say((variable("LOOPS_HOME").empty() ? "cd " : "export LOOPS_HOME=") +
                     shell_word(home.root.string()));
    }
}

void print_next_steps(const Dialogue& dialogue, const Home& home, const JobId& job, bool is_found_unnamed) {
    const bool daemon_runs = dispatcher::daemon_is_running(home);
    const auto step = [&](const std::string& command, const char* effect) {
        dialogue.say(fmt::format("{:<27} # {}", command, effect));
    };
    dialogue.heading(daemon_runs ? "The daemon is running. Next:"
                                 : "No daemon is running, so no job moves yet. Next:");
    const bool is_service = home.root == upkeep::package_home().root && fs::exists("/run/systemd/system");
    if (!daemon_runs && is_service) {
        step("sudo systemctl start agent-loops", "starts it");
    }
    print_way_home(dialogue, home, is_found_unnamed);
    if (!daemon_runs && !is_service) {
        step("loops serve", "runs it; go on in a second terminal");
    }
    if (job.empty()) {
        step("loops add TITLE --repo URL", "queues a job");
    } else {
        step("loops logs " + job + " -f", "watches the job");
    }
    step("loops inbox", "what needs you, or is ready to review");
    step("loops init", "asks again for what was skipped");
}

Exit guide(const Arguments& arguments, std::string folder, bool may_ask) {
    const std::stop_source stop;
    Dialogue dialogue(read_answers(arguments), may_ask, stop);
    const std::jthread watcher = watch_for_interrupt(stop);
    const fs::path start = fs::current_path();
    folder = folder.empty() ? ask_for_home(dialogue) : folder;
    commands::require_own_secrets(Home{folder});
    const upkeep::Initialised made = upkeep::init_home(folder);
    const Home& home = made.home;
    const auto unnamed = guarded([] { return home_of({}).root; });
    Store(home).config().value();
    // Under sudo, the current folder may be closed to this user, and git refuses to run in such a one.
    fs::current_path(home.root);

    dialogue.heading("Setting up Agent Loops in " + home.root.string());
    if (may_ask) {
        dialogue.say("Each step is saved as it ends. After Ctrl-C, run this again to go on.");
    }
    dialogue.heading("1/4  The model");
    guide_to_model(dialogue, home);
    dialogue.heading("2/4  A repository");
    const std::string repo = guide_to_repository(dialogue, home, start);
    dialogue.heading("3/4  Notices");
    guide_to_notices(dialogue, home);
    dialogue.heading("4/4  A first job");
    const JobId job = guide_to_job(dialogue, home, repo);
    print_next_steps(dialogue, home, job, unnamed && *unnamed == home.root);
    if (arguments.has("--json")) {
        Json document = views::document(made);
        document["job"] = job.empty() ? Json() : Json(job);
        out().json(document);
    }
    return Exit::success;
}

Exit init_command(const Arguments& arguments) {
    const std::string folder =
        arguments.has("DIR") ? optional_value(arguments, "DIR") : named_home(arguments);
    const bool may_ask = is_on_terminal() && !arguments.has("--no-questions") && !arguments.has("--json");
    const auto is_given = [&](const Answer& answer) { return arguments.has(answer.parameter.name); };
    if (may_ask || std::ranges::any_of(guide_answers(), is_given)) {
        return guide(arguments, folder, may_ask);
    }
    present(arguments, upkeep::init_home(folder.empty() ? "." : folder), print_new_home);
    return Exit::success;
}

} // namespace

Verb init_verb() {
    std::vector<Parameter> parameters{
        {"DIR", Takes::optional_word, "Where; else the home that is named, or this folder"},
        {"--no-questions", Takes::nothing, "Ask nothing, even on a terminal"}};
    std::ranges::transform(guide_answers(), std::back_inserter(parameters), &Answer::parameter);
    return {"init", "Make a home, and guide from the key to a first job", parameters, init_command};
}

} // namespace loops::cli
