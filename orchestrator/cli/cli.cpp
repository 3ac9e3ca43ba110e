#include "cli/cli.h"

#include "cli/parser.h"
#include "cli/terminal.h"

#include <csignal>
#include <sys/stat.h>

namespace loops::cli {
namespace {

Exit run_words(const Strings& words) {
    try {
        const Parsed parsed = parse(words).value();
        if (parsed.verb == nullptr) {
            out().write(parsed.text);
            return Exit::success;
        }
        return parsed.verb->run(parsed.arguments);
    } catch (const ReaderGone&) {
        return Exit::success;
    }
}

} // namespace

int run(const Strings& words) {
    (void)std::signal(SIGPIPE, SIG_IGN);
    // The daemon and the people who steer it may be different users of one group.
    umask(002);
    const auto ended = guarded([&] { return run_words(words); });
    if (ended) {
        return static_cast<int>(*ended);
    }
    err().line({{"loops: ", Tone::bad}, {ended.error().message()}});
    return static_cast<int>(ended.error().is_users_fault() ? Exit::bad_input : Exit::failure);
}

} // namespace loops::cli
