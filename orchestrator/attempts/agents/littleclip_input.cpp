#include "attempts/agents/kinds.h"
#include "base/json.h"
#include "base/secrets.h"
#include "board/ledger.h"

namespace loops::attempts {
namespace {

constexpr std::size_t most_ancestors = 10;
constexpr std::size_t most_listed = 20;
constexpr std::size_t run_text_length = 1000;

/// In characters.
struct Lengths {
    std::size_t body = std::string::npos;
    std::size_t output = std::string::npos;
};
constexpr Lengths ancestor_lengths{500, 1000};
constexpr Lengths child_lengths{400, 800};

std::string first_characters(const std::string& text, std::size_t count) {
    const auto end = std::ranges::find_if(
        text, [&](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U && count-- == 0; });
    return {text.begin(), end};
}

Json text_or_null(const std::string& text, std::size_t length = std::string::npos) {
    return text.empty() ? Json() : Json(first_characters(text, length));
}

std::size_t first_listed(std::size_t count) { return count - std::min(count, most_listed); }

const char* task_status(const Task& task) {
    switch (task.state()) {
    case TaskState::triage: return "backlog";
    case TaskState::todo: return task.latest_run > 0 ? "doing" : "todo"; // If it has run, it awaits children.
    case TaskState::ready: return "todo";
    case TaskState::running:
    case TaskState::crashed:
    case TaskState::blocked: return "doing";
    case TaskState::done:
    case TaskState::skipped: return "done";
    case TaskState::gave_up:
    case TaskState::cancelled: break;
    }
    return "error";
}

Json task_entry(const Task& task, Lengths lengths) {
    const bool has_output = !task.report.summary.empty() || task.state() == TaskState::done;
    return {{"id", task.id},
            {"title", task.title},
            {"body", text_or_null(task.body, lengths.body)},
            {"output", has_output ? Json(first_characters(task.report.summary, lengths.output)) : Json()},
            {"agent", text_or_null(task.role)}};
}

Json latest_tasks(const std::vector<Task>& tasks, Lengths lengths) {
    Json list = Json::array();
    for (std::size_t place = first_listed(tasks.size()); place < tasks.size(); ++place) {
        list.emplace_back(task_entry(tasks[place], lengths))["status"] = task_status(tasks[place]);
    }
    return list;
}

Json ancestors(const Assignment& assignment) {
    Json list = Json::array();
    for (auto above = assignment.board.task(assignment.task.parent); above && list.size() < most_ancestors;
         above = assignment.board.task(above->parent)) {
        list.push_back(task_entry(*above, ancestor_lengths));
    }
    return list;
}

/// The runs of one task, and the messages that each was given.
class RunHistory {
public:
    RunHistory(const Assignment& assignment, const std::vector<Task>& children)
        : assignment_(assignment), children_(children),
          comments_(assignment.board.comments(assignment.job.id, assignment.task.id)),
          runs_(assignment.board.attempts(assignment.job.id, assignment.task.id)) {
        // An attempt that never started, or was interrupted, is no run and consumes no message.
        std::erase_if(runs_, [](const Attempt& run) {
            return run.kind != AttemptKind::agent || run.is_live() || !run.has_run() ||
                   run.outcome == Outcome::interrupted;
        });
    }

    [[nodiscard]] Json unread() const { return messages(runs_.size(), assignment_.attempt); }

    [[nodiscard]] Json entries() const {
        Json list = Json::array();
        for (std::size_t place = first_listed(runs_.size()); place < runs_.size(); ++place) {
            list.push_back(entry(place));
        }
        return list;
    }

private:
    [[nodiscard]] Json messages(std::size_t place, const Attempt& run) const {
        const std::int64_t read = place == 0 ? 0 : runs_[place - 1].heard;
        Json list = Json::array();
        for (const Comment& comment : comments_) {
            if (comment.serial > read && comment.serial <= run.heard) {
                // A sibling's note must not pass for a person's word.
                const bool by_person = comment.author == Comment{}.author;
                list.push_back({{"id", std::to_string(comment.serial)},
                                {"content", by_person ? comment.body : comment.author + ": " + comment.body},
                                {"posted_at", iso_time(comment.at)}});
            }
        }
        return list;
    }

    [[nodiscard]] Json trigger(std::size_t place) const {
        if (place == 0) {
            return {{"kind", assignment_.task.parent.empty() ? "tick" : "bypass"}};
        }
        const Attempt& before = runs_[place - 1];
        const Task* last = nullptr;
        for (const Task& child : children_) {
            if (child.batch == before.number && (last == nullptr || child.changed_at >= last->changed_at)) {
                last = &child;
            }
        }
        if (last != nullptr) {
            return {{"kind", "retrigger"}, {"by_task_id", last->id}};
        }
        return {{"kind", one_of(before.outcome, Outcome::failed, Outcome::blocked) ? "manual" : "tick"}};
    }

    static const char* status(const Attempt& run) {
        if (run.exit_code != 0 || one_of(run.outcome, Outcome::failed, Outcome::cancelled)) {
            return "error";
        }
        return one_of(run.outcome, Outcome::done, Outcome::no_change) ? "done" : "doing";
    }

    [[nodiscard]] Json entry(std::size_t place) const {
        const Attempt& run = runs_[place];
        return {
            {"run", place + 1},
            {"started_at", iso_time(run.started_at)},
            {"finished_at", iso_time(run.finished_at)},
            {"duration_ms", std::max(run.finished_at - run.started_at, Duration{}).count()},
            {"cost", board::Ledger(assignment_.board).settled({.job = run.job, .attempt = run.id}).usd},
            {"status", status(run)},
            {"exit_code", run.exit_code ? Json(*run.exit_code) : Json()},
            {"output", run.exit_code == 0 ? Json(first_characters(run.summary, run_text_length)) : Json()},
            {"agent_message", text_or_null(run.message, run_text_length)},
            {"spawned_children", run.spawned},
            {"trigger", trigger(place)},
            {"human_messages", messages(place, run)}};
    }

    const Assignment& assignment_;
    const std::vector<Task>& children_;
    std::vector<Comment> comments_;
    std::vector<Attempt> runs_;
};

} // namespace

void LittleClipAgent::write_input(const Assignment& assignment) const {
    const Task& task = assignment.task;
    const std::vector<Task> children = assignment.board.children(task);
    std::vector<Task> siblings = assignment.board.tasks(task.job);
    std::erase_if(siblings,
                  [&](const Task& other) { return other.parent != task.parent || other.id == task.id; });
    Json agents = Json::array();
    for (const auto& [name, role] : assignment.config.roles) {
        agents.push_back({{"name", name}, {"description", role.description}});
    }
    const RunHistory history(assignment, children);
    // The protocol has no field for a task's own title.
    const Json input{{"task_id", task.id},
                     {"task_body", task.body.empty() ? task.title : task.body},
                     {"system_prompt", assignment.config.settings.system_prompt},
                     {"parent_context", ancestors(assignment)},
                     {"child_tasks", latest_tasks(children, child_lengths)},
                     {"sibling_tasks", latest_tasks(siblings, {})},
                     {"execution_history", history.entries()},
                     {"available_agents", agents},
                     {"human_messages", history.unread()}};
    write_file(assignment.sandbox.folder.task() / agent_input_file, masked(json_text(input) + '\n'));
}

} // namespace loops::attempts
