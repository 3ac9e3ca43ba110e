#pragma once

#include "model/settings.h"

namespace loops::policy {

inline const std::string& screening_model(const Settings& settings) {
    return settings.safe_mode_model.empty() ? settings.model : settings.safe_mode_model;
}

} // namespace loops::policy
