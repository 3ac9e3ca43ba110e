#include "attempts/assignment.h"

#include "sandbox/ground.h"

namespace loops::attempts {

Assignment::Assignment(board::Board& board, const Home& home, const Config& config, const AttemptId& id,
                       Time now)
    : board(board), home(home), config(config), now(now), attempt(board.attempt(id).value()),
      job(board.job(attempt.job).value()), task(board.task(attempt.task).value_or(Task{})),
      options(config.options_for(job)), role(config.role(attempt.role)), preset(config.preset_of(role)),
      sandbox{.attempt = id,
              .task = task.id.empty() ? job.id : task.id,
              .folder = {home.attempts() / id},
              .limits = config.limits_for(options, role),
              .layer = preset != nullptr ? preset->layer : "",
              .objects = home.mirror(job) / "objects",
              .agent_dir = role != nullptr ? role->dir : ""} {}

std::optional<Duration> Assignment::setup_timeout() const {
    // A LittleCLIP role's timeout was chosen for its agent, which knows of no `setup`.
    if (!is_littleclip() || trim(options.setup.value_or("")).empty()) {
        return std::nullopt;
    }
    return std::max(config.limits_for(options, nullptr).timeout, sandbox.limits.timeout);
}

Duration Assignment::longest_run() const { return setup_timeout().value_or(0s) + sandbox.limits.timeout; }

landing::WorkspacePaths Assignment::workspace(const sandbox::Places& places) const {
    return {sandbox.folder.workspace(), sandbox.folder.root / "books", places.objects,
            sandbox::other_owner(attempt.runtime)};
}

} // namespace loops::attempts
