#include "model/thread_text.h"

#include <fmt/core.h>

namespace loops::inline model {

std::string thread_text(const std::vector<Comment>& comments, std::size_t room, std::string_view remark) {
    constexpr std::size_t least_share = 600;
    constexpr std::size_t line_overhead = 100;
    const auto size_with = [&](std::size_t share) {
        std::size_t size = 0;
        for (const Comment& comment : comments) {
            size += std::min(comment.body.size(), share) + line_overhead;
        }
        return size;
    };
    std::size_t share = std::max(room, least_share);
    while (share > least_share && size_with(share) > room) {
        share -= share / 4;
    }

    std::string text;
    for (std::size_t left = comments.size(); left > 0; --left) {
        if (text.size() > room) {
            return fmt::format("- [{}: {}]\n{}", count_of(left, "earlier comment"), remark, text);
        }
        const Comment& comment = comments[left - 1];
        text.insert(0, fmt::format("- {}, {}: {}\n", comment.author, iso_time(comment.at),
                                   abridged(comment.body, share, remark)));
    }
    return text;
}

} // namespace loops::inline model
