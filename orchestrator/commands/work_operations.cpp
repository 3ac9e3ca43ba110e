// The operations that hand over work.

#include "base/json.h"
#include "commands/operation_parts.h"
#include "commands/submit.h"
#include "formats/names.h"
#include "formats/spec_file.h"
#include "policy/access/remote_access.h"
#include "views/documents.h"

namespace loops::commands {
namespace {

SpecText given_spec(Store& store, const Json& given) {
    SpecText spec{text_member(given, "spec"), store.home().root};
    Spec parsed = formats::parse_spec(spec.text).value();
    parsed.repo = formats::absolute_repo(parsed.repo, spec.folder);
    if (const auto allowed = policy::require_no_new_secret(parsed, store.config().value()); !allowed) {
        throw Error(allowed.error().message(), ErrorKind::forbidden);
    }
    return spec;
}

Json check_operation(Store& store, const Json& given) {
    return views::document(check(store.home(), given_spec(store, given)));
}

Json submit_operation(Store& store, const Json& given) {
    return Json::object({{"id", submit(store, given_spec(store, given))}});
}

Json add_operation(Store& store, const Json& given) {
    return Json::object({{"id", add(store, given, store.home().root)}});
}

} // namespace

std::vector<Operation> work_operations() {
    using enum Impact;
    const Input spec = needed(
        {"spec",
         R"(A spec as JSON, YAML or Markdown text. {"title", "body", "repo", "verify"} is planned by a model; with )"
         R"("tasks": [{"title", "body", "assignee", "depends_on": [TITLE]}] it runs as given)"});
    return {
        operation("check", "Validate a spec", reads, {spec}, check_operation),
        operation("submit", "Put a spec on the board, and give the job's id", changes, {spec},
                  submit_operation),
        operation("add", "Submit a job without a spec, and give its id", changes,
                  {title_input(),
                   body_input(),
                   {"issue", "The URL of an issue, which gives the title, the text and the repository"},
                   {"repo", "Any URL or path that git accepts"},
                   {"base_branch", "The branch to start from"},
                   {"role", "Make it one task for this role; else a model plans it"},
                   {"name", "A name that stands for the job's id"},
                   priority_input(),
                   {"setup", "A shell command that runs before each agent or check"},
                   {"verify", "A shell command that must pass for work to land"},
                   {"until", "A shell command that must pass for the job to end"},
                   {"fix_verify", "Verify fails now, and the job is to make it pass", InputType::flag},
                   {"budget_usd", "The job's cap, in dollars", InputType::number},
                   {"pull_request", "Open a pull request at the end", InputType::flag},
                   {"after", "Jobs that must be done first", InputType::texts}},
                  add_operation),
    };
}

} // namespace loops::commands
