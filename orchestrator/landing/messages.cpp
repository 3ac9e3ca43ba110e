#include "landing/messages.h"

#include "base/secrets.h"
#include "model/inert_text.h"

namespace loops::landing {
namespace {

std::string commit_message(const Task& task, const std::string& text) {
    constexpr std::size_t subject_limit = 100;
    const std::string title = one_line(masked(task.title), 2000);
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
    return commit_message(inert, inert.report.summary);
}

std::string work_message(const Task& task, const std::string& what) {
    return commit_message(with_inert_words(task), "Work that has not landed: " + what + '.');
}

} // namespace loops::landing
