#include "sandbox/images/cluster_images.h"

#include "base/json.h"
#include "sandbox/images/image_names.h"

#include <fmt/core.h>

namespace loops::sandbox {
namespace {

RegistryImage registry_look_up(const std::string& name, const std::optional<RegistryImage>& last,
                               const std::stop_token& stop) {
    RegistryClient registry(name, stop);
    auto found =
        guarded([&] { return last && registry.digest() == last->digest ? *last : registry.image(); });
    // An outage does not change what a name stands for.
    return !found && found.error().can_pass() && last ? *last : std::move(found).value();
}

} // namespace

ClusterImages::ClusterImages(Home home, const Settings& settings)
    : home_(std::move(home)), registry_(settings.kubernetes.registry), engine_(settings.docker_host) {}

ClusterImage ClusterImages::for_sandbox(const std::string& name, const std::string& layer,
                                        const std::stop_token& stop) {
    const std::string missing_layer = pushed_from(name) == layer ? "" : layer;
    if (is_own(name) || !missing_layer.empty()) {
        check_can_build(missing_layer.empty() ? name : fmt::format("{} with the layer {}", name, layer));
    } else if (ClusterImage image = from_registry(name, stop).value_or({name}); !gets_root_tools(image)) {
        return image;
    }
    return pushed(Images(engine_, home_, {}, stop).ready_for_sandbox(name, missing_layer), stop);
}

ClusterImage ClusterImages::for_service(const std::string& name, const std::stop_token& stop) {
    Images images(engine_, home_, {}, stop);
    if (is_own(name)) {
        check_can_build(name);
        return pushed(images.ready(name), stop);
    }
    const auto found = from_registry(name, stop);
    if (found) {
        return *found;
    }
    // The nodes may get another image under this name, so the engine's id is not given.
    if (const auto local = guarded([&] { return images.find(name); }).value_or({})) {
        return {.reference = name, .config = local->config};
    }
    throw Error(
        fmt::format("cannot read the command and ports of the image {}: {}. They can also be read from "
                    "a Docker engine beside the daemon, after `docker pull {}`",
                    name, found.error().message(), name),
        found.error().can_pass() ? ErrorKind::unavailable : ErrorKind::failed);
}

std::string ClusterImages::id_of(const std::string& name) {
    const auto id = guarded([&] {
        if (!is_own(name)) {
            if (const ClusterImage image = from_registry(name, {}).value(); !gets_root_tools(image)) {
                return image.id;
            }
        }
        return Images(engine_, home_, {}).id_for_sandbox(name);
    });
    return id ? *id : "";
}

Result<ClusterImage> ClusterImages::from_registry(const std::string& name, const std::stop_token& stop) {
    const bool is_pinned = !parse_reference(name).digest.empty();
    const auto found =
        lookups_.get(name, stop, [&](const auto& last) { return registry_look_up(name, last, stop); });
    if (!found) {
        return found.error();
    }
    return ClusterImage{is_pinned ? name : name + '@' + found->digest, found->id, found->config};
}

bool ClusterImages::gets_root_tools(const ClusterImage& image) {
    return has_tools_in_root(parse_json(image.config).value_or(Json())) && !pushed_from(image.reference) &&
           guarded([&] { check_can_build(image.reference); });
}

void ClusterImages::check_can_build(const std::string& what) {
    constexpr const char* other_way =
        "run `loops image build` on a machine that has Docker, and set `image` to "
        "the name that it prints";
    if (registry_.empty()) {
        throw bad_input(
            fmt::format("the image {} is built here, and nodes can only pull it from a registry. Set "
                        "`kubernetes.registry` to one that this machine can push to",
                        what));
    }
    // The failure is not `unavailable`, since most machines that lack an engine will never have one.
    if (!guarded([&] { engine_.send({.url = "/_ping", .timeout = 10s}); })) {
        throw Error(
            fmt::format("the image {} is built by a Docker engine beside the daemon, and none answers "
                        "this user. Start one or set `docker_host`; or {}",
                        what, other_way));
    }
}

ClusterImage ClusterImages::pushed(const Image& image, const std::stop_token& stop) {
    const std::string target = pushed_name(registry_, image.name, image.id);
    const auto push = [&](const std::optional<std::string>& last) {
        // A registry may drop old images. One that only the engine can reach is trusted to keep them.
        const auto held = guarded([&] { return RegistryClient(target, stop).digest(); });
        if (!held && (!last || held.error().kind() == ErrorKind::not_found)) {
            Images(engine_, home_, {}, stop).push(image, target);
        }
        return std::string(target);
    };
    return {pushes_.get(target, stop, push).value(), image.id, image.config};
}

} // namespace loops::sandbox
