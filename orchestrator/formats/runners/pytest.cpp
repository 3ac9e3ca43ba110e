#include "formats/runners/reader.h"
#include "formats/runners/scan.h"

namespace loops::formats::runners {
namespace {

/// The title of a line such as "==== FAILURES ====".
std::string_view title_between(std::string_view line, char border) {
    const auto first = line.find_first_not_of(border);
    return first == 0 || first == std::string_view::npos || line[first] != ' ' || line.back() != border
               ? std::string_view{}
               : trim(line.substr(first, line.find_last_not_of(border) + 1 - first));
}

/// Such as "1 failed, 2 passed in 0.12s (0:00:00)".
bool is_pytest_summary(std::string_view text) {
    const std::string_view time = before(after(text, " in "), " (");
    if (!(time.ends_with('s') && is_made_of(before(time, "s"), "0123456789. "))) {
        return false;
    }
    return text.starts_with("no tests ran") ||
           (take_number(text) && take_any(text, {" failed", " passed", " skipped", " deselected", " xfailed",
                                                 " xpassed", " warning", " error", " subtests"}));
}

/// Where a test's id ends. Its parameters may hold any text.
std::size_t id_size(std::string_view text) {
    const auto space = text.find(' ', std::min(text.find("::"), text.find(".py")));
    const auto bracket = text.find('[');
    const auto closing = bracket < space ? text.find("] ", bracket) : std::string_view::npos;
    if (closing != std::string_view::npos) {
        return closing + 1;
    }
    return bracket < space ? text.size() : std::min(space, text.size());
}

class PytestReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        const std::string_view title = title_between(line, '=');
        // Under -s, the output of a session that a test starts follows the test's name.
        if (line.ends_with('=') && contains(line, "= test session starts =")) {
            if (is_open() && title.empty()) {
                read_detail(before(line, " ="));
            }
            begin();
            session() = {.has_header = true};
        } else if (is_pytest_summary(title.empty() ? line : title)) {
            read_summary(title.empty() ? line : title, !title.empty());
        } else if (is_open() && !title.empty()) {
            enter_part(title);
        } else if (line.ends_with("%]") && is_made_of(trim(before(line, "[")), ".sxXFERu,-")) {
            read_progress(line);
        } else if (is_open()) {
            read_detail(line);
        }
    }

    /// Under -qq there is no summary.
    void finish() override {
        while (is_open()) {
            if (session().has_header || session().completed_at == 0) {
                abandon();
            } else {
                const std::size_t last_line = session().completed_at;
                run().counts.errors += errors();
                end("pytest").last_line = last_line;
            }
        }
    }

private:
    enum class Part : std::uint8_t { progress, failures, short_summary, other };

    struct Session {
        bool has_header = false; // It has none under -q.
        Part part = Part::progress;
        std::size_t completed_at = 0;
        std::string running; // A test whose own output keeps its outcome off its line.
        bool in_message = false;
        bool in_captured = false;
        bool raised_error = false; // Of the failure that is being read.
        int traced_errors = 0;
        int listed_errors = 0;
        std::optional<bool> was_verbose;
    };

    Session& session() {
        sessions_.resize(depth());
        return sessions_.back();
    }

    int errors() {
        end_failure();
        return std::max(session().traced_errors, session().listed_errors);
    }

    void end_failure() {
        Session& current = session();
        if (std::exchange(current.raised_error, false)) {
            count_one(current.traced_errors);
        }
        current.in_captured = false;
    }

    void enter_part(std::string_view title) {
        if (title == "FAILURES") {
            session().part = Part::failures;
        } else if (title == "short test summary info") {
            session().part = Part::short_summary;
        } else if (title == "ERRORS" || title.ends_with("PASSES") || title.starts_with("warnings summary")) {
            session().part = Part::other;
        }
    }

    void read_progress(std::string_view line) {
        if (!is_open() || session().part != Part::progress) {
            begin();
            session() = {};
        }
        TestCounts& counts = run().counts;
        for (const char mark : before(line, " ")) {
            if (mark == '.' || mark == 'X') {
                count_one(counts.passed);
            } else if (mark == 's' || mark == 'x') {
                count_one(counts.skipped);
            } else if (mark == 'F' || mark == 'E') {
                count_one(counts.failed);
                counts.errors += mark == 'E' && counts.errors < counts.failed ? 1 : 0;
            }
        }
        session().completed_at = line.ends_with("[100%]") ? reading().line : 0;
    }

    void read_detail(std::string_view line) {
        switch (session().part) {
        case Part::progress: read_verbose(line); break;
        case Part::failures: read_traceback(line); break;
        case Part::short_summary: read_listed(line); break;
        case Part::other: break;
        }
    }

    void read_verbose(std::string_view line) {
        if (line.starts_with("run-last-failure: rerun")) {
            run().is_retry = true;
        } else if (line.starts_with("[gw")) {
            const std::string_view rest = after(line, "%] ");
            name_outcome(rest, after(rest, " "));
        } else if (contains(before(line, " "), "::")) {
            const std::string_view id = line.substr(0, id_size(line));
            session().running = name_outcome(trim(line.substr(id.size())), id) ? "" : id;
        } else if (!session().running.empty() && name_outcome(line, session().running)) {
            session().running.clear();
        }
    }

    bool name_outcome(std::string_view outcome, std::string_view id) {
        if (take_any(outcome, {"PASSED", "XPASS"})) {
            name_passed(id);
        } else if (take_any(outcome, {"SKIPPED", "XFAIL"})) {
            name_skipped(id);
        } else if (take_any(outcome, {"FAILED", "ERROR "})) {
            name_failed(id);
        } else {
            return false;
        }
        return true;
    }

    /// Of a chain of exceptions, the last one counts.
    void read_traceback(std::string_view line) {
        Session& current = session();
        const bool is_message = line == "E" || line.starts_with("E  ");
        if (!title_between(line, '_').empty() && !is_made_of(line, "_ ")) {
            end_failure();
        } else if (title_between(line, '-').starts_with("Captured ")) {
            current.in_captured = true;
        } else if (is_message && !current.in_message && !current.in_captured) {
            current.raised_error = names_error(line.substr(1));
        }
        current.in_message = is_message;
    }

    void read_listed(std::string_view line) {
        const std::string_view outcome = before(line, " ");
        const std::string_view rest = after(line, " ");
        const std::string_view id = rest.substr(0, id_size(rest));
        if (outcome == "FAILED" || outcome == "ERROR") {
            name_failed(id);
            if (outcome == "FAILED" && names_error(after(rest.substr(id.size()), " - "))) {
                count_one(session().listed_errors);
            }
        } else if (contains(id, "::") && !was_verbose()) {
            name_outcome(outcome, id);
        }
    }

    /// With both -v and -rA, each test is named twice.
    bool was_verbose() {
        Session& current = session();
        if (!current.was_verbose) {
            current.was_verbose = !run().passed.empty() || !run().skipped.empty();
        }
        return *current.was_verbose;
    }

    void read_summary(std::string_view text, bool has_border) {
        if (!is_open() || (session().has_header && !has_border)) {
            begin();
            session() = {};
        }
        const int unrun = count_before(text, " error");
        run().counts = {.passed = count_before(text, " passed") + count_before(text, " xpassed"),
                        .failed = count_before(text, " failed") + unrun,
                        .errors = errors() + unrun,
                        .skipped = count_before(text, " skipped") + count_before(text, " xfailed")};
        run().is_retry = run().is_retry || contains(text, " deselected");
        end("pytest");
    }

    std::vector<Session> sessions_; // One for each open run.
};

} // namespace

void add_pytest_reader(Readers& readers, Reading& reading) {
    readers.push_back(std::make_unique<PytestReader>(reading));
}

} // namespace loops::formats::runners
