#include "intake/queue.h"

#include "base/log.h"
#include "formats/spec_file.h"
#include "intake/accept.h"
#include "intake/attachments.h"
#include "intake/claim.h"

#include <fmt/core.h>

namespace loops::intake {
namespace {

/// Specs that arrive within this time of one another were dropped together.
constexpr Duration one_drop = 1s;

/// The files that the waiting specs attach, which are no specs whatever their names end in. One that attaches
/// files itself is a spec all the same, or two that attach each other would both wait for ever.
std::set<fs::path> attached_names(std::vector<fs::path> files, const std::vector<Claim>& claims) {
    std::ranges::transform(claims, std::back_inserter(files), &Claim::file);
    std::set<fs::path> attached;
    std::set<fs::path> attaching;
    for (const fs::path& file : files) {
        const auto spec = is_spec_name(file.filename()) ? queued_spec(file) : Spec{};
        for (const fs::path path : spec ? spec->attachment_paths : Strings{}) {
            attached.insert(path.filename());
            attaching.insert(file.filename());
        }
    }
    std::erase_if(attached, [&](const fs::path& name) { return attaching.contains(name); });
    return attached;
}

/// One pass over the queue.
class QueueSweep {
public:
    QueueSweep(board::Board& board, const Home& home, const Config& config, Time now)
        : board_(board), home_(home), config_(config), now_(now) {}

    std::optional<Time> run() {
        std::vector<Claim> claims = Claim::unfinished(home_);
        std::error_code ignored;
        const std::vector<fs::path> files(fs::directory_iterator(home_.queue(), ignored), {});
        const std::set<fs::path> attachments = attached_names(files, claims);
        for (const fs::path& file : files) {
            attempt(file, [&] {
                if (attachments.contains(file.filename())) {
                    return;
                }
                if (is_spec_name(file.filename()) && !is_being_written(file)) {
                    claims.push_back(Claim::take(home_, file, JobId(board_.new_id())));
                } else if (!is_spec_name(file.filename()) && fs::is_regular_file(file)) {
                    report_by(moved_at(file) + time_to_finish_writing);
                }
            });
        }
        sort_by_arrival(claims);
        for (const Claim& claim : claims) {
            if (const auto spec = queued_spec(claim.file()); spec && !spec->name.empty()) {
                coming_names_[claim.id()] = spec->name;
            }
        }
        // Specs that are dropped together may name one another in `after`, in any order.
        settle_all(claims, Awaited::any_job);
        if (!look_again_) {
            settle_all(claims, Awaited::claimed_job);
            settle_all(claims, Awaited::no_job); // Only a cycle is left.
        }
        // Attachments are moved last, because several specs may attach the same file.
        for (const auto& [job, paths] : attached_) {
            archive_attachments(home_, job, paths);
        }
        return look_again_ ? look_again_ : report_at_;
    }

private:
    /// What a spec may wait for, of the jobs in its `after` that are not on the board.
    enum class Awaited : std::uint8_t { any_job, claimed_job, no_job };

    void settle_all(std::vector<Claim>& claims, Awaited awaited) {
        while (std::erase_if(claims, [&](const Claim& claim) { return settle(claim, awaited); }) > 0) {
        }
    }

    static void sort_by_arrival(std::vector<Claim>& claims) {
        std::multimap<std::pair<Time, fs::path>, Claim> ordered;
        for (const Claim& claim : claims) {
            ordered.emplace(std::pair(written_at(claim.file()), claim.file().filename()), claim);
        }
        std::ranges::transform(ordered, claims.begin(), [](const auto& entry) { return entry.second; });
    }

    /// One file's trouble must not stop the others. The next sweep tries it again.
    static void attempt(const fs::path& file, const std::function<void()>& work) {
        if (const auto result = guarded(work); !result) {
            log_warning(
                fmt::format("cannot take in {}: {}", file.filename().string(), result.error().message()));
        }
    }

    bool is_being_written(const fs::path& file) {
        const Time due = written_at(file) + time_to_finish_writing;
        if (formats::spec_format(file) != formats::SpecFormat::json) {
            // Half of such a file may be a valid spec, one that lacks its `verify` for instance.
            return waits_until(due) || (is_open_for_writing(file) && waits_until(now_ + 1s));
        }
        if (due <= now_) {
            return false;
        }
        const auto spec = queued_spec(file);
        return !spec && spec.error().kind() == ErrorKind::incomplete && waits_until(due);
    }

    bool waits_until(Time due) {
        // A time further off comes from a clock that has been put back since.
        const bool waits = due > now_ && due <= now_ + 2 * time_to_finish_writing;
        if (waits) {
            look_again_ = std::min(look_again_.value_or(due), due);
        }
        return waits;
    }

    /// Asks for a sweep at `due`, when a file that is no spec is reported if it is still there.
    void report_by(Time due) {
        if (due > now_) {
            report_at_ = std::min(report_at_.value_or(due), due);
        }
    }

    /// Accepts or rejects a claim. False if it waits for a job in its `after`.
    bool settle(const Claim& claim, Awaited awaited) {
        bool waits = false;
        attempt(claim.file(), [&] {
            if (!claim.is_rejected() && !board_.job(claim.id())) {
                // A writer may have opened the file again just before it was claimed.
                if (is_being_written(claim.file())) {
                    return;
                }
                const auto text = queued_text(claim.file());
                const auto checked =
                    text ? check_spec(*text, config_, home_.root, formats::spec_format(claim.file()))
                         : text.error();
                const auto spec =
                    checked ? with_attachments(*checked, home_.queue(), Reach::only_inside) : checked;
                if (checked && awaits_attachments(claim, *checked, spec)) {
                    return;
                }
                const auto is_awaited = [&](const std::string& word) { return awaits(claim, word, awaited); };
                waits = spec && std::ranges::any_of(spec->after, is_awaited);
                if (waits) {
                    return;
                }
                decide(claim, spec ? unless_predecessor_rejected(*spec, claim) : spec);
            }
            claim.archive(home_);
        });
        if (!waits) {
            coming_names_.erase(claim.id());
        }
        return !waits;
    }

    /// A copy of several files may bring the spec before its attachments.
    bool awaits_attachments(const Claim& claim, const Spec& checked, const Result<Spec>& read) {
        if (!read) {
            return read.error().kind() == ErrorKind::incomplete &&
                   waits_until(moved_at(claim.file()) + time_to_finish_writing);
        }
        return std::ranges::any_of(checked.attachment_paths, [&](const std::string& path) {
            return waits_until(written_at(home_.queue() / path) + one_drop) ||
                   (is_open_for_writing(home_.queue() / path) && waits_until(now_ + 1s));
        });
    }

    /// A name that is about to be taken means the new job, not last week's, nor one whose id begins so.
    bool awaits(const Claim& claim, const std::string& word, Awaited awaited) {
        const auto takes_it = [&](const auto& coming) {
            return coming.first != claim.id() && coming.second == word;
        };
        if (std::ranges::any_of(coming_names_, takes_it)) {
            return awaited != Awaited::no_job;
        }
        return awaited == Awaited::any_job && is_free_name(board_, word) &&
               (waits_until(moved_at(claim.file()) + one_drop) || jobs_called(board_, word).empty());
    }

    /// Refuses a spec whose `after` names one that was just rejected, or it would follow an older namesake.
    Result<Spec> unless_predecessor_rejected(const Spec& spec, const Claim& claim) {
        Strings free = spec.after;
        std::erase_if(free, [&](const std::string& word) { return !is_free_name(board_, word); });
        if (free.empty()) {
            return spec;
        }
        const Time dropped = moved_at(claim.file()) - one_drop;
        std::error_code ignored;
        for (const fs::path& file : fs::directory_iterator(home_.queue() / "rejected", ignored)) {
            if (!is_spec_name(file.filename()) || moved_at(file) < dropped) {
                continue;
            }
            if (const auto other = queued_spec(file); other && has(free, other->name)) {
                return bad_input(fmt::format("after: {}, which is named \"{}\", was rejected; mend it first",
                                             file.filename().string(), other->name));
            }
        }
        return spec;
    }

    void decide(const Claim& claim, const Result<Spec>& spec) {
        const std::string name = claim.file().filename();
        const auto accepted =
            spec ? accept_spec(board_, home_, config_, *spec, claim.id(), now_) : spec.error();
        if (accepted) {
            attached_[claim.id()] = spec->attachment_paths;
            log_info(fmt::format("accepted {} as job {}", name, claim.id()));
            return;
        }
        if (spec && accepted.error().kind() != ErrorKind::bad_input) {
            throw Error(accepted.error()); // The board's fault, not the spec's.
        }
        claim.reject(accepted.error().message());
        log_warning(fmt::format("rejected {}: {}", name, accepted.error().message()));
    }

    board::Board& board_;
    const Home& home_;
    const Config& config_;
    Time now_;
    std::optional<Time> look_again_;
    std::optional<Time> report_at_;
    std::map<JobId, Strings> attached_;
    std::map<JobId, std::string> coming_names_; // Of the claims that are not settled yet.
};

} // namespace

std::optional<Time> sweep_queue(board::Board& board, const Home& home, const Config& config, Time now) {
    return QueueSweep(board, home, config, now).run();
}

} // namespace loops::intake
