#include "formats/shape.h"

namespace loops::formats {

Shape plain_shape(Shape::Kind kind) { return {.kind = kind}; }

Shape collection(Shape::Kind kind, Shape part) {
    Shape shape{.kind = kind};
    shape.parts.push_back(std::move(part));
    return shape;
}

Shape either(Shape one, Shape other) {
    Shape shape =
        one.kind == Shape::Kind::either ? std::move(one) : collection(Shape::Kind::either, std::move(one));
    shape.parts.push_back(std::move(other));
    return shape;
}

Shape one_or_more(const Shape& item) { return either(collection(Shape::Kind::list, item), item); }

} // namespace loops::formats
