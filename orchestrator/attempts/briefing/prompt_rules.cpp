// The parts of the prompt that tell an agent about its sandbox and its run.

#include "attempts/agents/agent.h"
#include "attempts/briefing/prompt_parts.h"
#include "git/history.h"
#include "policy/changes.h"
#include "policy/schedule/role_choice.h"

#include <fmt/core.h>

namespace loops::attempts {
namespace {

std::string network_text(const Assignment& assignment) {
    const Strings allowed = assignment.allowed_hosts();
    const Strings fetch_only = assignment.fetch_only_hosts();
    std::string text =
        allowed.empty()
            ? "The network is closed."
            : "The network is closed, apart from these hosts, through the proxy that is already set: " +
                  join(allowed, ", ") + '.';
    if (const Strings& dependencies = assignment.options.git_dependencies; !dependencies.empty()) {
        text += " git can fetch these private repositories: " + join(dependencies, ", ") + '.';
    }
    return text +
           (fetch_only.empty()
                ? ""
                : " git can also fetch public repositories from " + join(fetch_only, " and ") + '.') +
           '\n';
}

std::string services_text(const Assignment& assignment) {
    Strings lines;
    for (const Service& service : assignment.sandbox.services) {
        std::string line = fmt::format("{}, from the image {}", service.name, service.image);
        for (const auto& [outer, inner] : service.ports) {
            line += fmt::format("; its port {} is also 127.0.0.1:{}", inner, outer);
        }
        lines.push_back(line + (service.ports.empty() ? "; its ports are also on 127.0.0.1" : ""));
    }
    return lines.empty()
               ? ""
               : "\nThese services run beside you, each under its name as a host name. They are yours "
                 "alone, and each check gets new, empty ones. Do not start or stop them.\n" +
                     fenced(join(lines, "\n"));
}

std::string setup_text(const Assignment& assignment, const sandbox::Places& places) {
    const std::string setup = policy::command_in(assignment.options.setup);
    const std::string text = "\nThis set-up has run before you, so do not repeat it. You have the variables "
                             "that it exported and the servers that it started. Its output is in " +
                             (places.run / sandbox::setup_file).string() +
                             ". The files that it wrote are not committed, unless you change them.\n";
    return setup.empty() ? "" : text + fenced(setup);
}

std::string gate_text(const Assignment& assignment) {
    const JobOptions& options = assignment.options;
    std::string text;
    if (guards_old_checks(assignment)) {
        text = "\nThe old tests and their harness are also run against your code as they were, so weakening "
               "them gains nothing, while you may freely add, rename and move tests.";
        if (!assignment.role->may_change_checks) {
            text +=
                fmt::format(" If the behaviour that was asked for means that old checks must change or go, "
                            "declare it: {}. If you cannot do the task honestly, say that you failed{}.",
                            agent_of(assignment).way_to_declare(),
                            options.questions == Questions::assume ? "" : " or are blocked");
        }
        text += '\n';
    }
    if (options.proof == ProofRule::require && !policy::command_in(options.verify).empty()) {
        text += "\nThe job is accepted only with a test that fails on the old code and passes on the new.\n";
    }
    if (!options.sealed.empty()) {
        text += "\nThese paths are sealed. Work that changes one never lands, whatever you declare:\n" +
                fenced(join(options.sealed, "\n"));
    }
    return text;
}

std::string commit_text(const Assignment& assignment) {
    const Strings subjects = git::recent_subjects(assignment.mirror().path, assignment.job.branch.base);
    const char* way = agent_of(assignment).has_reporting_tools()
                          ? "as `commit_message`"
                          : "with `loops-guest done --commit-message \"MESSAGE\" \"what you did\"`";
    return fmt::format("\nYour changes land as one commit. Give its message {}: a short subject, a blank "
                       "line, and why the change is made.",
                       way) +
           (subjects.empty() ? "\n"
                             : " Follow the style of the project's own:\n" + fenced(join(subjects, "\n")));
}

std::string reporting_text(const Assignment& assignment) {
    if (agent_of(assignment).has_reporting_tools()) {
        return "";
    }
    std::string text = "\nAs your last step, run exactly one of these shell commands:\n"
                       "- `loops-guest done \"what you did\"`\n"
                       "- `loops-guest no-change \"why nothing had to change\"`\n"
                       "- `loops-guest failed \"what went wrong\"`\n";
    if (assignment.role->kind == RoleKind::checker) {
        text += "- `loops-guest changes-requested \"what must be fixed, and where\"`\n";
    }
    if (assignment.options.questions == Questions::assume) {
        return text +
               "\nNobody can answer questions. Make the most reasonable choice, and give each one in that "
               "text on a line that begins with \"Assumption:\".\n";
    }
    return text + "- `loops-guest blocked \"your question\"`, only if you cannot go on without a person\n";
}

} // namespace

std::string delegating_text(const Assignment& assignment, const sandbox::Places& places) {
    Strings roles;
    for (const Role* role : policy::assignable_roles(assignment.config)) {
        roles.push_back(fmt::format("{} ({}): {}", role->name, name_of(role->kind), role->description));
    }
    std::string text = "You may return tasks for other agents. You are run again with their results.\n";
    if (!agent_of(assignment).has_reporting_tools()) {
        text += fmt::format("To do so, end by writing {} yourself:\n", places.result().string()) +
                fenced(R"({"status": "done", "summary": "...", "tasks": [{"title": "...", "body": "...", )"
                       R"("assignee": "backend", "depends_on": ["another title"], "files": ["src/a"]}]})");
    }
    return text + bullets("The roles", roles);
}

std::string rules_text(const Briefing& briefing, const sandbox::Places& places) {
    const Assignment& assignment = briefing.assignment;
    const Limits& limits = assignment.sandbox.limits;
    std::string text = fmt::format(
        "The files in the working directory are collected when you end, so you need not commit, "
        "and you cannot push. You are stopped within {}, at the time in $LOOPS_DEADLINE. You have {} of "
        "memory, {} of disk and a CPU limit of {}. A file over {} is not committed.\n{}{}",
        duration_text(limits.timeout), size_text(limits.memory), size_text(limits.disk), limits.cpus,
        size_text(assignment.config.settings.max_file_size),
        network_text(assignment) + services_text(assignment), setup_text(assignment, places));
    if (!assignment.task.lands) {
        text += "\nThis is planning. No code lands: only the files that must exist are handed on.\n";
    } else if (const std::string verify = policy::command_in(assignment.options.verify); !verify.empty()) {
        text += "\nYour work lands only if this passes on it:\n" + fenced(verify);
        if (briefing.verify_took) {
            text +=
                fmt::format("The last time that it passed, it took {}, with the start of its sandbox.\n",
                            duration_text(std::chrono::ceil<std::chrono::seconds>(*briefing.verify_took)));
        }
    }
    if (const std::string until = policy::command_in(assignment.options.until); !until.empty()) {
        text += "\nThe whole job ends once this passes:\n" + fenced(until);
    }
    return text + (assignment.task.lands ? gate_text(assignment) + commit_text(assignment) : "") +
           reporting_text(assignment);
}

} // namespace loops::attempts
