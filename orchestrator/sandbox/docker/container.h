#pragma once

// What the containers of sandboxes and of services have in common.

#include "sandbox/docker/traits.h"

namespace loops::sandbox {

constexpr const char* home_label = "agent-loops.home";
constexpr const char* task_label = "agent-loops.task";
constexpr const char* attempt_label = "agent-loops.attempt";
constexpr const char* service_label = "agent-loops.service";
/// On a sandbox: the names of its services, whatever the settings have come to say.
constexpr const char* services_label = "agent-loops.services";

constexpr int http_not_modified = 304;
constexpr int http_not_found = 404;
constexpr int http_conflict = 409;

/// What all of one home's containers on one engine are made with.
struct ContainerSetup {
    std::string home_id;
    EngineTraits traits;
    std::string oci_runtime;
    fs::path guest;
};

/// Of a sandbox, and of the volume that it shares with its services.
std::string container_name(const std::string& home_id, const AttemptId& attempt);

/// Most of the body of a create call: it runs loops-guest, capped, with no network and no privileges.
Json closed_container(const Sandbox& sandbox, const ContainerSetup& setup, const Limits& limits,
                      const std::vector<Mount>& mounts);

enum class Access : std::uint8_t { read_only, read_write };

/// Gives such a container the folder in which the attempt's services offer their ports.
void join_services(Json& container, const Sandbox& sandbox, const std::string& home_id, Access access);

/// The body of the create call for a sandbox.
std::string container_document(const Sandbox& sandbox, const ContainerSetup& setup, const std::string& image,
                               const std::vector<Mount>& mounts);

/// `name` must be URL-encoded. The status is `http_conflict` if it is taken, on every engine.
HttpReply create_container(Engine& engine, const EngineTraits& traits, const std::string& name,
                           const std::string& document, const std::stop_token& stop = {});

/// Null if there is no such container.
Json inspect_container(Engine& engine, const std::string& path, const std::string& query = "");
std::string status_of(const Json& container);
/// Of a container that was inspected with its size.
Bytes layer_size_of(const Json& container);

/// With its own volumes. One that is missing is fine.
void remove_container(Engine& engine, const std::string& path);

/// The query that lists only what has all of these labels.
std::string label_filter(const Variables& labels);

} // namespace loops::sandbox
