#include "sandbox/images/images.h"

#include "base/ids.h"
#include "base/json.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/process.h"
#include "base/shipped.h"
#include "sandbox/images/bootstrap.h"
#include "sandbox/images/dockerfile.h"
#include "sandbox/images/image_names.h"
#include "sandbox/images/registry_login.h"

#include <fmt/core.h>

namespace loops::sandbox {
namespace {

constexpr const char* root_tools_layer = "root-tools";
constexpr const char* bootstrapped_label = "agent-loops.bootstrapped";

/// The engine hands a build the machine's proxy only as arguments, and keeps these out of the image.
std::string build_arguments(const std::string& base) {
    Json arguments = Json::object();
    for (const auto& [name, value] : own_environment()) {
        if (one_of(lower(name), "http_proxy", "https_proxy", "no_proxy")) {
            arguments[name] = value;
        }
    }
    if (!base.empty()) {
        arguments["BASE"] = base;
    }
    return json_text(arguments);
}

/// Whether a pull found no registry to talk to. The engine passes on Go's words for that, and no code.
bool is_out_of_reach(const Error& error) {
    return contains_any(error.message(), {"dial tcp", "dial udp", "Client.Timeout", "handshake timeout"});
}

/// Runs one step, and puts its failure in context.
void as_step(const std::string& doing, const fs::path& leftover, const std::function<void()>& step) {
    const auto done = guarded(step);
    std::error_code never_made;
    fs::remove(leftover, never_made);
    if (!done) {
        throw Error(fmt::format("cannot {}: {}", doing, done.error().message()), done.error().kind());
    }
}

} // namespace

bool has_tools_in_root(const Json& config) {
    return std::ranges::any_of(member(config, "Env"), [](const Json& variable) {
        const auto text = variable.get<std::string>();
        return text.starts_with("PATH=/root/") || (text.starts_with("PATH=") && contains(text, ":/root/"));
    });
}

Images::Images(Engine& engine, const Home& home, Say say, std::stop_token stop)
    : engine_(engine), home_(home), say_(std::move(say)), stop_(std::move(stop)) {}

Image Images::ready(const std::string& name, const std::string& layer) {
    return with_layer(made_once(name, [&] { make(name); }), layer);
}

Image Images::ready_for_sandbox(const std::string& name, const std::string& layer) {
    const Image image = ready(name);
    return with_layer(with_layer(image, image.has_tools_in_root ? root_tools_layer : ""), layer);
}

std::string Images::id_for_sandbox(const std::string& name) {
    const Image image = find(name).value_or(Image{});
    return image.has_tools_in_root ? find(layered_name(image, root_tools_layer)).value_or(Image{}).id
                                   : image.id;
}

std::string Images::layered_name(const Image& image, const std::string& layer) const {
    const std::string repository = std::string(own_prefix) + layer;
    check_image_name(repository);
    return repository + ':' + stable_hash(image.id + ImageContext(home_, layer).fingerprint());
}

Image Images::with_layer(Image image, const std::string& layer) {
    if (layer.empty()) {
        return image;
    }
    const std::string name = layered_name(image, layer);
    return made_once(name, [&] { build(ImageContext(home_, layer), name, image.name); });
}

void Images::renew(const std::string& name) {
    check_image_name(name);
    const Fd held = lock(name);
    make(name);
}

void Images::bootstrap(bool only_missing) {
    const Fd held = lock(base_image);
    if (!only_missing || !find(base_image)) {
        import_base();
    }
}

void Images::push(const Image& image, const std::string& target) {
    const std::string repository = target.substr(0, target.rfind(':'));
    const std::string tag = parse_reference(target).tag;
    const Fd held = lock(target);
    announce(fmt::format("Pushing {} to {}", image.name, repository));
    const auto pushed = guarded([&] {
        follow(fmt::format("/images/{}/tag?repo={}&tag={}", image.id, url_encode(repository), tag));
        follow(fmt::format("/images/{}/push?tag={}", repository, tag), {}, push_login(target));
    });
    // The tag would keep the image on this disk after it has been replaced.
    (void)guarded([&] { engine_.send({.method = "DELETE", .url = "/images/" + target + "?noprune=1"}); });
    if (!pushed) {
        throw Error(fmt::format("cannot push the image {} to {}: {}. Check `kubernetes.registry`, and that "
                                "this user has run `docker login {}`",
                                image.name, repository, pushed.error().message(), host_of_image(target)),
                    pushed.error().kind());
    }
}

std::optional<Image> Images::find(const std::string& name) {
    check_image_name(name);
    const HttpReply reply = engine_.send({.url = "/images/" + name + "/json"});
    if (reply.status == 404) {
        return std::nullopt;
    }
    if (reply.status == 400) {
        throw bad_input(fmt::format("\"{}\" is not the name of an image: {}", name, refusal_of(reply)));
    }
    const Json json = document_of(reply);
    Image image{name, text_member(json, "Id")};
    for (const auto& volume : member(member(json, "Config"), "Volumes").items()) {
        image.volumes.push_back(volume.key());
    }
    image.has_tools_in_root = has_tools_in_root(member(json, "Config"));
    image.config = json_text(member(json, "Config"));
    image.is_bootstrapped = member(member(json, "Config"), "Labels").contains(bootstrapped_label);
    return image;
}

Image Images::made_once(const std::string& name, const std::function<void()>& make) {
    std::optional<Image> image = find(name);
    if (!image) {
        const Fd held = lock(name);
        if (!find(name)) {
            make();
        }
        image = find(name);
    }
    if (!image) {
        throw Error(fmt::format("Docker reported no fault, but the image {} is still missing", name));
    }
    return *image;
}

void Images::make(const std::string& name) {
    if (!is_own(name)) {
        pull(name);
    } else if (const ImageContext context(home_, context_name(name)); name == base_image) {
        make_base(context);
    } else {
        build(context, name, "");
    }
}

void Images::make_base(const ImageContext& context) {
    // Bootstrapping stands in for the shipped Dockerfile alone: it would drop a user's own steps.
    if (context.dockerfile() == shipped_file("images/base/Dockerfile")) {
        const auto parent = guarded([&] { ready(instructions(context.dockerfile(), "from").at(0).at(0)); });
        if (!parent && parent.error().can_pass()) {
            throw Error(parent.error());
        }
        if (!parent && !is_out_of_reach(parent.error())) {
            throw Error(parent.error().message() +
                        ". Mend that, as with `docker login`, or make the base from "
                        "this machine's packages with `loops image build --bootstrap`");
        }
        if (!parent) {
            announce(parent.error().message());
            import_base();
            return;
        }
    }
    build(context, base_image, "");
}

void Images::pull(const std::string& name) {
    announce("Pulling " + name);
    // Given no tag, the engine would pull every tag of the image.
    const bool tagged = contains(name.substr(name.rfind('/') + 1), ":");
    const std::string url = "/images/create?fromImage=" + url_encode(tagged ? name : name + ":latest");
    as_step("pull the image " + name, {}, [&] { follow(url, {}, pull_login(name)); });
}

void Images::build(const ImageContext& context, const std::string& name, const std::string& base) {
    if (const auto feature = buildkit_feature(context.dockerfile())) {
        throw bad_input(fmt::format(
            "the Dockerfile of {0} has `{1}`, which needs BuildKit, and the engine's API has only the "
            "classic builder. {2}",
            name, *feature,
            base.empty() ? fmt::format("Do without it, or build the image yourself: docker build -t {} {}",
                                       name, shell_word((home_.images() / context_name(name)).string()))
                         : "Do without it"));
    }
    building_.push_back(work_file(name, ".lock"));
    for (const std::string& parent : own_parents(context.dockerfile(), !base.empty())) {
        ready(parent);
    }
    building_.pop_back();
    announce("Building " + name + (base.empty() ? "" : " onto " + base));

    const fs::path tar = work_file(name, ".tar");
    as_step("build the image " + name, tar, [&] {
        context.write_tar(tar);
        follow("/build?forcerm=1&t=" + url_encode(name) + "&buildargs=" + url_encode(build_arguments(base)),
               tar, build_logins(other_parents(context.dockerfile())));
    });
}

void Images::import_base() {
    announce(fmt::format("Bootstrapping {} from this machine's package sources, which takes a minute or two",
                         base_image));
    const auto packages = build_argument(ImageContext(home_, "base").dockerfile(), "PACKAGES");
    const fs::path tar = work_file(base_image, ".tar");
    as_step(fmt::format("bootstrap {}", base_image), tar, [&] {
        if (!packages) {
            throw bad_input("images/base/Dockerfile has no ARG PACKAGES to say what it holds");
        }
        bootstrap_root(*packages, tar, stop_);
        const auto url =
            fmt::format("/images/create?fromSrc=-&repo={}&tag=latest&changes={}&changes={}&changes={}",
                        url_encode(base_image), url_encode("ENV LANG=C.UTF-8"), url_encode(R"(CMD ["bash"])"),
                        url_encode(fmt::format("LABEL {}=true", bootstrapped_label)));
        follow(url, tar);
    });
}

void Images::follow(const std::string& url, const fs::path& tar, const Headers& headers) {
    engine_.follow({.url = url, .headers = headers, .body_file = tar, .stop = stop_}, say_);
}

Fd Images::lock(const std::string& name) {
    const fs::path path = work_file(name, ".lock");
    if (has(building_, path.string())) {
        throw bad_input(fmt::format("the image {} is built from itself", name));
    }
    home_.make_folders();
    fs::create_directories(path.parent_path());
    return lock_file(path, stop_);
}

fs::path Images::work_file(const std::string& name, const char* extension) const {
    return home_.state() / "images" / (stable_hash(name) + extension);
}

void Images::announce(const std::string& step) const { say_ ? say_(step) : log_info(step); }

} // namespace loops::sandbox
