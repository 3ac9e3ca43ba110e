#include "views/document_parts.h"

namespace loops::views {
namespace {

Json spend_json(const Spend& spend) {
    const Usage& usage = spend.usage;
    return {{"cost_usd", spend.usd},
            {"calls", spend.calls},
            {"estimated_calls", spend.estimated},
            {"unpriced_calls", spend.unpriced},
            {"tokens",
             {{"input", usage.input},
              {"output", usage.output},
              {"cache_write", usage.cache_write + usage.cache_write_1h},
              {"cache_read", usage.cache_read},
              {"total", usage.total()}}}};
}

Json groups_json(const SpendGroups& groups) {
    Json json = Json::object();
    for (const auto& [name, spend] : groups) {
        json[name] = spend_json(spend);
    }
    return json;
}

} // namespace

Json cap_json(const Cap& cap) {
    return {{"usd", value_or_null(cap.usd)}, {"tokens", value_or_null(cap.tokens)}};
}

Json today_json(const Today& today) {
    Json json = spend_json(today.spend);
    json["since"] = iso_time(today.since);
    json["cap"] = cap_json(today.cap);
    return json;
}

Json document(const Cost& cost) {
    Json json = spend_json(cost.total);
    json.update({{"since", time_or_null(cost.since)},
                 {"today", today_json(cost.today)},
                 {"by_job", groups_json(cost.by_job)},
                 {"by_task", groups_json(cost.by_task)},
                 {"by_role", groups_json(cost.by_role)},
                 {"by_model", groups_json(cost.by_model)},
                 {"by_day", groups_json(cost.by_day)},
                 {"titles", cost.titles},
                 {"caps", Json::object()}});
    for (const auto& [job, cap] : cost.caps) {
        json["caps"][job] = cap_json(cap);
    }
    json.update({{"landed_tasks", cost.yields.landed_tasks},
                 {"finished_jobs", cost.yields.finished_jobs},
                 {"yield_by_model", Json::object()}});
    for (const auto& [model, yield] : cost.yields.by_model) {
        json["yield_by_model"][model] = {{"landed_tasks", yield.landed_tasks},
                                         {"usd_per_landed_task", value_or_null(yield.per_landed_task())},
                                         {"finished_jobs", yield.finished_jobs},
                                         {"usd_per_finished_job", value_or_null(yield.per_finished_job())}};
    }
    return json;
}

} // namespace loops::views
