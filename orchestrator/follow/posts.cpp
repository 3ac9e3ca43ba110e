#include "follow/posts.h"

#include "base/ids.h"
#include "model/inert_text.h"
#include "policy/follow/reaction.h"
#include "report/card_text.h"
#include "report/foreign_markdown.h"
#include "report/markdown.h"

#include <fmt/core.h>

namespace loops::follow {
namespace {

using report::md_code;

std::string in_words(const std::string& text) { return report::md_text(inert_text(text), 1000); }

std::string outcome_of(const JobWork& work, const Task& task) {
    Strings commits;
    for (const Task& each : work.tasks) {
        if (each.id == task.id || each.parent == task.id) {
            std::ranges::transform(each.work.landed, std::back_inserter(commits),
                                   [](const CommitId& commit) { return commit.substr(0, 10); });
        }
    }
    return commits.empty() ? "No change was made." : "Pushed in " + join(commits, ", ") + '.';
}

std::string reply_text(const JobWork& work, const Task& task, const std::vector<std::size_t>& numbers) {
    if (task.state() != TaskState::done) {
        return "This was not addressed: " + in_words(task.why.reason) + '.';
    }
    Strings answers;
    for (const std::size_t number : numbers) {
        if (std::string answer = report::md_from_agent(policy::answer_to_comment(task.report.summary, number),
                                                       std::min(4 * kib, 24 * kib / numbers.size()));
            !has(answers, answer)) {
            answers.push_back(std::move(answer));
        }
    }
    return join(answers, "") + outcome_of(work, task);
}

/// One for each thread, and one for all comments outside threads.
void add_replies(const JobWork& work, const ReviewRound& round, const policy::ForgeNews& news,
                 std::vector<Post>& posts) {
    std::map<std::string, std::pair<const ForgeComment*, std::vector<std::size_t>>> threads;
    for (std::size_t number = 1; number <= round.comments.size(); ++number) {
        const auto comment = std::ranges::find(news.comments, round.comments[number - 1], &ForgeComment::key);
        // A review with no text of its own is answered in its threads.
        if (comment != news.comments.end() && (!trim(comment->body).empty() || round.comments.size() == 1)) {
            threads[comment->thread].first = &*comment;
            threads[comment->thread].second.push_back(number);
        }
    }
    for (const auto& [thread, asked] : threads) {
        posts.push_back({fmt::format("reply {} {}", round.task, stable_hash(thread)),
                         reply_text(work, *work.task(round.task), asked.second),
                         thread.empty() ? nullptr : asked.first});
    }
}

std::string why_stopped(const JobWork& work) {
    const auto stopped =
        std::ranges::find_if(work.tasks, [](const Task& task) { return needs_person(task); });
    const Hold& why =
        work.job.why.kind == HoldKind::tasks && stopped != work.tasks.end() ? stopped->why : work.job.why;
    return in_words(why.reason) +
           (why.command().empty() ? "" : "\n\nOn its server: " + md_code(why.command()));
}

void add_request_posts(const JobWork& work, std::vector<Post>& posts) {
    const Job& job = work.job;
    const JobRequest& request = job.forge.request;
    const std::string checks = in_words(join(request.checks, ", "));
    const std::string by_hand =
        "`loops comment " + job.id + " TEXT --reopen` on its server gives it more work.";
    if (job.state == JobState::blocked && !policy::is_behind_its_branch(job) &&
        std::ranges::none_of(work.tasks, policy::asks_question)) {
        posts.push_back({fmt::format("stopped {}", job.changed_at.time_since_epoch().count()),
                         "The work on this has stopped: " + why_stopped(work)});
    }
    if (job.state != JobState::done) {
        return;
    }
    if (request.state == RequestState::red_on_base) {
        posts.push_back({"red base " + stable_hash(checks),
                         "CI fails on the base too, so this is left alone: " + checks});
    } else if (request.state == RequestState::red_ci) {
        const Task* repair = nullptr;
        for (const Task& task : work.tasks) {
            repair = task.origin == Origin::forge ? &task : repair;
        }
        const std::string said = repair != nullptr && repair->work.landed.empty()
                                     ? report::md_from_agent(repair->report.summary, 2 * kib)
                                     : "";
        posts.push_back({"red " + stable_hash(checks),
                         fmt::format("CI still fails after {}: {}\n\n{}{}",
                                     count_of(static_cast<std::size_t>(request.repairs), "repair"), checks,
                                     said, by_hand)});
    } else if (request.state == RequestState::at_limit) {
        posts.push_back({fmt::format("limit {}", request.rounds),
                         fmt::format("This job has had its {} (`limits.follow_ups`). {}",
                                     count_of(static_cast<std::size_t>(request.rounds), "round"), by_hand)});
    }
}

} // namespace

bool can_be_answered(const JobWork& work, const ReviewRound& round) {
    const Task* task = work.task(round.task);
    return task != nullptr && is_finished(*task) &&
           one_of(work.job.state, JobState::done, JobState::blocked) &&
           (work.job.branch.tip == work.job.branch.pushed || task->state() != TaskState::done);
}

std::vector<Post> posts_due(const JobWork& work, const policy::ForgeNews& news) {
    std::vector<Post> posts;
    for (const ReviewRound& round : work.job.forge.request.unanswered) {
        if (can_be_answered(work, round)) {
            add_replies(work, round, news, posts);
        }
    }
    for (const Task& task : work.tasks) {
        if (policy::asks_question(task)) {
            posts.push_back({policy::question_key(task),
                             "An agent has a question. The next comment here by someone who may write to "
                             "this repository answers it.\n\n" +
                                 report::md_from_agent(task.why.reason, 8 * kib)});
        }
    }
    if (work.job.forge.request.is_open()) {
        add_request_posts(work, posts);
    }
    return posts;
}

std::string issue_status(const JobWork& work) {
    const Job& job = work.job;
    const std::string& url = job.review.pull_request_url;
    std::string state =
        "is working on this" + (work.tasks.empty() ? "" : ": " + report::progress_text(work.tasks)) + '.';
    if (job.state == JobState::blocked) {
        state = std::ranges::any_of(work.tasks, policy::asks_question) ? "waits for the answer to a question."
                                                                       : "has stopped: " + why_stopped(work);
    } else if (job.state == JobState::cancelled) {
        state = "was cancelled.";
    } else if (job.state == JobState::done && job.review.unchanged) {
        state = "found nothing to change. " + in_words(job.why.reason);
    } else if (job.review.merged && job.forge.request.is_open()) {
        state = "has ended: its work was merged.";
    } else if (job.state == JobState::done) {
        state = job.forge.request.is_open()
                    ? "is ready for review."
                    : fmt::format("has ended: its pull request was {}.", name_of(job.forge.request.state));
    }
    return fmt::format("Agent Loops job {} {}{}", md_code(job.id), state,
                       url.empty() ? "" : "\n\nPull request: " + report::md_text(url));
}

} // namespace loops::follow
