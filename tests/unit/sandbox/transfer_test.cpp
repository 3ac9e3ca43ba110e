#include "two_sides.h"

#include <random>
#include <unistd.h>

namespace loops::sandbox {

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
                const std::string& one = paths[random() % paths.size()];
                const std::string& other = paths[random() % paths.size()];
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

} // namespace loops::sandbox
