#include "sandbox/images/bootstrap.h"

#include "base/enums.h"
#include "base/process.h"

namespace loops::sandbox {
namespace {

/// Cloud machines name a file that lists their mirrors, which an image would lack.
std::string first_mirror(std::string uri) {
    constexpr std::string_view scheme = "mirror+file:";
    if (!uri.starts_with(scheme)) {
        return uri;
    }
    if (uri.ends_with('/')) {
        uri.pop_back();
    }
    for (const std::string& line : split(read_file(uri.substr(scheme.size())).value(), '\n')) {
        if (line.starts_with("http")) {
            return line.substr(0, line.find_first_of(" \t"));
        }
    }
    return uri;
}

std::string output_of(const Command& command, const std::string& advice) {
    const auto finished = run_command(command);
    if (!finished) {
        throw Error(finished.error().message() + "; " + advice);
    }
    if (!finished->succeeded()) {
        throw Error(command.argv[0] + (finished->timed_out ? " was stopped:\n" : " failed:\n") +
                    join(last_lines(printable(finished->err), 8), "\n"));
    }
    return finished->out;
}

} // namespace

Strings distribution_sources(std::string_view targets) {
    Strings sources;
    for (const std::string& line : split(targets, '\n')) {
        const Strings parts = split(line, '|');
        if (parts.size() == 4 && one_of(parts[0], "Debian", "Ubuntu")) {
            std::string source = join({"deb", first_mirror(parts[1]), parts[2], parts[3]}, " ");
            if (!has(sources, source)) {
                sources.push_back(std::move(source));
            }
        }
    }
    return sources;
}

void bootstrap_root(const Strings& packages, const fs::path& tar, const std::stop_token& stop) {
    const Strings sources = distribution_sources(
        output_of({.argv = {"apt-get", "indextargets", "--format",
                            "$(ORIGIN)|$(REPO_URI)|$(RELEASE)|$(COMPONENT)", "Created-By: Packages"}},
                  "bootstrapping needs Debian or Ubuntu"));
    if (sources.empty()) {
        throw Error("apt knows no Debian or Ubuntu archive to bootstrap from; run apt-get update");
    }
    // "bookworm-updates" and the like are pockets of one release.
    const std::string pocket = split(sources.front(), ' ').at(2);
    const std::string release = pocket.substr(0, pocket.find('-'));
    output_of({.argv = {"mmdebstrap", "--variant=apt", "--format=tar", "--include=" + join(packages, ","),
                        "--dpkgopt=path-exclude=/usr/share/doc/*", "--dpkgopt=path-exclude=/usr/share/man/*",
                        "--dpkgopt=path-exclude=/usr/share/locale/*", release, tar, "-"},
               .input = join(sources, "\n") + '\n',
               .timeout = 1h,
               .stop = stop},
              "install the mmdebstrap package");
}

} // namespace loops::sandbox
