#include "views/inbox_documents.h"

#include "base/json.h"

namespace loops::views {

Json document(const std::vector<InboxItem>& items) {
    Json list = Json::array();
    for (const InboxItem& item : items) {
        list.push_back({{"kind", name_of(item.kind)},
                        {"card", item.card.id()},
                        {"title", item.title},
                        {"reason", item.why.reason},
                        {"command", item.why.command},
                        {"at", iso_time(item.at)}});
    }
    return {{"items", list}};
}

Json document(const std::vector<together::Group>& groups) {
    Json list = Json::array();
    for (const together::Group& group : groups) {
        Json left = Json::array();
        for (const together::LeftBehind& each : group.order.left) {
            left.push_back({{"job", each.job},
                            {"with", each.with},
                            {"clash", name_of(each.tried.clash)},
                            {"detail", each.tried.detail}});
        }
        list.push_back({{"repo", group.repo},
                        {"base_branch", group.base_branch},
                        {"base", group.base},
                        {"checked", group.has_checks},
                        {"green", group.order.green},
                        {"clashes", left},
                        {"base_failure", group.base_failure},
                        {"failure", group.failure}});
    }
    return {{"groups", list}};
}

} // namespace loops::views
