#pragma once

#include "base/result.h"

namespace loops::commands {

/// Bad input of a sort that a client may want to tell apart. It is thrown, as a Result would lose the sort.
class Refusal : public Error {
public:
    enum class Ground : std::uint8_t { unknown, forbidden, stale };

    Refusal(Ground ground, const std::string& message)
        : Error(message, ErrorKind::bad_input), ground_(ground) {}

    [[nodiscard]] Ground ground() const { return ground_; }

private:
    Ground ground_;
};

} // namespace loops::commands
