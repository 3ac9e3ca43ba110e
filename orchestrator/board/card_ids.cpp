// Board: giving and finding the ids of cards.

#include "base/ids.h"
#include "board/board.h"
#include "board/values.h"

namespace loops::board {

std::string Board::new_id() {
    // Enough to cover the largest graph that is given its ids before it is saved.
    if (given_ids_.size() >= 4 * max_spec_tasks) {
        given_ids_.erase(given_ids_.begin(), given_ids_.begin() + 2 * max_spec_tasks);
    }
    for (;;) {
        std::string id = random_id();
        if (!has(given_ids_, id) &&
            database_
                .run("SELECT 1 FROM jobs WHERE id = ?1 UNION ALL SELECT 1 FROM tasks WHERE id = ?1"
                     " UNION ALL SELECT 1 FROM attempts WHERE id = ?1",
                     {id})
                .empty()) {
            given_ids_.push_back(id);
            return id;
        }
    }
}

Strings Board::ids_beginning(const std::string& prefix) {
    return load_column<std::string>(database_.run("SELECT id FROM jobs WHERE id >= ?1 AND id < ?2 UNION ALL"
                                                  " SELECT id FROM tasks WHERE id >= ?1 AND id < ?2 LIMIT 10",
                                                  {prefix, prefix + '~'}));
}

} // namespace loops::board
