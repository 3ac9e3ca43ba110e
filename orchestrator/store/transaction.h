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
Reply transact(Store& store, const std::function<void(Reply&)>& change);

/// Lists the cards in `reply`. `note` goes into the history of those that have no reason of their own.
void save_steered(Store& store, const policy::Steered& steered, const std::string& note, Reply& reply);

} // namespace loops::inline store
