#include "guest/agent/tools.h"

#include "base/file_text.h"
#include "base/script.h"
#include "guest/agent/editing.h"
#include "guest/agent/model_call.h"
#include "guest/agent/verdict.h"
#include "llm/chat_lines.h"

#include <fcntl.h>

namespace loops::guest::agent {
namespace {

constexpr std::size_t default_timeout_seconds = 300;
constexpr int most_failed_checks = 3;
// The daemon passes on no more than these.
constexpr std::size_t most_sibling_notes = 20;
constexpr std::size_t longest_sibling_note = 4000;
constexpr Duration time_to_conclude = 20s; // No command runs into this last part of the attempt.

void write_in_mode(const fs::path& path, int mode, std::string_view content) {
    const Fd file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0666));
    if (!file) {
        throw system_failure("cannot write " + path.string());
    }
    write_all(file.get(), content).value();
}

/// Writes in place, so that a script keeps its mode and a link stays a link.
void overwrite(const fs::path& path, std::string_view content) {
    if (fs::exists(path) && !fs::is_regular_file(path)) {
        throw bad_input(path.string() + " is not a regular file.");
    }
    fs::create_directories(path.parent_path());
    write_in_mode(path, O_TRUNC, content);
}

} // namespace

llm::ToolResult Tools::run(const llm::ToolCall& call) {
    if (call.name == "bash" && !given_.screening_url.empty()) {
        const auto command = guarded([&] { return llm::Arguments(call.arguments).command(); });
        const std::string objection =
            command ? objection_to(*command, given_, effects_).value() : command.error().message();
        if (!objection.empty()) {
            return {call.id, objection, true};
        }
    }
    const auto text = guarded([&] { return dispatch(call); });
    if (!text && own_check_.is_unfinished()) {
        throw Error(text.error());
    }
    return {call.id, text ? *text : text.error().message(), !text};
}

std::string Tools::dispatch(const llm::ToolCall& call) {
    const llm::Arguments arguments(call.arguments);
    if (call.name == "bash") {
        const std::string report = bash(arguments);
        return report + instructions_.named_in(arguments.command());
    }
    if (one_of(call.name, "read", "edit", "write")) {
        const auto tool = call.name == "edit" ? &Tools::edit : &Tools::write;
        const std::string report = call.name == "read" ? read(arguments) : (this->*tool)(arguments);
        return report + instructions_.on_the_way_to(path_in(arguments));
    }
    if (call.name == "ask" && given_.questions == Questions::ask) {
        conclude({ResultStatus::blocked, arguments.words("question")}).value();
        return "Asked.";
    }
    if (call.name == "note") {
        return note(arguments);
    }
    if (call.name == "delegate") {
        conclude(read_delegation(arguments, given_)).value();
        return "Handed out.";
    }
    if (call.name == "finish") {
        conclude(read_verdict(arguments, given_)).value();
        return "Finished.";
    }
    throw bad_input("There is no tool named `" + call.name + "`. Use only the tools that you were given.");
}

std::string Tools::bash(const llm::Arguments& arguments) {
    const std::chrono::seconds timeout(arguments.count("timeout").value_or(default_timeout_seconds));
    return shell(arguments.command(), timeout).report;
}

std::string Tools::read(const llm::Arguments& arguments) {
    if (fs::is_directory(path_in(arguments))) {
        throw bad_input("This is a folder. List it with bash.");
    }
    const std::string bytes = read_file(path_in(arguments)).value();
    if (auto image = llm::chat_image(bytes)) {
        if (bytes.size() > llm::max_image_size) {
            throw bad_input("This image is over " + size_text(llm::max_image_size) +
                            ". Make a smaller copy, and read that.");
        }
        images_.push_back(std::move(*image));
        return "The image follows.";
    }
    const FileText file = decode_file(bytes);

    return file.remark() +
           llm::numbered_lines(file.text, llm::line_range(arguments), given_.text_limit()).value();
}

std::string Tools::edit(const llm::Arguments& arguments) {
    const fs::path path = path_in(arguments);
    const Edit change{arguments.text("old_text"), arguments.text("new_text"), arguments.flag("replace_all")};
    const FileText file = decode_file(read_file(path).value());
    const Edited edited = apply_edit(file.text, change).value();
    overwrite(path, encode_file({edited.text, file.encoding}).value());
    edited_ = true;
    return "Changed " + count_of(edited.places, "place") + ", from line " +
           std::to_string(edited.first_line) + ".";
}

std::string Tools::write(const llm::Arguments& arguments) {
    FileText file = decode_file(read_file(path_in(arguments)).value_or(""));
    if (has(file.text, '\0')) {
        file = {}; // A binary file has no form to keep.
    }
    std::string given = arguments.text("content");
    if (file.encoding != Encoding::utf8 && given.starts_with(utf8_mark)) {
        given.erase(0, utf8_mark.size()); // The encoding puts its own there.
    }
    file.text = file.is_crlf() ? replace_all(replace_all(given, "\r\n", "\n"), "\n", "\r\n") : given;
    const std::string content = encode_file(file).value();
    overwrite(path_in(arguments), content);
    edited_ = true;
    return "Wrote " + count_of(content.size(), "byte") + ".";
}

std::string Tools::note(const llm::Arguments& arguments) {
    const std::string text = arguments.words("text");
    if (text.size() > longest_sibling_note || notes_ == most_sibling_notes) {
        throw bad_input("A run may leave " + count_of(most_sibling_notes, "note") + " of up to " +
                        count_of(longest_sibling_note, "byte") + ". Put the rest in your summary.");
    }
    write_in_mode(given_.result_file.parent_path() / "notes", O_APPEND,
                  one_line(text, longest_sibling_note) + '\n');
    ++notes_;
    return "Noted.";
}

fs::path Tools::path_in(const llm::Arguments& arguments) const {
    return given_.workspace / arguments.words("path");
}

ShellOutcome Tools::shell(const std::string& script, Duration timeout) const {
    if (given_.deadline) {
        const Duration left = *given_.deadline - effects_.now();
        timeout = std::min(timeout, left > 2 * time_to_conclude ? left - time_to_conclude : time_to_conclude);
    }
    // A command's output is not shown until it ends, and a silent sandbox is stopped as idle.
    const auto show_life = [this] { effects_.print("  [still running]"); };
    return run_shell({.script = script,
                      .folder = given_.workspace,
                      .timeout = timeout,
                      .text_limit = given_.text_limit(),
                      .each_minute = show_life});
}

Result<void> Tools::check_work() {
    // Past the limit the work goes to the daemon's own check, which has the last word in any case.
    if (given_.verify.empty() || failed_checks_ == most_failed_checks) {
        return {};
    }
    effects_.print("[check] " + given_.verify);
    const std::string script = strict_script(given_.verify, project_shell()).value();
    own_check_.begin();
    const ShellOutcome check = shell(script, 24h);
    own_check_.end();
    if (check.succeeded) {
        effects_.print("[check] passed");
        return {};
    }
    ++failed_checks_;
    return Error("Not finished: the project's check fails, so this work cannot be merged. Fix the cause, "
                 "without weakening the check, and finish again.\n$ " +
                 given_.verify + '\n' + check.report);
}

Result<void> Tools::conclude(const AgentResult& result) {
    // The tasks that it hands out may be the very ones that make the check pass.
    if (given_.kind == RoleKind::maker && result.status == ResultStatus::done && result.tasks.empty()) {
        if (auto checked = check_work(); !checked) {
            return checked;
        }
    }
    if (result.status == ResultStatus::no_change && result.tasks.empty() && std::exchange(edited_, false)) {
        return Error("You wrote to files, and `no_change` merges nothing. Finish with `done` to keep the "
                     "changes, or with `no_change` again to drop them.");
    }
    write_file(given_.result_file, result_json(result));
    effects_.print("[" + std::string(name_of(result.status)) + "] " + result.summary);
    for (const TaskSpec& task : result.tasks) {
        effects_.print("[task] " + one_line(task.title));
    }
    return {};
}

} // namespace loops::guest::agent
