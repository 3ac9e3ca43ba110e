#pragma once

#include "base/json_fwd.h"
#include "formats/spec_file.h"
#include "intake/accept.h"
#include "store/store.h"

namespace loops::commands {

/// A spec's text, and the folder from which a relative `repo` path starts.
struct SpecText {
    std::string text;
    fs::path folder;
    std::optional<formats::SpecFormat> format; // If its file's name tells.
};

/// Validates without opening the board.
intake::CheckedSpec check(const Home& home, const SpecText& spec);

/// Puts the spec straight on the board.
JobId submit(Store& store, const SpecText& spec);

/// Takes the inputs of the operation `add`, and submits the spec that says the same, so that both pass
/// one validation. An empty field is left out.
JobId add(Store& store, const Json& fields, const fs::path& folder);

} // namespace loops::commands
