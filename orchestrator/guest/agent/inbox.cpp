#include "guest/agent/inbox.h"

#include "base/json.h"

namespace loops::guest::agent {
namespace {

/// Null if the file is missing or broken.
Json json_in(const fs::path& file) { return parse_json(read_file(file).value_or("")).value_or(Json()); }

} // namespace

Inbox::Inbox(const fs::path& task_folder) : file_(task_folder / "messages.json") {
    const Json context = json_in(task_folder / "context.json");
    for (const Json& comment : member(context, "comments")) {
        in_prompt_.emplace(text_member(comment, "at"), text_member(comment, "body"));
    }
}

Strings Inbox::take_new(std::size_t text_limit) {
    Strings fresh;
    for (const Json& message : json_in(file_)) {
        const std::string body = text_member(message, "body");
        if (!body.empty() && !in_prompt_.contains({text_member(message, "at"), body}) &&
            taken_ids_.insert(json_text(member(message, "id"))).second) {
            fresh.push_back("A message from " + text_member(message, "author") + ":\n" + body);
        }
    }
    const std::size_t share = std::max<std::size_t>(text_limit / std::max<std::size_t>(fresh.size(), 1), 500);
    for (std::string& message : fresh) {
        message = abridged(message, share, "the rest is in " + file_.string());
    }
    return fresh;
}

} // namespace loops::guest::agent
