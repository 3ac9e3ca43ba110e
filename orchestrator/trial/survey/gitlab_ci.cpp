#include "checks/paths.h"
#include "trial/survey/borrowed.h"
#include "trial/survey/steps.h"

namespace loops::trial {
namespace {

constexpr std::size_t most_ancestors = 20;

/// The job, then those that it extends, then the file's defaults. The first to give a key wins.
std::vector<const formats::Node*> lineage_of(const formats::Node& job, const formats::Node& top) {
    std::vector<const formats::Node*> lineage{&job};
    for (std::size_t at = 0; at < lineage.size() && lineage.size() < most_ancestors; ++at) {
        const Strings parents = texts_in(child(*lineage[at], "extends"));
        std::transform(parents.rbegin(), parents.rend(), std::back_inserter(lineage),
                       [&](const std::string& name) { return &child(top, name); });
    }
    lineage.insert(lineage.end(), {&child(top, "default"), &top});
    return lineage;
}

std::string gitlab_image(const formats::Node& node, const Variables& env) {
    return filled_in(node.text + child(node, "name").text, env).value_or("");
}

void take_gitlab_service(Hints& hints, const formats::Node& node) {
    const std::string image = gitlab_image(node, hints.env);
    const Strings aliases = checks::words_in_line(child(node, "alias").text, ",");
    const std::string name = replace_all(image.substr(0, image.find_first_of(":@")), "/", "-");
    auto service = borrow_service(aliases.empty() ? name : aliases.front(), image);
    if (!service || name == "docker") {
        return;
    }
    service->env = hints.env; // GitLab gives a service the job's variables.
    borrow_variables(service->env, child(node, "variables"));
    service->command = texts_in(child(node, "command"));
    if (!contains(join(service->command, " "), "${")) {
        hints.services.push_back(std::move(*service));
    }
}

std::optional<Hints> read_gitlab_job(const formats::Node& job, const formats::Node& top) {
    const auto lineage = lineage_of(job, top);
    const auto inherited = [&](std::string_view key) -> const formats::Node& {
        const auto owner =
            std::ranges::find_if(lineage, [&](const auto* each) { return is_given(child(*each, key)); });
        return child(owner == lineage.end() ? job : **owner, key);
    };
    const auto is_own = [&](std::string_view key) {
        return is_given(inherited(key)) && &inherited(key) != &child(top, key);
    };
    if (job.key.starts_with('.') || !is_own("script") || names_other_work(job.key) ||
        names_other_work(inherited("stage").text) || inherited("when").text == "manual" ||
        std::ranges::any_of(names("environment", "release", "secrets", "id_tokens"), is_own)) {
        return std::nullopt;
    }
    Hints hints{.source = ".gitlab-ci.yml", .job = job.key};
    for (const formats::Node* owner : std::vector(lineage.rbegin(), lineage.rend())) {
        borrow_variables(hints.env, child(*owner, "variables"), {{"CI_PROJECT_DIR", "/workspace"}});
    }
    if (const std::string image = gitlab_image(inherited("image"), hints.env); is_public_image(image)) {
        hints.image = image;
        const Strings parts = checks::words_in_line(checks::file_name(image), ":-");
        if (parts.size() > 1) {
            note_version(hints.versions, parts[0], {parts[1]});
        }
    }
    for (const formats::Node& service : inherited("services").items) {
        take_gitlab_service(hints, service);
    }
    // All of a job's lines run in one shell, so a `cd` lasts. One that cannot be split is left out alone.
    Strings lines = texts_in(inherited("before_script"));
    std::ranges::move(texts_in(inherited("script")), std::back_inserter(lines));
    std::erase_if(lines, [&](const std::string& line) {
        Hints alone{.env = hints.env};
        return contains(trim(line), "\n") && !take_step(alone, line) && alone.packages.empty();
    });
    take_step(hints, join(lines, "\n"));
    return hints;
}

} // namespace

std::vector<Hints> read_gitlab_ci(const RepoFiles& files) {
    const auto top = files.tree(".gitlab-ci.yml");
    if (!top) {
        return {{.notes = {top.error().message()}}};
    }
    std::vector<Hints> jobs;
    for (const formats::Node& job : top->items) {
        if (auto hints = read_gitlab_job(job, *top)) {
            jobs.push_back(std::move(*hints));
        }
    }
    return jobs;
}

} // namespace loops::trial
