#include "guest/pod/verbs.h"

#include "base/json.h"
#include "base/process.h"
#include "guest/network.h"
#include "guest/verbs.h"
#include "sandbox/transfer/parcel.h"
#include "sandbox/transfer/pod_side.h"

#include <sys/file.h>
#include <sys/stat.h>

namespace loops::guest {
namespace {

/// A network plugin may apply a policy some time after the pod has begun.
constexpr Duration time_for_a_policy = 20s;
/// Of so many probes of an open network, one may go unanswered by chance.
constexpr int silences_after_an_answer = 3;

void await_file(const fs::path& file) {
    while (!fs::exists(file)) {
        sleep_unless_stopped(20ms, {});
    }
}

} // namespace

void prepare_pod(const std::string& checksum, const std::string& layout) {
    const fs::path self = fs::read_symlink("/proc/self/exe");
    if (std::to_string(sandbox::checksum_of_file(self)) != checksum) {
        throw Error("it arrived damaged");
    }
    umask(022);
    const fs::path root = sandbox::pod_root;
    const Json wanted = parse_json(layout).value();
    for (const Json& folder : wanted.at("folders")) {
        fs::create_directories(root / folder.get<std::string>());
    }
    for (const auto& file : wanted.at("files").items()) {
        write_file(root / file.key(), file.value().get<std::string>());
    }
    fs::rename(self, root / "bin/loops-guest");
}

void close_network() {
    remove_interfaces();
    const SteadyTime deadline = steady_time() + time_for_a_policy;
    for (int silences_wanted = 1; silences_wanted > 0;) {
        if (const std::string way = way_out(); way.empty()) {
            --silences_wanted;
        } else if (steady_time() > deadline) {
            throw Error("it can reach " + way);
        } else {
            silences_wanted = silences_after_an_answer;
            sleep_unless_stopped(250ms, {});
        }
    }
}

int supervise_in_pod(const fs::path& control) {
    await_file(control / sandbox::go_file);
    const Fd alive = open_regular(control / sandbox::go_file).value();
    flock(alive.get(), LOCK_EX);
    // The index has the inodes of the daemon's copy, so `git diff-index` would call every file changed.
    if (fs::exists(".git/index")) {
        (void)run_command({.argv = {"git", "update-index", "-q", "--refresh"}});
    }
    return supervise(control);
}

void keep_service_in_pod() {
    // It is written in place, so the mark that follows it says when it is whole.
    const fs::path folder = sandbox::pod_service_place;
    await_file(folder / sandbox::go_file);
    const Json service = parse_json(read_file(folder / sandbox::pod_service_file).value()).value();
    for (const auto& variable : service.at("env").items()) {
        setenv(variable.key().c_str(), variable.value().get<std::string>().c_str(), 1);
    }
    keep_service(text_member(service, "plan"));
}

} // namespace loops::guest
