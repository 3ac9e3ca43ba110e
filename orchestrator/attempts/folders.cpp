#include "attempts/folders.h"

#include "base/secrets.h"

namespace loops::attempts {

std::vector<AttemptId> attempts_on_disk(const Home& home) {
    std::vector<AttemptId> ids;
    std::error_code never_made;
    for (const fs::path& folder : fs::directory_iterator(home.attempts(), never_made)) {
        ids.emplace_back(folder.filename().string());
    }
    return ids;
}

void keep_unstored_files(const Home& home, const Attempt& attempt) {
    if (const fs::path files = folder_of(home, attempt.id).workspace();
        attempt.unstored && fs::exists(files)) {
        fs::create_directories(home.unstored());
        fs::rename(files, home.unstored() / attempt.id);
    }
}

void remove_folder(const Home& home, const AttemptId& id) { remove_tree(folder_of(home, id).root); }

void remember_secrets_of(const Home& home, const Attempt& attempt) {
    std::ranges::for_each(sandbox::launched_secrets(folder_of(home, attempt.id)), remember_secret);
}

} // namespace loops::attempts
