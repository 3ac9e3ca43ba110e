#include "intake/attachments.h"

#include "base/secrets.h"

#include <fmt/core.h>

namespace loops::intake {
namespace {

constexpr std::size_t most_attachments = 20;
constexpr Bytes max_attachment_size = 10 * mib;

Attachment read_attachment(const fs::path& folder, const fs::path& path, Reach reach) {
    const std::string name = path.filename();
    if (reach == Reach::only_inside && !one_of(path.string(), name, "./" + name)) {
        throw bad_input(
            "a spec in queue/ can attach only files that lie beside it; use `loops submit` for others");
    }
    if (!fs::exists(fs::symlink_status(folder / path))) {
        throw Error("there is no such file in " + (folder / path).parent_path().string(),
                    ErrorKind::incomplete);
    }
    auto content = read_file(folder / path, max_attachment_size,
                             reach == Reach::any_file ? Links::follow : Links::refuse);
    if (!content) {
        throw bad_input(content.error().message());
    }
    if (const auto secret = secret_in(name + '\n' + *content)) {
        throw bad_input("it holds " + *secret);
    }
    return {name, std::move(*content)};
}

} // namespace

Result<Spec> with_attachments(Spec spec, const fs::path& folder, Reach reach) {
    if (spec.attachment_paths.size() > most_attachments) {
        return bad_input(fmt::format("attachments: {} files are more than the limit of {}",
                                     spec.attachment_paths.size(), most_attachments));
    }
    for (const std::string& path : spec.attachment_paths) {
        auto attachment = guarded([&] { return read_attachment(folder, path, reach); });
        if (attachment && std::ranges::count(spec.attachments, attachment->name, &Attachment::name) > 0) {
            attachment = bad_input("another attachment has the same name");
        }
        if (!attachment) {
            return Error(
                masked(fmt::format("attachments: {}: {}", one_line(path), attachment.error().message())),
                attachment.error().kind());
        }
        spec.attachments.push_back(std::move(*attachment));
    }
    return spec;
}

void archive_attachments(const Home& home, const JobId& job, const Strings& paths) {
    for (const fs::path path : paths) {
        std::error_code taken_already; // Two specs may share a file.
        fs::rename(home.queue() / path, home.queue() / "accepted" / (job + '-' + path.filename().string()),
                   taken_already);
    }
}

} // namespace loops::intake
