#include "formats/compose_file.h"

#include "base/files.h"
#include "formats/compose_entries.h"

#include <fmt/core.h>

namespace loops::formats {
namespace {

class ComposeReader {
public:
    explicit ComposeReader(const FileBeside& file_beside) : variables_(file_beside) {}

    ComposeServices read(const Field& top) {
        Keys keys(top);
        const std::vector<Field> entries = keys.section("services").members();
        if (keys.given("include") != nullptr) {
            notes_.emplace_back("the files in `include` are not read");
        } else if (entries.empty()) {
            throw top.fault("expected a compose file, with a key \"services\"");
        }
        for (const Field& entry : entries) {
            note_conditions(entry);
            if (Keys own(entry); own.given("build") != nullptr) {
                app_images_.insert(entries_.text(own.section("image")));
            }
        }
        std::vector<Service> services;
        for (const Field& entry : entries) {
            if (const std::string why = reason_to_skip(entry); !why.empty()) {
                notes_.push_back(fmt::format("{} is left out: {}", one_line(entry.node().key, 80), why));
            } else {
                services.push_back(entries_.read_service(entry, keys));
            }
        }
        settle_dependencies(services);
        if (const auto& unset = variables_.unset(); !unset.empty()) {
            const std::string names = one_line(join(Strings(unset.begin(), unset.end()), ", "), 400);
            if (!variables_.env_fault().empty()) {
                throw bad_input(fmt::format("it needs {} from {}", names, variables_.env_fault()));
            }
            notes_.push_back("these variables have no value in the repository, and are empty: " + names);
        }
        return {std::move(services), std::move(notes_)};
    }

private:
    std::string reason_to_skip(const Field& entry) {
        Keys keys(entry);
        const auto skip_as_app = [&](const char* why) {
            app_.insert(lower(entry.node().key));
            return why;
        };
        if (keys.given("build") != nullptr) {
            return skip_as_app("it is built from the repository");
        }
        if (!keys.section("profiles").node().items.empty()) {
            return "it starts only with a profile";
        }
        if (keys.given("extends") != nullptr || keys.given("image") == nullptr) {
            return "it has no image of its own, or it needs `extends`, which is not read";
        }
        if (app_images_.contains(entries_.text(keys.section("image")))) {
            return skip_as_app("its image is built from the repository");
        }
        for (const auto& [target, source] : entries_.bind_mounts(keys)) {
            if (source.find_first_not_of("./") == std::string::npos && !source.starts_with('/')) {
                return skip_as_app("it runs the repository's own code");
            }
            if (source.ends_with("/docker.sock")) {
                return "it needs the host's Docker engine";
            }
        }
        return "";
    }

    void settle_dependencies(std::vector<Service>& services) {
        const auto needs_app = [&](const Service& service) {
            return std::ranges::any_of(service.depends_on,
                                       [&](const std::string& name) { return app_.contains(name); });
        };
        for (auto front = std::ranges::find_if(services, needs_app); front != services.end();
             front = std::ranges::find_if(services, needs_app)) {
            notes_.push_back(front->name + " is left out: it depends on the project's own app");
            app_.insert(front->name);
            services.erase(front);
        }
        for (Service& service : services) {
            service.runs_once = run_once_.contains(service.name);
            std::erase_if(service.depends_on, [&](const std::string& name) {
                return std::ranges::find(services, name, &Service::name) == services.end();
            });
        }
    }

    void note_conditions(const Field& entry) {
        const Field depends_on = Keys(entry).section("depends_on");
        if (depends_on.node().kind == Node::Kind::object) {
            for (const Field& other : depends_on.members()) {
                if (entries_.text(Keys(other).section("condition")) == "service_completed_successfully") {
                    run_once_.insert(lower(other.node().key));
                }
            }
        }
    }

    ComposeVariables variables_;
    Strings notes_;
    ComposeEntries entries_{variables_, notes_};
    std::set<std::string> app_; // The services that are the project itself.
    std::set<std::string> app_images_;
    std::set<std::string> run_once_;
};

/// `[A=1, B]` as `{A: 1, B: }`, since Compose takes both.
Node as_object(Node node) {
    if (std::exchange(node.kind, Node::Kind::object) == Node::Kind::list) {
        for (Node& item : node.items) {
            const auto sign = item.text.find('=');
            item.key = item.text.substr(0, sign);
            item.kind = sign == std::string::npos ? Node::Kind::null : Node::Kind::text;
            item.text.erase(0, sign == std::string::npos ? sign : sign + 1);
        }
    }
    return node;
}

/// By Compose's rules: objects merge, lists grow, and commands and all else are replaced.
void override_with(Node& node, Node other, int depth = 0) {
    if (depth == 3 && one_of(node.key, "environment", "depends_on")) {
        node = as_object(std::move(node));
        other = as_object(std::move(other));
    }
    if (node.kind == Node::Kind::object && other.kind == Node::Kind::object) {
        for (Node& member : other.items) {
            const auto same = std::ranges::find(node.items, member.key, &Node::key);
            if (same == node.items.end()) {
                node.items.push_back(std::move(member));
            } else {
                override_with(*same, std::move(member), depth + 1);
            }
        }
    } else if (node.kind == Node::Kind::list && other.kind == Node::Kind::list &&
               !one_of(node.key, "command", "entrypoint", "test")) {
        std::ranges::move(other.items, std::back_inserter(node.items));
    } else if (depth > 2) {
        node = std::move(other);
    }
}

} // namespace

Result<ComposeServices> read_compose_file(const std::string& name, const FileBeside& file_beside) {
    const fs::path extension = fs::path(name).extension();
    const std::string second = fs::path(name).replace_extension(".override") += extension;
    const auto changes = file_beside(second);
    return checked(changes ? "with " + second : "", [&] {
        Node top = yaml_tree(file_beside(name).value_or(""));
        if (changes && !trim(*changes).empty()) {
            override_with(top, yaml_tree(*changes));
        }
        return ComposeReader(file_beside).read(Field(top));
    });
}

} // namespace loops::formats
