#include "commands/settings_editor.h"

#include "base/ids.h"
#include "base/json.h"
#include "base/lock.h"
#include "base/shipped.h"
#include "commands/hidden_text.h"
#include "formats/config_files.h"
#include "formats/dotenv_text.h"
#include "formats/field.h"
#include "formats/yaml_text.h"
#include "model/repo_url.h"
#include "policy/access/remote_access.h"
#include "views/documents.h"

#include <fcntl.h>
#include <fmt/core.h>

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

/// Unlike `write_file`, it keeps a link, an owner, and a mode that may be guarding secrets. A new file
/// with a `new_mode` gets the owner of its folder.
void replace_in_kind(const fs::path& link, const std::string& text, std::optional<mode_t> new_mode = {}) {
    const bool exists = fs::exists(link);
    if (!exists && !new_mode) {
        write_file(link, text, Durability::synced);
        return;
    }
    const fs::path path = fs::weakly_canonical(link);
    const fs::path like = exists ? path : path.parent_path();
    const fs::path draft = path.parent_path() / (".draft-" + random_id());
    const auto mode = new_mode.value_or(static_cast<mode_t>(fs::status(like).permissions()));
    const Fd file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    // Root may edit a file that the daemon's user has to read. Anyone else can keep only its group.
    if (struct stat old{};
        file && stat(like.c_str(), &old) == 0 && fchown(file.get(), old.st_uid, old.st_gid) != 0) {
        std::ignore = fchown(file.get(), static_cast<uid_t>(-1), old.st_gid);
    }
    if (!file || !write_all(file.get(), text) || fchmod(file.get(), mode) != 0 || fsync(file.get()) != 0 ||
        rename(draft.c_str(), path.c_str()) != 0) {
        const int cause = errno;
        unlink(draft.c_str());
        errno = cause;
        throw system_failure("cannot write " + path.string());
    }
    sync_folder(path.parent_path());
}

/// So that two edits do not lose one another.
Fd lock_settings(const Home& home) {
    fs::create_directories(home.config());
    return lock_folder(home.config());
}

/// The key of the repository's entry in the settings `text`, or else `repo`.
std::string entry_key(const Home& home, const std::string& text, const std::string& repo) {
    const formats::Node top = formats::yaml_tree(text);
    formats::Keys keys{formats::Field(top)};
    for (const formats::Field& entry : keys.section("repos").entries()) {
        if (repo_identity(formats::absolute_repo(entry.key(formats::repo_location), home.root)) ==
            repo_identity(repo)) {
            return entry.node().key;
        }
    }
    return repo;
}

/// config/loops.yaml with `changes` laid over it, or over the entry of `repo`. Throws unless it then loads.
formats::Draft changed_settings(const Home& home, const std::string& repo, const Json& changes) {
    const StoredFile stored = stored_file(home, "");
    const std::string text = stored.text.value_or("");
    const auto edited = formats::checked(stored.path.lexically_relative(home.root), [&] {
        Json whole;
        (repo.empty() ? whole : whole["repos"][entry_key(home, text, repo)]) = changes;
        return formats::with_yaml_changes(text, whole).value();
    });
    formats::Draft draft{stored.path, edited.value()};
    formats::config_as_written(home, &draft);
    return draft;
}

void save_if_changed(const Home& home, const formats::Draft& draft) {
    if (draft.text != stored_file(home, "").text) {
        replace_in_kind(draft.path, draft.text);
    }
}

} // namespace

EditableFile read_editable(const Home& home, const std::string& role) {
    const StoredFile stored = stored_file(home, role);
    if (!stored.text) {
        throw Error("there is no role " + stored.role, ErrorKind::not_found);
    }
    EditableFile file{.path = stored.path.lexically_relative(home.root),
                      .locked = role.empty() ? Strings{"runtime", "docker_host", "oci_runtime", "kubernetes",
                                                       "providers", "forges", "notify", "web", "${…}"}
                                             : Strings{"runtime", "nodes", "dir", "${…}"}};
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
    const Fd turn = lock_settings(home);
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

void save_entry(const Home& home, const trial::TrialReport& report) {
    const Fd turn = lock_settings(home);
    const formats::Draft draft = changed_settings(home, report.repo, views::entry_document(report.entry));
    // The Dockerfile comes first, since a daemon may use the entry at once.
    if (const trial::ImagePlan& image = report.image;
        !image.dockerfile.empty() && !fs::exists(home.images() / image.folder() / "Dockerfile")) {
        write_file(home.images() / image.folder() / "Dockerfile", image.dockerfile, Durability::synced);
    }
    save_if_changed(home, draft);
}

void save_settings(const Home& home, const Json& changes) { save_repo_keys(home, "", changes); }

void save_repo_keys(const Home& home, const std::string& repo, const Json& keys) {
    const Fd turn = lock_settings(home);
    save_if_changed(home, changed_settings(home, repo, keys));
}

void require_own_secrets(const Home& home) {
    struct stat file{};
    const bool is_foreign =
        stat((home.config() / ".env").c_str(), &file) == 0 ? file.st_uid != geteuid() : errno == EACCES;
    if (is_foreign && geteuid() != 0) {
        throw Error(fmt::format("the keys of {0} are another user's. Run this as the daemon's user, as in\n"
                                "  sudo -Hu agent-loops loops init {0}",
                                shell_word(fs::absolute(home.root).string())));
    }
}

void save_variable(const Home& home, const std::string& name, const std::string& value) {
    const Fd turn = lock_settings(home);
    const fs::path path = home.config() / ".env";
    const std::string text = fs::exists(path) ? read_file(path, max_spec_size).value() : "";
    // A file that is open to a group alone was made so on purpose, and the daemon may read it by that group.
    const bool is_closed =
        fs::exists(path) && (fs::status(path).permissions() & fs::perms::others_all) == fs::perms::none;
    replace_in_kind(path, formats::with_variable(text, name, value).value(),
                    is_closed ? std::nullopt : std::optional<mode_t>(S_IRUSR | S_IWUSR));
}

} // namespace loops::commands
