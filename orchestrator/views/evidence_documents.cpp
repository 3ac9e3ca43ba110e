#include "base/json.h"
#include "views/documents.h"

namespace loops::views {
namespace {

Json counts_json(const TestCounts& tests) {
    if (!tests.is_known()) {
        return nullptr;
    }
    return {{"runner", tests.runner},
            {"passed", tests.passed},
            {"failed", tests.failed},
            {"skipped", tests.skipped},
            {"of_packages", tests.of_packages}};
}

Json record_json(const CheckRecord& record) {
    if (record.command.empty()) {
        return nullptr;
    }
    return {{"command", record.command},
            {"before", counts_json(record.base)},
            {"after", counts_json(record.tip)}};
}

Json gate_finding_json(const std::optional<model::Finding>& finding) {
    if (!finding) {
        return nullptr;
    }
    return {{"kind", name_of(finding->kind)},
            {"check", name_of(finding->check)},
            {"names", finding->names},
            {"gone", finding->gone},
            {"output", finding->output}};
}

} // namespace

Json document(const JobGate& gate, const report::Grounds& grounds) {
    Json json{{"verify", record_json(gate.verify)},
              {"until", record_json(gate.until)},
              {"proof", name_of(gate.proof)},
              {"proving_tests", gate.proving_tests},
              {"refusal", gate.state == TipState::refused ? gate_finding_json(gate.audit.finding) : Json()},
              {"declarations", Json::array()},
              {"altered", grounds.altered},
              {"seen_to_fail", gate.seen_to_fail},
              {"flaky", gate.flaky},
              {"red_runs", Json::array()},
              {"not_seen", Json::array()},
              {"points", Json::array()}};
    const auto id_or_null = [](const TaskId& task) { return task.empty() ? Json() : Json(task); };
    for (const Declaration& each : grounds.declarations) {
        json["declarations"].push_back({{"task", id_or_null(each.task)},
                                        {"reason", each.reason},
                                        {"files", each.files},
                                        {"finding", gate_finding_json(each.finding)},
                                        {"approved", each.approved}});
    }
    for (const Attempt& run : grounds.red_runs) {
        json["red_runs"].push_back({{"attempt", run.id},
                                    {"task", id_or_null(run.task)},
                                    {"kind", name_of(run.kind)},
                                    {"reason", run.reason}});
    }
    for (const report::BlindSpot spot : grounds.blind_spots) {
        json["not_seen"].push_back(name_of(spot));
    }
    for (const report::EvidencePoint& point : grounds.points) {
        json["points"].push_back({{"text", point.text}, {"output", point.output}, {"alert", point.is_alert}});
    }
    return json;
}

Json document(const report::TimeSpent& time) {
    const auto seconds = [](Duration part) { return std::chrono::duration<double>(part).count(); };
    return {{"total", seconds(time.total)},   {"waiting", seconds(time.waiting)},
            {"setup", seconds(time.setup)},   {"agent", seconds(time.agent)},
            {"checks", seconds(time.checks)}, {"text", time.text()}};
}

} // namespace loops::views
