// The commands that show what is in force.

#include "cli/inputs.h"
#include "cli/pager.h"
#include "cli/screens.h"
#include "commands/operations.h"
#include "views/settings_document.h"

namespace loops::cli {
namespace {

Exit roles_command(const Arguments& arguments) {
    Store store(home_of(arguments));
    store.config().value(); // Broken settings are told, and not shown as no roles.
    const Json roles = commands::perform("roles", store, Json::object());
    if (arguments.has("--json")) {
        out().json(roles);
        return Exit::success;
    }
    std::vector<Line> rows;
    for (const Json& role : roles.at("roles")) {
        rows.push_back({{text_member(role, "name"), Tone::strong},
                        {text_member(role, "kind")},
                        {text_member(role, "agent")},
                        {text_member(role, "model"), Tone::faint},
                        {one_line(text_member(role, "description"), 70)}});
    }
    out().table(rows, 0);
    return Exit::success;
}

/// What is empty is left out.
void print_keys(const Json& object, std::size_t indent) {
    for (const auto& item : object.items()) {
        const Json& value = item.value();
        if (value.empty() || (value.is_string() && value.get<std::string>().empty())) {
            continue;
        }
        std::string text = value.is_string() ? value.get<std::string>() : json_text(value);
        text = value.is_array() ? join(value.get<Strings>(), ", ") : text;
        const bool is_nested = value.is_object() || contains(text, "\n");
        out().line(
            {{std::string(indent, ' ') + item.key() + ':', Tone::faint}, {is_nested ? "" : ' ' + text}});
        if (value.is_object()) {
            print_keys(value, indent + 2);
        } else if (is_nested) {
            out().indented(text, indent + 2);
        }
    }
}

Exit settings_command(const Arguments& arguments) {
    const Store store(home_of(arguments));
    const Json settings = views::settings_document(store.config().value());
    if (arguments.has("--json")) {
        out().json(settings);
    } else {
        const Pager pager;
        print_keys(settings, 0);
    }
    return Exit::success;
}

} // namespace

std::vector<Verb> settings_verbs() {
    return {{"roles", "List the roles that work can be given to", {}, roles_command},
            {"settings", "Show the settings in force, with their defaults", {}, settings_command}};
}

} // namespace loops::cli
