#include "guest/agent/notes.h"

#include "guest/agent/model_call.h"

namespace loops::guest::agent {
namespace {

constexpr std::string_view notes_request =
    "Your context is full. You will go on in a fresh one that holds only the task and the notes that you "
    "write now; your files stay as they are. Reply with those notes and call no tool. Cover what is done and "
    "in which files, what you learned about the code, the commands that work, what failed and why, the "
    "assumptions you made, and the next steps. Keep what still matters from any earlier notes.";

/// "" if the model gave none. Notes that were cut off are still better than none.
std::string request_notes(llm::Chat chat, const Assignment& assignment, const Effects& effects) {
    chat.say(notes_request);
    chat.forbid_calls = true;
    const auto reply = call_model(chat, assignment, effects);
    const bool usable = one_of(reply.stop, llm::ChatStop::finished, llm::ChatStop::cut_off);
    return std::string(usable ? head(trim(reply.text), assignment.text_limit()) : "");
}

} // namespace

std::string take_notes(llm::Chat chat, bool overflowed, const Transcript& transcript,
                       const Assignment& assignment, const Effects& effects) {
    if (auto notes = overflowed ? "" : request_notes(chat, assignment, effects); !notes.empty()) {
        return notes;
    }
    chat.turns.resize(1); // The task, with any earlier notes.
    chat.cache = false;
    chat.say("The end of the log of your work so far:");
    chat.say(transcript.latest(2 * assignment.text_limit()));
    if (auto notes = request_notes(chat, assignment, effects); !notes.empty()) {
        return notes;
    }
    return "There are none. The log of your work ends like this:\n" +
           std::string(transcript.latest(assignment.text_limit() / 2));
}

} // namespace loops::guest::agent
