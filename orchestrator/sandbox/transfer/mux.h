#pragma once

#include "base/clock.h"
#include "base/files.h"

#include <functional>
#include <map>
#include <vector>

namespace loops::sandbox {

/// A stream of bytes that never blocks. Once it has ended, for any reason, it throws `unavailable`.
class Wire {
public:
    virtual ~Wire() = default;

    [[nodiscard]] virtual int fd() const = 0;
    /// All that has come.
    virtual std::string receive() = 0;
    /// Takes what it can from the front of `bytes`. True if something is still to be sent.
    virtual bool send(std::string& bytes) = 0;
};

/// Carries many connections over one wire, each between a descriptor here and one on the other side. A
/// connection that is not read holds up no other. One side alone may open them. Not thread-safe.
class Mux {
public:
    /// Gives the descriptor for a connection that the other side has opened, or a closed one to refuse it.
    using Answer = std::function<Fd(const std::string& name)>;

    /// `first` is joined to the other side's from the start. No descriptor may block.
    Mux(Wire& wire, Fd first, Answer answer = {});

    void open(const std::string& name, Fd local);

    /// Moves bytes, having waited up to `longest` for some, or for one of `others` to be readable. Throws
    /// `unavailable` once the wire has ended, has been silent for too long, or has garbled a frame.
    void turn(const std::vector<int>& others, Duration longest);

private:
    enum class Frame : std::uint8_t { open, data, credit, end, reset, ping };
    struct Channel {
        Fd fd;
        std::string unwritten;
        Bytes credit = 0;      // What the other side has room for.
        Bytes written = 0;     // Since the last credit that was given for it.
        bool has_input = true; // `fd` may give more.
        bool peer_has_input = true;
    };

    void add(std::uint32_t id, Fd local);
    void put(Frame frame, std::uint32_t id, std::string_view payload = "");
    void take_frames();
    void take(Frame frame, std::uint32_t id, std::string_view payload);
    /// False once it is over.
    bool serve(std::uint32_t id, Channel& channel, int events);

    Wire& wire_;
    Answer answer_;
    std::map<std::uint32_t, Channel> channels_;
    std::uint32_t last_id_ = 0;
    std::string incoming_;
    std::string outgoing_;
    SteadyTime heard_at_ = steady_time();
    SteadyTime spoke_at_ = steady_time();
};

/// Two joined sockets. The first does not block, and the second does.
std::pair<Fd, Fd> socket_pair();

} // namespace loops::sandbox
