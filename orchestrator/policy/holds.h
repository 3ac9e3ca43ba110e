#pragma once

// Every reason for which a card waits or stops, each with its arguments. Only here are they put into words.

#include "model/open_work.h"
#include "model/settings.h"

namespace loops::policy::holds {

// A card with one of these goes on by itself.
Hold free_slot();
Hold free_memory(Bytes needed, Bytes room);
Hold same_files(const Task& rival);
Hold turn_to_land();
Hold resolution(const TaskId& task);
Hold run_rate(const std::string& role, int runs_per_minute);
Hold dependency(const Task& awaited);
/// `holder` needs a person, and the card waits for it, however indirectly.
Hold stopped_dependency(const Task& holder);
Hold earlier_job(const Job& earlier);
/// For the tasks of a job that has a hold of its own.
Hold held_job(const Job& job);
/// For the siblings of the task that met the job's cap.
Hold job_cap(const Task& stopped);
Hold paused();
Hold low_disk(Bytes min_free_space);
Hold missing_key(const std::string& model, const std::string& variable);
Hold slow_remote(const Job& job);
/// A step of the daemon's failed, and is being tried again.
Hold failing_step(const std::string& cause);
/// Something other than the card's work ended its sandbox.
Hold interrupted(const std::string& cause);
/// The same hold, for a failure that has tries left.
Hold to_be_retried(const Hold& hold);

// These stop a task until a person acts.
Hold question(const Task& task, const std::string& text);
Hold unanswerable(const Task& task, const std::string& cause);
Hold conflicts(const Task& task, const std::string& cause);
Hold rounds(const Task& task, int max_rounds, const std::string& verdict);
/// The tasks that it returned would pass one of the limits. Empty if they would not.
std::optional<Hold> delegation_limit(const Task& task, int depth, std::size_t tasks,
                                     const Settings& settings);
Hold lost_agent(const Task& task);
Hold iteration_limit(const Task& lead, const LoopOptions& loop);
Hold stuck_loop(const Task& lead, const Strings& refusals);
/// `fault` is why the role that its agent named was not taken, or "" if it named none.
Hold no_role(const Task& task, const std::string& fault);
Hold lost_role(const Task& task, const std::optional<std::string>& cause);

// These stop a job.
Hold plan_approval(const Job& job, bool is_in_artifacts);
/// Some task needs a person.
Hold stopped_tasks(const JobWork& work);
Hold unmet_goal(const Job& job, const std::string& until);
Hold refused_tip(const Job& job);
Hold base_check(const Job& job, const std::string& cause, bool may_become_goal);
/// Why a branch with changes to these paths is not pushed. `is_last` if nothing else holds the job.
std::string protected_changes(const Strings& paths, bool is_last);
/// `hold`, with the reason why the job's branch could not be pushed either.
Hold with_obstacle(Hold hold, const Job& job);

// These stop either.
/// A failure that `loops retry` tries again.
Hold failure(HoldKind kind, const std::string& card, const std::string& cause);
/// The failure, with what the gateway refused while it ran. `host` and `call` may be null.
Hold with_refusals(Hold failure, const Incident* host, const Incident* call);
Hold refused_host(const JobId& job, const std::string& entry, const std::string& cause);
Hold budget(const std::string& card, const std::string& cause, ActionKind unit, double offer);
Hold oversized_request(const TaskId& task);
Hold lost_check(HoldKind kind, const std::string& card, const std::string& check);
Hold lasting_fault(const std::string& card, const std::string& cause);

} // namespace loops::policy::holds
