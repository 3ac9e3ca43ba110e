#include "landing/test_data.h"

#include "checks/test_data.h"

namespace loops::landing {
namespace {

// Each source file is searched for each of the paths.
constexpr std::size_t most_searches = 200'000;

std::vector<git::Entry> sources_of(const git::Repository& repository, const TreeId& tree) {
    std::vector<git::Entry> sources = files_of(repository, tree);
    std::erase_if(sources, [](const git::Entry& entry) { return !checks::is_source(entry.path); });
    return sources;
}

} // namespace

std::set<std::string> test_data_among(const Strings& paths, const git::Repository& repository,
                                      const TreeId& before, const TreeId& after,
                                      const checks::CheckFiles& files, Check check) {
    std::set<std::string> unknown;
    std::ranges::copy_if(paths, std::inserter(unknown, unknown.end()), [&](const std::string& path) {
        return checks::may_be_test_data(path) && files.kind_of(path) == checks::FileKind::code;
    });
    // A goal is often to mend the data that a test reads. Only a script that compares outputs has cases.
    if (unknown.empty() || !files.reach().runs_code || (check == Check::until && !files.reach().compares)) {
        return {};
    }
    const std::vector<git::Entry> sources = sources_of(repository, before);
    std::set<std::string_view> folders_of_code;
    for (const git::Entry& source : sources) {
        if (files.kind_of(source.path) == checks::FileKind::code) {
            folders_of_code.insert(checks::folder_name(source.path));
        }
    }
    const auto mentions = [&](std::string_view text, const std::string& path) {
        return checks::mentions_file(text, path) ||
               (!folders_of_code.contains(checks::folder_name(path)) && checks::mentions_folder(text, path));
    };
    std::set<std::string> data;
    const auto note_mentions = [&](std::string_view text) {
        std::ranges::copy_if(unknown, std::inserter(data, data.end()),
                             [&](const std::string& path) { return mentions(text, path); });
    };
    note_mentions(files.reach().text);
    const bool reads_tests = check == Check::verify && sources.size() * unknown.size() <= most_searches;
    for (const git::Entry& source : sources) {
        if (reads_tests && files.kind_of(source.path) == checks::FileKind::test) {
            note_mentions(text_of(repository, source));
        }
    }
    // The new code counts only for new files, or it could talk the gate out of an old one.
    for (const TreeId& tree : {before, after}) {
        for (const git::Entry& source :
             data.empty() ? std::vector<git::Entry>{} : sources_of(repository, tree)) {
            const std::string text =
                files.kind_of(source.path) == checks::FileKind::code ? text_of(repository, source) : "";
            std::erase_if(data, [&](const std::string& path) {
                return mentions(text, path) && (tree == before || !repository.entry(before, path));
            });
        }
    }
    return data;
}

} // namespace loops::landing
