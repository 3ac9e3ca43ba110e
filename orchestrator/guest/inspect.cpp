#include "guest/verbs.h"

#include "guest/cgroup.h"
#include "guest/network.h"
#include "sandbox/inside.h"
#include "sandbox/launch.h"
#include "sandbox/unix_socket.h"

#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace loops::guest {
namespace {

bool answers_at(const fs::path& socket) {
    const Fd connection = sandbox::dial(socket);
    pollfd wait{connection.get(), POLLIN, 0};
    return connection && poll(&wait, 1, 30'000) > 0 && !read_up_to(connection.get(), 1).empty();
}

} // namespace

void inspect(const fs::path& control) {
    const sandbox::Inside inside{
        .is_root = geteuid() == 0,
        .has_capabilities = !contains(read_file("/proc/self/status").value(), "CapEff:\t0000000000000000"),
        .can_gain_privileges = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1,
        .can_write = bool(guarded([] { write_file(fs::current_path() / "written", ""); })),
        .reaches_gateway = answers_at(control / sandbox::Folder{}.gateway_socket().filename()),
        .way_out = way_out(),
        .memory = memory_cap(),
        .cpus = cpu_cap(),
        .pids = pids_cap()};
    write_all(STDOUT_FILENO, sandbox::inside_text(inside) + '\n').value();
}

} // namespace loops::guest
