#pragma once

#include "model/gate.h"

#include <deque>
#include <map>
#include <memory>
#include <utility>

namespace loops::formats::runners {

/// What one runner said between its start and its summary. It may name fewer tests than it counts.
struct Run {
    TestCounts counts;
    Strings passed;
    Strings skipped;
    std::map<std::string, bool, std::less<>> failed; // True for an error.
    std::size_t first_line = 0;
    std::size_t last_line = 0;
    bool is_partial = false;  // The runner gives no total for the whole command.
    bool is_retry = false;    // It may have run only what had failed before.
    bool is_doubtful = false; // It counts only if the command failed: a build's error, say.
};

/// What the readers of one command's output share.
struct Reading {
    std::deque<Run> runs; // Those that have ended, in that order.
    std::size_t line = 0; // The number of the one that is being read.
    std::size_t room = 32 * mib;

    /// Whether so many more bytes may be kept. Hostile output must not use up the memory.
    bool reserve(std::size_t bytes);
    /// A test's name as it is kept, or "" if there is no room for it.
    std::string keep(std::string_view name);
};

/// Looks for one runner in one stream. Every reader sees every line, so most lines mean nothing to it.
class Reader {
public:
    explicit Reader(Reading& reading) : reading_(reading) {}
    virtual ~Reader() = default;

    /// Takes a line that is not blank, and has no escapes and no space at its end.
    virtual void read(std::string_view line) = 0;
    /// The stream has ended.
    virtual void finish() {}
    /// Drops what was begun at `line` or later, because those lines turned out to be another runner's.
    void forget_from(std::size_t line);

protected:
    [[nodiscard]] bool is_open() const { return !open_.empty(); }
    [[nodiscard]] std::size_t depth() const { return open_.size(); }
    [[nodiscard]] Reading& reading() const { return reading_; }

    /// Begins a run. One that is open goes on afterwards, since a test may print another run's output.
    Run& begin();
    /// The innermost open run, which begins here if there is none.
    Run& run();
    /// Ends that run. The reference stays valid, for runners that say more after their summary.
    Run& end(std::string_view runner);
    /// Drops that run.
    void abandon();

    /// These only name tests: the counts come from summaries. A pass takes back an earlier try's failure.
    void name_passed(std::string_view name);
    void name_skipped(std::string_view name);
    void name_failed(std::string_view name, bool is_error = false) { name_failed(run(), name, is_error); }
    void name_failed(Run& run, std::string_view name, bool is_error);

    /// Records code that did not compile, and so ran no test.
    void note_build_error(std::string_view runner, std::string_view name);

private:
    Reading& reading_;
    std::vector<Run> open_;
    Run unkept_;
};

using Readers = std::vector<std::unique_ptr<Reader>>;

void add_pytest_reader(Readers& readers, Reading& reading);
void add_unittest_readers(Readers& readers, Reading& reading);
void add_javascript_readers(Readers& readers, Reading& reading);
void add_node_reader(Readers& readers, Reading& reading);
void add_tap_readers(Readers& readers, Reading& reading);
void add_go_reader(Readers& readers, Reading& reading);
void add_cargo_readers(Readers& readers, Reading& reading);
void add_ctest_readers(Readers& readers, Reading& reading);
void add_java_readers(Readers& readers, Reading& reading);
void add_rspec_reader(Readers& readers, Reading& reading);

constexpr std::string_view gradle_runner = "Gradle";

/// Adds one to a count, up to `highest_count`.
void count_one(int& count);

} // namespace loops::formats::runners
