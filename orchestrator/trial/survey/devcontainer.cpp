#include "base/files.h"
#include "checks/paths.h"
#include "trial/survey/borrowed.h"
#include "trial/survey/steps.h"

namespace loops::trial {
namespace {

/// A command is a string for the shell, a list of words, or an object of such commands.
Strings lifecycle_scripts(const formats::Node& command) {
    if (command.kind == formats::Node::Kind::list) {
        Strings words = texts_in(command);
        std::ranges::transform(words, words.begin(), shell_word);
        return {join(words, " ")};
    }
    Strings scripts{command.text};
    for (const formats::Node& each : command.items) {
        std::ranges::move(lifecycle_scripts(each), std::back_inserter(scripts));
    }
    return scripts;
}

} // namespace

Hints read_devcontainer(const RepoFiles& files) {
    Hints hints{.source = files.first_of({".devcontainer/devcontainer.json", ".devcontainer.json"})};
    if (hints.source.empty()) {
        return hints;
    }
    const auto top = files.tree(hints.source);
    if (!top) {
        return {.notes = {top.error().message()}};
    }
    if (const std::string& image = child(*top, "image").text; is_public_image(image)) {
        hints.image = image;
    }
    for (const formats::Node& feature : child(*top, "features").items) {
        const std::string_view name = checks::file_name(feature.key);
        note_version(hints.versions, name.substr(0, name.find(':')),
                     {feature.text, child(feature, "version").text});
    }
    const Variables known{{"containerWorkspaceFolder", "/workspace"}};
    borrow_variables(hints.env, child(*top, "containerEnv"), known);
    borrow_variables(hints.env, child(*top, "remoteEnv"), known);
    for (const std::string& file : texts_in(child(*top, "dockerComposeFile"))) {
        const std::string path = (fs::path(hints.source).parent_path() / file).lexically_normal();
        hints.compose_file = hints.compose_file.empty() && files.has(path) ? path : hints.compose_file;
    }
    for (const char* key : {"onCreateCommand", "updateContentCommand", "postCreateCommand"}) {
        for (const std::string& script : lifecycle_scripts(child(*top, key))) {
            take_step(hints, script);
        }
    }
    return hints;
}

} // namespace loops::trial
