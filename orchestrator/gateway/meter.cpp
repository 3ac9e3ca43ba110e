#include "gateway/meter.h"

#include "base/log.h"
#include "model/git_dependency.h"
#include "policy/holds.h"

namespace loops::gateway {
namespace {

constexpr std::ptrdiff_t max_refusals_of_a_kind = 20;

} // namespace

Meter::Meter(const Home& home, std::shared_ptr<const Config> config, std::function<void()> on_change)
    : home_(home), config_(std::move(config)), on_change_(std::move(on_change)), board_(home.database()) {
    // Every call would wait for the disk otherwise. A commit still survives the daemon's death, and
    // the dispatcher's next one makes it survive a power cut.
    board_.database().run("PRAGMA synchronous = NORMAL");
}

void Meter::charge_leftovers() {
    const std::scoped_lock lock(mutex_);
    ledger_.charge_reservations();
}

std::vector<Pause> Meter::pauses() {
    const std::scoped_lock lock(mutex_);
    return board_.pauses();
}

bool Meter::takes_stream_options(const std::string& provider) {
    const std::scoped_lock lock(mutex_);
    return !without_stream_options_.contains(provider);
}

void Meter::forgo_stream_options(const std::string& provider) {
    const std::scoped_lock lock(mutex_);
    without_stream_options_.insert(provider);
}

std::shared_ptr<const Config> Meter::config() const {
    const std::scoped_lock lock(config_mutex_);
    return config_;
}

void Meter::reconfigure(std::shared_ptr<const Config> config) {
    const std::scoped_lock lock(config_mutex_);
    config_ = std::move(config);
}

Strings Meter::allowlist(const JobId& job) {
    const auto current = config();
    const std::scoped_lock lock(mutex_);
    Strings allow = board_.allowed_hosts(job);
    const Strings own = current->options_for(board_.job(job).value_or(Job{})).allow;
    allow.insert(allow.end(), own.begin(), own.end());
    allow.insert(allow.end(), current->settings.allow.begin(), current->settings.allow.end());
    return allow;
}

std::map<std::string, fs::path> Meter::git_dependencies(const JobId& job) {
    const auto current = config();
    const std::scoped_lock lock(mutex_);
    std::map<std::string, fs::path> copies;
    for (const std::string& url : current->options_for(board_.job(job).value_or(Job{})).git_dependencies) {
        copies[repo_identity(url)] = dependency_copy(home_, url);
    }
    return copies;
}

std::vector<policy::Account> Meter::accounts(const Payer& payer, Time now) {
    const auto current = config();
    std::vector<policy::Account> found;
    const auto add = [&](policy::CapKind kind, const std::string& id, const Cap& cap,
                         const board::Scope& scope) {
        if (cap.usd || cap.tokens) {
            found.push_back({kind, id, cap, totals_.settled(ledger_, scope), ledger_.reserved(scope)});
        }
    };
    if (!payer.task.empty()) {
        add(policy::CapKind::task, payer.task,
            policy::task_cap(board_.task(payer.task).value_or(Task{}), *current),
            {.job = payer.job, .task = payer.task});
    }
    if (!payer.job.empty()) {
        add(policy::CapKind::job, payer.job, policy::job_cap(board_.job(payer.job).value_or(Job{}), *current),
            {.job = payer.job});
    }
    const Budget& budget = current->settings.budget;
    add(policy::CapKind::day, "", budget.day, board::budget_day(now, budget));
    return found;
}

Reservation Meter::try_reserve(const Payer& payer, const std::string& model, policy::Demand& demand) {
    Reservation held{.call = {0, payer.job, payer.task, payer.attempt, payer.role, model},
                     .price = policy::price_of(model, *config())};
    demand.price = held.price;
    board_.write([&] {
        for (const auto& settlement : unwritten_) {
            settlement();
        }
        Call& call = held.call;
        call.at = wall_time();
        held.admission = policy::admit(demand, accounts(payer, call.at));
        if (held.admission.clearance == policy::Clearance::go) {
            call.usage = demand.worst_usage(held.admission.output);
            call.usd = held.price ? std::optional(policy::cost_of(call.usage, *held.price)) : std::nullopt;
            call.serial = ledger_.save(call);
        }
    });
    unwritten_.clear();
    return held;
}

Reservation Meter::reserve(const Payer& payer, const std::string& model, policy::Demand demand,
                           const std::stop_token& stop, const std::function<bool()>& abandoned) {
    std::unique_lock lock(mutex_);
    const std::stop_callback wake(stop, [&] { room_made_.notify_all(); });
    Reservation held = try_reserve(payer, model, demand);
    while (held.admission.clearance == policy::Clearance::wait && !stop.stop_requested()) {
        // Another process may raise a cap, and it cannot wake this thread.
        room_made_.wait_for(lock, 500ms);
        if (stop.stop_requested() || (abandoned && abandoned())) {
            break;
        }
        held = try_reserve(payer, model, demand);
    }
    return held;
}

void Meter::close_reservation(const std::function<void()>& work) {
    const auto written = guarded([&] {
        change([&] {
            work();
            return true;
        });
    });
    if (!written) {
        // Left reserved, it would keep other calls waiting until a restart.
        log_warning("cannot record a model call yet: " + written.error().message());
        const std::scoped_lock lock(mutex_);
        unwritten_.push_back(work);
    }
    room_made_.notify_all();
}

void Meter::settle(const Reservation& reservation, const std::optional<Bill>& bill) {
    Call call = reservation.call;
    call.charge = bill ? bill->charge : Charge::estimated;
    call.usage = bill ? bill->usage : call.usage;
    if (bill && bill->usd) {
        call.usd = bill->usd;
    } else if (reservation.price) {
        call.usd = policy::cost_of(call.usage, *reservation.price);
    }
    close_reservation([this, call] { ledger_.save(call); });
}

void Meter::release(const Reservation& reservation) {
    close_reservation([this, serial = reservation.call.serial] { ledger_.remove(serial); });
}

void Meter::change(const std::function<bool()>& work) {
    bool news = false;
    {
        const std::scoped_lock lock(mutex_);
        board_.write([&] { news = work(); });
    }
    if (news && on_change_) {
        on_change_();
    }
}

void Meter::add_incident(const Payer& payer, IncidentKind kind, const std::string& subject, const Hold& why) {
    if (!payer.attempt.empty()) {
        board_.add(Incident{payer.attempt, kind, subject, why, wall_time()});
    }
}

std::optional<Pause> Meter::pause_on(const std::string& subject) {
    const std::vector<Pause> pauses = board_.pauses();
    const auto found = std::ranges::find(pauses, subject, &Pause::subject);
    return found == pauses.end() ? std::nullopt : std::optional(*found);
}

void Meter::record_refusal(const Payer& payer, IncidentKind kind, const std::string& subject,
                           const Hold& why) {
    change([&] {
        std::vector<Incident> known = board_.incidents(payer.attempt);
        std::erase_if(known, [&](const Incident& incident) { return incident.kind != kind; });
        if (std::ssize(known) >= max_refusals_of_a_kind ||
            std::ranges::find(known, subject, &Incident::subject) != known.end()) {
            return false;
        }
        add_incident(payer, kind, subject, why);
        return true;
    });
}

void Meter::record_cap(const Payer& payer, const policy::Admission& admission) {
    const bool day = admission.cap == policy::CapKind::day;
    change([&] {
        if (day && admission.is_oversized && !payer.task.empty()) {
            // Waiting for tomorrow would hold all other work, and this request might not fit then either.
            add_incident(payer, IncidentKind::budget, payer.task,
                         policy::holds::oversized_request(payer.task));
            return true;
        }
        add_incident(payer, day ? IncidentKind::day_budget : IncidentKind::budget, admission.id,
                     admission.why);
        if (day) {
            const Time now = wall_time();
            const auto previous = pause_on("");
            board_.save(Pause{"", PauseCause::day_budget, admission.why.reason, 1,
                              previous && now < previous->until ? previous->since : now,
                              policy::next_day_start(now, config()->settings.budget)});
        }
        return true;
    });
}

Pause Meter::record_setback(const Payer& payer, const std::string& model, const policy::Setback& setback) {
    Pause pause;
    change([&] {
        add_incident(payer, IncidentKind::provider, model, {setback.reason});
        const double jitter = std::uniform_real_distribution()(random_);
        pause = policy::pause_after(setback, pause_on(setback.subject), wall_time(), jitter);
        board_.save(pause);
        return true;
    });
    return pause;
}

void Meter::record_failed_call(const Payer& payer, IncidentKind kind, const std::string& model,
                               const Hold& why) {
    change([&] {
        add_incident(payer, kind, model, why);
        return true;
    });
}

void Meter::record_good_reply(const Call& call) {
    change([&] {
        bool news = false;
        for (const Incident& incident : board_.incidents(call.attempt)) {
            if (one_of(incident.kind, IncidentKind::provider, IncidentKind::unanswerable)) {
                board_.clear_incidents(call.attempt, incident.kind);
                news = true;
            }
        }
        for (const Pause& pause : board_.pauses()) {
            if (policy::is_ended_by_reply(pause, call.model, call.at)) {
                board_.end_pause(pause.subject);
                news = true;
            }
        }
        return news;
    });
}

} // namespace loops::gateway
