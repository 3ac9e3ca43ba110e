#include "sandbox/transfer/mux.h"
#include "two_sides.h"

#include <csignal>
#include <random>
#include <sys/socket.h>
#include <thread>

namespace loops::sandbox {
namespace {

/// One end of a stream in memory, which is cut once it has passed `room` bytes.
struct TestWire final : Wire {
    TestWire(std::string& in, std::string& out, Bytes& room) : in(in), out(out), room(room) {}

    [[nodiscard]] int fd() const override { return -1; }
    std::string receive() override { return std::exchange(in, ""); }
    bool send(std::string& bytes) override {
        if (room == 0) {
            throw Error("cut", ErrorKind::unavailable);
        }
        const Bytes count = std::min<Bytes>(bytes.size(), room);
        room -= count;
        out += std::exchange(bytes, "").substr(0, count);
        return false;
    }

    std::string& in;
    std::string& out;
    Bytes& room;
};

struct JoinedMuxes {
    JoinedMuxes(Fd left_first, Fd right_first, Bytes& room, Mux::Answer answer = {})
        : left_wire(leftward, rightward, room), right_wire(rightward, leftward, room),
          left(left_wire, std::move(left_first)),
          right(right_wire, std::move(right_first), std::move(answer)) {}

    void turn() {
        left.turn({}, 0ms);
        right.turn({}, 0ms);
    }

    std::string leftward;
    std::string rightward;
    TestWire left_wire;
    TestWire right_wire;
    Mux left;
    Mux right;
};

} // namespace

TEST_CASE("a parcel arrives through streams that are cut, without being sent again") {
    (void)std::signal(SIGPIPE, SIG_IGN);
    for (unsigned seed = 1; seed <= 5; ++seed) {
        std::minstd_rand random(seed);
        TwoSides sides;
        sides.change("head -c 3000000 /dev/urandom > big");
        Courier sender(sides.scratch.path / "sender");
        Courier receiver(sides.scratch.path / "receiver");
        int streams = 0;
        // No stream has room for the parcel, so it arrives only if each goes on from the last.
        for (std::atomic<bool> is_delivered = false; !is_delivered; ++streams) {
            REQUIRE(streams < 200);
            Bytes room = 1 + (random() % (800 * kib));
            auto [left_near, left_far] = socket_pair();
            auto [right_near, right_far] = socket_pair();
            const std::jthread sending([&, line = Line(std::move(left_far))]() mutable {
                is_delivered = bool(guarded([&] { sender.send(line, {sides.part}); }));
            });
            const std::jthread receiving([&, line = Line(std::move(right_far))]() mutable {
                (void)guarded([&] { receiver.receive(line, sides.destination); });
            });
            JoinedMuxes muxes(std::move(left_near), std::move(right_near), room);
            while (!is_delivered && guarded([&] { muxes.turn(); })) {
                std::this_thread::yield();
            }
        }
        CHECK(streams > 3);
        CHECK(picture_of(sides.there) == picture_of(sides.here));
    }
}

TEST_CASE("a connection that is not read holds up no other, and a garbled frame ends the stream") {
    Bytes room = gib;
    auto [left_near, left_far] = socket_pair();
    auto [right_near, right_far] = socket_pair();
    auto unread = socket_pair();
    auto flood = socket_pair();
    JoinedMuxes muxes(std::move(left_near), std::move(right_near), room,
                      [&](const std::string& /*name*/) { return std::move(unread.first); });
    muxes.left.open("flood", std::move(flood.first));
    const std::string piece(32 * kib, 'x');
    for (int round = 0; round < 200; ++round) {
        send(flood.second.get(), piece.data(), piece.size(), MSG_DONTWAIT);
        muxes.turn();
    }
    CHECK(gib - room < mib);
    write_all(left_far.get(), "through").value();
    muxes.turn();
    CHECK(read_up_to(right_far.get(), 7) == "through");

    write_all(left_far.get(), "spoilt").value();
    muxes.left.turn({}, 0ms);
    muxes.rightward.back() ^= 1;
    CHECK_THROWS_WITH(muxes.right.turn({}, 0ms), "the stream was garbled");
}

} // namespace loops::sandbox
