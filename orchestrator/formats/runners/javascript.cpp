// Jest, Vitest and Mocha. Node's own runner is in node.cpp.

#include "formats/runners/reader.h"
#include "formats/runners/scan.h"

#include <set>

namespace loops::formats::runners {
namespace {

/// What a test prints is indented, so it is not taken for Jest's own lines.
class JestReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        const std::string heading = std::exchange(heading_, "");
        const auto suites = std::exchange(failed_suites_, std::nullopt);
        std::string_view text = trim(line);
        if (take_any(line, {"PASS ", "FAIL ", " PASS  ", " FAIL  "})) {
            run();
            file_ = before(line, " (");
        } else if (line.starts_with("Test Suites: ")) {
            failed_suites_ = count_before(line, " failed");
        } else if (suites && line.starts_with("Tests: ")) {
            read_summary(line, *suites);
        } else if (!is_open()) {
            return;
        } else if (line == "  ● Test suite failed to run") {
            name_failed(file_, true);
            unloaded_.insert(reading().keep(file_));
        } else if (take(line, "  ● ") && line != "Console") {
            heading_ = line;
        } else if (!heading.empty()) {
            name_failed(heading, names_error(text));
        } else if (take_any(text, {"✓ ", "√ "})) {
            name_passed(without_duration(text));
        } else if (take_any(text, {"○ skipped ", "✎ todo "})) {
            name_skipped(text);
        }
    }

private:
    void read_summary(std::string_view line, int failed_suites) {
        const int failed = count_before(line, " failed");
        const int unloaded =
            std::clamp(static_cast<int>(unloaded_.size()), failed == 0 ? failed_suites : 0, failed_suites);
        run().counts = {.passed = count_before(line, " passed"),
                        .failed = failed + unloaded,
                        .errors = unloaded,
                        .skipped = count_before(line, " skipped") + count_before(line, " todo")};
        end("Jest");
        unloaded_.clear();
    }

    std::string file_;
    std::string heading_;              // Of a failure, if that was the line before.
    std::optional<int> failed_suites_; // If the line before gave them.
    std::set<std::string> unloaded_;   // A long run lists its failures twice.
};

/// It counts on stdout, and describes its failures on stderr.
class VitestReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        const auto files = std::exchange(failed_files_, std::nullopt);
        std::string_view text = trim(line);
        if (text.starts_with("RUN  v")) {
            begin();
        } else if (take(text, "Test Files  ")) {
            failed_files_ = count_before(text, " failed");
        } else if (files && take(text, "Tests  ")) {
            read_summary(text, *files);
        } else if (text.starts_with("⎯") && contains_any(text, {" Failed Tests ", " Failed Suites "})) {
            run();
            in_failures_ = true;
        } else if (in_failures_ && is_open()) {
            read_failure(text);
        } else if (is_open() && contains(text, " > ")) {
            // Only the verbose reporter gives a test's whole path. The default one names the slow tests.
            read_verbose(text);
        }
    }

    void finish() override {
        if (in_failures_ && is_open()) {
            Run& details = end("Vitest");
            details.last_line = details.first_line;
        }
    }

private:
    void read_verbose(std::string_view text) {
        const bool has_passed = take(text, "✓ ");
        if (!has_passed && !take_any(text, {"↓ ", "□ "})) {
            return;
        }
        std::string_view name = before(before(after(text, " > "), " (retry x"), " (repeat x");
        const auto space = name.rfind(' ');
        if (std::string_view time = name.substr(space + 1);
            space != std::string_view::npos && take_number(time) && time == "ms") {
            name = name.substr(0, space);
        }
        has_passed ? name_passed(name) : name_skipped(name);
    }

    /// Tests that fail alike are listed together, above one message.
    void read_failure(std::string_view text) {
        constexpr std::size_t most_alike = 1000;
        if (take(text, "FAIL  ")) {
            const bool is_file = text.ends_with(" ]") && !contains(text, " > ");
            name_failed(is_file ? before(text, " [ ") : text);
            if (!is_file && alike_.size() < most_alike) {
                alike_.emplace_back(text);
            }
            return;
        }
        for (const std::string& name : std::exchange(alike_, {})) {
            name_failed(name, names_error(text));
        }
    }

    void read_summary(std::string_view text, int failed_files) {
        const int failed = count_before(text, " failed");
        const int unloaded = std::max(0, failed_files - failed); // At least so many.
        run().counts = {.passed = count_before(text, " passed"),
                        .failed = failed + unloaded,
                        .errors = unloaded,
                        .skipped = count_before(text, " skipped") + count_before(text, " todo") +
                                   count_before(text, " expected fail")};
        end("Vitest");
        in_failures_ = false;
    }

    std::optional<int> failed_files_; // If the line before gave them.
    bool in_failures_ = false;
    Strings alike_;
};

/// Its summary has a line for each outcome, and the failures come after that.
class MochaReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        std::string_view text = trim(line);
        const auto number = take_number(text);
        const bool is_total = number && indent_of(line) == 2;
        const bool follows_total = std::exchange(follows_total_, false);
        if (is_total && text.starts_with(" passing (")) {
            run().counts.passed = *number;
            ended_ = &end("Mocha");
            unlisted_ = 0;
            follows_total_ = true;
        } else if (is_total && follows_total && text == " pending") {
            ended_->counts.skipped = *number;
            follows_total_ = true;
        } else if (is_total && follows_total && text == " failing") {
            ended_->counts.failed = unlisted_ = *number;
        } else if (is_total && unlisted_ > 0 && take(text, ") ")) {
            --unlisted_;
            title_ = text;
        } else if (!title_.empty()) {
            read_failure(trim(line));
        } else if (!number && line.starts_with("  ") && take_any(text, {"✔ ", "✓ "})) {
            name_passed(without_duration(text));
        } else if (!number && line.starts_with("  ") && take(text, "- ")) {
            name_skipped(text);
        }
    }

private:
    /// The title has a line for each suite and ends with a colon. The message follows.
    void read_failure(std::string_view text) {
        if (title_.ends_with(':')) {
            title_.pop_back();
            name_failed(*ended_, std::exchange(title_, ""), names_error(text));
        } else {
            title_ = text;
        }
    }

    Run* ended_ = nullptr;
    bool follows_total_ = false;
    int unlisted_ = 0;
    std::string title_;
};

} // namespace

void add_javascript_readers(Readers& readers, Reading& reading) {
    readers.push_back(std::make_unique<JestReader>(reading));
    readers.push_back(std::make_unique<VitestReader>(reading));
    readers.push_back(std::make_unique<MochaReader>(reading));
}

} // namespace loops::formats::runners
