#pragma once

#include "model/home.h"
#include "model/settings.h"

namespace loops::trial {

/// The homes that killed trials have left in state/trials/.
std::vector<fs::path> abandoned_trials(const Home& real);

/// Removes a trial's home, with its sandbox and its branch. Throws on failure.
void remove_trial(const Home& trial, const Settings& settings);

/// A home under state/trials/ that lasts as long as this object. With a board and a label of its own,
/// its sandbox is invisible to the daemon. It borrows the real home's images, and its folder's name is
/// the id of its one job.
class TrialHome {
public:
    /// Also removes what killed trials left.
    TrialHome(Home real, Settings settings);
    TrialHome(const TrialHome&) = delete;
    TrialHome& operator=(const TrialHome&) = delete;
    /// Removes its sandbox too.
    ~TrialHome();

    [[nodiscard]] const Home& home() const { return home_; }

    /// From now on this folder of state/ is the real home's.
    void share(const std::string& folder) const;
    void unshare(const std::string& folder) const;

    /// Gives it an images/NAME/Dockerfile, unless the real home has that folder.
    void add_image(const std::string& name, const std::string& dockerfile) const;

private:
    void clear_away(const Home& trial) const;

    Home real_;
    Settings settings_;
    Home home_;
    Fd lock_; // Tells other trials that this one is alive.
};

} // namespace loops::trial
