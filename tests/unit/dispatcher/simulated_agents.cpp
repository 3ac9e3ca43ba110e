#include "simulated_agents.h"

#include "base/json.h"

namespace loops::simulation {
namespace {

using sandbox::Ending;
using sandbox::ExitRecord;

ExitRecord act(Dice& dice, bool stormy, const sandbox::Folder& folder, const Attempt& attempt) {
    const fs::path tree = folder.workspace();
    write_file(tree / attempt.task, attempt.id);
    fs::remove(tree / "bad");
    if (const auto shared = read_file(tree / "shared");
        dice.percent(30) || (shared && contains(*shared, "<<<"))) {
        write_file(tree / "shared", attempt.id + "\n");
    }
    const auto report = [&](const char* status, const Json& tasks = Json::array()) {
        write_file(
            folder.result(),
            json_text({{"status", status}, {"summary", "<promise>it works</promise>"}, {"tasks", tasks}}));
    };
    switch (stormy ? dice.below(16) : 15) {
    case 0: return {Ending::exited, 1};
    case 1: return {Ending::timeout, 143};
    case 2: report("blocked"); break;
    case 3: report("done", random_tasks(dice, 2)); break;
    case 4: report("changes_requested"); break;
    case 5: write_file(tree / "bad", ""); break;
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

void finish_sandbox(SimulatedWorld& world, Dice& dice, FakeSandbox& box, const Attempt& attempt) {
    const sandbox::Folder& folder = box.sandbox.folder;
    box.ended_by_itself = true;
    if (attempt.kind == AttemptKind::agent) {
        world.end(box, act(dice, world.stormy, folder, attempt));
        return;
    }
    const bool goal_missed = attempt.kind == AttemptKind::goal_check && world.stormy && dice.percent(50);
    world.end(box, ExitRecord{Ending::exited, goal_missed || fs::exists(folder.workspace() / "bad") ? 1 : 0});
}

} // namespace loops::simulation
