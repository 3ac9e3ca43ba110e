#pragma once

#include "base/json_fwd.h"
#include "sandbox/docker/container.h"
#include "sandbox/service_plan.h"

namespace loops::sandbox {

/// `image` is the image's `Config`, which gives what the service does not.
ServicePlan plan_for(const Service& service, const std::vector<Service>& all, const Json& image);

/// The body of the Engine API's create call for a service.
std::string service_document(const Sandbox& sandbox, const ContainerSetup& setup, const Service& service,
                             const Json& image);

} // namespace loops::sandbox
