#pragma once

// What a repository says of itself. Each reader is pure, and has a file of its own.

#include "model/service.h"
#include "trial/survey/repo_files.h"

namespace loops::trial {

/// A project with several gets the image of the first, since Debian's packages serve the later ones best.
enum class Language : std::uint8_t { rust, go, maven, java, ruby, php, bun, node, python, native };

/// As images are tagged, such as "22" or "3.12".
using Versions = std::map<Language, std::string>;

/// All that one file, or one job of a workflow, gives. Any part may be empty.
struct Hints {
    std::string source; // The file.
    std::string job;    // Its name, in a file that has several.
    std::string image;
    Versions versions;
    Strings packages; // Debian's.
    Strings setup;    // Commands, each on one line.
    Strings verify;
    Variables env;
    std::vector<Service> services;
    std::string compose_file;
    Strings notes; // What could not be read, or was left out.
};

/// The versions that files such as .nvmrc pin. `source` lists those files.
Hints read_pinned_versions(const RepoFiles& files);
/// The versions that a manifest accepts, such as `engines`.
Versions read_accepted_versions(const RepoFiles& files);

Hints read_devcontainer(const RepoFiles& files);
Hints read_env_example(const RepoFiles& files);
/// `preferred` is the devcontainer's file, or "". `known` fills in the variables that the file names.
Hints read_compose(const RepoFiles& files, const std::string& preferred, const Variables& known);

/// One for each job that could run in a sandbox, and one with only a note for a file that cannot be read.
std::vector<Hints> read_github_workflows(const RepoFiles& files);
std::vector<Hints> read_gitlab_ci(const RepoFiles& files);

/// Notes the newest release that `texts` name for a tool such as "nodejs", unless its language has a version.
void note_version(Versions& versions, std::string_view tool, const Strings& texts);

/// The numbers that a version begins with: 20 and 11 for "v20.11.x". None for a word or a prerelease.
std::vector<int> version_numbers(std::string_view text);

} // namespace loops::trial
