#include "board/pruned.h"

#include "board/values.h"

namespace loops::board {

void Pruned::prune(const JobWork& work, const Strings& leftovers, Time now) {
    const Job& job = work.job;
    Database& database = board_.database();
    const auto remember = [&](const std::string& card) {
        database.run(
            "REPLACE INTO pruned VALUES (?, ?, ?, ?, ?, ?)",
            row_of(card, job.id, job.name, job.title, job.branch.pushed.empty() ? "" : job.branch.name, now));
    };
    board_.write([&] {
        remember(job.id);
        std::ranges::for_each(work.tasks, remember, &Task::id);
        for (const std::string& path : leftovers) {
            database.run("REPLACE INTO leftovers VALUES (?)", {path});
        }

        board_.remove_job(job.id);
    });
}

std::optional<PrunedJob> Pruned::find(const std::string& word) {
    return first_of(load_all<PrunedJob>(
        board_.database().run("SELECT job, title, branch, at FROM pruned WHERE ?1 != '' AND"
                              " (name = ?1 OR instr(id, lower(?1)) = 1) ORDER BY at DESC LIMIT 1",
                              {word}),
        [](const Row& row, PrunedJob& job) { load_row(row, job.id, job.title, job.branch, job.at); }));
}

Strings Pruned::leftovers() {
    return load_column<std::string>(board_.database().run("SELECT path FROM leftovers"));
}

void Pruned::forget_leftover(const std::string& path) {
    board_.database().run("DELETE FROM leftovers WHERE path = ?", {path});
}

} // namespace loops::board
