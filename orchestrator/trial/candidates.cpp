#include "trial/candidates.h"

#include "checks/paths.h"
#include "trial/recipes/recipe.h"
#include "trial/survey/steps.h"

namespace loops::trial {
namespace {

void append(Strings& to, const Strings& more) { to.insert(to.end(), more.begin(), more.end()); }

void add_source(Candidate& candidate, const std::string& source) {
    if (!source.empty() && !has(candidate.sources, source)) {
        candidate.sources.push_back(source);
    }
}

/// The job that looks most like the project's main test run.
Hints main_job(const RepoFiles& files, Strings& notes) {
    std::vector<Hints> jobs = read_github_workflows(files);
    std::ranges::move(read_gitlab_ci(files), std::back_inserter(jobs));
    for (const Hints& job : jobs) {
        append(notes, job.notes);
    }
    // One whose test command cannot be taken still tells its versions, services and variables.
    std::erase_if(jobs, [](const Hints& job) {
        return !runs_tests(job.verify) && !checks::has_word(job.job, {"test", "tests"});
    });
    const auto rank = [](const Hints& job) {
        return std::tuple(
            runs_tests(job.verify),
            checks::has_word(checks::stem_of(job.source), {"ci", "test", "tests", "main", "build"}),
            !job.services.empty());
    };
    return jobs.empty() ? Hints{} : *std::ranges::max_element(jobs, {}, rank);
}

class Surveyor {
public:
    explicit Surveyor(const RepoFiles& files) : files_(files) {}

    Survey run() && {
        append(survey_.notes, devcontainer_.notes);
        append(survey_.notes, compose_.notes);
        for (const Recipe& recipe : recipes_) {
            survey_.lockfiles.push_back(recipe.manifest);
        }
        std::erase(survey_.lockfiles, "");
        const std::vector<Candidate> commands = all_commands();
        const std::vector<Candidate> places = all_surroundings();
        // Wrong services are a likelier cause of a failure than wrong commands.
        for (const Candidate& place : commands.empty() ? std::vector<Candidate>{} : places) {
            add(commands.front(), place);
        }
        for (const Candidate& command : commands) {
            add(command, places.front());
        }
        return std::move(survey_);
    }

private:
    /// The recipes' commands come first. They are made to be quick when warm, and CI's are not.
    [[nodiscard]] std::vector<Candidate> all_commands() const {
        std::vector<Candidate> all;
        std::size_t choices = 0;
        for (const Recipe& recipe : recipes_) {
            choices = std::max(choices, recipe.verifies.size());
        }
        all.reserve(choices);
        for (std::size_t choice = 0; choice < choices; ++choice) {
            all.push_back(commands_of({}, choice));
        }
        std::vector<Candidate> own;
        if (!ci_.verify.empty()) {
            own.push_back(commands_of(ci_, 0));
        }
        const std::string make = make_test_command(files_);
        if (!devcontainer_.image.empty() || !devcontainer_.setup.empty()) {
            own.push_back(commands_of(devcontainer_, 0));
        }
        if (!make.empty()) {
            own.push_back(commands_of({.source = "Makefile", .verify = {make}}, 0));
        }
        all.insert(all.begin() + (all.empty() ? 0 : 1), own.begin(), own.end());
        std::erase_if(all, [](const Candidate& each) { return each.options.verify->empty(); });
        return all;
    }

    /// Those of `own`, and the recipes' where it has none.
    [[nodiscard]] Candidate commands_of(const Hints& own, std::size_t choice) const {
        Candidate candidate{.sources = survey_.lockfiles, .tools = {.image = own.image}};
        Toolbox& tools = candidate.tools;
        const bool has_tests = runs_tests(own.verify);
        const bool installs =
            !std::ranges::all_of(own.setup, [](const auto& line) { return contains(line, "cp "); });
        Strings setup;
        Strings verify = own.verify;
        for (const Recipe& recipe : recipes_) {
            tools.languages.insert(recipe.language);
            if (own.image.empty()) {
                tools.packages.insert(recipe.packages.begin(), recipe.packages.end());
            }
            append(setup, recipe.tools);
            // Where CI has no step that installs, an action or the test command does that.
            const bool configures = recipe.language == Language::native && &own == &ci_ && has_tests;
            if (!installs && !configures) {
                append(setup, recipe.install);
            }
            if (!has_tests) {
                verify.push_back(recipe.verifies[std::min(choice, recipe.verifies.size() - 1)]);
            }
        }
        append(setup, own.setup);
        for (const Hints* hints : {&pinned_, &devcontainer_, &ci_}) {
            const std::size_t before = tools.versions.size() + tools.packages.size();
            std::ranges::copy_if(hints->versions, std::inserter(tools.versions, tools.versions.end()),
                                 [&](const auto& each) { return tools.languages.contains(each.first); });
            if (hints == &own || (own.image.empty() && (hints == &ci_ || ci_.source.empty()))) {
                tools.packages.insert(hints->packages.begin(), hints->packages.end());
            }
            if (hints == &own || tools.versions.size() + tools.packages.size() > before) {
                add_source(candidate, hints->source);
            }
        }
        tools.versions.merge(read_accepted_versions(files_));
        add_source(candidate, own.source);
        candidate.options.setup = join(setup, "\n");
        candidate.options.verify = join(verify, "\n");
        return candidate;
    }

    /// The services, each set with the variables that lead to it. The last has neither.
    [[nodiscard]] std::vector<Candidate> all_surroundings() const {
        const auto from = [](std::initializer_list<const Hints*> parts) {
            Candidate place;
            for (const Hints* hints : parts) {
                for (const auto& [name, value] : hints->env) {
                    place.options.env[name] = value;
                }
                add_source(place, hints->env.empty() ? "" : hints->source);
            }
            return place;
        };
        std::vector<Candidate> all;
        if (!ci_.services.empty()) {
            // The example describes the compose file's services, with other ports and passwords.
            const bool copies_example = contains(join(ci_.setup, "\n"), "cp " + example_.source);
            all.push_back(copies_example ? from({&example_, &ci_}) : from({&ci_}));
            all.back().options.services = ci_.services;
            add_source(all.back(), ci_.source);
        }
        if (!compose_.compose_file.empty()) {
            all.push_back(from({&ci_, &example_, &devcontainer_, &compose_}));
            all.back().options.compose_file = compose_.compose_file;
            add_source(all.back(), compose_.source);
        }
        if (all.empty()) {
            all.push_back(from({&example_, &devcontainer_, &ci_}));
        }
        all.emplace_back();
        return all;
    }

    void add(Candidate candidate, const Candidate& place) {
        JobOptions& options = candidate.options;
        options.env = place.options.env;
        options.services = place.options.services;
        options.compose_file = place.options.compose_file;
        for (const std::string& source : place.sources) {
            add_source(candidate, source);
        }
        const auto essence = [](const Candidate& each) {
            const JobOptions& keys = each.options;
            return std::tuple(each.tools.image, keys.setup, keys.verify, keys.env, keys.compose_file,
                              keys.services.size());
        };
        if (std::ranges::find(survey_.candidates, essence(candidate), essence) == survey_.candidates.end()) {
            survey_.candidates.push_back(std::move(candidate));
        }
    }

    const RepoFiles& files_;
    Survey survey_;
    std::vector<Recipe> recipes_ = recipes_for(files_);
    Hints pinned_ = read_pinned_versions(files_);
    Hints devcontainer_ = read_devcontainer(files_);
    Hints example_ = read_env_example(files_);
    Hints compose_ = read_compose(files_, devcontainer_.compose_file, example_.env);
    Hints ci_ = main_job(files_, survey_.notes);
};

} // namespace

Survey survey(const RepoFiles& files) { return Surveyor(files).run(); }

} // namespace loops::trial
