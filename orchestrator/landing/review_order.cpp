#include "landing/review_order.h"

#include "checks/paths.h"
#include "landing/mergeable_files.h"

namespace loops::landing {
namespace {

constexpr auto usually_generated =
    names("*.min.js", "*.min.css", "*.js.map", "*.css.map", "*.pb.go", "*.pb.cc", "*.pb.h", "*_pb2.py",
          "*_pb2.pyi", "*_pb2_grpc.py", "*.g.dart", "*.generated.*", "zz_generated*");

/// The last line that speaks of it decides, as in git.
bool is_generated(const std::string& path, const Strings& attribute_lines) {
    bool is_marked = std::ranges::any_of(
        usually_generated, [&](std::string_view pattern) { return path_matches(pattern, path); });
    for (const std::string& line : attribute_lines) {
        if (path_matches(line.substr(0, line.find(' ')), path)) {
            is_marked = !contains_any(line, {"-linguist-generated", "linguist-generated=false"});
        }
    }
    return is_marked;
}

int place_in_review(const ReviewedFile& file) {
    const std::string& path = file.change.path;
    if (file.fold != Fold::none) {
        return 3 + static_cast<int>(file.fold);
    }
    if (checks::is_test_path(path)) {
        return 2;
    }
    const int other = checks::is_prose(path) ? 3 : 1;
    return checks::is_source(path) ? 0 : other;
}

} // namespace

std::vector<ReviewedFile> in_review_order(std::vector<git::Change> changes, std::string_view attributes) {
    Strings lines;
    for (const std::string& line : split(attributes, '\n')) {
        if (contains(line, "linguist-generated") && !trim(line).starts_with('#')) {
            lines.push_back(single_spaced(line));
        }
    }
    std::multimap<int, ReviewedFile> by_place;
    for (git::Change& change : changes) {
        ReviewedFile file{std::move(change)};
        if (file.change.is_binary) {
            file.fold = Fold::binary;
        } else if (!lockfile_command(file.change.path).empty()) {
            file.fold = Fold::lockfile;
        } else if (is_generated(file.change.path, lines)) {
            file.fold = Fold::generated;
        }
        const int place = place_in_review(file);
        by_place.emplace(place, std::move(file));
    }
    std::vector<ReviewedFile> files;
    files.reserve(by_place.size());
    for (auto& [place, file] : by_place) {
        files.push_back(std::move(file));
    }
    return files;
}

} // namespace loops::landing
