#include "formats/runners/totals.h"

#include "formats/runners/scan.h"

#include <set>
#include <span>
#include <tuple>

namespace loops::formats::runners {
namespace {

constexpr std::size_t named_failures = 10;

void add_count(int& sum, int more) { sum = std::min(sum + more, highest_count); }

void add_counts(TestCounts& sum, const TestCounts& more) {
    add_count(sum.passed, more.passed);
    add_count(sum.failed, more.failed);
    add_count(sum.errors, more.errors);
    add_count(sum.skipped, more.skipped);
    sum.of_packages = sum.of_packages || more.of_packages;
}

bool is_whole_rerun(const Run& earlier, const Run& later) {
    return later.counts.passed == earlier.counts.passed + earlier.counts.failed &&
           later.counts.skipped == earlier.counts.skipped;
}

/// Whether `later` passed the tests that failed in `earlier`. Where it names none, the numbers must do.
bool makes_good(const Run& earlier, const Run& later) {
    if (earlier.counts.failed == 0 || later.counts.passed < earlier.counts.failed) {
        return false;
    }
    if (later.passed.empty() || earlier.failed.empty()) {
        return (later.is_retry && later.counts.passed == earlier.counts.failed) ||
               (!later.is_partial && is_whole_rerun(earlier, later));
    }
    const std::set<std::string_view> passed(later.passed.begin(), later.passed.end());
    return std::ranges::all_of(earlier.failed, [&](const auto& test) { return passed.contains(test.first); });
}

} // namespace

std::vector<Run> outermost(std::deque<Run> runs) {
    std::ranges::sort(runs, [](const Run& one, const Run& other) {
        return std::tie(one.first_line, other.last_line, one.counts.runner) <
               std::tie(other.first_line, one.last_line, other.counts.runner);
    });
    std::vector<Run> kept;
    std::size_t outer = 0;
    for (Run& run : runs) {
        const bool is_inside = !kept.empty() && run.last_line <= kept[outer].last_line;
        // Two runners that both pass may have been running side by side.
        if (is_inside && (run.counts.runner == kept[outer].counts.runner || run.counts.failed > 0 ||
                          kept[outer].counts.failed > 0)) {
            continue;
        }
        outer = is_inside ? outer : kept.size();
        kept.push_back(std::move(run));
    }
    return kept;
}

void forgive(std::vector<Run>& runs) {
    std::erase_if(runs, [](const Run& run) { return run.is_doubtful; });
    std::map<std::string, std::vector<Run*>>
        red; // By runner, the failed runs since the last whole green one.
    for (Run& run : runs) {
        std::vector<Run*>& tries = red[run.counts.runner];
        if (run.counts.failed > 0) {
            tries.push_back(&run);
            continue;
        }
        constexpr std::size_t most_tries = 10;
        for (Run* earlier : std::span(tries).last(std::min(tries.size(), most_tries))) {
            if (!makes_good(*earlier, run)) {
                continue;
            }
            if (is_whole_rerun(*earlier, run)) {
                *earlier = {.counts = {.runner = run.counts.runner}};
            }
            earlier->counts.failed = earlier->counts.errors = 0;
            earlier->failed.clear();
        }
        if (!run.is_partial) {
            tries.clear();
        }
    }
}

TestReport sum_of(std::vector<Run> runs) {
    // A runner may give its numbers on one stream, and the details of its failures on the other.
    std::map<std::string, TestCounts> by_runner;
    TestReport report;
    for (Run& run : runs) {
        const auto errors = std::ranges::count_if(run.failed, [](const auto& test) { return test.second; });
        run.counts.errors = std::max(run.counts.errors, static_cast<int>(errors));
        TestCounts& sum = by_runner[run.counts.runner];
        add_counts(sum, run.counts);
        for (const auto& [name, is_error] : run.failed) {
            if (sum.failures.size() < named_failures && !has(sum.failures, name)) {
                sum.failures.push_back(name);
            }
        }
        std::ranges::move(run.passed, std::back_inserter(report.passed));
        std::ranges::move(run.skipped, std::back_inserter(report.skipped));
    }
    Strings& failures = report.counts.failures;
    for (auto& [runner, sum] : by_runner) {
        sum.errors = std::min(sum.errors, sum.failed);
        add_counts(report.counts, sum);
        const auto named = std::min(
            {sum.failures.size(), static_cast<std::size_t>(sum.failed), named_failures - failures.size()});
        std::ranges::move(std::span(sum.failures).first(named), std::back_inserter(failures));
    }
    report.counts.runner = join(keys_of(by_runner), ", ");
    return report;
}

} // namespace loops::formats::runners
