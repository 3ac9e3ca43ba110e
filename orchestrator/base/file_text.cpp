#include "base/file_text.h"

#include "base/text.h"

// iconv loads its converters from shared libraries, which the static guest cannot do.
#include "base/enums.h"
#include <boost/locale/encoding_utf.hpp>

namespace loops::inline base {
namespace {

using boost::locale::conv::utf_to_utf;

std::u16string utf16_units(std::string_view bytes, Encoding encoding) {
    const std::size_t high = encoding == Encoding::utf16_big ? 0 : 1;
    std::u16string units;
    for (std::size_t at = 0; at < bytes.size(); at += 2) {
        units += static_cast<char16_t>(static_cast<unsigned char>(bytes[at + high]) * 256 +
                                       static_cast<unsigned char>(bytes[at + 1 - high]));
    }
    return units;
}

} // namespace

bool FileText::is_crlf() const {
    const std::size_t crlf = text.size() - replace_all(text, "\r\n", "\n").size();
    return 2 * crlf > static_cast<std::size_t>(std::ranges::count(text, '\n'));
}

std::string FileText::remark() const {
    if (encoding == Encoding::latin1) {
        return "[This file is not UTF-8. It is shown as Latin-1, and `edit` and `write` keep its "
               "encoding.]\n";
    }
    const bool is_utf16 = one_of(encoding, Encoding::utf16_little, Encoding::utf16_big);
    return is_utf16 ? "[This file is UTF-16. `edit` and `write` keep its encoding.]\n" : "";
}

FileText decode_file(std::string_view bytes) {
    if ((bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) && bytes.size() % 2 == 0) {
        const Encoding order = bytes.starts_with("\xFF\xFE") ? Encoding::utf16_little : Encoding::utf16_big;
        const std::u16string units = utf16_units(bytes.substr(2), order);
        if (const auto text = guarded([&] { return utf_to_utf<char>(units, boost::locale::conv::stop); })) {
            return {*text, order};
        }
    }
    // A file with more UTF-8 characters than stray bytes is UTF-8, and keeps those bytes as they are.
    const std::string text(bytes);
    const std::string valid = utf_to_utf<char>(text, boost::locale::conv::skip);
    const auto is_lead = [](char byte) { return static_cast<unsigned char>(byte) >= 0xC0; };
    if (valid == text || std::ranges::count_if(valid, is_lead) > std::ssize(text) - std::ssize(valid)) {
        return text.starts_with(utf8_mark) ? FileText{text.substr(utf8_mark.size()), Encoding::utf8_with_mark}
                                           : FileText{text};
    }
    std::u16string characters;
    std::ranges::transform(bytes, std::back_inserter(characters),
                           [](char byte) { return static_cast<unsigned char>(byte); });
    return {utf_to_utf<char>(characters), Encoding::latin1};
}

Result<std::string> encode_file(const FileText& file) {
    const bool has_mark = !one_of(file.encoding, Encoding::utf8, Encoding::latin1);
    std::string text = std::string(has_mark ? utf8_mark : "") + file.text;
    if (one_of(file.encoding, Encoding::utf8, Encoding::utf8_with_mark)) {
        return text;
    }
    std::string bytes;
    for (const char16_t unit : utf_to_utf<char16_t>(text)) {
        const auto low = static_cast<char>(unit % 256);
        const auto high = static_cast<char>(unit / 256);
        if (file.encoding != Encoding::latin1) {
            bytes += file.encoding == Encoding::utf16_big ? std::string{high, low} : std::string{low, high};
        } else if (high == 0) {
            bytes += low;
        } else {
            return bad_input("Not written: this file is not UTF-8, and your text has a character that "
                             "Latin-1 lacks. Copy its text from `read`, not from a command's output, and use "
                             "an escape for such a character. To change the encoding, use iconv.");
        }
    }
    return bytes;
}

} // namespace loops::inline base
