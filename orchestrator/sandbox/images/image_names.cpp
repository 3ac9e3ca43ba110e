#include "sandbox/images/image_names.h"

#include "base/result.h"
#include "base/text.h"

#include <fmt/core.h>

namespace loops::sandbox {
namespace {

constexpr const char* pushed_repository = "/agent-loops";
constexpr std::size_t pushed_id_digits = 24;

} // namespace

std::string context_name(const std::string& image) {
    return image.substr(own_prefix.size(), image.find(':') - own_prefix.size());
}

void check_image_name(const std::string& name) {
    const auto fits = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || contains("._-/:@", std::string(1, static_cast<char>(letter)));
    };
    if (name.empty() || !std::ranges::all_of(name, fits) || contains(name, "..") || contains(name, "//")) {
        throw bad_input(fmt::format("\"{}\" is not the name of an image", one_line(name)));
    }
}

std::string host_of_image(const std::string& name) {
    const std::string first = name.substr(0, contains(name, "/") ? name.find('/') : 0);
    return first == "localhost" || contains_any(first, {".", ":"}) ? first : "";
}

bool is_digest(std::string_view text) {
    const std::string_view digits = text.substr(text.find(':') + 1);
    return digits.find_first_not_of("0123456789abcdef") == std::string_view::npos &&
           ((text.starts_with("sha256:") && digits.size() == 64) ||
            (text.starts_with("sha512:") && digits.size() == 128));
}

ImageReference parse_reference(const std::string& name) {
    check_image_name(name);
    const auto at = name.find('@');
    ImageReference reference{.host = hub_host,
                             .repository = name.substr(0, at),
                             .tag = "latest",
                             .digest = at == std::string::npos ? "" : name.substr(at + 1)};
    std::string& path = reference.repository;
    if (const std::string host = host_of_image(path); !host.empty()) {
        path.erase(0, host.size() + 1);
        reference.host = one_of(host, "docker.io", "index.docker.io") ? hub_host : host;
    }
    if (const auto colon = path.find(':'); colon != std::string::npos) {
        reference.tag = path.substr(colon + 1);
        path.resize(colon);
    }
    if (path.empty() || path != lower(path) || reference.tag.empty() ||
        contains_any(reference.tag, {":", "/"}) ||
        (at != std::string::npos && !is_digest(reference.digest))) {
        throw bad_input(fmt::format("\"{}\" is not the name of an image", name));
    }
    if (reference.host == hub_host && !contains(path, "/")) {
        path.insert(0, "library/");
    }
    return reference;
}

std::string pushed_name(const std::string& registry, const std::string& image, const std::string& id) {
    return fmt::format("{}{}:{}-{}", registry, pushed_repository, replace_all(context_name(image), "/", "-"),
                       id.substr(id.find(':') + 1, pushed_id_digits));
}

std::optional<std::string> pushed_from(const std::string& name) {
    const ImageReference reference = parse_reference(name);
    const auto dash = reference.tag.rfind('-');
    const bool fits = ('/' + reference.repository).ends_with(pushed_repository) &&
                      dash != std::string::npos && reference.tag.size() - dash - 1 == pushed_id_digits;
    return fits ? std::optional(reference.tag.substr(0, dash)) : std::nullopt;
}

} // namespace loops::sandbox
