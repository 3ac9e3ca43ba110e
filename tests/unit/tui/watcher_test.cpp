#include "scratch.h"
#include "tui/watcher.h"

using namespace loops;
using namespace loops::tui;

TEST_CASE("a change in any folder of settings is noticed") {
    const Scratch scratch;
    const Home home{scratch.path};
    home.make_folders();
    for (const fs::path& folder : home.settings_folders()) {
        fs::create_directories(folder);
    }
    const Watcher watcher(home);
    for (const fs::path& folder : home.settings_folders()) {
        CAPTURE(folder);
        write_file(folder / "mine.yaml", "{}");
        Changed changed;
        watcher.take(changed);
        CHECK(changed.settings);
        CHECK_FALSE(changed.board);
    }
}
