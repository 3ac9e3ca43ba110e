#pragma once

// How a command changes the board: in one short transaction, after which the dispatcher is woken.

#include "policy/steering/steering.h"
#include "store/store.h"

namespace loops::inline store {

struct ChangedCard {
    std::string id;
    std::string title;
    std::string_view state;
};

struct Reply {
    std::string message; // What the cards do not say; may be "".
    std::vector<ChangedCard> changed;
};

/// A failure takes back whatever `change` wrote.
Result<Reply> transact(Store& store, const std::function<void(Reply&)>& change);

/// Lists the cards in `reply`. `note` goes into the history of those that have no reason of their own.
void save_steered(Store& store, const policy::Steered& steered, const std::string& note, Reply& reply);

using Decision = std::function<Result<policy::Steered>(const JobWork&, const CardId&, Reply&)>;

/// Finds `card`, which is whatever `Store::find` takes, and saves what `decide` makes of it.
Result<Reply> steer(Store& store, std::string_view card, const std::string& note, const Decision& decide);

} // namespace loops::inline store
