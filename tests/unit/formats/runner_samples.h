#pragma once

// The samples are also the fuzzer's seeds. Each is a runner's own output on a toy project, less its stack
// traces, except those of Vitest, Maven and Gradle, which were written by hand.

#include "base/files.h"
#include "formats/runners/test_output.h"

#include <fmt/core.h>

namespace loops::runner_samples {

inline std::string sample(const std::string& name) {
    return read_file(fs::path(LOOPS_SOURCE_DIR) / "tests/fuzz/corpus/runners" / name).value();
}

using WrittenFiles = std::map<std::string, std::string>;

inline TestReport report_of(const Strings& streams, bool exited_well, const WrittenFiles& files = {}) {
    formats::runners::TestOutput output;
    for (const std::string_view text : streams) {
        output.feed(text.substr(0, text.size() / 3));
        output.feed(text.substr(text.size() / 3));
        output.end_stream();
    }
    for (const auto& [path, content] : files) {
        output.add_file(path, content);
    }
    return std::move(output).report(exited_well);
}

inline TestReport red_run(const std::string& text) { return report_of({text}, false); }
inline TestReport green_run(const std::string& text, const WrittenFiles& files = {}) {
    return report_of({text}, true, files);
}

/// The runner, and then how many passed, failed, were errors and were skipped.
inline std::string numbers(const TestReport& report) {
    const TestCounts& counts = report.counts;
    return fmt::format("{} {} {} {} {}{}", counts.runner, counts.passed, counts.failed, counts.errors,
                       counts.skipped, counts.of_packages ? " packages" : "");
}

inline std::string listed(Strings names) {
    std::ranges::sort(names);
    return join(names, ", ");
}

} // namespace loops::runner_samples
