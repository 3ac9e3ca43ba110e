#include "cli/verbs.h"

namespace loops::cli {

const std::vector<Parameter>& common_parameters() {
    static const std::vector<Parameter> parameters{
        {"--home", Takes::value, "The home; else $LOOPS_HOME, this folder, or /var/lib/agent-loops", "DIR"},
        {"--json", Takes::nothing, "Print JSON"},
    };
    return parameters;
}

const std::vector<Verb>& verbs() {
    static const std::vector<Verb> table = [] {
        std::vector<Verb> all;
        const auto add = [&](const char* group, std::vector<Verb> members) {
            for (Verb& verb : members) {
                verb.group = group;
                all.push_back(std::move(verb));
            }
        };
        add("Set up", setup_verbs());
        add("Hand over work", work_verbs());
        add("Read", read_verbs());
        add("Read", settings_verbs());
        add("Steer", steer_verbs());
        add("Work interactively", session_verbs());
        add("Look after", upkeep_verbs());
        add("Reference", reference_verbs());
        return all;
    }();
    return table;
}

} // namespace loops::cli
