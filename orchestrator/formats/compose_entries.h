#pragma once

#include "formats/compose_variables.h"
#include "formats/field.h"

namespace loops::formats {

/// Reads the keys of a compose file's services. Only those that grant nothing are read: there is no way here
/// to a privilege, or to a path on the host. Its calls throw a fault.
class ComposeEntries {
public:
    ComposeEntries(ComposeVariables& variables, Strings& notes) : variables_(variables), notes_(notes) {}

    Service read_service(const Field& entry, Keys& top);

    /// With its variables filled in.
    std::string text(const Field& field);

    /// For each path in the container, what is mounted there from the host. Named volumes are not listed.
    Variables bind_mounts(Keys& keys);

private:
    Strings words(const Field& field);
    void read_environment(Keys& keys, Service& service);
    void read_ports(Keys& keys, Service& service);
    void read_aliases(Keys& keys, Service& service);
    void read_memory(Keys& keys, Service& service);
    void read_named_files(Keys& keys, Keys& top, Service& service);
    void note(const Service& service, const std::string& words);

    ComposeVariables& variables_;
    Strings& notes_;
};

} // namespace loops::formats
