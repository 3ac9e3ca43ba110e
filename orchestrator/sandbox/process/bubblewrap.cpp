#include "sandbox/process/bubblewrap.h"

#include <unistd.h>

namespace loops::sandbox {
namespace {

constexpr auto system_folders = names("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32");

/// How the names begin of what programs need from /etc. The rest may hold credentials.
constexpr auto harmless_settings =
    names("alternatives", "ca-certificates", "debian_version", "fonts", "java", "ld.so.", "locale.alias",
          "localtime", "magic", "mime.types", "os-release", "perl", "php", "protocols", "python", "services",
          "terminfo", "timezone");

void add(Strings& command, const Strings& words) {
    command.insert(command.end(), words.begin(), words.end());
}

void add_software(Strings& command, const Home& home) {
    for (const fs::path folder : system_folders) {
        if (fs::is_symlink(folder)) {
            add(command, {"--symlink", fs::read_symlink(folder), folder});
        } else if (fs::exists(folder)) {
            add(command, {"--ro-bind", folder, folder});
            if (const std::string root = home.root; root.starts_with(folder.string() + '/')) {
                // A trial's home lies in the real one, which holds the keys.
                add(command, {"--tmpfs", root.substr(0, root.rfind("/state/trials/"))});
            }
        }
    }
    add(command, {"--dir", "/etc", "--dir", "/etc/ssl"});
    for (const char* path : {"/etc/ssl/certs", "/etc/ssl/openssl.cnf"}) {
        add(command, {"--ro-bind-try", path, path});
    }
    for (const fs::directory_entry& entry : fs::directory_iterator("/etc")) {
        const std::string name = entry.path().filename();
        if (std::ranges::any_of(harmless_settings,
                                [&](std::string_view start) { return name.starts_with(start); })) {
            add(command, {"--ro-bind-try", entry.path(), entry.path()});
        }
    }
}

} // namespace

Strings bubblewrap_command(const Home& home, const std::vector<Mount>& mounts) {
    Strings command{"bwrap",         "--unshare-pid",        "--unshare-net", "--unshare-ipc",
                    "--unshare-uts", "--unshare-cgroup-try", "--as-pid-1",    "--new-session"};
    // A user namespace would only rename root, who would still own the machine's files.
    add(command, geteuid() == 0
                     ? Strings{"--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"}
                     : Strings{"--unshare-user"});
    add(command, {"--hostname", sandbox_host_name, "--unsetenv", "PATH", "--chdir", "/"});
    add_software(command, home);
    add(command, {"--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--tmpfs", "/dev/shm"});
    add(command, {"--dir", "/home", "--dir", "/loops", "--dir", "/loops/bin", "--dir", "/var"});
    add(command, {"--symlink", "/tmp", "/var/tmp"});
    for (const Mount& mount : mounts) {
        add(command, {mount.writable ? "--bind" : "--ro-bind", mount.source, mount.target});
    }
    add(command, {"--remount-ro", "/", "--"});
    return command;
}

std::string bubblewrap_cure(std::string_view apparmor) {
    return trim(apparmor) == "1"
               ? "AppArmor forbids it user namespaces. Use Docker, or give bwrap the profile "
                 "in docs/engines.md"
               : "allow it user namespaces, or use Docker";
}

} // namespace loops::sandbox
