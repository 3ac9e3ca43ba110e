#include "follow/issues.h"

#include "base/json.h"
#include "intake/accept.h"
#include "model/inert_text.h"
#include "model/repo_url.h"
#include "policy/follow/reaction.h"
#include "report/foreign_markdown.h"
#include "report/markdown.h"

#include <charconv>
#include <fmt/core.h>

namespace loops::follow {
namespace {

constexpr Bytes max_issue_text = 128 * kib;

std::optional<JobId> open_job_of(board::Board& board, const std::string& repo, std::int64_t number) {
    for (const Job& job : board.watched_jobs()) {
        if (job.forge.issue.number == number && repo_identity(job.repo) == repo_identity(repo) &&
            !policy::has_left_review(job)) {
            return job.id;
        }
    }
    return std::nullopt;
}

IssueRequest request_of(Poll& poll, const ForgeIssue& issue, Time comments_until) {
    std::string body = report::visible_markdown(head(issue.body, max_issue_text));
    for (const ForgeComment& comment :
         poll.conversation({forge::Topic::Kind::issue, issue.number}).comments) {
        if (comment.at <= comments_until && body.size() < max_issue_text && !policy::is_own(comment) &&
            poll.may_write(comment.author)) {
            body += fmt::format("\n\nA comment by {}:\n\n{}", one_line(comment.author.login),
                                report::visible_markdown(head(comment.body, max_issue_text)));
        }
    }
    const std::string name = fmt::format("issue-{}", issue.number);
    const std::string title = one_line(inert_text(report::without_invisible(issue.title)), 250);
    return {poll.repo,
            intake::is_free_name(poll.board, name) ? name : "",
            title.empty() ? name : title,
            std::string(trim(body)),
            {issue.number, one_line(issue.url, 2000)}};
}

Spec spec_for(Poll& poll, const IssueRequest& request) {
    const Json spec{{"mode", "auto"},       {"title", request.title}, {"body", request.body},
                    {"repo", request.repo}, {"name", request.name},   {"pull_request", true}};
    return intake::check_spec(json_text(spec), poll.config, poll.home.root, formats::SpecFormat::generated)
        .value();
}

/// Says it once, even across a crash.
void decline(Poll& poll, const ForgeIssue& issue, const Labelling& labelling, const std::string& why) {
    const forge::Topic topic{forge::Topic::Kind::issue, issue.number};
    if (const std::string key = fmt::format("label {}", labelling.id);
        poll.conversation(topic).posted(key) == nullptr) {
        poll.api().add_comment(topic, fmt::format("{}\nAgent Loops has made no job of this: {}. To try "
                                                  "again, take the label off and put it back.",
                                                  comment_mark(key), why));
    }
}

void take_issue(Poll& poll, const ForgeIssue& issue, const std::string& label) {
    const auto labelling = poll.api().labelling(issue, label);
    if (!labelling) {
        return;
    }
    // It outlasts the job and a new name for the repository, so neither has the issue run again.
    const std::string cursor = fmt::format("labelled {} {}", RepoUrl(poll.repo).host, labelling->id);
    if (poll.board.counter(cursor) != 0) {
        return;
    }
    const auto move_cursor = [&] { poll.board.set_counter(cursor, 1); };
    if (!poll.may_write(labelling->user) || open_job_of(poll.board, poll.repo, issue.number)) {
        poll.board.write(move_cursor);
        return;
    }
    // The label vouches only for the text that its giver saw.
    if (!poll.may_write(issue.author) && poll.api().last_edit(issue) > labelling->at) {
        decline(poll, issue, *labelling,
                "it has changed since it was labelled, and its text may have been edited");
        poll.board.write(move_cursor);
        return;
    }
    const IssueRequest request = request_of(poll, issue, labelling->at);
    const auto accepted = guarded([&] {
        const Spec spec = spec_for(poll, request);
        poll.board.write([&] {
            const JobId id(poll.board.new_id());
            intake::accept_spec(poll.board, poll.home, poll.config, spec, id, wall_time()).value();
            tie_to_issue(poll.board, id, request.issue);
            move_cursor();
        });
    });
    if (!accepted && accepted.error().is_users_fault()) {
        decline(poll, issue, *labelling, report::md_text(inert_text(accepted.error().message())));
        poll.board.write(move_cursor);
    } else {
        accepted.value();
    }
}

} // namespace

void take_labelled_issues(Poll& poll, const std::string& label) {
    std::vector<ForgeIssue> issues = poll.api().issues_with(label);
    std::ranges::sort(issues, {}, &ForgeIssue::number);
    Result<void> outcome;
    for (const ForgeIssue& issue : issues) {
        if (std::ranges::none_of(issue.labels,
                                 [&](const std::string& each) { return lower(each) == lower(label); })) {
            continue;
        }
        // One issue's fault must not keep the others waiting.
        if (auto taken = guarded([&] { take_issue(poll, issue, label); }); !taken) {
            outcome = taken.error().can_pass() ? throw Error(taken.error()) : std::move(taken);
        }
    }
    outcome.value();
}

IssueRequest read_issue(const Home& home, const Config& config, board::Board& board, const std::string& url) {
    const std::string plain =
        replace_all(replace_all(url.substr(0, url.find_first_of("#?")), "/-/work_items/", "/issues/"),
                    "/-/issues/", "/issues/");
    constexpr std::string_view sign = "/issues/";
    const auto at = plain.rfind(sign);
    std::int64_t number = 0;
    if (at != std::string::npos) {
        std::from_chars(plain.data() + at + sign.size(), plain.data() + plain.size(), number);
    }
    if (number <= 0 || !RepoUrl(plain).is_http()) {
        throw bad_input(
            "issue: expected the address of an issue, such as https://github.com/org/shop/issues/42");
    }
    const auto entry = config.settings.repos.find(repo_identity(plain.substr(0, at)));
    const std::string repo =
        entry != config.settings.repos.end() ? entry->second.url : plain.substr(0, at) + ".git";
    if (const auto other = open_job_of(board, repo, number)) {
        throw bad_input(fmt::format("issue: job {0} is on it already; see `loops show {0}`", *other));
    }
    Poll poll(home, config, board, repo, nullptr, {});
    return request_of(poll, poll.api().issue(number), Time::max());
}

void tie_to_issue(board::Board& board, const JobId& id, const JobIssue& issue) {
    Job job = board.job(id).value();
    job.forge = {.is_watched = true, .issue = issue};
    board.save(job, wall_time());
}

} // namespace loops::follow
