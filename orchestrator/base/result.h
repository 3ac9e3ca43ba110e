#pragma once

#include "base/enums.h"
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

namespace loops::inline base {

enum class ErrorKind : std::uint8_t {
    failed,      // The operation was tried and did not work.
    bad_input,   // The user's text or request is wrong.
    incomplete,  // The input stops early, and may still be being written.
    unavailable, // Something outside did not answer, so the result is unknown.
    damaged,     // A mirror could not be read, and may have to be repaired.
    refused,     // A model will not answer this request, however often it is sent.
    capped,      // A budget has no room for the call.
    not_found,   // The user named something that does not exist.
    forbidden,   // The request may only be made on the server.
    stale,       // What the request was based on has changed since.
};

/// A failure in words for the user. It is thrown to whoever reports it: a front, or the dispatcher. A
/// function gives a Result instead where its caller decides what the failure means.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& message, ErrorKind kind = ErrorKind::failed)
        : std::runtime_error(message), kind_(kind) {}

    [[nodiscard]] ErrorKind kind() const { return kind_; }
    [[nodiscard]] std::string message() const { return what(); }
    /// Whether the same request may succeed later, with nothing mended.
    [[nodiscard]] bool can_pass() const { return kind_ == ErrorKind::unavailable; }
    /// Whether the user's request is at fault. The command line then exits with 2, and HTTP gives a 4xx.
    [[nodiscard]] bool is_users_fault() const {
        using enum ErrorKind;
        return one_of(kind_, bad_input, incomplete, not_found, forbidden, stale);
    }

private:
    ErrorKind kind_;
};

inline Error bad_input(const std::string& message) { return Error(message, ErrorKind::bad_input); }

/// A value or an Error. Reading the value of a failure throws its Error.
template <typename T> class [[nodiscard]] Result {
public:
    template <typename U = T>
        requires std::is_constructible_v<T, U> && (!std::is_same_v<std::remove_cvref_t<U>, Result>) &&
                 (!std::is_same_v<std::remove_cvref_t<U>, Error>)
    Result(U&& value) : held_(std::in_place_index<0>, std::forward<U>(value)) {}
    Result(Error error) : held_(std::in_place_index<1>, std::move(error)) {}

    explicit operator bool() const { return held_.index() == 0; }
    [[nodiscard]] const Error& error() const { return std::get<1>(held_); }

    T& value() & { return checked(*this); }
    const T& value() const& { return checked(*this); }
    T value() && { return std::move(checked(*this)); }
    T& operator*() { return value(); }
    const T& operator*() const { return value(); }
    T* operator->() { return &value(); }
    const T* operator->() const { return &value(); }
    T value_or(T otherwise) && { return *this ? std::move(value()) : std::move(otherwise); }

private:
    static auto& checked(auto& self) {
        if (!self) {
            throw Error(self.error());
        }
        return std::get<0>(self.held_);
    }

    std::variant<T, Error> held_;
};

template <> class [[nodiscard]] Result<void> {
public:
    Result() = default;
    Result(Error error) : error_(std::move(error)) {}

    explicit operator bool() const { return !error_; }
    [[nodiscard]] const Error& error() const { return error_.value(); }
    void value() const {
        if (error_) {
            throw Error(*error_);
        }
    }

private:
    std::optional<Error> error_;
};

/// Runs `work` and turns whatever it throws into a value.
template <typename Work> auto guarded(const Work& work) -> Result<decltype(work())> {
    try {
        if constexpr (std::is_void_v<decltype(work())>) {
            work();
            return {};
        } else {
            return work();
        }
    } catch (const Error& error) {
        return error;
    } catch (const std::exception& error) {
        return Error(error.what());
    }
}

/// As `guarded`, but a damaged mirror is still thrown, so that the dispatcher repairs it.
auto unless_damaged(const auto& work) {
    auto result = guarded(work);
    if (!result && result.error().kind() == ErrorKind::damaged) {
        throw Error(result.error());
    }
    return result;
}

} // namespace loops::inline base
