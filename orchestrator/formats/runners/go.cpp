// `go test`. Each package is a run of its own.

#include "base/json.h"
#include "formats/runners/reader.h"
#include "formats/runners/scan.h"

namespace loops::formats::runners {
namespace {

class GoReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        std::string_view text = trim(line);
        if (line.starts_with("{\"") && contains(line, "\"Action\":\"")) {
            read_event(line);
        } else if (line.starts_with("=== RUN ")) {
            run();
            is_verbose_ = true;
        } else if (take(text, "--- FAIL: ")) {
            last_failure_ = without_duration(text);
            count_one(run().counts.failed);
            name_failed(last_failure_);
        } else if (contains(text, "--- PASS: ")) { // A test's output may lack its last line end.
            count_one(run().counts.passed);
            name_passed(without_duration(after(text, "--- PASS: ")));
        } else if (contains(text, "--- SKIP: ")) {
            count_one(run().counts.skipped);
            name_skipped(without_duration(after(text, "--- SKIP: ")));
        } else if (line.starts_with("panic: ") && is_open() && !last_failure_.empty()) {
            name_failed(last_failure_, true);
        } else if (take_any(text, {"ok  \t", "FAIL\t", "?   \t"}) && contains_any(text, {"\t", " ["})) {
            read_package(line, before(before(text, "\t"), " ["));
        }
    }

private:
    void read_package(std::string_view line, std::string_view package) {
        const bool has_failed = contains(before(line, "\t"), "FAIL");
        TestCounts& counts = run().counts;
        // Without -v, only the tests that fail are seen.
        counts.of_packages = !is_verbose_ && counts.failed > 0;
        if (!is_verbose_ && !has_failed && !contains(line, "[no test")) {
            counts = {.passed = 1, .of_packages = true};
            name_passed(package);
        }
        end_package(package, has_failed);
        is_verbose_ = false;
        last_failure_.clear();
    }

    Run& end_package(std::string_view package, bool has_failed) {
        Run& current = run();
        if (!has_failed) {
            current.counts.failed = 0;
            current.failed.clear();
        } else if (current.counts.failed == 0) {
            current.counts.failed = 1;
            name_failed(package, true);
        }
        current.is_partial = true;
        return end("go test");
    }

    /// Under -json the packages' events are mixed, and nothing that a test prints is a line of its own.
    void read_event(std::string_view line) {
        const bool has_panicked = contains(line, R"("Output":"panic: )");
        if (contains(line, R"("Action":"output")") && !has_panicked) {
            return;
        }
        const auto event = parse_json(line);
        const std::string package = event ? text_member(*event, "Package") : "";
        if (package.empty() ||
            (!packages_.contains(package) && !reading().reserve(sizeof(Run) + package.size()))) {
            return;
        }
        const std::string action = text_member(*event, "Action");
        const std::string test = text_member(*event, "Test");
        Run& current = begin() = std::move(packages_[package]);
        if (test.empty() && (action == "pass" || action == "fail" || action == "skip")) {
            packages_.erase(package);
            current.first_line = reading().line;
            end_package(package, action == "fail");
            return;
        }
        if (action == "pass") {
            count_one(current.counts.passed);
            name_passed(test);
        } else if (action == "skip") {
            count_one(current.counts.skipped);
            name_skipped(test);
        } else if (action == "fail") {
            count_one(current.counts.failed);
            name_failed(test);
        } else if (has_panicked) {
            name_failed(test, true);
        }
        packages_[package] = std::move(current);
        abandon();
    }

    bool is_verbose_ = false;
    std::string last_failure_;
    std::map<std::string, Run> packages_; // Those that have not ended, under -json.
};

} // namespace

void add_go_reader(Readers& readers, Reading& reading) {
    readers.push_back(std::make_unique<GoReader>(reading));
}

} // namespace loops::formats::runners
