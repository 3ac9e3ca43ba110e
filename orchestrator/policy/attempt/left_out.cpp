#include "policy/attempt/outcome.h"

namespace loops::policy {
namespace {

constexpr std::size_t most_left_out = 100;

bool lists_path(const std::vector<LeftOut>& entries, const std::string& path) {
    return std::ranges::find(entries, path, &LeftOut::path) != entries.end();
}

} // namespace

void note_left_out(Task& task, const Evidence& evidence) {
    std::erase_if(task.work.left_out, [&](const LeftOut& known) {
        return has(evidence.recovered, known.path) || lists_path(evidence.left_out, known.path);
    });
    task.work.left_out.insert(task.work.left_out.begin(), evidence.left_out.begin(), evidence.left_out.end());
    task.work.left_out.resize(std::min(task.work.left_out.size(), most_left_out));
}

bool send_back_for_left_out(Judgement& judgement, Task task) {
    const std::vector<LeftOut>& told = judgement.work.task(task.id)->work.left_out;
    Strings untold;
    for (const LeftOut& entry : judgement.evidence.left_out) {
        if (!lists_path(told, entry.path)) {
            untold.push_back(entry.path);
        }
    }
    if (untold.empty() || task.work.sent_back || !task.lands || !judgement.rules.may_run_twice ||
        judgement.facts.config.role(task.role) == nullptr) {
        return false;
    }
    task.work.sent_back = true;
    judgement.attempt.outcome = Outcome::left_out;
    judgement.attempt.reason = "its commit left out " + one_line(join(untold, ", "));
    judgement.changes.save(moved(std::move(task), phase::Ready{}, {judgement.attempt.reason}));
    return true;
}

Strings left_out_paths(const JobWork& work) {
    Strings paths;
    for (const Task& task : work.tasks) {
        for (const LeftOut& entry : task.work.left_out) {
            if (task.state() == TaskState::done && paths.size() < most_left_out && !has(paths, entry.path)) {
                paths.push_back(entry.path);
            }
        }
    }
    return paths;
}

} // namespace loops::policy
