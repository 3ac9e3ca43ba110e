// CTest, and the doctest of C++.

#include "formats/runners/reader.h"
#include "formats/runners/scan.h"

namespace loops::formats::runners {
namespace {

class CtestReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        std::string_view text = trim(line);
        if (line.starts_with("Test project ")) {
            begin();
        } else if (!is_open()) {
            return;
        } else if (line == "No tests were found!!!") {
            end("CTest");
        } else if (take_number(text) && take(text, "% tests passed")) {
            // The total has the tests that skipped themselves, and not the disabled ones.
            TestCounts& counts = run().counts;
            counts.failed = count_before(text, " tests failed");
            counts.passed = std::max(0, count_after(text, "out of ") - counts.failed - counts.skipped);
            counts.skipped += std::exchange(disabled_, 0);
            end("CTest");
        } else if (line.ends_with(" sec") && contains(before(line, ":"), " Test ") &&
                   contains(before(line, ":"), "#")) {
            read_test(before(after(line, ": "), " .."), after(line, "***"));
        }
    }

private:
    void read_test(std::string_view name, std::string_view trouble) {
        if (trouble.empty()) {
            name_passed(name);
        } else if (trouble.starts_with("Skipped")) {
            count_one(run().counts.skipped);
            name_skipped(name);
        } else if (trouble.starts_with("Not Run (Disabled)")) {
            count_one(disabled_);
            name_skipped(name);
        } else {
            // C's `assert` aborts.
            name_failed(name, !trouble.starts_with("Failed") && !contains(lower(trouble), "aborted"));
        }
    }

    int disabled_ = 0;
};

class CppDoctestReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        if (line.starts_with("[doctest] doctest version ")) {
            begin();
        } else if (take(line, "[doctest] test cases: ")) {
            run().counts = {.passed = count_before(line, " passed"),
                            .failed = count_before(line, " failed"),
                            .skipped = count_before(line, " skipped")};
            end("doctest").is_partial = true;
        } else if (take(line, "TEST CASE:  ")) {
            test_ = line;
        } else if (is_open() && contains(line, " ERROR: ")) {
            name_failed(test_, contains_any(line, {" THREW exception", " CRASHED"}));
        }
    }

private:
    std::string test_;
};

} // namespace

void add_ctest_readers(Readers& readers, Reading& reading) {
    readers.push_back(std::make_unique<CtestReader>(reading));
    readers.push_back(std::make_unique<CppDoctestReader>(reading));
}

} // namespace loops::formats::runners
