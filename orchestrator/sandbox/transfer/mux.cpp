#include "sandbox/transfer/mux.h"

#include "sandbox/transfer/parcel.h"

#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace loops::sandbox {
namespace {

constexpr Bytes channel_window = 256 * kib;
constexpr Bytes largest_frame = 32 * kib;
constexpr Bytes frame_credit = channel_window / 4;
constexpr std::size_t most_channels = 512;
constexpr Duration ping_interval = 5s;
constexpr Duration longest_silence = 40s;

struct FrameHead {
    std::uint32_t frame = 0;
    std::uint32_t id = 0;
    std::uint32_t size = 0;
    std::uint32_t checksum = 0;

    [[nodiscard]] std::uint32_t sum_with(std::string_view payload) const {
        return checksum_of(payload, checksum_of({reinterpret_cast<const char*>(this), 3 * sizeof frame}));
    }
};

Error garbled_stream() { return Error("the stream was garbled", ErrorKind::unavailable); }

} // namespace

Mux::Mux(Wire& wire, Fd first, Answer answer) : wire_(wire), answer_(std::move(answer)) {
    add(0, std::move(first));
}

void Mux::add(std::uint32_t id, Fd local) {
    const int access = fcntl(local.get(), F_GETFL) & O_ACCMODE; // A pipe leads only one way.
    channels_[id] = {.fd = std::move(local),
                     .credit = channel_window,
                     .has_input = access != O_WRONLY,
                     .peer_has_input = access != O_RDONLY};
}

void Mux::open(const std::string& name, Fd local) {
    put(Frame::open, ++last_id_, name);
    add(last_id_, std::move(local));
}

void Mux::put(Frame frame, std::uint32_t id, std::string_view payload) {
    FrameHead head{static_cast<std::uint32_t>(frame), id, static_cast<std::uint32_t>(payload.size())};
    head.checksum = head.sum_with(payload);
    outgoing_.append(reinterpret_cast<const char*>(&head), sizeof head).append(payload);
    spoke_at_ = steady_time();
}

void Mux::take_frames() {
    std::string_view rest = incoming_;
    for (FrameHead head; rest.size() >= sizeof head; rest.remove_prefix(sizeof head + head.size)) {
        std::memcpy(&head, rest.data(), sizeof head);
        const std::string_view payload = rest.substr(sizeof head, head.size);
        if (head.size > largest_frame ||
            (payload.size() == head.size && head.sum_with(payload) != head.checksum)) {
            throw garbled_stream();
        }
        if (payload.size() < head.size) {
            break;
        }
        heard_at_ = steady_time();
        take(static_cast<Frame>(head.frame), head.id, payload);
    }
    incoming_ = std::string(rest);
    incoming_.shrink_to_fit();
}

void Mux::take(Frame frame, std::uint32_t id, std::string_view payload) {
    if (frame == Frame::open) {
        Fd local = answer_ && channels_.size() < most_channels ? answer_(std::string(payload)) : Fd();
        return local ? add(id, std::move(local)) : put(Frame::reset, id);
    }
    const auto found = channels_.find(id);
    if (found == channels_.end() || frame == Frame::ping) {
        return;
    }
    Channel& channel = found->second;
    if (frame == Frame::data && channel.unwritten.append(payload).size() > channel_window) {
        throw garbled_stream();
    }
    if (frame == Frame::credit) {
        channel.credit += frame_credit;
    } else if (frame != Frame::data) {
        channel.peer_has_input = false;
        channel.has_input = channel.has_input && frame == Frame::end;
    }
}

bool Mux::serve(std::uint32_t id, Channel& channel, int events) {
    const int fd = channel.fd.get();
    const bool has_hung_up = (events & (POLLHUP | POLLERR)) != 0;
    if (!channel.unwritten.empty()) {
        const ssize_t count = write(fd, channel.unwritten.data(), channel.unwritten.size());
        // A server may answer and hang up without reading on, so what it has said is still passed on.
        const Bytes taken = count >= 0        ? static_cast<Bytes>(count)
                            : errno == EAGAIN ? 0
                                              : channel.unwritten.size();
        channel.unwritten.erase(0, taken);
        for (channel.written += taken; channel.written >= frame_credit; channel.written -= frame_credit) {
            put(Frame::credit, id);
        }
    }
    if (channel.unwritten.empty() && !channel.peer_has_input) {
        shutdown(fd, SHUT_WR);
    }
    if (channel.has_input && channel.credit > 0 && ((events & POLLIN) != 0 || has_hung_up)) {
        std::string bytes(std::min(channel.credit, largest_frame), '\0');
        const ssize_t count = read(fd, bytes.data(), bytes.size());
        if (count > 0) {
            channel.credit -= static_cast<Bytes>(count);
            put(Frame::data, id, std::string_view(bytes).substr(0, static_cast<std::size_t>(count)));
        } else if (count == 0 || errno != EAGAIN) {
            channel.has_input = false;
            put(Frame::end, id);
        }
    }
    if (!channel.has_input && has_hung_up) {
        put(Frame::reset, id);
        return false;
    }
    return channel.has_input || channel.peer_has_input || !channel.unwritten.empty();
}

void Mux::turn(const std::vector<int>& others, Duration longest) {
    if (steady_time() - spoke_at_ >= ping_interval) {
        put(Frame::ping, 0);
    }
    std::vector<pollfd> waits;
    const auto wait_for = [&](int fd, bool reads, bool writes) {
        waits.push_back({fd, static_cast<std::int16_t>((reads ? POLLIN : 0) | (writes ? POLLOUT : 0)), 0});
    };
    for (const auto& [id, channel] : channels_) {
        // One that has hung up with more to say would wake every poll until there is room for it.
        const bool is_stuck = channel.has_input && channel.credit == 0 && channel.unwritten.empty();
        wait_for(is_stuck ? -1 : channel.fd.get(), channel.has_input && channel.credit > 0,
                 !channel.unwritten.empty());
    }
    wait_for(wire_.fd(), true, wire_.send(outgoing_));
    for (const int fd : others) {
        wait_for(fd, true, false);
    }
    poll(waits.data(), waits.size(), static_cast<int>(std::min(longest, ping_interval).count()));

    std::map<std::uint32_t, int> events;
    for (std::size_t at = 0; const auto& entry : channels_) {
        events[entry.first] = waits[at++].revents;
    }
    incoming_ += wire_.receive();
    take_frames();
    for (auto each = channels_.begin(); each != channels_.end();) {
        each =
            serve(each->first, each->second, events[each->first]) ? std::next(each) : channels_.erase(each);
    }
    if (!wire_.send(outgoing_)) {
        outgoing_.shrink_to_fit();
    }
    if (steady_time() - heard_at_ > longest_silence) {
        throw Error("the stream was silent for " + duration_text(longest_silence), ErrorKind::unavailable);
    }
}

std::pair<Fd, Fd> socket_pair() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw system_failure("cannot make a socket");
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    return {Fd(ends[0]), Fd(ends[1])};
}

} // namespace loops::sandbox
