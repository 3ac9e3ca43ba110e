#pragma once

#include "trial/candidates.h"

namespace loops::trial {

using FileTexts = std::map<std::string, std::string>;

inline RepoFiles repo_of(const FileTexts& texts) {
    const Strings paths = keys_of(texts);
    return {{paths.begin(), paths.end()}, [texts](const std::string& path) { return texts.at(path); }};
}

} // namespace loops::trial
