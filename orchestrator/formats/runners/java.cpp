// Maven's Surefire and Failsafe, and Gradle. Both name the tests that pass only in their XML.

#include "formats/runners/reader.h"
#include "formats/runners/scan.h"

namespace loops::formats::runners {
namespace {

class MavenReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        const bool is_error = line.starts_with("[ERROR] ");
        take_any(line, {"[INFO] ", "[WARNING] ", "[WARN] ", "[ERROR] "});
        if (line == " T E S T S") {
            abandon();
            begin();
        } else if (is_error && line.starts_with("COMPILATION ERROR")) {
            note_build_error("Maven", "");
        } else if (line.starts_with("Tests run: ") && contains(line, ", Skipped: ")) {
            read_counts(line);
        } else if (line == "Failures:" || line == "Errors:" || line == "Flakes:") {
            is_listing_ = is_error;
        } else if (is_listing_ && is_error && indent_of(line) <= 2 && !contains(line, "  Run ")) {
            name_failed(before(before(trim(line), " "), ":"));
        }
    }

private:
    /// A class has such a line too, with its time. Only the module's total knows of second tries.
    void read_counts(std::string_view line) {
        is_listing_ = false;
        if (contains(line, "Time elapsed")) {
            run();
            return;
        }
        const int errors = count_after(line, "Errors: ");
        const int failed = count_after(line, "Failures: ") + errors;
        const int skipped = count_after(line, "Skipped: ");
        run().counts = {.passed = std::max(0, count_after(line, "Tests run: ") - failed - skipped),
                        .failed = failed,
                        .errors = errors,
                        .skipped = skipped};
        end("Maven").is_partial = true;
    }

    bool is_listing_ = false;
};

/// It prints numbers only if a test has failed, even one that passed at its next try.
class GradleReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        const std::string failure = std::exchange(failure_, "");
        std::string_view text = line;
        if (line.starts_with("> Task :")) {
            if (line.ends_with(" FAILED") && contains(line, ":compile")) {
                note_build_error(gradle_runner, before(after(line, "Task "), " "));
            }
        } else if (line.ends_with(" FAILED") && contains(line, " > ")) {
            failure_ = line.substr(0, line.rfind(' '));
        } else if (!failure.empty() && line.starts_with("    ") && contains(before(trim(line), " "), ".")) {
            // The names are on stdout, and the numbers on stderr.
            begin();
            name_failed(failure, names_error(line));
            end(gradle_runner).is_doubtful = true;
        } else if (const auto total = take_number(text);
                   total && take_any(text, {" tests completed, ", " test completed, "})) {
            const int failed = count_before(text, " failed");
            const int skipped = count_before(text, " skipped");
            begin().counts = {
                .passed = std::max(0, *total - failed - skipped), .failed = failed, .skipped = skipped};
            end(gradle_runner).is_doubtful = true;
        }
    }

private:
    std::string failure_; // If the line before named one.
};

} // namespace

void add_java_readers(Readers& readers, Reading& reading) {
    readers.push_back(std::make_unique<MavenReader>(reading));
    readers.push_back(std::make_unique<GradleReader>(reading));
}

} // namespace loops::formats::runners
