#pragma once

#include "base/json_fwd.h"
#include "base/result.h"
#include "base/text.h"

#include <memory>
#include <optional>

namespace loops::llm {

/// The arguments of a tool call. It takes what models commonly write in place of what was asked for, if the
/// meaning is plain: a number in quotes, a list as JSON text, another agent's name for a key. Each method
/// throws an Error, worded for the model, at one that is wrong. Null counts as left out.
class Arguments {
public:
    explicit Arguments(std::string_view json);

    [[nodiscard]] std::string text(const std::string& key) const;
    [[nodiscard]] std::string words(const std::string& key) const; // Text that is not blank.
    [[nodiscard]] std::string optional_text(const std::string& key) const;
    /// A shell command, which may also be given as a list of words.
    [[nodiscard]] std::string command() const;
    /// Zero counts as left out.
    [[nodiscard]] std::optional<std::size_t> count(const std::string& key) const;
    [[nodiscard]] bool flag(const std::string& key) const;
    [[nodiscard]] Strings texts(const std::string& key) const;
    [[nodiscard]] std::vector<Arguments> objects(const std::string& key) const;

private:
    [[nodiscard]] const Json& at(const std::string& key) const;

    std::shared_ptr<const Json> object_;
};

/// The name of the tool that a model means, for one that it calls as another agent would.
std::string tool_meant(std::string_view name);

} // namespace loops::llm
