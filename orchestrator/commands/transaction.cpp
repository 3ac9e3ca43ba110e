#include "commands/transaction.h"

namespace loops::commands {

Result<Reply> transact(Desk& desk, const std::function<void(Reply&)>& change) {
    return guarded([&] {
        Reply reply;
        desk.board().write([&] { change(reply); });
        desk.wake();
        return reply;
    });
}

void save_steered(Desk& desk, const policy::Steered& steered, const std::string& note, Reply& reply) {
    const auto save = [&](const auto& card) {
        desk.board().save(card, wall_time(), card.why.reason.empty() ? note : "");
        reply.changed.push_back({card.id, card.title, name_of(card.state)});
    };
    std::ranges::for_each(steered.tasks, save);
    if (steered.job) {
        save(*steered.job);
    }
}

Result<Reply> steer(Desk& desk, std::string_view card, const std::string& note, const Decision& decide) {
    return transact(desk, [&](Reply& reply) {
        const CardId found = desk.find(card).value();
        save_steered(desk, decide(desk.work(found.job), found, reply).value(), note, reply);
    });
}

} // namespace loops::commands
