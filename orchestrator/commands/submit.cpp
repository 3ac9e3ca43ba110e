#include "commands/submit.h"

#include "base/json.h"
#include "follow/issues.h"
#include "formats/config_files.h"
#include "intake/accept.h"
#include "intake/attachments.h"

namespace loops::commands {
namespace {

std::string spec_of(const Json& fields) {
    Json spec = Json::object();
    for (const auto& [key, value] : fields.items()) {
        if (!text_member(fields, key).empty() || value.is_array() || value.is_boolean() ||
            value.is_number()) {
            spec[key] = value;
        }
    }
    const std::string title(trim(text_member(fields, "title")));
    const std::string role = text_member(fields, "role");
    spec.erase("title");
    spec.erase("role");
    spec["mode"] = name_of(role.empty() ? Mode::automatic : Mode::pre);
    spec[role.empty() ? "title" : "parent_title"] = title;
    if (!role.empty()) {
        spec["tasks"].push_back(
            {{"title", title}, {"assignee", role}, {"body", text_member(fields, "body")}});
    }
    return json_text(spec);
}

Spec checked_spec(const SpecText& given, const Config& config) {
    auto spec =
        intake::with_attachments(intake::check_spec(given.text, config, given.folder, given.format).value(),
                                 given.folder, intake::Reach::any_file);
    if (!spec) {
        throw bad_input(spec.error().message());
    }
    return std::move(*spec);
}

} // namespace

intake::CheckedSpec check(const Home& home, const SpecText& spec) {
    const Config config = formats::load_config(home).value();
    intake::CheckedSpec checked{checked_spec(spec, config), config.warnings};
    checked.options = config.options_for({.repo = checked.spec.repo, .options = checked.spec.options});
    for (const auto& [name, fault] : config.broken_roles) {
        checked.warnings.push_back(fault);
    }
    return checked;
}

JobId submit(Store& store, const SpecText& spec) {
    const Config& config = store.config().value();
    const Spec checked = checked_spec(spec, config);
    JobId id(store.board().new_id());
    intake::accept_spec(store.board(), store.home(), config, checked, id, wall_time()).value();
    store.wake();
    return id;
}

JobId add(Store& store, const Json& fields, const fs::path& folder) {
    const std::string url(trim(text_member(fields, "issue")));
    if (url.empty() && trim(text_member(fields, "title")).empty()) {
        throw bad_input("a job needs a title, or an issue to take one from");
    }
    if (url.empty()) {
        return submit(store, {spec_of(fields), folder, formats::SpecFormat::generated});
    }
    if (!text_member(fields, "repo").empty()) {
        throw bad_input("repo: an issue's job is in the issue's repository, so leave this out");
    }
    const follow::IssueRequest request =
        follow::read_issue(store.home(), store.config().value(), store.board(), url);
    Json whole = fields;
    whole.erase("issue");
    for (const auto& [key, value] :
         {std::pair("title", request.title), {"name", request.name}, {"repo", request.repo}}) {
        whole[key] = text_member(fields, key).empty() ? value : text_member(fields, key);
    }
    whole["body"] = trim(request.body + "\n\n" + text_member(fields, "body"));
    whole["pull_request"] = true;
    JobId id;
    store.board().write([&] {
        id = submit(store, {spec_of(whole), folder, formats::SpecFormat::generated});
        follow::tie_to_issue(store.board(), id, request.issue);
    });
    store.wake();
    return id;
}

} // namespace loops::commands
