#include "workspace/listing.h"

#include <algorithm>
#include <charconv>
#include <fcntl.h>
#include <fmt/core.h>

namespace loops::workspace {
namespace {

/// Takes the text up to the next NUL.
std::string_view take_field(std::string_view& text) {
    const auto end = text.find('\0');
    if (end == std::string_view::npos) {
        throw Error("a list of files is cut short");
    }
    const std::string_view field = text.substr(0, end);
    text.remove_prefix(end + 1);
    return field;
}

template <typename Number> Number take_number(std::string_view& text) {
    const std::string_view digits = take_field(text);
    Number number = 0;
    if (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc{}) {
        throw Error("a list of files is damaged");
    }
    return number;
}

} // namespace

FileTime time_of(const struct stat& status) {
    constexpr time_t latest = 9'000'000'000; // More seconds would not fit.
    return std::chrono::seconds(std::clamp<time_t>(status.st_mtim.tv_sec, 0, latest)) +
           FileTime(status.st_mtim.tv_nsec);
}

FileTime present_file_time(const fs::path& folder) {
    const Fd handle = open_folder(folder);
    struct stat status{};
    if (futimens(handle.get(), nullptr) != 0 || fstat(handle.get(), &status) != 0) {
        throw system_failure("cannot touch " + folder.string());
    }
    return time_of(status);
}

void set_time(const Fd& folder, const std::string& path, FileTime time) {
    const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {time / 1s, (time % 1s).count()}}};
    if (utimensat(folder.get(), path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW) != 0) {
        throw system_failure("cannot set the time of " + path);
    }
}

Fd open_folder(const fs::path& folder) {
    Fd handle(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!handle) {
        throw system_failure("cannot open " + folder.string());
    }
    return handle;
}

std::string_view parent_of(std::string_view path) {
    const auto slash = path.rfind('/');
    return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string listing_text(const Listing& listing) {
    std::string text;
    for (const Listed& each : listing) {
        text += fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5}{0}{6}{0}", '\0', static_cast<int>(each.kind),
                            each.path, each.mode, each.size, each.time.count(), each.source);
    }
    return text;
}

Listing read_listing(const fs::path& file) {
    const std::string text = read_file(file, gib).value();
    Listing listing;
    for (std::string_view rest = text; !rest.empty();) {
        listing.push_back({static_cast<Listed::Kind>(take_number<std::uint8_t>(rest)),
                           std::string(take_field(rest)), take_number<mode_t>(rest), take_number<Bytes>(rest),
                           FileTime(take_number<std::int64_t>(rest)), std::string(take_field(rest))});
    }
    return listing;
}

Bytes size_of_copy(const Listing& listing) {
    constexpr Bytes block = 4 * kib;
    Bytes total = 0;
    for (const Listed& each : listing) {
        if (each.is_held() && each.source.empty()) {
            total += (std::min(each.size, 1024 * gib) / block + 1) * block;
        }
    }
    return total;
}

} // namespace loops::workspace
