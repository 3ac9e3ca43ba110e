#pragma once

#include "model/home.h"
#include "model/settings.h"
#include "sandbox/images/images.h"
#include "sandbox/images/recent_answers.h"
#include "sandbox/images/registry_client.h"

namespace loops::sandbox {

struct ClusterImage {
    std::string reference; // What a pod names.
    std::string id;        // "" if unknown.
    std::string config;    // JSON, as in the engine's `Config`. Only a sandbox's image may have "".
};

/// Gets images to where a cluster's nodes can pull them. Those that are built here are pushed to
/// `kubernetes.registry`, and any other is pinned to its digest. Thread-safe. Calls throw on failure.
class ClusterImages {
public:
    /// Makes no connection.
    ClusterImages(Home home, const Settings& settings);

    /// `name`, with images/`layer` built onto it if that is not "". If its registry cannot be asked, it is
    /// passed on as named, because the nodes may have a mirror or a pull secret.
    ClusterImage for_sandbox(const std::string& name, const std::string& layer, const std::stop_token& stop);

    ClusterImage for_service(const std::string& name, const std::stop_token& stop);

    /// The id that those give now with no layer, or "" if it is unknown. Builds nothing, and never fails.
    std::string id_of(const std::string& name);

private:
    Result<ClusterImage> from_registry(const std::string& name, const std::stop_token& stop);
    /// Whether the image must and can be given the layer that opens its tools in /root.
    bool gets_root_tools(const ClusterImage& image);
    /// Throws the cure unless `what` can be built and pushed.
    void check_can_build(const std::string& what);
    ClusterImage pushed(const Image& image, const std::stop_token& stop);

    Home home_;
    std::string registry_;
    Engine engine_;
    RecentAnswers<RegistryImage> lookups_{30s};
    RecentAnswers<std::string> pushes_{30s};
};

} // namespace loops::sandbox
