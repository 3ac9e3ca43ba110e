#include "formats/schema.h"

#include "base/json.h"
#include "formats/config_parts.h"
#include "formats/job_keys.h"
#include "formats/shape.h"

#include <cmath>
#include <fmt/core.h>

namespace loops::formats {
namespace {

constexpr const char* remark_pattern = R"(^(_|//|\$schema$))";

/// A pattern for text that matches `pattern` in any letter case, for which JSON Schema has no flag.
std::string in_any_case(std::string_view pattern) {
    std::string spelt;
    for (const char letter : pattern) {
        const bool is_letter = letter >= 'a' && letter <= 'z';
        spelt += is_letter ? std::string{'[', letter, static_cast<char>(letter - 'a' + 'A'), ']'}
                           : std::string{letter};
    }
    return "^ *(" + spelt + ") *$";
}

Json text_like(std::string_view pattern) { return {{"type", "string"}, {"pattern", in_any_case(pattern)}}; }

Json any_of_schemas(Json schemas) { return {{"anyOf", std::move(schemas)}}; }

Json defined(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }

/// The schemas that many keys share. Editors offer the values of an `enum`, but not what a pattern takes.
Json shared_schemas() {
    const auto quantity = [](std::string_view units) {
        return text_like(
            fmt::format(R"(([0-9]+(\.[0-9]*)?|\.[0-9]+) *({0}) *([0-9]+(\.[0-9]*)? *({0}) *)*)", units));
    };
    return {
        {"blank", {{"type", {"null", "string"}}, {"pattern", R"(^\s*$)"}}},
        {"off", any_of_schemas({Json{{"enum", Json::array({"off", false})}}, text_like("off|none|false")})},
        {"flag", any_of_schemas({Json{{"type", "boolean"}}, text_like("true|yes|on|false|no|off")})},
        {"zero", {{"enum", Json::array({0, "0"})}}},
        {"size", quantity("b|(k|m|g|t)i?b?")},
        {"duration", quantity("ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?")},
    };
}

Json plain_number(double value) {
    return value == std::floor(value) ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

/// A number may stand in quotes, and to editors YAML's 1_000 is text.
Json number_schema(const Shape& shape) {
    const bool is_whole = shape.kind == Shape::Kind::whole;
    return {{"type", {is_whole ? "integer" : "number", "string"}},
            {"minimum", plain_number(shape.least)},
            {"maximum", plain_number(shape.most)},
            {"pattern", in_any_case(is_whole ? "[0-9][0-9_]*" : R"([0-9][0-9_]*(\.[0-9]*)?)")}};
}

Json quantity_schema(const std::string& name, const Shape& shape) {
    return shape.least > 0 ? defined(name) : any_of_schemas({defined(name), defined("zero")});
}

/// Null if the key has none.
Json default_of(const Shape& value) {
    if (const auto* number = std::get_if<double>(&value.initial)) {
        return value.kind == Shape::Kind::size ? Json(size_text(static_cast<Bytes>(*number)))
                                               : plain_number(*number);
    }
    if (const auto* flag = std::get_if<bool>(&value.initial)) {
        return *flag;
    }
    const auto* text = std::get_if<std::string>(&value.initial);
    return text == nullptr || text->empty() ? Json() : Json(*text);
}

struct SchemaWriter {
    /// In YAML, `true` and `12` are text to the parser wherever it wants text. In JSON they are not.
    bool is_yaml = false;

    [[nodiscard]] Json schema_of(const Shape& shape) const {
        using enum Shape::Kind;
        switch (shape.kind) {
        case blank: return defined("blank");
        case off: return defined("off");
        case flag: return defined("flag");
        case text: return shape.pattern.empty() ? any_text() : text_like(shape.pattern);
        case scalar: return {{"type", {"string", "number", "boolean", "null"}}};
        case number:
        case whole: return number_schema(shape);
        case size: return quantity_schema("size", shape);
        case duration: return quantity_schema("duration", shape);
        case word:
            return any_of_schemas(
                {Json{{"enum", shape.words}}, text_like(replace_all(join(shape.words, "|"), "_", "[-_ ]"))});
        case list: return {{"type", "array"}, {"items", schema_of(shape.parts.front())}};
        case map:
        case named: return map_schema(shape);
        case object:
        case open: return object_schema(shape);
        case either: break;
        }
        return any_of_schemas(choices_of(shape));
    }

private:
    [[nodiscard]] Json any_text() const {
        return {{"type", is_yaml ? Json{"string", "number", "boolean"} : Json("string")}};
    }

    /// The schemas of which a value must meet one, as a flat list, which gives the clearest messages.
    [[nodiscard]] Json choices_of(const Shape& shape) const {
        if (shape.kind != Shape::Kind::either) {
            const Json schema = schema_of(shape);
            return schema.size() == 1 && schema.contains("anyOf") ? schema.at("anyOf")
                                                                  : Json::array({schema});
        }
        Json choices = Json::array();
        for (const Shape& part : shape.parts) {
            for (const Json& choice : choices_of(part)) {
                choices.push_back(choice);
            }
        }
        return choices;
    }

    [[nodiscard]] Json map_schema(const Shape& shape) const {
        Json schema{{"type", "object"}, {"additionalProperties", schema_of(shape.parts.front())}};
        if (shape.kind == Shape::Kind::named) {
            schema["patternProperties"][remark_pattern] = true;
        }
        return schema;
    }

    [[nodiscard]] Json key_schema(const Shape& value) const {
        Json schema{{"description", value.help}, {"anyOf", choices_of(value)}};
        if (Json& choices = schema["anyOf"]; choices.back() != defined("blank")) {
            choices.push_back(defined("blank"));
        }
        if (Json initial = default_of(value); !initial.is_null()) {
            schema["default"] = std::move(initial);
        }
        return schema;
    }

    [[nodiscard]] Json object_schema(const Shape& shape) const {
        // Null has no members, so it will do unless one is needed.
        Json schema{{"type", shape.words.empty() ? Json{"object", "null"} : Json("object")}};
        Strings keys;
        for (const Shape& value : shape.parts) {
            schema["properties"][keys.emplace_back(value.key)] = key_schema(value);
        }
        if (shape.kind == Shape::Kind::object) {
            // A key in another letter case is let through, but its value is not checked.
            schema["patternProperties"] = {{remark_pattern, true}, {in_any_case(join(keys, "|")), true}};
            schema["additionalProperties"] = false;
        }
        for (const std::string& needed : shape.words) {
            schema["anyOf"].push_back({{"required", Json::array({needed})}});
        }
        if (!shape.words.empty()) {
            // It has such a key in another letter case if not all of its keys are different from those.
            schema["anyOf"].emplace_back()["not"]["propertyNames"]["not"] = text_like(join(shape.words, "|"));
        }
        return schema;
    }
};

Shape shape_of_file(SchemaKind kind) {
    switch (kind) {
    case SchemaKind::spec: return spec_shape();
    case SchemaKind::settings: return settings_shape();
    case SchemaKind::role: break;
    }
    return role_shape();
}

} // namespace

std::string schema_text(SchemaKind kind) {
    Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
                {"title", fmt::format("Agent Loops {}", name_of(kind))}};
    schema.update(SchemaWriter{.is_yaml = kind != SchemaKind::spec}.schema_of(shape_of_file(kind)));
    schema["definitions"] = shared_schemas();
    return json_text(schema, 2) + '\n';
}

void write_schemas(const Home& home) {
    for (const std::string_view name : enum_names(SchemaKind{})) {
        const fs::path path = home.root / "schemas" / fmt::format("{}.json", name);
        const std::string text = schema_text(enum_named<SchemaKind>(name).value());
        if (const auto stored = read_file(path); !stored || *stored != text) {
            write_file(path, text);
        }
    }
}

} // namespace loops::formats
