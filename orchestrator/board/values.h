#pragma once

// Between the model's types and SQLite's.

#include "base/clock.h"
#include "base/enums.h"
#include "base/secrets.h"
#include "board/database.h"

namespace loops::board {

/// The name of one of the settings' roles. It is a key into them, so masking would lose the role. Whatever
/// shows it must mask it.
struct RoleKey {
    std::string_view name;
};

inline Value stored(const std::string& text) { return masked(text); }
inline Value stored(RoleKey role) { return std::string(role.name); }
inline Value stored(Time time) { return std::int64_t{time.time_since_epoch().count()}; }
inline Value stored(std::integral auto number) { return static_cast<std::int64_t>(number); }
inline Value stored(NamedEnum auto value) { return std::string(name_of(value)); }
inline Value stored(const std::optional<double>& number) { return number ? Value(*number) : Value(); }

/// Statement parameters. Keys are plain `Row`s instead, because they must not be masked.
Row row_of(const auto&... fields) { return {stored(fields)...}; }

template <NamedEnum E> E stored_enum(const std::string& name) {
    if (const auto value = enum_named<E>(name)) {
        return *value;
    }
    throw Error("the board holds a value that this release does not know: " + name);
}

inline void load(const Value& value, std::string& text) { text = std::get<std::string>(value); }
inline void load(const Value& value, Time& time) { time = Time(Duration(std::get<std::int64_t>(value))); }
inline void load(const Value& value, double& number) { number = std::get<double>(value); }
inline void load(const Value& value, std::optional<double>& number) {
    if (const auto* held = std::get_if<double>(&value)) {
        number = *held;
    }
}
template <std::integral T> void load(const Value& value, T& number) {
    number = static_cast<T>(std::get<std::int64_t>(value));
}
template <NamedEnum E> void load(const Value& value, E& named) {
    named = stored_enum<E>(std::get<std::string>(value));
}

void load_row(const Row& row, auto&... fields) {
    std::size_t column = 0;
    (load(row.at(column++), fields), ...);
}

/// One T for each row, filled in by `fill(row, item)`.
template <typename T> std::vector<T> load_all(const std::vector<Row>& rows, const auto& fill) {
    std::vector<T> items(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        fill(rows[i], items[i]);
    }
    return items;
}

/// The first value of each row.
template <typename T> std::vector<T> load_column(const std::vector<Row>& rows) {
    return load_all<T>(rows, [](const Row& row, T& value) { load_row(row, value); });
}

template <typename T> std::optional<T> first_of(std::vector<T> items) {
    return items.empty() ? std::nullopt : std::optional(std::move(items.front()));
}

} // namespace loops::board
