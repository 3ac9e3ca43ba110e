#include "formats/config_parts.h"

namespace loops::formats {

void PriceList::read(const Field& top) {
    for (const Field& field : top.entries()) {
        Entry& entry = entries_[field.key(model_name)];
        Keys keys(field);
        keys.read("input", entry.input, &Field::dollars);
        keys.read("output", entry.output, &Field::dollars);
        keys.read("cache_write", entry.cache_write, &Field::dollars);
        keys.read("cache_write_1h", entry.cache_write_1h, &Field::dollars);
        keys.read("cache_read", entry.cache_read, &Field::dollars);
        keys.read("long_above", entry.long_above, &Field::count, 0, 1'000'000'000);
        keys.read("long_factor", entry.long_factor, &Field::number, 1, 1000);
        keys.refuse_others();
        if (!entry.input || !entry.output) {
            throw field.fault("a price needs \"input\" and \"output\", in dollars per million tokens");
        }
    }
}

std::map<std::string, Price> PriceList::prices() const {
    std::map<std::string, Price> all;
    for (const auto& [model, entry] : entries_) {
        // A class of tokens that has no price is never free. A provider that charges extra to
        // write its cache charges twice the input to keep it for an hour.
        const Usd input = *entry.input;
        const Usd write = entry.cache_write.value_or(input);
        all[model] = {
            .input = input,
            .output = *entry.output,
            .cache_write = write,
            .cache_write_1h =
                entry.cache_write_1h.value_or(write > input ? std::max(write, 2 * input) : write),
            .cache_read = entry.cache_read.value_or(input),
            .long_above = entry.long_above,
            .long_factor = entry.long_factor,
        };
    }
    return all;
}

} // namespace loops::formats
