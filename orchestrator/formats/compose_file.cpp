#include "formats/compose_file.h"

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
            notes_.push_back("these variables have no value in the repository, and are empty: " +
                             one_line(join(Strings(unset.begin(), unset.end()), ", "), 400));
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

} // namespace

Result<ComposeServices> read_compose_file(std::string_view text, const FileBeside& file_beside) {
    return checked("", [&] {
        const Node top = yaml_tree(text);
        return ComposeReader(file_beside).read(Field(top));
    });
}

} // namespace loops::formats
