#pragma once

#include "base/json.h"
#include "cli/terminal.h"
#include "cli/verbs.h"
#include "views/documents.h"

namespace loops::cli {

/// Prints what a command gave: its document for --json, else through `print`.
void present(const Arguments& arguments, const auto& view, const auto& print) {
    if (arguments.has("--json")) {
        out().json(views::document(view));
    } else {
        print(view);
    }
}

} // namespace loops::cli
