#pragma once

#include "sandbox/docker/engine.h"
#include "sandbox/images/image_context.h"

namespace loops::sandbox {

struct Image {
    std::string name;
    std::string id;
    Strings volumes;
    bool has_tools_in_root = false; // Its PATH leads into /root.
    std::string config;             // The engine's `Config`, as JSON.
    bool is_bootstrapped = false;   // It, or its base, was made from this machine's packages.
};

/// Whether the PATH in an image's `Config` leads into /root.
bool has_tools_in_root(const Json& config);

/// Gets images ready on the engine, for one caller. Throws on failure. Whoever else wants the same
/// image meanwhile, in this process or another, waits.
class Images {
public:
    /// With no `say`, the main steps go to the log.
    Images(Engine& engine, const Home& home, Say say, std::stop_token stop = {});

    /// `name`, with images/`layer` built onto it if that is not "". Only what is missing is made.
    Image ready(const std::string& name, const std::string& layer = "");

    /// `ready`, for a sandbox's user, who is not root.
    Image ready_for_sandbox(const std::string& name, const std::string& layer);
    /// The id of what that gives with no layer, or "" if it has yet to be made.
    std::string id_for_sandbox(const std::string& name);

    /// Builds an agent-loops/ image, even if the engine has it already.
    void renew(const std::string& name);

    /// Makes the base from this machine's package sources.
    void bootstrap(bool only_missing);

    /// Sends the image to the registry that `target` begins with, under that name and tag.
    void push(const Image& image, const std::string& target);

    /// Empty if the engine lacks it.
    std::optional<Image> find(const std::string& name);

private:
    /// The name that `image` gets with images/`layer` built onto it.
    [[nodiscard]] std::string layered_name(const Image& image, const std::string& layer) const;
    Image with_layer(Image image, const std::string& layer);
    Image made_once(const std::string& name, const std::function<void()>& make);
    void make(const std::string& name);
    void pull(const std::string& name);
    void make_base(const ImageContext& context);
    void build(const ImageContext& context, const std::string& name, const std::string& base);
    void import_base();
    /// Sends the engine a request that it answers with a stream of progress.
    void follow(const std::string& url, const fs::path& tar = {}, const Headers& headers = {});
    Fd lock(const std::string& name);
    [[nodiscard]] fs::path work_file(const std::string& name, const char* extension) const;
    void announce(const std::string& step) const;

    Engine& engine_;
    const Home& home_;
    Say say_;
    std::stop_token stop_;
    Strings building_;
};

} // namespace loops::sandbox
