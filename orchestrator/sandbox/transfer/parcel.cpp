#include "sandbox/transfer/parcel.h"

#include <zlib.h>

namespace loops::sandbox {
namespace {

using ChangeNumbers = std::array<std::uint64_t, 4>;

} // namespace

// The fastest level, since a checkout with its dependencies has hundreds of megabytes.
ParcelFile::ParcelFile(const fs::path& path, Use use)
    : file_(gzopen(path.c_str(), use == Use::read ? "rbe" : "wb1e"), gzclose) {
    if (!file_) {
        throw system_failure("cannot open " + path.string());
    }
}

void ParcelFile::write(const void* data, std::size_t size) {
    if (gzfwrite(data, 1, size, file_.get()) != size) {
        throw system_failure("cannot write a parcel");
    }
}

void ParcelFile::read(void* data, std::size_t size) {
    if (gzfread(data, 1, size, file_.get()) != size) {
        throw Error("a parcel is damaged");
    }
}

void ParcelFile::put(const Change& change) {
    const ChangeNumbers numbers{static_cast<std::uint64_t>(change.kind), change.mode,
                                static_cast<std::uint64_t>(change.time.count()), change.offset};
    write(numbers.data(), sizeof numbers);
    put(change.path);
}

void ParcelFile::put(const Content& content) {
    write(&content.hole, sizeof content.hole);
    put(content.bytes);
}

void ParcelFile::put(std::string_view piece) {
    const auto size = static_cast<std::uint32_t>(piece.size());
    write(&size, sizeof size);
    write(piece.data(), size);
}

void ParcelFile::finish() {
    put(Change{});
    if (gzclose(file_.release()) != Z_OK) {
        throw system_failure("cannot write a parcel");
    }
}

Change ParcelFile::next_change() {
    ChangeNumbers numbers{};
    read(numbers.data(), sizeof numbers);
    const auto [kind, mode, time, offset] = numbers;
    if (kind > static_cast<std::uint64_t>(ChangeKind::end)) {
        throw Error("a parcel is damaged");
    }
    return {static_cast<ChangeKind>(kind), next_piece(), static_cast<std::uint32_t>(mode),
            std::chrono::nanoseconds(time), offset};
}

Content ParcelFile::next_content() {
    Bytes hole = 0;
    read(&hole, sizeof hole);
    return {hole, next_piece()};
}

std::string ParcelFile::next_piece() {
    std::uint32_t size = 0;
    read(&size, sizeof size);
    if (size > parcel_piece) {
        throw Error("a parcel is damaged");
    }
    std::string piece(size, '\0');
    read(piece.data(), size);
    return piece;
}

std::uint32_t checksum_of(std::string_view bytes, std::uint32_t so_far) {
    return bytes.empty() ? so_far
                         : static_cast<std::uint32_t>(
                               crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::uint32_t checksum_of_file(const fs::path& path) {
    const Fd file = open_regular(path).value();
    std::uint32_t sum = 0;
    for (std::string piece; !(piece = read_up_to(file.get(), parcel_piece)).empty();) {
        sum = checksum_of(piece, sum);
    }
    return sum;
}

} // namespace loops::sandbox
