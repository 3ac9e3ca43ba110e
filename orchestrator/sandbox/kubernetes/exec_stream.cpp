#include "sandbox/kubernetes/exec_stream.h"

#include "base/base64.h"
#include "base/curl.h"
#include "base/ids.h"
#include "base/json.h"
#include "base/text.h"
#include "sandbox/kubernetes/websocket.h"

#include <fmt/core.h>
#include <poll.h>
#include <random>

namespace loops::sandbox {
namespace {

/// The first byte of each message.
enum class ExecChannel : char { input, output, errors, status };

class ExecStream final : public Wire {
public:
    ExecStream(const ClusterAccess& access, const std::string& target, const std::stop_token& stop) {
        connect(access, stop);
        const std::string_view server = std::string_view(access.server).substr(access.server.find("://") + 3);
        const std::string_view host = server.substr(0, server.find('/'));
        unsent_ =
            fmt::format("GET {}{} HTTP/1.1\r\nHost: {}\r\nUser-Agent: agent-loops\r\nConnection: Upgrade\r\n"
                        "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {}\r\n"
                        "Sec-WebSocket-Protocol: v5.channel.k8s.io, v4.channel.k8s.io\r\n{}\r\n",
                        server.substr(host.size()), target, host, to_base64(random_id(16)),
                        access.token.empty() ? "" : "Authorization: Bearer " + access.token + "\r\n");
        await_upgrade(stop);
    }

    [[nodiscard]] int fd() const override { return socket_; }

    std::string receive() override {
        if (has_ended_) {
            throw ending();
        }
        read_all();
        std::string output;
        std::string_view rest = received_;
        while (const auto frame = take_server_frame(rest)) {
            take(*frame, output);
        }
        received_ = std::string(rest);
        received_.shrink_to_fit(); // Or each of many idle streams would keep room for its largest burst.
        if (has_ended_ && output.empty()) {
            throw ending();
        }
        return output;
    }

    bool send(std::string& bytes) override {
        if (has_ended_) {
            throw ending();
        }
        while (flush() && !(bytes.empty() && pongs_.empty())) {
            unsent_ = std::exchange(pongs_, "");
            if (!bytes.empty()) {
                const std::string message = static_cast<char>(ExecChannel::input) + bytes.substr(0, 32 * kib);
                bytes.erase(0, message.size() - 1);
                unsent_ += client_frame(Opcode::binary, message, static_cast<std::uint32_t>(masks_()));
            }
        }
        return !unsent_.empty();
    }

private:
    /// libcurl only makes the connection, so that its TLS and its proxy are those of every other call.
    void connect(const ClusterAccess& access, std::stop_token stop) {
        CURL* easy = easy_.get();
        curl_easy_setopt(easy, CURLOPT_URL, access.server.c_str());
        curl_easy_setopt(easy, CURLOPT_CONNECT_ONLY, 1L);
        curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
        curl_easy_setopt(easy, CURLOPT_HTTPPROXYTUNNEL, 1L);
        curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
        curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, 20L);
        const curl_xferinfo_callback is_stopped = [](void* token, curl_off_t, curl_off_t, curl_off_t,
                                                     curl_off_t) {
            return static_cast<std::stop_token*>(token)->stop_requested() ? 1 : 0;
        };
        curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, is_stopped);
        curl_easy_setopt(easy, CURLOPT_XFERINFODATA, &stop);
        curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
        use_tls_files(easy, access.tls);
        const CURLcode code = curl_easy_perform(easy);
        curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 1L);
        if (code != CURLE_OK) {
            throw Error(fmt::format("Kubernetes does not answer at {} ({})", access.server,
                                    curl_easy_strerror(code)));
        }
        curl_easy_getinfo(easy, CURLINFO_ACTIVESOCKET, &socket_);
    }

    void await_upgrade(const std::stop_token& stop) {
        const auto wait = [&] {
            pollfd ready{socket_, static_cast<std::int16_t>(flush() ? POLLIN : POLLIN | POLLOUT), 0};
            poll(&ready, 1, 200);
            read_all();
        };
        for (const SteadyTime deadline = steady_time() + 40s; !contains(received_, "\r\n\r\n"); wait()) {
            if (has_ended_ || stop.stop_requested() || steady_time() > deadline) {
                throw Error("the API server opened no stream to the pod");
            }
        }
        const std::size_t body = received_.find("\r\n\r\n") + 4;
        if (received_.starts_with("HTTP/1.1 101")) {
            received_.erase(0, body);
            return;
        }
        wait();
        const std::string words = text_member(parse_json(received_.substr(body)).value_or({}), "message");
        throw Error("the API server opened no stream to the pod: " +
                        one_line(words.empty() ? received_.substr(0, received_.find('\r')) : words, 400),
                    received_.starts_with("HTTP/1.1 403") ? ErrorKind::forbidden : ErrorKind::failed);
    }

    void read_all() {
        std::array<char, 16 * kib> buffer{};
        while (!has_ended_) {
            std::size_t count = 0;
            const CURLcode code = curl_easy_recv(easy_.get(), buffer.data(), buffer.size(), &count);
            if (code == CURLE_AGAIN) {
                return;
            }
            has_ended_ = code != CURLE_OK || count == 0;
            received_.append(buffer.data(), count);
        }
    }

    /// True once all is sent. TLS wants a write that it could not finish tried again unchanged.
    bool flush() {
        while (!unsent_.empty()) {
            std::size_t count = 0;
            const CURLcode code = curl_easy_send(easy_.get(), unsent_.data(), unsent_.size(), &count);
            if (code != CURLE_OK) {
                // After a failure, the next read finds the end, and the other side's last words before it.
                return false;
            }
            unsent_.erase(0, count);
        }
        return true;
    }

    void take(const WebSocketFrame& frame, std::string& output) {
        if (frame.opcode == Opcode::ping) {
            pongs_ = client_frame(Opcode::pong, frame.payload.substr(0, 125),
                                  static_cast<std::uint32_t>(masks_()));
        }
        has_ended_ = has_ended_ || frame.opcode == Opcode::close;
        if (frame.opcode >= Opcode::close) {
            return;
        }
        std::string_view payload = frame.payload;
        if (!channel_ && !payload.empty()) {
            channel_ = static_cast<ExecChannel>(payload[0]);
            payload.remove_prefix(1);
        }
        if (channel_ == ExecChannel::output) {
            output += payload;
        } else if (std::string& kept = channel_ == ExecChannel::errors ? errors_ : status_;
                   kept.size() < 4 * kib) {
            kept += payload;
        }
        if (frame.is_final) {
            channel_.reset();
        }
    }

    [[nodiscard]] Error ending() const {
        const std::string words = one_line(
            errors_.empty() ? text_member(parse_json(status_).value_or({}), "message") : errors_, 400);
        return Error(words.empty() ? "the stream to the pod ended" : words, ErrorKind::unavailable);
    }

    CurlEasy easy_{curl_easy_init()};
    curl_socket_t socket_ = -1;
    std::minstd_rand masks_{std::random_device()()};
    std::string received_;
    std::string unsent_;
    std::string pongs_;
    std::optional<ExecChannel> channel_; // Of the message that is coming.
    std::string errors_;
    std::string status_;
    bool has_ended_ = false;
};

} // namespace

std::unique_ptr<Wire> open_exec_stream(const ClusterAccess& access, const std::string& target,
                                       const std::stop_token& stop) {
    if (access.token.find_first_of("\r\n") != std::string::npos) {
        throw bad_input("the cluster's token holds a line break");
    }
    return std::make_unique<ExecStream>(access, target, stop);
}

} // namespace loops::sandbox
