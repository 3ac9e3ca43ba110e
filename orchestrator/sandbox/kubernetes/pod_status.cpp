#include "sandbox/kubernetes/pod_status.h"

#include "base/json.h"
#include "sandbox/kubernetes/pod_document.h"

#include <fmt/core.h>

namespace loops::sandbox {
namespace {

using Stage = PodProgress::Stage;

const Json& entry_with(const Json& list, std::string_view key, std::string_view value) {
    const auto found =
        std::ranges::find_if(list, [&](const Json& each) { return text_member(each, key) == value; });
    return found == list.end() ? member(list, "") : *found;
}

const Json& condition_of(const Json& pod, std::string_view type) {
    return entry_with(member(member(pod, "status"), "conditions"), "type", type);
}

const Json& state_of(const Json& pod, const std::string& container) {
    const bool is_init = one_of(container, prepare_container, closing_container);
    const Json& all = member(member(pod, "status"), is_init ? "initContainerStatuses" : "containerStatuses");
    return member(entry_with(all, "name", container), "state");
}

std::string words_of(const Json& thing) {
    const std::string message = one_line(text_member(thing, "message"), 500);
    return message.empty() ? text_member(thing, "reason") : message;
}

/// Empty while the container may yet begin, and once it runs or has done its part.
std::optional<PodProgress> trouble_in(const Json& pod, const Json& container) {
    const std::string name = text_member(container, "name");
    const Json& waiting = member(state_of(pod, name), "waiting");
    const std::string reason = text_member(waiting, "reason");
    if (contains(reason, "Image") || reason == "RegistryUnavailable") {
        return PodProgress{Stage::unfit, fmt::format("its node cannot pull the image {}: {}",
                                                     text_member(container, "image"), words_of(waiting))};
    }
    if (reason.ends_with("Error")) {
        return PodProgress{Stage::unfit,
                           fmt::format("its container {} cannot be made: {}", name, words_of(waiting))};
    }
    const auto end = end_of(pod, name);
    if (!end || (end->exit_code == 0 && one_of(name, prepare_container, closing_container))) {
        return std::nullopt;
    }
    if (name == closing_container && end->exit_code == guest_failure_code) {
        return PodProgress{
            Stage::unfit,
            fmt::format("its pod's network is open ({}). Let the namespace's pods have NET_ADMIN, so "
                        "that they close it themselves, or apply the shipped NetworkPolicy with a "
                        "network plugin that enforces it; see docs/kubernetes.md",
                        end->message)};
    }
    return PodProgress{Stage::unfit, fmt::format("its container {} ended with code {}: {}", name,
                                                 end->exit_code, end->message)};
}

} // namespace

PodProgress progress_of(const Json& pod) {
    if (const std::string disruption = disruption_of(pod); !disruption.empty()) {
        return {Stage::lost, disruption};
    }
    if (const Json& placed = condition_of(pod, "PodScheduled"); text_member(placed, "status") == "False") {
        return {Stage::unplaced, "no node can take its pod: " + words_of(placed)};
    }
    const Json& spec = member(pod, "spec");
    if (spec.contains("nodeName") && !member(pod, "status").contains("startTime")) {
        return {Stage::unclaimed,
                fmt::format("its node {} does not take up its pod", text_member(spec, "nodeName"))};
    }
    for (const char* kind : {"initContainers", "containers"}) {
        for (const Json& container : member(spec, kind)) {
            if (auto trouble = trouble_in(pod, container)) {
                return std::move(*trouble);
            }
        }
    }
    if (const std::string loss = loss_of(pod); !loss.empty()) {
        return {Stage::lost, loss};
    }
    const auto runs = [&](const Json& container) {
        return state_of(pod, text_member(container, "name")).contains("running");
    };
    if (std::ranges::all_of(member(spec, "containers"), runs)) {
        return {Stage::running};
    }
    return {state_of(pod, prepare_container).contains("running") ? Stage::wants_guest : Stage::waiting};
}

std::optional<ContainerEnd> end_of(const Json& pod, const std::string& container) {
    const Json& ended = member(state_of(pod, container), "terminated");
    if (ended.is_null()) {
        return std::nullopt;
    }
    return ContainerEnd{ended.at("exitCode").get<int>(), text_member(ended, "reason") == "OOMKilled",
                        words_of(ended)};
}

std::string disruption_of(const Json& pod) {
    const Json& status = member(pod, "status");
    if (const Json& target = condition_of(pod, "DisruptionTarget"); text_member(target, "status") == "True") {
        return "its pod was evicted: " + words_of(target);
    }
    if (text_member(status, "phase") == "Failed" && !text_member(status, "reason").empty()) {
        return "its node gave up its pod: " + words_of(status);
    }
    return pod.is_null() || member(pod, "metadata").contains("deletionTimestamp") ? "its pod was deleted"
                                                                                  : "";
}

std::string loss_of(const Json& pod) {
    if (!pod.is_null() && !end_of(pod, relay_container) &&
        !one_of(text_member(member(pod, "status"), "phase"), "Failed", "Succeeded")) {
        return "";
    }
    const std::string disruption = disruption_of(pod);
    return disruption.empty() ? "its pod was ended, as by a restart of its node" : disruption;
}

} // namespace loops::sandbox
