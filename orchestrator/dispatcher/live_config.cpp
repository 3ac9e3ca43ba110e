#include "dispatcher/live_config.h"

#include "base/log.h"
#include "formats/config_files.h"

#include <fmt/core.h>

namespace loops::dispatcher {
namespace {

/// Differs whenever a file of settings has been saved, added or removed.
std::string stamp_of(const Home& home) {
    Strings entries;
    std::error_code unreadable;
    for (const fs::path& folder : home.settings_folders()) {
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
            const fs::path& path = entry.path();
            if (one_of(lower(path.extension().string()), ".yaml", ".yml") || path.filename() == ".env") {
                entries.push_back(fmt::format("{} {} {}", path.string(), entry.file_size(unreadable),
                                              entry.last_write_time(unreadable).time_since_epoch().count()));
            }
        }
    }
    std::ranges::sort(entries);
    return join(entries, "\n");
}

} // namespace

LiveConfig::LiveConfig(const Home& home) : home_(home), stamp_(stamp_of(home)) { load(); }

void LiveConfig::load() {
    Config loaded = formats::load_config(home_).value();
    for (const auto& [name, fault] : loaded.broken_roles) {
        log_warning(fault);
        const Role* last_good = config_ ? config_->role(name) : nullptr;
        if (last_good != nullptr &&
            (last_good->preset.empty() || loaded.presets.contains(last_good->preset))) {
            loaded.roles[name] = *last_good;
        }
    }
    fault_ = loaded.role_faults();
    config_ = std::make_shared<const Config>(std::move(loaded));
    for (const std::string& warning : config_->warnings) {
        log_warning(warning);
    }
}

bool LiveConfig::reload() {
    if (const std::string stamp = stamp_of(home_); std::exchange(stamp_, stamp) == stamp) {
        return false;
    }
    const auto loaded = guarded([this] { load(); });

    if (loaded) {
        log_info("new settings are in force");
    } else {
        fault_ = loaded.error().message();
        log_warning("the last good settings stay in force: " + loaded.error().message());
    }
    return bool(loaded);
}

} // namespace loops::dispatcher
