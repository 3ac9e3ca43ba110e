#include "formats/runners/node.h"

#include "formats/runners/reader.h"
#include "formats/runners/scan.h"

namespace loops::formats::runners {
namespace {

/// Node's reporter `spec`. It describes the failures after its summary.
class NodeSpecReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        const std::string failure = std::exchange(failure_, "");
        const bool follows_place = std::exchange(follows_place_, line.starts_with("test at "));
        std::string_view text = trim(line);
        if (!failure.empty()) {
            name_failed(*ended_, failure, names_error(text) || text == "'test failed'");
        }
        if (take(line, "ℹ ")) {
            if (read_node_total(line, totals_)) {
                run().counts = std::exchange(totals_, {});
                ended_ = &end(node_runner);
            }
        } else if (follows_place && ended_ != nullptr && take(line, "✖ ") && !contains(line, ") # ")) {
            failure_ = without_duration(line);
        } else if (take(text, "﹣ ") ||
                   (contains(text, "ms) # ") && take_any(text, {"✔ ", "✖ ", "⚠ "}) && !follows_place)) {
            name_skipped(without_duration(text.substr(0, text.rfind(" # "))));
        } else if (text.ends_with("ms)") && take(text, "✔ ")) {
            name_passed(without_duration(text));
        }
    }

private:
    TestCounts totals_;
    Run* ended_ = nullptr;
    bool follows_place_ = false;
    std::string failure_;
};

} // namespace

bool read_node_total(std::string_view text, TestCounts& totals) {
    const std::string_view label = before(text, " ");
    const int number = count_after(text, " ");
    if (label == "tests") {
        totals = {};
    } else if (label == "pass") {
        totals.passed = number;
    } else if (label == "fail" || label == "cancelled") {
        totals.failed = std::min(totals.failed + number, highest_count);
    } else if (label == "skipped" || label == "todo") {
        totals.skipped = std::min(totals.skipped + number, highest_count);
    }
    return label == "duration_ms";
}

void add_node_reader(Readers& readers, Reading& reading) {
    readers.push_back(std::make_unique<NodeSpecReader>(reading));
}

} // namespace loops::formats::runners
