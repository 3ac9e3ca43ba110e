#include "follow/follower.h"

#include "base/log.h"
#include "base/secrets.h"
#include "follow/issues.h"
#include "model/repo_url.h"

#include <future>

namespace loops::follow {
namespace {

constexpr Duration longest_wait = 1h;

/// What is to be looked at on one host.
struct HostWork {
    std::vector<std::pair<JobId, std::string>> jobs; // Each with its `repo`.
    std::map<std::string, std::string> labels;       // By `repo`.
};

/// Polls one host. Each has a thread of its own, so one that hangs holds up no other (invariant 11).
class HostPoller {
public:
    HostPoller(const Home& home, const Config& config) : home_(home), config_(config) {}

    void begin_if_due(HostWork work, const std::function<void()>& wake, const std::stop_token& stop) {
        if ((running_.valid() && running_.wait_for(0s) != std::future_status::ready) ||
            steady_time() < not_before_) {
            return;
        }
        running_ = std::async(std::launch::async, [this, work = std::move(work), &wake, stop] {
            memory_.begin_poll();
            const auto answered = guarded([&] { return poll(work, wake, stop); });
            warn("a forge", answered ? "" : answered.error().message());
            failures_ = answered && *answered ? 0 : std::min(failures_ + 1, 5U);
            const Duration usual = config_.settings.check_merged * ((1U << failures_) - 1);
            not_before_ = steady_time() + std::min(longest_wait, std::max(usual, memory_.asked_to_wait));
        });
    }

private:
    /// A job to follow, or with no `job` the issues of a repository.
    struct Subject {
        std::string name;
        std::string repo;
        JobId job;
    };

    /// The poll ends at a fault that may pass. Its subject then goes last, in case the fault is its alone.
    std::vector<Subject> subjects_in_turn(const HostWork& work) {
        std::vector<Subject> subjects;
        subjects.reserve(work.jobs.size() + work.labels.size());
        for (const auto& [job, repo] : work.jobs) {
            subjects.push_back({"job " + job, repo, job});
        }
        for (const auto& [repo, label] : work.labels) {
            subjects.push_back({"the issues of " + without_credentials(repo), repo});
        }
        std::ranges::stable_sort(subjects, {}, [&](const Subject& each) {
            return failed_at_.contains(each.name) ? failed_at_.at(each.name) : SteadyTime{};
        });
        return subjects;
    }

    /// False if the host answered for none of them.
    bool poll(const HostWork& work, const std::function<void()>& wake, const std::stop_token& stop) {
        board::Board board(home_.database());
        std::map<std::string, Poll> polls;
        bool has_answered = false;
        for (const Subject& subject : subjects_in_turn(work)) {
            const std::int64_t before = board.revision();
            const auto done = guarded([&] {
                Poll& poll =
                    polls.try_emplace(subject.repo, home_, config_, board, subject.repo, &memory_, stop)
                        .first->second;
                subject.job.empty() ? take_labelled_issues(poll, work.labels.at(subject.repo))
                                    : follow_job(poll, subject.job);
            });
            const std::string trouble = done ? "" : one_line(masked(done.error().message()), 600);
            if (!stop.stop_requested()) {
                warn(subject.name, trouble);
                note_trouble(board, subject.job, trouble);
            }
            if (board.revision() != before) {
                wake();
            }
            if (stop.stop_requested() || (!done && done.error().can_pass())) {
                failed_at_[subject.name] = steady_time();
                return has_answered;
            }
            failed_at_.erase(subject.name);
            has_answered = true;
        }
        return true;
    }

    static void note_trouble(board::Board& board, const JobId& id, const std::string& trouble) {
        board.write([&] {
            if (auto job = board.job(id); job && job->forge.trouble != trouble) {
                job->forge.trouble = trouble;
                board.save(*job, wall_time());
            }
        });
    }

    /// The same words are logged once.
    void warn(const std::string& subject, const std::string& trouble) {
        if (trouble.empty()) {
            warnings_.erase(subject);
        } else if (std::exchange(warnings_[subject], trouble) != trouble) {
            log_warning("cannot follow " + subject + ": " + trouble);
        }
    }

    const Home& home_;
    const Config& config_;
    forge::PollMemory memory_;
    std::map<std::string, std::string> warnings_;
    std::map<std::string, SteadyTime> failed_at_;
    unsigned failures_ = 0;
    SteadyTime not_before_;
    std::future<void> running_; // It comes last, so its thread ends before the other members do.
};

std::map<std::string, HostWork> work_by_host(board::Board& board, const Config& config) {
    std::map<std::string, HostWork> work;
    for (const Job& job : board.watched_jobs()) {
        work[RepoUrl(job.repo).host].jobs.emplace_back(job.id, job.repo);
    }
    for (const auto& [identity, entry] : config.settings.repos) {
        if (entry.issue_label) {
            work[RepoUrl(entry.url).host].labels[entry.url] = *entry.issue_label;
        }
    }
    return work;
}

/// When a job last stopped after a round of work that its request brought about.
Time latest_end_of_round(board::Board& board) {
    Time latest;
    for (const Job& job : board.watched_jobs()) {
        if (job.forge.request.rounds > 0 && one_of(job.state, JobState::done, JobState::blocked)) {
            latest = std::max(latest, job.changed_at);
        }
    }
    return latest;
}

/// False if it was stopped. The end of a round cuts the wait short, since a reviewer is waiting for the
/// reply.
bool wait_for_next_poll(const Home& home, Duration interval, Time& end_of_round,
                        const std::stop_token& stop) {
    constexpr Duration step = 3s;
    std::optional<board::Board> board;
    for (; interval > step; interval -= step) {
        if (!sleep_unless_stopped(step, stop)) {
            return false;
        }
        const auto latest =
            guarded([&] { return latest_end_of_round(board ? *board : board.emplace(home.database())); });
        if (latest && *latest > std::exchange(end_of_round, *latest)) {
            return true;
        }
    }
    return sleep_unless_stopped(interval, stop);
}

} // namespace

std::jthread start_follower(const Home& home, std::shared_ptr<const Config> config,
                            std::function<void()> wake) {
    if (config->settings.check_merged == 0s) {
        return {};
    }
    return std::jthread(
        [home, config = std::move(config), wake = std::move(wake)](const std::stop_token& stop) {
            std::map<std::string, HostPoller> pollers;
            Time end_of_round;
            do {
                const auto begun = guarded([&] {
                    board::Board board(home.database());
                    for (auto& [host, work] : work_by_host(board, *config)) {
                        pollers.try_emplace(host, home, *config)
                            .first->second.begin_if_due(std::move(work), wake, stop);
                    }
                });
                if (!begun) {
                    log_warning("cannot follow the forges: " + begun.error().message());
                }
            } while (pollers.empty()
                         ? sleep_unless_stopped(config->settings.check_merged, stop)
                         : wait_for_next_poll(home, config->settings.check_merged, end_of_round, stop));
        });
}

} // namespace loops::follow
