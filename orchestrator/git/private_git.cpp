#include "git/private_git.h"

#include "git/config_text.h"

#include <fmt/core.h>

namespace loops::git {
namespace {

// Scripts written for CI often begin with `git fetch origin`, which then finds the branches that are here.
constexpr std::string_view stand_in_origin =
    "[remote \"origin\"]\n\turl = .\n\tpushurl = /dev/null\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n";

// Where git-lfs is installed, its `process` takes the place of these two.
constexpr std::string_view lfs_filter_settings = R"ini([filter "lfs"]
	clean = sh \"$(git rev-parse --git-dir)/lfs-filter.sh\" clean %f
	smudge = sh \"$(git rev-parse --git-dir)/lfs-filter.sh\" smudge
)ini";

constexpr std::string_view lfs_filter_script = R"sh(# Stands in for git-lfs. It reaches no server.
set -e
own=${0%/*}
read -r shared <"$own/objects/info/alternates"
version='version https://git-lfs.github.com/spec/v1'
input=$own/lfs-input.$$
trap 'rm -f "$input"' EXIT
cat >"$input"
size=$(($(wc -c <"$input")))
oid=
if [ "$size" -lt 1024 ] && head -n 1 "$input" | grep -qxF "$version"; then
    oid=$(sed -n 's/^oid sha256:\([0-9a-f]*\)$/\1/p' "$input")
fi
place() { echo "$1" | sed 's|^\(..\)\(..\)|lfs/objects/\1/\2/&|'; }

# A file that was committed raw stays so until it is changed.
is_raw() { [ "$(git hash-object --no-filters "$input")" = "$(git rev-parse -q --verify ":0:$1")" ]; }

if [ "$1" = smudge ] && [ -n "$oid" ]; then
    for file in "$own/$(place "$oid")" "$shared/$(place "$oid")" "$input"; do
        [ ! -f "$file" ] || break
    done
    cat "$file"
elif [ "$1" = clean ] && [ -z "$oid" ] && [ "$size" -gt 0 ] && ! is_raw "$2"; then
    oid=$(sha256sum <"$input")
    oid=${oid%% *}
    file=$(place "$oid")
    if [ ! -f "$shared/$file" ]; then
        mkdir -p "$own/${file%/*}"
        mv -f "$input" "$own/$file"
    fi
    printf '%s\noid sha256:%s\nsize %s\n' "$version" "$oid" "$size"
else
    cat "$input"
fi
)sh";

std::string settings_of(const PrivateGit& git) {
    std::string text = "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n"
                       "\tautocrlf = false\n";
    if (!git.work_tree.empty()) {
        text += "\tworktree = " + quoted_setting(git.work_tree.string()) + '\n';
    }
    text +=
        fmt::format("[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n[user]\n\tname = {}\n\temail = {}\n{}",
                    quoted_setting(git.author.name), quoted_setting(git.author.email), stand_in_origin);
    if (git.branch.empty()) { // `git submodule update --remote` would refuse the stand-in.
        text += "[protocol \"file\"]\n\tallow = always\n";
    }
    if (git.branch.empty() && !git.base_branch.empty()) {
        text += fmt::format("[branch {}]\n\tremote = origin\n\tmerge = {}\n", quoted_setting(git.base_branch),
                            quoted_setting("refs/heads/" + git.base_branch));
    }
    for (const Submodule& submodule : git.submodules) {
        text += fmt::format("[submodule {}]\n", quoted_setting(submodule.name));
        text += submodule.is_skipped ? "\tupdate = none\n"
                                     : "\tactive = true\n\turl = " + quoted_setting(submodule.url) + '\n';
    }
    // `git lfs install --local` refuses to replace a filter that it finds in this file itself.
    return git.uses_lfs ? text + "[include]\n\tpath = lfs-filter.config\n" : text;
}

} // namespace

void write_private_git(const fs::path& folder, const PrivateGit& git) {
    fs::create_directories(folder / "refs/heads");
    write_file(folder / "HEAD",
               git.branch.empty() ? git.detached + '\n' : "ref: refs/heads/" + git.branch + '\n');
    std::string alternates = git.objects.string() + '\n';
    if (git.uses_lfs) {
        // git-lfs borrows from the folder lfs/ beside each of these, and so finds the mirror's store.
        alternates += (git.objects / "info").string() + '\n';
        write_file(folder / "lfs-filter.config", lfs_filter_settings);
        write_file(folder / "lfs-filter.sh", lfs_filter_script);
    }
    write_file(folder / "objects/info/alternates", alternates);
    write_file(folder / "config", settings_of(git));
    if (!git.base_branch.empty()) {
        write_file(folder / "refs/remotes/origin/HEAD", "ref: refs/remotes/origin/" + git.base_branch + '\n');
    }
    std::string packed;
    for (const auto& [name, id] : git.references) {
        packed.append(id).append(" ").append(name).append("\n");
    }
    write_file(folder / "packed-refs", packed);
    fs::copy_file(git.index, folder / "index");
}

} // namespace loops::git
