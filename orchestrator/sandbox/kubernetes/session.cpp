#include "sandbox/kubernetes/session.h"

#include "base/json.h"
#include "sandbox/kubernetes/pod_document.h"
#include "sandbox/transfer/tree_cursor.h"
#include "sandbox/unix_socket.h"
#include "sandbox/visits.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

namespace loops::sandbox {
namespace {

/// A pod may ask for the gateway, or for a pipe that a shell has made in control/, and for nothing else.
Fd answer_pod(const Folder& folder, const std::string& name) {
    if (name == folder.gateway_socket().filename()) {
        return dial(folder.gateway_socket());
    }
    TreeCursor cursor(folder.control());
    const auto [parent, leaf] = cursor.find(name);
    struct stat status{};
    if (fstatat(parent, leaf.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISFIFO(status.st_mode)) {
        return {};
    }
    return Fd(
        openat(parent, leaf.c_str(), (leaf == shell_input ? O_RDONLY : O_WRONLY) | O_NONBLOCK | O_CLOEXEC));
}

ClockReading clocks_in(const Json& reply, Time asked) {
    return {asked, Time(Duration(reply.at("time").get<Duration::rep>())), wall_time()};
}

} // namespace

PodSession::PodSession(PodApi& api, const std::string& pod, const Folder& folder, const std::stop_token& stop)
    : PodSession(api.exec(pod, relay_container, {Places().guest, "relay"}, stop), socket_pair(), folder,
                 stop) {}

PodSession::PodSession(std::unique_ptr<Wire> wire, std::pair<Fd, Fd> sockets, const Folder& folder,
                       const std::stop_token& stop)
    : line_(std::move(sockets.second)), pump_([this, wire = std::move(wire), near = std::move(sockets.first),
                                               folder](const std::stop_token& own) mutable {
          const Fd bell(eventfd(0, EFD_CLOEXEC));
          const std::stop_callback ring(own, [&] { eventfd_write(bell.get(), 1); });
          // The line ends with this, and so only after the reason has been noted.
          Mux mux(*wire, std::move(near), [&](const std::string& name) { return answer_pod(folder, name); });
          const auto pumped = guarded([&] {
              while (!own.stop_requested()) {
                  mux.turn({bell.get()}, 1min);
              }
          });
          if (!pumped) {
              const std::scoped_lock lock(mutex_);
              ending_ = Error(pumped.error().message(), ErrorKind::unavailable);
          }
      }),
      passed_on_(stop, [this] { pump_.request_stop(); }) {}

void PodSession::explained(const std::function<void()>& talk) {
    if (const auto talked = guarded(talk); !talked) {
        const std::scoped_lock lock(mutex_);
        throw Error(talked.error().can_pass() ? ending_.value_or(talked.error()) : talked.error());
    }
}

void PodSession::tell(PodRequest request) {
    explained([&] {
        line_.send({{"request", name_of(request)}});
        line_.receive();
    });
}

ClockReading PodSession::send(Courier& courier, const Parts& parts) {
    ClockReading clocks{.asked = wall_time()};
    explained([&] {
        line_.send({{"request", name_of(PodRequest::take)}});
        courier.send(line_, parts);
        clocks = clocks_in(line_.receive(), clocks.asked);
    });
    return clocks;
}

PodSession::Standing PodSession::fetch(Courier& courier, PodRequest request, const Sandbox& sandbox,
                                       bool whole) {
    // A parcel that an earlier request left undelivered may have any of these.
    Destination destination{
        sandbox.folder.root, {"out", "run", "workspace"}, 2 * sandbox.limits.disk + gib, whole};
    if (sandbox.yield == Yield::snapshot) {
        destination.parts.emplace_back("home");
    }
    Standing standing;
    const Time asked = wall_time();
    explained([&] {
        line_.send({{"request", name_of(request)}, {"yield", name_of(sandbox.yield)}, {"whole", whole}});
        courier.receive(line_, destination);
        const Json reply = line_.receive();
        standing = {reply.at("ended").get<bool>(), reply.at("disk").get<Bytes>(), clocks_in(reply, asked)};
    });
    return standing;
}

Parts live_parts(const Folder& folder) { return {{"task", folder.task()}, {"control", folder.control()}}; }

} // namespace loops::sandbox
