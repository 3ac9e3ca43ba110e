#include "sandbox/transfer/tree_cursor.h"

#include "base/text.h"

#include <fcntl.h>

namespace loops::sandbox {

TreeCursor::Place TreeCursor::find(const std::string& path) {
    Strings steps = split(path, '/');
    if (steps.empty() || path.ends_with('/') || path.find('\0') != std::string::npos ||
        std::ranges::any_of(steps, [](const std::string& step) { return one_of(step, "", ".", ".."); })) {
        throw Error("the path " + one_line(path) + " leads out of its folder");
    }
    std::string name = std::move(steps.back());
    steps.pop_back();
    if (std::string folder_path = join(steps, "/"); !folder_ || folder_path != folder_path_) {
        constexpr int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;
        folder_ = Fd(open(root_.c_str(), flags));
        for (const std::string& step : steps) {
            folder_ = Fd(openat(folder_.get(), step.c_str(), flags | O_NOFOLLOW));
        }
        folder_path_ = std::move(folder_path);
    }
    return {folder_.get(), std::move(name)};
}

} // namespace loops::sandbox
