#include "formats/compose_variables.h"

#include "formats/config_parts.h"

namespace loops::formats {
namespace {

constexpr std::string_view variable_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

std::string_view leading_name(std::string_view text) {
    const bool is_name = !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0;
    return text.substr(0, is_name ? text.find_first_not_of(variable_letters) : 0);
}

/// Where the brace that `text` begins with is closed.
std::size_t closing_brace(std::string_view text) {
    int open = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        open += text[at] == '{' ? 1 : 0;
        if (text[at] == '}' && --open == 0) {
            return at;
        }
    }
    throw bad_input("a ${ is never closed");
}

} // namespace

ComposeVariables::ComposeVariables(const FileBeside& file_beside) : file_beside_(file_beside) {
    // The app's own .env may be in a dialect that is not read here, and no service may need it.
    const auto found = guarded([&] { return env_file(".env").value_or(Variables{}); });
    values_ = found ? *found : Variables{};
    env_fault_ = found ? "" : found.error().message();
    values_.emplace("PWD", ".");
    unset_.clear();
}

std::optional<std::string> ComposeVariables::value(const std::string& name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Variables> ComposeVariables::env_file(const std::string& path) {
    for (const char* ending : {"", ".example", ".sample", ".dist", ".template"}) {
        const auto text = file_beside_(fs::path(path + ending).lexically_normal());
        if (!text) {
            continue;
        }
        const auto written =
            checked(path + ending, [&] { return dotenv_lines(*text, DotenvDialect::compose); }).value();
        const Variables outer = values_;
        Variables env;
        for (const auto& [name, value, is_literal] : written) {
            env[name] = is_literal ? value : filled(value);
            values_[name] = outer.contains(name) ? outer.at(name) : env[name];
        }
        values_ = outer;
        return env;
    }
    return std::nullopt;
}

std::string ComposeVariables::filled(std::string_view text) {
    std::string result;
    for (auto sign = text.find('$'); sign != std::string_view::npos; sign = text.find('$')) {
        result += text.substr(0, sign);
        text.remove_prefix(sign + 1);
        if (text.starts_with('{')) {
            const std::size_t end = closing_brace(text);
            result += expansion(text.substr(1, end - 1));
            text.remove_prefix(end + 1);
        } else if (const std::string_view name = leading_name(text); !name.empty()) {
            result += expansion(name);
            text.remove_prefix(name.size());
        } else {
            result += '$';
            text.remove_prefix(text.starts_with('$') ? 1 : 0);
        }
        // No program can be given a longer word, and values that repeat one another could fill the memory.
        if (result.size() > 128 * kib) {
            throw bad_input("with its variables filled in, a value is too long");
        }
    }
    return result.append(text);
}

std::string ComposeVariables::expansion(std::string_view inside) {
    const std::string name(leading_name(inside));
    std::string_view rest = inside.substr(name.size());
    std::optional<std::string> found = value(name);
    if (rest.starts_with(':')) {
        found = found == "" ? std::nullopt : found;
        rest.remove_prefix(1);
    }
    if (name.empty() || (!rest.empty() && !one_of(rest[0], '-', '+', '?')) || depth_ > max_spec_depth) {
        throw bad_input("cannot read ${" + one_line(inside, 60) + "}; a plain dollar sign is written $$");
    }
    if (rest.starts_with(found ? '+' : '-')) {
        ++depth_;
        std::string other = filled(rest.substr(1));
        --depth_;
        return other;
    }
    if (!found && !rest.starts_with('+')) {
        unset_.insert(name);
    }
    return found.value_or("");
}

} // namespace loops::formats
