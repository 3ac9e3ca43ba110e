#include "upkeep/checkouts.h"
#include <ranges>

namespace loops::upkeep {

namespace {

/// Once its mirror is lost, a checkout may be all that is left of the work.
bool is_only_a_view(const Home& home, const fs::path& checkout) {
    const std::string lenders = read_tail(checkout / ".git/objects/info/alternates", 64 * kib);
    const fs::path objects = lenders.substr(0, lenders.find('\n'));
    std::error_code missing;
    return fs::is_directory(fs::symlink_status(checkout, missing)) &&
           (objects.empty() ||
            fs::exists(home.state() / "mirrors" / objects.parent_path().filename() / "config", missing));
}

} // namespace

std::vector<fs::path> result_checkouts(const Home& home) {
    std::multimap<fs::file_time_type, fs::path> by_age;
    std::error_code unreadable;
    for (const fs::path& results : fs::directory_iterator(home.results(), unreadable)) {
        // The summary is written last, so a checkout that is being made has none or an older one.
        const auto published = fs::last_write_time(results / "SUMMARY.md", unreadable);
        if (!unreadable && is_only_a_view(home, results / "workspace")) {
            by_age.emplace(published, results / "workspace");
        }
    }
    const auto checkouts = std::views::values(by_age);
    return {checkouts.begin(), checkouts.end()};
}

std::vector<Removal> free_disk_of_checkouts(const Home& home, const Settings& settings) {
    const auto is_short = [&] {
        std::error_code unreadable;
        return fs::space(home.results(), unreadable).available < settings.min_free_space;
    };
    std::vector<Removal> removed;
    for (const fs::path& checkout : is_short() ? result_checkouts(home) : std::vector<fs::path>{}) {
        const Bytes size = is_short() ? disk_usage(checkout) : 0;
        if (size > 0 && guarded([&] { remove_tree(checkout); })) {
            removed.push_back({checkout.lexically_relative(home.root), size});
        }
    }
    return removed;
}

} // namespace loops::upkeep
