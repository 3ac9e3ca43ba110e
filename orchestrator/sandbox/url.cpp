#include "sandbox/url.h"

#include "base/curl.h"
#include "base/text.h"

#include <arpa/inet.h>

namespace loops::sandbox {

bool Url::is_loopback() const {
    in_addr address{};
    return one_of(host, "localhost", "[::1]") ||
           (host.starts_with("127.") && inet_pton(AF_INET, host.c_str(), &address) == 1);
}

Result<Url> parse_url(const std::string& text, const std::string& base) {
    const std::unique_ptr<CURLU, CurlRelease<curl_url_cleanup>> url(curl_url());
    const auto part = [&](CURLUPart which, unsigned flags = 0) {
        char* found = nullptr;
        curl_url_get(url.get(), which, &found, flags);
        const std::unique_ptr<char, CurlRelease<curl_free>> owned(found);
        return std::string(found == nullptr ? "" : found);
    };
    if (!base.empty()) {
        curl_url_set(url.get(), CURLUPART_URL, base.c_str(), 0);
    }
    if (curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK ||
        !one_of(part(CURLUPART_SCHEME), "http", "https")) {
        return bad_input("it is not an HTTP or HTTPS URL");
    }
    if (!part(CURLUPART_USER).empty() || !part(CURLUPART_PASSWORD).empty()) {
        return bad_input("it has a login in it");
    }
    const std::string scheme = part(CURLUPART_SCHEME);
    const std::string host = lower(part(CURLUPART_HOST));
    return Url{.text = part(CURLUPART_URL),
               .host = host,
               .origin = scheme + "://" + host + ':' + part(CURLUPART_PORT, CURLU_DEFAULT_PORT),
               .is_https = scheme == "https"};
}

} // namespace loops::sandbox
