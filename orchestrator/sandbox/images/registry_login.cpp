#include "sandbox/images/registry_login.h"

#include "base/base64.h"
#include "base/json.h"
#include "base/log.h"
#include "base/process.h"
#include "base/secrets.h"
#include "sandbox/images/image_names.h"

namespace loops::sandbox {
namespace {

constexpr const char* default_registry = "https://index.docker.io/v1/";

Json docker_config() {
    Environment env = own_environment();
    const fs::path folder =
        env["DOCKER_CONFIG"].empty() ? fs::path(env["HOME"]) / ".docker" : fs::path(env["DOCKER_CONFIG"]);
    const auto text = read_file(folder / "config.json", mib);
    auto config = parse_json(text ? *text : "{}");
    if (!config) {
        log_warning((folder / "config.json").string() + " is not JSON, so images are pulled with no login");
    }
    return std::move(config).value_or(Json());
}

/// Older clients wrote a registry as a URL.
std::string host_in(std::string_view key) {
    const auto scheme = key.find("://");
    key.remove_prefix(scheme == std::string_view::npos ? 0 : scheme + 3);
    return lower(key.substr(0, key.find('/')));
}

const Json& entry_for(const Json& entries, const std::string& registry) {
    for (const auto& entry : entries.items()) {
        if (host_in(entry.key()) == host_in(registry)) {
            return member(entries, entry.key());
        }
    }
    return member(entries, registry);
}

Json login_document(const std::string& registry, const std::string& user, const std::string& secret) {
    if (secret.empty()) {
        return {};
    }
    remember_secret(secret);
    return user == "<token>" ? Json{{"serveraddress", registry}, {"identitytoken", secret}}
                             : Json{{"serveraddress", registry}, {"username", user}, {"password", secret}};
}

/// Null if there is none.
Json login_for(const Json& config, const std::string& registry) {
    const Json& own = entry_for(member(config, "credHelpers"), registry);
    const std::string helper = own.is_string() ? own.get<std::string>() : text_member(config, "credsStore");
    if (!helper.empty()) {
        // A helper also fails when it has nothing stored, and a public image needs no login.
        const auto done = run_command({.argv = {"docker-credential-" + helper, "get"}, .input = registry});
        const Json stored = parse_json(done && done->succeeded() ? done->out : "").value_or(Json());
        return login_document(registry, text_member(stored, "Username"), text_member(stored, "Secret"));
    }
    const Json& stored = entry_for(member(config, "auths"), registry);
    if (const std::string token = text_member(stored, "identitytoken"); !token.empty()) {
        return login_document(registry, "<token>", token);
    }
    const std::string pair = from_base64(text_member(stored, "auth"));
    const auto colon = pair.find(':');
    return colon == std::string::npos
               ? Json()
               : login_document(registry, pair.substr(0, colon), pair.substr(colon + 1));
}

Headers login_header(const char* name, const Json& value) {
    // The engine reads the alphabet for URLs.
    return value.is_null()
               ? Headers{}
               : Headers{{name, replace_all(replace_all(to_base64(json_text(value)), "+", "-"), "/", "_")}};
}

} // namespace

std::string registry_of(const std::string& image) {
    const std::string host = host_of_image(image);
    return one_of(host, "", "docker.io", "index.docker.io") ? default_registry : host;
}

Json stored_login(const std::string& image) { return login_for(docker_config(), registry_of(image)); }

Headers pull_login(const std::string& image) { return login_header("X-Registry-Auth", stored_login(image)); }

Headers push_login(const std::string& image) {
    const Json login = stored_login(image);
    // The engine wants the header even where there is no login.
    return login_header("X-Registry-Auth", login.is_null() ? Json::object() : login);
}

Headers build_logins(const Strings& images) {
    const Json config = docker_config();
    Json logins;
    for (const std::string& image : images) {
        if (Json login = login_for(config, registry_of(image)); !login.is_null()) {
            logins[registry_of(image)] = std::move(login);
        }
    }
    return login_header("X-Registry-Config", logins);
}

} // namespace loops::sandbox
