#include "board/attachments.h"

namespace loops::board {

void attach(Board& board, const JobId& job, const Attachment& attachment) {
    board.database().run("INSERT INTO attachments VALUES (?, ?, CAST(? AS BLOB))",
                         {job, attachment.name, attachment.content});
}

std::vector<Attachment> attachments(Board& board, const JobId& job) {
    std::vector<Attachment> found;
    for (const Row& row :
         board.database().run("SELECT name, content FROM attachments WHERE job = ? ORDER BY rowid", {job})) {
        found.push_back({std::get<std::string>(row.at(0)), std::get<std::string>(row.at(1))});
    }
    return found;
}

} // namespace loops::board
