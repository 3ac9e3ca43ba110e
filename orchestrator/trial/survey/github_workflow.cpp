#include "checks/paths.h"
#include "formats/service_keys.h"
#include "trial/survey/borrowed.h"
#include "trial/survey/steps.h"

namespace loops::trial {
namespace {

using formats::Node;

/// Of the values that a matrix gives one key, that which suits a sandbox best.
std::string matrix_choice(const Strings& values) {
    const auto rank = [](const std::string& value) {
        return std::pair(value == "stable" || contains_any(lower(value), {"ubuntu", "linux"}),
                         version_numbers(value));
    };
    return values.empty() ? "" : *std::ranges::max_element(values, {}, rank);
}

/// One job of a workflow, for one choice from its matrix.
class WorkflowJob {
public:
    WorkflowJob(const std::string& path, const Node& workflow, const Node& job)
        : workflow_(workflow), job_(job), hints_{.source = path, .job = job.key} {}

    std::optional<Hints> read() && {
        const std::string machine = lower(resolved(join(texts_in(child(job_, "runs-on")), " ")));
        if (is_given(child(job_, "environment")) || names_other_work(job_.key) ||
            contains_any(machine, {"windows", "macos"}) || contains(child(job_, "if").text, "refs/tags")) {
            return std::nullopt;
        }
        const Node& container = child(job_, "container");
        if (const std::string image = resolved(container.text + child(container, "image").text);
            is_public_image(image)) {
            hints_.image = image;
        }
        for (const Node* owner : {&workflow_, &job_, &container}) {
            take_env(hints_.env, *owner);
        }
        for (const Node& step : child(job_, "steps").items) {
            read_step(step);
        }
        for (const Node& service : child(job_, "services").items) {
            read_service(service);
        }
        return std::move(hints_);
    }

private:
    [[nodiscard]] std::optional<std::string> value_of(const std::string& expression) const {
        const Strings parts = checks::words_in_line(expression, ".[]'");
        if (contains(expression, " ") || parts.size() < 2) {
            return std::nullopt;
        }
        if (parts[0] == "matrix" && parts.size() == 2) {
            const Node& matrix = child(child(job_, "strategy"), "matrix");
            Strings values = texts_in(child(matrix, parts[1]));
            const bool only_included = values.empty();
            for (const Node& row : child(matrix, "include").items) {
                if (only_included && is_given(child(row, parts[1]))) {
                    values.push_back(child(row, parts[1]).text);
                }
            }
            return matrix_choice(values);
        }
        if (parts[0] == "env" && hints_.env.contains(parts[1])) {
            return hints_.env.at(parts[1]);
        }
        if (expression.starts_with("job.services.") && parts.size() == 5 && parts[3] == "ports") {
            return parts[4];
        }
        return expression == "github.workspace" ? std::optional("/workspace") : std::nullopt;
    }

    /// An expression with no value here, such as a secret, stays, and nothing that holds one is taken.
    [[nodiscard]] std::string resolved(std::string_view text) const {
        std::string result;
        for (auto start = text.find("${{"); start != std::string_view::npos; start = text.find("${{")) {
            const auto end = text.find("}}", start);
            if (end == std::string_view::npos) {
                break;
            }
            result += text.substr(0, start);
            result += value_of(std::string(trim(text.substr(start + 3, end - start - 3)))).value_or("${{}}");
            text.remove_prefix(end + 2);
        }
        return result + std::string(text);
    }

    void take_env(Variables& env, const Node& owner) const {
        for (const Node& variable : child(owner, "env").items) {
            borrow_variable(env, variable.key, resolved(variable.text));
        }
    }

    static bool runs_on_linux(const std::string& condition) {
        const bool names_linux = contains_any(condition, {"linux", "ubuntu"});
        const bool is_negated = contains(condition, "!");
        return condition.empty() || contains_any(condition, {"success()", "cache-hit", "cancelled()"}) ||
               (is_negated ? !names_linux && contains_any(condition, {"windows", "macos"}) : names_linux);
    }

    void read_step(const Node& step) {
        if (!runs_on_linux(lower(child(step, "if").text)) ||
            contains(join(texts_in(step), " "), "secrets.") ||
            child(step, "continue-on-error").text == "true") {
            return;
        }
        for (const Node& input : child(step, "with").items) {
            if (input.key.ends_with("-version")) {
                note_version(hints_.versions, input.key.substr(0, input.key.find('-')),
                             {resolved(input.text)});
            }
        }
        std::string folder = child(step, "working-directory").text;
        for (const Node* owner : {&job_, &workflow_}) {
            const Node& defaults = child(child(*owner, "defaults"), "run");
            folder = folder.empty() ? child(defaults, "working-directory").text : folder;
        }
        const Variables before = hints_.env;
        take_env(hints_.env, step);
        folder = replace_all(resolved(folder), "/workspace", ".");
        if (contains(folder, "$") || !take_step(hints_, resolved(child(step, "run").text), folder)) {
            hints_.env = before;
        }
    }

    void read_service(const Node& node) {
        auto service = borrow_service(node.key, resolved(node.text + child(node, "image").text));
        if (!service || is_given(child(node, "credentials"))) {
            return;
        }
        take_env(service->env, node);
        const std::string options = single_spaced(child(node, "options").text);
        if (const auto start = options.find("--health-cmd"); start != std::string::npos) {
            const std::string rest = options.substr(std::min(start + 13, options.size()));
            const bool is_quoted = rest.starts_with('"') || rest.starts_with('\'');
            service->ready =
                is_quoted ? rest.substr(1, rest.find(rest[0], 1) - 1) : rest.substr(0, rest.find(' '));
            service->ready = contains(service->ready, "${") ? "" : service->ready;
        }
        for (const std::string& mapping : texts_in(child(node, "ports"))) {
            std::ranges::copy(formats::published_ports(resolved(mapping)).value_or({}),
                              std::back_inserter(service->ports));
        }
        if (std::ranges::all_of(service->ports, [](const auto& port) { return port.outer == port.inner; })) {
            service->ports.clear();
        }
        hints_.services.push_back(std::move(*service));
    }

    const Node& workflow_;
    const Node& job_;
    Hints hints_;
};

bool runs_on_changes(const Node& workflow) {
    const Node& events = child(workflow, "on");
    const Node& push = child(events, "push");
    const bool only_tags = is_given(child(push, "tags")) && !is_given(child(push, "branches"));
    Strings named = events.kind == Node::Kind::object ? Strings{} : texts_in(events);
    std::ranges::transform(events.items, std::back_inserter(named), &Node::key);
    return has(named, "pull_request") || has(named, "workflow_call") || (has(named, "push") && !only_tags);
}

} // namespace

std::vector<Hints> read_github_workflows(const RepoFiles& files) {
    std::vector<Hints> jobs;
    for (const std::string& path : files.paths()) {
        if (!one_of(checks::folder_name(path), ".github/workflows/", ".gitea/workflows/",
                    ".forgejo/workflows/") ||
            !one_of(checks::extension_of(path), "yml", "yaml")) {
            continue;
        }
        const auto workflow = files.tree(path);
        if (!workflow) {
            jobs.push_back({.notes = {workflow.error().message()}});
        } else if (runs_on_changes(*workflow)) {
            for (const Node& job : child(*workflow, "jobs").items) {
                if (auto hints = WorkflowJob(path, *workflow, job).read()) {
                    jobs.push_back(std::move(*hints));
                }
            }
        }
    }
    return jobs;
}

} // namespace loops::trial
