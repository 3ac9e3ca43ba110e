#include "attempts/test_results.h"

#include "base/json.h"
#include "base/secrets.h"
#include "formats/runners/test_output.h"
#include "sandbox/guest_side.h"

namespace loops::attempts {
namespace {

using formats::runners::TestOutput;

// The search for reports is bounded, since the code under test fills the workspace.
constexpr int most_entries_searched = 500'000;
constexpr int deepest_report = 16;
constexpr std::size_t most_xml_files = 20'000;
constexpr Bytes largest_report = 32 * mib;
constexpr Bytes most_xml_read = 256 * mib;

struct XmlFiles {
    std::vector<std::pair<fs::path, Bytes>> fresh;
    std::multimap<Bytes, fs::path> older; // By size.
};

void feed_log(TestOutput& output, const fs::path& log, Bytes limit) {
    if (const auto source = open_regular(log, Links::refuse)) {
        StreamMasker masker;
        for (Bytes read = 0; read < limit; read += 64 * kib) {
            const std::string chunk = read_up_to(source->get(), 64 * kib);
            if (chunk.empty()) {
                break;
            }
            output.feed(masker.feed(chunk));
        }
        output.feed(masker.finish());
    }
    output.end_stream();
}

bool holds_no_reports(const std::string& folder) {
    return one_of(folder, ".git", "node_modules", "site-packages", "__pycache__", "test-classes", "testdata",
                  "fixtures");
}

XmlFiles find_xml_files(const fs::path& workspace, fs::file_time_type since) {
    XmlFiles files;
    std::error_code failure;
    if (!fs::is_directory(fs::symlink_status(workspace, failure))) {
        return files;
    }
    fs::recursive_directory_iterator entry(workspace, fs::directory_options::skip_permission_denied, failure);
    for (int seen = 0; !failure && entry != end(entry) && seen < most_entries_searched;
         entry.increment(failure), ++seen) {
        const fs::path& path = entry->path();
        if (entry.depth() >= deepest_report || holds_no_reports(path.filename())) {
            entry.disable_recursion_pending();
        }
        std::error_code unreadable;
        if (path.extension() != ".xml" || !fs::is_regular_file(entry->symlink_status(unreadable))) {
            continue;
        }
        const Bytes size = entry->file_size(unreadable);
        const bool is_fresh = entry->last_write_time(unreadable) >= since;
        if (is_fresh && files.fresh.size() < most_xml_files) {
            files.fresh.emplace_back(path, size);
        } else if (!is_fresh && files.older.size() < most_xml_files) {
            files.older.emplace(size, path);
        }
    }
    std::ranges::sort(files.fresh);
    return files;
}

/// Only what the command wrote counts: not the commit's files, those of `setup`, or copies of either.
void add_reports(TestOutput& output, const sandbox::Folder& folder, Duration setup_took) {
    std::error_code missing;
    const auto started = fs::last_write_time(folder.run() / sandbox::started_file, missing);
    if (missing) {
        return;
    }
    // The times of files come from a clock that lags by up to one tick.
    const Duration lag = 20ms;
    const XmlFiles files =
        find_xml_files(folder.workspace(), started + std::clamp<Duration>(setup_took - lag, 0s, 24h));
    Bytes room = most_xml_read;
    const auto content_of = [&](const fs::path& path, Bytes size) -> std::string {
        const Bytes cost = std::max(size, 4 * kib);
        if (size > largest_report || cost > room) {
            return "";
        }
        room -= cost;
        auto content = read_file(path, size, Links::refuse);
        return content ? std::move(*content) : "";
    };
    for (const auto& [path, size] : files.fresh) {
        const std::string content = content_of(path, size);
        if (!contains(content, "<testsuite")) {
            continue;
        }
        const auto [first, last] = files.older.equal_range(size);
        if (std::none_of(first, last, [&](const auto& older) {
                return content_of(older.second, older.first) == content;
            })) {
            output.add_file(path.lexically_relative(folder.workspace()).string(), masked(content));
        }
    }
}

Strings test_names_in(const Json& list) {
    Strings names;
    for (const Json& name : list) {
        if (name.is_string()) {
            names.push_back(name);
        }
    }
    return names;
}

/// The names are empty if that run was of another command, or if its results have been pruned.
TestReport earlier_report(const Assignment& assignment) {
    const CheckRecord& record = assignment.job.gate.of(assignment.attempt.check());
    const auto earlier = record.named_by.empty() || record.command != masked(assignment.check)
                             ? std::nullopt
                             : assignment.board.attempt(record.named_by);
    if (!earlier) {
        return {};
    }
    const auto text = read_file(test_names_file(assignment.home, *earlier));
    const auto names = parse_json(text ? *text : "");
    if (!names) {
        return {};
    }
    return {.passed = test_names_in(member(*names, "passed")),
            .skipped = test_names_in(member(*names, "skipped"))};
}

} // namespace

void read_test_results(const Assignment& assignment, Duration setup_took, policy::Evidence& evidence) {
    const sandbox::Folder& folder = assignment.sandbox.folder;
    TestOutput output;
    for (const fs::path& log : {folder.stdout_log(), folder.stderr_log()}) {
        feed_log(output, log, assignment.sandbox.limits.log + mib);
    }
    add_reports(output, folder, setup_took);
    TestReport report = std::move(output).report(evidence.exited_well());
    // Taking escapes out of a name may have put a secret together (invariant 7).
    for (Strings* names : {&report.passed, &report.skipped, &report.counts.failures}) {
        for (std::string& name : *names) {
            name = masked(std::move(name));
        }
    }
    auto [gone, skipped] = formats::runners::lost_tests(earlier_report(assignment), report);
    evidence.tests = report.counts;
    evidence.tests_gone = std::move(gone);
    evidence.tests_skipped = std::move(skipped);
    if (!report.passed.empty() || !report.skipped.empty()) {
        write_file(test_names_file(assignment.home, assignment.attempt),
                   json_text({{"passed", report.passed}, {"skipped", report.skipped}}, 1),
                   Durability::synced);
    }
}

} // namespace loops::attempts
