#include "cli/inputs.h"

#include "base/encoding.h"
#include "upkeep/homes.h"

#include <cstdlib>
#include <fcntl.h>
#include <unistd.h>

namespace loops::cli {
namespace {

std::string read_input(int fd, const std::string& name) {
    std::string text = read_up_to(fd, max_spec_size + 1);
    if (text.size() > max_spec_size) {
        throw bad_input(name + " is larger than the limit of " + size_text(max_spec_size));
    }
    return text;
}

} // namespace

std::string named_home(const Arguments& arguments) {
    const char* variable = std::getenv("LOOPS_HOME");
    return arguments.has("--home") || variable == nullptr ? optional_value(arguments, "--home") : variable;
}

Home home_of(const Arguments& arguments) { return upkeep::find_home(named_home(arguments)); }

Home usable_home(const Arguments& arguments) { return Store(home_of(arguments)).home(); }

std::string text_of(const Arguments& arguments, const std::string& name) {
    if (arguments.text(name) != "-") {
        return arguments.text(name);
    }
    return replace_all(decoded_text(read_input(STDIN_FILENO, "stdin")).value(), "\r\n", "\n");
}

commands::SpecText spec_text_of(const Arguments& arguments) {
    const std::string path = arguments.text("SPEC");
    if (path == "-") {
        return {read_input(STDIN_FILENO, "the spec"), fs::current_path()};
    }
    const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) {
        throw bad_input(system_failure("cannot read " + path).message());
    }
    if (fs::is_directory(path)) {
        throw bad_input(path + " is a folder, and a spec is a file");
    }
    return {read_input(file.get(), path),
            fs::is_regular_file(path) ? fs::canonical(path).parent_path() : fs::current_path(),
            formats::spec_format(path)};
}

std::string optional_value(const Arguments& arguments, const std::string& name) {
    if (arguments.has(name) && trim(arguments.text(name)).empty()) {
        throw bad_input(name + " is empty");
    }
    return arguments.text(name);
}

std::optional<Duration> period_of(const Arguments& arguments, const std::string& name) {
    const auto period = parse_duration(arguments.text(name));
    if (arguments.has(name) && !period) {
        throw bad_input(name + " takes a period with its unit, such as 12h or 7d");
    }
    return period;
}

} // namespace loops::cli
