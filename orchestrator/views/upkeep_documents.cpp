// The JSON of the commands that look after a home.

#include "base/json.h"
#include "views/documents.h"

namespace loops::views {
namespace {

Json entry_document(const JobOptions& options) {
    Json entry = Json::object();
    for (const auto& [key, text] :
         {std::pair("base_branch", options.base_branch), std::pair("image", options.sandbox.image),
          std::pair("setup", options.setup), std::pair("verify", options.verify)}) {
        if (text) {
            entry[key] = *text;
        }
    }
    if (!options.allow.empty()) {
        entry["allow"] = options.allow;
    }
    return entry;
}

} // namespace

Json document(const trial::TrialReport& report) {
    const auto seconds = [](Duration time) { return std::chrono::duration<double>(time).count(); };
    Json json{{"passed", report.passed()},
              {"repo", report.repo},
              {"base_branch", report.base_branch},
              {"base", report.base}};
    for (const auto& [name, step] : report.steps()) {
        json[name] = step ? Json{{"ok", step->failure.empty()},
                                 {"reason", step->failure},
                                 {"seconds", seconds(step->took)}}
                          : Json();
    }
    json["output"] = report.output;
    json["used"] = {{"seconds", seconds(report.sandbox_time())},
                    {"memory", report.peak_memory},
                    {"disk", report.peak_disk}};
    json["caps"] = {{"seconds", seconds(report.limits.timeout)},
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
    json["notes"] = report.notes;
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
