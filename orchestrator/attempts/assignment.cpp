#include "attempts/assignment.h"

#include "attempts/agents/agent.h"
#include "attempts/folders.h"
#include "policy/access/network.h"
#include "policy/gate/probe_outcome.h"
#include "sandbox/ownership.h"

namespace loops::attempts {
namespace {

sandbox::Yield yield_of(AttemptKind kind) {
    return kind == AttemptKind::agent        ? sandbox::Yield::work
           : kind == AttemptKind::base_check ? sandbox::Yield::snapshot
                                             : sandbox::Yield::reports;
}

} // namespace

Assignment::Assignment(board::Board& board, const Home& home, const Config& config, const AttemptId& id,
                       Time now)
    : board(board), home(home), config(config), now(now), attempt(board.attempt(id).value()),
      job(board.job(attempt.job).value()), task(board.task(attempt.task).value_or(Task{})),
      options(config.options_for(job)), check(policy::check_command(attempt, options)),
      role(config.role(attempt.role)), preset(config.preset_of(role)),
      sandbox{.attempt = id,
              .task = attempt.card(),
              .folder = folder_of(home, id),
              .limits = config.limits_for(options, role),
              .layer = preset != nullptr ? preset->layer : "",
              .objects = home.mirror(job) / "objects",
              .agent_dir = role != nullptr ? role->dir : "",
              .yield = yield_of(attempt.kind),
              .nodes = role != nullptr ? role->nodes : Strings{}} {
    if (attempt.probe) {
        sandbox.limits.timeout = policy::probe_timeout(*attempt.probe, job.gate, sandbox.limits.timeout);
    }
}

std::optional<Duration> Assignment::setup_timeout() const {
    if (!agent_of(*this).times_setup_apart() || trim(options.setup.value_or("")).empty()) {
        return std::nullopt;
    }
    return std::max(config.limits_for(options, nullptr).timeout, sandbox.limits.timeout);
}

const Provider* Assignment::provider() const {
    const auto found = config.settings.providers.find(ModelName(model()).provider);
    return found == config.settings.providers.end() ? nullptr : &found->second;
}

Strings Assignment::allowed_hosts() const {
    Strings allow = board.allowed_hosts(job.id);
    for (const Strings& more : {options.allow, config.settings.allow}) {
        allow.insert(allow.end(), more.begin(), more.end());
    }
    return allow;
}

Strings Assignment::fetch_only_hosts() const {
    const Strings allow = allowed_hosts();
    Strings hosts = config.settings.fetch;
    std::erase_if(hosts, [&](const std::string& host) {
        return policy::allows_host(allow, policy::parse_endpoint(host, 443).value());
    });
    return hosts;
}

Duration Assignment::longest_run() const {
    Duration longest = setup_timeout().value_or(0s) + sandbox.limits.timeout;
    for (const Service& service : sandbox.services) {
        longest += service.timeout.value_or(usual_service_timeout);
    }
    return longest;
}

workspace::WorkspacePaths Assignment::workspace(const sandbox::Places& places) const {
    return {sandbox.folder.workspace(), sandbox.folder.root / "books", places.objects,
            sandbox::other_owner(attempt.runtime)};
}

} // namespace loops::attempts
