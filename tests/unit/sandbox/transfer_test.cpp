#include "base/ids.h"
#include "base/process.h"
#include "sandbox/transfer/courier.h"
#include "sandbox/transfer/mux.h"
#include "sandbox/transfer/parcel.h"
#include "sandbox/tree.h"
#include "scratch.h"

#include <csignal>
#include <fmt/core.h>
#include <random>
#include <sys/socket.h>
#include <thread>

namespace loops::sandbox {
namespace {

/// Everything that a copy must have in common with its original.
std::map<std::string, std::string> picture_of(const fs::path& tree) {
    std::map<std::string, std::string> picture;
    walk_tree(tree, [&](const fs::path& path, const struct stat& status) {
        const std::string content = S_ISLNK(status.st_mode) ? fs::read_symlink(path).string()
                                                            : stable_hash(read_file(path).value_or(""));
        picture[path.lexically_relative(tree)] =
            S_ISDIR(status.st_mode) ? "folder"
                                    : fmt::format("{:o} {}.{} {}", status.st_mode, status.st_mtim.tv_sec,
                                                  status.st_mtim.tv_nsec, content);
    });
    return picture;
}

struct TwoSides {
    Scratch scratch;
    fs::path here = scratch.path / "here/work";
    fs::path there = scratch.path / "there/work";
    fs::path parcel = scratch.path / "parcel";
    Part part{"work", here, Part::Writing::adds_to_logs};
    Destination destination{there.parent_path(), {"work"}};
    Packer packer;

    TwoSides() {
        fs::create_directories(here);
        fs::create_directories(there);
    }

    void change(const std::string& script) const {
        REQUIRE(run_command({.argv = {"sh", "-c", script}, .folder = here}));
    }

    /// Gives the parcel's size.
    Bytes carry() {
        if (!packer.pack({part}, parcel)) {
            return 0;
        }
        unpack(parcel, destination);
        packer.acknowledge();
        return fs::file_size(parcel);
    }

    [[nodiscard]] Result<void> apply(const std::vector<std::pair<Change, std::string>>& changes) const {
        ParcelFile file(parcel, ParcelFile::Use::write);
        for (const auto& [change, content] : changes) {
            file.put(change);
            if (one_of(change.kind, ChangeKind::file, ChangeKind::in_place)) {
                file.put(Content{.bytes = content});
                file.put(Content{});
            } else if (!content.empty()) {
                file.put(content);
            }
        }
        file.finish();
        return guarded([&] { unpack(parcel, destination); });
    }
};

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

TEST_CASE("after any changes, a parcel makes the copy like the original, and may be applied twice") {
    const Strings steps{"mkdir -p $a",
                        "echo $n > $a",
                        "echo $n >> $a.log",
                        "yes $n | head -n 3000 > $a.log",
                        "rm -rf $a",
                        "mv $a $b",
                        "ln -s ../$b $a",
                        "chmod u+x $a",
                        "[ -f $a ] && cp -p $a kept && tr 0-9 1-90 < kept > $a && touch -r kept $a",
                        "mv $a spare && mv $b $a && mv spare $b",
                        "truncate -s 200000 $a"};
    const Strings paths{"x", "y", "x/x", "x/y", "y/x", "x/x/x"};
    for (unsigned seed = 1; seed <= 10; ++seed) {
        std::minstd_rand random(seed);
        TwoSides sides;
        for (int round = 0; round < 6; ++round) {
            std::string script;
            for (int step = 0; step < 6; ++step) {
                const std::string one = paths[random() % paths.size()];
                const std::string other = paths[random() % paths.size()];
                const auto number = random() % 10;
                script +=
                    fmt::format("a={} b={} n={}; {}\n", one, other, number, steps[random() % steps.size()]);
            }
            CAPTURE(seed);
            CAPTURE(script);
            sides.change(script);
            if (sides.carry() > 0) {
                unpack(sides.parcel, sides.destination);
            }
            REQUIRE(picture_of(sides.there) == picture_of(sides.here));
        }
    }
}

TEST_CASE("what has not changed is not sent, and of a log only what is new") {
    TwoSides sides;
    sides.change("head -c 300000 /dev/urandom > big; cp big out.log");
    CHECK(sides.carry() > 600'000);
    sides.change("echo more >> out.log; rm big");
    CHECK(sides.carry() < 200);
    CHECK(picture_of(sides.there) == picture_of(sides.here));
}

TEST_CASE("the holes of a file are neither read nor sent") {
    TwoSides sides;
    sides.change("echo first > db; truncate -s 2G db; echo middle >> db; truncate -s 4G db");
    CHECK(sides.carry() < 4 * kib);
    CHECK(fs::file_size(sides.there / "db") == 4 * gib);
    const Fd copy = open_regular(sides.there / "db").value();
    lseek(copy.get(), 2 * gib - 1, SEEK_SET);
    CHECK(read_up_to(copy.get(), 7) == std::string("\0middle", 7));
}

TEST_CASE("a file that is passed over stays as it was, until its folder goes") {
    TwoSides sides;
    sides.change("mkdir a b; echo 1 | tee kept a/kept b/gone");
    sides.carry();
    sides.part.takes = [](std::string_view /*path*/) { return false; };
    sides.change("echo 2 > kept; rm -r b");
    sides.carry();
    CHECK(read_file(sides.there / "kept").value_or("") == "1\n");
    CHECK(fs::exists(sides.there / "a/kept"));
    CHECK_FALSE(fs::exists(sides.there / "b"));
    sides.part.takes = {};
    sides.carry();
    CHECK(picture_of(sides.there) == picture_of(sides.here));
}

TEST_CASE("a tree that is too deep for the other side does not stop later parcels") {
    TwoSides sides;
    sides.destination.root = sides.scratch.path / std::string(250, 'r');
    fs::create_directories(sides.destination.root / "work");
    const std::string name(100, 'd');
    sides.change(fmt::format("for n in $(seq 45); do mkdir {0} && cd -P {0}; done", name));
    sides.carry();
    remove_tree(sides.here / name);
    sides.carry();
    CHECK(fs::is_empty(sides.destination.root / "work"));
}

TEST_CASE("a whole parcel mends a damaged copy, and leaves sound files as they are") {
    TwoSides sides;
    sides.change("echo 1 > sound; echo 2 > damaged");
    sides.carry();
    fs::create_hard_link(sides.there / "sound", sides.scratch.path / "witness");
    fs::resize_file(sides.there / "damaged", 0);
    write_file(sides.there / "stray/file", "");
    sides.packer = {};
    sides.destination.is_whole = true;
    sides.carry();
    CHECK(picture_of(sides.there) == picture_of(sides.here));
    CHECK(fs::equivalent(sides.there / "sound", sides.scratch.path / "witness"));
}

TEST_CASE("a parcel changes nothing outside its parts, and no more than its limit") {
    using enum ChangeKind;
    TwoSides sides;
    const fs::path outside = sides.scratch.path / "outside";
    write_file(outside / "file", "kept");
    const auto before = picture_of(outside);
    REQUIRE(sides.apply({{{link, "work/folder"}, outside}, {{link, "work/file"}, outside / "file"}}));
    for (const std::string path :
         {"work/folder/file", "work/../../outside/file", "other/file", "work", "work/"}) {
        CAPTURE(path);
        CHECK_FALSE(sides.apply({{{file, path}, "changed"}}));
        CHECK_FALSE(sides.apply({{{in_place, path}, "changed"}}));
        CHECK_FALSE(sides.apply({{{folder, path}, ""}}));
        (void)sides.apply({{{removal, path}, ""}});
    }
    CHECK(sides.apply({{{in_place, "work/file", 06777}, "changed"}}));
    CHECK(fs::status(sides.there / "file").permissions() == fs::perms::all);
    CHECK(picture_of(outside) == before);

    sides.destination.limit = 10 * kib;
    CHECK_FALSE(sides.apply({{{file, "work/large"}, std::string(20 * kib, 'x')}}));
}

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
