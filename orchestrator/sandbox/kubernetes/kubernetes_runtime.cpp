#include "base/json.h"
#include "sandbox/docker/container.h"
#include "sandbox/kubernetes/pod_link.h"
#include "sandbox/kubernetes/pod_start.h"
#include "sandbox/tree.h"

#include <fcntl.h>
#include <unistd.h>

namespace loops::sandbox {
namespace {

/// A card says why its pod has no node after this long. Later tries wait longer.
constexpr Duration first_wait_for_a_node = 5s;

/// It is on the disk before the pod is let begin. A folder that has it never gets another pod (invariant 2).
fs::path launched_mark(const Folder& folder) { return folder.root / "launched"; }

/// A pod outlives a power cut here. What it has a copy of can be fetched again, and the rest must be kept.
void sync_what_stays(const Folder& folder) {
    walk_part_of_tree(folder.root, [&](const char* path, const struct stat& status) {
        if (one_of(path, folder.workspace(), folder.home())) {
            return false;
        }
        if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) {
            fsync(Fd(open(path, O_RDONLY | O_CLOEXEC)).get());
        }
        return true;
    });
}

class KubernetesRuntime final : public Runtime {
public:
    KubernetesRuntime(const Home& home, const Settings& settings)
        : home_id_(home.id()), cluster_(settings.kubernetes), runtime_class_(settings.oci_runtime),
          images_(home, settings) {}

    [[nodiscard]] Places places(const Sandbox& /*sandbox*/) const override { return {}; }

    Shortcomings shortcomings() override {
        return {
            {{Promise::pids},
             "A pod cannot be given sandbox.pids. Set the kubelets' podPidsLimit, which caps every pod."}};
    }

    void probe() override {
        guest_program();
        api_.list(own_label(), 1);
    }

    std::string image_id(const std::string& name) override { return images_.id_of(name); }

    Result<void> start(const Sandbox& sandbox, const std::stop_token& stop) override {
        return guarded([&] {
            if (!fs::exists(launched_mark(sandbox.folder))) {
                const std::string pod = pod_name(sandbox.attempt);
                const bool is_new = api_.find(pod, stop).is_null();
                if (is_new) {
                    create(sandbox, stop);
                }
                const Duration long_wait = cluster_.node_timeout;
                fill_pod(api_, pod, sandbox,
                         {is_new ? std::min(first_wait_for_a_node, long_wait) : long_wait, long_wait}, stop);
                sync_what_stays(sandbox.folder);
                write_file(launched_mark(sandbox.folder), "", Durability::synced);
            }
            link_to(sandbox);
        });
    }

    Observation observe(const Sandbox& sandbox) override {
        const auto link = link_to(sandbox);
        return link ? link->observe() : Observation{};
    }

    Result<Bytes> disk_used(const Sandbox& sandbox) override {
        // It makes no link, since the gateway may not be open yet.
        const std::scoped_lock lock(mutex_);
        const auto found = links_.find(sandbox.attempt);
        return found == links_.end() ? 0 : found->second->disk_used();
    }

    void watch(const Sandbox& sandbox, std::function<void()> on_end) override {
        if (const auto link = link_to(sandbox)) {
            link->watch(std::move(on_end));
        }
    }

    void stop(const Sandbox& sandbox) override {
        const auto link = link_to(sandbox);
        link ? link->stop() : api_.remove(pod_name(sandbox.attempt));
    }

    /// This is the acknowledgement that a pod waits for.
    void remove(const AttemptId& attempt) override {
        std::unique_lock lock(mutex_);
        const auto link = links_.extract(attempt);
        lock.unlock();
        api_.remove(pod_name(attempt));
    }

    std::vector<AttemptId> list() override {
        std::vector<AttemptId> attempts;
        for (const Json& pod : api_.list(own_label())) {
            attempts.emplace_back(text_member(member(member(pod, "metadata"), "labels"), attempt_label));
        }
        return attempts;
    }

private:
    [[nodiscard]] std::string own_label() const { return std::string(home_label) + '=' + home_id_; }
    [[nodiscard]] std::string pod_name(const AttemptId& attempt) const {
        return container_name(home_id_, attempt);
    }

    void create(const Sandbox& sandbox, const std::stop_token& stop) {
        if (!sandbox.agent_dir.empty() && !fs::is_directory(sandbox.agent_dir)) {
            throw bad_input("the role's dir " + sandbox.agent_dir.string() + " is not a folder");
        }
        PodPlan plan{home_id_, cluster_, runtime_class_,
                     images_.for_sandbox(sandbox.limits.image, sandbox.layer, stop)};
        for (const Service& service : sandbox.services) {
            plan.service_images.push_back(images_.for_service(service.image, stop));
        }
        write_service_files(sandbox, plan.service_images);
        create_pod(api_, sandbox, std::move(plan));
    }

    /// Null if the sandbox was never let begin.
    std::shared_ptr<PodLink> link_to(const Sandbox& sandbox) {
        if (!fs::exists(launched_mark(sandbox.folder))) {
            return nullptr;
        }
        const std::scoped_lock lock(mutex_);
        auto& link = links_[sandbox.attempt];
        if (!link) {
            link = std::make_shared<PodLink>(api_, pod_name(sandbox.attempt), sandbox, cluster_);
        }
        return link;
    }

    const std::string home_id_;
    const Cluster cluster_;
    const std::string runtime_class_;
    PodApi api_{cluster_};
    ClusterImages images_;
    std::mutex mutex_;
    std::map<AttemptId, std::shared_ptr<PodLink>> links_;
};

} // namespace

std::unique_ptr<Runtime> make_kubernetes_runtime(const Home& home, const Settings& settings) {
    return std::make_unique<KubernetesRuntime>(home, settings);
}

} // namespace loops::sandbox
