#include "landing/file_kinds.h"

#include "checks/build_files.h"
#include "checks/hidden_tests.h"
#include "checks/test_data.h"
#include "checks/test_text.h"

namespace loops::landing {
namespace {

using checks::FileKind;

// Each source file is searched for each of them.
constexpr std::size_t most_suspects = 64;

/// Those of `paths` that some code in the tree imports.
std::set<std::string> imported_by_code(const Strings& paths, const git::Repository& repository,
                                       const TreeId& tree, const checks::CheckFiles& files) {
    std::set<std::string> imported;
    for (const git::Entry& entry : paths.empty() ? std::vector<git::Entry>{} : files_of(repository, tree)) {
        if (!checks::is_source(entry.path) || files.kind_of(entry.path) != FileKind::code) {
            continue;
        }
        const std::string text = text_of(repository, entry);
        for (const std::string& path : paths) {
            if (path != entry.path && checks::imports(text, path) &&
                !checks::looks_like_a_test(entry.path, text)) {
                imported.insert(path);
            }
        }
    }
    return imported;
}

bool runs_examples_in_prose(const git::Repository& repository, const TreeId& tree,
                            const checks::CheckFiles& files) {
    return contains(files.reach().text, "doctest") ||
           std::ranges::any_of(
               std::array{"pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "conftest.py"},
               [&](const char* name) {
                   return contains(text_of(repository, repository.entry(tree, name)), "doctest");
               });
}

/// A hidden file that the harness reads its settings from, or keeps its state in.
bool steers_the_harness(const std::string& path, const checks::CheckFiles& files) {
    const std::string top = path.substr(0, path.find('/'));
    return top.starts_with('.') && (top != path || top.starts_with(".env")) && !checks::is_prose(path) &&
           checks::mentions_file(files.reach().text, top);
}

} // namespace

std::map<std::string, FileKind> kinds_by_content(const Strings& paths, const git::Repository& repository,
                                                 const TreeId& before, const TreeId& after,
                                                 const checks::CheckFiles& files) {
    std::map<std::string, FileKind> kinds;
    Strings old_suspects;
    Strings new_suspects;
    for (const std::string& path : files.reach().runs_code ? paths : Strings{}) {
        const auto old_entry = repository.entry(before, path);
        const FileKind kind = files.kind_of(path);
        const bool is_only_named_so = kind == FileKind::test && checks::is_source(path) &&
                                      !files.is_listed(path) &&
                                      !checks::is_test_path(std::string(checks::folder_name(path)) + 'x');
        const bool is_program = checks::is_source(path) || checks::extension_of(path).empty();
        const bool writes_sources =
            checks::file_name(path) == "build.rs" &&
            checks::begins_to_write_sources(path, text_of(repository, old_entry),
                                            text_of(repository, repository.entry(after, path)));
        if (writes_sources || (kind == FileKind::code && steers_the_harness(path, files))) {
            kinds[path] = FileKind::settings;
        } else if (is_only_named_so) {
            const std::string text =
                text_of(repository, old_entry ? old_entry : repository.entry(after, path));
            if (!checks::looks_like_a_test(path, text) && checks::declared_tests(text) == 0) {
                (old_entry ? old_suspects : new_suspects).push_back(path);
            }
        } else if (kind == FileKind::code && old_entry && checks::is_prose(path) &&
                   !checks::is_source(path)) {
            if (contains(text_of(repository, old_entry), ">>> ") &&
                runs_examples_in_prose(repository, before, files)) {
                kinds[path] = FileKind::test;
            }
        } else if (kind == FileKind::code && old_entry && is_program && checks::extension_of(path) != "rs" &&
                   checks::looks_like_a_test(path, text_of(repository, old_entry))) {
            old_suspects.push_back(path);
        }
    }
    old_suspects.resize(std::min(old_suspects.size(), most_suspects));
    new_suspects.resize(std::min(new_suspects.size(), most_suspects));
    std::set<std::string> imported = imported_by_code(old_suspects, repository, before, files);
    imported.merge(imported_by_code(new_suspects, repository, after, files));
    for (const std::string& path : old_suspects) {
        kinds[path] = FileKind::test;
    }
    for (const std::string& path : imported) {
        kinds[path] = FileKind::code;
    }
    return kinds;
}

} // namespace loops::landing
