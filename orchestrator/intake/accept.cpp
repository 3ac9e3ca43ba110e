#include "intake/accept.h"

#include "base/secrets.h"
#include "board/board.h"
#include "formats/names.h"
#include "model/repo_url.h"
#include "policy/job/goal_loop.h"
#include "policy/job/service_rules.h"
#include "policy/schedule/new_tasks.h"
#include "policy/schedule/role_choice.h"
#include "upstream/login.h"

#include <fmt/core.h>

namespace loops::intake {
namespace {

void remember_url_token(const std::string& repo) {
    const RepoUrl url(repo);
    if (!url.is_http()) {
        return;
    }
    const auto colon = std::min(url.userinfo.find(':'), url.userinfo.size());
    remember_secret(url.userinfo.substr(std::min(colon + 1, url.userinfo.size())));
    // A token may stand in the user's place. A real name must not be masked: it is in paths too.
    const std::size_t shortest_token = 16;
    if (const std::string user = url.userinfo.substr(0, colon);
        user.size() >= shortest_token && !contains(url.path, user)) {
        remember_secret(user);
    }
}

/// The id keeps it apart from the branch of an earlier job of that name.
std::string own_branch(const Job& job) {
    std::string words = lower(job.name.substr(0, 40));
    std::ranges::replace_if(
        words, [](char letter) { return std::isalnum(static_cast<unsigned char>(letter)) == 0; }, ' ');
    return "job/" + replace_all(single_spaced(words + ' ' + job.id), " ", "-");
}

Job job_of(const Spec& spec, const JobId& id, const Config& config) {
    Job job{
        .id = id,
        .mode = spec.mode,
        .title = spec.title,
        .body = spec.body,
        .repo = without_credentials(spec.repo),
        .name = spec.name,
        .acceptance_criteria = spec.acceptance_criteria,
        .options = spec.options,
        .loop = spec.loop,
        .state = spec.mode == Mode::pre ? JobState::running : JobState::triage,
    };
    const JobOptions options = config.options_for(job);
    job.priority = options.priority.value_or(Priority::medium);
    job.branch.name = options.branch.value_or(own_branch(job));
    job.branch.base_name = options.base_branch.value_or("");
    return job;
}

void require_own_branch(const Job& job) {
    if (job.branch.name == job.branch.base_name) {
        throw bad_input(fmt::format(
            "branch: \"{}\" is the base branch, which is never written; choose another, or leave the key out",
            job.branch.name));
    }
    if (job.branch.name == "job" || (job.branch.name + '/').starts_with("task/")) {
        throw bad_input(
            fmt::format("branch: \"{}\" would clash with the branches job/ID and task/ID; choose another",
                        job.branch.name));
    }
}

/// The fields below are used as they are written, so they cannot be stored masked (invariant 7).
void require_no_secret(const Job& job) {
    const JobOptions& own = job.options;
    std::vector<std::pair<std::string, std::string>> texts{
        {"setup", own.setup.value_or("")},
        {"verify", own.verify.value_or("")},
        {"until", own.until.value_or("")},
        {"name", job.name},
        {"completion_promise", job.loop.completion_promise},
        {"profile", job.loop.profile},
        {"repo", job.repo},
        {"image", own.sandbox.image.value_or("")},
        {"branch", job.branch.name},
        {"base_branch", job.branch.base_name}};
    std::ranges::copy(policy::variables_by_key(own), std::back_inserter(texts));
    for (const Service& service : own.services) {
        for (const std::string& text : {service.image, service.ready, join(service.command, " "),
                                        join(service.entrypoint.value_or(Strings{}), " ")}) {
            texts.emplace_back("services." + service.name, text);
        }
    }
    for (const auto& [key, list] : {std::pair("allow", own.allow),
                                    {"protected", own.protected_paths.value_or(Strings{})},
                                    {"checks", own.checks},
                                    {"sealed", own.sealed}}) {
        for (const std::string& text : list) {
            texts.emplace_back(key, text);
        }
    }
    for (const auto& [key, text] : texts) {
        if (const auto secret = secret_in(text)) {
            throw bad_input(fmt::format(
                "{}: \"{}\" holds {}. Pass a secret through `env` as "
                "${{NAME}}; write a value that is no secret straight into `env`, not into config/.env",
                key, one_line(masked(text), 80), *secret));
        }
    }
}

void require_free_branch(board::Board& board, const Job& job) {
    if (job.repo.empty() || job.branch.name == own_branch(job)) {
        return;
    }
    for (const Job& other : board.open_jobs_on_branch(job.branch.name)) {
        if (repo_identity(other.repo) == repo_identity(job.repo)) {
            throw bad_input(
                fmt::format("branch: job {} is still working on \"{}\"; choose another, or wait for it",
                            other.id, job.branch.name));
        }
    }
}

bool holds_its_name(const Job& job) { return !is_finished(job.state) || is_ready_for_review(job); }

void require_free_name(board::Board& board, const std::string& name) {
    if (const auto other = board.job_named(name); other && holds_its_name(*other)) {
        throw bad_input(
            fmt::format("name: \"{}\" belongs to job {}; choose another, or free it with: loops {} {}", name,
                        other->id, other->state == JobState::done ? "archive" : "cancel", other->id));
    }
}

JobId resolve_after(board::Board& board, const std::string& word) {
    const auto jobs = jobs_called(board, word);
    if (jobs.size() != 1) {
        throw bad_input(
            jobs.empty() ? fmt::format("after: no job has the id or name \"{}\"; submit that job first", word)
                         : fmt::format("after: \"{}\" could be any of {}; give more of the id", word,
                                       join(jobs, ", ")));
    }
    if (board.job(jobs.front())->state == JobState::cancelled) {
        throw bad_input(
            fmt::format("after: job {} was cancelled, so this one would never start", jobs.front()));
    }
    return jobs.front();
}

} // namespace

bool is_free_name(board::Board& board, const std::string& word) {
    const auto named = board.job_named(word);
    return !board.job(JobId(word)) && !(named && holds_its_name(*named));
}

std::vector<JobId> jobs_called(board::Board& board, const std::string& word) {
    if (board.job(JobId(word))) {
        return {JobId(word)};
    }
    if (const auto named = board.job_named(word)) {
        return {named->id};
    }
    Strings ids = board.ids_beginning(lower(word));
    std::erase_if(ids, [&](const std::string& id) { return !board.job(JobId(id)); });
    return std::vector<JobId>(ids.begin(), ids.end());
}

Result<Spec> check_spec(std::string_view text, const Config& config, const fs::path& folder,
                        std::optional<formats::SpecFormat> format) {
    return guarded([&] {
        Spec spec = formats::parse_spec(text, format).value();
        remember_url_token(spec.repo);
        if (spec.mode == Mode::loop) {
            policy::validate_loop(spec.loop, config).value();
        }
        spec.repo = formats::absolute_repo(spec.repo, folder);
        const Job job = job_of(spec, "new", config);
        require_own_branch(job);
        const JobOptions options = config.options_for(job);
        if (const auto role =
                options.assignee ? policy::require_role(*options.assignee, config) : Result<void>{};
            !role) {
            throw bad_input("assignee: " + role.error().message());
        }
        if (spec.options.fix_verify.value_or(false) && trim(options.until.value_or("")).empty()) {
            throw bad_input("fix_verify: the job has no \"verify\" to make pass; give it one");
        }
        config.expand(options.env).value();
        require_no_secret(job);
        policy::validate_graph(spec.tasks, Origin::spec, config).value();
        policy::validate_services(spec, options, config).value();
        return spec;
    });
}

Result<void> accept_spec(board::Board& board, const Home& home, const Config& config, const Spec& spec,
                         const JobId& id, Time now) {
    remember_url_token(spec.repo);
    const auto insert = [&] {
        if (board.job(id)) {
            return;
        }
        Job job = job_of(spec, id, config);
        require_own_branch(job);
        require_free_name(board, job.name);
        require_free_branch(board, job);
        for (const std::string& word : spec.after) {
            if (JobId before = resolve_after(board, word); !has(job.after, before)) {
                job.after.push_back(std::move(before));
            }
        }
        if (job.repo != spec.repo) {
            upstream::keep_url_credentials(home.mirror(job), spec.repo);
        }
        board.save(job, now, "accepted");
        for (const Attachment& attachment : spec.attachments) {
            board::attach(board, id, attachment);
        }
        for (const Task& task : policy::make_tasks(spec.tasks, job, nullptr, Origin::spec, config,
                                                   [&] { return board.new_id(); })) {
            board.save(task, now);
        }
    };
    return guarded([&] { board.write(insert); });
}

} // namespace loops::intake
