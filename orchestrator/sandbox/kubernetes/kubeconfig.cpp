#include "sandbox/kubernetes/kubeconfig.h"

#include "base/base64.h"
#include "base/json.h"
#include "base/secrets.h"
#include "sandbox/url.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

namespace loops::sandbox {
namespace {

/// A mapping in a kubeconfig. Keys that are missing or null are empty.
struct KubeconfigEntry {
    YAML::Node node;
    fs::path folder; // Its relative paths start here.

    [[nodiscard]] KubeconfigEntry at(const std::string& key) const {
        return {node.IsMap() && node[key] ? node[key] : YAML::Node(), folder};
    }

    [[nodiscard]] std::string text(const std::string& key) const {
        const YAML::Node value = at(key).node;
        if (!value.IsNull() && !value.IsScalar()) {
            throw bad_input(fmt::format("`{}` must be text", key));
        }
        return value.Scalar();
    }

    [[nodiscard]] std::vector<KubeconfigEntry> list(const std::string& key) const {
        const YAML::Node value = at(key).node;
        if (!value.IsNull() && !value.IsSequence()) {
            throw bad_input(fmt::format("`{}` must be a list", key));
        }
        std::vector<KubeconfigEntry> items;
        for (const YAML::Node& item : value) {
            items.push_back({item, folder});
        }
        return items;
    }

    [[nodiscard]] bool is_set(const std::string& key) const {
        const YAML::Node value = at(key).node;
        return value.IsScalar() ? !value.Scalar().empty() : value.size() > 0;
    }

    [[nodiscard]] bool is_true(const std::string& key) const {
        return is_set(key) && at(key).node.as<bool>(true);
    }

    /// An empty one would pass for a credential that was never asked for.
    [[nodiscard]] std::string file(const std::string& key, const KubeconfigReader& read) const {
        std::string content = read(folder / text(key));
        if (trim(content).empty()) {
            throw bad_input(fmt::format("the file that `{}` names is empty", key));
        }
        return content;
    }

    /// What KEY-data holds, or else the file that KEY names.
    [[nodiscard]] std::string pem(const std::string& key, const KubeconfigReader& read) const {
        std::string data = text(key + "-data");
        std::erase_if(data, [](unsigned char letter) { return std::isspace(letter) != 0; });
        if (data.empty()) {
            return text(key).empty() ? "" : file(key, read);
        }
        std::string decoded = from_base64(data);
        if (!contains(decoded, "-----END ")) {
            throw bad_input(
                fmt::format("`{}-data` is not PEM text in base64. `kubectl config view` leaves it out "
                            "unless it is given --raw",
                            key));
        }
        return decoded;
    }

    void refuse(const Strings& keys, const std::string& cure) const {
        for (const std::string& key : keys) {
            if (is_set(key)) {
                throw bad_input(fmt::format("`{}` is not supported; {}", key, cure));
            }
        }
    }
};

KubeconfigEntry kubeconfig_file(const fs::path& path, const KubeconfigReader& read) {
    try {
        return {YAML::Load(read(path)), fs::absolute(path).parent_path()};
    } catch (const YAML::Exception& error) {
        // The parser's own words may quote a secret.
        throw bad_input(fmt::format("line {} of {} is not YAML or JSON", error.mark.line + 1, path.string()));
    }
}

/// `kind` is "context", "cluster" or "user".
KubeconfigEntry kubeconfig_named(const std::vector<KubeconfigEntry>& files, const std::string& kind,
                                 const std::string& name) {
    Strings others;
    for (const KubeconfigEntry& file : files) {
        for (const KubeconfigEntry& entry : file.list(kind + 's')) {
            if (entry.text("name") == name) {
                return entry.at(kind);
            }
            others.push_back(entry.text("name"));
        }
    }
    const std::string lack = name.empty() ? fmt::format("no {} is chosen", kind)
                                          : fmt::format("there is no {} \"{}\"", kind, one_line(name));
    throw bad_input(others.empty() ? fmt::format("it has no {}s", kind)
                                   : fmt::format("{}; {} one of: {}", lack,
                                                 kind == "context" ? "set `kubernetes.context` to" : "name",
                                                 one_line(join(others, ", "), 600)));
}

std::string kubeconfig_server(const KubeconfigEntry& cluster) {
    std::string server = cluster.text("server");
    if (!contains(server, "://")) {
        server.insert(0, "https://");
    }
    const auto url = parse_url(server);
    if (!url) {
        throw bad_input("the cluster's `server` cannot be used: " + url.error().message());
    }
    if (!url->is_https && !url->is_loopback()) {
        throw bad_input("the cluster's `server` must begin with https://, unless it is on loopback");
    }
    if (cluster.text("tls-server-name") != url->host) {
        cluster.refuse({"tls-server-name"}, "give `server` a name that the server's certificate has");
    }
    if (cluster.is_true("insecure-skip-tls-verify")) {
        cluster.refuse({"insecure-skip-tls-verify"},
                       "give the cluster's `certificate-authority` in its place");
    }
    cluster.refuse({"proxy-url"}, "set `https_proxy` in the daemon's environment in its place");
    return server.substr(0, server.find_last_not_of('/') + 1);
}

/// What a plugin with `provideClusterInfo` is told.
Json kubeconfig_cluster_info(const KubeconfigEntry& cluster, const ClusterAccess& access) {
    Json info{{"server", access.server}};
    if (!access.tls.authority.empty()) {
        info["certificate-authority-data"] = to_base64(access.tls.authority);
    }
    for (const KubeconfigEntry& entry : cluster.list("extensions")) {
        if (entry.text("name") == "client.authentication.k8s.io/exec") {
            const KubeconfigEntry config = entry.at("extension");
            for (const auto& pair : config.node) {
                info["config"][pair.first.Scalar()] = config.text(pair.first.Scalar());
            }
        }
    }
    return info;
}

CredentialPlugin kubeconfig_plugin(const KubeconfigEntry& exec, const KubeconfigEntry& cluster,
                                   const ClusterAccess& access) {
    const std::string command = exec.text("command");
    CredentialPlugin plugin{.argv = {contains(command, "/") ? (exec.folder / command).string() : command},
                            .api_version = exec.text("apiVersion"),
                            .install_hint = exec.text("installHint")};
    if (command.empty()) {
        throw bad_input("`exec` has no `command`");
    }
    if (!one_of(plugin.api_version, "client.authentication.k8s.io/v1",
                "client.authentication.k8s.io/v1beta1")) {
        throw bad_input("the `apiVersion` of `exec` must be client.authentication.k8s.io/v1 or v1beta1; have "
                        "your cloud's tool write the kubeconfig again");
    }
    if (exec.text("interactiveMode") == "Always") {
        throw bad_input(
            "`interactiveMode: Always` needs a terminal, which a daemon lacks; use the token of a "
            "service account");
    }
    for (const KubeconfigEntry& argument : exec.list("args")) {
        plugin.argv.push_back(argument.node.Scalar());
    }
    for (const KubeconfigEntry& variable : exec.list("env")) {
        plugin.env[variable.text("name")] = variable.text("value");
        if (const std::string name = lower(variable.text("name"));
            contains_any(name, {"secret", "password"}) || name.ends_with("token")) {
            remember_secret(variable.text("value"));
        }
    }
    Json spec{{"interactive", false}};
    if (exec.is_true("provideClusterInfo")) {
        spec["cluster"] = kubeconfig_cluster_info(cluster, access);
    }
    plugin.env["KUBERNETES_EXEC_INFO"] =
        json_text({{"apiVersion", plugin.api_version}, {"kind", "ExecCredential"}, {"spec", spec}});
    return plugin;
}

} // namespace

KubeconfigContext read_kubeconfig(const std::vector<fs::path>& paths, std::string context,
                                  const KubeconfigReader& read) {
    std::vector<KubeconfigEntry> files;
    for (const fs::path& path : paths) {
        files.push_back(kubeconfig_file(path, read));
        if (context.empty()) {
            context = files.back().text("current-context");
        }
    }
    const KubeconfigEntry chosen = kubeconfig_named(files, "context", context);
    const KubeconfigEntry cluster = kubeconfig_named(files, "cluster", chosen.text("cluster"));
    const KubeconfigEntry user = chosen.text("user").empty()
                                     ? KubeconfigEntry{}
                                     : kubeconfig_named(files, "user", chosen.text("user"));
    user.refuse({"auth-provider"},
                "have your cloud's tool write the kubeconfig again, with an `exec` plugin");
    user.refuse({"username", "password"}, "use a token or a client certificate");
    user.refuse({"as", "as-uid", "as-groups", "as-user-extra"}, "use that user's own credentials");
    remember_secret(user.text("client-key-data"));

    KubeconfigContext found{
        {.server = kubeconfig_server(cluster),
         .tls = {.authority = cluster.pem("certificate-authority", read),
                 .certificate = user.pem("client-certificate", read),
                 .key = user.pem("client-key", read)},
         .token = user.is_set("tokenFile") ? user.file("tokenFile", read) : user.text("token")}};
    // As in kubectl, credentials that are written down come before a plugin.
    if (user.is_set("exec") && found.access.token.empty() && found.access.tls.certificate.empty()) {
        found.plugin = kubeconfig_plugin(user.at("exec"), cluster, found.access);
    }
    return found;
}

} // namespace loops::sandbox
