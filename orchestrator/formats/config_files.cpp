#include "formats/config_files.h"

#include "base/process.h"
#include "base/secrets.h"
#include "base/shipped.h"
#include "formats/config_parts.h"

#include <fmt/core.h>
#include <functional>
#include <set>
#include <unistd.h>

namespace loops::formats {
namespace {

using LayerReader = std::function<void(const Field& top)>;

/// One of the home's files, or a draft in its place.
struct OwnFile {
    fs::path path;
    const Draft* draft = nullptr;
    fs::path namesake; // Another file that differs only in its ending or in letter case.
};
using OwnFiles = std::map<std::string, OwnFile>;

/// The YAML files of one of the home's folders, by their names in lower case with no ending.
OwnFiles yaml_files(const fs::path& folder, const Draft* draft = nullptr) {
    OwnFiles files;
    if (draft != nullptr && draft->path.parent_path() == folder) {
        files[lower(draft->path.stem().string())] = {draft->path, draft};
    }
    if (!fs::exists(folder)) {
        return files;
    }
    for (const fs::path& path : fs::directory_iterator(folder)) {
        const std::string stem = lower(path.stem().string());
        if (!one_of(lower(path.extension().string()), ".yaml", ".yml") || stem.starts_with('.')) {
            continue;
        }
        if (const auto [first, is_new] = files.emplace(stem, OwnFile{path});
            !is_new && first->second.path != path) {
            first->second.namesake = path;
        }
    }
    return files;
}

/// Reads the shipped FOLDER/NAME.yaml, and then the home's own.
void read_layers(const std::string& folder, const std::string& name, const OwnFiles& own_files,
                 const LayerReader& read) {
    const std::string path = fmt::format("{}/{}.yaml", folder, name);
    if (const auto shipped = shipped_file(path)) {
        checked("the built-in " + path, [&] { read(Field(yaml_tree(*shipped))); }).value();
    }
    if (const auto own = own_files.find(name); own != own_files.end()) {
        checked(folder + '/' + own->second.path.filename().string(), [&] {
            const OwnFile& file = own->second;
            (void)role_name(name).value();
            if (!file.namesake.empty()) {
                throw bad_input(file.namesake.filename().string() + " has the same name; keep one of them");
            }
            read(Field(yaml_tree(file.draft != nullptr ? file.draft->text
                                                       : read_file(file.path, max_spec_size).value())));
        }).value();
    }
}

/// The names of what is in a folder, shipped or in the home's `files`.
std::set<std::string> names_in(const std::string& folder, const OwnFiles& files) {
    std::set<std::string> found;
    for (const ShippedFile& file : shipped_files()) {
        if (file.path.starts_with(folder + '/')) {
            found.insert(fs::path(file.path).stem());
        }
    }
    for (const auto& file : files) {
        found.insert(file.first);
    }
    return found;
}

void load_presets(const Home& home, Config& config) {
    const auto files = yaml_files(home.presets());
    for (const std::string& name : names_in("config/agents", files)) {
        if (enum_named<AgentKind>(name).value_or(AgentKind::preset) != AgentKind::preset) {
            throw bad_input(
                fmt::format("config/agents: {} is a kind of agent; give the preset another name", name));
        }
        read_layers("config/agents", name, files,
                    [&](const Field& top) { read_preset(top, config.presets[name]); });
    }
}

void load_roles(const Home& home, const Draft* draft, Config& config) {
    const auto files = yaml_files(home.roles(), draft);
    for (const std::string& name : names_in("roles", files)) {
        Role role{.name = name};
        const auto read = guarded([&] {
            read_layers("roles", name, files, [&](const Field& top) { read_role(top, home, config, role); });
        });
        // A shipped role is not used in place of a broken file of its name, which may have changed its model
        // or limits.
        if (read) {
            config.roles[name] = std::move(role);
        } else {
            config.broken_roles[name] = read.error().message();
        }
    }
}

void load_profiles(const Home& home, Config& config) {
    const auto files = yaml_files(home.profiles());
    for (const std::string& name : names_in("config/profiles", files)) {
        read_layers("config/profiles", name, files,
                    [&](const Field& top) { read_profile(top, config.profiles[name]); });
    }
}

Variables load_dotenv(const Home& home, Strings& warnings) {
    const fs::path path = home.config() / ".env";
    if (!fs::exists(path)) {
        return {};
    }
    if (access(path.c_str(), R_OK) != 0) {
        // Someone in the daemon's group may use the board without seeing the keys.
        warnings.emplace_back("config/.env cannot be read by this user, so its keys are not set");
        return {};
    }
    return checked("config/.env", [&] { return read_dotenv(read_file(path, max_spec_size).value()); })
        .value();
}

bool is_plain_word(std::string_view value) {
    constexpr std::size_t longest_word = 12;
    return value.size() <= longest_word &&
           std::ranges::all_of(value, [](char c) { return c >= 'a' && c <= 'z'; });
}

void remember_secrets(Config& config, const Variables& dotenv) {
    Strings secret_names = config.credential_names();
    const auto add_from = [&](std::string_view text) {
        std::ranges::move(referenced_variables(text), std::back_inserter(secret_names));
    };
    const auto add_env = [&](const auto& owner) {
        std::ranges::for_each(owner.second.env, add_from, &Variables::value_type::second);
    };
    std::ranges::for_each(config.roles, add_env);
    std::ranges::for_each(config.settings.repos, add_env);
    for (const Receiver& receiver : config.settings.notify) {
        add_from(receiver.url);
        // A shell command also names ordinary variables, such as ${HOME}.
        std::ranges::copy_if(referenced_variables(receiver.command), std::back_inserter(secret_names),
                             [&](const std::string& name) { return dotenv.contains(name); });
    }
    for (const std::string& name : std::set(secret_names.begin(), secret_names.end())) {
        const std::string value = config.variable(name);
        remember_secret_variable(name, value);
        if (const auto hidden = dotenv.find(name); hidden != dotenv.end()) {
            remember_secret_variable(name, hidden->second);
        }
        if (can_be_secret(value) && is_plain_word(value)) {
            config.warnings.push_back(fmt::format(
                "the secret {} is a plain word, so that word is masked everywhere, and a file that gains it "
                "is not committed. Give it a random value, or write a value that is no secret straight into "
                "`env`",
                name));
        }
    }
}

void add_role_warnings(const Role& role, Config& config) {
    const auto warn = [&](const std::string& text) {
        config.warnings.push_back(fmt::format("role {}: {}", role.name, text));
    };
    if (std::error_code ignored; !role.dir.empty() && !fs::is_directory(role.dir, ignored)) {
        warn(fmt::format("its dir {} is not a folder", role.dir));
    }
    if (const auto env = config.expand(role.env); !env) {
        warn(env.error().message());
    }
}

/// A variable of the process wins over the file's, unless it is empty.
Variables under_own_environment(Variables dotenv) {
    for (const auto& [name, value] : own_environment()) {
        if (!value.empty() || !dotenv.contains(name)) {
            dotenv[name] = value;
        }
    }
    return dotenv;
}

/// `variables` only decide which model is the default.
Config load_yaml(const Home& home, const Draft* draft, const Variables& variables) {
    Config config;
    config.settings.model.clear();
    const auto files = yaml_files(home.config(), draft);
    read_layers("config", "loops", files,
                [&](const Field& top) { read_settings(top, home, config.settings); });
    if (config.settings.model.empty()) {
        config.settings.model = default_model(config.settings.providers, variables);
    }
    PriceList prices;
    read_layers("config", "prices", files, [&](const Field& top) { prices.read(top); });
    config.prices = prices.prices();
    load_presets(home, config);
    load_roles(home, draft, config);
    load_profiles(home, config);
    return config;
}

} // namespace

fs::path own_file(const fs::path& folder, const std::string& name) {
    const OwnFiles files = yaml_files(folder);
    return files.contains(name) ? files.at(name).path : folder / (name + ".yaml");
}

Config config_as_written(const Home& home, const Draft* draft) {
    Strings warnings;
    const auto dotenv = guarded([&] { return load_dotenv(home, warnings); });
    const Variables variables = under_own_environment(dotenv ? *dotenv : Variables{});
    Config config = load_yaml(home, draft, variables);
    for (const auto& [name, fault] : config.broken_roles) {
        if (draft != nullptr && (draft->path == own_file(home.roles(), name) ||
                                 !load_yaml(home, nullptr, variables).broken_roles.contains(name))) {
            throw bad_input(fault);
        }
    }
    return config;
}

Result<Config> load_config(const Home& home) {
    return guarded([&] {
        Strings warnings;
        const Variables dotenv = load_dotenv(home, warnings);
        const Variables variables = under_own_environment(dotenv);
        Config config = load_yaml(home, nullptr, variables);
        config.variables = variables;
        config.warnings = warnings;
        if (const std::string name = config.variable("LOOPS_RUNTIME"); !name.empty()) {
            const auto runtime = enum_named<RuntimeKind>(name);
            if (!runtime) {
                throw bad_input("LOOPS_RUNTIME must be docker, local or host, not " + one_line(name));
            }
            config.settings.runtime = *runtime;
        }
        remember_secrets(config, dotenv);
        for (const auto& entry : config.roles) {
            add_role_warnings(entry.second, config);
        }
        return config;
    });
}

} // namespace loops::formats
