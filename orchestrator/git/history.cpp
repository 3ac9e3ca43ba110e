#include "git/history.h"

#include "git/repository.h"

namespace loops::git {

Strings recent_subjects(const fs::path& mirror, const CommitId& commit) {
    constexpr std::size_t wanted = 8;
    const Repository repository(mirror);
    Strings subjects;
    CommitId next = commit;
    for (std::size_t read = 0; !next.empty() && subjects.size() < wanted && read < 5 * wanted; ++read) {
        const Commit each = repository.commit(next);
        if (each.parents.size() == 1 && !contains(each.message, "\nLoops-Job: ")) {
            subjects.push_back(one_line(each.message.substr(0, each.message.find('\n')), 100));
        }
        // Behind a merge, the second parent has the commits that people wrote.
        next = each.parents.empty() ? CommitId() : each.parents.back();
    }
    return subjects;
}

} // namespace loops::git
