// The JSON of the commands that look after a home.

#include "base/json.h"
#include "views/documents.h"

namespace loops::views {
namespace {

double seconds_in(Duration time) { return std::chrono::duration<double>(time).count(); }

Json piece_document(const trial::Piece& piece) {
    return {{"path", sendable(piece.path)},
            {"line", piece.lines.begin + 1},
            {"lines", piece.lines.size()},
            {"commit", piece.commit},
            {"subject", sendable(piece.subject)}};
}

Json strength_document(const trial::Strength& strength) {
    const std::size_t judged = strength.judged();
    const std::size_t noticed = strength.noticed();
    Json json{
        {"end", name_of(strength.end)},
        {"reason", strength.reason()},
        {"output", strength.output},
        {"seconds", seconds_in(strength.took)},
        {"time_limit", seconds_in(strength.time_limit)},
        {"commits", strength.commits},
        {"pieces", strength.pieces},
        {"tried", strength.tried.size()},
        {"judged", judged},
        {"noticed", noticed},
        {"share", judged == 0 ? Json() : Json(static_cast<double>(noticed) / static_cast<double>(judged))},
        {"noticed_by", Json::object()},
        {"blind", Json::array()},
        {"runs", Json::array()}};
    using enum trial::Verdict;
    for (const trial::Verdict verdict : {assertion, error, hang, failure}) {
        json["noticed_by"][std::string(name_of(verdict))] = strength.count(verdict);
    }
    for (const trial::BlindFile& file : strength.blind_files()) {
        Json unnoticed_pieces = Json::array();
        std::ranges::transform(file.unnoticed, std::back_inserter(unnoticed_pieces), piece_document);
        json["blind"].push_back(
            {{"path", sendable(file.path)}, {"judged", file.judged}, {"unnoticed", unnoticed_pieces}});
    }
    for (const auto& [piece, verdict, reason] : strength.tried) {
        Json run = piece_document(piece);
        run["verdict"] = name_of(verdict);
        run["reason"] = sendable(reason);
        json["runs"].push_back(std::move(run));
    }
    return json;
}

} // namespace

Json document(const trial::TrialReport& report) {
    Json json{{"passed", report.passed()},
              {"repo", report.repo},
              {"base_branch", report.base_branch},
              {"base", report.base}};
    for (const auto& [name, step] : report.steps()) {
        json[name] = step ? Json{{"ok", step->failure.empty()},
                                 {"reason", step->failure},
                                 {"seconds", seconds_in(step->took)}}
                          : Json();
    }
    json["output"] = report.output;
    json["used"] = {{"seconds", seconds_in(report.sandbox_time())},
                    {"memory", report.peak_memory},
                    {"disk", report.peak_disk}};
    json["caps"] = {{"seconds", seconds_in(report.limits.timeout)},
                    {"memory", report.limits.memory},
                    {"disk", report.limits.disk}};
    json["allow"] = report.allow;
    json["refused"] = Json::array();
    for (const Incident& refusal : report.refused) {
        json["refused"].push_back({{"host", refusal.subject}, {"reason", refusal.why.reason}});
    }
    json["has_entry"] = report.has_entry;
    json["lockfiles"] = report.lockfiles;
    json["entry"] = entry_document(report.entry);
    json["sources"] = report.sources;
    json["dockerfile"] = report.image.dockerfile.empty() ? Json() : Json(report.image.dockerfile);
    const TestCounts& tests = report.tests;
    json["tests"] = tests.is_known() ? Json{{"runner", tests.runner},
                                            {"passed", tests.passed},
                                            {"failed", tests.failed},
                                            {"skipped", tests.skipped}}
                                     : Json();
    json["misses"] = Json::array();
    for (const trial::Miss& miss : report.misses) {
        json["misses"].push_back({{"sources", miss.sources},
                                  {"image", miss.image},
                                  {"verify", miss.verify},
                                  {"reason", miss.reason}});
    }
    json["drafted_by"] = report.drafted_by.empty() ? Json() : Json(report.drafted_by);
    json["usd"] = report.spent;
    json["saved"] = report.saved;
    json["notes"] = report.notes;
    json["strength"] = report.strength ? strength_document(*report.strength) : Json();
    return json;
}

Json document(const upkeep::Initialised& made) {
    return {{"home", made.home.root.string()}, {"written", made.written}, {"kept", made.kept}};
}

Json document(const upkeep::Findings& findings) {
    Json list = Json::array();
    for (const auto& [severity, topic, text, mend] : findings) {
        list.push_back({{"severity", name_of(severity)},
                        {"topic", topic},
                        {"text", sendable(text)},
                        {"mend", sendable(mend)}});
    }
    return {{"status", name_of(upkeep::worst_of(findings))}, {"findings", std::move(list)}};
}

Json document(const upkeep::Collected& collected) {
    Json json{{"dry_run", collected.dry_run},
              {"removed", Json::array()},
              {"kept", Json::array()},
              {"failures", collected.failures}};
    for (const auto& [what, size] : collected.removed) {
        json["removed"].push_back({{"what", what}, {"bytes", size}});
    }
    for (const auto& [job, why] : collected.spared) {
        json["kept"].push_back({{"job", job}, {"reason", why.reason}, {"command", why.command}});
    }
    return json;
}

} // namespace loops::views
