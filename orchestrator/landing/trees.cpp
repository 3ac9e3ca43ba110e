#include "landing/trees.h"

#include "git/merge.h"

namespace loops::landing {
namespace {

constexpr Bytes largest_text = 2 * mib;

TreeId overlaid_tree(const git::Repository& repository, const TreeId& tree, const Overlay& overlay) {
    TreeId to = repository.commit(overlay.to).tree;
    const TreeId from =
        overlay.from.empty() ? git::Index(repository).write_tree() : repository.commit(overlay.from).tree;
    if (from == tree) {
        return to;
    }
    TreeEditor editor(repository, tree);
    for (const std::string& path : repository.changed_paths(from, to)) {
        const auto theirs = repository.entry(to, path);
        editor.set(path, theirs);
        const std::array texts{text_of(repository, repository.entry(from, path)),
                               text_of(repository, repository.entry(tree, path)),
                               text_of(repository, theirs)};
        const auto is_mergeable = [](const std::string& text) { return !text.empty() && !has(text, '\0'); };
        if (theirs && texts[0] != texts[1] && std::ranges::all_of(texts, is_mergeable)) {
            if (const auto merged = git::merge_text(texts[0], texts[1], texts[2], {"", "", ""});
                !merged.has_markers) {
                editor.write(*theirs, merged.text);
            }
        }
    }
    return editor.finish();
}

} // namespace

void TreeEditor::write(git::Entry entry, std::string_view content) {
    entry.id = repository_.write_blob(content);
    set(entry.path, entry);
}

TreeId TreeEditor::finish() const {
    if (edits_.empty()) {
        return tree_;
    }
    git::Index index(repository_);
    index.read_tree(tree_);
    // Removals come first, because a file may take the place of a folder.
    for (const auto& [path, entry] : edits_) {
        if (!entry && repository_.entry(tree_, path)) {
            index.remove(path);
        }
    }
    for (const auto& [path, entry] : edits_) {
        if (entry && !index.put(*entry)) {
            throw Error("git does not take the path " + path);
        }
    }
    return index.write_tree();
}

std::vector<git::Entry> files_of(const git::Repository& repository, const TreeId& tree) {
    git::Index index(repository);
    index.read_tree(tree);
    return index.entries();
}

std::string text_of(const git::Repository& repository, const std::optional<git::Entry>& entry) {
    const bool is_read = entry && entry->is_regular() && repository.blob_size(entry->id) <= largest_text;
    return is_read ? repository.blob(entry->id) : "";
}

TreeId reference_tree(const git::Repository& repository, const Reference& reference) {
    TreeId tree = repository.commit(reference.commit).tree;
    for (const Overlay& overlay : reference.overlays) {
        tree = overlaid_tree(repository, tree, overlay);
    }
    return tree;
}

checks::CheckFiles check_files(const git::Repository& repository, const TreeId& tree,
                               const JobOptions& options, Check check) {
    return {(check == Check::verify ? options.verify : options.until).value_or(""),
            options.setup.value_or(""), options.checks,
            [&repository, tree](const std::string& path) { return repository.file(tree, path); }};
}

} // namespace loops::landing
