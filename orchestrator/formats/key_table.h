#pragma once

// A table lists the keys of one kind of object. The parser reads by it and the schema is written from it, so
// neither can have a key that the other lacks.

#include "formats/forms.h"

namespace loops::formats {

/// One row of a table. It refers to its target, so a table must not outlive what it was made for.
struct Key {
    enum class Timing : std::uint8_t {
        if_given,   // In the table's order, unless it is blank.
        if_written, // In the table's order, even if it is blank.
        last,       // Once unknown keys have been refused, unless it is blank.
    };

    Key(std::string_view name, Form<void> form, std::string_view help);

    /// What `target` holds now is the key's default.
    template <typename Target, typename T>
    Key(std::string_view name, Target& target, Form<T> form, std::string_view help)
        : Key(name,
              {std::move(form.shape),
               [&target, value_of = std::move(form.read)](const Field& field) { target = value_of(field); }},
              help) {
        shape.initial = initial_of(target);
    }

    [[nodiscard]] Key timed(Timing when) &&;
    /// For a target whose first value is only a placeholder.
    [[nodiscard]] Key without_default() &&;

    Shape shape;
    std::function<void(const Field&)> read;
    Timing timing = Timing::if_given;

private:
    template <typename T> static Shape::Initial initial_of(const T& value) {
        if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>) {
            return value;
        } else if constexpr (std::is_arithmetic_v<T>) {
            return static_cast<double>(value);
        } else if constexpr (std::is_same_v<T, Duration>) {
            return duration_text(value);
        } else if constexpr (NamedEnum<T>) {
            return std::string(name_of(value));
        } else if constexpr (requires { value.has_value(); }) {
            return value ? initial_of(*value) : Shape::Initial();
        } else {
            return {};
        }
    }
};

using KeyTable = std::vector<Key>;

/// The rows of each table in turn.
KeyTable joined(std::initializer_list<KeyTable> tables);

/// Reads each key of `object`, and refuses any that `table` lacks. The result is for rules that span keys.
Keys read_table(const Field& object, const KeyTable& table);

/// `needed` lists keys of which the parser wants at least one.
Shape shape_of(const KeyTable& table, Strings needed = {});

/// The shape of the table that `keys_for` makes for a new `T`.
template <typename T> Shape shape_of(KeyTable keys_for(T&), Strings needed = {}) {
    T target{};
    return shape_of(keys_for(target), std::move(needed));
}

namespace form {

/// An object with the keys of `table`.
Form<void> section(KeyTable table);

} // namespace form
} // namespace loops::formats
