#pragma once

// The readers behind `load_config`. Each lays a file over what its target holds, and throws a fault.

#include "formats/forms.h"
#include "model/config.h"
#include "model/home.h"

namespace loops::formats {

void read_settings(const Field& top, const Home& home, Settings& settings);
void read_role(const Field& top, const Home& home, const Config& config, Role& role);
void read_profile(const Field& top, Profile& profile);
void read_preset(const Field& top, Preset& preset); // A list replaces the one that was there.

Shape settings_shape();
Shape role_shape();

// The sections of the settings that have entries.
Form<void> providers_form(Providers& providers);
Form<void> forges_form(Settings& settings);
Form<void> repos_form(const Home& home, Settings& settings);
Form<std::vector<Receiver>> receivers_form();

/// A PROVIDER/MODEL whose provider is in the settings.
Form<std::string> model_form(const Settings& settings);
/// These two also take `off`.
Form<Strings> fallback_models_form(const Settings& settings);
Form<std::string> retry_model_form(const Settings& settings);

/// Throws a fault if the role in the file `top` names no known preset, or a model that it cannot speak to.
void check_preset_of(const Field& top, const Role& role, const Config& config);

/// Compose also takes . and - in a name, and lines with no value.
enum class DotenvDialect : std::uint8_t { own, compose };

struct DotenvLine {
    std::string name;
    std::string value;
    bool is_literal = false; // It stands in single quotes.
};

std::vector<DotenvLine> dotenv_lines(std::string_view text, DotenvDialect dialect);
/// The variables of a home's .env file.
Variables read_dotenv(std::string_view text);

/// The prices that the files name. What they leave out is worked out last, from what they give.
class PriceList {
public:
    void read(const Field& top);
    [[nodiscard]] std::map<std::string, Price> prices() const;

private:
    struct Entry {
        std::optional<Usd> input, output, cache_write, cache_write_1h, cache_read;
        std::int64_t long_above = 0;
        double long_factor = 1;
    };

    std::map<std::string, Entry> entries_;
};

} // namespace loops::formats
