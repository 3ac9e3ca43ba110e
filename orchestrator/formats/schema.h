#pragma once

// JSON Schemas (draft 7) of the files that users write, for their editors.

#include "base/enums.h"
#include "model/home.h"

namespace loops::formats {

enum class SchemaKind : std::uint8_t { spec, settings, role };
constexpr auto enum_names(SchemaKind) { return names("spec", "settings", "role"); }

/// It knows each key and its type. Rules that span keys, and the forms of names, are left to the parser.
std::string schema_text(SchemaKind kind);

/// Brings the home's schemas/KIND.json up to date with this program. Throws on failure.
void write_schemas(const Home& home);

} // namespace loops::formats
