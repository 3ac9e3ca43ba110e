#pragma once

// Taking one finished job off the board and the disk, for `gc` and for `remove`.

#include "board/pruned.h"
#include "store/transaction.h"

#include <stop_token>

namespace loops::upkeep {

/// Asks the servers about the jobs that were pushed and have not been seen merged. Gives, for each
/// whose work may now exist only here, the reason.
std::map<JobId, std::string> doubts_about_server_copies(const Home& home, const Config& config,
                                                        const std::vector<Job>& jobs,
                                                        const std::stop_token& stop);

/// Why `gc` leaves a finished job, however old it is. `doubt` is its entry among those, or "".
std::optional<Explanation> reason_to_spare(const JobWork& work, const std::vector<Attempt>& attempts,
                                           const std::vector<Job>& open_jobs, const std::string& doubt);

/// What a job has on the disk, relative to the home.
Strings leftovers_of(const Home& home, const JobWork& work, const std::vector<Attempt>& attempts);

/// Removes one path that a pruned job has left.
void remove_leftover(const Home& home, board::Pruned& pruned, const std::string& path);

enum class Unpushed : std::uint8_t { keep, destroy };

/// Prunes a finished job, whatever its age. Gives no reply if it stays for work that exists nowhere else.
std::optional<Reply> remove_job(Store& store, const CardId& card, Unpushed unpushed);

} // namespace loops::upkeep
