#include "base/process.h"
#include "formats/config_parts.h"
#include "formats/job_keys.h"

namespace loops::formats {
namespace {

KeyTable budget_keys(Budget& budget) {
    const auto usd = form::optional(form::dollars());
    const auto tokens = form::optional(form::whole(0, 1'000'000'000'000'000));
    return {
        {"task_usd", budget.task.usd, usd, "The cap on one task in dollars, or none"},
        {"task_tokens", budget.task.tokens, tokens, "The cap on one task in tokens, or none"},
        {"job_usd", budget.job.usd, usd, "The cap on one job in dollars, or none"},
        {"job_tokens", budget.job.tokens, tokens, "The cap on one job in tokens, or none"},
        {"day_usd", budget.day.usd, usd, "The cap on one day in dollars, or none"},
        {"day_tokens", budget.day.tokens, tokens, "The cap on one day in tokens, or none"},
        {"day_starts", budget.day_starts, form::time_of_day(),
         "The local time at which a day begins, such as \"12:00\""},
    };
}

Result<std::string> listen_address(std::string_view text) {
    // Port 0 asks the system for a free one.
    const auto address = text.substr(0, text.size() - (text.ends_with(":0") ? 2 : 0));
    if (!contains(text, ":") || text.ends_with(']') || contains(text, "*") || !allow_pattern(address)) {
        return bad_input("expected HOST:PORT, like \"127.0.0.1:7070\", or off");
    }
    return std::string(text);
}

Form<void> web_form(std::string& listen) {
    const auto keys = form::section({
        {"listen", listen, form::or_off(form::text(listen_address), std::string()), "HOST:PORT, or off"},
    });
    return {either(keys.shape, plain_shape(Shape::Kind::off)), [&listen, keys](const Field& field) {
                if (field.is_off()) {
                    listen.clear();
                } else {
                    keys.read(field);
                }
            }};
}

KeyTable author_keys(Author& author) {
    return {
        {"name", author.name, form::text(), "The author's name"},
        {"email", author.email, form::text(), "The author's address"},
    };
}

void read_author(const Field& field, Author& author) {
    if (field.node().kind == Node::Kind::object) {
        read_table(field, author_keys(author));
    } else {
        const std::string text = field.text();
        const bool has_email = contains(text, "<") && text.ends_with('>');
        const auto bracket = text.find('<');
        author.name = trim(text.substr(0, bracket));
        author.email = has_email ? trim(text.substr(bracket + 1, text.size() - bracket - 2)) : "";
    }
    if (author.name.empty() || author.email.empty() ||
        (author.name + author.email).find_first_of("<>\n") != std::string::npos) {
        throw field.fault("expected \"NAME <EMAIL>\"");
    }
}

KeyTable git_keys(Settings& settings) {
    const Form<void> author{either({.pattern = "[^<>]+<[^<>]+>"}, shape_of(author_keys)),
                            [&settings](const Field& field) { read_author(field, settings.author); }};
    return {
        {"author", author, "The author of commits, as NAME <EMAIL>"},
        {"sign_off", settings.sign_off, form::flag(), "Add a Signed-off-by trailer"},
        {"signing_key", settings.signing_key, form::text(),
         "Sign commits with this SSH key's file, or GnuPG key"},
        {"signing_format", settings.signing_format, form::choice<SigningFormat>(), "The kind of that key"},
        {"timeout", settings.git_timeout, form::duration(100ms), "The time for a fetch or a push"},
        {"check_merged", settings.check_merged, form::duration(0ms),
         "How often to look at pull requests, issues and merged branches. 0 for never"},
        {"push_task_branches", settings.push_task_branches, form::flag(), "Push each task/ID too"},
        {"max_file_size", settings.max_file_size, form::size(1), "A larger file is left out of a commit"},
    };
}

KeyTable limit_keys(Settings& settings) {
    return {
        {"conflicts", settings.max_conflicts, form::count(1, 1000),
         "Runs of one task that leave a conflict unresolved"},
        {"rounds", settings.max_rounds, form::count(0, 1000), "A checker's requests for changes"},
        {"repairs", settings.max_repairs, form::count(0, 1000), "Repair tasks for a failing until"},
        {"follow_ups", settings.max_follow_ups, form::count(0, 1000),
         "Rounds of work that a pull request brings about"},
        {"depth", settings.max_depth, form::count(0, 1000), "Levels of tasks that agents return"},
        {"tasks", settings.max_tasks, form::count(1, 1'000'000), "Tasks in one job"},
        {"runs", settings.max_runs, form::count(1, 1'000'000),
         "Runs of one task that cost no strike, and a loop's iterations"},
    };
}

KeyTable cluster_keys(Cluster& cluster) {
    return {
        {"kubeconfig", cluster.kubeconfig, form::text(),
         "Its file. Default: the usual one, or the daemon's service account"},
        {"context", cluster.context, form::text(), "Default: the kubeconfig's current one"},
        {"namespace", cluster.name_space, form::text(cluster_name), "Where the pods run"},
        {"registry", cluster.registry, form::text(registry_name),
         "HOST or HOST/PATH, to which built images are pushed"},
        {"pull_secret", cluster.pull_secret, form::text(cluster_name),
         "The Secret with which nodes pull images"},
        {"nodes", cluster.nodes, form::texts(node_choice),
         "The nodes to use: NAME or LABEL=VALUE. Default: any"},
        {"checkpoint", cluster.checkpoint, form::duration(100ms),
         "How often a running agent's files are fetched"},
        {"node_timeout", cluster.node_timeout, form::duration(1s),
         "How long a pod is waited for once its node is silent"},
    };
}

KeyTable network_keys(Settings& settings) {
    const auto read_allow = [&settings](const Field& field) {
        settings.allow = field.texts(allow_pattern);
        if (settings.allow.empty()) {
            settings.fetch.clear(); // Whoever allows no host at all does not expect these to stay open.
        }
    };
    return {
        {"allow",
         {form::texts().shape, read_allow},
         "Hosts that a sandbox may reach freely, and send your code to"},
        {"fetch", settings.fetch, form::texts(single_host),
         "Hosts that git in a sandbox may fetch from, and not push to"},
    };
}

KeyTable section_keys(const Home& home, Settings& settings) {
    return {
        sandbox_key(settings.sandbox),
        {"providers", providers_form(settings.providers), "Providers of models, by name"},
        {"forges", forges_form(settings), "Hosts of repositories, by HOST or HOST:PORT"},
        {"repos", repos_form(home, settings), "Defaults for the jobs of each repository, by its URL or path"},
        {"network", form::section(network_keys(settings)), "What sandboxes may reach"},
        {"budget", form::section(budget_keys(settings.budget)), "The caps on spend"},
        {"notify", settings.notify, receivers_form(), "Where notices go"},
        {"daily_notice", settings.daily_notice, form::optional(form::time_of_day()),
         "The local time of a notice that sums up the day, such as \"07:30\", or off"},
        {"kubernetes", form::section(cluster_keys(settings.kubernetes)), "The cluster that runs sandboxes"},
        {"web", web_form(settings.web_listen), "The dashboard and the HTTP API, or off"},
        {"git", form::section(git_keys(settings)), "Commits, fetches and pushes"},
        {"limits", form::section(limit_keys(settings)), "Counts at which a card is blocked"},
    };
}

/// Models are read last, so that a misspelt "providers" is reported before the provider that it hides.
KeyTable model_keys(Settings& settings) {
    const auto last = Key::Timing::last;
    return {
        Key("model", settings.model, model_form(settings),
            "PROVIDER/MODEL, for the planner and for roles that name none. The default follows your key")
            .timed(last)
            .without_default(),
        Key("safe_mode_model", settings.safe_mode_model, model_form(settings),
            "PROVIDER/MODEL, for safe mode")
            .timed(last),
        Key("fallback_models", settings.fallback_models, fallback_models_form(settings),
            "The models that take over during a pause, in order")
            .timed(last),
        Key("retry_model", settings.retry_model, retry_model_form(settings),
            "The model that takes a task after a strike")
            .timed(last),
        {"effort", settings.effort, form::choice<Effort>(),
         "How hard a model thinks. Default: the provider's"},
    };
}

KeyTable settings_keys(const Home& home, Settings& settings) {
    const KeyTable plain{
        {"runtime", settings.runtime, form::choice<RuntimeKind>(), "What runs the sandboxes"},
        {"docker_host", settings.docker_host, form::text(),
         "The engine. Default: $DOCKER_HOST, else the usual socket"},
        {"oci_runtime", settings.oci_runtime, form::text(),
         "The engine's other runtime, such as runsc, or a RuntimeClass"},
        {"max_parallel", settings.max_parallel, form::count(1, 1000), "Sandboxes at once"},
        {"poll_interval", settings.poll_interval, form::duration(10ms),
         "The longest time between two looks at queue/"},
        {"max_strikes", settings.max_strikes, form::count(1, 1000), "Failed attempts before a task gives up"},
        {"retry_backoff", settings.retry_backoff, form::duration(0ms),
         "The wait after a strike. It doubles with each"},
        {"blocked_reminder", settings.blocked_reminder, form::duration(100ms),
         "When to send a reminder of a blocked card"},
        {"verify_reruns", settings.verify_reruns, form::count(0, 100),
         "Further runs of a check that failed, for flaky ones"},
        {"min_free_space", settings.min_free_space, form::size(0),
         "No attempt starts while less of the disk is free"},
        {"snapshot_space", settings.snapshot_space, form::size(0),
         "The disk space for all snapshots. 0 turns them off"},
        {"keep_results", settings.keep_results, form::duration(0ms),
         "How long a finished job is kept. 0 for ever"},
        {"system_prompt", settings.system_prompt, form::text(), "Given to every LittleCLIP agent"},
        {"safe_mode", settings.safe_mode, form::flag(), "A model screens shell commands and returned tasks"},
    };
    return joined({plain, section_keys(home, settings), model_keys(settings)});
}

void make_absolute(std::string& path, const Home& home) {
    if (!path.empty()) {
        path =
            path.starts_with("~/") ? own_environment()["HOME"] + path.substr(1) : (home.root / path).string();
    }
}

} // namespace

Shape settings_shape() {
    Settings settings;
    return shape_of(settings_keys({}, settings));
}

void read_settings(const Field& top, const Home& home, Settings& settings) {
    read_table(top, settings_keys(home, settings));
    make_absolute(settings.kubernetes.kubeconfig, home);
    if (settings.signing_format == SigningFormat::ssh) {
        make_absolute(settings.signing_key, home);
    }
}

} // namespace loops::formats
