#include "base/clock.h"
#include "base/json.h"
#include "cli/guide/secrets.h"
#include "cli/guide/steps.h"
#include "commands/settings_editor.h"
#include "formats/config_files.h"
#include "model/repo_url.h"
#include "notify/receivers.h"

namespace loops::cli {
namespace {

constexpr const char* webhook_variable = "NOTICE_WEBHOOK";

NoticeFormat ask_for_format(Dialogue& dialogue, const std::string& url) {
    NoticeFormat format = NoticeFormat::json;
    for (const NoticeFormat named : {NoticeFormat::slack, NoticeFormat::discord, NoticeFormat::ntfy}) {
        format = contains(RepoUrl(url).host, name_of(named)) ? named : format;
    }
    dialogue.ask_until(
        {"--webhook-format", "Its format: slack, discord, ntfy or json", std::string(name_of(format))},
        [&](const std::string& answer) {
            const auto named = enum_named<NoticeFormat>(lower(answer));
            format = named ? *named : throw bad_input("the format is slack, discord, ntfy or json");
        });
    return format;
}

void try_and_save_webhook(Dialogue& dialogue, const Home& home, const std::string& answer) {
    const std::string url = pasted_secret(answer, webhook_variable).value();
    if (!RepoUrl(url).is_http()) {
        throw bad_input("a webhook's URL begins with https:// or http://");
    }
    Config config = formats::load_config(home).value();
    config.variables[webhook_variable] = url;
    const Receiver receiver{.url = std::string("${") + webhook_variable + '}',
                            .format = ask_for_format(dialogue, url)};
    const auto earlier = std::ranges::find(config.settings.notify, receiver.url, &Receiver::url);
    const bool is_new = earlier == config.settings.notify.end();
    if (!is_new && earlier->format != receiver.format) {
        throw bad_input(
            "this webhook has another `format` under `notify` in config/loops.yaml: change it there");
    }
    const board::Notice notice{.kind = board::NoticeKind::test,
                               .title = "Notices from Agent Loops come here",
                               .why = {"You will hear when a job ends, or needs you.", "loops inbox"},
                               .at = wall_time()};
    if (const auto sent = notify::deliver(receiver, {.notice = notice}, home, config, dialogue.stop());
        !sent) {
        throw Error("the webhook did not take a test notice: " + sent.error().message());
    }
    dialogue.say("It took a test notice.", Tone::good);
    keep_secret(dialogue, home, webhook_variable, url);
    if (is_new) {
        const Json entry{{"url", receiver.url}, {"format", name_of(receiver.format)}};
        commands::save_settings(home, {{"notify", Json::array({entry})}});
    }
}

} // namespace

void guide_to_notices(Dialogue& dialogue, const Home& home) {
    const std::size_t receivers = formats::load_config(home)->settings.notify.size();
    if (!dialogue.has_answer("--webhook-from")) {
        if (receivers > 0) {
            return dialogue.say("They go to " + count_of(receivers, "receiver") + '.', Tone::good);
        }
        dialogue.say("Slack, Discord, ntfy or a webhook can tell you when a job ends or needs you.");
    }
    if (!dialogue.ask_until(
            {"--webhook-from", "Webhook URL (hidden; Enter skips)", "", Echo::off},
            [&](const std::string& answer) { try_and_save_webhook(dialogue, home, answer); })) {
        dialogue.say("Skipped. `loops inbox` shows what needs you.");
    }
}

} // namespace loops::cli
