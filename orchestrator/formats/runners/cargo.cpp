// `cargo test`, where each binary is a run of its own, and nextest.

#include "formats/runners/reader.h"
#include "formats/runners/scan.h"

namespace loops::formats::runners {
namespace {

/// An assertion is a panic too, and may have any message. These are the library's other panics.
bool is_rust_error(std::string_view message) {
    return take_any(message, {"called `", "not implemented", "not yet implemented", "index out of bounds",
                              "attempt to ", "internal error: ", "Couldn't compile the test."});
}

/// A doctest's name has its line, which moves with each edit above it.
std::string_view rust_test_name(std::string_view name) {
    return before(before(name, " (line "), " - should panic");
}

class CargoReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        announced_.resize(depth());
        std::string_view text = line;
        if (take(text, "running ")) {
            if (const auto count = take_number(text); count && (text == " test" || text == " tests")) {
                begin();
                announced_.resize(depth());
                announced_.back() = *count;
                failure_.clear();
            }
        } else if (take(text, "error: could not compile ") && contains_any(text, {" test)", "(test \""})) {
            note_build_error("cargo test", before(text, " due to "));
        } else if (is_open() && take_any(text, {"test result: ok. ", "test result: FAILED. "})) {
            read_result(text);
        } else if (is_open()) {
            read_test(line);
        }
    }

private:
    void read_test(std::string_view line) {
        if (contains(line, " ... ") && take(line, "test ")) {
            const std::string_view name = rust_test_name(before(line, " ... "));
            const std::string_view outcome = after(line, " ... ");
            if (outcome.starts_with("ok")) {
                name_passed(name);
            } else if (outcome.starts_with("ignored")) {
                name_skipped(name);
            } else if (outcome.starts_with("FAILED")) {
                name_failed(name);
            }
        } else if (line == "successes:" || line == "failures:") {
            in_failures_ = line == "failures:";
            failure_.clear();
        } else if (in_failures_ && line.ends_with(" stdout ----") && take(line, "---- ")) {
            failure_ = rust_test_name(before(line, " stdout ----"));
            name_failed(failure_);
        } else if (!failure_.empty() && is_rust_error(line)) {
            name_failed(failure_, true);
        }
    }

    /// A result belongs to the run that announced as many tests. A binary that crashed has none.
    void read_result(std::string_view text) {
        const TestCounts counts{.passed = count_before(text, " passed") + count_before(text, " measured"),
                                .failed = count_before(text, " failed"),
                                .skipped = count_before(text, " ignored")};
        const int total = counts.passed + counts.failed + counts.skipped;
        if (!has(announced_, total)) {
            return;
        }
        for (; announced_.back() != total; announced_.pop_back()) {
            abandon();
        }
        run().counts = counts;
        end("cargo test").is_partial = true;
        in_failures_ = false;
    }

    std::vector<int> announced_; // The number of tests in each open run.
    bool in_failures_ = false;
    std::string failure_; // The test whose output is being shown.
};

class NextestReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        const std::string_view text = trim(line);
        const std::string_view status = before(text, " [");
        if (text.starts_with("Starting ") && contains_any(text, {" tests across ", " test across "})) {
            begin();
            failure_.clear();
        } else if (status == "Summary" && contains_any(text, {" tests run: ", " test run: "})) {
            const int unrun = count_before(text, " timed out") + count_before(text, " exec failed");
            run().counts = {.passed = count_before(text, " passed"),
                            .failed = count_before(text, " failed") + unrun,
                            .errors = unrun,
                            .skipped = count_before(text, " skipped")};
            end("nextest");
        } else if (!is_open()) {
            return;
        } else if (status.size() < text.size() &&
                   is_made_of(status, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 -")) {
            read_status(status, after(text, "] "));
        } else if (!failure_.empty() && is_rust_error(text)) {
            name_failed(failure_, true);
        }
    }

private:
    void read_status(std::string_view status, std::string_view name) {
        name = name.starts_with('(') ? after(name, ") ") : name; // Its place in the run.
        failure_.clear();
        if (status.ends_with("PASS") || status.ends_with("LEAK")) {
            name_passed(name);
        } else if (status == "SKIP") {
            name_skipped(name);
        } else if (status.ends_with("FAIL")) {
            failure_ = name;
            name_failed(name);
        } else if (status == "TIMEOUT" || status.starts_with("SIG")) {
            name_failed(name, true);
        }
    }

    std::string failure_; // The test whose output is being shown.
};

} // namespace

void add_cargo_readers(Readers& readers, Reading& reading) {
    readers.push_back(std::make_unique<CargoReader>(reading));
    readers.push_back(std::make_unique<NextestReader>(reading));
}

} // namespace loops::formats::runners
