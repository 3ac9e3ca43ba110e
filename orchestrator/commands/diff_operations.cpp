// The operations that show what a card has changed.

#include "base/json.h"
#include "base/secrets.h"
#include "commands/operation_parts.h"
#include "llm/chat.h"
#include "views/diffs.h"

namespace loops::commands {
namespace {

Json diff_operation(Store& store, const Json& given) {
    const std::size_t size = given_count(given, "bytes", 4 * mib, 4 * mib);
    // More is read than is given, so that a secret at the cut is still masked.
    const std::size_t room = size + mib;
    const auto [unmasked, is_live] =
        views::diff(store, given_card(store, given).id(),
                    {given.value("brief", false), text_member(given, "path")}, room);
    const std::string patch = masked(unmasked);
    return {{"patch", head(patch, size)},
            {"truncated", patch.size() > size || unmasked.size() == room},
            {"live", is_live}};
}

Json changes_operation(Store& store, const Json& given) {
    Json files = Json::array();
    for (const views::ChangedFile& file : views::changed_files(store, given_card(store, given).id())) {
        const git::Change& change = file.change;
        files.push_back({{"path", change.path},
                         {"old_path", change.old_path},
                         {"kind", name_of(change.kind)},
                         {"added", change.added},
                         {"removed", change.removed},
                         {"fold", name_of(file.fold)},
                         {"holds_push", file.holds_push},
                         {"from", file.from},
                         {"to", file.to}});
    }
    return Json::object({{"files", std::move(files)}});
}

Json changed_file_operation(Store& store, const Json& given) {
    const std::string content =
        views::file_of_diff(store, given_card(store, given).id(), CommitId(text_member(given, "commit")),
                            text_member(given, "path"));
    Json file = Json::object({{"size", content.size()}});
    // Masking cannot see into an image, so one that holds a secret is not sent.
    if (const auto image = content.size() <= llm::max_image_size && !secret_in(content)
                               ? llm::chat_image(content)
                               : std::nullopt) {
        file.update({{"media_type", image->media_type}, {"base64", image->base64}});
    } else if (content.size() <= mib && content.find('\0') == std::string::npos) {
        file["text"] = content;
    }
    return file;
}

} // namespace

std::vector<Operation> diff_operations() {
    const Input card = card_input();
    return {
        operation("diff", "A job's changes from its base, or a task's own, source first", Impact::reads,
                  {card,
                   {"bytes", "The most to give", InputType::whole},
                   {"brief", "One line for each lockfile, generated file and binary", InputType::flag},
                   {"path", "Only this file"}},
                  diff_operation),
        operation("changes", "The files that a card has changed, source first", Impact::reads, {card},
                  changes_operation),
        operation("file", "One side of a changed file", Impact::reads,
                  {card, needed({"commit", "The file's `from` or `to`"}), needed({"path", "Its path there"})},
                  changed_file_operation),
    };
}

} // namespace loops::commands
