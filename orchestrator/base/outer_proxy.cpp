#include "base/outer_proxy.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <memory>

namespace loops::inline base {
namespace {

std::string first_set(const Environment& env, std::initializer_list<const char*> variables) {
    for (const char* name : variables) {
        if (const auto found = env.find(name); found != env.end() && !found->second.empty()) {
            return found->second;
        }
    }
    return "";
}

int heed_stop(void* stop, curl_off_t /*unused*/, curl_off_t /*unused*/, curl_off_t /*unused*/,
              curl_off_t /*unused*/) noexcept {
    return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

} // namespace

std::string outer_proxy_for(const Environment& env, std::string_view host, int port) {
    for (const std::string& entry :
         split(replace_all(lower(first_set(env, {"no_proxy", "NO_PROXY"})), " ", ","), ',')) {
        const std::string domain = entry.substr(std::min(entry.find_first_not_of("*."), entry.size()));
        if (entry == "*" || (!domain.empty() && (host == domain || host.ends_with('.' + domain)))) {
            return "";
        }
    }
    return port == 80 ? first_set(env, {"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"})
                      : first_set(env, {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"});
}

Result<Fd> connect_through(const std::string& proxy, const std::string& authority,
                           const std::stop_token& stop) {
    if (lower(proxy).starts_with("https://")) {
        return Error("a sandbox's traffic cannot go through a proxy that is reached by https://");
    }
    const std::unique_ptr<CURL, void (*)(CURL*)> owner(curl_easy_init(), curl_easy_cleanup);
    CURL* easy = owner.get();
    curl_easy_setopt(easy, CURLOPT_URL, ("http://" + authority).c_str());
    curl_easy_setopt(easy, CURLOPT_PROXY, proxy.c_str());
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    // Only a tunnel ties the socket to the one host. On any other, a sandbox could ask the proxy for more.
    curl_easy_setopt(easy, CURLOPT_HTTPPROXYTUNNEL, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, 20L);
    curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, heed_stop);
    curl_easy_setopt(easy, CURLOPT_XFERINFODATA, &stop);
    if (const CURLcode code = curl_easy_perform(easy); code != CURLE_OK) {
        long status = 0;
        curl_easy_getinfo(easy, CURLINFO_HTTP_CONNECTCODE, &status);
        return Error(status != 0 ? "this machine's proxy answered " + std::to_string(status)
                                 : std::string("this machine's proxy: ") + curl_easy_strerror(code));
    }
    curl_socket_t socket = CURL_SOCKET_BAD;
    curl_easy_getinfo(easy, CURLINFO_ACTIVESOCKET, &socket);
    Fd copy(fcntl(socket, F_DUPFD_CLOEXEC, 0));
    return copy ? Result<Fd>(std::move(copy)) : system_failure("cannot keep the connection to the proxy");
}

} // namespace loops::inline base
