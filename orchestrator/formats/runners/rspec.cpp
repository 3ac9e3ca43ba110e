#include "formats/runners/reader.h"
#include "formats/runners/scan.h"

namespace loops::formats::runners {
namespace {

class RspecReader : public Reader {
public:
    using Reader::Reader;

    void read(std::string_view line) override {
        // A tool that runs several processes repeats their sum, without the time.
        const bool follows_time = std::exchange(follows_time_, line.starts_with("Finished in "));
        std::string_view text = trim(line);
        const auto number = take_number(text);
        if (follows_time && number && take_any(text, {" examples, ", " example, "})) {
            read_summary(text, *number);
        } else if (line == "Failures:") {
            in_failures_ = true;
        } else if (take(line, "An error occurred while loading ")) {
            name_failed(line.substr(0, line.rfind('.')), true);
        } else if (in_failures_ && number && indent_of(line) == 2 && take(text, ") ")) {
            failure_ = text;
            name_failed(failure_);
        } else if (in_failures_ && is_open() && text.ends_with(':') && !contains(text, " ")) {
            // The class of an exception, which may be in a module, has a line to itself.
            text.remove_suffix(1);
            name_failed(failure_, names_error(text.substr(text.rfind(':') + 1)));
        }
    }

private:
    void read_summary(std::string_view text, int examples) {
        const int failures = count_before(text, " failure");
        const int pending = count_before(text, " pending");
        const int outside = count_before(text, " error");
        run().counts = {.passed = std::max(0, examples - failures - pending),
                        .failed = failures + outside,
                        .errors = outside,
                        .skipped = pending};
        end("RSpec");
        in_failures_ = false;
        failure_.clear();
    }

    bool follows_time_ = false;
    bool in_failures_ = false;
    std::string failure_;
};

} // namespace

void add_rspec_reader(Readers& readers, Reading& reading) {
    readers.push_back(std::make_unique<RspecReader>(reading));
}

} // namespace loops::formats::runners
