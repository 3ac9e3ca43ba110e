// A trial's entry, with the keys that config/loops.yaml takes.

#include "base/json.h"
#include "views/documents.h"

namespace loops::views {
namespace {

/// `size_text` rounds.
std::string exact_size(Bytes size) {
    return size % gib == 0 ? std::to_string(size / gib) + 'g' : std::to_string((size + mib - 1) / mib) + 'm';
}

Json service_keys(const Service& service) {
    Json keys{{"image", service.image}};
    if (!service.command.empty()) {
        keys["command"] = service.command;
    }
    if (!service.env.empty()) {
        keys["env"] = service.env;
    }
    for (const auto& [outer, inner] : service.ports) {
        keys["ports"].push_back(std::to_string(outer) + ':' + std::to_string(inner));
    }
    if (!service.ready.empty()) {
        keys["ready"] = service.ready;
    }
    return keys;
}

} // namespace

Json entry_document(const JobOptions& options) {
    Json entry = Json::object();
    for (const auto& [key, text] :
         {std::pair("base_branch", options.base_branch), std::pair("image", options.sandbox.image),
          std::pair("setup", options.setup), std::pair("verify", options.verify),
          std::pair("services", options.compose_file)}) {
        if (text) {
            entry[key] = *text;
        }
    }
    for (const Service& service : options.services) {
        entry["services"][service.name] = service_keys(service);
    }
    if (!options.env.empty()) {
        entry["env"] = options.env;
    }
    for (const auto& [key, size] :
         {std::pair("memory", options.sandbox.memory), std::pair("disk", options.sandbox.disk)}) {
        if (size) {
            entry["sandbox"][key] = exact_size(*size);
        }
    }
    if (options.sandbox.timeout) {
        entry["sandbox"]["timeout"] = duration_text(*options.sandbox.timeout);
    }
    if (!options.allow.empty()) {
        entry["allow"] = options.allow;
    }
    return entry;
}

} // namespace loops::views
