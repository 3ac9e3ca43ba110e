#include "formats/service_keys.h"

#include "formats/key_table.h"

#include <charconv>
#include <fmt/core.h>

namespace loops::formats {
namespace {

/// The first and the last of "80" or "8000-8005".
std::optional<std::pair<int, int>> port_range(std::string_view text) {
    const auto port = [](std::string_view digits) {
        int value = 0;
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
        return error == std::errc{} && end == digits.data() + digits.size() && value <= 65535 ? value : 0;
    };
    const int first = port(text.substr(0, text.find('-')));
    const int last = port(text.substr(text.find('-') + 1));
    return first > 0 && last >= first ? std::optional(std::pair(first, last)) : std::nullopt;
}

/// A plain command is handed to the image's entrypoint word by word, as stock images expect.
Strings service_words(const Field& field) {
    const std::string text = field.shell_command();
    if (text.find_first_of("|&;<>$`\n") != std::string::npos) {
        return {"sh", "-c", text};
    }
    const auto plain = command_words(text);
    if (!plain) {
        throw field.fault(plain.error().message());
    }
    return *plain;
}

std::vector<PublishedPort> read_ports(const Field& field) {
    std::vector<PublishedPort> ports;
    for (const Field& item : field.items()) {
        const auto found = published_ports(item.scalar());
        if (!found || found->empty()) {
            throw item.fault(found ? "only TCP reaches a service" : found.error().message());
        }
        ports.insert(ports.end(), found->begin(), found->end());
    }
    return ports;
}

KeyTable service_keys(Service& service) {
    const Form<std::vector<PublishedPort>> ports{
        one_or_more(either(form::text().shape, form::count(1, 65535).shape)), read_ports};
    return {
        {"image", service.image, form::text(image_name), "Its image, such as postgres:17"},
        {"command", service.command, form::command(service_words),
         "A list of words, or one line. Default: the image's"},
        {"entrypoint", service.entrypoint, form::command(service_words),
         "The same, for the image's entrypoint"},
        {"env", form::variables(service.env), "Its variables. ${NAME} comes from config/.env"},
        Key("memory", service.memory, form::size(6 * mib), "Its cap on memory, such as 512m")
            .without_default(),
        {"ready", service.ready, form::shell_command(), "A shell command that passes in it once it serves"},
        {"timeout", service.timeout, form::duration(100ms), "How long it may take to get ready, such as 2m"},
        {"depends_on", service.depends_on, form::texts(service_name),
         "Services that must be ready before it starts"},
        {"ports", service.ports, ports,
         "The ports that are also on the sandbox's 127.0.0.1, as 5432 or \"5433:5432\""},
    };
}

Service read_service(const Field& field) {
    Service service{.name = field.key(service_name), .is_off = field.is_off()};
    if (service.is_off) {
        return service;
    }
    if (field.node().kind != Node::Kind::object) {
        throw field.fault("expected its keys, like {image: \"postgres:17\"}, or off");
    }
    read_table(field, service_keys(service));
    return service;
}

void read_services(const Field& field, JobOptions& options) {
    for (const Field& item : field.items()) {
        if (item.node().kind == Node::Kind::object) {
            for (const Field& entry : item.entries()) {
                options.services = overlaid(std::move(options.services), {read_service(entry)});
            }
            continue;
        }
        const std::string path = item.text(workspace_path);
        if (!lower(path).ends_with(".yaml") && !lower(path).ends_with(".yml")) {
            throw item.fault("expected the path of a compose file, or services like {db: {image: "
                             "\"postgres:17\"}}");
        }
        if (std::exchange(options.compose_file, path)) {
            throw item.fault("only one compose file can be named");
        }
    }
}

} // namespace

Result<std::string> service_name(std::string_view text) {
    auto name = role_name(text);
    if (name && (one_of(*name, "localhost", "sandbox") || name->size() > 63 ||
                 name->find_first_not_of("0123456789.") == std::string::npos)) {
        return bad_input(
            fmt::format("\"{}\" cannot be a service's host name; choose one like db", one_line(text, 80)));
    }
    return name;
}

Result<Strings> command_words(std::string_view text) {
    Strings words;
    bool in_word = false;
    char quote = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        const char next = at + 1 < text.size() ? text[at + 1] : '\0';
        if (quote != '\'' && letter == '\\' && next == '\n') {
            ++at;
            continue;
        }
        if (quote == 0 && one_of(letter, ' ', '\t', '\n')) {
            in_word = false;
            continue;
        }
        if (!std::exchange(in_word, true)) {
            words.emplace_back();
        }
        if (quote == 0 ? one_of(letter, '"', '\'') : letter == quote) {
            quote = quote == 0 ? letter : '\0';
        } else if (letter == '\\' && next != 0 &&
                   (quote == 0 || (quote == '"' && one_of(next, '"', '\\', '$', '`')))) {
            words.back() += text[++at];
        } else {
            words.back() += letter;
        }
    }
    if (quote != 0) {
        return bad_input("a quote in the command is never closed");
    }
    return words;
}

Result<std::vector<PublishedPort>> published_ports(std::string_view text) {
    constexpr int most_in_range = 100;
    std::vector<PublishedPort> ports;
    const std::string whole = lower(trim(text));
    if (whole.ends_with("/udp") || whole.ends_with("/sctp")) {
        return ports;
    }
    const Strings parts = split(replace_all(whole, "/tcp", ""), ':');
    const auto inner = port_range(parts.empty() ? "" : parts.back());
    const bool names_outer = parts.size() > 1 && !one_of(parts[parts.size() - 2], "", "0");
    const auto outer = names_outer ? port_range(parts[parts.size() - 2]) : inner;
    if (!inner || !outer) {
        return bad_input(
            fmt::format("\"{}\" is not a port; write one like 5432 or \"5433:5432\"", one_line(text, 80)));
    }
    for (int step = 0;
         step <= std::min({inner->second - inner->first, outer->second - outer->first, most_in_range});
         ++step) {
        ports.push_back({outer->first + step, inner->first + step});
    }
    return ports;
}

Form<void> services_form(JobOptions& options) {
    const Shape service = either(shape_of(service_keys), plain_shape(Shape::Kind::off));
    return {one_or_more(either(collection(Shape::Kind::named, service), {.pattern = R"(.*\.ya?ml)"})),
            [&options](const Field& field) { read_services(field, options); }};
}

} // namespace loops::formats
