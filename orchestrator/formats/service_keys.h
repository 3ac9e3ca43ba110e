#pragma once

#include "formats/forms.h"
#include "model/spec.h"

namespace loops::formats {

/// The services themselves, the path of a compose file in the repository, or a list of both.
Form<void> services_form(JobOptions& options);

/// A name that can be a host's in a sandbox. In lower case.
Result<std::string> service_name(std::string_view text);

/// A command cut into words at its spaces, with quotes and backslashes read as a shell reads them.
Result<Strings> command_words(std::string_view text);

/// INNER, OUTER:INNER or ADDRESS:OUTER:INNER, where either may be a range. None for a port that is not TCP.
Result<std::vector<PublishedPort>> published_ports(std::string_view text);

} // namespace loops::formats
