#include "base/files.h"
#include "formats/compose_file.h"
#include "trial/survey/borrowed.h"
#include "trial/survey/hints.h"

namespace loops::trial {

Hints read_compose(const RepoFiles& files, const std::string& preferred, const Variables& known) {
    Strings paths;
    for (const std::string kind : {".test", "-test", ".ci", "", ".dev", "-dev", ".local"}) {
        for (const std::string name : {"compose", "docker-compose"}) {
            paths.insert(paths.end(), {name + kind + ".yaml", name + kind + ".yml"});
        }
    }
    paths.push_back(preferred);
    Hints hints;
    for (const std::string& path : paths) {
        if (!files.has(path)) {
            continue;
        }
        const auto beside = [&](const std::string& name) -> std::optional<std::string> {
            const std::string whole = (fs::path(path).parent_path() / name).lexically_normal();
            return files.has(whole) ? std::optional(files.text(whole)) : std::nullopt;
        };
        const auto read = formats::read_compose_file(fs::path(path).filename(), beside);
        if (!read) {
            hints.notes.push_back(path + ": " + read.error().message());
        } else if (!read->services.empty() &&
                   std::ranges::all_of(read->services, is_public_image, &Service::image)) {
            hints.source = hints.compose_file = path;
            // The app's variables say how to reach the services, which answer by name in a sandbox too.
            const formats::Node top = files.tree(path).value_or({});
            for (const formats::Node& service : child(top, "services").items) {
                if (is_given(child(service, "build"))) {
                    borrow_variables(hints.env, child(service, "environment"), known);
                }
            }
            std::erase_if(hints.env, [](const auto& variable) { return chooses_mode(variable.first); });
            break;
        }
    }
    return hints;
}

} // namespace loops::trial
