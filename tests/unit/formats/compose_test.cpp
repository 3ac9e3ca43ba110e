#include "formats/compose_file.h"
#include "formats/spec_file.h"
#include "says.h"

using namespace loops;

namespace {

Result<formats::ComposeServices> composed(const std::string& text, Variables beside = {}) {
    beside["compose.yaml"] = text;
    return formats::read_compose_file("compose.yaml", [&](const std::string& path) {
        return beside.contains(path) ? std::optional(beside.at(path)) : std::nullopt;
    });
}

Service composed_service(const std::string& keys, const Variables& beside = {}) {
    return composed("services:\n  db:\n    image: postgres\n" + keys, beside).value().services.at(0);
}

Result<Spec> spec_with_services(const std::string& services) {
    return formats::parse_spec("title: T\nservices: " + services);
}

std::vector<Service> named_services(const std::string& services) {
    return spec_with_services(services).value().options.services;
}

} // namespace

TEST_CASE("a web app's compose file gives its databases, and not the app") {
    const auto [services, notes] = composed(R"(
x-common: &common {restart: always, mem_limit: 300M}
services:
  web: {build: ., image: shop, depends_on: {seed: {condition: service_completed_successfully}}}
  worker: {image: shop}
  assets: {image: node, volumes: [".:/app"]}
  nginx: {image: nginx, depends_on: [web]}
  admin: {image: adminer, profiles: [debug]}
  router: {image: traefik, volumes: ["/var/run/docker.sock:/var/run/docker.sock"]}
  db:
    <<: *common
    image: postgres:${PG:-17}
    container_name: shop_db
    command: postgres -c 'search_path=a, b'
    ports: ["127.0.0.1:5433:5432", "53:53/udp", {target: 80, published: "8080"}]
    healthcheck: {test: "pg_isready -U $$POSTGRES_USER"}
    volumes: ["data:/var/lib/postgresql/data", "./db/init/:/docker-entrypoint-initdb.d/:ro", "/etc:/host"]
    privileged: true
  seed:
    image: flyway
    entrypoint: []
    depends_on: [db, admin]
    deploy: {resources: {limits: {memory: 1g}}}
)")
                                       .value();
    REQUIRE(services.size() == 2);
    const Service& db = services[0];
    CHECK(db.image == "postgres:17");
    CHECK(db.command == Strings{"postgres", "-c", "search_path=a, b"});
    CHECK(db.ports == std::vector<PublishedPort>{{5433, 5432}, {8080, 80}});
    CHECK(db.healthcheck == Strings{"CMD-SHELL", "pg_isready -U $POSTGRES_USER"});
    CHECK(db.files == Variables{{"/docker-entrypoint-initdb.d", "db/init"}});
    CHECK(db.aliases == Strings{"shop_db"});
    CHECK(memory_of(services) == 300 * mib + gib);
    CHECK(services[1].depends_on == Strings{"db"});
    CHECK(services[1].runs_once);
    CHECK(services[1].entrypoint == Strings{});
    for (const char* words :
         {"web is left", "worker is left", "assets is left", "nginx is left", "admin is left",
          "router is left", "/etc is not mounted", "`privileged` is ignored"}) {
        CHECK_MESSAGE(contains(join(notes, "\n"), words), words);
    }
}

TEST_CASE("a compose file's variables come from the repository alone") {
    const Variables beside{{".env.example", "USER=shop\nEMPTY=\nURL=pg://${USER}"}, {"db.env", "A=1\nB=2"}};
    CHECK(composed_service(
              "    env_file: [./db.env, {path: gone.env}]\n"
              "    environment: [B=x=y, USER, HOME, 'C=${EMPTY:-${URL}}${EMPTY-no}${USER:+!}$PATH']",
              beside)
              .env == Variables{{"A", "1"}, {"B", "x=y"}, {"USER", "shop"}, {"C", "pg://shop!"}});
    CHECK(composed_service("    environment: {a.b: 1, USER: , D: '$$5 $USER'}", beside).env ==
          Variables{{"a.b", "1"}, {"USER", "shop"}, {"D", "$5 shop"}});
    CHECK(composed("services: {db: {image: pg, user: '${WHO:?}'}}")->notes.at(0).ends_with("empty: WHO"));
}

TEST_CASE("env files are read as Compose reads them") {
    const Variables beside{{".env", "PW=pw\nspring.profile=dev\nBARE\n"},
                           {"db.env", "discovery.type=one\nU=bob\nURL=x://$U:$PW\nP='a${b}c'"}};
    CHECK(composed_service("    env_file: db.env", beside).env ==
          Variables{{"discovery.type", "one"}, {"U", "bob"}, {"URL", "x://bob:pw"}, {"P", "a${b}c"}});
    check_says(composed("services: {db: {image: pg, user: $PW}}", {{".env", "PW=pw\nA=\"open"}}),
               "it needs PW from .env");
}

TEST_CASE("an override file is laid over the compose file") {
    const Service service = composed_service(
        "    environment: [A=1, B=2]\n    command: [old]\n    volumes: [./a:/a]",
        {{"compose.override.yaml",
          "services: {db: {environment: {B: 3}, command: [new], volumes: ['./b:/b']}}\nvolumes:"}});
    CHECK(service.env == Variables{{"A", "1"}, {"B", "3"}});
    CHECK(service.command == Strings{"new"});
    CHECK(service.files == Variables{{"/a", "a"}, {"/b", "b"}});
}

TEST_CASE("a compose file's secrets and configs are files of the repository, or nothing") {
    CHECK(composed_service(
              "    secrets: [pw, outer, host]\n    configs: [{source: conf, target: /etc/db.conf}]\n"
              "secrets: {pw: {file: ./db/pw.txt}, outer: {environment: KEY}, host: {file: /srv/pw}}\n"
              "configs: {conf: {file: db.conf}}")
              .files == Variables{{"/run/secrets/pw", "db/pw.txt"}, {"/etc/db.conf", "db.conf"}});
}

TEST_CASE("a fault in a compose file is told with its line") {
    check_says(composed("services:\n  db:\n    image: ${X"),
               "line 3: services.db.image: a ${ is never closed");
    check_says(composed("services:\n  db: {image: a, command: \"x 'y\"}"), "never closed");
    check_says(composed("services:\n  db: {image: a, mem_limit: much}"), "expected a size");
    check_says(composed("name: shop"), "expected a compose file");
}

TEST_CASE("a service's command is run by a shell only if it needs one") {
    CHECK(named_services("{a: {image: i, command: redis-server --save ''}}")[0].command ==
          Strings{"redis-server", "--save", ""});
    CHECK(named_services("{a: {image: i, command: [redis-server, --save, '']}}")[0].command ==
          Strings{"redis-server", "--save", ""});
    CHECK(named_services("{a: {image: i, command: seed && serve}}")[0].command ==
          Strings{"sh", "-c", "seed && serve"});
}

TEST_CASE("named services amend, replace and turn off those of a compose file") {
    const JobOptions options =
        spec_with_services("[ops/compose.yml, {db: {memory: 1g, env: {B: 3}}, ui: off, kv: {image: valkey}}]")
            ->options;
    const auto under = composed("services: {db: {image: pg, environment: [A=1, B=2], depends_on: [ui]}, "
                                "ui: {image: ui}, kv: {image: redis, command: x}}");
    const auto services = services_to_run(overlaid(under->services, options.services)).value();
    CHECK(options.compose_file == "ops/compose.yml");
    REQUIRE(services.size() == 2);
    CHECK(services[0].env == Variables{{"A", "1"}, {"B", "3"}});
    CHECK(services[1].command.empty());
    CHECK(memory_of(services) == gib + 256 * mib);
}

TEST_CASE("services that could never run are refused") {
    check_says(spec_with_services("{localhost: {image: i}}"), "host name");
    check_says(spec_with_services("[postgres, redis]"), "path of a compose file");
    check_says(spec_with_services("{db: postgres}"), "expected its keys");
    check_says(spec_with_services("{db: {image: i, ports: [70000]}}"), "is not a port");
    check_says(services_to_run(named_services("{db: {memory: 1g}}")), "needs an \"image\"");
    check_says(services_to_run(named_services("{db: {image: i, depends_on: kv}}")), "no service \"kv\"");
    check_says(
        services_to_run(named_services("{a: {image: i, depends_on: b}, b: {image: i, depends_on: a}}")),
        "circle");
}
