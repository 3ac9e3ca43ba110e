#include "sandbox/images/images.h"

#include "base/ids.h"
#include "base/json.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/shipped.h"
#include "sandbox/images/bootstrap.h"
#include "sandbox/images/dockerfile.h"
#include "sandbox/images/image_names.h"

#include <fmt/core.h>

namespace loops::sandbox {
namespace {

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

Images::Images(Engine& engine, const Home& home, Say say, std::stop_token stop)
    : engine_(engine), home_(home), say_(std::move(say)), stop_(std::move(stop)) {}

Image Images::ready(const std::string& name, const std::string& layer) {
    Image image = made_once(name, [&] { make(name); });
    if (layer.empty()) {
        return image;
    }
    const std::string repository = std::string(own_prefix) + layer;
    check_image_name(repository);
    const ImageContext context(home_, layer);
    const std::string layered = repository + ':' + stable_hash(image.id + context.fingerprint());
    return made_once(layered, [&] { build(context, layered, name); });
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
    as_step("pull the image " + name, {}, [&] { follow(url); });
}

void Images::build(const ImageContext& context, const std::string& name, const std::string& base) {
    building_.push_back(work_file(name, ".lock"));
    for (const std::string& parent : own_parents(context.dockerfile(), !base.empty())) {
        ready(parent);
    }
    building_.pop_back();
    announce("Building " + name + (base.empty() ? "" : " onto " + base));
    const std::string arguments = base.empty() ? "{}" : fmt::format(R"({{"BASE":"{}"}})", base);
    const fs::path tar = work_file(name, ".tar");
    as_step("build the image " + name, tar, [&] {
        context.write_tar(tar);
        follow("/build?forcerm=1&t=" + url_encode(name) + "&buildargs=" + url_encode(arguments), tar);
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
        const auto url = fmt::format("/images/create?fromSrc=-&repo={}&tag=latest&changes={}&changes={}",
                                     url_encode(base_image), url_encode("ENV LANG=C.UTF-8"),
                                     url_encode(R"(CMD ["bash"])"));
        follow(url, tar);
    });
}

void Images::follow(const std::string& url, const fs::path& tar) {
    engine_.follow({.url = url, .body_file = tar, .stop = stop_}, say_);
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
