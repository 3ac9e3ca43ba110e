#pragma once

#include "base/result.h"
#include "base/text.h"

namespace loops::commands {

/// A YAML file of settings, with a numbered mark in place of each part that may be a secret.
class HiddenText {
public:
    /// Throws if it is not YAML.
    explicit HiddenText(std::string_view yaml);

    [[nodiscard]] const std::string& shown() const { return shown_; }

    /// An edit of `shown`, with the parts put back. Throws if a mark has moved to where its
    /// part would come out or be sent elsewhere.
    [[nodiscard]] std::string restored(std::string_view edited) const;

private:
    Strings parts_;
    std::string shown_;
};

} // namespace loops::commands
