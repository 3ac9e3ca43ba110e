#include "formats/key_table.h"

namespace loops::formats {

Key::Key(std::string_view name, Form<void> form, std::string_view help)
    : shape(std::move(form.shape)), read(std::move(form.read)) {
    shape.key = name;
    shape.help = help;
}

Key Key::timed(Timing when) && {
    timing = when;
    return std::move(*this);
}

Key Key::without_default() && {
    shape.initial = {};
    return std::move(*this);
}

KeyTable joined(std::initializer_list<KeyTable> tables) {
    KeyTable all;
    for (const KeyTable& table : tables) {
        all.insert(all.end(), table.begin(), table.end());
    }
    return all;
}

Keys read_table(const Field& object, const KeyTable& table) {
    Keys keys(object);
    std::vector<std::pair<const Key*, const Field*>> put_off;
    for (const Key& key : table) {
        const std::string name(key.shape.key);
        const Field* field = key.timing == Key::Timing::if_written ? keys.written(name) : keys.given(name);
        if (field != nullptr && key.timing == Key::Timing::last) {
            put_off.emplace_back(&key, field);
        } else if (field != nullptr) {
            key.read(*field);
        }
    }
    keys.refuse_others();
    for (const auto& [key, field] : put_off) {
        key->read(*field);
    }
    return keys;
}

Shape shape_of(const KeyTable& table, Strings needed) {
    Shape shape{.kind = Shape::Kind::object, .words = std::move(needed)};
    std::ranges::transform(table, std::back_inserter(shape.parts), &Key::shape);
    return shape;
}

Form<void> form::section(KeyTable table) {
    Shape shape = shape_of(table);
    return {std::move(shape), [table = std::move(table)](const Field& field) { read_table(field, table); }};
}

} // namespace loops::formats
