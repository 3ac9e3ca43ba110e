#include "formats/forms.h"

#include <ctime>

namespace loops::formats::form {

Form<std::string> text(NameCheck check) {
    return {plain_shape(Shape::Kind::text), [check](const Field& field) { return field.text(check); }};
}

Form<Strings> texts(NameCheck check) {
    return {one_or_more(either(plain_shape(Shape::Kind::text), plain_shape(Shape::Kind::blank))),
            [check](const Field& field) { return field.texts(check); }};
}

Form<std::string> shell_command() { return {plain_shape(Shape::Kind::text), &Field::shell_command}; }

Form<bool> flag() { return {plain_shape(Shape::Kind::flag), &Field::flag}; }

Form<double> number(double least, double most) {
    return {{Shape::Kind::number, least, most},
            [=](const Field& field) { return field.number(least, most); }};
}

Form<std::int64_t> whole(std::int64_t least, std::int64_t most) {
    return {{Shape::Kind::whole, static_cast<double>(least), static_cast<double>(most)},
            [=](const Field& field) { return field.whole(least, most); }};
}

Form<int> count(int least, int most) {
    return {whole(least, most).shape, [=](const Field& field) { return field.count(least, most); }};
}

Form<Usd> dollars() { return number(0, max_dollars); }

Form<Bytes> size(Bytes least) {
    return {{Shape::Kind::size, static_cast<double>(least)},
            [least](const Field& field) { return field.size(least); }};
}

Form<Duration> duration(Duration least) {
    return {{Shape::Kind::duration, static_cast<double>(least.count())},
            [least](const Field& field) { return field.duration(least); }};
}

Form<std::chrono::minutes> time_of_day() {
    return {{.pattern = "([01]?[0-9]|2[0-3]):[0-5]?[0-9]"}, [](const Field& field) {
                const std::string written = field.text();
                std::tm time{};
                if (strptime(written.c_str(), "%H:%M", &time) != written.c_str() + written.size()) {
                    throw field.fault("expected a time of day from \"00:00\" to \"23:59\"");
                }
                return time.tm_hour * 1h + time.tm_min * 1min;
            }};
}

Form<Strings> command(Strings split_line(const Field&)) {
    return {either(plain_shape(Shape::Kind::text),
                   collection(Shape::Kind::list, plain_shape(Shape::Kind::scalar))),
            [split_line](const Field& field) {
                if (field.node().kind != Node::Kind::list) {
                    return split_line(field);
                }
                Strings words;
                std::ranges::transform(field.items(), std::back_inserter(words), &Field::scalar);
                return words;
            }};
}

Form<void> variables(Variables& env) {
    return {collection(Shape::Kind::map, plain_shape(Shape::Kind::scalar)), [&env](const Field& field) {
                for (const Field& entry : field.members()) {
                    env[entry.key(variable_name)] = entry.scalar();
                }
            }};
}

Form<void> entries(Shape entry, std::function<void(const Field&)> read) {
    return {collection(Shape::Kind::named, std::move(entry)),
            [read = std::move(read)](const Field& field) { std::ranges::for_each(field.entries(), read); }};
}

} // namespace loops::formats::form
