#pragma once

#include "policy/schedule/decide.h"

#include <doctest/doctest.h>

namespace loops::policy {

/// One job at work, with no board behind it.
struct Situation {
    Config config;
    OpenWork work;
    Observations seen{.runtimes = {{RuntimeKind::docker, ""}}};
    Time now{1000h};
    int ids = 0;

    Situation() {
        config.roles["backend"] = {.name = "backend"};
        config.roles["qa"] = {.name = "qa", .kind = RoleKind::checker};
        config.variables["ANTHROPIC_API_KEY"] = "key";
        add_job("j");
    }

    void add_job(const JobId& id) {
        work.add({{.id = id,
                   .serial = std::ssize(work.jobs),
                   .repo = "/repo",
                   .state = JobState::running,
                   .stage = Stage::working,
                   .branch = {.base = "base", .tip = "base"},
                   .review = {.plan_approved = true}}});
    }

    /// Adds to the latest job.
    Task& add(const TaskId& id, const std::vector<TaskId>& needs = {}) {
        JobWork& latest = work.jobs.rbegin()->second;
        latest.tasks.push_back({.id = id,
                                .serial = std::ssize(latest.tasks),
                                .job = latest.job.id,
                                .title = id,
                                .role = "backend",
                                .depends_on = needs});
        return latest.tasks.back();
    }

    Task& task(const TaskId& id) { return *std::ranges::find(work.jobs[0].tasks, id, &Task::id); }

    Facts facts() {
        return {work, config, now, [this] { return "id" + std::to_string(++ids); }};
    }

    template <typename T> static void put(std::vector<T>& items, const T& item) {
        const auto found = std::ranges::find(items, item.id, &T::id);
        (found == items.end() ? items.emplace_back() : *found) = item;
    }

    void apply(const Changes& changes) {
        for (auto& [serial, open] : work.jobs) {
            for (const auto& saved : changes.jobs) {
                open.job = saved.card.id == open.job.id ? saved.card : open.job;
            }
            for (const auto& saved : changes.tasks) {
                if (saved.card.job == open.job.id) {
                    put(open.tasks, saved.card);
                }
            }
        }
        for (const Attempt& attempt : changes.attempts) {
            put(work.attempts, attempt);
        }
    }

    Decision settle() {
        for (int pass = 0;; ++pass) {
            REQUIRE(pass < 100);
            Decision decision = decide(facts(), seen);
            if (decision.changes.empty()) {
                return decision;
            }
            apply(decision.changes);
        }
    }

    /// The tasks that hold slots, in the order in which they got them.
    std::string started() {
        settle();
        Strings tasks(work.attempts.size());
        std::ranges::transform(work.attempts, tasks.begin(), &Attempt::task);
        return join(tasks, " ");
    }
};

} // namespace loops::policy
