#include "formats/runners/test_output.h"

#include "formats/runners/junit.h"
#include "formats/runners/totals.h"
#include "model/limits.h"

namespace loops::formats::runners {
namespace {

constexpr std::size_t longest_output_line = 2000;

int tests_in(const TestCounts& counts) { return counts.passed + counts.failed + counts.skipped; }

/// The files mostly repeat what was printed, so the two are not added. The one that saw more tests counts.
TestReport fuller_of(TestReport printed, TestReport filed) {
    if (!filed.counts.is_known()) {
        return printed;
    }
    if (!printed.counts.is_known() || tests_in(filed.counts) > tests_in(printed.counts)) {
        if (printed.counts.failed > filed.counts.failed) {
            filed.counts.failed = printed.counts.failed;
            filed.counts.errors = printed.counts.errors;
            filed.counts.failures = std::move(printed.counts.failures);
        }
        return filed;
    }
    if (filed.passed.size() > printed.passed.size()) {
        printed.passed = std::move(filed.passed);
        printed.skipped = std::move(filed.skipped);
    }
    if (printed.counts.failures.empty() && printed.counts.failed >= filed.counts.failed) {
        printed.counts.failures = std::move(filed.counts.failures);
    }
    return printed;
}

std::map<std::string_view, int> times_named(const Strings& names) {
    std::map<std::string_view, int> times;
    for (const std::string& name : names) {
        ++times[name];
    }
    return times;
}

} // namespace

TestOutput::TestOutput() { begin_stream(); }

void TestOutput::begin_stream() {
    readers_.clear();
    reading_.runs.clear();
    has_gap_ = false;
    for (const auto add :
         {add_pytest_reader, add_unittest_readers, add_javascript_readers, add_node_reader, add_tap_readers,
          add_go_reader, add_cargo_readers, add_ctest_readers, add_java_readers, add_rspec_reader}) {
        add(readers_, reading_);
    }
}

void TestOutput::feed(std::string_view piece) {
    for (const char letter : piece) {
        if (letter == '\n' || letter == '\r') {
            end_line();
        } else if (line_.size() < longest_output_line) {
            line_ += letter;
        }
    }
}

void TestOutput::end_line() {
    std::string line = printable(line_);
    line_.clear();
    line.erase(line.find_last_not_of(" \t") + 1);
    if (line.empty()) {
        return;
    }
    ++reading_.line;
    has_gap_ = has_gap_ || (line.starts_with('[') && line.ends_with(log_gap_ending));
    const std::size_t ended = reading_.runs.size();
    for (const auto& reader : readers_) {
        reader->read(line);
    }
    if (reading_.runs.size() > ended && reading_.runs.back().last_line == reading_.line) {
        for (const auto& reader : readers_) {
            reader->forget_from(reading_.runs.back().first_line);
        }
    }
}

void TestOutput::end_stream() {
    end_line();
    for (const auto& reader : readers_) {
        reader->finish();
    }
    std::vector<Run> runs = outermost(std::move(reading_.runs));
    // What is left of a log that lost its middle differs from run to run. Only a final total can be compared.
    if (has_gap_ && !runs.empty()) {
        runs.erase(runs.begin(), runs.end() - (runs.back().is_partial ? 0 : 1));
    }
    std::ranges::move(runs, std::back_inserter(printed_));
    begin_stream();
}

void TestOutput::add_file(std::string_view path, std::string_view content) {
    auto run = read_junit(content, reading_);
    if (!run || !reading_.reserve(sizeof(Run))) {
        return;
    }
    // Some tools write the same tests both one file to a class and all in one file.
    const std::size_t known = filed_names_.size();
    filed_names_.insert(run->passed.begin(), run->passed.end());
    filed_names_.insert(run->skipped.begin(), run->skipped.end());
    for (const auto& [name, is_error] : run->failed) {
        filed_names_.insert("failed: " + name);
    }
    const bool is_named = !run->passed.empty() || !run->skipped.empty() || !run->failed.empty();
    if (!is_named || filed_names_.size() > known) {
        const bool is_gradles = contains('/' + std::string(path), "/build/test-results/");
        (is_gradles ? filed_by_gradle_ : filed_).push_back(std::move(*run));
    }
}

TestReport TestOutput::report(bool exited_well) && {
    end_stream();
    if (exited_well) {
        forgive(printed_);
    }
    // What Gradle prints of its tests is in its files too, and those are whole.
    if (!filed_by_gradle_.empty()) {
        std::erase_if(printed_, [](const Run& run) { return run.counts.runner == gradle_runner; });
    }
    for (Run& run : filed_by_gradle_) {
        run.counts.runner = gradle_runner;
        printed_.push_back(std::move(run));
    }
    return fuller_of(sum_of(std::move(printed_)), sum_of(std::move(filed_)));
}

LostTests lost_tests(const TestReport& earlier, const TestReport& later) {
    constexpr std::size_t most = 200;
    auto passes = times_named(later.passed);
    auto skips = times_named(later.skipped);
    for (const std::string& name : earlier.skipped) {
        --skips[name];
    }
    // A run that counts tests without naming them cannot say which are gone.
    const bool names_tests = !later.passed.empty() || later.counts.passed == 0;
    LostTests lost;
    for (const std::string& name : earlier.passed) {
        if (passes[name]-- > 0 || has(later.counts.failures, name)) {
            continue;
        }
        const bool is_skipped = skips[name]-- > 0;
        Strings& names = is_skipped ? lost.skipped : lost.gone;
        if (names.size() < most && (is_skipped || names_tests)) {
            names.push_back(name);
        }
    }
    return lost;
}

} // namespace loops::formats::runners
