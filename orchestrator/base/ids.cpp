#include "base/ids.h"

#include "base/files.h"

#include <fmt/core.h>
#include <unistd.h>

namespace loops::inline base {

std::string random_id(std::size_t length) {
    constexpr std::string_view alphabet = "abcdefghjkmnpqrstuvwxyz23456789";
    std::string id(length, '\0');
    if (getentropy(id.data(), id.size()) != 0) {
        throw system_failure("cannot get random bytes");
    }
    std::size_t choices = alphabet.find('2');
    for (char& letter : id) {
        letter = alphabet[static_cast<unsigned char>(letter) % choices];
        choices = alphabet.size();
    }
    return id;
}

std::string stable_hash(std::string_view text) {
    std::uint64_t hash = 0xcbf29ce484222325; // FNV-1a
    for (const char letter : text) {
        hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    }
    return fmt::format("{:012x}", (hash ^ (hash >> 48U)) & 0xffffffffffffU);
}

} // namespace loops::inline base
