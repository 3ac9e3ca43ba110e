#include "landing/messages.h"

#include "base/secrets.h"
#include "model/inert_text.h"

namespace loops::landing {
namespace {

/// A forge runs no CI for a commit whose message has one of these.
std::string without_ci_switches(std::string text) {
    for (const std::string_view words :
         {"[skip ", "[ci skip", "[no ci", "[actions skip", "[ci-skip", "[skip-ci", "[ci_skip", "[skip_ci"}) {
        for (auto at = lower(text).find(words); at != std::string::npos; at = lower(text).find(words, at)) {
            text.insert(at + 1, " ");
        }
    }
    return text;
}

std::string commit_message(const Task& task, const std::string& subject, const std::string& text) {
    constexpr std::size_t subject_limit = 100;
    const std::string title = one_line(masked(subject), 2000);
    const std::string body(trim(head(masked(printable(text)), 8 * kib)));
    Strings paragraphs{one_line(title, subject_limit)};
    if (title.size() > subject_limit) {
        paragraphs.push_back(title);
    }
    if (!body.empty() && body != title) {
        // To `git am` and to the reader of trailers, such a line ends the message.
        paragraphs.push_back(replace_all('\n' + body, "\n---", "\n ---").substr(1));
    }
    paragraphs.push_back("Loops-Job: " + task.job + "\nLoops-Task: " + task.id +
                         "\nLoops-Role: " + one_line(masked(task.role)));
    return join(paragraphs, "\n\n") + '\n';
}

} // namespace

std::string landing_message(const Task& task) {
    const Task inert = with_inert_words(task);
    const std::string own = without_ci_switches(std::string(trim(inert.report.commit_message)));
    const auto end_of_subject = std::min(own.find('\n'), own.size());
    return own.empty() ? commit_message(inert, inert.title, without_ci_switches(inert.report.summary))
                       : commit_message(inert, own.substr(0, end_of_subject), own.substr(end_of_subject));
}

std::string work_message(const Task& task, const std::string& what) {
    const Task inert = with_inert_words(task);
    return commit_message(inert, inert.title, "Work that has not landed: " + what + '.');
}

} // namespace loops::landing
