#include "formats/spec_file.h"

#include "formats/job_keys.h"

#include <fmt/core.h>

namespace loops::formats {
namespace {

KeyTable loop_keys(Spec& spec) {
    LoopOptions& loop = spec.loop;
    const auto iterations = form::count(0, 1'000'000);
    KeyTable table{
        {"completion_promise", loop.completion_promise, form::text(),
         "Of a loop: what is true once its goal is reached"},
        {"profile", loop.profile, form::text(role_name), "Of a loop: how the lead works"},
        {"min_iterations", loop.min_iterations, iterations, "Of a loop: an earlier promise is sent back"},
        {"max_iterations", loop.max_iterations, iterations,
         "Of a loop: it is blocked there. 0 for limits.runs"},
        {"soft_budget", loop.soft_budget, iterations,
         "Of a loop: the lead reflects at each multiple of this"},
    };
    for (Key& key : table) {
        key.read = [&spec, read = std::move(key.read)](const Field& field) {
            if (spec.mode != Mode::loop) {
                throw field.fault(R"(this key needs "mode": "loop")");
            }
            read(field);
        };
    }
    return table;
}

KeyTable spec_keys(Spec& spec) {
    const Form<std::vector<TaskSpec>> tasks{tasks_shape(),
                                            [](const Field& field) { return read_tasks(&field); }};
    return joined({
        {
            Key("tasks", spec.tasks, tasks, "The tasks, if you plan them yourself").timed(Key::Timing::last),
            Key("mode", spec.mode, form::choice<Mode>(),
                "auto has a model plan the tasks, pre takes yours, and loop works towards a goal. Default: "
                "pre "
                "if there are tasks, else auto")
                .without_default(),
            {"title", spec.title, form::text(title_text), "One line that says what to do"},
            {"parent_title", spec.title, form::text(title_text), "Another name for title"},
            {"body", spec.body, form::text(), "The request. Every task sees it"},
            {"repo", spec.repo, form::text(repo_location),
             "A URL or path that git accepts. Default: an empty repository"},
            {"name", spec.name, form::text(title_text), "A name that works in place of the job's id"},
            {"after", spec.after, form::texts(title_text), "Jobs that must be done first, by id or name"},
            {"attachments", spec.attachment_paths, form::texts(), "Files that come with the request"},
        },
        job_option_keys(spec.options),
        loop_keys(spec),
        metadata_keys(spec.options.priority, criteria_key(spec.acceptance_criteria)),
    });
}

Spec read_spec(const Field& top) {
    Spec spec;
    Keys keys(top);
    const Field* tasks = keys.given("tasks");
    spec.mode = tasks == nullptr ? Mode::automatic : Mode::pre;
    read_with_metadata(top, spec_keys(spec));

    if (spec.mode == Mode::pre && spec.tasks.empty()) {
        throw(tasks == nullptr ? top : *tasks)
            .fault(
                R"(a "pre" spec needs at least one task in "tasks"; use "mode": "auto" to have them planned)");
    }
    if (spec.mode != Mode::pre && !spec.tasks.empty()) {
        throw tasks->fault(fmt::format(R"(mode "{}" plans its own tasks; remove these, or use "mode": "pre")",
                                       name_of(spec.mode)));
    }
    if (spec.title.empty() && spec.tasks.empty()) {
        throw top.fault("a spec needs a \"title\" that says what to do");
    }
    if (spec.title.empty()) {
        spec.title = spec.tasks.front().title;
    }
    return spec;
}

SpecFormat format_of_text(std::string_view text) {
    const std::string source = source_text(text);
    std::string_view start = trim(source);
    while (start.starts_with('#') && contains(start, "\n")) {
        start = trim(start.substr(start.find('\n'))); // JSON may have such comments too.
    }
    if (start.starts_with("---")) {
        return contains(start, "\n---") ? SpecFormat::markdown : SpecFormat::yaml;
    }
    const std::string_view key = start.substr(0, start.find_first_of(": \n\"'{["));
    const bool is_yaml = !key.empty() && !key.starts_with('/') && start.substr(key.size()).starts_with(':');
    return is_yaml ? SpecFormat::yaml : SpecFormat::json;
}

/// Where a plan may begin: at the first brace, and at the first few that open with "tasks".
std::vector<std::size_t> plan_starts(std::string_view reply) {
    std::vector<std::size_t> starts;
    for (auto at = reply.find('{'); at != std::string_view::npos && starts.size() < 8;
         at = reply.find('{', at + 1)) {
        const auto next = std::min(reply.find_first_not_of(" \t\r\n", at + 1), reply.size());
        if (starts.empty() || reply.substr(next).starts_with("\"tasks\"")) {
            starts.push_back(at);
        }
    }
    return starts;
}

Node without_lines(Node node) {
    node.line = 0;
    for (Node& item : node.items) {
        item = without_lines(std::move(item));
    }
    return node;
}

Error no_plan() {
    return bad_input(R"(the reply holds no plan; answer with {"tasks": [...]} and at least one task)");
}

std::vector<TaskSpec> read_plan(const Node& tree) {
    Keys keys((Field(tree)));
    auto tasks = read_tasks(keys.given("tasks"));
    if (tasks.empty()) {
        throw no_plan();
    }
    return tasks;
}

} // namespace

Shape spec_shape() { return shape_of(spec_keys, {"title", "parent_title", "tasks"}); }

std::optional<SpecFormat> spec_format(const fs::path& file) {
    using enum SpecFormat;
    static const std::map<std::string, SpecFormat> endings{
        {".json", json}, {".yaml", yaml}, {".yml", yaml}, {".md", markdown}, {".markdown", markdown}};
    const auto found = endings.find(lower(file.extension().string()));
    return found == endings.end() ? std::nullopt : std::optional(found->second);
}

Result<Spec> parse_spec(std::string_view text, std::optional<SpecFormat> format) {
    return checked("", [&] {
        switch (format ? *format : format_of_text(text)) {
        case SpecFormat::yaml: return read_spec(Field(yaml_tree(text, Hashes::strict)));
        case SpecFormat::markdown: return read_spec(Field(markdown_tree(text)));
        case SpecFormat::generated: return read_spec(Field(without_lines(json_tree(text))));
        case SpecFormat::json: break;
        }
        return read_spec(Field(json_tree(text)));
    });
}

Result<std::vector<TaskSpec>> parse_plan(std::string_view reply) {
    const std::string_view thoughts_end = "</think>";
    if (const auto end = reply.find(thoughts_end);
        end != std::string_view::npos && trim(reply).starts_with("<think>")) {
        reply.remove_prefix(end + thoughts_end.size());
    }
    // The last plan decides, even if it is cut short: those before it are drafts. Prose that only
    // looks like the start of a plan does not displace one.
    Result<std::vector<TaskSpec>> plan = no_plan();
    for (const std::size_t start : plan_starts(reply)) {
        const auto tree = checked("", [&] { return json_tree(reply.substr(start), Trailing::ignore); });
        if (tree) {
            plan = checked("", [&] { return read_plan(*tree); });
        } else if (!plan || tree.error().kind() == ErrorKind::incomplete) {
            plan = tree.error();
        }
    }
    return plan;
}

Result<AgentResult> parse_result(std::string_view text) {
    return checked("", [&] {
        const Node tree = json_tree(text);
        AgentResult result;
        Keys keys((Field(tree))); // Other keys are passed over: they are no reason to lose the work.
        const Field* status = keys.given("status");
        if (status == nullptr) {
            throw Field(tree).fault(R"(a result needs a "status", such as "done")");
        }
        result.status = status->choice<ResultStatus>();
        keys.text("summary", result.summary);
        keys.text("commit_message", result.commit_message);
        keys.texts("assumptions", result.assumptions);
        if (const Field* reason = keys.given("changed_checks"); reason != nullptr && !reason->is_off()) {
            if (reason->node().kind != Node::Kind::text) {
                throw reason->fault("expected text that says why the old checks had to change");
            }
            result.changed_checks = reason->text();
        }
        result.tasks = read_tasks(keys.given("tasks"));
        return result;
    });
}

} // namespace loops::formats
