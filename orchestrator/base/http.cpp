#include "base/http.h"

#include "base/curl.h"
#include "base/text.h"

#include <array>
#include <curl/curl.h>
#include <memory>
#include <mutex>
#include <unistd.h>

namespace loops::inline base {
namespace {

using CurlMulti = std::unique_ptr<CURLM, CurlRelease<curl_multi_cleanup>>;
using CurlList = std::unique_ptr<curl_slist, CurlRelease<curl_slist_free_all>>;

/// A multi handle keeps its open connections, so idle ones are kept for the next exchange.
class MultiPool {
public:
    MultiPool() { curl_global_init(CURL_GLOBAL_DEFAULT); }

    CurlMulti take() {
        const std::scoped_lock lock(mutex_);
        if (idle_.empty()) {
            return CurlMulti(curl_multi_init());
        }
        CurlMulti multi = std::move(idle_.back());
        idle_.pop_back();
        return multi;
    }

    void give_back(CurlMulti multi) {
        const std::scoped_lock lock(mutex_);
        if (idle_.size() < 6) {
            idle_.push_back(std::move(multi));
        }
    }

private:
    std::mutex mutex_;
    std::vector<CurlMulti> idle_;
};

struct Exchange {
    const HttpRequest& request;
    HttpReply reply;
    Fd upload;
    std::string refusal;
    SteadyTime heard_at = steady_time();
};

std::size_t on_header_line(char* data, std::size_t /*one*/, std::size_t size, void* context) noexcept {
    HttpReply& reply = static_cast<Exchange*>(context)->reply;
    const std::string_view line = trim({data, size});
    if (line.starts_with("HTTP/")) {
        reply.headers.clear();
        const std::string after_version(line.substr(std::min(line.find(' '), line.size())));
        reply.status = static_cast<int>(std::strtol(after_version.c_str(), nullptr, 10));
    } else if (const auto colon = line.find(':'); colon != std::string_view::npos) {
        reply.headers.emplace_back(lower(line.substr(0, colon)), trim(line.substr(colon + 1)));
    }
    return size;
}

std::size_t on_body_chunk(char* data, std::size_t /*one*/, std::size_t size, void* context) noexcept {
    Exchange& exchange = *static_cast<Exchange*>(context);
    auto& [request, reply, upload, refusal, heard_at] = exchange;
    if (request.on_body) {
        const auto taken = guarded([&] { return exchange.request.on_body(exchange.reply, {data, size}); });
        if (!taken || !*taken) {
            refusal = taken ? "the reply was cut off by its reader" : taken.error().message();
        }
    } else if (reply.body.append(data, size).size() > request.reply_limit) {
        refusal = "the reply is larger than " + size_text(request.reply_limit);
    }
    heard_at = steady_time();
    return refusal.empty() ? size : 0;
}

std::size_t on_upload(char* data, std::size_t /*one*/, std::size_t size, void* context) noexcept {
    const ssize_t count = read(static_cast<Exchange*>(context)->upload.get(), data, size);
    return count < 0 ? CURL_READFUNC_ABORT : static_cast<std::size_t>(count);
}

CurlList header_list(const Headers& headers) {
    CurlList list(curl_slist_append(nullptr, "Expect:"));
    for (const auto& [name, value] : headers) {
        const std::string line = std::string(name).append(": ").append(value);
        if (line.find_first_of("\r\n") != std::string::npos) {
            throw bad_input("the " + one_line(name) + " header holds a line break");
        }
        curl_slist_append(list.get(), line.c_str());
    }
    return list;
}

void configure(CURL* easy, Exchange& exchange) {
    const HttpRequest& request = exchange.request;
    curl_easy_setopt(easy, CURLOPT_URL, request.url.c_str());
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "agent-loops");
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, 20L);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header_line);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, &exchange);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body_chunk);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &exchange);
    if (!request.unix_socket.empty()) {
        curl_easy_setopt(easy, CURLOPT_UNIX_SOCKET_PATH, request.unix_socket.c_str());
        curl_easy_setopt(easy, CURLOPT_PROXY, "");
    }
    if (request.tls != nullptr) {
        use_tls_files(easy, *request.tls);
    }
    if (!request.body_file.empty()) {
        exchange.upload = open_regular(request.body_file).value();
        curl_easy_setopt(easy, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(easy, CURLOPT_INFILESIZE_LARGE,
                         static_cast<curl_off_t>(fs::file_size(request.body_file)));
        curl_easy_setopt(easy, CURLOPT_READFUNCTION, on_upload);
        curl_easy_setopt(easy, CURLOPT_READDATA, &exchange);
    } else if (request.method == "HEAD") {
        curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    } else if (request.method != "GET" && request.method != "DELETE") {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request.body.c_str());
    }
}

CURLcode perform(CURLM* multi, CURL* easy, Exchange& exchange) {
    const std::stop_token& stop = exchange.request.stop;
    const Duration patience = exchange.request.stall_timeout;
    const std::stop_callback interrupt(stop, [multi] { curl_multi_wakeup(multi); });
    curl_multi_add_handle(multi, easy);
    int running = 1;
    while (!stop.stop_requested() && curl_multi_perform(multi, &running) == CURLM_OK && running > 0) {
        const Duration left = patience == 0s ? 1min : exchange.heard_at + patience - steady_time();
        if (left <= 0s) {
            exchange.refusal = "it sent nothing for " + duration_text(patience);
            break;
        }
        curl_multi_poll(multi, nullptr, 0, static_cast<int>(std::min<Duration>(left, 1min).count()), nullptr);
    }
    const CURLMsg* message = curl_multi_info_read(multi, &running);
    const CURLcode code = message == nullptr ? CURLE_ABORTED_BY_CALLBACK : message->data.result;
    curl_multi_remove_handle(multi, easy);
    return code;
}

HttpReply exchange_once(const HttpRequest& request) {
    static MultiPool pool;
    Exchange exchange{request};
    const CurlList headers = header_list(request.headers);
    std::array<char, CURL_ERROR_SIZE> detail{};
    const CurlEasy easy(curl_easy_init());
    configure(easy.get(), exchange);
    curl_easy_setopt(easy.get(), CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(easy.get(), CURLOPT_ERRORBUFFER, detail.data());

    CurlMulti multi = pool.take();
    const CURLcode code = perform(multi.get(), easy.get(), exchange);
    pool.give_back(std::move(multi));
    if (code != CURLE_OK) {
        long sent = 0;
        curl_easy_getinfo(easy.get(), CURLINFO_REQUEST_SIZE, &sent);
        const std::string cause = detail[0] == '\0' ? curl_easy_strerror(code) : detail.data();
        throw Error(exchange.refusal.empty() ? cause : exchange.refusal,
                    sent == 0 ? ErrorKind::unavailable : ErrorKind::failed);
    }
    return std::move(exchange.reply);
}

} // namespace

void use_tls_files(CURL* easy, const TlsFiles& files) {
    for (const auto& [option, text] : {std::pair{CURLOPT_CAINFO_BLOB, files.authority},
                                       {CURLOPT_SSLCERT_BLOB, files.certificate},
                                       {CURLOPT_SSLKEY_BLOB, files.key}}) {
        if (std::string bytes = text; !bytes.empty()) {
            curl_blob blob{bytes.data(), bytes.size(), CURL_BLOB_COPY};
            if (curl_easy_setopt(easy, option, &blob) != CURLE_OK) {
                throw Error(
                    "this libcurl takes no certificate from memory; use one that is built on OpenSSL");
            }
        }
    }
    if (!files.authority.empty()) {
        curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
    }
}

std::string HttpReply::header(std::string_view name) const {
    const auto found = std::ranges::find(headers, name, &Headers::value_type::first);
    return found == headers.end() ? std::string() : found->second;
}

Result<HttpReply> http_send(const HttpRequest& request) {
    return guarded([&] { return exchange_once(request); });
}

std::string url_encode(std::string_view text) {
    const std::string whole(text);
    const std::unique_ptr<char, CurlRelease<curl_free>> encoded(
        curl_easy_escape(nullptr, whole.c_str(), static_cast<int>(whole.size())));
    return encoded.get();
}

std::string url_decode(const std::string& text) {
    int size = 0;
    const std::unique_ptr<char, CurlRelease<curl_free>> decoded(
        curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &size));
    return {decoded.get(), static_cast<std::size_t>(size)};
}

} // namespace loops::inline base
