#include "formats/runners/reader.h"

#include "formats/runners/scan.h"

namespace loops::formats::runners {
namespace {

constexpr std::size_t longest_test_name = 300;
constexpr std::size_t deepest_nesting = 16;

std::string_view short_name(std::string_view name) { return head(trim(name), longest_test_name); }

} // namespace

bool Reading::reserve(std::size_t bytes) {
    const bool fits = bytes <= room;
    room -= fits ? bytes : 0;
    return fits;
}

std::string Reading::keep(std::string_view name) {
    // Names cannot take the room that the counts need.
    constexpr std::size_t for_runs = 4 * mib;
    name = short_name(name);
    return room > for_runs && reserve(name.size() + 2 * sizeof(std::string)) ? std::string(name) : "";
}

void Reader::forget_from(std::size_t line) {
    while (is_open() && open_.back().first_line >= line) {
        open_.pop_back();
    }
}

Run& Reader::begin() {
    if (open_.size() == deepest_nesting) {
        open_.pop_back();
    }
    return open_.emplace_back(Run{.first_line = reading_.line});
}

Run& Reader::run() { return is_open() ? open_.back() : begin(); }

Run& Reader::end(std::string_view runner) {
    Run& ended = reading_.reserve(sizeof(Run)) ? reading_.runs.emplace_back() : unkept_;
    ended = std::move(run());
    open_.pop_back();
    ended.counts.runner = runner;
    ended.last_line = reading_.line;
    return ended;
}

void Reader::abandon() {
    if (is_open()) {
        open_.pop_back();
    }
}

void Reader::name_passed(std::string_view name) {
    Run& current = run();
    if (std::string kept = reading_.keep(name); !kept.empty()) {
        current.failed.erase(kept);
        current.passed.push_back(std::move(kept));
    }
}

void Reader::name_skipped(std::string_view name) {
    Run& current = run();
    if (std::string kept = reading_.keep(name); !kept.empty()) {
        current.skipped.push_back(std::move(kept));
    }
}

void Reader::name_failed(Run& run, std::string_view name, bool is_error) {
    if (const auto known = run.failed.find(short_name(name)); known != run.failed.end()) {
        known->second = known->second || is_error;
    } else if (std::string kept = reading_.keep(name); !kept.empty()) {
        run.failed.emplace(std::move(kept), is_error);
    }
}

void Reader::note_build_error(std::string_view runner, std::string_view name) {
    begin().counts = {.failed = 1, .errors = 1};
    name_failed(name, true);
    end(runner).is_doubtful = true;
}

void count_one(int& count) { count = std::min(count + 1, highest_count); }

} // namespace loops::formats::runners
