#include "trial/survey/steps.h"

#include "checks/paths.h"
#include "trial/survey/borrowed.h"

namespace loops::trial {
namespace {

/// A line of such a script means nothing by itself.
bool has_control_flow(const Strings& lines) {
    return std::ranges::any_of(lines, [](const std::string& line) {
        return contains(line, "<<") || line.ends_with('{') || line.ends_with('(') ||
               std::ranges::count(line, '"') % 2 != 0 || std::ranges::count(line, '\'') % 2 != 0 ||
               one_of(line.substr(0, line.find_first_of(" ;")), "fi", "done", "esac");
    });
}

/// Whether it names a variable that only CI has, or a secret.
bool needs_ci(const std::string& line, Variables env) {
    env.insert({{"HOME", ""}, {"PWD", ""}, {"PATH", ""}});
    return !filled_in(line, env) ||
           checks::has_word(line, {"sudo", "token", "secret", "secrets", "credentials"});
}

void take_packages(Hints& hints, const std::vector<checks::Call>& calls) {
    for (const auto& [words, captured] : calls) {
        if (one_of(words[0], "apt", "apt-get") && has(words, "install")) {
            std::copy_if(std::ranges::find(words, "install") + 1, words.end(),
                         std::back_inserter(hints.packages), is_package_name);
        }
    }
}

/// So that it can run twice, and counts its tests.
std::string fit_for_sandbox(std::string line) {
    if (line == "npm ci" || (line.starts_with("npm ci -") && !contains_any(line, {"&", ";", "|"}))) {
        const std::string options = line.substr(6);
        return replace_all(replace_all(npm_from_lockfile, "npm ci", line), "npm install",
                           "npm install" + options);
    }
    if (one_of(line, "tox", "python -m tox")) {
        return line + " -e py";
    }
    line = replace_all(replace_all(std::move(line), "mkdir -p ", "mkdir "), "mkdir ", "mkdir -p ");
    line = replace_all(std::move(line), "pip install --user ", "pip install ");
    return contains_any(line, {" -v", " -json"}) ? line : replace_all(line, "go test ", "go test -v ");
}

Strings script_lines(std::string_view script) {
    Strings lines;
    for (const std::string& line : checks::logical_lines(script)) {
        const std::string whole = single_spaced(replace_all(line, "\\\n", " "));
        if (!whole.empty() && !whole.starts_with('#')) {
            lines.push_back(whole.substr(0, whole.find(" #")));
        }
    }
    return lines;
}

} // namespace

bool take_step(Hints& hints, std::string_view script, const std::string& folder) {
    const Strings lines = script_lines(script);
    take_packages(hints, checks::calls_in(script));
    if (has_control_flow(lines)) {
        return false;
    }
    Strings lead; // Such as `cd` and `export`, which hold for the rest of the step.
    if (!one_of(folder, "", ".", "./")) {
        lead.push_back("cd " + shell_word(folder.starts_with('.') ? folder : "./" + folder));
    }
    bool took = false;
    for (const std::string& written : lines) {
        const std::string line = replace_all(written, "$(nproc)", "$LOOPS_CPUS");
        Purpose purpose = Purpose::neutral;
        const std::vector<checks::Call> calls = checks::calls_in(line);
        for (const checks::Call& call : calls) {
            purpose = std::max(purpose, purpose_of(call));
        }
        if (calls.empty() || purpose == Purpose::other || contains(line, "||") ||
            needs_ci(replace_all(line, "$LOOPS_CPUS", ""), hints.env)) {
            continue;
        }
        Strings parts = lead;
        parts.push_back(fit_for_sandbox(line));
        if (purpose == Purpose::neutral && line.starts_with("cp ")) {
            hints.setup.push_back(lead.empty() ? line : '(' + join(parts, " && ") + ')');
        } else if (purpose == Purpose::neutral) {
            lead = parts;
        } else {
            const std::string command = join(parts, " && ");
            const bool is_scoped = !lead.empty() || contains(line, "cd ");
            (purpose == Purpose::install ? hints.setup : hints.verify)
                .push_back(is_scoped ? '(' + command + ')' : command);
            if (contains(line, "cd ") && calls.front().words[0] == "cd") {
                lead.push_back(join(calls.front().words, " "));
            }
            took = true;
        }
    }
    return took;
}

bool runs_tests(const Strings& verify) {
    return std::ranges::any_of(checks::calls_in(join(verify, "\n")),
                               [](const checks::Call& call) { return purpose_of(call) == Purpose::test; });
}

} // namespace loops::trial
