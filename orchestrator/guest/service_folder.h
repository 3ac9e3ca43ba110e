#pragma once

#include "base/files.h"

#include <vector>

namespace loops::guest {

/// The folder in which one service tells the others and the sandbox how it stands.
class ServiceFolder {
public:
    enum class Mark : std::uint8_t {
        alive,  // Locked for as long as its container runs.
        passed, // Its check has passed.
        said,   // What its check last printed.
        ready,
        failure, // Holds the end of a sentence that begins with its name.
        stopped, // Its container was told to stop, as at a shutdown.
    };

    explicit ServiceFolder(const std::string& name);

    /// Makes the folder. The service counts as alive until the result is closed.
    [[nodiscard]] Fd claim() const;
    /// It was claimed, and its container has gone since.
    [[nodiscard]] bool is_deserted() const;

    void put(Mark mark, std::string_view text = "") const;
    [[nodiscard]] bool has(Mark mark) const;
    [[nodiscard]] std::string text(Mark mark) const;

    [[nodiscard]] fs::path socket(int port) const;
    /// Those that have a socket.
    [[nodiscard]] std::vector<int> ports() const;

private:
    [[nodiscard]] fs::path file(Mark mark) const;

    fs::path path_;
};

} // namespace loops::guest
