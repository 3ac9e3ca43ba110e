#include "commands/trial_home.h"

#include "base/ids.h"
#include "base/lock.h"
#include "base/log.h"
#include "landing/branches.h"
#include "sandbox/runtime.h"

#include <fcntl.h>
#include <sys/file.h>

namespace loops::commands {
namespace {

bool is_abandoned(const fs::path& trial) {
    const Fd folder(open(trial.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    return folder && flock(folder.get(), LOCK_EX | LOCK_NB) == 0;
}

} // namespace

TrialHome::TrialHome(Home real, Settings settings)
    : real_(std::move(real)), settings_(std::move(settings)),
      home_{real_.state() / "trials" / ("trial-" + random_id())} {
    const fs::path trials = home_.root.parent_path();
    fs::create_directories(trials);
    const Fd turn = lock_folder(trials);
    for (const fs::path& other : std::vector<fs::path>(fs::directory_iterator(trials), {})) {
        if (is_abandoned(other)) {
            clear_away({other});
        }
    }
    home_.make_folders();
    lock_ = lock_folder(home_.root);
    fs::create_directory_symlink(real_.images(), home_.images());
    share("images");
}

TrialHome::~TrialHome() { clear_away(home_); }

void TrialHome::share(const std::string& folder) const {
    fs::create_directories(real_.state() / folder);
    fs::create_directory_symlink(real_.state() / folder, home_.state() / folder);
}

void TrialHome::clear_away(const Home& trial) const {
    const auto cleared = guarded([&] {
        const auto runtime = sandbox::make_runtime(settings_.runtime, trial, settings_);
        std::error_code never_made;
        for (const fs::path& folder : fs::directory_iterator(trial.attempts(), never_made)) {
            runtime->remove(folder.filename()).value();
        }
        for (const fs::path& mirror : fs::directory_iterator(trial.state() / "mirrors", never_made)) {
            fs::remove(mirror / "refs/heads" / landing::mirror_branch({.id = trial.root.filename()}));
        }
        remove_tree(trial.root);
    });
    if (!cleared) {
        log_warning("the next trial will clear away " + trial.root.string() + ": " +
                    cleared.error().message());
    }
}

} // namespace loops::commands
