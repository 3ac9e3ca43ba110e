#include "formats/compose_entries.h"

#include "formats/service_keys.h"

#include <fmt/core.h>

namespace loops::formats {
namespace {

/// The items of a list, or the keys of an object.
Strings listed_names(const Field& field) {
    Strings names;
    for (const Node& item : field.node().items) {
        names.push_back(lower(field.node().kind == Node::Kind::list ? item.text : item.key));
    }
    return names;
}

template <typename T> T value_at(const Field& field, Result<T> result) {
    if (!result) {
        throw field.fault(result.error().message());
    }
    return std::move(*result);
}

std::vector<Field> listed(Keys& keys, const std::string& key) {
    const Field* field = keys.given(key);
    return field == nullptr ? std::vector<Field>{} : field->items();
}

} // namespace

std::string ComposeEntries::text(const Field& field) {
    const std::string written = field.scalar();
    return value_at(field, guarded([&] { return variables_.filled(written); }));
}

Strings ComposeEntries::words(const Field& field) {
    if (field.node().kind != Node::Kind::list) {
        return value_at(field, command_words(text(field)));
    }
    Strings found;
    for (const Field& item : field.items()) {
        found.push_back(text(item));
    }
    return found;
}

Variables ComposeEntries::bind_mounts(Keys& keys) {
    Variables mounts;
    for (const Field& item : listed(keys, "volumes")) {
        Strings parts;
        if (item.node().kind == Node::Kind::object) {
            Keys volume(item);
            const std::string source = text(volume.section("source"));
            const bool is_bare = text(volume.section("type")) == "bind" && source.find_first_of("/~") != 0;
            parts = {(is_bare ? "./" : "") + source, text(volume.section("target"))};
        } else {
            parts = split(text(item), ':');
        }
        if (parts.size() > 1 && parts[0].find_first_of("./~") == 0 && parts[1].starts_with('/')) {
            const auto normal = [](const fs::path& path) { return (path / "").lexically_normal(); };
            const fs::path source = normal(parts[0]);
            mounts[normal(parts[1]).parent_path()] = source.has_filename() ? source : source.parent_path();
        }
    }
    return mounts;
}

void ComposeEntries::read_environment(Keys& keys, Service& service) {
    for (const Field& item : listed(keys, "env_file")) {
        const std::string path =
            text(item.node().kind == Node::Kind::object ? Keys(item).section("path") : item);
        auto found = value_at(item, guarded([&] { return variables_.env_file(path); }));
        if (!found) {
            note(service, "its env_file " + one_line(path) + " is not in the repository");
            continue;
        }
        found->merge(service.env);
        service.env = std::move(*found);
    }
    const Field environment = keys.section("environment");
    const bool is_list = environment.node().kind == Node::Kind::list;
    for (const Field& item : is_list ? environment.items() : environment.members()) {
        const bool is_bare = item.node().kind == Node::Kind::null;
        const std::string line = is_list ? text(item) : item.node().key + (is_bare ? "" : '=' + text(item));
        const std::string name = line.substr(0, line.find('='));
        const auto value = name == line ? variables_.value(name) : line.substr(name.size() + 1);
        if (value && !name.empty()) {
            service.env[name] = *value;
        }
    }
}

void ComposeEntries::read_ports(Keys& keys, Service& service) {
    for (const Field& item : listed(keys, "ports")) {
        std::string written;
        if (item.node().kind == Node::Kind::object) {
            Keys port(item);
            written = text(port.section("published")) + ':' + text(port.section("target")) +
                      (text(port.section("protocol")) == "udp" ? "/udp" : "");
        } else {
            written = text(item);
        }
        if (const auto ports = published_ports(written)) {
            service.ports.insert(service.ports.end(), ports->begin(), ports->end());
        } else {
            note(service, ports.error().message());
        }
    }
}

void ComposeEntries::read_aliases(Keys& keys, Service& service) {
    std::vector<Field> names{keys.section("container_name"), keys.section("hostname")};
    if (const Field networks = keys.section("networks"); networks.node().kind == Node::Kind::object) {
        for (const Field& network : networks.members()) {
            Keys own(network);
            std::ranges::copy(listed(own, "aliases"), std::back_inserter(names));
        }
    }
    for (const Field& field : names) {
        const auto name = service_name(text(field));
        if (name && *name != service.name && !has(service.aliases, *name)) {
            service.aliases.push_back(*name);
        }
    }
}

void ComposeEntries::read_memory(Keys& keys, Service& service) {
    const Field resources = Keys(keys.section("deploy")).section("resources");
    for (const Field& field :
         {keys.section("mem_limit"), Keys(Keys(resources).section("limits")).section("memory")}) {
        // A bare number counts bytes, and zero is for no limit.
        if (const std::string size = text(field); !one_of(size, "", "0")) {
            const bool is_bare = size.find_first_not_of("0123456789") == std::string::npos;
            const auto bytes =
                parse_size(head(size, 100)).value_or(is_bare && size.size() < 14 ? std::stoull(size) : 0);
            if (bytes < 6 * mib) {
                throw field.fault("expected a size of 6m or more, like 512m");
            }
            service.memory = bytes;
        }
    }
}

/// Compose's `secrets` and `configs` are files that the top of the file names.
void ComposeEntries::read_named_files(Keys& keys, Keys& top, Service& service) {
    for (const auto& [kind, folder] : {std::pair("secrets", "/run/secrets"), {"configs", "/"}}) {
        Keys defined(top.section(kind));
        for (const Field& item : listed(keys, kind)) {
            const bool is_long = item.node().kind == Node::Kind::object;
            const std::string name = text(is_long ? Keys(item).section("source") : item);
            const std::string target = is_long ? text(Keys(item).section("target")) : "";
            const fs::path file = text(Keys(defined.section(lower(name))).section("file"));
            if (file.empty() || file.is_absolute()) {
                note(service,
                     fmt::format("{} in `{}` is not a file of the repository", one_line(name, 80), kind));
            } else {
                const fs::path place = fs::path(folder) / (target.empty() ? name : target);
                service.files[place.lexically_normal()] = file.lexically_normal();
            }
        }
    }
}

Service ComposeEntries::read_service(const Field& entry, Keys& top) {
    Keys keys(entry);
    const Field image = keys.section("image");
    Service service{.name = entry.key(service_name),
                    .image = value_at(image, image_name(text(image))),
                    .command = words(keys.section("command")),
                    .depends_on = listed_names(keys.section("depends_on")),
                    .user = text(keys.section("user"))};
    if (const Field* field = keys.written("entrypoint"); field && field->node().kind != Node::Kind::null) {
        service.entrypoint = words(*field);
    }
    read_environment(keys, service);
    read_ports(keys, service);
    read_aliases(keys, service);
    read_memory(keys, service);
    read_named_files(keys, top, service);
    Keys health(keys.section("healthcheck"));
    if (lower(text(health.section("disable"))) == "true") {
        service.healthcheck = {"NONE"};
    } else if (const Field* test = health.given("test")) {
        service.healthcheck =
            test->node().kind == Node::Kind::list ? words(*test) : Strings{"CMD-SHELL", text(*test)};
    }
    for (const auto& [target, source] : bind_mounts(keys)) {
        if (source.find_first_of("/~") == 0) {
            note(service, "the host's " + one_line(source) + " is not mounted");
        } else {
            service.files[target] = source;
        }
    }
    for (const char* key : {"privileged", "cap_add", "devices", "network_mode", "pid", "security_opt",
                            "volumes_from", "working_dir"}) {
        if (keys.given(key) != nullptr) {
            note(service, fmt::format("`{}` is ignored", key));
        }
    }
    return service;
}

void ComposeEntries::note(const Service& service, const std::string& words) {
    notes_.push_back(service.name + ": " + words);
}

} // namespace loops::formats
