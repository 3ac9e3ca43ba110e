#include "cli/guide/steps.h"
#include "cli/screens.h"
#include "commands/settings_editor.h"
#include "formats/config_files.h"
#include "formats/names.h"
#include "model/repo_url.h"
#include "policy/spend/cooldown.h"

#include <fmt/core.h>
#include <unistd.h>

namespace loops::cli {
namespace {

Strings checked_repositories(const Home& home) {
    const Config config = formats::load_config(home).value();
    Strings urls;
    for (const auto& [identity, entry] : config.settings.repos) {
        if (entry.verify) {
            urls.push_back(entry.url);
        }
    }
    return urls;
}

std::string repository_named(const std::string& answer, const fs::path& folder) {
    if (without_credentials(answer) != answer) {
        throw bad_input("leave the user and the token out of the URL: the token is asked for apart");
    }
    std::string repo = formats::absolute_repo(formats::repo_location(answer).value(), folder);
    if (const RepoUrl url(repo); url.is_local() && access(url.path.c_str(), R_OK) != 0) {
        throw bad_input(
            "that is no folder that this user can read, and no URL like https://github.com/org/shop.git");
    }
    return repo;
}

/// What is left empty is the trial's to find.
void ask_for_commands(Dialogue& dialogue, JobOptions& options, bool only_flags) {
    const auto ask = [&](const char* flag, const char* text, std::optional<std::string>& value) {
        if (!only_flags || dialogue.has_answer(flag)) {
            const std::string answer = dialogue.ask({flag, text, value.value_or("")});
            value = answer.empty() ? value : answer;
        }
    };
    ask("--verify", "Command that runs the tests", options.verify);
    ask("--setup", "Command that installs what they need", options.setup);
    ask("--image", "Docker image to run them in", options.sandbox.image);
}

/// False if the tests gave nothing that may be saved.
bool try_and_save(Dialogue& dialogue, const Home& home, const std::string& repo, JobOptions options) {
    Store store(home);
    const Config& config = store.config().value();
    if (options.sandbox.image) {
        options.sandbox.image = formats::image_name(*options.sandbox.image).value();
    }
    const bool may_draft =
        !dialogue.flags().has("--no-calls") && !policy::setup_setback(config.settings.model, config);
    dialogue.say("A trial finds its tests, and runs them in a sandbox. This can take minutes.");
    if (may_draft && !options.verify) {
        dialogue.say("If the usual commands fail, the model helps, for $1 at most.");
    }
    const auto report =
        trial::run_trial(store, {.repo = repo,
                                 .options = options,
                                 .is_for_saving = true,
                                 .budget = may_draft ? 1.0 : 0.0,
                                 .say = [&](const std::string& step) { dialogue.say(step, Tone::faint); },
                                 .stop = dialogue.stop()});
    if (!dialogue.flags().has("--json")) {
        out().line();
        print_trial(report);
        out().line();
    }
    return dialogue.attempt([&] {
        if (!report.may_be_saved()) {
            throw Error("nothing was saved: " +
                        (report.ran_well() && !report.passed() ? "it cannot push" : report.shortfall()));
        }
        if (const std::string doubt = report.doubt();
            !doubt.empty() && !dialogue.confirm("--yes", "It passes, but " + doubt + ". Save it?", false)) {
            throw Error("nothing was saved: " + doubt +
                        (dialogue.may_ask() ? "" : ". --yes saves it all the same"));
        }
        commands::save_entry(home, report);
        dialogue.say("Saved. Each job on this repository must pass those tests.", Tone::good);
    });
}

bool set_up_tests(Dialogue& dialogue, const Home& home, const std::string& repo) {
    const JobOptions entry = formats::load_config(home)->options_for({.repo = repo});
    JobOptions options;
    ask_for_commands(dialogue, options, true);
    const auto is_kept = [](const auto& given, const auto& kept) { return !given || given == kept; };
    if (entry.verify && is_kept(options.verify, entry.verify) && is_kept(options.setup, entry.setup) &&
        is_kept(options.sandbox.image, entry.sandbox.image)) {
        dialogue.say(fmt::format("{} is set up, with the tests `{}`.", repo, one_line(*entry.verify, 60)),
                     Tone::good);
        return true;
    }
    for (bool is_saved = false;;) {
        // The trial fails as a whole where the fault is the machine's, which no other command would mend.
        const bool has_run =
            dialogue.attempt([&] { is_saved = try_and_save(dialogue, home, repo, options); });
        if (is_saved || !dialogue.confirm(
                            "", has_run ? "Try other commands?" : "Try again, once that is mended?", true)) {
            return is_saved;
        }
        if (has_run) {
            dialogue.say("Enter alone keeps what is shown, or leaves the choice to the trial.");
        }
        ask_for_commands(dialogue, options, !has_run && !options.sandbox.image);
    }
}

} // namespace

std::string guide_to_repository(Dialogue& dialogue, const Home& home, const fs::path& folder) {
    const Strings known = checked_repositories(home);
    std::string repo;
    if (known.size() == 1 && !dialogue.has_answer("--repo")) {
        repo = known.front();
    } else {
        if (!known.empty() && !dialogue.has_answer("--repo")) {
            dialogue.say("These are set up:\n  " + join(known, "\n  "));
        }
        dialogue.ask_until({"--repo", "URL or path of a git repository (Enter skips)"},
                           [&](const std::string& answer) {
                               const std::string named = repository_named(answer, folder);
                               guide_to_push_access(dialogue, home, named);
                               repo = named;
                           });
    }
    if (repo.empty() || !set_up_tests(dialogue, home, repo)) {
        dialogue.say("Skipped.", Tone::uneasy);
        return "";
    }
    dialogue.attempt([&] { guide_to_pull_requests(dialogue, home, repo); });
    return repo;
}

} // namespace loops::cli
