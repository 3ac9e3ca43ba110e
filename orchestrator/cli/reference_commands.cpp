// What the program prints for other programs: its commands for man and shells, and schemas for editors.

#include "base/enums.h"
#include "base/result.h"
#include "cli/help.h"
#include "cli/pager.h"
#include "cli/parser.h"
#include "cli/terminal.h"
#include "formats/schema.h"

#include <fmt/core.h>

namespace loops::cli {
namespace {

constexpr std::string_view manual_opening = R"(.TH LOOPS 1 "" "Agent Loops )" LOOPS_VERSION R"("
.SH NAME
loops \- run coding agents in sandboxes, and land their verified work on a branch
.SH SYNOPSIS
.B loops
.I COMMAND
.RI [ options ]
.SH DESCRIPTION
A job is a JSON spec, dropped into a home's
.I queue/
or given to
.BR "loops submit" .
The daemon runs its tasks in sandboxes, merges and verifies their work, and pushes one branch.
The other commands read and steer the board, whether or not the daemon runs.
)";

constexpr std::string_view manual_closing = R"(.SH EXIT STATUS
0 for success, 1 for failure, 2 for bad input or usage, and 3 when the job needs a person.
.SH ENVIRONMENT
.TP
.B LOOPS_HOME
The home, unless \-\-home names one.
.TP
.B LOOPS_RUNTIME
docker, local or host, over the runtime in the settings.
.TP
.B DOCKER_HOST
The engine's unix socket, unless the settings name one.
.SH FILES
.TP
.I /var/lib/agent\-loops
The system's home. The rest are in a home.
.TP
.IR config/loops.yaml ", " config/.env ", " roles/
Settings, keys and roles.
.TP
.IR queue/ ", " BOARD.md ", " results/
Specs to run, the state of the work, and what came of it.
.SH SEE ALSO
The full manual is in
.IR share/doc/agent\-loops ,
under the prefix of the installation.
)";

/// The leading \& keeps roff from reading a line that begins with a dot as a request.
std::string roff(std::string_view text) {
    return R"(\&)" + replace_all(replace_all(std::string(text), "\\", R"(\e)"), "-", R"(\-)");
}

std::string manual_entry(std::string_view term, std::string_view meaning) {
    return fmt::format(".TP\n\\fB{}\\fR\n{}.\n", roff(term), roff(meaning));
}

std::string manual_entries(const std::vector<Parameter>& parameters) {
    std::string text;
    for (const Parameter& parameter : parameters) {
        text += manual_entry(term_of(parameter), parameter.help);
    }
    return text;
}

Exit manual_command(const Arguments& /*arguments*/) {
    std::string text =
        fmt::format("{}.SH OPTIONS\n{}.SH COMMANDS\n", manual_opening, manual_entries(common_parameters()));
    std::string group;
    for (const Verb& verb : verbs()) {
        if (std::exchange(group, verb.group) != verb.group) {
            text += ".SS " + roff(group) + '\n';
        }
        text += manual_entry(usage_of(verb), verb.summary);
        if (!verb.parameters.empty()) {
            text += ".RS\n" + manual_entries(verb.parameters) + ".RE\n";
        }
    }
    out().write(text.append(manual_closing));
    return Exit::success;
}

/// What may follow the words of a command so far: "" at the start, "image", "image build".
struct Offers {
    std::map<std::string, Strings> after;
    Strings options_with_values;

    Offers() {
        add_options("", common_parameters());
        for (const Verb& verb : verbs()) {
            std::string so_far;
            for (const std::string& word : split(verb.name, ' ')) {
                add_once(after[so_far], word);
                so_far += so_far.empty() ? word : ' ' + word;
            }
            add_options(verb.name, verb.parameters);
            add_options(verb.name, common_parameters());
        }
    }

private:
    static void add_once(Strings& words, const std::string& word) {
        if (!word.empty() && !has(words, word)) {
            words.push_back(word);
        }
    }

    void add_options(const std::string& command, const std::vector<Parameter>& parameters) {
        add_once(after[command], "--help");
        for (const Parameter& parameter : parameters) {
            if (parameter.name.starts_with('-')) {
                add_once(after[command], parameter.name);
            }
            if (one_of(parameter.takes, Takes::value, Takes::values)) {
                add_once(options_with_values, parameter.name);
                add_once(options_with_values, parameter.short_name);
            }
        }
    }
};

/// For bash and zsh alike. Given the words before the cursor's, it sets `offers`, or leaves it empty
/// where an option's value is due.
std::string offers_function() {
    const Offers offers;
    std::string table;
    for (const auto& [command, words] : offers.after) {
        table += fmt::format("    '{}') offers='{}' ;;\n", command, join(words, " "));
    }
    return fmt::format(R"(_loops_after() {{
    case $1 in
{}    *) return 1 ;;
    esac
}}

_loops_offers() {{
    local word so_far='' value_due=''
    _loops_after ''
    for word in "$@"; do
        case $value_due$word in
        due=) ;;
        due*) value_due='' ;;
        {}) value_due=due ;;
        *) _loops_after "${{so_far:+$so_far }}$word" && so_far=${{so_far:+$so_far }}$word ;;
        esac
    done
    [[ -z $value_due ]] || offers=''
}}
)",
                       table, join(offers.options_with_values, " | "));
}

constexpr std::string_view bash_completion = R"sh(
_loops() {
    local offers word typed=${COMP_WORDS[COMP_CWORD]}
    _loops_offers "${COMP_WORDS[@]:1:COMP_CWORD-1}"
    COMPREPLY=()
    for word in $offers; do
        [[ $word != "$typed"* || ($word == -* && -z $typed) ]] || COMPREPLY+=("$word")
    done
}
complete -o default -F _loops loops
)sh";

constexpr std::string_view zsh_completion = R"sh(
local offers
_loops_offers "${(@)words[2,CURRENT-1]}"
local -a choices=(${=offers})
[[ $PREFIX == -* ]] || choices=(${choices:#-*})
compadd -a choices || _files
)sh";

Exit completion_command(const Arguments& arguments) {
    const std::string shell = arguments.text("SHELL");
    if (shell == "bash") {
        out().write(offers_function().append(bash_completion));
    } else if (shell == "zsh") {
        out().write("#compdef loops\n\n" + offers_function().append(zsh_completion));
    } else {
        throw bad_input(fmt::format("there is completion for bash and zsh, not \"{}\"", one_line(shell, 60)));
    }
    return Exit::success;
}

Exit schema_command(const Arguments& arguments) {
    const std::string word = arguments.text("KIND");
    const auto kind = enum_named<formats::SchemaKind>(word);
    if (!kind) {
        throw bad_input(
            fmt::format("there are schemas for spec, settings and role, not \"{}\"", one_line(word, 60)));
    }
    out().write(formats::schema_text(*kind));
    return Exit::success;
}

Exit help_command(const Arguments& arguments) {
    const std::string name(trim(arguments.text("COMMAND") + ' ' + arguments.text("WORD")));
    const auto verb = std::ranges::find_if(
        verbs(), [&](const Verb& each) { return (each.name + ' ').starts_with(name + ' '); });
    if (!name.empty() && verb == verbs().end()) {
        throw unknown_command({name});
    }
    const Pager pager;
    out().write(name.empty() ? general_help() : help_of(*verb));
    return Exit::success;
}

} // namespace

std::vector<Verb> reference_verbs() {
    return {
        {"help",
         "Show how to use a command",
         {{"COMMAND", Takes::optional_word, "Such as add"},
          {"WORD", Takes::optional_word, "Its second word, as in image build"}},
         help_command},
        {"manual", "Print the manual page, in roff", {}, manual_command},
        {"completion",
         "Print a shell's completion script",
         {{"SHELL", Takes::word, "bash or zsh"}},
         completion_command},
        {"schema",
         "Print a JSON Schema for editors",
         {{"KIND", Takes::word, "spec, settings or role"}},
         schema_command},
    };
}

} // namespace loops::cli
