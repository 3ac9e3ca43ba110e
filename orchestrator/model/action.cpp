#include "model/action.h"

#include "base/text.h"

#include <fmt/core.h>

namespace loops::inline model {

std::string Action::command() const {
    switch (kind) {
    case ActionKind::none: return "";
    case ActionKind::answer: return fmt::format("loops unblock {} -m \"...\"", card);
    case ActionKind::fix_verify: return fmt::format("loops retry {} --fix-verify", card);
    case ActionKind::token_budget: return fmt::format("loops budget {} {} --tokens", card, value);
    case ActionKind::allow: return fmt::format("loops allow {} --job {}", shell_word(value), card);
    case ActionKind::assign: return fmt::format("loops assign {} ROLE", card);
    case ActionKind::reassign: return fmt::format("loops assign {0} ROLE && loops retry {0}", card);
    default: return std::string(trim(fmt::format("loops {} {} {}", name_of(kind), card, value)));
    }
}

} // namespace loops::inline model
