#include "sandbox/inside.h"

#include "base/json.h"

namespace loops::sandbox {
namespace {

constexpr std::array<std::pair<const char*, bool Inside::*>, 5> inside_flags{{
    {"is_root", &Inside::is_root},
    {"has_capabilities", &Inside::has_capabilities},
    {"can_gain_privileges", &Inside::can_gain_privileges},
    {"can_write", &Inside::can_write},
    {"reaches_gateway", &Inside::reaches_gateway},
}};

constexpr std::array<std::pair<const char*, std::optional<double> Inside::*>, 3> inside_caps{
    {{"memory", &Inside::memory}, {"cpus", &Inside::cpus}, {"pids", &Inside::pids}}};

} // namespace

std::string inside_text(const Inside& inside) {
    Json json{{"way_out", inside.way_out}};
    for (const auto& [key, flag] : inside_flags) {
        json[key] = inside.*flag;
    }
    for (const auto& [key, cap] : inside_caps) {
        if (const std::optional<double>& value = inside.*cap) {
            json[key] = *value;
        }
    }
    return json_text(json);
}

Inside read_inside(std::string_view text) {
    const Json json = parse_json(text).value();
    Inside inside{.way_out = text_member(json, "way_out")};
    for (const auto& [key, flag] : inside_flags) {
        inside.*flag = json.at(key).get<bool>();
    }
    for (const auto& [key, cap] : inside_caps) {
        if (json.contains(key)) {
            inside.*cap = json.at(key).get<double>();
        }
    }
    return inside;
}

} // namespace loops::sandbox
