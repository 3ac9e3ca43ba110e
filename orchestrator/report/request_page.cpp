// The body of a pull request: the change, then the evidence, then the detail folded away.

#include "model/inert_text.h"
#include "report/foreign_markdown.h"
#include "report/markdown.h"
#include "report/summary.h"

#include <fmt/core.h>

namespace loops::report {
namespace {

constexpr std::size_t most_told_summaries = 20;

/// What stands in where no model has described the change.
std::string summaries_of(const JobWork& work) {
    std::vector<const Task*> landed;
    for (const Task& task : work.tasks) {
        if (!task.work.landed.empty() && task.origin != Origin::merge &&
            landed.size() < most_told_summaries) {
            landed.push_back(&task);
        }
    }
    std::string text;
    for (const Task* task : landed) {
        const std::string summary = md_from_agent(task->report.summary, 12'000 / landed.size());
        text += landed.size() == 1 && !summary.empty()
                    ? ""
                    : "**" + md_text(inert_text(task->title), 160) + "**\n\n";
        text += summary;
    }
    return text;
}

/// Puts `description` under the heading that asks for one, or else first. No box is ticked.
std::string in_template(const std::string& description, const std::string& form) {
    const Strings lines = split(md_from_agent(form, 8 * kib), '\n');
    const auto heading = std::ranges::find_if(lines, [](const std::string& line) {
        return line.starts_with('#') &&
               contains_any(lower(line), {"summary", "descri", "what", "change", "overview"});
    });
    const auto rest = heading == lines.end() ? lines.begin() : heading + 1;
    const std::string before = join(Strings(lines.begin(), rest), "\n");
    const std::string after(trim(join(Strings(rest, lines.end()), "\n")));
    return before + (before.empty() ? "" : "\n\n") + description + after + (after.empty() ? "" : "\n\n");
}

} // namespace

std::string request_body(const SummaryInput& input, const Config& config, const std::string& form) {
    const Job& job = input.work.job;
    const Description& description = job.forge.request.description;
    const SummaryParts parts = summary_parts(input, config);
    const std::string change = description.body.empty() ? in_template(summaries_of(input.work), form)
                                                        : md_from_agent(description.body, 16 * kib);
    return fmt::format(
        "{}{}## Evidence\n\n{}{}{}<details>\n<summary>Tasks, checks, files and "
        "cost</summary>\n\n{}\n</details>\n",
        change, job.forge.issue.number == 0 ? "" : fmt::format("Closes #{}.\n\n", job.forge.issue.number),
        parts.standing, parts.evidence, parts.warnings, parts.detail);
}

} // namespace loops::report
