#include "sandbox/kubernetes/credentials.h"

#include "base/base64.h"
#include "base/json.h"
#include "base/secrets.h"
#include "says.h"
#include "scratch.h"

#include <fmt/core.h>

namespace loops::sandbox {
namespace {

std::string test_pem(const std::string& kind) {
    return fmt::format("-----BEGIN {0}-----\n{1}\n-----END {0}-----\n", kind, to_base64(kind));
}

/// The arguments are the insides of YAML mappings on one line.
std::string test_kubeconfig(const std::string& user,
                            const std::string& cluster = "server: https://one.test") {
    return fmt::format("current-context: one\ncontexts: [{{name: one, context: {{cluster: c, user: u}}}}]\n"
                       "clusters: [{{name: c, cluster: {{{}}}}}]\nusers: [{{name: u, user: {{{}}}}}]\n",
                       cluster, user);
}

struct KubeHome {
    Credentials open() { return {settings, env, scratch.path / "account"}; }
    Result<ClusterAccess> access() {
        return guarded([&] { return open().current(); });
    }

    /// A plugin that counts its runs in `$n`.
    void use_plugin(const std::string& script, const std::string& keys = "") const {
        const fs::path program = file.parent_path() / "bin/plugin";
        write_file(program, "#!/bin/sh\necho >>\"$0.runs\"; n=$(wc -l <\"$0.runs\")\n" + script);
        fs::permissions(program, fs::perms::owner_all);
        write_file(file, test_kubeconfig("exec: {apiVersion: client.authentication.k8s.io/v1beta1, "
                                         "command: ./bin/plugin, " +
                                         keys + '}'));
    }

    Scratch scratch;
    fs::path file = scratch.path / ".kube/config";
    Cluster settings;
    Environment env{{"HOME", scratch.path}};
};

std::string plugin_printing(const Json& status) {
    return fmt::format("cat <<END\n{}\nEND\n",
                       json_text({{"apiVersion", "client.authentication.k8s.io/v1beta1"},
                                  {"kind", "ExecCredential"},
                                  {"status", status}}));
}

} // namespace

TEST_CASE("a kubeconfig is read as k3s writes it") {
    KubeHome home;
    write_file(home.file, fmt::format(R"(apiVersion: v1
clusters:
- cluster:
    certificate-authority-data: {}
    insecure-skip-tls-verify: false
    server: https://127.0.0.1:6443/
  name: default
contexts:
- context:
    cluster: default
    user: default
  name: default
current-context: default
kind: Config
preferences: {{}}
users:
- name: default
  user:
    as-user-extra: {{}}
    client-certificate-data: {}
    client-key-data: {}
)",
                                      to_base64(test_pem("AUTHORITY")), to_base64(test_pem("CERTIFICATE")),
                                      to_base64(test_pem("KEY"))));
    const auto [server, tls, token] = home.access().value();
    CHECK(Strings{server, tls.authority, tls.certificate, tls.key, token} ==
          Strings{"https://127.0.0.1:6443", test_pem("AUTHORITY"), test_pem("CERTIFICATE"), test_pem("KEY"),
                  ""});
    CHECK(masked(tls.key + to_base64(tls.key)) == "[secret]\n[secret]");
}

TEST_CASE(
    "credentials come from the setting, the variable, the service account and the home, in that order") {
    KubeHome home;
    check_says(home.access(), ".kube/config: there is no such file. Set `kubernetes.kubeconfig`");
    write_file(home.file, test_kubeconfig("token: from-home"));
    home.env["KUBERNETES_SERVICE_HOST"] = "fd00::1";
    home.env["KUBERNETES_SERVICE_PORT"] = "6443";
    CHECK(home.access()->token == "from-home");

    write_file(home.scratch.path / "account/token", "from-account");
    write_file(home.scratch.path / "account/ca.crt", test_pem("AUTHORITY"));
    Credentials in_pod = home.open();
    CHECK(in_pod.current().server == "https://[fd00::1]:6443");
    CHECK(in_pod.current().tls.authority == test_pem("AUTHORITY"));
    write_file(home.scratch.path / "account/token", "from-rotated");
    CHECK(in_pod.current().token == "from-rotated");
    CHECK(masked("from-account from-rotated") == "[secret] [secret]");

    home.env["KUBECONFIG"] = home.scratch.path / "listed";
    write_file(home.env["KUBECONFIG"], test_kubeconfig("token: from-variable"));
    CHECK(home.access()->token == "from-variable");
    home.settings.kubeconfig = home.scratch.path / "a:b";
    check_says(home.access(), "a:b: there is no such file");
    write_file(home.settings.kubeconfig, test_kubeconfig("token: from-setting"));
    CHECK(home.access()->token == "from-setting");
}

TEST_CASE("listed kubeconfigs are merged, each with its own folder, and their files are watched") {
    KubeHome home;
    const fs::path other = home.scratch.path / "other";
    write_file(home.file,
               test_kubeconfig("token: first-token", "server: one.test:6443, certificate-authority: ca"));
    write_file(home.file.parent_path() / "ca", test_pem("AUTHORITY"));
    write_file(other / "config", R"({"current-context": "two", "clusters": null,
	"contexts": [{"name": "two", "context": {"cluster": "c", "user": "v"}}],
	"users": [{"name": "u", "user": {"token": "hidden"}}, {"name": "v", "user": {"tokenFile": "token"}}]})");
    home.env["KUBECONFIG"] = fmt::format(":{0}/missing:{1}:{0}/config", other.string(), home.file.string());
    CHECK(home.access()->token == "first-token");
    home.settings.context = "three";
    check_says(home.access(), "no context \"three\"; set `kubernetes.context` to one of: one, two");

    home.settings.context = "two";
    Credentials credentials = home.open();
    check_says(guarded([&] { return credentials.current(); }), "other/token");
    write_file(other / "token", "second-token\n");
    const ClusterAccess access = credentials.current();
    CHECK(Strings{access.server, access.tls.authority, access.token} ==
          Strings{"https://one.test:6443", test_pem("AUTHORITY"), "second-token"});
}

TEST_CASE("what a kubeconfig cannot mean here is refused, with no secret in the error") {
    KubeHome home;
    const std::string key = "client-key-data: " + to_base64(test_pem("ENCRYPTED PRIVATE KEY"));
    const std::string exec = "exec: {apiVersion: client.authentication.k8s.io/v1, command: ";
    for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
             {test_kubeconfig("", "server: a, insecure-skip-tls-verify: true"),
              "`insecure-skip-tls-verify` is not"},
             {test_kubeconfig("", "server: a, tls-server-name: b"), "`tls-server-name` is not"},
             {test_kubeconfig("", "server: a, proxy-url: 'http://u:hush@b'"), "`proxy-url` is not"},
             {test_kubeconfig("", "server: 'http://one.test'"), "must begin with https://"},
             {test_kubeconfig("", "server: 'https://u:hush@one.test'"), "has a login in it"},
             {test_kubeconfig("", ""), "`server` cannot be used"},
             {test_kubeconfig("", "server: a, certificate-authority-data: DATA+OMITTED"), "--raw"},
             {test_kubeconfig("", "server: a, certificate-authority: config"), "not in PEM form"},
             {test_kubeconfig("auth-provider: {name: gcp}"), "`auth-provider` is not"},
             {test_kubeconfig("username: a, password: hush"), "`username` is not"},
             {test_kubeconfig("token: hush, as: no"), "`as` is not"},
             {test_kubeconfig("token: \"hush\\nX: y\""), "a line break"},
             {test_kubeconfig("token: [hush]"), "`token` must be text"},
             {test_kubeconfig(key), "must be given together"},
             {test_kubeconfig(key + ", client-certificate-data: " + to_base64(test_pem("A"))), "passphrase"},
             {test_kubeconfig("exec: {command: a, apiVersion: v1alpha1}"), "`apiVersion` of `exec`"},
             {test_kubeconfig(exec + "a, interactiveMode: Always}"), "needs a terminal"},
             {test_kubeconfig(exec + "./missing, installHint: Get it.}"), "Get it."},
             {test_kubeconfig("token: *hush"), "line 4 of"},
             {"contexts: [{name: a}]", "no context is chosen"},
             {"contexts: hush", "`contexts` must be a list"},
             {"hush", "it has no contexts"},
             {"", "it has no contexts"}}) {
        write_file(home.file, text);
        const auto access = home.access();
        check_says(access, words);
        CHECK((!access && !contains(access.error().message(), "hush")));
    }
}

TEST_CASE("a plugin is run again only when its token expires or is refused") {
    KubeHome home;
    const auto tokens = [&](const Json& expiry) {
        fs::remove(home.file.parent_path() / "bin/plugin.runs");
        home.use_plugin(plugin_printing({{"token", "$1-$REGION-$n"}, {"expirationTimestamp", expiry}}),
                        "args: [get], env: [{name: REGION, value: north}]");
        Credentials credentials = home.open();
        Strings seen{credentials.current().token, credentials.current().token};
        credentials.forget();
        return join(seen, " ") + ' ' + credentials.current().token;
    };
    CHECK(tokens(nullptr) == "get-north-1 get-north-1 get-north-2");
    CHECK(tokens(iso_time(wall_time() + 1h)) == "get-north-1 get-north-1 get-north-2");
    CHECK(tokens(iso_time(wall_time() - 1s)) == "get-north-1 get-north-2 get-north-3");
    CHECK(masked("get-north-3") == "[secret]");
}

TEST_CASE("a plugin is told of its cluster, and may give a certificate") {
    KubeHome home;
    home.use_plugin(
        "echo \"$KUBERNETES_EXEC_INFO\" >\"$0.told\"\n" +
            plugin_printing({{"clientCertificateData", test_pem("A")}, {"clientKeyData", test_pem("B")}}),
        "args: null, env: null, interactiveMode: IfAvailable, provideClusterInfo: true");
    const TlsFiles tls = home.access()->tls;
    CHECK(Strings{tls.certificate, tls.key} == Strings{test_pem("A"), test_pem("B")});
    CHECK(json_text(parse_json(*read_file(home.file.parent_path() / "bin/plugin.told"))->at("spec")) ==
          R"({"interactive":false,"cluster":{"server":"https://one.test"}})");
}

TEST_CASE("a plugin's failure is told in its own words, but never its output") {
    KubeHome home;
    home.use_plugin(plugin_printing({{"token", "plugin-token"}}) +
                    "echo log in again, plugin-token >&2; exit 3");
    check_says(home.access(), "failed with code 3: log in again, [secret]");
    CHECK(home.access().error().can_pass());
    home.use_plugin("echo hush");
    CHECK(home.access().error().message().ends_with(
        "an ExecCredential of client.authentication.k8s.io/v1beta1"));
    home.use_plugin(plugin_printing(Json::object()));
    check_says(home.access(), "neither a token nor a certificate");
    home.use_plugin(plugin_printing({{"token", "t"}, {"expirationTimestamp", "soon"}}));
    check_says(home.access(), "not a time");
}

} // namespace loops::sandbox
