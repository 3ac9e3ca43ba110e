#pragma once

// What `docker login` has stored for the daemon's user.

#include "base/http.h"
#include "base/json_fwd.h"
#include "base/text.h"

namespace loops::sandbox {

/// The registry of an image, under the name that Docker's config uses for it.
std::string registry_of(const std::string& image);

/// The login for its registry, with `username` and `password` or with `identitytoken`. Null if there is none.
Json stored_login(const std::string& image);

/// The headers that let the engine pull `image`. None if there is no login for its registry.
Headers pull_login(const std::string& image);
Headers push_login(const std::string& image);

/// The same for a build that starts from those images.
Headers build_logins(const Strings& images);

} // namespace loops::sandbox
