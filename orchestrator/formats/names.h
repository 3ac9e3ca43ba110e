#pragma once

// The small languages inside specs and settings. Each check gives the text in its usual form, or
// else the cause and the fix.

#include "base/files.h"

namespace loops::formats {

/// HOST, *.DOMAIN, either with :PORT, or "*". In lower case.
Result<std::string> allow_pattern(std::string_view text);

/// HOST or HOST:PORT, with no wildcard.
Result<std::string> single_host(std::string_view text);

/// A branch as git would take it.
Result<std::string> branch_name(std::string_view text);

Result<std::string> variable_name(std::string_view text);
Result<std::string> image_name(std::string_view text);

/// Of a namespace or a Secret in Kubernetes.
Result<std::string> cluster_name(std::string_view text);
/// HOST or HOST/PATH, with no slash at the end.
Result<std::string> registry_name(std::string_view text);
/// A node's name, or LABEL=VALUE.
Result<std::string> node_choice(std::string_view text);

/// Of a role, and likewise of a preset, a profile or a provider. In lower case.
Result<std::string> role_name(std::string_view text);

/// A title or a job's name, on one line.
Result<std::string> title_text(std::string_view text);

/// PROVIDER/MODEL.
Result<std::string> model_name(std::string_view text);

/// A path that stays inside the workspace.
Result<std::string> workspace_path(std::string_view text);

/// A pattern for `path_matches`. One that could match nothing, and so would guard nothing, is refused.
Result<std::string> path_pattern(std::string_view text);

/// With no slash at the end.
Result<std::string> http_url(std::string_view text);

/// A URL or path that git cannot take for an option.
Result<std::string> repo_location(std::string_view text);

/// `repo`, made absolute against `folder` if it is a path. As git does, it takes a local "name" that is no
/// repository to mean the "name.git" beside it.
std::string absolute_repo(const std::string& repo, const fs::path& folder);

/// Any text, with the user and token taken out of each HTTP URL in it.
std::string scrub_urls(std::string_view text);

} // namespace loops::formats
