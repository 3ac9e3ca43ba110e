#include "attempts/logs.h"

#include "attempts/folders.h"
#include "base/secrets.h"
#include "formats/agent_output.h"
#include "sandbox/launch.h"

#include <ranges>
#include <unistd.h>

namespace loops::attempts {
namespace {

constexpr Bytes longest_held_line = 1 * mib;
constexpr Bytes most_searched_of_log = 16 * mib;
constexpr Bytes most_searched_in_all = 128 * mib;

/// A file of the live folder, or else the copy that is kept of it.
Result<Fd> open_record(const Home& home, const Attempt& attempt, const fs::path& live) {
    return open_regular(attempt.is_live() ? live : home.results(attempt) / live.filename(), Links::refuse);
}

/// An attempt that never ran leaves its number, and so its folder among the results, to the next.
bool is_superseded(Store& store, const Attempt& attempt) {
    const auto took_its_place = [&](const Attempt& other) {
        return other.serial > attempt.serial && other.label() == attempt.label();
    };
    return !attempt.has_run() &&
           std::ranges::any_of(store.board().attempts(attempt.job, attempt.task), took_its_place);
}

/// The part of a long line around the match.
std::string excerpt_at(std::string_view line, std::size_t at) {
    const std::size_t lead = 100;
    return at > lead ? "…" + one_line(tail(line, line.size() - at + lead), 500) : one_line(line, 500);
}

} // namespace

LogPiece read_log(Store& store, const Attempt& attempt, const LogRequest& request) {
    const sandbox::Folder folder = folder_of(store.home(), attempt.id);
    const std::array files{folder.setup_log(), folder.stdout_log(), folder.stderr_log()};
    const auto file = open_record(store.home(), attempt, files.at(static_cast<std::size_t>(request.stream)));
    if (!file || is_superseded(store, attempt)) {
        return {.next = request.offset, .done = !attempt.is_live()};
    }
    const auto size = static_cast<Bytes>(std::max<off_t>(lseek(file->get(), 0, SEEK_END), 0));
    const Bytes start = std::min(request.offset, size);
    lseek(file->get(), static_cast<off_t>(start), SEEK_SET);
    std::string text = read_up_to(file->get(), std::min(request.size, size - start));
    const bool done = !attempt.is_live() && start + text.size() >= size;
    const std::size_t lines = text.rfind('\n') + 1;
    if (request.whole_lines && !done && text.size() - lines < std::min(request.size, longest_held_line)) {
        text.resize(lines);
    }
    const Bytes next = start + text.size();
    const Config& config = store.lenient_config();
    const Preset* preset = config.preset_of(config.role(attempt.role));
    if (preset != nullptr && request.stream == LogStream::out && request.form == LogForm::transcript) {
        text = formats::transcript_of(*preset, text);
    }
    return {masked(printable(text)), next, size, done};
}

std::string given_file(const Home& home, const Attempt& attempt, const std::string& name) {
    const auto file = open_record(home, attempt, folder_of(home, attempt.id).task() / name);
    return file ? masked(printable(read_up_to(file->get(), 4 * max_spec_size))) : "";
}

LogMatches search_logs(Store& store, const std::vector<Attempt>& attempts, std::string_view text,
                       std::size_t limit) {
    const std::string wanted = lower(text);
    LogMatches found;
    Bytes searched = 0;
    for (const Attempt& attempt : std::views::reverse(attempts)) {
        for (const LogStream stream : {LogStream::err, LogStream::out, LogStream::setup}) {
            if (searched > most_searched_in_all) {
                found.truncated = true;
                return found;
            }
            const LogPiece log = read_log(store, attempt, {.stream = stream, .size = most_searched_of_log});
            searched += log.next + 4 * kib;
            found.truncated = found.truncated || log.size > most_searched_of_log;
            std::string_view rest = contains(lower(log.text), wanted) ? log.text : std::string_view();
            for (auto number = static_cast<std::size_t>(std::ranges::count(rest, '\n')) + 1; number > 0;
                 --number) {
                const std::size_t start = rest.rfind('\n') + 1;
                const std::string line(rest.substr(start));
                rest = rest.substr(0, start == 0 ? 0 : start - 1);
                const std::size_t at = lower(line).find(wanted);
                if (at == std::string::npos || trim(line).empty()) {
                    continue;
                }
                if (found.matches.size() == limit) {
                    found.truncated = true;
                    return found;
                }
                found.matches.push_back({&attempt, stream, number, excerpt_at(line, at)});
            }
        }
    }
    return found;
}

fs::path live_logs(const Home& home, const Attempt& attempt) { return folder_of(home, attempt.id).run(); }

} // namespace loops::attempts
