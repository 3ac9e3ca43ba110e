#include "formats/field.h"

#include <charconv>
#include <cmath>
#include <fmt/core.h>

namespace loops::formats {
namespace {

std::string shown(std::string_view text) { return one_line(scrub_urls(head(text, 8 * kib)), 60); }

std::string described(const Node& node) {
    switch (node.kind) {
    case Node::Kind::null: return "nothing";
    case Node::Kind::list: return "a list";
    case Node::Kind::object: return "an object of keys and values";
    case Node::Kind::text: return '"' + shown(node.text) + '"';
    default: return shown(node.text);
    }
}

/// JSON has no comments, so people write them as keys.
bool is_remark(std::string_view key) {
    return key == "$schema" || key.starts_with('_') || key.starts_with("//");
}

} // namespace

Error Field::fault(const std::string& message) const {
    Strings words = split(path_.empty() ? message : path_ + ": " + message, ' ');
    for (std::string& word : words) {
        // A webhook's URL is a secret, also where it was typed in the wrong place.
        if (lower(path_).starts_with("notify") && contains(word, "/") && !word.ends_with("://")) {
            word = "[a URL]";
        }
    }
    return fault_at(node_->line, join(words, " "));
}

Error Field::expected(const std::string& what) const {
    return fault(fmt::format("expected {}, but found {}", what, described(*node_)));
}

bool Field::is_blank() const {
    return node_->kind == Node::Kind::null || (node_->kind == Node::Kind::text && trim(node_->text).empty());
}

bool Field::is_off() const { return one_of(lower(trim(node_->text)), "off", "none", "false"); }

std::string Field::scalar() const {
    if (one_of(node_->kind, Node::Kind::list, Node::Kind::object)) {
        throw expected("text in quotes");
    }
    if (node_->text.find('\0') != std::string::npos) {
        throw fault("the text holds a NUL character; remove it");
    }
    return node_->text;
}

std::string Field::passed(std::string_view text, NameCheck check) const {
    const auto name = check == nullptr ? Result<std::string>(text) : check(text);
    if (!name) {
        throw fault(name.error().message());
    }
    return *name;
}

std::string Field::text(NameCheck check) const {
    if (one_of(node_->kind, Node::Kind::boolean, Node::Kind::number)) {
        throw expected("text in quotes");
    }
    return passed(trim(replace_all(scalar(), "\r\n", "\n")), check);
}

std::string Field::key(NameCheck check) const { return passed(trim(node_->key), check); }

Strings Field::texts(NameCheck check) const {
    Strings found;
    for (const Field& item : items()) {
        if (!item.is_blank()) {
            found.push_back(item.text(check));
        }
    }
    return found;
}

std::string Field::shell_command() const {
    if (node_->kind == Node::Kind::list) {
        throw fault("expected one shell command, but found a list; join the commands with &&");
    }
    if (contains(trim(node_->text), "\u00A0")) {
        throw fault("the command holds a no-break space, which a shell takes for a letter; retype it");
    }
    return text();
}

bool Field::flag() const {
    const std::string word = lower(trim(node_->text));
    if (!one_of(word, "true", "yes", "on", "false", "no", "off")) {
        throw expected("true or false");
    }
    return one_of(word, "true", "yes", "on");
}

double Field::number(double least, double most) const {
    const std::string digits = replace_all(std::string(trim(node_->text)), "_", "");
    const char* const last = digits.data() + digits.size();
    double value = 0;
    const auto [end, error] = std::from_chars(digits.data(), last, value);
    if (error != std::errc{} || end != last) {
        throw expected("a plain number, with no unit or comma");
    }
    if (std::isnan(value) || value < least || value > most) {
        throw expected(fmt::format("a number from {} to {}", least, most));
    }
    return value;
}

std::int64_t Field::whole(std::int64_t least, std::int64_t most) const {
    const double value = number(static_cast<double>(least), static_cast<double>(most));
    if (value != std::floor(value)) {
        throw expected("a whole number");
    }
    return static_cast<std::int64_t>(value);
}

int Field::count(int least, int most) const { return static_cast<int>(whole(least, most)); }

Bytes Field::size(Bytes least) const {
    const auto bytes = trim(node_->text) == "0" ? Bytes{0} : parse_size(head(node_->text, 100));
    if (!bytes || *bytes < least) {
        throw expected(bytes ? "at least " + size_text(least)
                             : "a size with its unit, like 512m or 2g, of up to 4.5t");
    }
    return *bytes;
}

Duration Field::duration(Duration least) const {
    const auto time = parse_duration(head(node_->text, 100));
    if (!time || *time < least) {
        throw expected(time ? "at least " + duration_text(least)
                            : "a time with its unit, like 30s, 10m or 2h");
    }
    return *time;
}

std::size_t Field::index_among(std::span<const std::string_view> words) const {
    const std::string word = replace_all(replace_all(lower(trim(node_->text)), "-", "_"), " ", "_");
    const auto found = std::ranges::find(words, word);
    if (found == words.end()) {
        throw expected("one of " + join(Strings(words.begin(), words.end()), ", "));
    }
    return static_cast<std::size_t>(found - words.begin());
}

std::vector<Field> Field::items() const {
    if (node_->kind != Node::Kind::list) {
        return {*this};
    }
    std::vector<Field> found;
    found.reserve(node_->items.size());
    for (const Node& item : node_->items) {
        found.emplace_back(item, fmt::format("{}[{}]", path_, found.size()));
    }
    return found;
}

std::vector<Field> Field::members() const {
    if (!one_of(node_->kind, Node::Kind::object, Node::Kind::null)) {
        throw expected("an object of keys and values");
    }
    std::vector<Field> found;
    found.reserve(node_->items.size());
    for (const Node& item : node_->items) {
        found.emplace_back(item, (path_.empty() ? "" : path_ + '.') + shown(item.key));
    }
    return found;
}

std::vector<Field> Field::entries() const {
    std::vector<Field> found = members();
    std::erase_if(found, [](const Field& member) { return is_remark(member.node().key); });
    return found;
}

const Field* Keys::written(const std::string& key) {
    if (!has(known_, key)) {
        known_.push_back(key);
    }
    const Field* found = nullptr;
    for (const Field& member : members_) {
        if (const auto name = trim(member.node().key); name.size() != key.size() || lower(name) != key) {
            continue;
        }
        if (found != nullptr) {
            throw member.fault(
                fmt::format("this key is already given on line {}; keep one of them", found->node().line));
        }
        found = &member;
    }
    return found;
}

const Field* Keys::given(const std::string& key) {
    const Field* field = written(key);
    return field == nullptr || field->is_blank() ? nullptr : field;
}

Field Keys::section(const std::string& key) {
    static const Node nothing;
    const Field* field = given(key);
    return field == nullptr ? Field(nothing) : *field;
}

void Keys::refuse_others() const {
    for (const Field& member : members_) {
        const std::string key = lower(trim(member.node().key));
        if (!has(known_, key) && !is_remark(key)) {
            const std::string meant = nearest(key, known_);
            throw member.fault(meant.empty() ? "unknown key; the keys here are " + join(known_, ", ")
                                             : "unknown key; did you mean \"" + meant + "\"?");
        }
    }
}

} // namespace loops::formats
