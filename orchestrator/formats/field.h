#pragma once

// Reads a tree into typed values. A fault is thrown with its line, its key, the cause and the fix.

#include "formats/names.h"
#include "formats/node.h"
#include "model/common.h"

#include <functional>
#include <span>

namespace loops::formats {

/// One of the checks in formats/names.h.
using NameCheck = Result<std::string> (*)(std::string_view);

constexpr Usd max_dollars = 1e9;

/// A value, and the way to it from the top of its file.
class Field {
public:
    explicit Field(const Node& node, std::string path = "") : node_(&node), path_(std::move(path)) {}

    [[nodiscard]] Error fault(const std::string& message) const;
    [[nodiscard]] const Node& node() const { return *node_; }
    /// Null, or text with nothing in it.
    [[nodiscard]] bool is_blank() const;
    /// "off", "none" or false.
    [[nodiscard]] bool is_off() const;

    /// Text, a number or a boolean, exactly as written.
    [[nodiscard]] std::string scalar() const;
    /// Trimmed, and in its usual form if there is a `check`.
    [[nodiscard]] std::string text(NameCheck check = nullptr) const;
    [[nodiscard]] std::string key(NameCheck check) const;
    /// The text of each item that is not blank.
    [[nodiscard]] Strings texts(NameCheck check = nullptr) const;
    [[nodiscard]] std::string shell_command() const;
    [[nodiscard]] bool flag() const;
    [[nodiscard]] double number(double least, double most) const;
    [[nodiscard]] std::int64_t whole(std::int64_t least, std::int64_t most) const;
    [[nodiscard]] int count(int least, int most = 1'000'000'000) const;
    [[nodiscard]] Usd dollars() const { return number(0, max_dollars); }
    [[nodiscard]] Bytes size(Bytes least) const;
    [[nodiscard]] Duration duration(Duration least) const;

    template <NamedEnum E> [[nodiscard]] E choice() const {
        return static_cast<E>(index_among(enum_names(E{})));
    }

    /// The items of a list. Any other value is a list of one.
    [[nodiscard]] std::vector<Field> items() const;
    /// The members of an object. Null has none.
    [[nodiscard]] std::vector<Field> members() const;
    /// The members that are not remarks, such as `_note` or a `_shared` that holds an anchor.
    [[nodiscard]] std::vector<Field> entries() const;

private:
    [[nodiscard]] Error expected(const std::string& what) const;
    [[nodiscard]] std::string passed(std::string_view text, NameCheck check) const;
    [[nodiscard]] std::size_t index_among(std::span<const std::string_view> words) const;

    const Node* node_;
    std::string path_;
};

/// An object with fixed keys, in any letter case. The keys that are asked for are the known ones. A file that
/// has a schema is read through formats/key_table.h instead.
class Keys {
public:
    explicit Keys(const Field& object) : members_(object.members()) {}

    /// The key's value, even a blank one. Null if the key is missing.
    const Field* written(const std::string& key);
    /// Null if it is missing or blank.
    const Field* given(const std::string& key);

    /// The object under `key`. If there is none, this is a null value, which has no members.
    Field section(const std::string& key);

    /// If `key` is given, sets `target` to what `reader`, a method of Field or a function, makes of it.
    template <typename T, typename Reader, typename... Arguments>
    void read(const std::string& key, T& target, Reader reader, const Arguments&... arguments) {
        if (const Field* field = given(key)) {
            target = std::invoke(reader, *field, arguments...);
        }
    }

    template <typename T> void text(const std::string& key, T& target, NameCheck check = nullptr) {
        read(key, target, &Field::text, check);
    }

    template <typename T> void texts(const std::string& key, T& target, NameCheck check = nullptr) {
        read(key, target, &Field::texts, check);
    }

    /// The keys that have been asked for so far.
    [[nodiscard]] const Strings& known() const { return known_; }

    /// Throws on a key that was not asked for, naming the nearest that was.
    void refuse_others() const;

private:
    std::vector<Field> members_;
    Strings known_;
};

/// Runs a reader, and turns its fault into an error that is safe to show. `file` may be "".
template <typename Work> auto checked(const std::string& file, const Work& work) {
    auto result = guarded(work);
    if (!result) {
        const std::string message = (file.empty() ? "" : file + ": ") + result.error().message();
        result = Error(printable(scrub_urls(message)), result.error().kind());
    }
    return result;
}

} // namespace loops::formats
