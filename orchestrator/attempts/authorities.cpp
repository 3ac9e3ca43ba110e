#include "attempts/authorities.h"

#include "base/base64.h"

namespace loops::attempts {
namespace {

/// A big-endian number of `size` bytes.
std::string number_bytes(std::size_t size, std::uint64_t value) {
    std::string bytes(size, '\0');
    for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, value >>= 8U) {
        *byte = static_cast<char>(value & 0xFFU);
    }
    return bytes;
}

std::string counted(std::size_t size, const std::string& bytes) {
    return number_bytes(size, bytes.size()) + bytes;
}

Strings certificates_in(std::string_view pem) {
    constexpr std::string_view opening = "-----BEGIN CERTIFICATE-----";
    Strings found;
    for (auto start = pem.find(opening); start != std::string_view::npos; start = pem.find(opening)) {
        pem.remove_prefix(start + opening.size());
        std::string text(pem.substr(0, pem.find('-')));
        std::erase_if(text, [](char letter) { return letter <= ' '; });
        found.push_back(from_base64(text));
    }
    return found;
}

} // namespace

std::string own_authorities() {
    if (const char* named = std::getenv("SSL_CERT_FILE"); named != nullptr && *named != '\0') {
        return read_file(named).value_or("");
    }
    std::error_code missing;
    const bool has_own = !fs::is_empty("/usr/local/share/ca-certificates", missing) && !missing;
    return has_own ? read_file("/etc/ssl/certs/ca-certificates.crt").value_or("") : "";
}

std::string java_trust_store(std::string_view pem) {
    constexpr std::uint64_t magic = 0xFEEDFEED;
    constexpr int version = 2;
    constexpr int trusted_certificate = 2;
    const Strings certificates = certificates_in(pem);
    std::string store =
        number_bytes(4, magic) + number_bytes(4, version) + number_bytes(4, certificates.size());
    for (int alias = 0; const std::string& certificate : certificates) {
        store += number_bytes(4, trusted_certificate) + counted(2, std::to_string(alias++)) +
                 number_bytes(8, 0) + counted(2, "X.509") + counted(4, certificate);
    }
    return store; // Java reads the digest that could follow only if it is given a password.
}

Variables lend_authorities(const std::string& pem, const sandbox::Folder& folder,
                           const sandbox::Places& places) {
    // The file may also hold a private key, so only its certificates are passed on.
    std::string bundle;
    for (const std::string& certificate : certificates_in(pem)) {
        bundle += "-----BEGIN CERTIFICATE-----\n";
        for (std::size_t start = 0; start < certificate.size(); start += 48) {
            bundle += to_base64(std::string_view(certificate).substr(start, 48)) + '\n';
        }
        bundle += "-----END CERTIFICATE-----\n";
    }
    if (bundle.empty()) {
        return {};
    }
    write_file(folder.control() / "authorities.pem", bundle);
    write_file(folder.control() / "authorities.jks", java_trust_store(pem));
    Variables env{{"LOOPS_TRUST_STORE", places.control / "authorities.jks"}};
    for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "PIP_CERT",
                             "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "CARGO_HTTP_CAINFO"}) {
        env[name] = places.control / "authorities.pem";
    }
    return env;
}

} // namespace loops::attempts
