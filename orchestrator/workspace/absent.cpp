#include "workspace/absent.h"

namespace loops::workspace {

Strings absent_content(const git::Repository& repository, const std::vector<git::Entry>& entries) {
    Strings submodules;
    bool uses_lfs = false;
    for (const git::Entry& entry : entries) {
        if (entry.mode == git::FileMode::gitlink) {
            submodules.push_back(entry.path);
        } else if (entry.holds_attributes()) {
            uses_lfs = uses_lfs || contains(repository.blob(entry.id), "filter=lfs");
        }
    }
    Strings notes;
    if (!submodules.empty()) {
        notes.push_back("Submodules are not checked out, and changes in them are not stored: " +
                        one_line(join(submodules, ", "), 400));
    }
    if (uses_lfs) {
        notes.emplace_back("Git LFS files are checked out as pointers, without their content");
    }
    return notes;
}

} // namespace loops::workspace
