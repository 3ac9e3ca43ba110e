#include "trial/trial_home.h"

#include "attempts/folders.h"
#include "base/ids.h"
#include "base/lock.h"
#include "base/log.h"
#include "landing/job_mirror.h"
#include "sandbox/runtime.h"

#include <fcntl.h>
#include <sys/file.h>

namespace loops::trial {
namespace {

bool is_abandoned(const fs::path& trial) {
    const Fd folder(open(trial.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    return folder && flock(folder.get(), LOCK_EX | LOCK_NB) == 0;
}

} // namespace

std::vector<fs::path> abandoned_trials(const Home& real) {
    const fs::path trials = real.state() / "trials";
    if (!fs::exists(trials)) {
        return {};
    }
    // A new trial holds this until it has locked its own folder.
    const Fd turn = lock_folder(trials);
    std::vector<fs::path> found(fs::directory_iterator(trials), {});
    std::erase_if(found, std::not_fn(is_abandoned));
    return found;
}

void remove_trial(const Home& trial, const Settings& settings) {
    const auto runtime = sandbox::make_runtime(settings.runtime, trial, settings);
    for (const AttemptId& id : attempts::attempts_on_disk(trial)) {
        runtime->remove(id);
    }
    std::error_code never_made;
    for (const fs::path& mirror : fs::directory_iterator(trial.state() / "mirrors", never_made)) {
        fs::remove(mirror / "refs/heads" / landing::mirror_branch({.id = JobId(trial.root.filename())}));
    }
    remove_tree(trial.root);
}

TrialHome::TrialHome(Home real, Settings settings)
    : real_(std::move(real)), settings_(std::move(settings)),
      home_{real_.state() / "trials" / ("trial-" + random_id())} {
    const fs::path trials = home_.root.parent_path();
    real_.make_folders(); // They may be missing in a checkout, and state/ needs its own mode.
    fs::create_directories(trials);
    for (const fs::path& other : abandoned_trials(real_)) {
        clear_away({other});
    }
    const Fd turn = lock_folder(trials);
    home_.make_folders();
    lock_ = lock_folder(home_.root);
    fs::create_directories(home_.images());
    std::error_code has_none;
    for (const fs::path& image : fs::directory_iterator(real_.images(), has_none)) {
        fs::create_symlink(image, home_.images() / image.filename());
    }
    share("images");
}

TrialHome::~TrialHome() { clear_away(home_); }

void TrialHome::share(const std::string& folder) const {
    fs::create_directories(real_.state() / folder);
    fs::create_directory_symlink(real_.state() / folder, home_.state() / folder);
}

void TrialHome::unshare(const std::string& folder) const { remove_tree(home_.state() / folder); }

void TrialHome::add_image(const std::string& name, const std::string& dockerfile) const {
    if (!fs::exists(home_.images() / name)) {
        write_file(home_.images() / name / "Dockerfile", dockerfile);
    }
}

void TrialHome::clear_away(const Home& trial) const {
    const auto cleared = guarded([&] { remove_trial(trial, settings_); });
    if (!cleared) {
        log_warning("the next trial will clear away " + trial.root.string() + ": " +
                    cleared.error().message());
    }
}

} // namespace loops::trial
