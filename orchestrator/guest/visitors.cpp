#include "guest/visitors.h"

#include "sandbox/visits.h"

#include <fcntl.h>

namespace loops::guest {

void Visitors::admit(const fs::path& control, const Environment& env, const fs::path& folder) {
    (void)guarded([&] {
        for (const auto& entry : fs::directory_iterator(control)) {
            const fs::path script = entry.path() / sandbox::visit_script;
            if (entry.path().filename().string().starts_with(sandbox::visit_prefix) && fs::exists(script) &&
                admitted_.insert(script).second) {
                const Fd nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
                Children::start_aside({"/bin/sh", script}, env, folder, nothing.get());
            }
        }
    });
}

} // namespace loops::guest
