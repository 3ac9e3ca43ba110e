#include "sandbox/kubernetes/credential_plugin.h"

#include "base/json.h"
#include "base/secrets.h"
#include "base/timestamp.h"

#include <fmt/core.h>

namespace loops::sandbox {

PluginCredential run_credential_plugin(const CredentialPlugin& plugin) {
    const std::string name = "the credential plugin " + one_line(plugin.argv.at(0));
    const auto done = run_command({.argv = plugin.argv, .env = plugin.env, .timeout = 30s});
    if (!done) {
        throw bad_input(fmt::format("{}. {}", one_line(done.error().message()),
                                    plugin.install_hint.empty()
                                        ? "Install this credential plugin on the daemon's PATH"
                                        : one_line(plugin.install_hint, 400)));
    }
    // The parser's own error would quote the output, which is secret.
    const Json answer = parse_json(done->out).value_or(Json());
    const Json& status = member(answer, "status");
    PluginCredential credential{.token = text_member(status, "token"),
                                .certificate = text_member(status, "clientCertificateData"),
                                .key = text_member(status, "clientKeyData")};
    remember_secret(credential.token);
    remember_secret(trim(credential.key));
    if (!done->succeeded()) {
        const std::string said = one_line(join(last_lines(trim(masked(done->err)), 3), " "), 400);
        throw Error(fmt::format("{} {}{}. It must work for the daemon's user, with no terminal", name,
                                done->timed_out ? "did not end in time"
                                                : fmt::format("failed with code {}", done->exit_code),
                                said.empty() ? "" : ": " + said),
                    ErrorKind::unavailable);
    }
    if (text_member(answer, "kind") != "ExecCredential" ||
        text_member(answer, "apiVersion") != plugin.api_version) {
        throw bad_input(fmt::format("{} did not print an ExecCredential of {}", name, plugin.api_version));
    }
    if (credential.token.empty() && credential.certificate.empty()) {
        throw bad_input(name + " gave neither a token nor a certificate");
    }
    if (const std::string expiry = text_member(status, "expirationTimestamp"); !expiry.empty()) {
        credential.expiry = parse_timestamp(expiry);
        if (!credential.expiry) {
            throw bad_input(name + " gave an expirationTimestamp that is not a time");
        }
    }
    return credential;
}

} // namespace loops::sandbox
