#include "cli/guide/secrets.h"

#include "base/encoding.h"
#include "base/secrets.h"
#include "commands/settings_editor.h"

#include <cstdlib>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

namespace loops::cli {
namespace {

constexpr Bytes longest_secret = 16 * kib;

std::string secret_in_file(const std::string& source, const std::string& flag) {
    const Fd file(source == "-" ? dup(STDIN_FILENO) : open(source.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file || (source != "-" && fs::is_directory(source))) {
        throw bad_input(flag + " names no file that this user can read. It takes a file, - for stdin, or "
                               "env:NAME, and never the secret itself");
    }
    if (isatty(file.get()) != 0) {
        throw bad_input(flag + " does not read a terminal, which would show the secret. Pipe it in, or leave "
                               "the option out to be asked");
    }
    return decoded_text(read_up_to(file.get(), longest_secret + 1)).value();
}

/// The NAME of "NAME=value" or "exportNAME=value". Empty for a secret that only ends in padding.
std::string assigned_name(std::string_view text) {
    text.remove_prefix(text.starts_with("export") ? 6 : 0);
    const auto sign = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    const bool assigns = sign != std::string_view::npos && text[sign] == '=' &&
                         (contains(text.substr(0, sign), "_") || text.back() != '=');
    return assigns ? std::string(text.substr(0, sign)) : "";
}

} // namespace

std::string secret_from(const Arguments& arguments, const std::string& flag) {
    constexpr std::string_view lead = "env:";
    const std::string source = arguments.text(flag);
    std::string text;
    if (!source.starts_with(lead)) {
        text = secret_in_file(source, flag);
    } else if (const char* value = std::getenv(source.substr(lead.size()).c_str())) {
        text = value;
    }
    if (trim(text).empty()) {
        throw bad_input("what " + flag + " names is empty, or not set");
    }
    return text;
}

Result<std::string> pasted_secret(std::string_view text, const std::string& name) {
    std::string value(trim(printable(text)));
    if (contains(value, "\n") || text.size() > longest_secret) {
        return bad_input("give the value alone, on one line");
    }
    value = value.substr(0, std::min(value.find(" #"), value.find("\t#")));
    for (const char* extra : {" ", "\t", "\"", "'", "`", "“", "”", "‘", "’", "\u00a0", "\u200b"}) {
        value = replace_all(value, extra, "");
    }
    if (const std::string given = assigned_name(value); given == name) {
        value.erase(0, value.find('=') + 1);
    } else if (!given.empty()) {
        // Its test would send it to a host that it was not made for.
        return bad_input("that line sets another variable than " + name + ": give the value alone");
    }
    if (value.empty() || !std::ranges::all_of(value, [](char c) { return c > ' ' && c <= '~'; })) {
        return bad_input("that is empty, or has a character that is not ASCII: copy it again, in full");
    }
    remember_secret(value);
    return value;
}

void keep_secret(const Dialogue& dialogue, const Home& home, const std::string& name,
                 const std::string& value) {
    commands::save_variable(home, name, value);
    dialogue.say(fmt::format("Saved as {} in config/.env.", name), Tone::good);
    if (const char* own = std::getenv(name.c_str()); own != nullptr && *own != '\0' && own != value) {
        dialogue.say(
            fmt::format("The environment has another {}, which wins over the file. Unset it wherever "
                        "`loops` runs.",
                        name),
            Tone::uneasy);
        unsetenv(name.c_str());
    }
}

} // namespace loops::cli
