#include "base/secrets.h"
#include "base/shipped.h"
#include "formats/config_files.h"
#include "says.h"
#include "scratch.h"

#include <cstdlib>

using namespace loops;

namespace {

Result<Config> home_with(const std::map<std::string, std::string>& files) {
    const Scratch scratch;
    for (const auto& [path, text] : files) {
        write_file(scratch.path / path, text);
    }
    auto config = formats::load_config({scratch.path});
    return config && !config->broken_roles.empty() ? bad_input(config->role_faults()) : config;
}

Result<Config> settings_from(const std::string& text) { return home_with({{"config/loops.yaml", text}}); }

} // namespace

TEST_CASE("an empty home has the six shipped roles, on the base image") {
    const Config config = home_with({}).value();
    CHECK(config.warnings.empty());
    CHECK(config.roles.size() == 8);
    for (const auto& [name, role] : config.roles) {
        CHECK((role.kind == RoleKind::checker) == one_of(name, "qa", "sre", "security"));
        CHECK(contains(role.prompt, "changes_requested") == (role.kind == RoleKind::checker));
        CHECK(config.limits_for({}, &role).image == "agent-loops/base");
    }
}

TEST_CASE("the shipped settings show the real defaults") {
    const std::string shipped(shipped_file("config/loops.yaml").value());
    const Settings shown =
        settings_from(replace_all(shipped.substr(shipped.find("\n\n")), "\n# ", "\n"))->settings;
    const auto values = [](const Settings& s) {
        return std::tuple(s.runtime, s.max_parallel, s.poll_interval, s.max_strikes, s.retry_backoff,
                          s.blocked_reminder, s.min_free_space, s.keep_results, s.model, s.budget.job.usd,
                          s.budget.day.usd, s.budget.day_starts, s.sandbox.memory, s.sandbox.disk,
                          s.sandbox.timeout, s.sandbox.idle, s.sandbox.grace, s.sandbox.log, s.allow,
                          s.author.name, s.author.email, s.git_timeout, s.max_file_size, s.max_depth,
                          s.max_tasks, s.max_runs, s.web_listen);
    };
    CHECK(values(shown) == values({}));
}

TEST_CASE("settings are laid over the defaults key by key") {
    const Settings settings = settings_from(replace_all("\uFEFF"
                                                        R"(---
Runtime: Local
model: local/org/small
sandbox: {memory: 2 GB}
providers:
  anthropic: {base_url: "http://127.0.0.1:9/"}
  openai: {key_env: }
  local: {api: openai, base_url: "http://127.0.0.1:9/v1", free: yes, context_window: 8_192, max_output: 512}
network: {allow: []}
budget: {job_usd: none, task_tokens: 1e6, day_starts: 6:30}
repos:
  git@github.com:Org/a.git: &shared
    verify: true
    metadata: {priority: low}
  https://github.com/Org/b:
    <<: *shared
    verify: make test
notify: {url: "https://example.com/hook/", format: Slack}
web: off
forges: {"git.example.com:3000": {kind: gitea, token_env: MY_TOKEN}}
git: {author: {name: Bot}, push_task_branches: on}
limits: {rounds: 1}
)",
                                                        "\n", "\r\n"))
                                  ->settings;
    CHECK(settings.runtime == RuntimeKind::local);
    CHECK(settings.sandbox.memory == 2 * gib);
    CHECK(settings.sandbox.pids == 1024);
    CHECK(settings.providers.at("anthropic").base_url == "http://127.0.0.1:9");
    CHECK(settings.providers.at("anthropic").key_env == "ANTHROPIC_API_KEY");
    CHECK(settings.providers.at("openai").key_env.empty());
    CHECK(settings.providers.at("local").free);
    CHECK(settings.providers.at("local").context_window == 8192);
    CHECK(settings.allow.empty());
    CHECK(!settings.budget.job.usd);
    CHECK(settings.budget.day.usd == 50);
    CHECK(settings.budget.task.tokens == 1'000'000);
    CHECK(settings.budget.day_starts == 390min);
    CHECK(settings.repos.at("github.com/Org/a").verify == "true");
    CHECK(settings.repos.at("github.com/Org/b").verify == "make test");
    CHECK(settings.repos.at("github.com/Org/b").priority == Priority::low);
    CHECK(settings.notify.at(0).url == "https://example.com/hook/");
    CHECK(settings.notify.at(0).format == NoticeFormat::slack);
    CHECK(settings.web_listen.empty());
    CHECK(settings.forges.at("git.example.com:3000").kind == ForgeKind::gitea);
    CHECK(settings.author.name == "Bot");
    CHECK(settings.push_task_branches);
    CHECK(settings.max_rounds == 1);
    CHECK(settings_from("web: {listen: \"127.0.0.1:0\"}")->settings.web_listen == "127.0.0.1:0");
}

TEST_CASE("wrong settings give the file, the line, the cause and the fix") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"\nmax_paralel: 2",
         "config/loops.yaml: line 2: max_paralel: unknown key; did you mean \"max_parallel\"?"},
        {"max_parallel: 0", "from 1 to 1000"},
        {"max_parallel: 2.5", "a whole number"},
        {"max_parallel: 1\nmax_parallel: 2", "line 2: the key \"max_parallel\" is already given"},
        {"sandbox:\n  memory: 512", "line 2: sandbox.memory: expected a size with its unit"},
        {"min_free_space: 9000g", "up to 4.5t"},
        {"sandbox:\n\tmemory: 1g", "line 2: this is not valid YAML"},
        {"sandbox: [a", "not valid YAML"},
        {"docker_host: \"unix:///x\nmax_parallel: 1\n", "line 1: the quote"},
        {"runtime:\u00A0host\nmax_parallel: 1", "line 1 has a no-break space"},
        {"model: claude", "PROVIDER/MODEL"},
        {"model: acme/x", "no provider \"acme\""},
        {"model: “openai/x”", "curly"},
        {"providers: {x: {api: openai}}", "needs \"api\" (anthropic or openai) and \"base_url\""},
        {"budget: {day_starts: \"25:00\"}", "time of day"},
        {"notify: [{format: slack}]", "either a \"url\" or"},
        {"web: {listen: 7070}", "HOST:PORT"},
        {"git: {author: Bot}", "NAME <EMAIL>"},
        {"repos: {\"https://h/a\": {}, \"git@h:a.git\": {}}", "another spelling"},
        {"# é\nrepos:\n  a:\n    verify: ! grep TODO a.c", "line 4: YAML drops a !"},
        {"repos: {a: {protected: [!docs ]}}", "YAML drops a !"},
        {"repos:\n  a:\n    verify: &gate ! grep TODO a.c", "line 3: YAML drops a !"},
        {"notify: {command: mail\u00A0me}", "no-break space"},
        {"runtime: host\n---\nruntime: local", "second YAML document"},
        {"a: &a [*a]", "alias"},
        {"a: " + std::string(5000, '[') + std::string(5000, ']'), "limit of 64 levels"},
    };
    for (const auto& [text, words] : cases) {
        check_says(settings_from(text), words);
    }
}

TEST_CASE("a key that begins with _ is ignored among entries too, but not among variables") {
    const Config config =
        home_with({{"config/loops.yaml", R"(
providers: {_local: &local {api: openai, base_url: "http://127.0.0.1:9"}, a: *local}
repos: {_shared: &shared {verify: "! grep x", env: {_JAVA_OPTIONS: !!str 1}}, /a: *shared}
)"},
                   {"config/prices.yaml", "_cheap: &cheap {input: 1, output: 2}\na/b: *cheap"}})
            .value();
    CHECK((config.settings.providers.contains("a") && !config.settings.providers.contains("_local")));
    CHECK(keys_of(config.settings.repos) == Strings{"/a"});
    CHECK(config.settings.repos.at("/a").verify == "! grep x");
    CHECK(config.settings.repos.at("/a").env == Variables{{"_JAVA_OPTIONS", "1"}});
    CHECK(config.prices.at("a/b").output == 2);
}

TEST_CASE("aliases cannot multiply without end") {
    std::string text = "a: &a [x, x]\n";
    for (char name = 'b'; name <= 'z'; ++name) {
        const std::string alias{'*', static_cast<char>(name - 1)};
        text += std::string{name, ':', ' ', '&', name} + " [" + join(Strings(9, alias), ", ") + "]\n";
    }
    check_says(settings_from(text), "too many values");
}

TEST_CASE("an error never shows a secret") {
    for (const char* text :
         {"providers: {openai: {key_env: sk-hunter22}}", "repos: {\"https://u:hunter22@h/a\": {x: 1}}"}) {
        CHECK(!contains(settings_from(text).error().message(), "hunter22"));
    }
    check_says(home_with({{"config/.env", "\nhunter22"}}), "config/.env: line 2: expected NAME=value");
}

TEST_CASE("roles are laid over the shipped ones") {
    const Config config = home_with({
                                        {"roles/QA.yml", "model: openai/small\nmatch: {keywords: check}"},
                                        {"roles/fix.yaml", "command: make fix\nruntime: host\nenv: {N: 007}"},
                                        {"roles/clip.yaml", "agent: littleclip\ncommand: [run, 1]"},
                                        {"roles/cc.yaml", "agent: claude-code"},
                                        {"roles/.#fix.yaml", "["},
                                        {"roles/fix.yaml~", "["},
                                    })
                              .value();
    const Role& qa = config.roles.at("qa");
    CHECK(qa.kind == RoleKind::checker);
    CHECK(qa.model == "openai/small");
    CHECK(qa.match_keywords == Strings{"check"});
    CHECK(has(qa.match_files, "*.test.*"));
    CHECK(config.roles.at("fix").agent == AgentKind::command);
    CHECK(config.roles.at("fix").command == Strings{"sh", "-c", "make fix"});
    CHECK(config.roles.at("fix").env.at("N") == "007");
    CHECK(config.roles.at("clip").command == Strings{"run", "1"});
    CHECK(config.roles.at("clip").max_runs_per_minute == 10);
    CHECK(config.roles.at("clip").sandbox.timeout == Duration(60s));
    CHECK(config.roles.at("cc").preset == "claude-code");
    CHECK(config.warnings.empty());

    check_says(home_with({{"roles/x.yaml", "agent: command"}}),
               "roles/x.yaml: line 1: agent: this agent needs");
    check_says(home_with({{"roles/x.yaml", "agent: builtin\ncommand: x"}}), "runs no \"command\"");
    check_says(home_with({{"roles/x.yaml", "agent: comand\ncommand: x"}}), "did you mean \"command\"?");
    check_says(home_with({{"roles/x.yaml", "command: make\u00A0x"}}), "no-break space");
    check_says(home_with({{"roles/x.yaml", ""}, {"roles/X.yml", ""}}), "same name");
    check_says(home_with({{"roles/my role.yaml", ""}}), "not a valid name");
}

TEST_CASE("a price that is left out is never zero") {
    const Price price = home_with({{"config/prices.yaml", "a/b: {input: 2, output: 10, cache_write: 2.5}"}})
                            ->prices.at("a/b");
    CHECK(price.output == 10);
    CHECK(price.cache_read == 2);
    CHECK(price.cache_write_1h == 4);
    check_says(home_with({{"config/prices.yaml", "a/b: {input: 2}"}}), "needs \"input\" and \"output\"");
}

TEST_CASE(".env as people write it, under the environment") {
    setenv("LOOPS_TEST_SET", "outer", 1);
    setenv("LOOPS_TEST_EMPTY", "", 1);
    const Config config =
        home_with({{"config/.env",
                    "\uFEFF# keys\r\nexport T_A=a#1 # note\r\n T_B = 'b \\n#' \r\nT_C=\"c\\\"\r\nd\" # x\r\n"
                    "T_D= # none\r\nLOOPS_TEST_SET=inner\r\nLOOPS_TEST_EMPTY=x=y"}})
            .value();
    CHECK(config.variable("T_A") == "a#1");
    CHECK(config.variable("T_B") == "b \\n#");
    CHECK(config.variable("T_C") == "c\"\nd");
    CHECK(config.variables.at("T_D").empty());
    CHECK(config.variable("LOOPS_TEST_SET") == "outer");
    CHECK(config.variable("LOOPS_TEST_EMPTY") == "x=y");
    check_says(home_with({{"config/.env", "A=\"open\nB=1"}}), "line 1: the quotes");
}

TEST_CASE("the secrets that the files name are remembered (invariant 7)") {
    home_with(
        {
            {"config/.env", "GITEA_TOKEN=value-1\nT_R=value-2\nT_P=value-3\nT_N=value-4\nT_UNUSED=value-5"},
            {"roles/qa.yaml", "env: {A: \"${T_R}\"}"},
            {"config/loops.yaml", "repos: {/r: {env: {A: \"x${T_P}\"}}}\nnotify: [{url: \"${T_N}\"}]"},
        })
        .value();
    CHECK(masked("value-1 value-2 value-3 value-4 value-5") == "[secret] [secret] [secret] [secret] value-5");
}

TEST_CASE("<< merges a list, in which the earlier wins, under the keys beside it") {
    const Config config = settings_from(R"(
_a: &a {setup: a, verify: a}
_b: &b {setup: b, verify: b, until: b}
repos: {/r: {<<: [*a, *b], verify: own}}
)")
                              .value();
    const JobOptions& options = config.settings.repos.at("/r");
    CHECK(options.setup == "a");
    CHECK(options.verify == "own");
    CHECK(options.until == "b");
    check_says(settings_from("_a: &a {}\n<<: [*a, b]"), "line 2: << merges keys");
    check_says(settings_from("<<: a"), "line 1: << merges keys");
}
