#include "attempts/shell/live_diff.h"

#include "attempts/folders.h"
#include "base/ids.h"
#include "sandbox/guest_side.h"
#include "sandbox/visits.h"

#include <fmt/core.h>
#include <thread>

namespace loops::attempts {
namespace {

constexpr Bytes max_live_diff = 4 * mib;

/// It works on a copy of the index, so the agent notices nothing. A pod's files come in the order of their
/// names, so the mark sorts after the patch. Only the script can remove the pod's own copies of the two.
constexpr std::string_view diff_script = R"(export GIT_INDEX_FILE="$out.index"
if cp .git/index "$GIT_INDEX_FILE" && git add --intent-to-add .; then
    git diff --no-ext-diff --no-textconv --no-color --src-prefix=a/ --dst-prefix=b/ "$base" | head -c "$size" > "$out.patch"
fi
rm -f "$GIT_INDEX_FILE"
: > "$out.whole"
while [ -e "$0" ] && sleep 1; do :; done
rm -f "$out.whole" "$out.patch"
)";

} // namespace

std::optional<std::string> live_diff(const Home& home, const Attempt& attempt) {
    const sandbox::Folder folder = folder_of(home, attempt.id);
    const std::string name = std::string(sandbox::visit_prefix) + random_id();
    const fs::path visit = folder.control() / name;
    auto patch = guarded([&] {
        remember_secrets_of(home, attempt);
        const fs::path out = sandbox::read_launch(folder.control()).places.run / name;
        fs::create_directory(visit);
        write_file(visit / "draft", fmt::format("out={} base={} size={}\n{}", shell_word(out.string()),
                                                attempt.commit, max_live_diff, diff_script));
        fs::permissions(visit, fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
        fs::permissions(visit / "draft", fs::perms::others_read, fs::perm_options::add);
        fs::rename(visit / "draft", visit / sandbox::visit_script);
        const SteadyTime deadline = steady_time() + 5s;
        while (!fs::exists(folder.run() / (name + ".whole")) && fs::exists(visit) &&
               steady_time() < deadline) {
            std::this_thread::sleep_for(20ms);
        }
        read_file(folder.run() / (name + ".whole"), 0, Links::refuse).value();
        return read_file(folder.run() / (name + ".patch"), max_live_diff, Links::refuse).value();
    });
    for (const fs::path& leftover :
         {visit, folder.run() / (name + ".whole"), folder.run() / (name + ".patch")}) {
        (void)guarded([&] { remove_tree(leftover); });
    }
    return patch ? std::optional(std::move(*patch)) : std::nullopt;
}

} // namespace loops::attempts
