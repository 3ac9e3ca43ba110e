#include "guest/agent/own_check.h"

#include "sandbox/ignored_files.h"

namespace loops::guest::agent {
namespace {

constexpr Bytes most_copied = 256 * mib; // The copies count against the sandbox's disk.

} // namespace

OwnCheck::OwnCheck(const Assignment& given) : given_(given) {
    if (!given.run_folder.empty() && !given.verify.empty()) {
        at_start_ = sandbox::stamps_of(given.workspace);
    }
}

void OwnCheck::begin() {
    if (given_.run_folder.empty()) {
        return;
    }
    const sandbox::Stamps stamps = sandbox::stamps_of(given_.workspace);
    sandbox::IgnoredFiles ignored(given_.workspace);
    const auto index = read_file(given_.workspace / ".git/index");
    // Each path in an index ends in NUL. A false match only costs a copy.
    const auto is_staged = [&](const std::string& path) { return index && contains(*index, path + '\0'); };
    sandbox::OwnFiles own;
    Bytes copied = 0;
    for (const auto& [path, stamp] : stamps) {
        const auto before = at_start_.find(path);
        if (before != at_start_.end() && before->second == stamp) {
            continue;
        }
        // Ignored files get no copy: build output is large, and seldom lands.
        std::error_code no_size;
        const Bytes size = fs::file_size(given_.workspace / path, no_size);
        const Bytes total = copied + (no_size ? 0 : size);
        own[path] = total <= most_copied && (!ignored.has(path) || is_staged(path));
        copied = own[path] ? total : copied;
    }
    running_ = true;
    sandbox::begin_by_products(given_.run_folder, given_.workspace, stamps, own);
}

void OwnCheck::end() {
    if (running_) {
        sandbox::end_by_products(given_.run_folder, given_.workspace);
        running_ = false;
    }
}

} // namespace loops::guest::agent
