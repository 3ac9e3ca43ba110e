#include "upkeep/snapshots.h"

#include "attempts/snapshots/store.h"

namespace loops::upkeep {

std::vector<Removal> free_disk_of_snapshots(const Home& home, const Settings& settings) {
    const auto is_short = [&] {
        std::error_code unreadable;
        return fs::space(home.state(), unreadable).available < settings.min_free_space;
    };
    std::vector<Removal> removed;
    for (const fs::path& snapshot : is_short() ? attempts::snapshots_by_use(home) : std::vector<fs::path>{}) {
        const Bytes size = is_short() ? disk_usage(snapshot) : 0;
        if (size > 0 && guarded([&] { attempts::remove_snapshot(snapshot); })) {
            removed.push_back({snapshot.lexically_relative(home.root), size});
        }
    }
    return removed;
}

} // namespace loops::upkeep
