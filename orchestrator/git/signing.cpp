#include "git/signing.h"

#include "base/process.h"
#include "git/handles.h"

#include <fmt/core.h>

namespace loops::git {

std::string sign(const Settings& settings, const std::string& content) {
    const std::string& key = settings.signing_key;
    const Strings argv =
        settings.signing_format == SigningFormat::ssh
            ? Strings{"ssh-keygen", "-Y", "sign", "-n", "git", "-f", key}
            : Strings{"gpg",          "--batch", "--pinentry-mode=error", "--detach-sign", "--armor",
                      "--local-user", key};
    const auto done =
        run_command({.argv = argv, .env = {{"SSH_ASKPASS_REQUIRE", "never"}}, .input = content});
    if (!done || !done->succeeded() || done->out.empty()) {
        throw Error(
            fmt::format("cannot sign with git.signing_key: {}. The daemon's user must be able to use the "
                        "key with no passphrase, or through an agent",
                        done ? one_line(done->err, 300) : done.error().message()));
    }
    return std::string(trim(done->out));
}

CommitId write_public_commit(const Repository& repository, Commit commit, const Settings& settings,
                             Time time) {
    if (settings.sign_off) {
        commit.message +=
            fmt::format("{}Signed-off-by: {} <{}>\n", contains(commit.message, "\n\n") ? "" : "\n",
                        settings.author.name, settings.author.email);
    }
    CommitId plain = repository.write_commit(commit, settings.author, time);
    if (settings.signing_key.empty()) {
        return plain;
    }
    const CommitPtr written = load_commit(repository, plain);
    const std::string content =
        fmt::format("{}\n{}", git_commit_raw_header(written.get()), git_commit_message_raw(written.get()));
    git_oid oid{};
    check(git_commit_create_with_signature(&oid, raw(repository), content.c_str(),
                                           sign(settings, content).c_str(), nullptr),
          "write a signed commit");
    sync_folder(fs::path(git_repository_path(raw(repository))) / "objects");
    return CommitId(hex(oid));
}

} // namespace loops::git
