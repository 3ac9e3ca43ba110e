#include "tui/prompt.h"

#include <climits>
#include <cwchar>

namespace loops::tui {
namespace {

template <typename Enum> Strings words_of() {
    const auto words = enum_names(Enum{});
    return {words.begin(), words.end()};
}

Strings choices_for(Verb verb, const Snapshot& snapshot) {
    Strings ids;
    switch (verb) {
    case Verb::role: return snapshot.roles;
    case Verb::priority: return words_of<Priority>();
    case Verb::sort: return words_of<Sort>();
    case Verb::theme: return words_of<Theme>();
    case Verb::filter: return {"open", "finished", "running", "blocked", "ready", "todo", "done", "gave_up"};
    case Verb::go:
        for (const views::JobView& job : snapshot.status.jobs) {
            ids.push_back(job.job.id);
            for (const views::TaskView& view : job.tasks) {
                ids.push_back(view.task.id);
            }
        }
        return ids;
    default: return {};
    }
}

std::size_t word_start(const std::string& text) { return text.find_last_of(" \n") + 1; }

bool continues_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

std::string take_last(std::string& text) {
    std::size_t start = text.empty() ? 0 : text.size() - 1;
    while (start > 0 && continues_a_character(text[start])) {
        --start;
    }
    std::string taken = text.substr(start);
    text.resize(start);
    return taken;
}

std::string take_first(std::string& text) {
    std::size_t size = 1;
    while (size < text.size() && continues_a_character(text[size])) {
        ++size;
    }
    std::string taken = text.substr(0, size);
    text.erase(0, size);
    return taken;
}

void complete(Prompt& prompt, const Snapshot& snapshot) {
    const Strings found = completions(prompt, snapshot);
    if (found.empty()) {
        return;
    }
    std::string common = found.front();
    for (const std::string& word : found) {
        common.erase(std::ranges::mismatch(common, word).in1, common.end());
    }
    const std::size_t start = word_start(prompt.before);
    prompt.before.resize(start);
    prompt.before += common + (found.size() == 1 && !prompt.verb && start == 0 ? " " : "");
}

std::string utf8_of(Key character) {
    use_utf8();
    std::array<char, MB_LEN_MAX> bytes{};
    std::mbstate_t state{};
    const std::size_t size = std::wcrtomb(bytes.data(), static_cast<wchar_t>(character), &state);
    return {bytes.data(), size > bytes.size() ? 0 : size};
}

} // namespace

std::pair<std::string, std::string> split_command(std::string_view line) {
    line = trim(line);
    const std::string_view name = line.substr(0, line.find_first_of(" \n"));
    return {std::string(name), std::string(trim(line.substr(name.size())))};
}

const TopCommand* command_named(std::string_view name) {
    const auto begins = [&](const TopCommand& command) { return command.name.starts_with(name); };
    const auto all = top_commands();
    return std::ranges::count_if(all, begins) == 1 ? &*std::ranges::find_if(all, begins) : nullptr;
}

Strings completions(const Prompt& prompt, const Snapshot& snapshot) {
    const std::size_t start = word_start(prompt.before);
    Strings choices;
    if (prompt.verb) {
        choices = choices_for(*prompt.verb, snapshot);
    } else if (start == 0) {
        for (const TopCommand& command : top_commands()) {
            choices.emplace_back(command.name);
        }
    } else if (const TopCommand* command = command_named(split_command(prompt.before).first)) {
        choices = choices_for(command->verb, snapshot);
    }
    std::erase_if(choices,
                  [&](const std::string& word) { return !word.starts_with(prompt.before.substr(start)); });
    return choices;
}

void edit(Prompt& prompt, Key pressed, const Snapshot& snapshot) {
    if (pressed == key::tab) {
        complete(prompt, snapshot);
    } else if (one_of(pressed, key::backspace, key::control('h'))) {
        take_last(prompt.before);
    } else if (pressed == key::erase_ahead) {
        take_first(prompt.after);
    } else if (pressed == key::left) {
        prompt.after.insert(0, take_last(prompt.before));
    } else if (pressed == key::right) {
        prompt.before += take_first(prompt.after);
    } else if (one_of(pressed, key::home, key::control('a'))) {
        prompt.after.insert(0, std::exchange(prompt.before, ""));
    } else if (one_of(pressed, key::end, key::control('e'))) {
        prompt.before += std::exchange(prompt.after, "");
    } else if (pressed == key::control('u')) {
        prompt.before.clear();
    } else if (pressed == key::control('k')) {
        prompt.after.clear();
    } else if (pressed == key::control('w')) {
        prompt.before.resize(prompt.before.find_last_not_of(" \n") + 1);
        prompt.before.resize(word_start(prompt.before));
    } else if (pressed == key::new_line || (pressed >= U' ' && pressed < key::up)) {
        prompt.before += utf8_of(pressed);
    }
}

} // namespace loops::tui
