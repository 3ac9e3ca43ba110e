#include "base/lock.h"
#include "base/process.h"
#include "scratch.h"

#include <array>
#include <sys/stat.h>

using namespace loops;

TEST_CASE("what a sandbox left is read only if it is a small regular file") {
    const Scratch scratch;
    write_file(scratch.path / "real", "content");
    fs::create_symlink("real", scratch.path / "link");
    mkfifo((scratch.path / "fifo").c_str(), 0600);
    CHECK(read_file(scratch.path / "link").value() == "content");
    CHECK_FALSE(read_file(scratch.path / "link", kib, Links::refuse));
    CHECK_FALSE(read_file(scratch.path / "fifo"));
    CHECK_FALSE(read_file(scratch.path / "real", 3));
    CHECK(read_tail(scratch.path / "real", 4) == "tent");
    CHECK(read_tail(scratch.path / "real", 40) == "content");
}

TEST_CASE("a tree is removed whatever its modes, and no link is followed") {
    const Scratch scratch;
    write_file(scratch.path / "kept/file", "x");
    write_file(scratch.path / "tree/a/b/c/file", "x");
    fs::create_symlink(scratch.path / "kept", scratch.path / "tree/a/link");
    fs::permissions(scratch.path / "tree/a/b", fs::perms::none);
    remove_tree(scratch.path / "tree");
    CHECK_FALSE(fs::exists(scratch.path / "tree"));
    CHECK(fs::exists(scratch.path / "kept/file"));
}

TEST_CASE("a command gets its input and environment, and is ended at its deadline") {
    const auto echo =
        run_command({.argv = {"sh", "-c", "cat; echo $A >&2; exit 3"}, .env = {{"A", "b"}}, .input = "in"});
    CHECK(echo->out == "in");
    CHECK(echo->err == "b\n");
    CHECK(echo->exit_code == 3);
    CHECK(run_command({.argv = {"sleep", "600"}, .timeout = 10ms})->timed_out);
    CHECK_FALSE(run_command({.argv = {"no-such-program-anywhere"}}));
}

TEST_CASE("a lock excludes others until it is closed") {
    const Scratch scratch;
    std::stop_source stopped;
    stopped.request_stop();
    const auto folder = [&] { return lock_folder(scratch.path, stopped.get_token()); };
    const auto file = [&] { return lock_file(scratch.path / "new", stopped.get_token()); };
    {
        const std::array held{lock_folder_shared(scratch.path), lock_folder_shared(scratch.path), file()};
        CHECK_THROWS_WITH(folder(), doctest::Contains("stopped while waiting"));
        CHECK_THROWS_WITH(file(), doctest::Contains("stopped while waiting"));
    }
    CHECK(folder().get() >= 0);
    CHECK(file().get() >= 0);
    CHECK_THROWS_WITH(lock_folder(scratch.path / "missing"), doctest::Contains("cannot lock"));
}
