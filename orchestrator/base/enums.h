#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace loops::inline base {

/// An enum takes part by declaring `enum_names(E)` beside itself, in the order of its values.
template <typename E>
concept NamedEnum = requires(E value) { enum_names(value); };

constexpr auto names(auto... words) { return std::array<std::string_view, sizeof...(words)>{words...}; }

template <NamedEnum E> constexpr std::string_view name_of(E value) {
    return enum_names(value).at(static_cast<std::size_t>(value));
}

template <NamedEnum E> constexpr std::optional<E> enum_named(std::string_view word) {
    const auto words = enum_names(E{});
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (words[i] == word) {
            return static_cast<E>(i);
        }
    }
    return std::nullopt;
}

constexpr bool one_of(const auto& value, const auto&... choices) { return ((value == choices) || ...); }

} // namespace loops::inline base
