#pragma once

// Messages and parcels over a connection that may be cut at any byte. A parcel counts as delivered only once
// the other side has checked its length and checksum, has applied it, and has said so. After a cut, it goes
// on from where it was.

#include "base/json_fwd.h"
#include "sandbox/transfer/packer.h"
#include "sandbox/transfer/unpacker.h"

namespace loops::sandbox {

/// Blocks. Throws `unavailable` once the connection has ended.
class Line {
public:
    explicit Line(Fd socket) : socket_(std::move(socket)) {}

    void send(const Json& message);
    /// Throws the other side's failure, if it reports one.
    Json receive();
    void send_failure(const Error& error);

    void send_bytes(std::string_view bytes);
    std::string receive_bytes(Bytes size);

private:
    Fd socket_;
};

/// One side's parcels, going and coming. It outlasts its lines.
class Courier {
public:
    /// `folder` is its own, for the parcels on their way.
    explicit Courier(fs::path folder) : folder_(std::move(folder)) {}

    /// Returns once the other side, which is in `receive`, has these parts as they are now.
    void send(Line& line, const Parts& parts);
    void receive(Line& line, const Destination& destination);

    /// How much of the latest parcel the other side had when it was last offered.
    [[nodiscard]] Bytes arrived() const { return arrived_; }

    void assume_sent(const Part& part) { packer_.assume_sent(part); }
    /// The next parcel has all of its parts' files.
    void assume_nothing_sent();

private:
    void deliver(Line& line);

    fs::path folder_;
    Packer packer_;
    std::optional<std::uint32_t> undelivered_; // The checksum of a parcel that is packed.
    Bytes arrived_ = 0;
    std::string last_applied_;
};

} // namespace loops::sandbox
