#include "attempts/service_files.h"

#include "git/lfs.h"
#include "git/submodules.h"

#include <fmt/core.h>

namespace loops::attempts {
namespace {

constexpr Bytes max_service_files = 64 * mib;
constexpr int max_link_depth = 4;
constexpr int max_mounted_paths = 100'000;

class MountReader {
public:
    MountReader(const fs::path& mirror, const CommitId& commit) : repository_(mirror), store_(mirror) {
        list(commit, "", 0);
    }

    void copy(const std::string& source, const std::string& target, sandbox::Sandbox& sandbox,
              const std::string& service, int depth = 0) {
        for (auto next = entries_.lower_bound(source);
             next != entries_.end() && next->first.starts_with(source); ++next) {
            const auto& [path, entry] = *next;
            // Such a file only keeps a folder in git, and a database will not start in one that is not empty.
            if (!(path + '/').starts_with(source + '/') ||
                one_of(fs::path(path).filename(), ".gitkeep", ".gitignore", ".keep")) {
                continue;
            }
            const std::string place = target + path.substr(source.size());
            const auto pointer =
                entry.is_regular() ? git::lfs_pointer_in(repository_, entry.id) : std::nullopt;
            size_ += pointer ? pointer->size : repository_.blob_size(entry.id);
            if (size_ > max_service_files || ++count_ > max_mounted_paths) {
                throw bad_input(fmt::format("the service {} mounts {}, which passes the limit of {}", service,
                                            source, size_text(max_service_files)));
            }
            if (pointer && !store_.has(*pointer)) {
                throw bad_input(fmt::format("the service {} mounts {}, whose LFS content was not fetched",
                                            service, one_line(path)));
            }
            if (entry.is_regular()) {
                sandbox.service_files[service].push_back(
                    {place,
                     pointer ? read_file(store_.path(*pointer), max_service_files).value()
                             : repository_.blob(entry.id),
                     entry.mode == git::FileMode::executable});
            } else if (depth < max_link_depth) {
                const fs::path linked = fs::path(path).parent_path() / repository_.blob(entry.id) / "";
                copy(linked.lexically_normal().parent_path(), place, sandbox, service, depth + 1);
            }
        }
    }

private:
    void list(const CommitId& commit, const std::string& prefix, int depth) {
        git::Index index(repository_);
        index.read_tree(repository_.commit(commit).tree);
        for (const git::Entry& entry : index.entries()) {
            if (entry.mode != git::FileMode::gitlink) {
                entries_.emplace(prefix + entry.path, entry);
            } else if (depth < git::deepest_submodule &&
                       !git::holders_of(repository_, CommitId(entry.id)).empty()) {
                list(CommitId(entry.id), prefix + entry.path + '/', depth + 1);
            }
        }
    }

    git::Repository repository_;
    git::LfsStore store_;
    std::map<std::string, git::Entry> entries_; // Files and links, those of submodules too.
    Bytes size_ = 0;
    int count_ = 0;
};

} // namespace

void read_service_files(const fs::path& mirror, const CommitId& commit, sandbox::Sandbox& sandbox) {
    MountReader reader(mirror, commit);
    for (const Service& service : sandbox.services) {
        for (const auto& [target, source] : service.files) {
            reader.copy(source, target, sandbox, service.name);
        }
    }
}

} // namespace loops::attempts
