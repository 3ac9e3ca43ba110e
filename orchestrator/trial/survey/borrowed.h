#pragma once

// A repository's text, or a model's, is about to go into the user's settings. These say what may.

#include "model/service.h"
#include "trial/survey/repo_files.h"

namespace loops::trial {

/// `text` with `$NAME`, `${NAME}` and `${NAME:-default}` filled in from `known`. Empty if one has no value.
std::optional<std::string> filled_in(std::string_view text, const Variables& known);

/// Sets a variable to `value`, filled in from `env` and then `known`. Does nothing if that fails, if the
/// result could name one of the daemon's variables, or if the sandbox or its agent depends on the name.
void borrow_variable(Variables& env, const std::string& name, std::string_view value,
                     const Variables& known = {});

/// The same for the members of an object, or for a list of NAME=value.
void borrow_variables(Variables& env, const formats::Node& node, const Variables& known = {});

/// Such as NODE_ENV. What is written for development or production is wrong for tests, which choose their
/// own.
bool chooses_mode(const std::string& variable);

/// False for one of the home's own images, and for a registry that may be on the daemon's own network.
bool is_public_image(const std::string& image);

bool is_package_name(std::string_view name);

/// Empty for a bad name or image.
std::optional<Service> borrow_service(std::string_view name, const std::string& image);

} // namespace loops::trial
