#include "commands/settings_editor.h"

#include "base/ids.h"
#include "base/shipped.h"
#include "commands/hidden_text.h"
#include "formats/config_files.h"
#include "formats/names.h"
#include "policy/access/remote_access.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <mutex>
#include <sys/stat.h>
#include <unistd.h>

namespace loops::commands {
namespace {

constexpr Bytes max_edited_file = 256 * kib;

/// A file as it is now.
struct StoredFile {
    std::string role;
    fs::path path;
    std::optional<std::string> text; // Empty for a role that does not exist.
};

StoredFile stored_file(const Home& home, const std::string& word) {
    StoredFile file{.role = word.empty() ? "" : formats::role_name(word).value()};
    file.path =
        word.empty() ? formats::own_file(home.config(), "loops") : formats::own_file(home.roles(), file.role);
    if (fs::exists(file.path)) {
        file.text = read_file(file.path, max_spec_size).value();
    } else {
        file.text = shipped_file(file.path.lexically_relative(home.root).string());
    }
    return file;
}

bool is_host_role(const std::string& name, const Config& config) {
    const Role absent;
    const Role* role = config.role(name);
    return !name.empty() && policy::runs_on_host(role != nullptr ? *role : absent, config.settings.runtime);
}

/// Unlike `write_file`, it keeps a link, and a mode that may be guarding secrets.
void replace_in_kind(const fs::path& link, const std::string& text) {
    if (!fs::exists(link)) {
        write_file(link, text, Durability::synced);
        return;
    }
    const fs::path path = fs::canonical(link);
    const fs::path draft = path.parent_path() / (".draft-" + random_id());
    const auto mode = static_cast<mode_t>(fs::status(path).permissions());
    const Fd file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (!file || !write_all(file.get(), text) || fchmod(file.get(), mode) != 0 || fsync(file.get()) != 0 ||
        rename(draft.c_str(), path.c_str()) != 0) {
        const int cause = errno;
        unlink(draft.c_str());
        errno = cause;
        throw system_failure("cannot write " + path.string());
    }
    sync_folder(path.parent_path());
}

} // namespace

EditableFile read_editable(const Home& home, const std::string& role) {
    const StoredFile stored = stored_file(home, role);
    if (!stored.text) {
        throw Error("there is no role " + stored.role, ErrorKind::not_found);
    }
    EditableFile file{.path = stored.path.lexically_relative(home.root),
                      .locked = role.empty() ? Strings{"runtime", "docker_host", "providers", "forges",
                                                       "notify", "web", "${…}"}
                                             : Strings{"runtime", "dir", "${…}"}};
    const auto config = formats::load_config(home);
    if (!config || config->broken_roles.contains(stored.role)) {
        // Until they load, there is no telling which values are secrets.
        file.read_only = true;
        file.warnings = {"Mend the settings on the server first: " +
                         (config ? config->role_faults() : config.error().message())};
        return file;
    }
    file.text = HiddenText(*stored.text).shown();
    file.version = stable_hash(file.text);
    file.read_only = is_host_role(stored.role, *config);
    file.warnings = config->warnings;
    return file;
}

void save_editable(const Home& home, const std::string& role, const FileEdit& edit) {
    if (edit.text.size() > max_edited_file) {
        throw bad_input("the text is larger than the limit of " + size_text(max_edited_file));
    }
    static std::mutex one_at_a_time;
    const std::scoped_lock lock(one_at_a_time);
    const StoredFile stored = stored_file(home, role);
    const Config in_force = formats::load_config(home).value();
    if (in_force.broken_roles.contains(stored.role)) {
        throw bad_input("mend it on the server first: " + in_force.broken_roles.at(stored.role));
    }
    if (is_host_role(stored.role, in_force)) {
        throw Error("a role that runs on the host can only be changed on the server", ErrorKind::forbidden);
    }
    const HiddenText hidden(stored.text.value_or(""));
    if (edit.version && *edit.version != (stored.text ? stable_hash(hidden.shown()) : "")) {
        throw Error(edit.version->empty() ? "it exists already"
                                          : "the file has changed since it was read: load it again",
                    ErrorKind::stale);
    }
    const formats::Draft draft{stored.path, hidden.restored(edit.text)};
    const Strings locked =
        policy::locked_changes(formats::config_as_written(home), formats::config_as_written(home, &draft),
                               in_force.settings.runtime);
    if (!locked.empty()) {
        throw Error(fmt::format("only an editor on the server can change {}", join(locked, ", ")),
                    ErrorKind::forbidden);
    }
    replace_in_kind(draft.path, draft.text);
}

} // namespace loops::commands
