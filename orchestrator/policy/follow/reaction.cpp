#include "policy/follow/reaction.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

std::string key_of_failure(const Job& job, const ForgeCheck& check) {
    return fmt::format("ci {} {}", job.branch.pushed.substr(0, 12), one_line(check.name));
}

std::string key_of_refused_push(const Job& job) { return "behind " + job.branch.tip.substr(0, 12); }

class Reactor {
public:
    Reactor(const JobWork& work, const ForgeNews& news, const Config& config, const TaskId& new_task)
        : work_(work), news_(news), config_(config), new_task_(new_task), job_(work_.job),
          request_(job_.forge.request) {}

    Reaction run() {
        const JobForge before = job_.forge;
        // A stranger's words stay a stranger's, even if their author is made a writer later.
        for (const ForgeComment& comment : news_.comments) {
            if (!comment.may_write && !is_own(comment)) {
                handle(comment.key);
            }
        }
        const bool has_acted = take_ending() || take_answers() || take_refused_push() ||
                               (is_in_review() && (take_review() || take_branch() || take_checks()));
        request_.state = is_at_limit_ && !has_acted ? RequestState::at_limit : request_.state;
        if (has_acted || job_.forge.handled != before.handled || request_.state != before.request.state ||
            request_.checks != before.request.checks) {
            reaction_.steered.job = job_;
        }
        return std::move(reaction_);
    }

private:
    /// False if it had been handled.
    bool handle(const std::string& key) {
        return !has(job_.forge.handled, key) && !job_.forge.handled.emplace_back(key).empty();
    }

    [[nodiscard]] bool is_in_review() const { return request_.is_open() && is_ready_for_review(job_); }

    void apply(Steered steered) {
        job_ = steered.job.value_or(job_);
        std::ranges::move(steered.tasks, std::back_inserter(reaction_.steered.tasks));
    }

    /// Counts one more round, unless the limit is reached.
    bool begin_round() {
        if (request_.rounds >= config_.settings.max_follow_ups) {
            is_at_limit_ = true;
            return false;
        }
        ++request_.rounds;
        return true;
    }

    void reopen(RequestState state, std::string note, const std::string& title = "",
                const std::string& text = "") {
        request_.state = state;
        reaction_.note = std::move(note);
        apply(sync(work_, job_.id,
                   text.empty() ? std::nullopt : std::optional(Task{.id = new_task_, .body = text}),
                   config_));
        request_.is_in_round = true;
        for (Task& task : reaction_.steered.tasks) {
            task.origin = Origin::forge;
            task.title = one_line(title, 100);
        }
    }

    bool take_ending() {
        if (!request_.is_open() || news_.state == RequestState::open) {
            return false;
        }
        // A forge may close a request when the branch under it is deleted. Another is opened on the new base.
        if (news_.state == RequestState::closed && is_in_review() && news_.branch &&
            news_.branch->is_unstacked && !news_.branch->head.empty() &&
            handle("unstacked " + job_.branch.base_name)) {
            reopen(RequestState::closed, "the job under it was merged");
            job_.review.reopened.clear();
            return true;
        }
        if (!is_finished(job_.state) && request_.is_in_round && !job_.review.reopened.empty()) {
            // It fails only while work lands, and the next poll tries again.
            auto cancelled = guarded([&] { return cancel(work_, job_.id); });
            if (!cancelled) {
                return true;
            }
            apply(std::move(*cancelled));
        }
        request_.state = news_.state;
        request_.unanswered.clear();
        if (job_.state == JobState::done) {
            job_.review.archived = true;
            job_.review.merged =
                job_.review.merged || (news_.state == RequestState::merged && !request_.is_in_round &&
                                       job_.branch.tip == job_.branch.pushed);
        }
        return true;
    }

    /// What writers have said since the question answers it. A task that gave up takes a review as guidance.
    [[nodiscard]] CommentList answers_for(const Task& task) const {
        if (!asks_question(task)) {
            const bool takes_guidance =
                task.state() == TaskState::gave_up && !is_finished(task) && request_.is_open();
            return takes_guidance ? review_to_work_in(news_, job_.forge.handled) : CommentList{};
        }
        const ForgeComment* question = news_.posted(question_key(task));
        CommentList answers = fresh_comments(news_, job_.forge.handled);
        std::erase_if(answers, [&](const ForgeComment* each) {
            return question == nullptr || each < question || !each->path.empty() || each->requests_changes ||
                   trim(each->body).empty();
        });
        return answers;
    }

    bool take_answers() {
        Strings used;
        for (const Task& task : work_.tasks) {
            const CommentList answers = is_finished(job_.state) ? CommentList{} : answers_for(task);
            if (answers.empty() || (!asks_question(task) && !begin_round())) {
                continue;
            }
            for (const ForgeComment* answer : answers) {
                const std::string place =
                    answer->path.empty() ? "" : fmt::format("On {}, line {}: ", answer->path, answer->line);
                reaction_.comments.push_back({.job = job_.id,
                                              .task = task.id,
                                              .body = place + abridged(trim(answer->body), 64 * kib)});
                used.push_back(answer->key);
            }
            reaction_.note = "answered on the forge by " + one_line(answers.front()->author.login);
            apply(retry(work_, task.id));
        }
        for (const std::string& key : used) {
            handle(key);
        }
        return !used.empty();
    }

    bool take_refused_push() {
        if (!is_behind_its_branch(job_)) {
            return false;
        }
        handle(key_of_refused_push(job_));
        reopen(RequestState::pushed_to, "someone pushed to its branch");
        return true;
    }

    bool take_review() {
        const CommentList review = review_to_work_in(news_, job_.forge.handled);
        if (review.empty() || !begin_round()) {
            return false;
        }
        ReviewRound& round = request_.unanswered.emplace_back(ReviewRound{new_task_});
        Strings reviewers;
        for (const ForgeComment* comment : review) {
            handle(round.comments.emplace_back(comment->key));
            if (!has(reviewers, comment->author.login)) {
                reviewers.push_back(comment->author.login);
            }
        }
        const std::string names = one_line(join(reviewers, ", "));
        reopen(RequestState::review, "reviewed by " + names, "Address the review by " + names,
               review_text(news_, review));
        return true;
    }

    /// Only a conflict is sure to need an agent, so only that counts as a round.
    bool take_branch() {
        if (!news_.branch || news_.branch->head.empty()) {
            return false;
        }
        const BranchNews& branch = *news_.branch;
        const std::string conflict =
            fmt::format("conflict {} {}", branch.head.substr(0, 12), branch.base.substr(0, 12));
        if (branch.is_unstacked && handle("unstacked " + job_.branch.base_name)) {
            reopen(RequestState::unstacked, "the job under it was merged");
        } else if (branch.head != job_.branch.pushed &&
                   handle(fmt::format("push {} {}", job_.branch.pushed.substr(0, 12),
                                      branch.head.substr(0, 12)))) {
            reopen(RequestState::pushed_to, "someone pushed to its branch");
        } else if (branch.conflicts && !has(job_.forge.handled, conflict) && begin_round()) {
            handle(conflict);
            reopen(RequestState::conflicts, "it conflicts with " + job_.branch.base_name);
        } else {
            return false;
        }
        return true;
    }

    bool take_checks() {
        const RedChecks red = red_checks(news_);
        request_.checks = red.own.empty() ? red.on_base : Strings{};
        for (const ForgeCheck& check : red.own) {
            request_.checks.push_back(one_line(check.name));
        }
        const RequestState calm = red.on_base.empty() ? RequestState::open : RequestState::red_on_base;
        request_.state = red.own.empty() ? calm : RequestState::red_ci;
        const std::vector<ForgeCheck> failed = checks_to_repair(job_, news_);
        if (failed.empty() || !begin_round()) {
            return false;
        }
        for (const ForgeCheck& check : failed) {
            handle(key_of_failure(job_, check));
        }
        ++request_.repairs;
        const std::string names = one_line(join(request_.checks, ", "));
        reopen(RequestState::red_ci, "CI fails: " + names, "Make CI pass: " + names, repair_text(failed));
        return true;
    }

    JobWork work_;
    const ForgeNews& news_;
    const Config& config_;
    const TaskId& new_task_;
    Job& job_;
    JobRequest& request_;
    Reaction reaction_;
    bool is_at_limit_ = false;
};

} // namespace

std::vector<ForgeCheck> checks_to_repair(const Job& job, const ForgeNews& news) {
    std::vector<ForgeCheck> failed = red_checks(news).own;
    std::erase_if(failed, [&](const ForgeCheck& check) {
        return job.forge.request.repairs >= most_ci_repairs ||
               has(job.forge.handled, key_of_failure(job, check));
    });
    return failed;
}

Reaction react(const JobWork& work, const ForgeNews& news, const Config& config, const TaskId& new_task) {
    return Reactor(work, news, config, new_task).run();
}

bool is_behind_its_branch(const Job& job) {
    return job.forge.request.is_open() && job.state == JobState::blocked && job.why.kind == HoldKind::push &&
           job.why.remedy.kind == ActionKind::sync && !has(job.forge.handled, key_of_refused_push(job));
}

bool has_left_review(const Job& job) {
    return is_finished(job.state) && !(job.forge.request.is_open() && is_ready_for_review(job));
}

} // namespace loops::policy
