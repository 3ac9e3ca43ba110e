#pragma once

#include "tui/grid.h"
#include "tui/keys.h"

#include <functional>
#include <optional>

namespace loops::tui {

/// Holds the terminal on stdin and stdout, and gives it back as it was, also after a crash.
class Terminal {
public:
    /// Throws if there is no terminal that can show a screen.
    Terminal();
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;
    ~Terminal();

    /// Takes on the size that the terminal has now.
    Size measure() const;
    void paint(const Grid& grid, Theme theme);
    /// Never waits.
    [[nodiscard]] std::optional<Key> next_key() const;
    /// Gives the terminal back while `work` runs, which must not throw.
    void lend(const std::function<void()>& work) const;

private:
    bool coloured_ = false;
    std::optional<Theme> theme_;
};

} // namespace loops::tui
