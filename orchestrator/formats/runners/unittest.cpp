// The two runners of Python's own library.

#include "formats/runners/reader.h"
#include "formats/runners/scan.h"

namespace loops::formats::runners {
namespace {

/// The id in "test_add (tests.Calc.test_add)". Before Python 3.11 the brackets held only the class.
std::string unittest_id(std::string_view line) {
    const std::string_view method = before(line, " ");
    std::string_view rest = line.substr(method.size());
    if (method.empty() || !take(rest, " (") || !contains(rest, ")")) {
        return "";
    }
    const std::string place(before(rest, ")"));
    const std::string ending = '.' + std::string(method);
    if (contains(place, " ") || !contains(place, ".")) {
        return "";
    }
    return place.ends_with(ending) ? place : place + ending;
}

class UnittestReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        if (const auto ran = std::exchange(ran_, std::nullopt)) {
            if (line.starts_with("OK") || line.starts_with("FAILED (") || line.starts_with("NO TESTS RAN")) {
                read_verdict(line, *ran);
                return;
            }
        }
        if (std::string_view rest = line; take(rest, "Ran ")) {
            const auto count = take_number(rest);
            ran_ = take_any(rest, {" tests in ", " test in "}) ? count : std::nullopt;
        } else if (take_any(rest, {"FAIL: ", "ERROR: ", "UNEXPECTED SUCCESS: "})) {
            if (const std::string id = unittest_id(rest); !id.empty()) {
                name_failed(id);
            }
        } else if (is_made_of(line, ".sxuFE")) {
            run();
            dots_ += std::ranges::count(line, '.');
            seen_ += std::ssize(line);
        } else {
            read_verbose(line);
        }
    }

private:
    /// A docstring or the test's own output puts the outcome on a later line than the name.
    void read_verbose(std::string_view line) {
        if (std::string id = unittest_id(line); !id.empty()) {
            run();
            running_ = std::move(id);
            ++seen_;
        }
        const auto dots = line.rfind(" ... ");
        const std::string_view outcome = dots == std::string_view::npos ? line : line.substr(dots + 5);
        if (running_.empty()) {
            resumes_ = resumes_ || (seen_ == 0 && line == "ok");
        } else if (outcome == "ok") {
            name_passed(std::exchange(running_, ""));
        } else if (!line.starts_with(' ') &&
                   (outcome.starts_with("skipped ") || outcome == "expected failure")) {
            name_skipped(std::exchange(running_, ""));
        }
    }

    void read_verdict(std::string_view line, int ran) {
        const int expected = count_after(line, "expected failures=");
        const int errors = count_after(line, "errors=");
        const int failed =
            count_after(line, "(failures=") + errors + count_after(line, "unexpected successes=");
        const int skipped = count_after(line, "skipped=") + expected;
        // Subtests, and classes that are skipped whole, are among those numbers but not among the tests run.
        const auto shown = static_cast<int>(std::min<std::ptrdiff_t>(dots_ + std::ssize(run().passed), ran));
        run().counts = {.passed = std::max(ran - failed - skipped, shown),
                        .failed = failed,
                        .errors = errors,
                        .skipped = skipped};
        // Nothing marks the start of a run. If some of its tests came before the last verdict, a test printed
        // that.
        if (failed_from_ && (resumes_ || (seen_ > 0 && seen_ < ran))) {
            run().first_line = *failed_from_;
        }
        if (failed > 0 && !failed_from_) {
            failed_from_ = run().first_line;
        }
        end("unittest");
        seen_ = dots_ = 0;
        resumes_ = false;
        running_.clear();
    }

    std::optional<int> ran_;
    std::string running_;
    std::ptrdiff_t seen_ = 0; // Tests since the last verdict.
    std::ptrdiff_t dots_ = 0;
    bool resumes_ = false;                   // An outcome followed the last verdict, with no name.
    std::optional<std::size_t> failed_from_; // Where the first run that failed began.
};

/// It counts examples, and without -v it says nothing of those that pass.
class DoctestReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        if (follows_stars_ && line.starts_with("File \"")) {
            name_failed(after(line, ", in "));
        } else if (is_open() && line == "Exception raised:") {
            count_one(run().counts.errors);
        } else if (std::string_view rest = line;
                   follows_total_ && take_number(rest) && take(rest, " passed")) {
            run().counts.passed = count_before(line, " passed");
        } else if (take(rest, "***Test Failed*** ")) {
            run().counts.failed = take_number(rest).value_or(0);
            end("doctest");
        } else if (is_open() && line == "Test passed.") {
            end("doctest");
        }
        follows_stars_ = is_made_of(line, "*");
        follows_total_ = line.ends_with(" items.") || line.ends_with(" item.");
    }

private:
    bool follows_stars_ = false;
    bool follows_total_ = false;
};

} // namespace

void add_unittest_readers(Readers& readers, Reading& reading) {
    readers.push_back(std::make_unique<UnittestReader>(reading));
    readers.push_back(std::make_unique<DoctestReader>(reading));
}

} // namespace loops::formats::runners
