#include "store/transaction.h"

namespace loops::inline store {

Reply transact(Store& store, const std::function<void(Reply&)>& change) {
    Reply reply;
    store.board().write([&] { change(reply); });
    store.wake();
    return reply;
}

void save_steered(Store& store, const policy::Steered& steered, const std::string& note, Reply& reply) {
    const auto save = [&](const auto& card) {
        store.board().save(card, wall_time(), card.why.reason.empty() ? note : "");
        reply.changed.push_back({card.id, card.title, name_of(state_of(card))});
    };
    std::ranges::for_each(steered.tasks, save);
    if (steered.job) {
        save(*steered.job);
    }
}

} // namespace loops::inline store
