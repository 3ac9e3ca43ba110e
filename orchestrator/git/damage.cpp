#include "git/damage.h"

#include "base/ids.h"
#include "base/lock.h"
#include "git/handles.h"
#include "git/mirror.h"

#include <git2/odb_backend.h>
#include <git2/sys/odb_backend.h>

namespace loops::git {
namespace {

std::vector<fs::path> files_under(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code missing;
    for (const auto& entry : fs::recursive_directory_iterator(folder, missing)) {
        if (!entry.is_directory(missing)) {
            files.push_back(entry.path());
        }
    }
    return files;
}

/// "" unless the file is a loose object.
ObjectId loose_id(const fs::path& file) {
    const std::string id = file.parent_path().filename().string() + file.filename().string();
    return id.size() == 40 && id.find_first_not_of("0123456789abcdef") == std::string::npos ? id : "";
}

void set_aside(const fs::path& mirror, const fs::path& file) {
    fs::create_directories(mirror / "damaged");
    fs::rename(file, mirror / "damaged" / (random_id() + '-' + file.filename().string()));
}

using StorePtr = Owned<git_odb, git_odb_free>;
using ObjectPtr = Owned<git_odb_object, git_odb_object_free>;

StorePtr store_of(git_odb_backend* backend) {
    auto store = acquire<StorePtr>("open the objects", git_odb_new);
    check(git_odb_add_backend(store.get(), backend, 1), "open the objects");
    return store;
}

StorePtr loose_objects(const fs::path& mirror) {
    start_library();
    git_odb_backend* loose = nullptr;
    check(git_odb_backend_loose(&loose, (mirror / "objects").c_str(), -1, 1, 0, 0), "open the objects");
    return store_of(loose);
}

/// Makes a loose object of each that the pack's index still finds. `unpack-objects` reads in order, and
/// loses its place at the first damage.
void rescue_objects(const fs::path& mirror, const fs::path& index) {
    const StorePtr loose = loose_objects(mirror);
    git_odb_backend* backend = nullptr;
    if (git_odb_backend_one_pack(&backend, index.c_str()) != 0) {
        return;
    }
    const StorePtr pack = store_of(backend);
    std::vector<git_oid> ids;
    const auto note = [](const git_oid* id, void* found) {
        static_cast<std::vector<git_oid>*>(found)->push_back(*id);
        return 0;
    };
    git_odb_foreach(pack.get(), note, &ids);
    for (git_oid& id : ids) {
        if (git_odb_object* read = nullptr; git_odb_read(&read, pack.get(), &id) == 0) {
            const ObjectPtr object(read);
            check(git_odb_write(&id, loose.get(), git_odb_object_data(read), git_odb_object_size(read),
                                git_odb_object_type(read)),
                  "rescue an object");
        }
    }
}

void set_aside_loose_objects(const fs::path& mirror) {
    // Only the loose objects are opened, because a good copy in a pack would hide a bad one.
    const StorePtr store = loose_objects(mirror);
    const auto is_sound = [&](const ObjectId& id) {
        const git_oid named = oid_of(id);
        git_odb_object* read = nullptr;
        const bool is_readable = git_odb_read(&read, store.get(), &named) == 0;
        const ObjectPtr object(read);
        git_oid hashed{};
        return is_readable &&
               git_odb_hash(&hashed, git_odb_object_data(read), git_odb_object_size(read),
                            git_odb_object_type(read)) == 0 &&
               hex(hashed) == id;
    };
    for (const fs::path& file : files_under(mirror / "objects")) {
        if (const ObjectId id = loose_id(file); !id.empty() && (fs::is_empty(file) || !is_sound(id))) {
            set_aside(mirror, file);
        }
    }
}

/// Throws if git was stopped, so that an unfinished check is not taken for damage.
bool git_accepts(const fs::path& mirror, const Strings& arguments, const std::stop_token& stop) {
    const Finished finished = run_in_mirror(mirror, arguments, stop);
    if (finished.timed_out) {
        throw Error("the check of the mirror was stopped", ErrorKind::unavailable);
    }
    return finished.succeeded();
}

void set_aside_pack(const fs::path& mirror, const fs::path& pack, const std::stop_token& stop) {
    const fs::path index = fs::path(pack).replace_extension(".idx");
    if (fs::exists(index) && git_accepts(mirror, {"verify-pack", index}, stop)) {
        return;
    }
    fs::remove(fs::path(pack).replace_extension(".rev"));
    const fs::path rebuilt = pack.parent_path() / "tmp_rebuilt.idx";
    fs::remove(rebuilt);
    if (git_accepts(mirror, {"-c", "pack.writeReverseIndex=false", "index-pack", "-o", rebuilt, pack},
                    stop)) {
        fs::rename(rebuilt, index); // Only its index was damaged.
        return;
    }
    rescue_objects(mirror, index);
    fs::remove(index);
    (void)run_command(
        {.argv = {"sh", "-c", R"(git --git-dir="$1" unpack-objects -q -r <"$2")", "sh", mirror, pack},
         .timeout = 1h,
         .stop = stop});
    set_aside(mirror, pack);
}

} // namespace

std::optional<std::string> visible_damage(const fs::path& mirror) {
    for (const char* part : {"config", "HEAD", "objects", "refs"}) {
        if (!fs::exists(mirror / part)) {
            return fs::exists(mirror) ? std::string(part) + " is missing" : "it is missing";
        }
    }
    for (const fs::path& file : files_under(mirror)) {
        const std::string path = file.lexically_relative(mirror);
        const bool is_data = !loose_id(file).empty() || one_of(path, "config", "HEAD") ||
                             path.starts_with("objects/pack/pack-") ||
                             (path.starts_with("refs/") && !path.ends_with(".lock"));
        if (std::error_code gone; is_data && !path.ends_with(".keep") && fs::file_size(file, gone) == 0) {
            return path + " is empty";
        }
    }
    return std::nullopt;
}

std::optional<std::string> any_damage(const fs::path& mirror, const std::stop_token& stop) {
    if (auto seen = visible_damage(mirror)) {
        return seen;
    }
    const Fd pin = pin_objects(mirror);
    const Finished checked = run_in_mirror(mirror, {"fsck", "--no-dangling", "--no-progress"}, stop);
    // The exit code's lowest bit is also set for a malformed commit, which many sound repositories have.
    const bool is_unreadable = contains(checked.err, "corrupt") || contains(checked.err, "mismatch");
    if (checked.timed_out || checked.exit_code == 0 ||
        (one_of(checked.exit_code, 1, 4, 5) && !is_unreadable)) {
        return std::nullopt;
    }
    return one_line(join(last_lines(trim(checked.err + checked.out), 2), "; "));
}

void set_aside_damaged_objects(const fs::path& mirror, const std::stop_token& stop) {
    set_aside_loose_objects(mirror);
    for (const fs::path& file : files_under(mirror / "objects/pack")) {
        if (file.extension() == ".pack") {
            set_aside_pack(mirror, file, stop);
        } else if (file.extension() == ".idx" && !fs::exists(fs::path(file).replace_extension(".pack"))) {
            fs::remove(file);
        }
    }
}

void set_aside_damaged_branches(const fs::path& mirror, const std::stop_token& stop) {
    const Fd no_move = lock_folder(mirror / "refs/heads", stop);
    for (const fs::path& file : files_under(mirror / "refs/heads")) {
        if (!git_accepts(mirror, {"rev-list", "--quiet", file.lexically_relative(mirror), "--"}, stop)) {
            set_aside(mirror, file);
        }
    }
}

} // namespace loops::git
