#include "sandbox/images/image_context.h"

#include "base/ids.h"
#include "base/shipped.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <memory>

namespace loops::sandbox {
namespace {

struct ArchiveRelease {
    void operator()(archive* handle) const { archive_write_free(handle); }
    void operator()(archive_entry* handle) const { archive_entry_free(handle); }
};
using TarWriter = std::unique_ptr<archive, ArchiveRelease>;
using TarEntry = std::unique_ptr<archive_entry, ArchiveRelease>;

void check_tar(const TarWriter& tar, bool worked) {
    if (!worked) {
        const char* cause = archive_error_string(tar.get());
        throw Error(
            fmt::format("cannot pack the image's files: {}", cause != nullptr ? cause : "write failed"));
    }
}

void add_header(const TarWriter& tar, const std::string& name, mode_t mode, Bytes size,
                const fs::path& link = {}) {
    const TarEntry entry(archive_entry_new());
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), mode);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(size));
    if (!link.empty()) {
        archive_entry_set_symlink(entry.get(), link.c_str());
    }
    check_tar(tar, archive_write_header(tar.get(), entry.get()) >= ARCHIVE_WARN);
}

void add_data(const TarWriter& tar, std::string_view data) {
    check_tar(tar, archive_write_data(tar.get(), data.data(), data.size()) >= 0);
}

// Modes are widened to all: the sandbox's user is not the owner of what COPY makes.
void add_file(const TarWriter& tar, const std::string& name, const fs::path& file) {
    const fs::file_status status = fs::symlink_status(file);
    if (fs::is_symlink(status)) {
        add_header(tar, name, AE_IFLNK | 0777, 0, fs::read_symlink(file));
    } else if (fs::is_directory(status)) {
        add_header(tar, name, AE_IFDIR | 0755, 0);
    } else {
        const Fd input = open_regular(file).value();
        const bool runs = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
        add_header(tar, name, AE_IFREG | (runs ? 0755 : 0644), fs::file_size(file));
        for (std::string chunk; !(chunk = read_up_to(input.get(), mib)).empty();) {
            add_data(tar, chunk);
        }
    }
}

/// A large file is known by its size and time, since this is asked at every start.
std::string mark_of(const fs::path& file) {
    if (fs::is_symlink(file)) {
        return fs::read_symlink(file);
    }
    if (!fs::is_regular_file(file)) {
        return {};
    }
    const auto content = read_file(file, mib);
    const bool runs = (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none;
    return (runs ? "x" : "") + (content ? stable_hash(*content)
                                        : fmt::format("{} {}", fs::file_size(file),
                                                      fs::last_write_time(file).time_since_epoch().count()));
}

} // namespace

ImageContext::ImageContext(const Home& home, const std::string& name) {
    const std::string prefix = "images/" + name + '/';
    for (const ShippedFile& file : shipped_files()) {
        if (file.path.starts_with(prefix)) {
            sources_[std::string(file.path.substr(prefix.size()))] = {.shipped = file.content};
        }
    }
    if (const fs::path folder = home.images() / name; fs::is_directory(folder)) {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
            sources_[entry.path().lexically_relative(folder)] = {.file = entry.path()};
        }
    }
    const auto found = sources_.find("Dockerfile");
    if (found == sources_.end()) {
        throw bad_input(fmt::format("the image agent-loops/{} is built here, but there is no {}", name,
                                    (home.images() / name / "Dockerfile").string()));
    }
    const Source& source = found->second;
    dockerfile_ = source.file.empty() ? std::string(source.shipped) : read_file(source.file, mib).value();
    sources_.erase(found);
}

std::string ImageContext::fingerprint() const {
    Strings marks{dockerfile_};
    for (const auto& [name, source] : sources_) {
        marks.push_back(name);
        marks.push_back(source.file.empty() ? stable_hash(source.shipped) : mark_of(source.file));
    }
    return stable_hash(join(marks, "\n"));
}

void ImageContext::write_tar(const fs::path& path) const {
    const TarWriter tar(archive_write_new());
    archive_write_set_format_gnutar(tar.get());
    check_tar(tar, archive_write_open_filename(tar.get(), path.c_str()) == ARCHIVE_OK);
    const auto add_text = [&](const std::string& name, std::string_view text) {
        add_header(tar, name, AE_IFREG | 0644, text.size());
        add_data(tar, text);
    };
    add_text("Dockerfile", dockerfile_);
    for (const auto& [name, source] : sources_) {
        source.file.empty() ? add_text(name, source.shipped) : add_file(tar, name, source.file);
    }
    check_tar(tar, archive_write_close(tar.get()) == ARCHIVE_OK);
}

} // namespace loops::sandbox
