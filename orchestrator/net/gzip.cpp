#include "net/gzip.h"

#include <zlib.h>

namespace loops::net {
namespace {

z_stream stream_between(std::string& input, std::string& output) {
    return {.next_in = reinterpret_cast<Bytef*>(input.data()),
            .avail_in = static_cast<uInt>(input.size()),
            .next_out = reinterpret_cast<Bytef*>(output.data()),
            .avail_out = static_cast<uInt>(output.size())};
}

} // namespace

std::string gzipped(std::string plain) {
    constexpr int gzip_format = 16 + MAX_WBITS;
    std::string packed(compressBound(plain.size()) + 18, '\0'); // gzip's header and trailer take 18 bytes.
    z_stream stream = stream_between(plain, packed);
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_format, 8, Z_DEFAULT_STRATEGY) !=
        Z_OK) {
        throw std::bad_alloc();
    }
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

Result<std::string> gunzipped(std::string packed, Bytes limit) {
    constexpr int either_format = 32 + MAX_WBITS;
    std::string plain(limit, '\0');
    z_stream stream = stream_between(packed, plain);
    const bool is_whole =
        inflateInit2(&stream, either_format) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
    plain.resize(stream.total_out);
    inflateEnd(&stream);
    if (!is_whole) {
        return Error("it is not gzip, or is too large",
                     plain.size() == limit ? ErrorKind::bad_input : ErrorKind::failed);
    }
    return plain;
}

} // namespace loops::net
