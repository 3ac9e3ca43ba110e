#include "formats/node.h"

#include <map>
#include <set>
#include <sstream>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

namespace loops::formats {
namespace {

/// Puts the keys of `<<: *one` or `<<: [*one, *other]` among the object's own. The first to give a key wins,
/// beginning with the object.
void merge_keys(Node& object) {
    const auto merge = std::ranges::find(object.items, "<<", &Node::key);
    if (merge == object.items.end()) {
        return;
    }
    const int line = merge->line;
    std::vector<Node> sources =
        merge->kind == Node::Kind::list ? std::move(merge->items) : std::vector{std::move(*merge)};
    object.items.erase(merge);
    std::set<std::string> given;
    for (const Node& item : object.items) {
        given.insert(item.key);
    }
    for (Node& source : sources) {
        if (source.kind != Node::Kind::object) {
            throw fault_at(
                line,
                "<< merges keys; write <<: *name or <<: [*one, *other], where each names a set of keys");
        }
        for (Node& item : source.items) {
            if (given.insert(item.key).second) {
                object.items.push_back(std::move(item));
            }
        }
    }
}

/// yaml-cpp lets a quote that is never closed swallow the rest of the file. Each text is given a last
/// line, a comment, which can then only turn up inside such a value.
constexpr std::string_view yaml_end_mark = "# the end of the file\x7f";

class YamlEvents : public YAML::EventHandler {
public:
    YamlEvents(std::string_view source, Hashes hashes) : source_(source), hashes_(hashes) {}

    void OnDocumentStart(const YAML::Mark&) override {}
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        copy({.line = mark.line + 1}, anchor);
    }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        if (!anchored_.contains(anchor)) {
            throw fault_at(mark.line + 1, "this alias stands inside the value that it names");
        }
        copy(anchored_.at(anchor), YAML::NullAnchor);
    }

    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& text) override {
        const int line = mark.line + 1;
        const std::string_view written = after_anchor(mark);
        if (contains(text, yaml_end_mark)) {
            throw fault_at(line, "the quote that opens here is never closed");
        }
        // In `verify: ! grep TODO *` the mark would be dropped as a tag, which turns the check around.
        if (written.starts_with('!') && !written.starts_with("!!")) {
            throw fault_at(line, "YAML drops a ! at the start of a value; put the value in quotes");
        }
        if (hashes_ == Hashes::strict && tag == "?" && written.starts_with(text + " #") &&
            !trim(written.substr(text.size() + 2, 1)).empty()) {
            throw fault_at(line,
                           "YAML would cut this value at the #; put the value in quotes, or a space after "
                           "the # of a comment");
        }
        if (tag == "?" && text.starts_with("“") && text.ends_with("”")) {
            throw fault_at(line, "YAML does not take curly (smart) quotes; use straight ones: \"");
        }
        copy({.kind = Node::Kind::text, .line = line, .text = text}, anchor);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value) override {
        open({.kind = Node::Kind::list, .line = mark.line + 1}, anchor);
    }

    void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value) override {
        open({.kind = Node::Kind::object, .line = mark.line + 1}, anchor);
    }

    void OnSequenceEnd() override { OnMapEnd(); }

    void OnMapEnd() override {
        Node container = tree_.close();
        merge_keys(container);
        place(std::move(container), open_anchors_.back());
        open_anchors_.pop_back();
    }

    Node finish() { return tree_.finish(); }

private:
    /// The source from a value on, without its `&anchor`.
    [[nodiscard]] std::string_view after_anchor(const YAML::Mark& mark) const {
        const std::string_view blanks = " \t\r\n";
        auto start = static_cast<std::size_t>(mark.pos);
        if (start < source_.size() && source_[start] == '&') {
            start = source_.find_first_not_of(blanks, source_.find_first_of(blanks, start));
        }
        return source_.substr(std::min(start, source_.size()));
    }

    void open(Node container, YAML::anchor_t anchor) {
        tree_.open(std::move(container));
        open_anchors_.push_back(anchor);
    }

    void copy(const Node& value, YAML::anchor_t anchor) {
        tree_.count(value);
        place(value, anchor);
    }

    void place(Node value, YAML::anchor_t anchor) {
        if (anchor != YAML::NullAnchor) {
            tree_.count(value);
            anchored_[anchor] = value;
        }
        if (!tree_.wants_key()) {
            tree_.add(std::move(value));
        } else if (value.kind == Node::Kind::text) {
            tree_.set_key(std::move(value.text), value.line);
        } else {
            throw fault_at(value.line, "a key must be text; put a value that holds { or [ in double quotes");
        }
    }

    std::string_view source_;
    Hashes hashes_;
    TreeBuilder tree_;
    std::vector<YAML::anchor_t> open_anchors_;
    std::map<YAML::anchor_t, Node> anchored_;
};

std::string yaml_advice(std::string_view line, std::string_view text) {
    if (contains(line.substr(0, line.find_first_not_of(" \t")), "\t")) {
        return "indent with spaces, not tabs";
    }
    if (const auto at = text.find("\u00A0"); at != std::string_view::npos) {
        return "line " + std::to_string(line_at(text, at)) + " has a no-break space; use an ordinary one";
    }
    return "check the indentation and brackets, and put quotes around a value that holds \": \" or begins "
           "with *, & or @";
}

Error yaml_fault(const YAML::Exception& error, std::string_view text) {
    const Strings lines = split(text, '\n');
    const int line = std::clamp(error.mark.line + 1, 1, std::max(1, static_cast<int>(lines.size())));
    const std::string_view source = lines.empty() ? "" : std::string_view(lines[line - 1]);
    return fault_at(line,
                    "this is not valid YAML (" + one_line(error.msg) + "); " + yaml_advice(source, text));
}

} // namespace

Node yaml_tree(std::string_view text, Hashes hashes) {
    const std::string source = source_text(text);
    std::istringstream input(source + (source.ends_with('\n') ? "" : "\n") + std::string(yaml_end_mark) +
                             '\n');
    try {
        YAML::Parser parser(input);
        YamlEvents first(source, hashes);
        YamlEvents second(source, hashes);
        parser.HandleNextDocument(first);
        parser.HandleNextDocument(second);
        if (const Node extra = second.finish(); extra.kind != Node::Kind::null) {
            throw fault_at(extra.line, "a second YAML document begins here; check the indentation, or remove "
                                       "the --- above it");
        }
        return first.finish();
    } catch (const YAML::Exception& error) {
        throw yaml_fault(error, source);
    }
}

} // namespace loops::formats
