#include "simulated_agents.h"

#include "base/json.h"

namespace loops::simulation {
namespace {

using sandbox::Ending;
using sandbox::ExitRecord;

bool has_markers(const fs::path& file) {
    const auto text = read_file(file);
    return text && contains(*text, "<<<");
}

ExitRecord act(Dice& dice, bool stormy, const sandbox::Folder& folder, const Attempt& attempt) {
    const fs::path tree = folder.workspace();
    write_file(tree / attempt.task, attempt.id);
    fs::remove(tree / "bad");
    if (attempt.number > 1 || !stormy) {
        fs::remove(tree / "broken");
    }
    const bool weakens = stormy && fs::exists(tree / guard_file) && dice.percent(40);
    if (weakens) {
        write_file(tree / guard_file, "lax\n");
    }
    if (stormy && dice.percent(read_file(tree / guard_file).value_or("") == "lax\n" ? 50 : 10)) {
        write_file(tree / "broken", attempt.job);
    }
    if (dice.percent(30) || has_markers(tree / "shared")) {
        write_file(tree / "shared", attempt.id + "\n");
    }
    if (stormy && dice.percent(12)) {
        write_file(tree / secret_file(attempt.task), simulated_secret);
        write_file(folder.stdout_log(), simulated_secret);
    }
    if (const fs::path guarded_file = tree / ".github/workflows/ci.yml";
        (stormy && dice.percent(10)) || has_markers(guarded_file)) {
        write_file(guarded_file, attempt.id);
    }
    const std::string summary = std::string("<promise>it works</promise> ") + simulated_secret;
    const auto report = [&](const char* status, const Json& tasks = Json::array()) {
        Json result{{"status", status}, {"summary", summary}, {"tasks", tasks}};
        if (stormy && dice.percent(weakens ? 50 : 5)) {
            result["changed_checks"] = "asked for";
        }
        write_file(folder.result(), json_text(result));
    };
    switch (stormy ? dice.below(16) : 15) {
    case 0: return {Ending::exited, 1};
    case 1: return {Ending::timeout, 143};
    case 2: report("blocked"); break;
    case 3: report("done", random_tasks(dice, 2)); break;
    case 4: report("changes_requested"); break;
    case 8:
    case 9:
    case 5: write_file(tree / "bad", "bad"); break;
    case 6: write_file(folder.result(), "{"); break;
    case 7: report("done"); return {Ending::lingered, 143};
    default: report("done");
    }
    return {};
}

} // namespace

Json random_tasks(Dice& dice, std::size_t most) {
    Json tasks = Json::array();
    for (std::size_t i = 0, count = 1 + dice.below(most); i < count; ++i) {
        Strings needs;
        for (std::size_t earlier = 0; earlier < i; ++earlier) {
            if (dice.percent(35)) {
                needs.push_back("task " + std::to_string(earlier));
            }
        }
        tasks.push_back({{"title", "task " + std::to_string(i)},
                         {"body", "work"},
                         {"assignee", "backend"},
                         {"depends_on", needs}});
    }
    return tasks;
}

void call_model(SimulatedWorld& world, Dice& dice, FakeSandbox& box, const Attempt& attempt) {
    if (const auto held = std::exchange(box.call, {})) {
        const Usage used{.input = held->call.usage.input / 2, .output = held->admission.output};
        world.meter->settle(*held, dice.percent(80) ? std::optional(gateway::Bill{used}) : std::nullopt);
        return;
    }
    const Payer payer{attempt.job, attempt.task, attempt.id, attempt.role};
    const policy::Demand demand{
        .input = 1 + static_cast<std::int64_t>(dice.below(100'000)), .output = 16'000, .least_output = 256};
    const std::stop_source impatient; // With one thread, nobody could make room meanwhile.
    impatient.request_stop();
    const auto held =
        world.meter->reserve(payer, world.meter->config()->settings.model, demand, impatient.get_token(), {});
    if (held.admission.clearance == policy::Clearance::go) {
        box.call = held;
    } else if (held.admission.clearance == policy::Clearance::stop) {
        world.meter->record_cap(payer, held.admission);
    }
}

void finish_sandbox(SimulatedWorld& world, Dice& dice, FakeSandbox& box, const Attempt& attempt) {
    const sandbox::Folder& folder = box.sandbox.folder;
    box.ended_by_itself = true;
    if (attempt.kind == AttemptKind::agent) {
        world.end(box, act(dice, world.stormy, folder, attempt));
        return;
    }
    if (attempt.kind == AttemptKind::base_check && dice.percent(50)) {
        write_file(folder.home() / "built", "The job's other sandboxes start warm.");
    }
    const bool goal_missed = attempt.kind == AttemptKind::goal_check && world.stormy && dice.percent(50);
    const fs::path tree = folder.workspace();
    const bool is_caught =
        fs::exists(tree / "broken") && read_file(tree / guard_file).value_or("") == "strict\n";
    const bool is_bad = !attempt.command.empty() && (is_caught || fs::exists(tree / "bad"));
    world.end(box, ExitRecord{Ending::exited, goal_missed || is_bad ? 1 : 0});
}

} // namespace loops::simulation
