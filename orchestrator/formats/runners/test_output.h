#pragma once

#include "formats/runners/reader.h"

#include <set>

namespace loops::formats::runners {

/// Reads what the test runners of one command said. Any text may be given: the time taken is in proportion
/// to its size, and the memory is bounded.
class TestOutput {
public:
    TestOutput();
    TestOutput(const TestOutput&) = delete;
    TestOutput& operator=(const TestOutput&) = delete;

    /// Takes the next piece of a stream, cut anywhere.
    void feed(std::string_view piece);
    /// What is fed after this is another stream.
    void end_stream();
    /// Takes a file that the command wrote. One that is not JUnit XML is ignored.
    void add_file(std::string_view path, std::string_view content);

    /// Its `runner` is empty if none was recognised.
    TestReport report(bool exited_well) &&;

private:
    void begin_stream();
    void end_line();

    Reading reading_;
    Readers readers_;
    std::string line_;
    bool has_gap_ = false;
    std::vector<Run> printed_;
    std::vector<Run> filed_;
    std::vector<Run> filed_by_gradle_;
    std::set<std::string> filed_names_;
};

/// The tests that passed in one run and do not in a later one.
struct LostTests {
    Strings gone;
    Strings skipped;
};

/// Several tests may have one name, so it is their numbers that are compared. Gives the first few hundred.
LostTests lost_tests(const TestReport& earlier, const TestReport& later);

} // namespace loops::formats::runners
