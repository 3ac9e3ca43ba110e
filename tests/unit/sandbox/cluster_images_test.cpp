#include "sandbox/images/cluster_images.h"

#include "sandbox/scripted_registry.h"
#include "says.h"

#include <atomic>
#include <set>

namespace loops::sandbox {
namespace {

/// A registry, and an engine that has every image.
struct ImageSources {
    std::string answer(const std::string& request) {
        const std::string path = split(request, ' ').at(1);
        if (path.ends_with("/json")) {
            const Json config = has_root_tools ? Json{{"Env", {"PATH=/root/bin"}}} : Json{{"Cmd", {"local"}}};
            return http_answer(200, json_text({{"Id", test_digest(id)}, {"Config", config}}));
        }
        tags += contains(path, "/tag?") ? 1 : 0;
        tags -= request.starts_with("DELETE") ? 1 : 0;
        if (!contains(path, "/push?")) {
            return http_answer(200, "");
        }
        ++pushes;
        return contains(request, "X-Registry-Auth: ") && takes_pushes
                   ? http_answer(200, "")
                   : http_answer(200, R"({"error": "denied"})");
    }

    [[nodiscard]] std::string pushed(const std::string& name, char digit) const {
        return fmt::format("{}/agent-loops:{}-{}", settings.kubernetes.registry, name,
                           std::string(24, digit));
    }

    [[nodiscard]] Result<ClusterImage> sandbox(const std::string& name, const std::string& layer = "") const {
        return guarded([&] { return ClusterImages(home, settings).for_sandbox(name, layer, {}); });
    }

    [[nodiscard]] Result<ClusterImage> service(const std::string& name) const {
        return guarded([&] { return ClusterImages(home, settings).for_service(name, {}); });
    }

    void lose_engine() { settings.docker_host += "-missing"; }

    ScriptedRegistry registry;
    Home home{registry.scratch.path};
    Settings settings{.docker_host = "unix://" + (registry.scratch.path / "engine").string(),
                      .kubernetes = {.registry = registry.server.host() + "/team"}};
    std::atomic<char> id = '1';
    std::atomic<bool> takes_pushes = true;
    std::atomic<bool> has_root_tools = false;
    std::atomic<int> pushes = 0;
    std::atomic<int> tags = 0;
    SocketServer engine{registry.scratch.path / "engine",
                        [this](const std::string& text) { return answer(text); }};
};

/// What 200 attempts at once are told to name.
std::set<std::string> references_of_many(ClusterImages& images, const std::string& name) {
    Strings references(200);
    std::vector<std::jthread> threads;
    for (std::string& reference : references) {
        threads.emplace_back([&] {
            reference = guarded([&] { return images.for_sandbox(name, "", {}).reference; }).value_or("");
        });
    }
    threads.clear();
    return {references.begin(), references.end()};
}

} // namespace

TEST_CASE("another's image is pinned with no engine, and looked up once for many attempts") {
    ImageSources sources;
    sources.lose_engine();
    ClusterImages images(sources.home, sources.settings);
    const std::string name = sources.registry.image();
    const std::string pinned = name + '@' + test_digest('a');
    CHECK(references_of_many(images, name) == std::set{pinned});
    CHECK(images.for_service(name, {}).config == R"({"Cmd":["db"]})");
    CHECK(images.id_of(name) == test_digest('c'));
    CHECK(sources.registry.count("manifests/1") == 1);
    CHECK(images.for_service(pinned, {}).reference == pinned);
}

TEST_CASE("where the registry cannot be asked, a sandbox goes ahead and a service needs the engine") {
    ImageSources sources;
    const std::string name = sources.registry.image();
    sources.registry.script("manifests", http_answer(503, ""));
    ClusterImages images(sources.home, sources.settings);
    CHECK(references_of_many(images, name) == std::set{name});
    CHECK(images.for_sandbox(name, "", {}).id.empty());
    CHECK(images.id_of(name).empty());
    CHECK(sources.registry.count("manifests") == 1);

    const ClusterImage service = sources.service(name).value();
    CHECK(Strings{service.reference, service.id, service.config} ==
          Strings{name, "", R"({"Cmd":["local"]})"});
    sources.lose_engine();
    check_says(sources.service(name), "status 503");
    CHECK(sources.service(name).error().can_pass());
    sources.registry.script("manifests", http_answer(404, ""));
    CHECK_FALSE(sources.service(name).error().can_pass());
}

TEST_CASE("an image that is built here is pushed once for each content") {
    ImageSources sources;
    ClusterImages images(sources.home, sources.settings);
    CHECK(images.id_of("agent-loops/base") == test_digest('1'));
    CHECK(sources.pushes == 0);
    CHECK(references_of_many(images, "agent-loops/base") == std::set{sources.pushed("base", '1')});
    CHECK(sources.pushes == 1);

    sources.id = '2';
    const ClusterImage service = images.for_service("agent-loops/base", {});
    CHECK(Strings{service.reference, service.id, service.config} ==
          Strings{sources.pushed("base", '2'), test_digest('2'), R"({"Cmd":["local"]})"});
    CHECK(sources.pushes == 2);

    sources.registry.script("/v2/team/agent-loops/manifests/base-2222", http_answer(200, ""));
    CHECK(sources.sandbox("agent-loops/base")->reference == service.reference);
    CHECK(sources.pushes == 2);
    CHECK(sources.tags == 0);
}

TEST_CASE("a layer is built onto any image, but not onto one that was pushed with it") {
    ImageSources sources;
    write_file(sources.home.images() / "tools/Dockerfile", "ARG BASE\nFROM $BASE\n");
    const std::string layered = sources.pushed("tools", '1');
    CHECK(sources.sandbox(sources.registry.image(), "tools")->reference == layered);
    sources.lose_engine();
    CHECK(sources.sandbox(layered, "tools")->reference == layered);
    check_says(sources.sandbox(sources.pushed("base", '1'), "tools"), "with the layer tools");
}

TEST_CASE("an image with its tools in /root gets their layer where that can be built") {
    ImageSources sources;
    const std::string name = sources.registry.image();
    sources.registry.script("blobs",
                            http_answer(200, R"({"rootfs": {}, "config": {"Env": ["PATH=/root/bin"]}})"));
    sources.has_root_tools = true;
    CHECK(sources.sandbox(name)->reference == sources.pushed("root-tools", '1'));
    CHECK(ClusterImages(sources.home, sources.settings).id_of(name) == test_digest('1'));
    sources.lose_engine();
    CHECK(sources.sandbox(name)->reference == name + '@' + test_digest('a'));
}

TEST_CASE("an image that cannot be pushed says what to do, and does not wait for ever") {
    ImageSources sources;
    const auto check_fails = [&](const std::string& words) {
        for (const auto& image : {sources.sandbox("agent-loops/base"), sources.service("agent-loops/base")}) {
            check_says(image, words);
            CHECK_FALSE(image.error().can_pass());
        }
    };
    sources.takes_pushes = false;
    check_fails("denied. Check `kubernetes.registry`");
    CHECK(sources.tags == 0);
    sources.lose_engine();
    check_fails("run `loops image build` on a machine that has Docker");
    sources.settings.kubernetes.registry = "";
    check_fails("Set `kubernetes.registry`");
    CHECK(ClusterImages(sources.home, sources.settings).id_of("agent-loops/base").empty());
}

TEST_CASE("image build pushes what a sandbox will ask for, and prints the names") {
    ImageSources sources;
    write_file(sources.home.images() / "tools/Dockerfile", "ARG BASE\nFROM $BASE\n");
    Strings lines;
    ImageBuild build{.only_missing = true,
                     .say = [&](std::string_view line) { lines.emplace_back(line); },
                     .layers = {{"agent-loops/base", "tools"}}};
    build_images(sources.home, sources.settings, build);
    CHECK(sources.pushes == 0);
    build.push = true;
    build_images(sources.home, sources.settings, build);
    CHECK(sources.pushes == 2);
    CHECK(has(lines, "Pushed agent-loops/base as " + sources.pushed("base", '1')));
    CHECK(lines.back() == "Pushed agent-loops/base with tools as " + sources.pushed("tools", '1'));
}

} // namespace loops::sandbox
