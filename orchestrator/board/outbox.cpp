#include "board/outbox.h"

#include "board/values.h"

namespace loops::board {

void Outbox::post(const std::string& receiver, const Notice& notice) {
    Row row = row_of(notice.kind, notice.job, notice.task, notice.title, notice.why.reason,
                     notice.why.command, notice.at);
    row.emplace_back(receiver);
    board_.database().run("INSERT INTO outbox (kind, job, task, title, reason, command, at, receiver)"
                          " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                          row);
}

std::optional<Delivery> Outbox::next(const std::string& receiver) {
    const auto rows = board_.database().run("SELECT serial, kind, job, task, title, reason, command, at, "
                                            "failure FROM outbox WHERE receiver = ? ORDER BY serial LIMIT 1",
                                            {receiver});
    return first_of(load_all<Delivery>(rows, [](const Row& row, Delivery& delivery) {
        Notice& notice = delivery.notice;
        load_row(row, delivery.serial, notice.kind, notice.job, notice.task, notice.title, notice.why.reason,
                 notice.why.command, notice.at, delivery.failure);
    }));
}

void Outbox::remove(std::int64_t serial) {
    board_.database().run("DELETE FROM outbox WHERE serial = ?", row_of(serial));
}

void Outbox::note_failure(std::int64_t serial, const std::string& failure) {
    board_.database().run("UPDATE outbox SET failure = ? WHERE serial = ?", row_of(failure, serial));
}

Strings Outbox::receivers() {
    return load_column<std::string>(board_.database().run("SELECT DISTINCT receiver FROM outbox"));
}

void Outbox::drop_receiver(const std::string& receiver) {
    board_.database().run("DELETE FROM outbox WHERE receiver = ?", {receiver});
}

std::vector<Standing> Outbox::standings() {
    return load_all<Standing>(
        board_.database().run(
            "SELECT key, kind, reason, command, since, gone_at, told FROM standings ORDER BY key"),
        [](const Row& row, Standing& standing) {
            load_row(row, standing.key, standing.kind, standing.why.reason, standing.why.command,
                     standing.since, standing.gone_at, standing.told);
        });
}

void Outbox::replace_standings(const std::vector<Standing>& standings) {
    board_.write([&] {
        board_.database().run("DELETE FROM standings");
        for (const Standing& standing : standings) {
            Row row = row_of(standing.kind, standing.why.reason, standing.why.command, standing.since,
                             standing.gone_at, standing.told);
            row.emplace_back(standing.key);
            board_.database().run("INSERT INTO standings (kind, reason, command, since, gone_at, told, key)"
                                  " VALUES (?, ?, ?, ?, ?, ?, ?)",
                                  row);
        }
        board_.touch();
    });
}

} // namespace loops::board
