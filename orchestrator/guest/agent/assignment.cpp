#include "guest/agent/assignment.h"

#include "base/json.h"

#include <charconv>
#include <ctime>

namespace loops::guest::agent {
namespace {

/// Reads variables, and throws at one that is wrong. An empty one counts as not set.
struct EnvironmentReader {
    const Environment& env;

    [[nodiscard]] std::string text(const std::string& name) const {
        const auto found = env.find(name);
        return found == env.end() ? "" : found->second;
    }

    [[nodiscard]] std::string required(const std::string& name) const {
        if (text(name).empty()) {
            throw bad_input(name + " is not set");
        }
        return text(name);
    }

    template <NamedEnum E> void read(const std::string& name, E& value) const {
        if (const auto named = enum_named<E>(text(name))) {
            value = *named;
        } else if (!text(name).empty()) {
            throw bad_input(name + " has the unknown value " + text(name));
        }
    }

    void read(const std::string& name, int& count) const {
        const std::string digits = text(name);
        const char* end = digits.data() + digits.size();
        const auto [stop, error] = std::from_chars(digits.data(), end, count);
        if (!digits.empty() && (error != std::errc{} || stop != end || count <= 0)) {
            throw bad_input(name + " must be a positive whole number, not " + digits);
        }
    }
};

std::optional<Time> time_in(const std::string& stamp) {
    std::tm parts{};
    if (strptime(stamp.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) == nullptr) {
        return std::nullopt;
    }
    return Time(std::chrono::seconds(timegm(&parts)));
}

} // namespace

std::string screening_url_in(const Environment& env) {
    const EnvironmentReader variables{env};
    const bool is_on = !variables.text("LOOPS_SAFE_MODE").empty();
    return is_on ? variables.required("ANTHROPIC_BASE_URL") + "/safe-mode/command" : "";
}

Assignment read_assignment(const Environment& env, const fs::path& workspace, std::string prompt) {
    if (trim(prompt).empty()) {
        throw bad_input("there is no prompt on stdin");
    }
    const EnvironmentReader variables{env};
    Assignment given{.prompt = std::move(prompt), .workspace = workspace};
    given.task_folder = variables.required("LOOPS_TASK_DIR");
    given.result_file = variables.required("LOOPS_RESULT");
    given.run_folder = variables.text("LOOPS_RUN_DIR");

    given.verify = trim(variables.text("LOOPS_VERIFY"));
    variables.read("LOOPS_ROLE_KIND", given.kind);
    variables.read("LOOPS_QUESTIONS", given.questions);
    Provider settings;
    variables.read("LOOPS_FORMAT", settings.format);
    variables.read("LOOPS_EFFORT", settings.effort);
    variables.read("LOOPS_CONTEXT_WINDOW", settings.context_window);
    variables.read("LOOPS_MAX_OUTPUT", settings.max_output);
    given.model = llm::chat_model(settings, variables.required("LOOPS_MODEL"));
    given.model.needs_cache_marks = !variables.text("LOOPS_CACHE_MARKS").empty();
    const std::string provider = settings.format == Format::messages ? "ANTHROPIC" : "OPENAI";
    given.base_url = variables.required(provider + "_BASE_URL");
    given.token = variables.text(provider + "_API_KEY");
    given.screening_url = screening_url_in(env);
    given.deadline = time_in(variables.text("LOOPS_DEADLINE"));

    const auto text = read_file(given.task_folder / "context.json");
    const Json context = text ? parse_json(*text).value() : Json();
    given.guards_checks = member(member(context, "checks"), "guarded") == true;
    for (const Json& role : member(context, "roles")) {
        given.roles.push_back(text_member(role, "name"));
    }
    for (const Json& file : member(member(context, "task"), "files")) {
        given.files.push_back(file.get<std::string>());
    }
    return given;
}

} // namespace loops::guest::agent
