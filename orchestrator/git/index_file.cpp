#include "git/index_file.h"

#include <fmt/core.h>

namespace loops::git {
namespace {

/// Takes big-endian numbers and runs of bytes off the front. Throws at the end of the input.
struct ByteReader {
    std::string_view rest;

    std::string_view bytes(std::size_t count) {
        if (count > rest.size()) {
            throw Error("it is cut short");
        }
        return std::exchange(rest, rest.substr(count)).substr(0, count);
    }

    std::uint32_t number(std::size_t size = 4) {
        std::uint32_t value = 0;
        for (const char byte : bytes(size)) {
            value = value << 8U | static_cast<unsigned char>(byte);
        }
        return value;
    }
};

constexpr std::size_t object_id_size = 20;

IndexedFile read_indexed_file(ByteReader& reader) {
    constexpr std::uint32_t assume_unchanged = 0x8000;
    constexpr std::uint32_t has_more_flags = 0x4000;
    constexpr std::uint32_t skip_worktree = 0x4000;
    const std::size_t before = reader.rest.size();
    Entry entry;
    reader.bytes(20); // Two times and the device.
    entry.inode = reader.number();
    entry.mode = static_cast<FileMode>(reader.number());
    reader.bytes(8); // The owner and the group.
    entry.size = reader.number();
    for (const char byte : reader.bytes(object_id_size)) {
        entry.id += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    }
    const std::uint32_t flags = reader.number(2);
    const std::uint32_t more_flags = (flags & has_more_flags) != 0 ? reader.number(2) : 0;
    entry.path = reader.bytes(reader.rest.find('\0'));
    reader.bytes(8 - (before - reader.rest.size()) % 8);
    return {std::move(entry), (flags & assume_unchanged) != 0 || (more_flags & skip_worktree) != 0};
}

} // namespace

Result<std::vector<IndexedFile>> parse_index(std::string_view bytes) {
    return guarded([&] {
        ByteReader reader{bytes};
        if (reader.bytes(4) != "DIRC" || !one_of(reader.number(), 2U, 3U)) {
            throw Error("it is not an index of version 2 or 3");
        }
        std::vector<IndexedFile> files;
        for (std::uint32_t left = reader.number(); left > 0; --left) {
            files.push_back(read_indexed_file(reader));
        }
        while (reader.rest.size() > object_id_size) {
            // An extension with a name in lower case changes what the entries mean.
            if (const char first = reader.bytes(4).front(); first < 'A' || first > 'Z') {
                throw Error("it is split or sparse");
            }
            reader.bytes(reader.number());
        }
        return files;
    });
}

} // namespace loops::git
