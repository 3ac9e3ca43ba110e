#include "attempts/agents/kinds.h"
#include "base/secrets.h"
#include "formats/agent_output.h"

namespace loops::attempts {
namespace {

constexpr Bytes events_read = 1 * mib;
constexpr Bytes max_report_size = 32 * mib;
constexpr Bytes reported_summary_size = 16 * kib;
constexpr int exit_no_such_program = 127;

std::string last_events(const sandbox::Folder& folder) {
    std::string text = read_tail(folder.stdout_log(), events_read);
    if (text.size() == events_read) {
        text.erase(0, std::min(text.find('\n'), text.size()));
    }
    return text;
}

std::optional<AgentResult> report_of(const Preset& preset, const sandbox::Folder& folder) {
    if (preset.result_file.empty()) {
        return formats::reported_result(preset, last_events(folder));
    }
    const auto text = read_file(folder.out() / preset.result_file, max_report_size, Links::refuse);
    return text ? formats::reported_result(preset, *text) : std::nullopt;
}

/// A verdict must be explicit, and an agent that was cut off from its model has not finished.
bool may_count_as_done(const Assignment& assignment, const policy::Evidence& evidence) {
    return assignment.role->kind == RoleKind::maker &&
           std::ranges::none_of(evidence.incidents, [](const Incident& incident) {
               return one_of(incident.kind, IncidentKind::budget, IncidentKind::day_budget,
                             IncidentKind::provider, IncidentKind::unanswerable);
           });
}

} // namespace

std::optional<std::string> PresetAgent::transcript(const Assignment& assignment) const {
    return formats::transcript_of(*assignment.preset, last_events(assignment.sandbox.folder));
}

/// If the program wrote no result file, the preset's rules say how it ended.
void PresetAgent::read_result(const Assignment& assignment, policy::Evidence& evidence) const {
    Agent::read_result(assignment, evidence);
    const Preset& preset = *assignment.preset;
    const sandbox::Folder& folder = assignment.sandbox.folder;
    if (evidence.result || !evidence.result_fault.empty() ||
        !one_of(evidence.end, policy::End::exited, policy::End::lingered, policy::End::idle)) {
        return;
    }
    if (evidence.exit_code == exit_no_such_program && read_tail(folder.stdout_log(), 1).empty()) {
        evidence.end = policy::End::not_started;
        evidence.detail =
            "the preset's program is missing from its sandbox: " + one_line(evidence.output_tail);
        return;
    }
    auto report = report_of(preset, folder);
    if (!report) {
        if (!preset.results.empty() && evidence.exited_well()) {
            evidence.result = AgentResult{ResultStatus::failed, "it ended without saying how its run went"};
        }
        return;
    }
    report->summary = head(masked(printable(report->summary)), reported_summary_size);
    if (report->status == ResultStatus::failed) {
        evidence.result = evidence.out_of_memory ? std::nullopt : std::move(report);
        return;
    }
    if (evidence.end == policy::End::exited && evidence.exit_code != 0) {
        return;
    }
    if (report->summary.empty() && preset.result_file.empty()) {
        report->summary = evidence.last_words;
    }
    if (may_count_as_done(assignment, evidence)) {
        evidence.result = std::move(report);
    } else {
        // As if it had exited with no result, which the ordinary rules then judge.
        evidence.end = policy::End::exited;
        evidence.exit_code = 0;
        evidence.last_words = report->summary;
    }
}

} // namespace loops::attempts
