#include "notify/receivers.h"

#include "base/ids.h"
#include "base/json.h"
#include "base/process.h"
#include "base/secrets.h"

#include <fmt/core.h>

namespace loops::notify {
namespace {

constexpr Duration delivery_timeout = 30s;

/// The parts add up to less than the smallest limit: Discord's 2,000 characters.
struct Wording {
    explicit Wording(const board::Notice& notice)
        : title(one_line(masked(notice.title), 200)), command(one_line(masked(notice.why.command), 300)) {
        const std::string whole(trim(printable(masked(notice.why.reason))));
        reason = head(whole, 1300);
        reason += reason.size() < whole.size() ? "…" : "";
    }

    [[nodiscard]] std::string details() const { return reason.empty() ? command : reason + "\n\n" + command; }
    [[nodiscard]] std::string text() const { return title + '\n' + details(); }

    std::string title;
    std::string command;
    std::string reason;
};

Json json_body(const board::Delivery& delivery, const Wording& words) {
    const board::Notice& notice = delivery.notice;
    const auto or_null = [](const std::string& id) { return id.empty() ? Json() : Json(id); };
    return {{"id", delivery.serial},      {"kind", name_of(notice.kind)}, {"at", iso_time(notice.at)},
            {"job", or_null(notice.job)}, {"task", or_null(notice.task)}, {"title", words.title},
            {"reason", words.reason},     {"command", words.command},     {"text", words.text()}};
}

Json slack_body(const Wording& words) {
    const std::string text =
        replace_all(replace_all(replace_all(words.text(), "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
    return {{"text", text}, {"mrkdwn", false}, {"unfurl_links", false}, {"unfurl_media", false}};
}

Json discord_body(const Wording& words) {
    constexpr int suppress_embeds = 1 << 2;
    // Markup cannot be turned off, but a code block shows it as it is, and only a backtick ends one.
    return {{"content", "```\n" + replace_all(words.text(), "`", "'") + "\n```"},
            {"allowed_mentions", Json::object({{"parse", Json::array()}})},
            {"flags", suppress_embeds}};
}

Result<void> run_receiver(const Receiver& receiver, const board::Delivery& delivery, const Home& home,
                          const Config& config, const std::stop_token& stop) {
    const Wording words(delivery.notice);
    Environment env{{"LOOPS_HOME", home.root.string()},
                    {"LOOPS_NOTICE_ID", std::to_string(delivery.serial)},
                    {"LOOPS_NOTICE_KIND", std::string(name_of(delivery.notice.kind))},
                    {"LOOPS_NOTICE_JOB", delivery.notice.job},
                    {"LOOPS_NOTICE_TASK", delivery.notice.task},
                    {"LOOPS_NOTICE_TITLE", words.title},
                    {"LOOPS_NOTICE_REASON", words.reason},
                    {"LOOPS_NOTICE_COMMAND", words.command}};
    for (const std::string& name : referenced_variables(receiver.command)) {
        if (config.variables.contains(name)) {
            env.try_emplace(name, config.variable(name));
        }
    }
    const auto ran = run_command({.argv = {"sh", "-c", receiver.command},
                                  .env = env,
                                  .folder = home.root,
                                  .input = words.text() + '\n',
                                  .timeout = delivery_timeout,
                                  .stop = stop});
    if (!ran) {
        return ran.error();
    }
    if (ran->succeeded()) {
        return {};
    }
    // Its output is left out, because the command may hold a URL.
    return Error(ran->timed_out ? "it did not end within " + duration_text(delivery_timeout)
                                : fmt::format("it exited with {}", ran->exit_code));
}

} // namespace

std::string receiver_key(const Receiver& receiver) {
    return stable_hash(receiver.url + '\n' + receiver.command);
}

std::string receiver_name(const std::string& key, const Settings& settings) {
    const auto found = std::ranges::find(settings.notify, key, receiver_key);
    if (found == settings.notify.end()) {
        return "a receiver";
    }
    return fmt::format("receiver {} ({})", found - settings.notify.begin() + 1,
                       found->url.empty() ? "command" : name_of(found->format));
}

Result<std::string> receiver_address(const Receiver& receiver, const Config& config) {
    std::string url = receiver.url;
    for (const std::string& name : referenced_variables(receiver.url)) {
        if (config.variable(name).empty()) {
            return bad_input(fmt::format("its url needs ${{{}}}, which is not set", name));
        }
        url = replace_all(url, fmt::format("${{{}}}", name), config.variable(name));
    }
    remember_secret(url);
    if (!lower(url).starts_with("http://") && !lower(url).starts_with("https://")) {
        return bad_input("its url does not begin with http:// or https://");
    }
    return url;
}

HttpRequest webhook_request(NoticeFormat format, const board::Delivery& delivery) {
    const Wording words(delivery.notice);
    HttpRequest request{.method = "POST", .timeout = delivery_timeout, .reply_limit = 1 * mib};
    if (format == NoticeFormat::ntfy) {
        // ntfy decodes escapes in its headers, so they hold nothing that an agent wrote.
        request.headers = {{"Content-Type", "text/plain; charset=utf-8"}, {"Title", "Agent Loops"}};
        request.body = words.text();
        return request;
    }
    request.headers = {{"Content-Type", "application/json"}};
    request.body = json_text(format == NoticeFormat::json    ? json_body(delivery, words)
                             : format == NoticeFormat::slack ? slack_body(words)
                                                             : discord_body(words));
    return request;
}

Result<void> deliver(const Receiver& receiver, const board::Delivery& delivery, const Home& home,
                     const Config& config, const std::stop_token& stop) {
    if (receiver.url.empty()) {
        return run_receiver(receiver, delivery, home, config, stop);
    }
    const auto url = receiver_address(receiver, config);
    if (!url) {
        return url.error();
    }
    HttpRequest request = webhook_request(receiver.format, delivery);
    request.url = *url;
    request.stop = stop;
    const auto reply = http_send(request);
    if (!reply) {
        return Error(reply.error().kind() == ErrorKind::unavailable ? "it cannot be reached"
                                                                    : "it did not answer");
    }
    if (!reply->ok()) {
        return Error(fmt::format("it answered with HTTP {}", reply->status));
    }
    return {};
}

} // namespace loops::notify
