#include "formats/placeholders.h"

namespace loops::formats {

std::vector<Piece> pieces_of(std::string_view text) {
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    std::vector<Piece> pieces;
    for (std::size_t open = text.find("{{"); open != std::string_view::npos; open = text.find("{{", open)) {
        const std::size_t close = text.find("}}", open);
        const std::string_view name = trim(text.substr(open + 2, close - open - 2));
        if (close == std::string_view::npos || name.empty() ||
            name.find_first_not_of(letters) != std::string_view::npos) {
            ++open;
            continue;
        }
        if (open > 0) {
            pieces.push_back({std::string(text.substr(0, open))});
        }
        pieces.push_back({std::string(name), true});
        text.remove_prefix(close + 2);
        open = 0;
    }
    if (!text.empty() || pieces.empty()) {
        pieces.push_back({std::string(text)});
    }
    return pieces;
}

} // namespace loops::formats
