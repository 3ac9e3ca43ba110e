#include "sandbox/images/images.h"

#include "sandbox/bench.h"
#include "sandbox/images/bootstrap.h"

namespace loops::sandbox {
namespace {

/// An engine that has no image, and fails every pull and build late in the stream.
struct BareEngine {
    Scratch scratch;
    std::mutex mutex;
    Strings posts;
    SocketServer server{scratch.path / "engine", [this](const std::string& head) { return answer(head); }};

    std::string answer(const std::string& head) {
        if (!head.starts_with("POST")) {
            return http_answer(contains(head, "_ping") ? 200 : 404, "{}");
        }
        const std::scoped_lock lock(mutex);
        posts.push_back(split(head, ' ').at(1));
        return http_answer(200, "{\"stream\":\"last words\\n\"}\r\n{\"error\":\"it broke\"}");
    }

    std::string failure_of(const std::string& image) {
        const Settings settings{.docker_host = "unix://" + (scratch.path / "engine").string()};
        const auto built = guarded([&] {
            build_images({scratch.path}, settings, {.images = {image}, .say = [](std::string_view) {}});
        });
        const std::scoped_lock lock(mutex);
        return built ? "" : built.error().message();
    }
};

} // namespace

TEST_CASE("a pull names one tag, and is read to its end") {
    BareEngine engine;
    CHECK(engine.failure_of("example.test:5000/tool") ==
          "cannot pull the image example.test:5000/tool: it broke\nlast words");
    CHECK(engine.posts == Strings{"/v1.52/images/create?fromImage=example.test%3A5000%2Ftool%3Alatest"});
}

TEST_CASE("our own images are never pulled, even as a parent") {
    BareEngine engine;
    const fs::path images = engine.scratch.path / "images";
    write_file(images / "child/Dockerfile", "\xEF\xBB\xBF"
                                            "from \\\r\n\tagent-loops/absent AS x\r\n");
    write_file(images / "loop/Dockerfile", "FROM agent-loops/loop\n");
    CHECK(contains(engine.failure_of("agent-loops/absent"), "images/absent/Dockerfile"));
    CHECK(contains(engine.failure_of("agent-loops/child"), "images/absent/Dockerfile"));
    CHECK(contains(engine.failure_of("agent-loops/loop"), "built from itself"));
    CHECK(contains(engine.failure_of("agent-loops/../x"), "not the name of an image"));
    CHECK(engine.posts.empty());
}

TEST_CASE("a base of the user's own is built, never replaced by a bootstrap") {
    BareEngine engine;
    write_file(engine.scratch.path / "images/base/Dockerfile", "FROM example.test/mine\n");
    CHECK(engine.failure_of("agent-loops/base") ==
          "cannot build the image agent-loops/base: it broke\nlast words");
}

TEST_CASE("a registry that refuses the base's parent is an error, and no reason to bootstrap") {
    BareEngine engine;
    const std::string failure = engine.failure_of("agent-loops/base");
    CHECK(failure.starts_with("cannot pull the image debian:stable-slim: it broke"));
    CHECK(contains(failure, "loops image build --bootstrap"));
    CHECK(engine.posts.size() == 1);
}

TEST_CASE("a layer is built once for each content") {
    on_runtimes({RuntimeKind::docker}, [](Bench& bench) {
        const fs::path folder = bench.home.images() / "test-layer";
        write_file(folder / "Dockerfile", "ARG BASE\nFROM $BASE\nCOPY tool /tool\n");
        write_file(folder / "tool", "first");
        Engine engine("");
        int builds = 0;
        Images images(engine, bench.home,
                      [&](std::string_view line) { builds += line.starts_with("Building"); });
        const std::string first = images.ready(test_image(), "test-layer").name;
        CHECK(images.ready(test_image(), "test-layer").name == first);
        CHECK(builds == 1);

        write_file(folder / "tool", "second");
        bench.sandbox.layer = "test-layer";
        bench.run("cat /tool");
        CHECK(bench.out() == "second");
        CHECK_NOTHROW(bench.runtime->remove("try1"));
        remove_image(first);
        remove_image(images.ready(test_image(), "test-layer").name);
    });
}

TEST_CASE("a bootstrap leaves out third-party sources") {
    const Scratch scratch;
    write_file(scratch.path / "mirrors", "# near\nhttp://near.test/debian\tpriority:1\n");
    CHECK(distribution_sources("Debian|http://a.test/|stable|main\nDebian|http://a.test/|stable|main\n"
                               "Docker|http://b.test/|stable|main\nLP-PPA-x|http://c.test/|noble|main\n"
                               "Debian|mirror+file:" +
                               (scratch.path / "mirrors").string() + "/|stable-updates|main\n") ==
          Strings{"deb http://a.test/ stable main", "deb http://near.test/debian stable-updates main"});
}

} // namespace loops::sandbox
