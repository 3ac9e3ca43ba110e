#include "workspace/absent.h"

namespace loops::workspace {

Strings Absent::notes() const {
    Strings notes;
    if (!submodules.empty()) {
        notes.push_back("These submodules are not checked out, and changes in them are not stored: " +
                        one_line(join(submodules, ", "), 400));
    }
    if (!lfs_files.empty()) {
        notes.push_back("These Git LFS files are checked out as pointers, without their content: " +
                        one_line(join(lfs_files, ", "), 400));
    }
    return notes;
}

} // namespace loops::workspace
