#pragma once

#include "formats/config_files.h"
#include "intake/accept.h"
#include "intake/queue.h"
#include "scratch.h"

namespace loops {

/// A home with the shipped roles. It keeps no connection open, so a test may fork.
struct Store {
    Scratch scratch;
    Home home{scratch.path};
    Config config = formats::load_config(home).value();

    Store() { home.make_folders(); }

    [[nodiscard]] board::Board board() const { return board::Board(home.database()); }

    [[nodiscard]] Result<void> submit(const JobId& id, const std::string& text) const {
        auto own = board();
        const auto spec = intake::check_spec(text, config, home.root);
        return spec ? intake::accept_spec(own, home, config, *spec, id, wall_time()) : spec.error();
    }

    void drop(const std::string& name, const std::string& text) const {
        write_file(home.queue() / name, text);
    }

    std::optional<Time> sweep(Time now = wall_time()) const {
        auto own = board();
        return intake::sweep_queue(own, home, config, now);
    }

    [[nodiscard]] Strings listing(const std::string& folder) const {
        Strings found;
        std::error_code ignored;
        for (const fs::path& path : fs::directory_iterator(home.root / folder, ignored)) {
            if (!path.filename().string().starts_with('.')) {
                found.push_back(path.filename());
            }
        }
        std::ranges::sort(found);
        return found;
    }

    [[nodiscard]] std::string text_of(const std::string& path) const {
        return read_file(home.root / path).value();
    }
};

} // namespace loops
