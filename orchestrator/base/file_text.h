#pragma once

// A model reads and writes UTF-8 with LF. These turn a file into that and back, and keep its own form.

#include "base/result.h"

namespace loops::inline base {

constexpr std::string_view utf8_mark = "\uFEFF";

enum class Encoding : std::uint8_t {
    utf8,
    utf8_with_mark,
    utf16_little,
    utf16_big,
    latin1, // Stands for any other encoding too: each byte is one character, so none is lost.
};

struct FileText {
    std::string text; // With the file's own line ends.
    Encoding encoding = Encoding::utf8;

    /// Whether most of its lines end in CRLF.
    [[nodiscard]] bool is_crlf() const;
    /// What the model should know about the encoding, or "".
    [[nodiscard]] std::string remark() const;
};

FileText decode_file(std::string_view bytes);

/// Fails, in words for the model, if the encoding lacks a character.
Result<std::string> encode_file(const FileText& file);

} // namespace loops::inline base
