#include "store/store.h"

#include "board/pruned.h"
#include "formats/config_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

namespace loops::inline store {
namespace {

fs::path usable_database(const Home& home) {
    if (!fs::is_directory(home.root)) {
        throw bad_input("this folder is not a home: name one with --home DIR or $LOOPS_HOME, or make one "
                        "with `loops init DIR`");
    }
    if (access(home.state().c_str(), R_OK | W_OK | X_OK) != 0 && errno != ENOENT) {
        throw system_failure(
            fmt::format("{} is for the daemon's user and group (join the group, and log in again)",
                        home.state().string()));
    }
    home.make_folders();
    return home.database();
}

Result<Config> config_of(const Home& home) {
    return guarded([&] { return formats::load_config(home).value(); });
}

} // namespace

Store::Store(const Home& home) : home_(home), config_(config_of(home)), board_(usable_database(home)) {}

const Config& Store::lenient_config() const {
    static const Config defaults;
    return config_ ? *config_ : defaults;
}

CardId Store::find(std::string_view word) {
    const std::string given(trim(word));
    const Strings ids = given.empty() ? Strings{} : board_.ids_beginning(lower(given));
    const bool exact = has(ids, lower(given));
    if (const auto named = exact ? std::nullopt : board_.job_named(given)) {
        return CardId{named->id, ""};
    }
    if (const auto gone = ids.empty() ? board::Pruned(board_).find(given) : std::nullopt) {
        throw Error(fmt::format("job {} ({}) was pruned at {}, with its tasks and results{}", gone->id,
                                one_line(gone->title, 60), local_time(gone->at),
                                gone->branch.empty() ? "" : "; its work was pushed to " + gone->branch),
                    ErrorKind::not_found);
    }
    if (ids.empty()) {
        throw Error(fmt::format("no job or task is called \"{}\": `loops status --all` lists them",
                                one_line(given, 60)),
                    ErrorKind::not_found);
    }
    if (ids.size() > 1 && !exact) {
        throw Error(fmt::format("\"{}\" could be {}: type more of the id", given, join(ids, ", ")),
                    ErrorKind::not_found);
    }
    const std::string id = exact ? lower(given) : ids[0];
    const auto task = board_.task(TaskId(id));
    return task ? CardId{task->job, task->id} : CardId{JobId(id), ""};
}

JobWork Store::work(const JobId& id) {
    auto job = board_.job(id);
    if (!job) {
        throw Error(fmt::format("job {} is no longer on the board", id));
    }
    return {std::move(*job), board_.tasks(id)};
}

std::vector<Attempt> Store::attempts(const CardId& card) {
    return card.task.empty() ? board_.all_attempts(card.job) : board_.attempts(card.job, card.task);
}

void Store::wake() const {
    // If this fails, the dispatcher's next sweep still finds the change.
    const Fd touched(open(home_.wake_file().c_str(), O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0660));
}

} // namespace loops::inline store
