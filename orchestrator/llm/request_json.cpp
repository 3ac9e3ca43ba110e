#include "llm/request_json.h"

#include "base/json.h"
#include "base/text.h"

#define BOOST_DISABLE_ASSERTS // Boost asserts at each byte, which takes a third of the parsing time.
#include <boost/json/src.hpp>
#include <fmt/core.h>
#include <span>

namespace loops::llm {
namespace {

constexpr std::size_t max_request_depth = 128;
constexpr std::size_t max_request_values = 500'000;
constexpr std::size_t max_object_members = 1000;

/// Makes our kind of document from the events of Boost's parser, which scans strings in blocks.
class DocumentBuilder {
public:
    using Code = boost::system::error_code;
    using Text = boost::json::string_view;

    static constexpr std::size_t max_array_size = SIZE_MAX;
    static constexpr std::size_t max_object_size = SIZE_MAX;
    static constexpr std::size_t max_key_size = SIZE_MAX;
    static constexpr std::size_t max_string_size = SIZE_MAX;

    Json take() { return std::move(values_.back()); }

    bool on_array_end(std::size_t size, Code& /*error*/) {
        const auto items = std::span(values_).last(size);
        Json array = Json::array_t(std::move_iterator(items.begin()), std::move_iterator(items.end()));
        values_.resize(values_.size() - size);
        return add(std::move(array));
    }

    /// An object is made at its full size, because one that grows copies all that is in it.
    bool on_object_end(std::size_t size, Code& /*error*/) {
        if (size > max_object_members) {
            throw bad_input(
                fmt::format("the request has an object with over {} members", max_object_members));
        }
        Json::object_t members;
        members.reserve(size);
        for (std::size_t left = size; left > 0; --left) {
            if (!members.emplace(keys_[keys_.size() - left], std::move(values_[values_.size() - left]))
                     .second) {
                throw bad_input("the request has the same key twice in one object");
            }
        }
        keys_.resize(keys_.size() - size);
        values_.resize(values_.size() - size);
        return add(std::move(members));
    }

    bool on_key_part(Text part, std::size_t /*size*/, Code& /*error*/) { return gather(part); }
    bool on_string_part(Text part, std::size_t /*size*/, Code& /*error*/) { return gather(part); }
    bool on_number_part(Text part, Code& /*error*/) { return gather(part); }

    bool on_key(Text last, std::size_t /*size*/, Code& /*error*/) {
        keys_.push_back(whole(last));
        return true;
    }

    bool on_string(Text last, std::size_t /*size*/, Code& /*error*/) { return add(whole(last)); }
    bool on_bool(bool value, Code& /*error*/) { return add(value); }
    bool on_null(Code& /*error*/) { return add(nullptr); }

    bool on_int64(std::int64_t /*value*/, Text last, Code& /*error*/) { return add_number(last); }
    bool on_uint64(std::uint64_t /*value*/, Text last, Code& /*error*/) { return add_number(last); }
    bool on_double(double /*value*/, Text last, Code& /*error*/) { return add_number(last); }

    static bool on_object_begin(Code& /*error*/) { return true; }
    static bool on_array_begin(Code& /*error*/) { return true; }
    static bool on_document_begin(Code& /*error*/) { return true; }
    static bool on_document_end(Code& /*error*/) { return true; }
    static bool on_comment_part(Text /*part*/, Code& /*error*/) { return false; }
    static bool on_comment(Text /*last*/, Code& /*error*/) { return false; }

private:
    bool gather(Text part) {
        parts_.append(part.data(), part.size());
        return true;
    }

    std::string whole(Text last) {
        gather(last);
        return std::exchange(parts_, {});
    }

    bool add(Json value) {
        if (++count_ > max_request_values) {
            throw bad_input(fmt::format("the request has over {} values", max_request_values));
        }
        values_.push_back(std::move(value));
        return true;
    }

    /// Boost rounds fractions loosely, and an edited request must carry the agent's own numbers.
    bool add_number(Text last) { return add(parse_json(whole(last)).value()); }

    // What has been read of the arrays and objects that are still open.
    std::vector<Json> values_;
    Strings keys_;
    std::string parts_;
    std::size_t count_ = 0;
};

} // namespace

Json parse_request(std::string_view text) {
    boost::json::basic_parser<DocumentBuilder> parser(
        boost::json::parse_options{.max_depth = max_request_depth});
    boost::system::error_code error;
    const std::size_t taken = parser.write_some(false, text.data(), text.size(), error);
    if (error || taken < text.size()) {
        throw bad_input(fmt::format("the request is not valid JSON: {} at byte {}",
                                    error ? error.message() : "more text follows", taken));
    }
    return parser.handler().take();
}

} // namespace loops::llm
