#include "sandbox/docker/services.h"

#include "base/json.h"
#include "sandbox/docker/container.h"
#include "sandbox/docker/service_container.h"
#include "sandbox/images/images.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

namespace loops::sandbox {
namespace {

/// The engine sends a container's output in frames. Each has a head of 8 bytes that ends in its length.
std::string unframed(std::string_view stream) {
    std::string text;
    while (stream.size() >= 8) {
        std::size_t size = 0;
        for (const char byte : stream.substr(4, 4)) {
            size = size * 256 + static_cast<unsigned char>(byte);
        }
        text += stream.substr(8, size);
        stream.remove_prefix(std::min(8 + size, stream.size()));
    }
    return text;
}

void pack_service_files(const fs::path& path, const std::vector<ServiceFile>& files) {
    const std::unique_ptr<archive, decltype(&archive_write_free)> tar(archive_write_new(),
                                                                      archive_write_free);
    archive_write_set_format_gnutar(tar.get());
    bool worked = archive_write_open_filename(tar.get(), path.c_str()) == ARCHIVE_OK;
    for (const ServiceFile& file : files) {
        const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                                  archive_entry_free);
        archive_entry_set_pathname(entry.get(), file.path.relative_path().c_str());
        archive_entry_set_mode(entry.get(), AE_IFREG | (file.is_executable ? 0755 : 0644));
        archive_entry_set_size(entry.get(), std::ssize(file.content));
        worked = worked && archive_write_header(tar.get(), entry.get()) >= ARCHIVE_WARN &&
                 archive_write_data(tar.get(), file.content.data(), file.content.size()) >= 0;
    }
    if (!worked || archive_write_close(tar.get()) != ARCHIVE_OK) {
        throw system_failure("cannot write " + path.string());
    }
}

} // namespace

std::string ServiceContainers::name_of(const std::string& service) const {
    return url_encode(container_name(home_.id(), attempt_) + '-' + service);
}

std::string ServiceContainers::path(const std::string& service) const {
    return "/containers/" + name_of(service);
}

void ServiceContainers::create(const Sandbox& sandbox, const ContainerSetup& setup, bool was_filled,
                               const std::stop_token& stop) {
    for (const Service& service : sandbox.services) {
        const auto image = guarded([&] { return Images(engine_, home_, {}, stop).ready(service.image); });
        if (!image) {
            throw Error(fmt::format("the service {}: {}", service.name, image.error().message()),
                        image.error().kind());
        }
        const Json details = document_of(engine_.send({.url = "/images/" + image->name + "/json"}));
        const std::string document = service_document(sandbox, setup, service, member(details, "Config"));
        HttpReply reply = create_container(engine_, setup.traits, name_of(service.name), document, stop);
        if (reply.status == http_conflict && !was_filled) {
            remove_container(engine_, path(service.name));
            reply = create_container(engine_, setup.traits, name_of(service.name), document, stop);
        }
        if (!reply.ok() && reply.status != http_conflict) {
            throw Error(fmt::format("Docker refuses the service {}: {}", service.name, refusal_of(reply)));
        }
    }
}

void ServiceContainers::start(const Sandbox& sandbox) {
    for (const Service& service : sandbox.services) {
        const std::string status = status_of(inspect_container(engine_, path(service.name)));
        if (status.empty()) {
            throw Error("Docker is still creating the service " + service.name, ErrorKind::unavailable);
        }
        if (status == "running") {
            continue;
        }
        if (status != "created") {
            throw Error(fmt::format("the service {} was ended from outside", service.name));
        }
        copy_files(sandbox, service.name);
        const HttpReply reply = engine_.send({.method = "POST", .url = path(service.name) + "/start"});
        if (!reply.ok() && reply.status != http_not_modified) {
            throw Error(
                fmt::format("Docker cannot start the service {}: {}", service.name, refusal_of(reply)));
        }
    }
}

/// They are copied and not mounted, so that nothing that a service writes, as root, lands on the host.
void ServiceContainers::copy_files(const Sandbox& sandbox, const std::string& service) {
    const auto files = sandbox.service_files.find(service);
    if (files == sandbox.service_files.end()) {
        return;
    }
    const fs::path tar = sandbox.folder.root / "service.tar";
    pack_service_files(tar, files->second);
    const HttpReply reply =
        engine_.send({.method = "PUT", .url = path(service) + "/archive?path=/", .body_file = tar});
    fs::remove(tar);
    if (!reply.ok()) {
        throw Error(
            fmt::format("Docker cannot give the service {} its files: {}", service, refusal_of(reply)));
    }
}

ServiceEnd ServiceContainers::end(const std::string& name) {
    // Older engines tell of a kill for memory only once the container has ended.
    engine_.send({.method = "POST", .url = path(name) + "/kill"});
    const Json container = inspect_container(engine_, path(name));
    const HttpReply log = engine_.send({.url = path(name) + "/logs?stdout=1&stderr=1"});
    const Json& memory = member(member(container, "HostConfig"), "Memory");
    return {.name = name,
            .out_of_memory = member(member(container, "State"), "OOMKilled") == true,
            .memory = memory.is_number_unsigned() ? memory.get<Bytes>() : 0,
            .log = log.ok() ? unframed(log.body) : "",
            .image = text_member(container, "Image")};
}

/// "" if the container does not run.
std::string ServiceContainers::output_of(const std::string& service, const Strings& command) {
    const HttpReply made =
        engine_.send({.method = "POST",
                      .url = path(service) + "/exec",
                      .body = json_text({{"Cmd", command}, {"User", "0"}, {"AttachStdout", true}})});
    if (!made.ok()) {
        return "";
    }
    const std::string url = "/exec/" + text_member(document_of(made), "Id") + "/start";
    const HttpReply reply = engine_.send({.method = "POST", .url = url, .body = "{}"});
    return reply.ok() ? unframed(reply.body) : "";
}

Bytes ServiceContainers::disk_used(const Strings& names) {
    Bytes used = 0;
    // The engine can only size all of the machine's volumes at once, and this process may not read them.
    for (const std::string& name : names) {
        const Json container = inspect_container(engine_, path(name));
        Strings measure{Places().guest, "disk-usage"};
        for (const auto& volume : member(member(container, "Config"), "Volumes").items()) {
            measure.push_back(fs::path("/") / volume.key());
        }
        used += measure.size() > 2 ? std::strtoull(output_of(name, measure).c_str(), nullptr, 10) : 0;
    }
    // A layer can take seconds, which are not worth spending once the sandbox has ended.
    for (const std::string& name : names) {
        if (status_of(inspect_container(engine_, path(name))) == "running") {
            used += layer_size_of(inspect_container(engine_, path(name), "?size=1"));
        }
    }
    return used;
}

void ServiceContainers::remove() {
    // The shared volume comes with the first of the containers, and cannot go before the last.
    const HttpRequest removal{.method = "DELETE",
                              .url = "/volumes/" + url_encode(container_name(home_.id(), attempt_))};
    HttpReply reply = engine_.send(removal);
    if (reply.status == http_conflict) {
        const std::string filter = label_filter({{home_label, home_.id()}, {attempt_label, attempt_}});
        for (const Json& container : document_of(engine_.send({.url = "/containers/json?all=1&" + filter}))) {
            remove_container(engine_, "/containers/" + text_member(container, "Id"));
        }
        reply = engine_.send(removal);
    }
    if (!reply.ok() && reply.status != http_not_found) {
        throw Error("Docker cannot remove the services: " + refusal_of(reply), ErrorKind::unavailable);
    }
}

} // namespace loops::sandbox
