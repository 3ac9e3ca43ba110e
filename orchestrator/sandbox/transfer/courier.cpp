#include "sandbox/transfer/courier.h"

#include "base/json.h"
#include "sandbox/transfer/parcel.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

namespace loops::sandbox {
namespace {

constexpr const char* outgoing_parcel = "outgoing";
constexpr std::uint32_t largest_message = 64 * kib;

Error cut_line() { return Error("the stream was cut", ErrorKind::unavailable); }

/// Makes the folder hold no other parcel than this one, and gives as much of it as has come.
Fd open_incoming(const fs::path& file) {
    if (!fs::exists(file)) {
        remove_tree(file.parent_path());
        fs::create_directories(file.parent_path());
    }
    Fd opened(open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0660));
    if (!opened) {
        throw system_failure("cannot write " + file.string());
    }
    return opened;
}

} // namespace

void Line::send_bytes(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) {
            throw cut_line();
        }
        bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    }
}

std::string Line::receive_bytes(Bytes size) {
    std::string bytes = guarded([&] { return read_up_to(socket_.get(), size); }).value_or("");
    if (bytes.size() < size) {
        throw cut_line();
    }
    return bytes;
}

void Line::send(const Json& message) {
    const std::string text = json_text(message);
    send_bytes(fmt::format("{:08x}{}", text.size(), text));
}

Json Line::receive() {
    const auto size = std::strtoul(receive_bytes(8).c_str(), nullptr, 16);
    Json message = parse_json(receive_bytes(std::min<Bytes>(size, largest_message))).value();
    if (message.contains("failure")) {
        throw Error(one_line(text_member(message, "failure"), 600));
    }
    return message;
}

void Line::send_failure(const Error& error) { send({{"failure", error.message()}}); }

void Courier::send(Line& line, const Parts& parts) {
    // It may have been applied in part, and only it can complete that.
    if (undelivered_) {
        deliver(line);
    }
    fs::create_directories(folder_);
    if (packer_.pack(parts, folder_ / outgoing_parcel)) {
        undelivered_ = checksum_of_file(folder_ / outgoing_parcel);
        deliver(line);
    }
    line.send(Json::object());
}

void Courier::deliver(Line& line) {
    const fs::path path = folder_ / outgoing_parcel;
    const Fd file = open_regular(path).value();
    line.send({{"size", fs::file_size(path)}, {"checksum", *undelivered_}});
    arrived_ = line.receive().at("offset").get<Bytes>();
    lseek(file.get(), static_cast<off_t>(arrived_), SEEK_SET);
    for (std::string piece; !(piece = read_up_to(file.get(), parcel_piece)).empty();) {
        line.send_bytes(piece);
    }
    line.receive();
    packer_.acknowledge();
    undelivered_.reset();
    fs::remove(path);
}

void Courier::receive(Line& line, const Destination& destination) {
    for (Json offer; !(offer = line.receive()).empty(); line.send({{"applied", true}})) {
        const auto size = offer.at("size").get<Bytes>();
        const auto checksum = offer.at("checksum").get<std::uint32_t>();
        const std::string name = fmt::format("{}-{}", size, checksum);
        if (name == last_applied_) { // The acknowledgement was lost.
            line.send({{"offset", size}});
            continue;
        }
        if (size > destination.limit) {
            throw Error("the sandbox's files come to more than " + size_text(destination.limit));
        }
        const fs::path path = folder_ / "incoming" / name;
        const Fd file = open_incoming(path);
        Bytes have = fs::file_size(path);
        line.send({{"offset", have}});
        for (; have < size; have += std::min(size - have, 16 * kib)) {
            write_all(file.get(), line.receive_bytes(std::min(size - have, 16 * kib))).value();
        }
        if (checksum_of_file(path) != checksum) {
            fs::remove(path);
            throw Error("a parcel arrived damaged", ErrorKind::unavailable);
        }
        unpack(path, destination);
        last_applied_ = name;
        fs::remove(path);
    }
}

void Courier::assume_nothing_sent() {
    packer_ = {};
    undelivered_.reset();
}

} // namespace loops::sandbox
