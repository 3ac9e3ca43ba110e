#pragma once

#include "base/files.h"
#include "model/attempt.h"
#include "model/job.h"

namespace loops::inline model {

/// Where one installation keeps each thing.
struct Home {
    fs::path root; // Canonical.

    /// Labels this home's containers.
    [[nodiscard]] std::string id() const;

    [[nodiscard]] fs::path queue() const { return root / "queue"; }
    [[nodiscard]] fs::path roles() const { return root / "roles"; }
    [[nodiscard]] fs::path images() const { return root / "images"; }
    [[nodiscard]] fs::path config() const { return root / "config"; }
    [[nodiscard]] fs::path presets() const { return config() / "agents"; }
    [[nodiscard]] fs::path profiles() const { return config() / "profiles"; }
    /// All that hold files of settings.
    [[nodiscard]] std::vector<fs::path> settings_folders() const {
        return {config(), presets(), profiles(), roles()};
    }
    [[nodiscard]] fs::path board_page() const { return root / "BOARD.md"; }
    [[nodiscard]] fs::path results() const { return root / "results"; }
    [[nodiscard]] fs::path results(const JobId& job) const { return results() / job; }
    /// Where a collected attempt's logs, context and result are kept.
    [[nodiscard]] fs::path results(const Attempt& attempt) const;

    [[nodiscard]] fs::path state() const { return root / "state"; }
    [[nodiscard]] fs::path database() const { return state() / "board.db"; }
    [[nodiscard]] fs::path daemon_lock() const { return state() / "daemon.lock"; }
    /// Opening this file for writing and closing it wakes the dispatcher.
    [[nodiscard]] fs::path wake_file() const { return state() / "wake"; }
    [[nodiscard]] fs::path attempts() const { return state() / "attempts"; }
    [[nodiscard]] fs::path snapshots() const { return state() / "snapshots"; }
    /// The workspaces whose files could not be committed, by attempt.
    [[nodiscard]] fs::path unstored() const { return state() / "unstored"; }
    /// One for each repository, and one for each job that has none.
    [[nodiscard]] fs::path mirror(const Job& job) const;

    /// Makes the folders that a running home needs, with state/ closed to other users.
    void make_folders() const;
};

} // namespace loops::inline model
