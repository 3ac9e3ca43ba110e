#pragma once

// What a value in a user's file may look like. The schemas are written from these.

#include "model/common.h"

#include <variant>

namespace loops::formats {

struct Shape {
    enum class Kind : std::uint8_t {
        blank,  // Null, or text with nothing in it.
        off,    // As `Field::is_off` takes it.
        text,   // It matches `pattern`, if there is one.
        scalar, // Text, a number, a boolean or null.
        flag,
        number, // From `least` to `most`.
        whole,  // Likewise.
        size,   // Of at least `least` bytes.
        duration,
        word,   // One of `words`.
        list,   // Each item is like the one part.
        map,    // Each member is like the one part.
        named,  // The same, but remarks may stand among the members.
        object, // The parts are its keys. It needs one of `words`, if there are any.
        open,   // The same, but it may have other keys too.
        either, // Like any of the parts.
    };
    /// A size is its number of bytes here.
    using Initial = std::variant<std::monostate, bool, double, std::string>;

    Kind kind = Kind::text;
    double least = 0;
    double most = 0;
    Strings words;
    std::string_view pattern; // A regular expression for the whole text, in lower case.
    std::vector<Shape> parts;

    // Only the value of a key has these.
    std::string_view key;
    std::string_view help;
    Initial initial;
};

Shape plain_shape(Shape::Kind kind);
/// A list, a map or named values.
Shape collection(Shape::Kind kind, Shape part);
Shape either(Shape one, Shape other);
/// What `Field::items` takes: a list, or one value in its place.
Shape one_or_more(const Shape& item);

} // namespace loops::formats
