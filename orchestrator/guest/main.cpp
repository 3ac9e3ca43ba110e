#include "guest/environment.h"
#include "guest/pod/verbs.h"
#include "guest/verbs.h"
#include "sandbox/guest_side.h"

#include <grp.h>
#include <numeric>
#include <unistd.h>

namespace loops::guest {
namespace {

constexpr std::string_view guest_usage = R"(Usage: loops-guest VERB TEXT

Records the result of this task. A TEXT of - is read from stdin.

  done TEXT                The work is finished; TEXT says what was done
  no-change TEXT           Nothing needed changing; TEXT says why
  blocked TEXT             A person is needed; TEXT is the question
  failed TEXT              The work cannot be done; TEXT says what is wrong
  changes-requested TEXT   The checked work needs fixing; TEXT says how

If the task asks for behaviour that the old tests or their harness forbid, say why they had to change:

  done --changed-checks REASON TEXT

To give the commit of your work a message of its own:

  done --commit-message MESSAGE TEXT
)";

/// An option of `done`, with words for its value and for an example of that.
struct DoneOption {
    std::string name;
    std::string value;
    std::string example;
};

/// Takes the option and its value out of the words, wherever it stands. "" if it is not there.
std::string take_option(const DoneOption& wanted, const std::string& status, Strings& words) {
    const auto is_option = [&](const std::string& word) {
        return word.starts_with("--") && is_near_miss(word.substr(0, word.find('=')), wanted.name);
    };
    const auto option = std::ranges::find_if(words, is_option);
    if (option == words.end()) {
        return "";
    }
    std::string value;
    auto next = option + 1;
    if (const auto sign = option->find('='); sign != std::string::npos) {
        value = trim(option->substr(sign + 1));
    } else if (next != words.end()) {
        value = trim(*next++);
    }
    words.erase(option, next);
    if (status != "done" || one_of(value, "", "-") || is_option(value) ||
        std::ranges::any_of(words, is_option)) {
        throw bad_input(
            wanted.name + (status == "done" ? " takes one " + wanted.value : " goes only with done") +
            ", as in: loops-guest done " + wanted.name + " \"" + wanted.example + R"(" "what you did")");
    }
    return value;
}

void report_result(const std::string& status, Strings words) {
    const std::string changed_checks =
        take_option({"--changed-checks", "reason", "why they had to change"}, status, words);
    const std::string message = take_option({"--commit-message", "message", "Add the parser"}, status, words);
    const std::string text = words == Strings{"-"} ? read_up_to(STDIN_FILENO, 512 * kib) : join(words, " ");
    if (trim(text).empty() && status != "done") {
        throw bad_input("say why, as in: loops-guest " + replace_all(status, "_", "-") + " \"TEXT\"");
    }
    const char* place = std::getenv("LOOPS_RESULT");
    sandbox::write_result(place != nullptr ? place : sandbox::Places().result(), status, trim(text),
                          changed_checks, message);
}

/// Gives up root, because some runtimes have to start the guest as root.
void become_user(const std::string& number) {
    const auto id = static_cast<uid_t>(std::stoul(number));
    if (setgroups(0, nullptr) != 0 || setgid(id) != 0 || setuid(id) != 0) {
        throw system_failure("cannot become user " + number);
    }
}

/// Empty if it is not one of a pod's verbs.
std::optional<int> run_pod_verb(const std::string& verb, const Strings& words) {
    if (verb == "pod-sandbox" && words.size() == 1) {
        return supervise_in_pod(words[0]);
    }
    if (verb == "prepare-pod" && words.size() == 2) {
        prepare_pod(words[0], words[1]);
    } else if (verb == "close-network") {
        close_network();
    } else if (verb == "hold") {
        hold_pod();
    } else if (verb == "relay") {
        relay_to_holder();
    } else if (verb == "pod-service") {
        keep_service_in_pod();
    } else {
        return std::nullopt;
    }
    return 0;
}

int run_verb(const std::string& verb, const Strings& words) {
    if (const auto code = run_pod_verb(verb, words)) {
        return *code;
    }
    if (verb == "agent") {
        return run_agent();
    }
    if (verb == "screen") {
        return run_screening_hook();
    }
    if (verb == "supervise" && !words.empty()) {
        if (words.size() > 1) {
            become_user(words[1]);
        }
        return supervise(words[0]);
    }
    if (verb == "check" && words.size() == 1) {
        Strings argv = check_command(words[0]);
        execv(argv[0].c_str(), c_array(argv).data());
        throw system_failure("cannot run " + argv[0]);
    }
    if (verb == "terminal" && words.size() > 2) {
        return run_on_terminal(words);
    }
    const std::string status = replace_all(verb, "-", "_");
    if (one_of(verb, "--help", "-h") || words == Strings{"--help"}) {
        write_all(STDOUT_FILENO, guest_usage).value();
    } else if (one_of(status, "done", "no_change", "blocked", "failed", "changes_requested")) {
        report_result(status, words);
    } else if (verb == "keep" && words.size() > 2) {
        keep(words[0], words[1], {words.begin() + 2, words.end()});
    } else if (verb == "service" && words.size() == 1) {
        keep_service(words[0]);
    } else if (verb == "inspect" && words.size() == 1) {
        inspect(words[0]);
    } else if (verb == "disk-usage") {
        const Bytes used =
            std::transform_reduce(words.begin(), words.end(), Bytes{0}, std::plus(), disk_usage);
        write_all(STDOUT_FILENO, std::to_string(used)).value();
    } else if (verb == "save-env" && words.size() == 1) {
        save_environment(words[0]);
    } else if (verb == "--version") {
        write_all(STDOUT_FILENO, "loops-guest " LOOPS_VERSION "\n").value();
    } else {
        (void)write_all(STDERR_FILENO, guest_usage);
        return 2;
    }
    return 0;
}

} // namespace
} // namespace loops::guest

int main(int argc, char** argv) {
    using namespace loops;
    const auto code = guarded(
        [&] { return guest::run_verb(argc > 1 ? argv[1] : "", {argv + std::min(argc, 2), argv + argc}); });
    if (code) {
        return *code;
    }
    (void)write_all(STDERR_FILENO, "loops-guest: " + code.error().message() + '\n');
    return code.error().kind() == ErrorKind::bad_input ? 2 : sandbox::guest_failure_code;
}
