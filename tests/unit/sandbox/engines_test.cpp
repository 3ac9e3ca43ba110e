#include "base/json.h"
#include "sandbox/bench.h"
#include "sandbox/docker/container.h"
#include "sandbox/process/bubblewrap.h"

namespace loops::sandbox {
namespace {

Json info_with(const Json& changes) {
    Json info{{"MemoryLimit", true},       {"SwapLimit", true},
              {"CpuCfsQuota", true},       {"PidsLimit", true},
              {"CgroupDriver", "systemd"}, {"Runtimes", {{"runc", {}}, {"runsc", {}}}}};
    info.update(changes);
    return info;
}

Json host_config_on(const EngineTraits& traits, const std::vector<Mount>& mounts = {},
                    const Folder& folder = {}) {
    const ContainerSetup setup{"home", traits, "runsc"};
    return parse_json(container_document({.attempt = "a", .folder = folder}, setup, "image", mounts))
        .value()["HostConfig"];
}

std::string refusal_by(const Json& info, const std::string& oci_runtime = "") {
    const Scratch scratch;
    const SocketServer server(scratch.path / "engine.sock", [&](const std::string& head) {
        return http_answer(contains(head, "/containers/") ? 404 : 200, json_text(info));
    });
    Engine engine(scratch.path / "engine.sock");
    const auto traits = guarded([&] { return read_traits(engine, oci_runtime); });
    return traits ? "" : traits.error().message();
}

} // namespace

TEST_CASE("on every engine, the daemon can read and remove what a sandbox writes") {
    const User owner{1000, 1001};
    const auto mapping = [](const char* option, const Json& podman = {}) {
        return traits_in(info_with({{"SecurityOptions", {"name=seccomp,profile=default", option}}}), podman)
            .mapping;
    };
    CHECK(identity_for(mapping("name=apparmor"), owner).user == owner);
    CHECK(identity_for(mapping("name=apparmor"), {0, 0}).user == unprivileged_user);
    CHECK(identity_for(mapping("name=userns"), owner).user_namespace == "host");
    CHECK(identity_for(mapping("name=rootless"), owner).user == User{0, 0});
    const Identity podman =
        identity_for(mapping("name=apparmor", {{"host", {{"security", {{"rootless", true}}}}}}), owner);
    CHECK(podman.user == owner);
    CHECK(podman.user_namespace == "keep-id");
}

TEST_CASE("a name that Podman refuses with 500 is taken only if its container exists") {
    const Scratch scratch;
    const SocketServer server(scratch.path / "engine.sock", [](const std::string& head) {
        if (contains(head, "/containers/create")) {
            return http_answer(500, R"({"message": "creating container storage"})");
        }
        return http_answer(contains(head, "/containers/free/") ? 404 : 200,
                           R"({"State": {"Status": "initialized"}})");
    });
    Engine engine(scratch.path / "engine.sock");
    CHECK(create_container(engine, {}, "free", "{}").status == 500);
    CHECK(create_container(engine, {}, "taken", "{}").status == http_conflict);
    CHECK(status_of(inspect_container(engine, "/containers/taken")) == "created");
}

TEST_CASE("Podman's slow storage is reported") {
    const Json podman{{"host", {{"cgroupControllers", {"cpu", "memory", "pids"}}}}};
    const auto told = [&](const char* driver) {
        return join(texts_of(shortcomings_of(traits_in(info_with({{"Driver", driver}}), podman))), "");
    };
    CHECK(contains(told("vfs"), "overlay"));
    CHECK(told("overlay").empty());
}

TEST_CASE("a cap that the engine cannot enforce is not asked for, and is reported with its cure") {
    const EngineTraits plain = traits_in(info_with({{"MemoryLimit", false}}), {});
    CHECK_FALSE(host_config_on(plain).contains("Memory"));
    CHECK(host_config_on(plain)["PidsLimit"] == 1024);
    CHECK(host_config_on(plain)["Runtime"] == "runsc");
    CHECK(contains(join(texts_of(shortcomings_of(plain)), ""), "cgroup_enable=memory"));

    const EngineTraits podman = traits_in(info_with({{"SecurityOptions", {"name=rootless"}}}),
                                          {{"host", {{"cgroupControllers", {"memory", "pids"}}}}});
    CHECK_FALSE(host_config_on(podman).contains("NanoCpus"));
    const Strings texts = texts_of(shortcomings_of(podman));
    REQUIRE(texts.size() == 1);
    CHECK(texts[0].starts_with("sandbox.cpus is not enforced"));
    CHECK(contains(texts[0], "Delegate="));
}

TEST_CASE("under SELinux, an attempt's own folders get a private label, and shared ones a shared label") {
    const Scratch scratch;
    const Folder folder{scratch.path / "attempt"};
    make_parts(folder);
    const EngineTraits traits = traits_in(info_with({{"SecurityOptions", {"name=selinux"}}}), {});
    const Json host =
        host_config_on(traits, {{folder.workspace(), "/workspace", true}, {scratch.path, "/agent"}}, folder);
    CHECK(host["Binds"] ==
          Strings{folder.workspace().string() + ":/workspace:rw,Z", scratch.path.string() + ":/agent:ro,z"});
    CHECK(host["SecurityOpt"][1].get<std::string>().starts_with("label=level:s0:c"));
    CHECK_THROWS_AS(host_config_on(traits, {{scratch.path / "absent", "/agent"}}), Error);
}

TEST_CASE("an engine that could not run sandboxes is refused, with the cause and the cure") {
    CHECK(refusal_by(info_with(Json::object()), "runsc").empty());
    CHECK(contains(refusal_by(info_with(Json::object()), "kata"), "has only runc, runsc"));
    CHECK(contains(refusal_by(info_with({{"DockerRootDir", "/var/snap/docker/common/var-lib-docker"}})),
                   "snap remove docker"));
    CHECK(contains(bubblewrap_cure("1\n"), "AppArmor"));
    CHECK_FALSE(contains(bubblewrap_cure("0\n"), "AppArmor"));
}

TEST_CASE("a daemon in a container gives the engine the machine's paths") {
    const std::string id(64, 'a');
    CHECK(container_in("9 8 8:1 /var/lib/docker/containers/" + id + "/hostname /etc/hostname rw - ext4") ==
          id);
    CHECK(container_in("9 8 0:5 /overlay-containers/" + id + "/userdata/hostname /etc/hostname rw") == id);
    CHECK(container_in("9 8 0:5 / /var/lib/docker/containers/" + id + "/mounts/shm rw").empty());

    const EngineTraits traits{.own_mounts = {{{"/volumes/v/_data", "/a home"}, {"/srv/q", "/a home/queue"}}}};
    CHECK(engine_path(traits, "/a home/state/x") == "/volumes/v/_data/state/x");
    CHECK(engine_path(traits, "/a home/queue") == "/srv/q");
    CHECK_THROWS_WITH_AS(engine_path(traits, "/a homestead"), doctest::Contains("keep it on a volume"),
                         Error);
}

TEST_CASE("a container whose guest cannot write its folder never began, and is no reboot") {
    on_runtimes({RuntimeKind::docker}, [](Bench& bench) {
        bench.prepare("true");
        fs::permissions(bench.folder.run(), fs::perms::owner_read | fs::perms::owner_exec);
        bench.runtime->start(bench.sandbox, {}).value();
        const Observation observed = bench.wait();
        CHECK(observed.never_began);
        CHECK(contains(observed.detail, "code 125"));
    });
}

} // namespace loops::sandbox
