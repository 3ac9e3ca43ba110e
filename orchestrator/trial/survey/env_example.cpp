#include "formats/config_parts.h"
#include "trial/survey/borrowed.h"
#include "trial/survey/hints.h"

namespace loops::trial {

Hints read_env_example(const RepoFiles& files) {
    Hints hints{.source = files.first_of({".env.test.example", ".env.example", ".env.sample", ".env.template",
                                          ".env.dist", "example.env", "env.example"})};
    // Line by line, so that one that is not NAME=value loses no other, and each can name an earlier one.
    for (const std::string& line : split(files.text(hints.source), '\n')) {
        for (const auto& [name, value] : guarded([&] { return formats::read_dotenv(line); }).value_or({})) {
            if (!value.empty() && !value.starts_with('<') && !chooses_mode(name)) {
                borrow_variable(hints.env, name, value);
            }
        }
    }
    return hints;
}

} // namespace loops::trial
