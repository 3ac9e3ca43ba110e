#include "board/detail.h"

#include "base/json.h"
#include "board/fields.h"
#include "board/values.h"
#include <boost/mp11/algorithm.hpp>

namespace loops::board {
namespace {

template <typename T> constexpr bool is_optional = false;
template <typename T> constexpr bool is_optional<std::optional<T>> = true;
template <typename T> constexpr bool is_list = false;
template <typename T> constexpr bool is_list<std::vector<T>> = true;

/// Calls `field(name, member)` for each stored member.
template <typename T> void fields(T& record, const auto& field) {
    using namespace boost::describe;
    if constexpr (!std::is_same_v<std::remove_const_t<T>, Phase>) {
        boost::mp11::mp_for_each<describe_members<std::remove_const_t<T>, mod_public>>(
            [&](auto member) { field(member.name, record.*member.pointer); });
    } else if (auto* ready = std::get_if<phase::Ready>(&record)) {
        // The row's columns say which phase it is, and a landing has a row of its own.
        fields(*ready, field);
    } else if (auto* blocked = std::get_if<phase::Blocked>(&record)) {
        fields(*blocked, field);
    }
}

/// Null for an empty optional, which is then left out.
template <typename T> Json encoded(const T& value, bool mask = true) {
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, Variables>) {
        return value;
    } else if constexpr (std::derived_from<T, std::string>) {
        return mask ? masked(value) : std::string(value);
    } else if constexpr (NamedEnum<T>) {
        return std::string(name_of(value));
    } else if constexpr (std::is_same_v<T, Duration>) {
        return value.count();
    } else if constexpr (std::is_same_v<T, Time>) {
        return value.time_since_epoch().count();
    } else if constexpr (is_optional<T>) {
        return value ? encoded(*value, mask) : Json();
    } else if constexpr (is_list<T>) {
        Json list = Json::array();
        for (const auto& item : value) {
            list.push_back(encoded(item, mask));
        }
        return list;
    } else {
        Json object = Json::object();
        // Masking a job's commands would make them other commands. Intake refuses any that hold a secret.
        mask = mask && !std::is_same_v<T, JobOptions>;
        fields(value, [&](const char* name, const auto& field) {
            if (Json held = encoded(field, mask); !held.is_null()) {
                object[name] = std::move(held);
            }
        });
        return object;
    }
}

template <typename T> void decode(const Json& json, T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, Variables>) {
        json.get_to(value);
    } else if constexpr (std::derived_from<T, std::string>) {
        value = T(json.get<std::string>());
    } else if constexpr (NamedEnum<T>) {
        value = stored_enum<T>(json.get<std::string>());
    } else if constexpr (std::is_same_v<T, Duration> || std::is_same_v<T, Time>) {
        value = T(Duration(json.get<std::int64_t>()));
    } else if constexpr (is_optional<T>) {
        decode(json, value.emplace());
    } else if constexpr (is_list<T>) {
        for (const Json& item : json) {
            decode(item, value.emplace_back());
        }
    } else {
        fields(value, [&](const char* name, auto& field) {
            if (const Json& held = member(json, name); !held.is_null()) {
                decode(held, field);
            }
        });
    }
}

} // namespace

template <typename T> std::string detail_of(const T& record) { return json_text(encoded(record)); }

template <typename T> void load_detail(const std::string& text, T& record) {
    decode(parse_json(text).value(), record);
}

template std::string detail_of(const Job&);
template std::string detail_of(const Task&);
template std::string detail_of(const Landing&);
template std::string detail_of(const Attempt&);
template std::string detail_of(const Hold&);
template void load_detail(const std::string&, Job&);
template void load_detail(const std::string&, Task&);
template void load_detail(const std::string&, Landing&);
template void load_detail(const std::string&, Attempt&);
template void load_detail(const std::string&, Hold&);

} // namespace loops::board
