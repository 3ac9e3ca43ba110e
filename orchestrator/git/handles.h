#pragma once

// libgit2's types and errors. Only this folder's sources include this.

#include "git/index.h"
#include "git/repository.h"

#include <git2.h>

namespace loops::git {

template <auto Free> struct Freer {
    void operator()(auto* handle) const { Free(handle); }
};
template <typename T, auto Free> using Owned = std::unique_ptr<T, Freer<Free>>;

using BlobPtr = Owned<git_blob, git_blob_free>;
using CommitPtr = Owned<git_commit, git_commit_free>;
using DiffPtr = Owned<git_diff, git_diff_free>;
using FiltersPtr = Owned<git_filter_list, git_filter_list_free>;
using IndexPtr = Owned<git_index, git_index_free>;
using PatchPtr = Owned<git_patch, git_patch_free>;
using ReferencePtr = Owned<git_reference, git_reference_free>;
using ReferencesPtr = Owned<git_reference_iterator, git_reference_iterator_free>;
using RepositoryPtr = Owned<git_repository, git_repository_free>;
using SignaturePtr = Owned<git_signature, git_signature_free>;
using TreePtr = Owned<git_tree, git_tree_free>;

struct Repository::Handle : RepositoryPtr {
    /// Those of the latest look-ups by path. libgit2 would read a large one again for each of its files.
    std::map<TreeId, TreePtr> folders;
};
struct Index::Handle : IndexPtr {};

struct Buffer : git_buf {
    Buffer() : git_buf{} {}
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() { git_buf_dispose(this); }

    [[nodiscard]] std::string text() const { return size == 0 ? std::string() : std::string(ptr, size); }
};

/// Sets the library up, once in the process.
void start_library();

/// Throws libgit2's last error if `code` is one.
int check(int code, std::string_view doing);

/// Calls a function whose first argument receives a new handle.
template <typename Ptr> Ptr acquire(std::string_view doing, auto function, auto... arguments) {
    typename Ptr::pointer handle = nullptr;
    check(function(&handle, arguments...), doing);
    return Ptr(handle);
}

inline git_repository* raw(const Repository& repository) { return repository.handle().get(); }

git_oid oid_of(const ObjectId& id);
ObjectId hex(const git_oid& oid);
Entry entry_of(const git_index_entry& entry);
CommitPtr load_commit(const Repository& repository, const CommitId& id);
TreePtr load_tree(const Repository& repository, const TreeId& id);

} // namespace loops::git
