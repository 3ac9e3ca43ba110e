#include "intake/claim.h"

#include "base/encoding.h"
#include "base/secrets.h"
#include "formats/names.h"

#include <unistd.h>

namespace loops::intake {
namespace {

fs::path claims_folder(const Home& home) { return home.state() / "intake"; }

/// The spec's text without the tokens in its URLs, if it has any.
std::optional<std::string> scrubbed_spec(const fs::path& file) {
    const auto bytes = read_file(file, 4 * max_spec_size, Links::refuse);
    const auto text = bytes ? decoded_text(*bytes) : bytes;
    if (!text) {
        return std::nullopt;
    }
    std::string clean = formats::scrub_urls(*text);
    return clean == *text ? std::nullopt : std::optional(std::move(clean));
}

/// The file's own name, or one with the id in it if that is taken or leaves no room for ".error.txt".
fs::path archive_path(const fs::path& folder, const fs::path& file, const JobId& id) {
    const std::size_t longest = 230;
    const std::string stem = file.stem();
    if (stem.size() <= longest && !fs::exists(fs::symlink_status(folder / file.filename()))) {
        return folder / file.filename();
    }
    return folder / (std::string(head(stem, longest)) + '.' + id + file.extension().string());
}

} // namespace

Claim Claim::take(const Home& home, const fs::path& queued, const JobId& id) {
    const fs::path folder = claims_folder(home) / id;
    fs::create_directories(folder);
    // Whoever dropped it may not have synced it. A file that cannot be opened is rejected later.
    if (const auto spec = open_regular(queued, Links::refuse); spec && fsync(spec->get()) != 0) {
        throw system_failure("cannot sync " + queued.string());
    }
    fs::rename(queued, folder / queued.filename());
    // Were the rename lost in a power cut and the job kept, the spec would run twice.
    sync_folder(folder);
    return Claim(folder / queued.filename());
}

std::vector<Claim> Claim::unfinished(const Home& home) {
    std::vector<Claim> claims;
    std::error_code ignored;
    for (const fs::path& folder : fs::directory_iterator(claims_folder(home), ignored)) {
        std::error_code unreadable;
        const std::size_t before = claims.size();
        for (const fs::path& file : fs::directory_iterator(folder, unreadable)) {
            if (!file.filename().string().starts_with('.')) {
                claims.push_back(Claim(file));
            }
        }
        if (claims.size() == before && !unreadable) {
            fs::remove_all(folder, ignored);
        }
    }
    return claims;
}

void Claim::reject(const std::string& reason) const {
    const std::string note =
        scrubbed_spec(file_)
            ? "The credentials in its URLs were removed from this copy; put them back to use it.\n"
            : "";
    write_file(verdict(), masked(printable(formats::scrub_urls(reason))) + '\n' + note, Durability::synced);
}

bool Claim::is_rejected() const { return fs::exists(verdict()); }

void Claim::archive(const Home& home) const {
    if (const auto clean = scrubbed_spec(file_)) {
        write_file(file_, *clean, Durability::synced);
    }
    const fs::path folder = home.queue() / (is_rejected() ? "rejected" : "accepted");
    fs::create_directories(folder);
    const fs::path place = archive_path(folder, file_, id());
    if (is_rejected()) {
        // The reason is written first, so that whoever sees the rejected spec also finds it.
        write_file(reason_file(place), read_file(verdict()).value(), Durability::synced);
    }
    fs::rename(file_, place);
    remove_tree(file_.parent_path());
}

} // namespace loops::intake
