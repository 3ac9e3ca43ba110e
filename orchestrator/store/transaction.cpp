#include "store/transaction.h"

namespace loops::inline store {

Result<Reply> transact(Store& store, const std::function<void(Reply&)>& change) {
    return guarded([&] {
        Reply reply;
        store.board().write([&] { change(reply); });
        store.wake();
        return reply;
    });
}

void save_steered(Store& store, const policy::Steered& steered, const std::string& note, Reply& reply) {
    const auto save = [&](const auto& card) {
        store.board().save(card, wall_time(), card.why.reason.empty() ? note : "");
        reply.changed.push_back({card.id, card.title, name_of(card.state)});
    };
    std::ranges::for_each(steered.tasks, save);
    if (steered.job) {
        save(*steered.job);
    }
}

Result<Reply> steer(Store& store, std::string_view card, const std::string& note, const Decision& decide) {
    return transact(store, [&](Reply& reply) {
        const CardId found = store.find(card).value();
        save_steered(store, decide(store.work(found.job), found, reply).value(), note, reply);
    });
}

} // namespace loops::inline store
