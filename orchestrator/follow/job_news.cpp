// One job's turn in a poll.

#include "base/ids.h"
#include "follow/poll.h"
#include "follow/posts.h"
#include "git/changes.h"
#include "policy/follow/reaction.h"
#include "upstream/remote.h"

namespace loops::follow {
namespace {

using forge::Topic, policy::ForgeNews;

Topic topic_of(const Job& job) {
    return job.forge.request.is_open() ? Topic{Topic::Kind::request, job.forge.request.number}
                                       : Topic{Topic::Kind::issue, job.forge.issue.number};
}

/// An issue's comments matter only while they may hold an answer.
bool has_conversation(const JobWork& work) {
    return work.job.forge.request.is_open() ||
           (work.job.forge.issue.number != 0 && std::ranges::any_of(work.tasks, policy::asks_question));
}

/// Keeps a refusal of one step, such as for a right that the token lacks, from stopping the others.
class Setbacks {
public:
    void survive(const std::function<void()>& step) {
        if (auto done = guarded(step); !done) {
            latest_ = done.error().can_pass() ? throw Error(done.error()) : std::move(done);
        }
    }

    void throw_latest() const { latest_.value(); }

private:
    Result<void> latest_;
};

/// For a forge that sends no hunk with a comment.
std::string lines_up_to(const fs::path& mirror, const ForgeComment& comment) {
    const auto file = guarded([&] { return git::file_at(mirror, comment.commit, comment.path); });
    Strings lines = split(file ? file->value_or("") : "", '\n');
    lines.resize(std::min(lines.size(), static_cast<std::size_t>(std::max(comment.line, 0))));
    return join(lines, "\n");
}

/// Only the authors of new comments are looked up, and of those before them in their threads.
void weigh_comments(Poll& poll, const Job& job, ForgeNews& news) {
    const auto is_new = [&](const ForgeComment& each) {
        return !policy::is_own(each) && !has(job.forge.handled, each.key);
    };
    for (ForgeComment& comment : news.comments) {
        const auto is_new_in_thread = [&](const ForgeComment& each) {
            return each.thread == comment.thread && is_new(each);
        };
        comment.may_write = (is_new(comment) || (!comment.thread.empty() &&
                                                 std::ranges::any_of(news.comments, is_new_in_thread))) &&
                            poll.may_write(comment.author);
        if (comment.may_write && comment.hunk.empty() && comment.line > 0) {
            comment.hunk = lines_up_to(poll.home.mirror(job), comment);
        }
    }
}

void read_checks(Poll& poll, const Job& job, ForgeNews& news) {
    news.checks = poll.api().checks(job.branch.pushed, job.forge.request.number);
    if (policy::red_checks(news).own.empty()) {
        return;
    }
    const std::vector<ForgeCheck> own =
        std::exchange(news.checks, {}); // They mean nothing without the base's.
    for (const CommitId& base : std::set{job.branch.base, news.branch.value().base}) {
        if (!base.empty()) {
            std::ranges::move(poll.api().checks(base, 0), std::back_inserter(news.base_checks));
        }
    }
    news.checks = own;
    const std::vector<ForgeCheck> wanted = policy::checks_to_repair(job, news);
    for (ForgeCheck& check : news.checks) {
        if (check.state == CheckState::failed &&
            std::ranges::find(wanted, check.name, &ForgeCheck::name) != wanted.end()) {
            // A log may have expired, or lie on a host that this machine cannot reach. The name and summary
            // remain.
            check.log =
                guarded([&] { return poll.api().log_of(check, job.branch.pushed, 8 * kib); }).value_or("");
        }
    }
}

ForgeNews read_news(Poll& poll, const JobWork& work) {
    const Job& job = work.job;
    const bool has_request = job.forge.request.is_open();
    if (!has_conversation(work)) {
        return {};
    }
    const RequestState state =
        has_request ? poll.api().state_of_request(job.forge.request.number) : RequestState::open;
    ForgeNews news =
        state == RequestState::open ? poll.conversation(topic_of(job)) : ForgeNews{.state = state};
    weigh_comments(poll, job, news);
    if (has_request && is_ready_for_review(job) && (state == RequestState::open || job.branch.stacked)) {
        const auto is_merged_base = [&](const JobId& id) {
            const Job under = poll.board.job(id).value_or(Job{});
            return under.branch.name == job.branch.base_name && under.review.merged;
        };
        // The forge has just answered, so a fault of git is this job's alone.
        const auto branch = guarded([&] {
            return upstream::branch_news({poll.home.mirror(job), poll.config, job},
                                         std::ranges::any_of(job.after, is_merged_base), poll.stop);
        });
        news.branch = branch ? *branch : throw Error(branch.error().message());
    }
    return news;
}

/// Changes the job as it is by now. Does nothing if it has been removed.
void amend(board::Board& board, const JobId& id, const std::function<void(Job&)>& change) {
    board.write([&] {
        if (auto job = board.job(id)) {
            change(*job);
            board.save(*job, wall_time());
        }
    });
}

/// False if the job has moved since the news was read.
bool act(Poll& poll, const Job& seen, const ForgeNews& news) {
    bool is_current = false;
    poll.board.write([&] {
        const auto job = poll.board.job(seen.id);
        is_current = job && job->changed_at == seen.changed_at && job->branch.pushed == seen.branch.pushed &&
                     job->forge.request.number == seen.forge.request.number;
        if (!is_current) {
            return;
        }
        const Time now = wall_time();
        auto [steered, comments, note] =
            policy::react({*job, poll.board.tasks(job->id)}, news, poll.config, TaskId(poll.board.new_id()));
        for (const Task& task : steered.tasks) {
            poll.board.save(task, now, task.why.reason.empty() ? note : "");
        }
        for (Comment& comment : comments) {
            comment.at = now;
            poll.board.add(comment);
        }
        if (steered.job) {
            poll.board.save(*steered.job, now, note);
        }
    });
    return is_current;
}

/// A post is marked with its key. So one that was sent just before a crash is found, and not sent again.
void send_posts(Poll& poll, const JobWork& work, const ForgeNews& news) {
    const Job& job = work.job;
    for (const Post& post : posts_due(work, news)) {
        if (has(job.forge.handled, post.key)) {
            continue;
        }
        if (const std::string text = comment_mark(post.key) + '\n' + post.text;
            news.posted(post.key) == nullptr) {
            post.reply_to != nullptr ? poll.api().reply(job.forge.request.number, *post.reply_to, text)
                                     : poll.api().add_comment(topic_of(job), text);
        }
        amend(poll.board, job.id, [&](Job& current) { current.forge.handled.push_back(post.key); });
    }
    for (const ReviewRound& round : job.forge.request.unanswered) {
        if (can_be_answered(work, round)) {
            amend(poll.board, job.id, [&](Job& current) {
                std::erase_if(current.forge.request.unanswered,
                              [&](const ReviewRound& each) { return each.task == round.task; });
            });
        }
    }
}

void update_issue(Poll& poll, const JobWork& work) {
    const Job& job = work.job;
    const std::string text = comment_mark("job " + job.id) + '\n' + issue_status(work);
    if (job.forge.issue.number == 0 || job.forge.issue.told == stable_hash(text)) {
        return;
    }
    const Topic topic{Topic::Kind::issue, job.forge.issue.number};
    const auto told = guarded([&] {
        const ForgeNews news = poll.conversation(topic);
        const ForgeComment* own = news.posted("job " + job.id);
        own != nullptr ? poll.api().edit_comment(topic, *own, text) : poll.api().add_comment(topic, text);
    });
    if (!told && told.error().kind() != ErrorKind::not_found) { // An issue can be deleted.
        throw Error(told.error());
    }
    amend(poll.board, job.id, [&](Job& current) { current.forge.issue.told = stable_hash(text); });
}

std::optional<JobWork> work_of(board::Board& board, const JobId& id) {
    std::optional<JobWork> work;
    board.read([&] {
        if (auto job = board.job(id)) {
            work = {std::move(*job), board.tasks(id)};
        }
    });
    return work;
}

} // namespace

void follow_job(Poll& poll, const JobId& id) {
    Setbacks setbacks;
    auto work = work_of(poll.board, id);
    // A merge that git shows during this poll leaves the request's own end to be read in the next.
    const bool had_left = work && policy::has_left_review(work->job);
    if (work && policy::follows(poll.config.options_for(work->job))) {
        const Job& job = work->job;
        // A request that cannot be read any more must not keep a job that has left the inbox watched.
        auto read = guarded([&] { return read_news(poll, *work); });
        const bool is_needless = !read && !read.error().can_pass() && policy::has_left_review(job);
        ForgeNews news = is_needless ? ForgeNews{} : std::move(read).value();
        if (news.state == RequestState::open && news.branch) {
            setbacks.survive([&] {
                read_checks(poll, job, news);
                upstream::put_gate_status(poll.api(), job, job.forge.request.number, news.checks);
            });
        }
        // What is owed for the last round is said before the next begins.
        if (!is_needless && news.state == RequestState::open && has_conversation(*work)) {
            setbacks.survive([&] { send_posts(poll, *work, news); });
        }
        work = act(poll, job, news) ? work_of(poll.board, id) : std::nullopt;
    }
    if (work) {
        update_issue(poll, *work);
    }
    if (work && policy::has_left_review(work->job) && (had_left || !work->job.forge.request.is_open())) {
        amend(poll.board, id,
              [&](Job& job) { job.forge.is_watched = job.changed_at != work->job.changed_at; });
    }
    setbacks.throw_latest();
}

} // namespace loops::follow
