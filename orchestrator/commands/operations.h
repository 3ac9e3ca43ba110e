#pragma once

// The commands with JSON in and out, as data. The HTTP API and `loops mcp` serve this table. The command line
// and `loops top` steer cards through it.

#include "base/json_fwd.h"
#include "base/result.h"
#include "model/common.h"
#include "store/store.h"

namespace loops::commands {

enum class InputType : std::uint8_t { text, flag, whole, number, texts };
/// As JSON Schema has them.
constexpr auto enum_names(InputType) { return names("string", "boolean", "integer", "number", "array"); }

struct Input {
    std::string name;
    std::string help;
    InputType type = InputType::text;
    bool required = false;
};

enum class Impact : std::uint8_t { reads, changes, destroys };

struct Operation {
    std::string name;
    std::string summary;
    Impact impact = Impact::reads;
    std::vector<Input> inputs;
    Json (*run)(Store&, const Json& given) = nullptr;
};

/// Throws if there is none.
const Operation& operation_named(std::string_view name);

/// JSON from a client. An object with very many keys is refused, as parsing it takes their square.
Result<Json> parse_request(std::string_view text);

/// Checks `given` against the inputs, runs the operation, and masks its result. Throws on failure.
Json perform(const Operation& operation, const Home& home, const Json& given);
Json perform(std::string_view operation, Store& store, const Json& given);

/// A budget as people type it: "12.50" or "$12.50"; in tokens "2000000", "2,000,000", "500k" or "2m".
Result<Cap> parse_cap(std::string_view figure, bool in_tokens);

} // namespace loops::commands
