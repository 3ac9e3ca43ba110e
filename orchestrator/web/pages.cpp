#include "web/pages.h"

#include "base/files.h"
#include "base/ids.h"
#include "base/text.h"
#include "web/exchange.h"

#include <cstdlib>

namespace loops::web {
namespace {

std::string media_type(const fs::path& path) {
    static const std::map<std::string, std::string> types{{".html", "text/html; charset=utf-8"},
                                                          {".css", "text/css; charset=utf-8"},
                                                          {".js", "text/javascript; charset=utf-8"},
                                                          {".json", "application/json"},
                                                          {".webmanifest", "application/manifest+json"},
                                                          {".svg", "image/svg+xml"},
                                                          {".png", "image/png"},
                                                          {".ico", "image/x-icon"}};
    const auto found = types.find(path.extension());
    return found == types.end() ? "application/octet-stream" : found->second;
}

std::optional<std::string> page_content(const std::string& path) {
    const char* folder = std::getenv("LOOPS_WEB_PAGES");
    const bool stays_inside =
        !path.starts_with('/') && !contains('/' + path, "/.") && path.find('\0') == std::string::npos;
    if (folder != nullptr && *folder != 0 && stays_inside) {
        if (auto content = read_file(fs::path(folder) / path)) {
            return std::move(*content);
        }
    }
    const auto pages = built_in_pages();
    const auto found = std::ranges::find(pages, path, &ShippedFile::path);
    return found == pages.end() ? std::nullopt : std::optional<std::string>(found->content);
}

} // namespace

Response page_response(const Request& request) {
    const std::string path = request.path.size() <= 1 ? "index.html" : request.path.substr(1);
    auto content = request.method == "GET" ? page_content(path) : std::nullopt;
    if (!content) {
        return error_response(404, "there is no such page");
    }
    const std::string tag = "W/\"" + stable_hash(*content) + '"';
    const bool is_cached = request.header("if-none-match") == tag;
    return {is_cached ? 304 : 200,
            media_type(path),
            is_cached ? "" : std::move(*content),
            {{"ETag", tag}, {"Cache-Control", "no-cache"}}};
}

} // namespace loops::web
