#include "checks/doc_examples.h"

#include "checks/paths.h"
#include "checks/shell_text.h"

namespace loops::checks {
namespace {

/// A prompt begins an example, and a blank line ends it.
std::string python_examples(std::string_view docstring) {
    std::string examples;
    bool is_inside = false;
    for (const std::string& line : split(docstring, '\n')) {
        is_inside = trim(line).starts_with(">>>") || (is_inside && !trim(line).empty());
        examples += is_inside ? std::string(trim(line)) + '\n' : "";
    }
    return examples;
}

std::vector<DocExample> docstrings(std::string_view source) {
    std::vector<DocExample> found;
    std::string owner;
    while (!source.empty()) {
        std::string_view piece = source.substr(0, std::min(source.find('\n'), source.size() - 1) + 1);
        const auto opening = std::min(piece.find(R"(""")"), piece.find("'''"));
        const Strings words = words_in_line(piece.substr(0, 200), "(:");
        if (opening != std::string_view::npos) {
            const auto closing = source.find(piece.substr(opening, 3), opening + 3);
            piece = source.substr(0, closing == std::string_view::npos ? closing : closing + 3);
            const std::string_view inside = piece.substr(opening + 3, closing - opening - 3);
            found.push_back({owner, piece, python_examples(inside)});
        } else if (words.size() > 1 && (words[0] == "def" || words[0] == "class" || words[1] == "def")) {
            owner = words[0] == "async" && words.size() > 2 ? words[2] : words[1];
        }
        source.remove_prefix(piece.size());
    }
    return found;
}

std::vector<DocExample> doc_comments(std::string_view source) {
    std::vector<DocExample> found;
    bool in_comment = false;
    bool in_fence = false;
    while (!source.empty()) {
        const std::string_view line = source.substr(0, std::min(source.find('\n'), source.size() - 1) + 1);
        const std::string_view code = trim(line);
        const bool is_doc = code.starts_with("///") || code.starts_with("//!");
        if (is_doc) {
            DocExample& last = in_comment ? found.back() : found.emplace_back();
            last.text =
                in_comment ? std::string_view(last.text.data(), last.text.size() + line.size()) : line;
            last.owner = code.starts_with("//!") ? "!" : "";
            const bool is_fence = contains(code, "```");
            last.examples += in_fence || is_fence ? std::string(trim(code.substr(3))) + '\n' : "";
            in_fence = in_fence != is_fence;
        } else if (!found.empty() && found.back().owner.empty() && !code.starts_with('#')) {
            found.back().owner = code.substr(0, code.find_first_of("(<{=;"));
        }
        in_comment = is_doc;
        in_fence = in_fence && is_doc;
        source.remove_prefix(line.size());
    }
    return found;
}

} // namespace

std::vector<DocExample> doc_examples(std::string_view path, std::string_view source) {
    return extension_of(path) == "py" ? docstrings(source) : doc_comments(source);
}

std::string with_examples_of(std::string_view path, std::string_view source, std::string_view other) {
    const std::vector<DocExample> own = doc_examples(path, source);
    std::vector<DocExample> theirs = doc_examples(path, other);
    std::vector<const DocExample*> unmatched;
    for (const DocExample& doc : own) {
        const auto same = std::ranges::find_if(theirs, [&](const DocExample& each) {
            return each.owner == doc.owner && each.examples == doc.examples;
        });
        if (same == theirs.end()) {
            unmatched.push_back(&doc);
        } else {
            theirs.erase(same);
        }
    }
    std::string text;
    std::size_t copied = 0;
    for (const DocExample* doc : unmatched) {
        const auto match = std::ranges::find(theirs, doc->owner, &DocExample::owner);
        if (match != theirs.end() && !match->examples.empty()) {
            const auto start = static_cast<std::size_t>(doc->text.data() - source.data());
            text += source.substr(copied, start - copied);
            text += match->text;
            copied = start + doc->text.size();
            theirs.erase(match);
        }
    }
    return text + std::string(source.substr(copied));
}

} // namespace loops::checks
