#include "policy/schedule/agenda.h"

#include "policy/job/job_flow.h"

#include <ranges>

namespace loops::policy {

void Agenda::start_afresh(const OpenWork& work) {
    *this = {};
    for (const auto& [serial, open] : work.jobs) {
        note_job(work, open.job.id);
    }
}

void Agenda::note(const OpenWork& work, const Touched& touched) {
    if (touched.everything || !surroundings_) {
        surroundings_.reset();
        return;
    }
    for (const JobId& id : touched.jobs) {
        note_job(work, id);
    }
    for (const auto& [job, task] : touched.tasks) {
        Entry& entry = entries_.at(serials_.at(job));
        due_.insert(entry.work->job.serial);
        // A new task may have moved the others in memory.
        if (entry.tasks && (entry.tasks->size() != entry.work->tasks.size() ||
                            !entry.tasks->touch(*entry.work->task(task)))) {
            forget_tasks(entry);
        }
    }
}

void Agenda::note_job(const OpenWork& work, const JobId& id) {
    const JobWork* open = work.job(id);
    bool concerns_followers = true;
    if (open != nullptr) {
        const Serial serial = serials_[id] = open->job.serial;
        Entry& entry = entries_[serial];
        entry.work = open;
        due_.insert(serial);
        const Hold hold = holds::earlier_job(open->job);
        concerns_followers = std::exchange(entry.for_followers, hold) != hold;
    } else if (const auto known = serials_.extract(id)) {
        const Serial serial = known.mapped();
        forget_tasks(entries_.at(serial));
        withdraw(serial, entries_.at(serial));
        entries_.erase(serial);
    }
    // Each follower signs up again in its turn.
    if (const auto followers = followers_.find(id); concerns_followers && followers != followers_.end()) {
        due_.merge(followers->second);
        followers_.erase(followers);
    }
}

/// The jobs whose turn reads an attempt or an observation. Either can change without a card being touched.
std::set<Agenda::Serial> Agenda::watched_jobs(const Facts& facts, const Observations& seen) const {
    std::set<Serial> watched;
    const auto watch = [&](const JobId& id) {
        if (const auto found = serials_.find(id); found != serials_.end()) {
            watched.insert(found->second);
        }
    };
    std::ranges::for_each(facts.work.attempts, watch, &Attempt::job);
    std::ranges::for_each(seen.being_served, watch);
    for (const auto& [subject, fault] : seen.faults) {
        watch(JobId(subject));
    }
    return watched;
}

void Agenda::take_turns(const Facts& facts, const Observations& seen, Decision& decision) {
    const Surroundings surroundings{seen.first_in_line, planning_hold(facts, false),
                                    planning_hold(facts, true)};
    // A clock that is put back can bring a card into its back-off again.
    if (surroundings_ != surroundings || facts.now < latest_pass_) {
        start_afresh(facts.work);
    }
    surroundings_ = surroundings;
    latest_pass_ = facts.now;
    const std::set<Serial> watched = watched_jobs(facts, seen);
    due_.insert(watched.begin(), watched.end());
    for (auto timer = timers_.begin(); timer != timers_.end() && timer->first <= facts.now; ++timer) {
        due_.insert(timer->second);
    }

    std::map<Serial, std::vector<Effect>> effects;
    for (const Serial serial : std::exchange(due_, {})) {
        const auto found = entries_.find(serial);
        if (found == entries_.end()) {
            continue;
        }
        Entry& entry = found->second;
        const Job& job = entry.work->job;
        Decision own = take_turn(facts, seen, entry);
        const bool serves_tasks =
            std::ranges::any_of(own.effects, [&](const Effect& effect) { return effect.subject != job.id; });
        if (watched.contains(serial) || serves_tasks || !own.changes.empty()) {
            due_.insert(serial);
            effects[serial] = std::move(own.effects);
            decision.changes.add(std::move(own.changes));
        } else if (!own.effects.empty()) {
            entry.effect = {own.effects.front().kind, job.repo};
            effect_lines_[*entry.effect].insert(serial);
        }
    }
    // Those further back could not be given a worker yet.
    for (const auto& [line, serials] : effect_lines_) {
        for (const Serial serial : serials | std::views::take(workers_for_each_kind)) {
            effects[serial] = {{line.first, entries_.at(serial).work->job.id}};
        }
    }
    for (auto& [serial, wanted] : effects) {
        std::ranges::move(wanted, std::back_inserter(decision.effects));
    }
    decision.wake_by(timers_.empty() ? Time::max() : timers_.begin()->first);
}

Decision Agenda::take_turn(const Facts& facts, const Observations& seen, Entry& entry) {
    const Job& job = entry.work->job;
    withdraw(job.serial, entry);
    TaskAgenda& tasks = entry.tasks ? *entry.tasks : entry.tasks.emplace(entry.work->tasks);
    for (const Task* task : tasks.awake()) {
        withdraw_requests(entry, task);
    }
    visits_ += 1 + tasks.awake().size();

    Decision own;
    JobTurn turn{facts, seen, *entry.work, facts.config.options_for(job), tasks, own};
    advance_job(turn);

    if (turn.has_advanced_tasks) {
        tasks.rest(facts.now);
    } else {
        forget_tasks(entry);
    }
    for (const SlotRequest& request : turn.requests) {
        entry.tickets.emplace(request.task, slot_lines_.join(request, seen));
    }
    if (entry.wake_at = own.wake_at; own.wake_at != Time::max()) {
        timers_.emplace(own.wake_at, job.serial);
    }
    if (turn.awaited_job != nullptr) {
        followers_[turn.awaited_job->id].insert(job.serial);
    }
    return own;
}

/// Takes back what the job has asked for itself.
void Agenda::withdraw(Serial serial, Entry& entry) {
    withdraw_requests(entry, nullptr);
    timers_.erase({entry.wake_at, serial});
    if (const auto line = std::exchange(entry.effect, {})) {
        effect_lines_[*line].erase(serial);
        if (effect_lines_[*line].empty()) {
            effect_lines_.erase(*line);
        }
    }
}

void Agenda::withdraw_requests(Entry& entry, const Task* task) {
    while (const auto ticket = entry.tickets.extract(task)) {
        slot_lines_.leave(ticket.mapped());
    }
}

void Agenda::forget_tasks(Entry& entry) {
    for (const auto& [task, ticket] : std::exchange(entry.tickets, {})) {
        slot_lines_.leave(ticket);
    }
    entry.tasks.reset();
}

} // namespace loops::policy
