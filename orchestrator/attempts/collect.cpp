#include "attempts/collect.h"

#include "attempts/agents/agent.h"
#include "attempts/prepare.h"
#include "attempts/services.h"
#include "attempts/snapshots/snapshots.h"
#include "attempts/test_results.h"
#include "base/secrets.h"
#include "sandbox/guest_side.h"
#include "sandbox/reboots.h"
#include "upstream/linked_content.h"

#include <fcntl.h>
#include <unistd.h>

namespace loops::attempts {
namespace {

using policy::End;
using policy::Evidence;

constexpr Bytes tail_size = 6 * kib;

End end_of(const std::optional<sandbox::ExitRecord>& record, StopCause stop) {
    switch (record ? record->ending : sandbox::Ending::signalled) {
    case sandbox::Ending::exited: return End::exited;
    case sandbox::Ending::timeout: return End::timeout;
    case sandbox::Ending::idle: return End::idle;
    case sandbox::Ending::lingered: return End::lingered;
    case sandbox::Ending::setup_failed: return End::setup_failed;
    case sandbox::Ending::not_started: return End::not_started;
    case sandbox::Ending::service_unready:
    case sandbox::Ending::service_ended: return End::service;
    case sandbox::Ending::signalled: break;
    }
    if (stop == StopCause::timeout) {
        return End::timeout;
    }
    return stop == StopCause::disk ? End::disk : End::lost;
}

std::string masked_tail(std::string_view text, Bytes size) {
    return std::string(trim(tail(masked(printable(text)), size)));
}

std::string log_tail(const fs::path& log, Bytes size) {
    // More is masked than is kept, so that the cut cannot leave half of a secret.
    return masked_tail(read_tail(log, 2 * size), size);
}

std::string stdout_tail(const Assignment& assignment, Bytes size) {
    const auto transcript = agent_of(assignment).transcript(assignment);
    return transcript ? masked_tail(*transcript, size)
                      : log_tail(assignment.sandbox.folder.stdout_log(), size);
}

std::string output_tail(const Assignment& assignment, End end) {
    const sandbox::Folder& folder = assignment.sandbox.folder;
    if (end == End::setup_failed) {
        return log_tail(folder.setup_log(), tail_size);
    }
    std::string errors = log_tail(folder.stderr_log(), tail_size / 2);
    if (assignment.is_agent() && !errors.empty() && !agent_of(assignment).transcript(assignment)) {
        return errors;
    }
    // Test runners report on either stream.
    return std::string(trim(stdout_tail(assignment, tail_size - errors.size()) + '\n' + errors));
}

std::string where_kept(const Assignment& assignment) {
    return " (its files are kept in state/unstored/" + assignment.attempt.id + ")";
}

/// A failure that is not the disk's or the mirror's would only repeat.
void set_aside(const Assignment& assignment, const Error& error, Evidence& evidence) {
    if (error.kind() == ErrorKind::damaged || assignment.fetch_stop.stop_requested() ||
        fs::space(assignment.home.state()).available < assignment.config.settings.min_free_space) {
        throw Error(error);
    }
    evidence.end = End::unstorable;
    evidence.detail = error.message() + where_kept(assignment);
}

/// `evidence` must have its preparation.
void store_files(const Assignment& assignment, const sandbox::Places& places, Evidence& evidence) {
    const sandbox::Folder& folder = assignment.sandbox.folder;
    // The board may not have heard of these conflicts yet, and their markers must be looked for.
    Task task = assignment.task;
    policy::note_preparation(task, evidence.preparation);
    workspace::Stored stored = workspace::store_workspace(
        assignment.mirror(), task, assignment.attempt, assignment.workspace(places),
        {sandbox::read_by_products(folder.run(), folder.workspace()), sandbox::read_empty_files(folder),
         has_crossed_reboot(folder)},
        [&](const workspace::SubmoduleMove& move) {
            return upstream::objection_to(assignment.mirror(), move, assignment.allowed_hosts(),
                                          assignment.fetch_stop);
        });
    evidence.stored = stored.commit;
    evidence.changed = stored.changed;
    evidence.left_out = std::move(stored.left_out);
    evidence.recovered = std::move(stored.recovered);
    evidence.missing_artifacts = std::move(stored.missing_artifacts);
    evidence.markers = std::move(stored.markers);
}

bool went_well(const Assignment& assignment, const Evidence& evidence) {
    const bool gave_up = evidence.result && evidence.result->status == ResultStatus::failed;
    return evidence.exited_well() && evidence.result_fault.empty() && !gave_up &&
           (evidence.changed || !assignment.is_agent());
}

/// A run that fails on a full disk is not to blame, unless it passed its own cap.
void excuse_full_disk(const Assignment& assignment, Bytes least_free, Evidence& evidence) {
    // A program that deletes what it could not finish may fill the disk between two of the guest's looks.
    const bool was_full = least_free < mib || (least_free < assignment.config.settings.min_free_space &&
                                               contains(evidence.output_tail, "No space left on device"));
    if (was_full && assignment.attempt.stop != StopCause::disk && evidence.end != End::unstorable &&
        !went_well(assignment, evidence)) {
        evidence.end = End::lost;
        evidence.detail = "the disk was full";
    }
}

/// Copies in pieces, so that memory stays flat. It stops at `limit`, whatever the agent did to the file.
void copy_masked(const fs::path& from, const fs::path& to, Bytes limit) {
    const auto source = open_regular(from, Links::refuse);
    if (!source) {
        return;
    }
    const Fd target(open(to.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!target) {
        throw system_failure("cannot write " + to.string());
    }
    StreamMasker masker;
    for (Bytes copied = 0; copied < limit; copied += 64 * kib) {
        const std::string chunk = read_up_to(source->get(), 64 * kib);
        if (chunk.empty()) {
            break;
        }
        write_all(target.get(), masker.feed(chunk)).value();
    }
    write_all(target.get(), masker.finish()).value();
    // The attempt's folder is about to be removed, and this is then the only copy.
    if (fs::file_size(to) > 0 && fsync(target.get()) != 0) {
        throw system_failure("cannot sync " + to.string());
    }
}

void keep_records(const Assignment& assignment) {
    const sandbox::Folder& folder = assignment.sandbox.folder;
    const fs::path kept = assignment.home.results(assignment.attempt);
    fs::create_directories(kept);
    for (const fs::path& file :
         {folder.stdout_log(), folder.stderr_log(), folder.setup_log(), folder.result(),
          folder.task() / "context.json", folder.task() / "prompt.md", folder.task() / agent_input_file}) {
        copy_masked(file, kept / file.filename(), assignment.sandbox.limits.log + max_spec_size);
    }
}

} // namespace

Evidence gather_evidence(const Assignment& assignment, const sandbox::Places& places,
                         const sandbox::Observation& observed) {
    const sandbox::Folder& folder = assignment.sandbox.folder;
    const bool was_rebooted = has_crossed_reboot(folder);
    const auto record = was_rebooted ? std::nullopt : sandbox::read_exit_record(folder);
    Evidence evidence{.end = end_of(record, assignment.attempt.stop),
                      .exit_code = record ? std::optional(record->exit_code) : observed.exit_code,
                      .out_of_memory = observed.out_of_memory || (record && record->out_of_memory),
                      .detail =
                          one_line(record && !record->detail.empty() ? record->detail : observed.detail, 600),
                      .finished_at = record ? std::min(record->finished_at, assignment.now) : assignment.now,
                      .limits = assignment.sandbox.limits,
                      .incidents = assignment.board.incidents(assignment.attempt.id)};
    if (!sandbox::has_launch(folder)) {
        return evidence;
    }
    if (was_rebooted) {
        evidence.detail = "the machine was restarted, so the files that were written last may be incomplete";
    } else if (observed.never_began) {
        evidence.end = End::not_started;
    }
    evidence.preparation = read_preparation(assignment);
    collect_services(assignment, observed, record, evidence);
    if (const auto allowed = assignment.setup_timeout();
        allowed && record && record->setup_took >= *allowed) {
        evidence.limits.timeout = *allowed; // The one that was reached.
    }
    if (!assignment.is_agent() && evidence.exited_well() && observed.exit_code.value_or(0) != 0) {
        // The code under test can write a record too. It cannot choose what the runtime saw.
        evidence.end = End::lost;
    }
    evidence.setup_took = record ? record->setup_took : Duration{};
    evidence.output_tail = output_tail(assignment, evidence.end);
    if (assignment.is_agent() && evidence.end != End::not_started) {
        evidence.last_words = join(last_lines(stdout_tail(assignment, kib), 3), "\n");
        if (!was_rebooted) {
            agent_of(assignment).read_result(assignment, evidence);
        }
        if (const auto stored = guarded([&] { store_files(assignment, places, evidence); }); !stored) {
            set_aside(assignment, stored.error(), evidence);
        }
    }
    if (!assignment.is_agent() && !one_of(evidence.end, End::not_started, End::setup_failed)) {
        read_test_results(assignment, evidence.setup_took, evidence);
    }
    if (record && record->least_free) {
        excuse_full_disk(assignment, *record->least_free, evidence);
    }
    if (const auto keys = prepared_keys(assignment)) {
        keep_snapshot(assignment, *keys, observed.image, evidence);
    }
    keep_records(assignment);
    return evidence;
}

Evidence salvage(const Assignment& assignment, const sandbox::Places& places) {
    std::error_code unreadable;
    const bool has_run = assignment.attempt.has_run() ||
                         fs::exists(assignment.sandbox.folder.run() / sandbox::started_file, unreadable);
    Evidence evidence{.end = has_run ? End::abandoned : End::not_started,
                      .detail = assignment.attempt.reason,
                      .finished_at = assignment.now};
    const auto store = [&] {
        evidence.preparation = read_preparation(assignment);
        store_files(assignment, places, evidence);
    };
    if (has_run && assignment.is_agent() && !guarded(store)) {
        evidence.detail += where_kept(assignment);
    }
    (void)guarded([&] { keep_records(assignment); });
    return evidence;
}

} // namespace loops::attempts
