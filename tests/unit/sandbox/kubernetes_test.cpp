#include "base/json.h"
#include "base/text.h"
#include "sandbox/kubernetes/clock_gap.h"
#include "sandbox/kubernetes/pod_status.h"
#include "sandbox/kubernetes/websocket.h"
#include "scratch.h"

#include <bit>

namespace loops::sandbox {
namespace {

Json pod_with(const std::string& status) {
    Json pod = Json::parse(R"({"metadata": {"name": "p"}, "spec": {
        "initContainers": [{"name": "prepare", "image": "team/base:1"}, {"name": "close-network"}],
        "containers": [{"name": "sandbox"}, {"name": "relay"}]}})");
    pod["status"] = Json::parse(status);
    return pod;
}

/// The status of a pod on a node, with the states of its containers in their order.
std::string status_with(const std::string& phase, const Strings& states, const std::string& more = "{}") {
    Json status{{"phase", phase},
                {"conditions", Json::parse(R"([{"type": "PodScheduled", "status": "True"}])")}};
    for (std::size_t at = 0; const char* name : {"prepare", "close-network", "sandbox", "relay"}) {
        const std::string state =
            at < states.size() ? states[at] : R"({"waiting": {"reason": "PodInitializing"}})";
        status[at++ < 2 ? "initContainerStatuses" : "containerStatuses"].push_back(
            {{"name", name}, {"state", Json::parse(state)}});
    }
    status.update(Json::parse(more));
    return json_text(status);
}

} // namespace

TEST_CASE("a pod's status says how far it has come, and whether its files can still be fetched") {
    using enum PodProgress::Stage;
    const std::string runs = R"({"running": {"startedAt": "2025-01-01T10:00:00Z"}})";
    const std::string done = R"({"terminated": {"exitCode": 0, "reason": "Completed"}})";
    const std::string rebooted = R"({"terminated": {"exitCode": 255, "reason": "Unknown"}})";
    const std::string vanished = R"({"terminated": {"exitCode": 137, "reason": "ContainerStatusUnknown",
        "message": "The container could not be located when the pod was terminated", "startedAt": null}})";
    struct Case {
        std::string status;
        PodProgress::Stage stage;
        std::string words;
        bool is_beyond_reach = false;
    };
    const std::vector<Case> cases{
        {R"({"phase": "Pending", "qosClass": "Burstable"})", waiting},
        {R"({"phase": "Pending", "conditions": [{"type": "PodScheduled", "status": "False",
            "reason": "Unschedulable", "message": "0/2 nodes are available: 2 Insufficient memory."}]})",
         unplaced, "2 Insufficient memory"},
        {status_with("Pending", {}), waiting},
        {status_with("Pending", {R"({"waiting": {"reason": "ErrImagePull", "message": "not found"}})"}),
         unfit, "the image team/base:1: not found"},
        {status_with("Pending", {R"({"waiting": {"reason": "ImagePullBackOff"}})"}), unfit, "cannot pull"},
        {status_with("Pending", {R"({"waiting": {"reason": "CreateContainerConfigError"}})"}), unfit,
         "prepare"},
        {status_with("Failed", {R"({"terminated": {"exitCode": 128, "reason": "StartError",
            "message": "stat /bin/sh: no such file or directory"}})"}),
         unfit, "/bin/sh", true},
        {status_with("Pending", {runs}), wants_guest},
        {status_with("Pending", {done, runs}), waiting},
        {status_with("Failed", {done, R"({"terminated": {"exitCode": 125, "message": "it can reach X"}})"}),
         unfit, "network is open (it can reach X)", true},
        {status_with("Running", {done, done, runs, runs}), running},
        {status_with("Running", {done, done, runs, runs}, R"({"conditions": [{"type": "DisruptionTarget",
            "status": "True", "reason": "EvictionByEvictionAPI", "message": "Eviction API: evicting"}]})"),
         lost, "evicted"},
        {status_with("Running", {done, done, runs, runs},
                     R"({"conditions": [{"type": "DisruptionTarget", "status": "False"}]})"),
         running},
        {status_with("Failed", {done, done, vanished, vanished},
                     R"({"reason": "Evicted", "message": "The node was low on resource: memory."})"),
         lost, "low on resource", true},
        {R"({"phase": "Failed", "reason": "OutOfcpu", "message": "Pod was rejected"})", lost, "rejected",
         true},
        {status_with("Failed", {done, done, rebooted, rebooted}), unfit, "code 255", true},
    };
    for (const Case& each : cases) {
        CAPTURE(each.status);
        const Json pod = pod_with(each.status);
        CHECK(progress_of(pod).stage == each.stage);
        CHECK(contains(progress_of(pod).reason, each.words));
        CHECK(loss_of(pod).empty() != each.is_beyond_reach);
    }

    Json killed = pod_with(status_with(
        "Running", {done, done, R"({"terminated": {"exitCode": 137, "reason": "OOMKilled"}})", runs}));
    CHECK(end_of(killed, "sandbox").value().out_of_memory);
    CHECK_FALSE(end_of(killed, "relay"));
    killed["metadata"]["deletionTimestamp"] = "2025-01-01T10:01:00Z";
    CHECK(disruption_of(killed) == "its pod was deleted");
    CHECK(loss_of(killed) == "");
    CHECK(loss_of(Json()) == "its pod was deleted");
}

TEST_CASE("WebSocket frames are those of the examples in RFC 6455") {
    using namespace std::string_literals;
    const auto mask = std::bit_cast<std::uint32_t>(std::array<unsigned char, 4>{0x37, 0xfa, 0x21, 0x3d});
    CHECK(client_frame(Opcode::pong, "Hello", mask) == "\x8a\x85\x37\xfa\x21\x3d\x7f\x9f\x4d\x51\x58");
    CHECK(client_frame(Opcode::binary, std::string(125, 'x'), 0).starts_with("\x82\xfd\0\0\0\0x"s));
    CHECK(client_frame(Opcode::binary, std::string(126, 'x'), 0).starts_with("\x82\xfe\0\x7e\0\0\0\0x"s));

    const std::vector<std::tuple<std::string, Opcode, bool, std::size_t>> heads{
        {"\x02\x03", Opcode::binary, false, 3},
        {"\x80\x02", Opcode::continuation, true, 2},
        {"\x89\x00"s, Opcode::ping, true, 0},
        {"\x82\x7e\x01\x00"s, Opcode::binary, true, 256},
        {"\x82\x7f\0\0\0\0\0\x01\0\0"s, Opcode::binary, true, 65536}};
    for (const auto& [head, opcode, is_final, size] : heads) {
        CAPTURE(size);
        const std::string stream = head + std::string(size, 'x') + "next";
        for (const std::size_t arrived : {head.size() - 1, head.size() + size - 1}) {
            std::string_view part(stream.data(), arrived);
            CHECK((!take_server_frame(part) && part.size() == arrived));
        }
        std::string_view rest = stream;
        const WebSocketFrame frame = take_server_frame(rest).value();
        CHECK((frame.opcode == opcode && frame.is_final == is_final));
        CHECK((frame.payload == std::string(size, 'x') && rest == "next"));
    }
    std::string_view absurd = "\x82\x7f\xff\xff\xff\xff\xff\xff\xff\xff";
    CHECK_THROWS_WITH(take_server_frame(absurd), "the stream was garbled");
}

TEST_CASE("a small gap between the clocks is waited out, and a wide one is refused") {
    const Time now = wall_time();
    const auto node_at = [&](Duration offset) { return ClockReading{now, now + offset, now + 100ms}; };
    CHECK(wait_for_node(node_at(50ms)) + wait_for_daemon(node_at(50ms)) == 0s);
    CHECK(wait_for_node(node_at(-5s)) > 5s);
    CHECK(wait_for_daemon(node_at(5100ms)) > 5s);
    CHECK_NOTHROW(require_clocks_in_step(node_at(-5s)));
    CHECK_NOTHROW(require_clocks_in_step({now, now + 1h, now + 2h})); // A slow answer says little.
    for (const auto& [offset, words] : {std::pair{-1h, "behind"}, {1h, "ahead of"}}) {
        const ClockReading reading = node_at(offset);
        CHECK(contains(guarded([&] { require_clocks_in_step(reading); }).error().message(), words));
    }
}

} // namespace loops::sandbox
