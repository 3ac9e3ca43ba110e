#include "base/json.h"
#include "sandbox/guest_side.h"

namespace loops::sandbox {
namespace {

constexpr const char* launch_file = "launch.json";
constexpr const char* empty_files_file = "empty-files";

constexpr std::array<std::pair<const char*, fs::path Places::*>, 9> place_keys{{
    {"workspace", &Places::workspace},
    {"task", &Places::task},
    {"out", &Places::out},
    {"home", &Places::home},
    {"agent", &Places::agent},
    {"objects", &Places::objects},
    {"control", &Places::control},
    {"run", &Places::run},
    {"guest", &Places::guest},
}};

/// A whole number from zero to `most`, else nothing.
std::optional<std::int64_t> count_member(const Json& object, std::string_view key, std::uint64_t most) {
    const Json& value = member(object, key);
    if (!value.is_number_unsigned() || value.get<std::uint64_t>() > most) {
        return std::nullopt;
    }
    return value.get<std::int64_t>();
}

} // namespace

void make_parts(const Folder& folder) {
    // task/out is the mount point for out/, which cannot be made once task/ is read-only.
    for (const fs::path& part : {folder.workspace(), folder.home(), folder.task() / "out", folder.out(),
                                 folder.control(), folder.run()}) {
        fs::create_directories(part);
    }
}

void write_launch(const Folder& folder, const Launch& launch) {
    make_parts(folder);
    Json json;
    json["setup"] = launch.setup;
    json["setup_failure_is_told"] = launch.setup_failure == SetupFailure::is_told_to_the_agent;
    if (launch.setup_timeout) {
        json["setup_timeout_ms"] = launch.setup_timeout->count();
    }
    json["command"] = launch.command;
    json["check"] = launch.check;
    json["fetch_hosts"] = launch.fetch_hosts;
    json["stdin"] = launch.stdin_file;
    json["env"] = launch.env;
    json["default_env"] = launch.default_env;
    json["secrets"] = launch.secrets;
    json["winds_down"] = launch.winds_down;
    json["has_own_cgroup"] = launch.has_own_cgroup;
    json["final_events"] = launch.final_events;
    json["timeout_ms"] = launch.limits.timeout.count();
    json["idle_ms"] = launch.limits.idle.count();
    json["grace_ms"] = launch.limits.grace.count();
    json["log_bytes"] = launch.limits.log;
    for (const Service& service : launch.services) {
        Json entry{{"name", service.name}, {"aliases", service.aliases}};
        for (const auto& [outer, inner] : service.ports) {
            entry["ports"].push_back(Json::array({outer, inner}));
        }
        json["services"].push_back(entry);
    }
    for (const auto& [key, place] : place_keys) {
        json["places"][key] = (launch.places.*place).string();
    }
    // After a power cut, this file may be the only record of which secrets have to be masked.
    const Durability durability = launch.secrets.empty() ? Durability::cached : Durability::synced;
    write_file(folder.control() / launch_file, json_text(json), durability);
}

bool has_launch(const Folder& folder) { return fs::exists(folder.control() / launch_file); }

Launch read_launch(const fs::path& control) {
    const Json json = parse_json(read_file(control / launch_file).value()).value();
    Launch launch;
    launch.setup = text_member(json, "setup");
    if (json.at("setup_failure_is_told").get<bool>()) {
        launch.setup_failure = SetupFailure::is_told_to_the_agent;
    }
    if (json.contains("setup_timeout_ms")) {
        launch.setup_timeout = Duration(json.at("setup_timeout_ms").get<std::int64_t>());
    }
    json.at("command").get_to(launch.command);
    launch.check = text_member(json, "check");
    launch.fetch_hosts = json.value("fetch_hosts", Strings{});
    launch.stdin_file = text_member(json, "stdin");
    json.at("env").get_to(launch.env);
    launch.default_env = json.value("default_env", Variables{});
    json.at("secrets").get_to(launch.secrets);
    launch.winds_down = json.value("winds_down", false);
    launch.has_own_cgroup = json.value("has_own_cgroup", false);
    launch.final_events = json.value("final_events", launch.final_events);
    launch.limits.timeout = Duration(json.at("timeout_ms").get<std::int64_t>());
    launch.limits.idle = Duration(json.at("idle_ms").get<std::int64_t>());
    launch.limits.grace = Duration(json.at("grace_ms").get<std::int64_t>());
    json.at("log_bytes").get_to(launch.limits.log);
    for (const Json& entry : member(json, "services")) {
        Service& service = launch.services.emplace_back(Service{.name = text_member(entry, "name")});
        entry.at("aliases").get_to(service.aliases);
        for (const Json& port : member(entry, "ports")) {
            service.ports.push_back({port.at(0).get<int>(), port.at(1).get<int>()});
        }
    }
    for (const auto& [key, place] : place_keys) {
        launch.places.*place = text_member(json.at("places"), key);
    }
    return launch;
}

void write_exit_record(const fs::path& run, const ExitRecord& record) {
    Json json;
    json["ending"] = name_of(record.ending);
    json["exit_code"] = record.exit_code;
    json["detail"] = record.detail;
    json["service"] = record.service;
    json["finished_at_ms"] = record.finished_at.time_since_epoch().count();
    json["setup_took_ms"] = record.setup_took.count();
    json["peak_memory"] = record.peak_memory;
    json["out_of_memory"] = record.out_of_memory;
    if (record.least_free) {
        json["least_free"] = *record.least_free;
    }
    write_file(run / exit_file, json_text(json));
}

std::optional<ExitRecord> read_exit_record(const Folder& folder) {
    const auto json = parse_json(read_file(folder.run() / exit_file, 64 * kib, Links::refuse).value_or(""));
    if (!json) {
        return std::nullopt;
    }
    constexpr std::uint64_t most = 1ULL << 43; // So many milliseconds still fit the clock's nanoseconds.
    const auto ending = enum_named<Ending>(text_member(*json, "ending"));
    const auto exit_code = count_member(*json, "exit_code", 255);
    const auto finished_at = count_member(*json, "finished_at_ms", most);
    if (!ending || !exit_code || !finished_at) {
        return std::nullopt;
    }
    return ExitRecord{
        .ending = *ending,
        .exit_code = static_cast<int>(*exit_code),
        .detail = one_line(text_member(*json, "detail"), 500),
        .finished_at = Time(Duration(*finished_at)),
        .setup_took = Duration(count_member(*json, "setup_took_ms", most).value_or(0)),
        .peak_memory = static_cast<Bytes>(count_member(*json, "peak_memory", most).value_or(0)),
        .out_of_memory = member(*json, "out_of_memory") == true,
        .least_free = count_member(*json, "least_free", most),
        .service = text_member(*json, "service"),
    };
}

void write_empty_files(const fs::path& run, const Strings& paths) {
    write_file(run / empty_files_file, join(paths, std::string(1, '\0')));
}

std::set<std::string> read_empty_files(const Folder& folder) {
    const auto text = read_file(folder.run() / empty_files_file, 16 * mib, Links::refuse);
    if (!text || std::ranges::count(*text, '\0') > 1'000'000) {
        return {};
    }
    const Strings paths = split(*text, '\0');
    return {paths.begin(), paths.end()};
}

Strings launched_secrets(const Folder& folder) {
    return guarded([&] { return read_launch(folder.control()).secrets; }).value_or({});
}

void write_result(const fs::path& path, std::string_view status, std::string_view summary,
                  std::string_view changed_checks, std::string_view commit_message) {
    Json result{{"status", status}, {"summary", summary}};
    if (!changed_checks.empty()) {
        result["changed_checks"] = changed_checks;
    }
    if (!commit_message.empty()) {
        result["commit_message"] = commit_message;
    }
    write_file(path, json_text(result) + '\n');
}

} // namespace loops::sandbox
