// The faults that hold up single jobs, for `doctor` and `health`.

#include "upkeep/checkup.h"

#include "git/damage.h"
#include "upstream/login.h"

#include <fmt/core.h>
#include <unistd.h>

#include <future>

namespace loops::upkeep {

void check_board_file(board::Database& database, Depth depth) {
    const auto text = [](const board::Row& row) { return std::get<std::string>(row.at(0)); };
    if (depth == Depth::glance) {
        for (const board::Row& query : database.run(R"(
            SELECT printf('SELECT %s("%w") FROM "%w" %s', edge.column1, key, owner, path) FROM (
                SELECT 'rowid' key, name owner, 'NOT INDEXED' path FROM pragma_table_list WHERE NOT wr UNION
                SELECT c.name, t.name, printf('INDEXED BY "%w"', i.name)
                FROM pragma_table_list t, pragma_index_list(t.name) i, pragma_index_info(i.name) c
                WHERE c.seqno = 0 AND NOT i.partial), (VALUES ('min'), ('max')) edge)")) {
            database.run(text(query));
        }
    } else if (const auto verdict = text(database.run("PRAGMA quick_check(1)").at(0)); verdict != "ok") {
        throw Error("state/board.db is damaged: " + verdict);
    }
}

Findings card_faults(board::Board& board) {
    Findings found;
    std::set<std::string> reasons; // A fault of the machine is on every card that it holds.
    const auto check = [&](std::string_view noun, const auto& card) {
        if (card.why.is_fault && reasons.insert(card.why.reason).second) {
            found.push_back(
                {needs_person(card) ? Severity::critical : Severity::warning, "held",
                 fmt::format("{} {} ({}): {}", noun, card.id, one_line(card.title, 60), card.why.reason),
                 card.why.command()});
        }
    };
    for (const Job& job : board.open_jobs()) {
        check("job", job);
        for (const Task& task : board.tasks(job.id)) {
            check("task", task);
        }
    }
    return found;
}

Findings mirror_faults(const Home& home, board::Board& board, Depth depth) {
    std::set<fs::path> mirrors;
    std::error_code missing;
    for (const fs::path& mirror : fs::directory_iterator(home.state() / "mirrors", missing)) {
        // A mirror that has never been fetched may hold no more than a login.
        if (fs::exists(mirror / "config", missing)) {
            mirrors.insert(mirror);
        }
    }
    for (const Job& job : board.open_jobs()) {
        if (!job.branch.base.empty()) {
            mirrors.insert(home.mirror(job));
        }
    }
    for (const Job& job : board.unreviewed_jobs(-1)) {
        if (job.branch.pushed != job.branch.tip) {
            mirrors.insert(home.mirror(job));
        }
    }
    Findings found;
    for (const fs::path& mirror : mirrors) {
        if (const auto damage =
                depth == Depth::glance ? git::visible_damage(mirror) : git::any_damage(mirror)) {
            found.push_back(
                {Severity::warning, "mirrors",
                 fmt::format("{} is damaged: {}", mirror.lexically_relative(home.root).string(), *damage),
                 "the daemon repairs it from its server when a job meets the damage"});
        }
    }
    return found;
}

Findings remote_faults(const Home& home, const Config& config, board::Board& board) {
    constexpr Duration patience = 10s;
    std::map<fs::path, std::future<Result<std::string>>> answers;
    for (const Job& job : board.open_jobs()) {
        if (const fs::path mirror = home.mirror(job);
            !job.repo.empty() && !answers.contains(mirror) && !git::visible_damage(mirror)) {
            git::Remote remote = upstream::remote_of({mirror, config, job, wall_time()}, {});
            remote.timeout = std::min(remote.timeout, patience);
            answers.emplace(mirror, std::async(std::launch::async, git::default_branch, remote));
        }
    }
    Findings found;
    for (auto& [mirror, pending] : answers) {
        if (const auto answer = pending.get(); !answer && answer.error().kind() == ErrorKind::unavailable) {
            found.push_back({Severity::critical, "remotes", answer.error().message(),
                             "check that server and the network, or cancel its jobs"});
        }
    }
    return found;
}

Findings results_faults(const Home& home, board::Board& board) {
    Findings found;
    for (const Job& job : board.open_jobs()) {
        const fs::path folder = home.results(job.id);
        std::error_code missing;
        if (fs::exists(folder, missing) &&
            (!fs::is_directory(folder) || access(folder.c_str(), W_OK | X_OK) != 0)) {
            found.push_back({Severity::warning, "results",
                             "results/" + job.id + " is not a folder that this user can write in",
                             "move it away, or give it to the daemon's user"});
        }
    }
    return found;
}

} // namespace loops::upkeep
