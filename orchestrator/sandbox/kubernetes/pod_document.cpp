#include "sandbox/kubernetes/pod_document.h"

#include "base/json.h"
#include "sandbox/docker/container.h"
#include "sandbox/service_plan.h"
#include "sandbox/transfer/pod_side.h"

#include <cmath>
#include <fmt/core.h>

namespace loops::sandbox {
namespace {

// The guest is this machine's, so it needs a node like it.
#ifdef __aarch64__
constexpr const char* node_architecture = "arm64";
#else
constexpr const char* node_architecture = "amd64";
#endif

Json pod_mount(const std::string& part, const fs::path& target, Access access = Access::read_only) {
    return {{"name", "files"},
            {"subPath", part},
            {"mountPath", target.string()},
            {"readOnly", access == Access::read_only}};
}

Json whole_volume(const char* name, const char* target, Access access = Access::read_write) {
    return {{"name", name}, {"mountPath", target}, {"readOnly", access == Access::read_only}};
}

Json guest_mount() { return pod_mount("bin", Places().guest.parent_path()); }

Json amounts(Bytes memory, double cpus, Bytes disk) {
    return {{"memory", std::to_string(memory)},
            {"cpu", fmt::format("{}m", std::llround(cpus * 1000))},
            {"ephemeral-storage", std::to_string(disk)}};
}

/// It has no privileges, and asks for little.
Json plain_container(const std::string& name, const ClusterImage& image, const Strings& command) {
    Json container{{"name", name},
                   {"image", image.reference},
                   {"command", command},
                   {"terminationMessagePolicy", "FallbackToLogsOnError"}};
    container["securityContext"] = {{"runAsUser", unprivileged_user.uid},
                                    {"runAsGroup", unprivileged_user.gid},
                                    {"runAsNonRoot", true},
                                    {"allowPrivilegeEscalation", false},
                                    {"capabilities", {{"drop", Strings{"ALL"}}}}};
    container["resources"] = {{"requests", amounts(32 * mib, 0.01, 0)},
                              {"limits", amounts(512 * mib, 1, gib)}};
    return container;
}

Json node_address() {
    return Json::array(
        {{{"name", node_address_variable}, {"valueFrom", {{"fieldRef", {{"fieldPath", "status.hostIP"}}}}}}});
}

Json init_containers(const PodPlan& plan) {
    Json prepare = plain_container(
        prepare_container, plan.image,
        {"/bin/sh", "-c",
         fmt::format("until [ -e {}/bin/loops-guest ]; do sleep 0.1 || sleep 1; done", pod_root)});
    prepare["volumeMounts"] = Json::array({whole_volume("files", pod_root)});

    Json closing = plain_container(closing_container, plan.image, {Places().guest, "close-network"});
    closing["volumeMounts"] = Json::array({guest_mount()});
    closing["env"] = node_address();
    if (plan.closing == Closing::by_itself) {
        // Only root keeps a capability. This container runs nothing but the guest, and is gone before the
        // agent.
        closing["securityContext"].update({{"runAsUser", 0}, {"runAsNonRoot", false}});
        closing["securityContext"]["capabilities"]["add"] = Strings{"NET_ADMIN"};
    }
    return Json::array({prepare, closing});
}

Json sandbox_spec(const Sandbox& sandbox, const PodPlan& plan) {
    const Places places;
    const Limits& limits = sandbox.limits;
    Json container =
        plain_container(sandbox_container, plan.image, {places.guest, "pod-sandbox", places.control});
    container["workingDir"] = places.workspace.string();
    container["env"] = node_address();
    // The kubelet would evict a pod at its limit on disk, and its work with it. So the daemon holds it to its
    // cap, and the limit leaves room for the history and for a parcel.
    const Bytes most_disk = 3 * limits.disk + 2 * (sandbox.objects.empty() ? 0 : disk_usage(sandbox.objects));
    container["resources"] = {{"requests", amounts(limits.memory, limits.cpus, limits.disk)},
                              {"limits", amounts(limits.memory, limits.cpus, most_disk)}};
    const auto writable = Access::read_write;
    Json& mounts = container["volumeMounts"] = Json::array(
        {pod_mount("workspace", places.workspace, writable), pod_mount("home", places.home, writable),
         pod_mount("task", places.task), pod_mount("out", places.out, writable),
         pod_mount("control", places.control), pod_mount("run", places.run, writable),
         pod_mount("tmp", "/tmp", writable), pod_mount("objects", places.objects), guest_mount(),
         pod_mount("etc/hosts", "/etc/hosts"), pod_mount("etc/passwd", "/etc/passwd"),
         pod_mount("etc/group", "/etc/group"), whole_volume("shm", "/dev/shm")});
    if (!sandbox.agent_dir.empty()) {
        mounts.push_back(pod_mount("agent", places.agent));
    }
    if (!sandbox.services.empty()) {
        mounts.push_back(whole_volume("services", services_place, Access::read_only));
    }
    return container;
}

/// As on Docker, a service has its image's user, and what a stock entrypoint needs to become another.
Json service_security(const Service& service) {
    Json security{{"allowPrivilegeEscalation", false},
                  {"capabilities", {{"drop", Strings{"ALL"}}, {"add", service_capabilities()}}}};
    const Strings ids = service.user.empty() ? Strings{} : split(service.user, ':');
    for (std::size_t at = 0; at < ids.size(); ++at) {
        const std::string id = ids[at] == "root" ? "0" : ids[at];
        if (at > 1 || id.empty() || id.size() > 9 ||
            id.find_first_not_of("0123456789") != std::string::npos) {
            throw bad_input(fmt::format("the service {} has the user \"{}\", and a pod takes only numbers",
                                        service.name, one_line(service.user)));
        }
        security[at == 0 ? "runAsUser" : "runAsGroup"] = std::stoi(id);
    }
    return security;
}

/// Its command and variables may hold secrets, so they come with the files, and not in this document.
Json service_spec(const Sandbox& sandbox, const PodPlan& plan, std::size_t index) {
    const Service& service = sandbox.services[index];
    Json container = plain_container(service_container(index), plan.service_images.at(index),
                                     {Places().guest, "pod-service"});
    container["securityContext"] = service_security(service);
    container["terminationMessagePolicy"] = "File"; // The other would copy its log, unmasked, to the status.
    container["resources"] = {
        {"requests", amounts(memory_of(service), 0.1, 0)},
        {"limits", amounts(memory_of(service), sandbox.limits.cpus, sandbox.limits.disk)}};
    Json& mounts = container["volumeMounts"] = Json::array(
        {guest_mount(), pod_mount("etc/hosts", "/etc/hosts"), whole_volume("services", services_place),
         pod_mount("services/" + service.name, pod_service_place)});
    if (const auto files = sandbox.service_files.find(service.name); files != sandbox.service_files.end()) {
        for (std::size_t at = 0; const ServiceFile& file : files->second) {
            mounts.push_back(pod_mount(service_file_path(service.name, at++), file.path, Access::read_write));
        }
    }
    return container;
}

/// Any one of the terms will do.
Json node_terms(const Strings& choices) {
    const auto is = [](const std::string& key, const std::string& value) {
        return Json{{"key", key}, {"operator", "In"}, {"values", Strings{value}}};
    };
    const Json fitting{{"matchExpressions", Json::array({is("kubernetes.io/arch", node_architecture),
                                                         is("kubernetes.io/os", "linux")})}};
    Json terms = choices.empty() ? Json::array({fitting}) : Json::array();
    for (const std::string& choice : choices) {
        terms.push_back(fitting);
        if (const Strings label = split(choice, '='); label.size() == 2) {
            terms.back()["matchExpressions"].push_back(is(label[0], label[1]));
        } else {
            terms.back()["matchFields"].push_back(is("metadata.name", choice));
        }
    }
    return terms;
}

Json pod_spec(const Sandbox& sandbox, const PodPlan& plan) {
    Json spec{{"restartPolicy", "Never"},
              {"automountServiceAccountToken", false},
              {"enableServiceLinks", false},
              {"hostname", sandbox_host_name},
              {"terminationGracePeriodSeconds", 60},
              {"initContainers", init_containers(plan)}};
    spec["securityContext"]["seccompProfile"]["type"] = "RuntimeDefault";
    spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"] =
        node_terms(sandbox.nodes.empty() ? plan.cluster.nodes : sandbox.nodes);
    const auto in_memory = [](const char* name, Bytes size) {
        return Json{{"name", name},
                    {"emptyDir", {{"medium", "Memory"}, {"sizeLimit", std::to_string(size)}}}};
    };
    spec["volumes"] = Json::array(
        {{{"name", "files"}, {"emptyDir", Json::object()}}, in_memory("shm", sandbox.limits.memory / 2)});
    Json relay = plain_container(relay_container, plan.image, {Places().guest, "hold"});
    relay["volumeMounts"] = Json::array({whole_volume("files", pod_root), guest_mount()});
    spec["containers"] = Json::array({sandbox_spec(sandbox, plan), relay});
    for (std::size_t index = 0; index < sandbox.services.size(); ++index) {
        spec["containers"].push_back(service_spec(sandbox, plan, index));
    }
    if (!sandbox.services.empty()) {
        spec["volumes"].push_back(in_memory("services", mib));
        spec["securityContext"]["sysctls"].push_back(
            {{"name", "net.ipv4.ip_unprivileged_port_start"}, {"value", "0"}});
    }
    if (!plan.runtime_class.empty()) {
        spec["runtimeClassName"] = plan.runtime_class;
    }
    if (!plan.cluster.pull_secret.empty()) {
        spec["imagePullSecrets"].push_back({{"name", plan.cluster.pull_secret}});
    }
    return spec;
}

} // namespace

std::string service_container(std::size_t index) { return fmt::format("service-{}", index); }

std::string service_file_path(const std::string& service, std::size_t index) {
    return fmt::format("services/{}/file-{}", service, index);
}

Json pod_document(const Sandbox& sandbox, const PodPlan& plan) {
    // An image whose id is unknown may be any, so it must match no other run's.
    const auto id_of = [&](const ClusterImage& image) {
        return image.id.empty() ? "unknown-" + sandbox.attempt : image.id;
    };
    Strings ids{id_of(plan.image)};
    std::ranges::transform(plan.service_images, std::back_inserter(ids), id_of);
    Json services = Json::array();
    for (const Service& service : sandbox.services) {
        services.push_back({{"name", service.name}, {"memory", memory_of(service)}});
    }
    Json pod{{"apiVersion", "v1"}, {"kind", "Pod"}, {"spec", pod_spec(sandbox, plan)}};
    pod["metadata"] = {
        {"name", container_name(plan.home_id, sandbox.attempt)},
        {"labels",
         {{home_label, plan.home_id}, {task_label, sandbox.task}, {attempt_label, sandbox.attempt}}},
        {"annotations",
         {{images_annotation, join(ids, " ")},
          {services_annotation, json_text(services)},
          {"cluster-autoscaler.kubernetes.io/safe-to-evict", "false"}}}};
    return pod;
}

std::string pod_layout(const Sandbox& sandbox) {
    Json layout{{"folders", Strings{"workspace", "home", "task/out", "out", "control", "run", "tmp",
                                    "objects", "agent", "bin", "services"}}};
    layout["files"] = {{"etc/hosts", hosts_text(sandbox)},
                       {"etc/passwd", passwd_text(unprivileged_user)},
                       {"etc/group", group_text(unprivileged_user)}};
    for (const Service& service : sandbox.services) {
        layout["folders"].push_back("services/" + service.name);
    }
    for (const auto& [service, files] : sandbox.service_files) {
        for (std::size_t at = 0; at < files.size(); ++at) {
            layout["files"][service_file_path(service, at)] = "";
        }
    }
    return json_text(layout);
}

} // namespace loops::sandbox
