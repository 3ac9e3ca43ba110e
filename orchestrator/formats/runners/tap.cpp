// The Test Anything Protocol, which node's own runner speaks too, and Perl's `prove`.

#include "formats/runners/node.h"
#include "formats/runners/reader.h"
#include "formats/runners/scan.h"

namespace loops::formats::runners {
namespace {

/// A stream counts only if it has a plan, since any program may print "not ok".
class TapReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        const std::size_t indent = indent_of(line);
        std::string_view text = line.substr(indent);
        const bool follows_point = std::exchange(follows_point_, false);
        if (block_indent_ && indent >= *block_indent_) {
            read_block(text, indent == *block_indent_);
            return;
        }
        block_indent_.reset();
        if (follows_point && text == "---") {
            block_indent_ = indent;
            return;
        }
        name_point();
        if (line.starts_with("TAP version ")) {
            abandon();
            start();
        } else if (is_point(text)) {
            read_point(text, indent);
        } else if (take(line, "1..")) {
            read_plan(line);
        } else if (take(line, "# ") && ended_ != nullptr && read_node_total(line, totals_)) {
            if (totals_ != TestCounts{}) {
                ended_->counts = std::exchange(totals_, {});
                ended_->counts.runner = node_runner;
                ended_->is_partial = false;
            }
            ended_ = nullptr;
        }
    }

    /// A stream that stops short of its plan still has its failures.
    void finish() override {
        name_point();
        if (is_open() && planned_ && points_ > 0) {
            close();
        }
    }

private:
    enum class Result : std::uint8_t { passed, skipped, failed };

    struct Point {
        std::string name;
        Result result = Result::passed;
        bool is_top = false;
        bool has_subtests = false;
        bool is_error = false;
    };

    /// `go test` and unittest print "ok" too.
    [[nodiscard]] bool is_point(std::string_view text) const {
        return take_any(text, {"ok", "not ok"}) &&
               (text.empty() ? is_open() : text[0] == ' ' && !text.starts_with("  \t"));
    }

    void start() {
        begin();
        planned_.reset();
        points_ = failed_below_ = 0;
        last_indent_ = 0;
        ended_ = nullptr;
    }

    void close() {
        ended_ = &end("TAP");
        ended_->last_line = last_line_;
        ended_->is_partial = true;
    }

    void read_plan(std::string_view rest) {
        const auto count = take_number(rest);
        if (!count || !(rest.empty() || rest.starts_with(" #"))) {
            return;
        }
        if (is_open() && planned_ && points_ > 0) {
            close();
        }
        last_line_ = reading().line;
        if (is_open() && points_ == *count) {
            close();
        } else if (*count > 0) {
            abandon();
            start();
            planned_ = count;
        }
    }

    void read_point(std::string_view text, std::size_t indent) {
        const bool is_ok = take(text, "ok") || !take(text, "not ok");
        text = trim(text);
        const auto number = take_number(text);
        // What came before a first test was not this stream's.
        if (!is_open() || (indent == 0 && number == 1 && points_ > 0 && !planned_)) {
            abandon();
            start();
        }
        text = trim(text);
        take(text, "- ");
        const std::string spaced = ' ' + std::string(text);
        const std::string directive = lower(trim(after(spaced, " #")));
        const bool is_skipped = directive.starts_with("skip") || (directive.starts_with("todo") && !is_ok);
        const bool has_directive =
            is_skipped || directive.starts_with("todo") || directive.starts_with("time");
        const Result result = is_ok ? Result::passed : Result::failed;
        point_ = {.name = std::string(has_directive ? before(spaced, " #") : text),
                  .result = is_skipped ? Result::skipped : result,
                  .is_top = indent == 0,
                  .has_subtests = indent < std::exchange(last_indent_, indent)};
        follows_point_ = true;
        last_line_ = reading().line;
    }

    void read_block(std::string_view text, bool is_key) {
        if (is_key && text == "...") {
            block_indent_.reset();
        } else if (is_key && point_ && take(text, "name: '")) {
            point_->is_error = names_error(before(text, "'"));
        } else if (is_key && point_ && text.starts_with("exitCode: ")) {
            point_->is_error = true; // A whole file of node's did not load.
        }
    }

    /// A subtest's failure counts only if its parent fails too, as that may be marked TODO.
    void name_point() {
        const auto point = std::exchange(point_, std::nullopt);
        if (!point || !is_open()) {
            return;
        }
        TestCounts& counts = run().counts;
        if (point->result == Result::skipped) {
            count_one(counts.skipped);
            name_skipped(point->name);
        } else if (point->result == Result::passed && !point->has_subtests) {
            count_one(counts.passed);
            name_passed(point->name);
        } else if (point->result == Result::failed && (!point->has_subtests || failed_below_ == 0)) {
            count_one(failed_below_);
            name_failed(point->name, point->is_error);
        }
        if (!point->is_top) {
            return;
        }
        const int below = std::exchange(failed_below_, 0);
        counts.failed =
            std::min(counts.failed + (point->result == Result::failed ? below : 0), highest_count);
        count_one(points_);
        if (planned_ == points_) {
            close();
        }
    }

    std::optional<int> planned_; // If the plan came first.
    int points_ = 0;             // Those that are not subtests.
    int failed_below_ = 0;       // Since the last of those.
    std::size_t last_indent_ = 0;
    std::size_t last_line_ = 0;
    std::optional<Point> point_; // It waits for the block of YAML that may follow it.
    bool follows_point_ = false;
    std::optional<std::size_t> block_indent_;
    Run* ended_ = nullptr;
    TestCounts totals_;
};

class ProveReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        const auto tests = std::exchange(tests_, std::nullopt);
        if (line.starts_with("Files=") && contains(line, " wallclock ")) {
            tests_ = count_after(line, "Tests=");
        } else if (tests && line.starts_with("Result: ")) {
            TestCounts& counts = run().counts;
            counts.passed = std::max(0, *tests - counts.failed + counts.errors);
            if (line != "Result: FAIL") {
                counts = {.passed = *tests};
            }
            end("TAP");
        } else if (contains(line, " (Wstat: ")) {
            // A file whose TODO tests passed is listed too.
            const int failed = count_after(line, "Failed: ");
            const int died = failed == 0 && count_after(line, "Wstat: ") != 0 ? 1 : 0;
            TestCounts& counts = run().counts;
            counts.failed = std::min(counts.failed + failed + died, highest_count);
            counts.errors = std::min(counts.errors + died, highest_count);
            if (failed + died > 0) {
                name_failed(before(line, " (Wstat: "), died > 0);
            }
        } else if (contains(line, " ..") && is_made_of(before(after(line, " "), " "), ".")) {
            if (before(line, " ").ends_with(".t")) {
                run();
            }
        }
    }

private:
    std::optional<int> tests_;
};

} // namespace

void add_tap_readers(Readers& readers, Reading& reading) {
    readers.push_back(std::make_unique<TapReader>(reading));
    readers.push_back(std::make_unique<ProveReader>(reading));
}

} // namespace loops::formats::runners
