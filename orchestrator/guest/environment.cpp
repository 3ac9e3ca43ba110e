#include "guest/environment.h"

#include "base/script.h"

#include <fmt/core.h>
#include <unistd.h>

namespace loops::guest {
namespace {

fs::path saved_environment_file(const sandbox::Launch& launch) { return launch.places.run / "setup.env"; }

Environment placed(Environment env, const sandbox::Places& places) {
    std::string folder = places.guest.parent_path();
    if (contains(folder, ":")) {
        // PATH cannot hold a colon, so the way leads through the supervisor's working directory.
        folder = fmt::format("/proc/{}/cwd/{}", getpid(),
                             fs::path(folder).lexically_relative(places.control).string());
    }
    std::string& path = env["PATH"];
    if (path.empty()) {
        path = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
    }
    if (!has(split(path, ':'), folder)) {
        path = folder + ':' + path;
    }
    env["PWD"] = places.workspace;
    return env;
}

/// Java reads no proxy variable. The options go first, so that those of the image or the user win.
void add_java_options(Environment& env, int gateway_port) {
    std::string options = fmt::format(
        "-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort={0} -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort={0}",
        gateway_port);
    if (const auto store = env.extract("LOOPS_TRUST_STORE")) {
        options += " -Djavax.net.ssl.trustStoreType=JKS -Djavax.net.ssl.trustStore=" + store.mapped();
    }
    // Maven 3.9 and 3.10 each need to be told to heed them.
    const std::string for_maven = options + " -Daether.connector.http.useSystemProperties=true "
                                            "-Daether.transport.apache.useSystemProperties=true";
    for (const auto& [name, first] :
         {std::pair("MAVEN_OPTS", for_maven), {"GRADLE_OPTS", options}, {"SBT_OPTS", options}}) {
        env[name] = trim(first + ' ' + env[name]);
    }
}

} // namespace

Environment first_environment(const sandbox::Launch& launch, int gateway_port) {
    const std::string gateway = fmt::format("http://127.0.0.1:{}", gateway_port);
    const std::string loopback = "localhost,127.0.0.1,::1";
    Environment env = launch.env;
    env.insert({
        {"CI", "true"},
        {"HOME", launch.places.home},
        {"LOOPS_TASK_DIR", launch.places.task},
        {"LOOPS_RESULT", launch.places.result()},
        {"ANTHROPIC_BASE_URL", gateway},
        {"OPENAI_BASE_URL", gateway + "/v1"},
        {"HTTP_PROXY", gateway},
        {"http_proxy", gateway},
        {"HTTPS_PROXY", gateway},
        {"https_proxy", gateway},
        {"YARN_HTTP_PROXY", gateway},
        {"YARN_HTTPS_PROXY", gateway},
        {"NODE_USE_ENV_PROXY", "1"},
        {"NO_PROXY", loopback},
        {"no_proxy", loopback},
    });
    env.merge(own_environment());
    env.insert(launch.default_env.begin(), launch.default_env.end());
    add_java_options(env, gateway_port);
    if (has(split(env["PATH"], ':'), "/root/.cargo/bin")) {
        env.emplace("RUSTUP_HOME", "/root/.rustup"); // rustup would look in the sandbox's home.
    }
    return placed(std::move(env), launch.places);
}

void route_git_fetches(const sandbox::Launch& launch, int gateway_port) {
    std::string config;
    for (const std::string& entry : launch.fetch_hosts) {
        const std::string host = entry.substr(0, entry.find('/'));
        const std::string path = entry.substr(std::min(host.size() + 1, entry.size()));
        config += fmt::format("[url \"http://127.0.0.1:{}/git/{}/{}\"]\n", gateway_port, host, path);
        for (const char* spelling : {"https://{}/", "http://{}/", "git://{}/", "ssh://git@{}/", "git@{}:"}) {
            config += "\tinsteadOf = " + replace_all(spelling, "{}", host) + path + '\n';
        }
    }
    if (!config.empty()) {
        // The settings go in a file, because libgit2 and older git read none from the environment.
        write_file(launch.places.home / ".gitconfig", config);
    }
}

Strings check_command(const std::string& script) {
    const std::string shell = project_shell();
    return {shell, "-c", strict_script(script, shell).value(), "check"};
}

Strings setup_command(const sandbox::Launch& launch) {
    const std::string save = fmt::format("{} save-env {}", shell_word(launch.places.guest.string()),
                                         shell_word(saved_environment_file(launch).string()));
    const std::string shell = project_shell();
    const std::string script = shell_word(strict_script(launch.setup, shell).value());
    // The trap covers `exit` and `set -e`; the second call covers a script with a trap of its own.
    const auto line =
        fmt::format("trap {} EXIT; eval {}; set -- $?; {}; exit $1", shell_word(save), script, save);
    return {shell, "-c", line, "setup"};
}

void save_environment(const fs::path& file) {
    write_file(file, join(assignments(own_environment()), std::string(1, '\0')));
}

Environment environment_after_setup(const sandbox::Launch& launch, Environment env) {
    const fs::path file = saved_environment_file(launch);
    const auto saved = read_file(file, 8 * mib);
    if (!saved) {
        return env;
    }
    fs::remove(file);
    env.clear();
    for (const std::string& entry : split(*saved, '\0')) {
        const auto equals = entry.find('=');
        const std::string name = entry.substr(0, equals);
        if (equals != std::string::npos && !one_of(name, "_", "SHLVL", "OLDPWD")) {
            env[name] = entry.substr(equals + 1);
        }
    }
    return placed(std::move(env), launch.places);
}

} // namespace loops::guest
