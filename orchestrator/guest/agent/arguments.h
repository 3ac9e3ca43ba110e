#pragma once

#include "base/json_fwd.h"
#include "base/text.h"

#include <memory>
#include <optional>

namespace loops::guest::agent {

/// The arguments of a tool call. Each method throws an Error, worded for the model, at one that is
/// wrong. Null counts as left out.
class Arguments {
public:
    explicit Arguments(std::string_view json);

    [[nodiscard]] std::string text(const std::string& key) const;
    [[nodiscard]] std::string words(const std::string& key) const; // Text that is not blank.
    [[nodiscard]] std::string optional_text(const std::string& key) const;
    [[nodiscard]] std::optional<std::size_t> count(const std::string& key) const;
    [[nodiscard]] bool flag(const std::string& key) const;
    [[nodiscard]] Strings texts(const std::string& key) const;
    [[nodiscard]] std::vector<Arguments> objects(const std::string& key) const;

private:
    std::shared_ptr<const Json> object_;
};

} // namespace loops::guest::agent
