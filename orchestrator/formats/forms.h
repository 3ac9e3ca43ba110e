#pragma once

// The types of the values in specs, settings and roles. Each joins a reader to the shape that it takes.

#include "formats/field.h"
#include "formats/shape.h"

namespace loops::formats {

/// A `Form<void>` stores what it reads by itself.
template <typename T> struct Form {
    Shape shape;
    std::function<T(const Field&)> read;
};

/// Unless they have a comment, these read as the method of `Field` with the same name does.
namespace form {

Form<std::string> text(NameCheck check = nullptr);
Form<Strings> texts(NameCheck check = nullptr);
Form<std::string> shell_command();
Form<bool> flag();
Form<double> number(double least, double most);
Form<std::int64_t> whole(std::int64_t least, std::int64_t most);
Form<int> count(int least, int most);
Form<Usd> dollars();
Form<Bytes> size(Bytes least);
Form<Duration> duration(Duration least);

/// HH:MM, as the time after midnight.
Form<std::chrono::minutes> time_of_day();

/// A list of words, or one line that `split_line` makes into words.
Form<Strings> command(Strings split_line(const Field&));

/// Lays names and values over `env`.
Form<void> variables(Variables& env);

/// Hands each member that is no remark to `read`, which takes an `entry`.
Form<void> entries(Shape entry, std::function<void(const Field&)> read);

template <NamedEnum E> Form<E> choice() {
    const auto words = enum_names(E{});
    return {{.kind = Shape::Kind::word, .words = Strings(words.begin(), words.end())}, &Field::choice<E>};
}

/// Also takes `off`, and reads it as `off_value`.
template <typename T, typename U> Form<U> or_off(Form<T> form, const U& off_value) {
    return {either(std::move(form.shape), plain_shape(Shape::Kind::off)),
            [read = std::move(form.read), off_value](const Field& field) {
                return field.is_off() ? off_value : U(read(field));
            }};
}

/// Also takes `off`, and reads it as no value.
template <typename T> Form<std::optional<T>> optional(Form<T> form) {
    return or_off(std::move(form), std::optional<T>());
}

} // namespace form
} // namespace loops::formats
