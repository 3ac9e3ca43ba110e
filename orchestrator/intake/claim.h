#pragma once

#include "model/home.h"

namespace loops::intake {

/// Where the reason lies beside a rejected spec.
inline fs::path reason_file(const fs::path& rejected) { return rejected.string() + ".error.txt"; }

/// A spec that has left queue/ and is not yet archived: state/intake/<job id>/<its name>. Each step
/// is one rename, so after a crash the spec is in exactly one place. Failures are thrown.
class Claim {
public:
    static Claim take(const Home& home, const fs::path& queued, const JobId& id);
    /// The claims that were never archived. Clears away the folders that hold no spec.
    static std::vector<Claim> unfinished(const Home& home);

    [[nodiscard]] const fs::path& file() const { return file_; }
    [[nodiscard]] JobId id() const { return JobId(file_.parent_path().filename()); }

    /// Records the verdict, which then stands whatever happens to the settings.
    void reject(const std::string& reason) const;
    [[nodiscard]] bool is_rejected() const;

    /// Moves it to queue/rejected/ if it was rejected, else to queue/accepted/.
    void archive(const Home& home) const;

private:
    explicit Claim(fs::path file) : file_(std::move(file)) {}

    [[nodiscard]] fs::path verdict() const { return file_.parent_path() / ".error"; }

    fs::path file_;
};

} // namespace loops::intake
