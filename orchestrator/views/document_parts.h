#pragma once

// Values that several documents share.

#include "base/json.h"
#include "views/documents.h"

namespace loops::views {

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
inline Json time_or_null(Time time) { return time == Time{} ? Json() : Json(iso_time(time)); }
Json value_or_null(const auto& optional) { return optional ? Json(*optional) : Json(); }

Json cap_json(const Cap& cap);
Json today_json(const Today& today);

} // namespace loops::views
