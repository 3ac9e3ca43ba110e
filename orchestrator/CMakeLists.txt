# The layers, lowest first. A folder includes only from rows above its own; a test reads this list.
set(LOOPS_LAYERS
    "base"
    "model"
    "policy checks"
    "formats board git sandbox llm forge net"
    "landing report decomposer safe_mode store"
    "gateway workspace notify"
    "upstream"
    "intake attempts"
    "trial follow"
    "upkeep together"
    "views"
    "commands"
    "dispatcher"
    "web mcp tui"
    "cli"
)

set(base_libraries fmt::fmt PkgConfig::CURL)
set(formats_libraries PkgConfig::YAML PkgConfig::EXPAT)
set(board_libraries SQLiteCpp SQLite::SQLite3)
set(git_libraries PkgConfig::GIT2)
set(report_libraries PkgConfig::CMARK)
set(net_libraries PkgConfig::ZLIB)
set(sandbox_libraries PkgConfig::ARCHIVE PkgConfig::ZLIB PkgConfig::YAML)
set(dispatcher_libraries PkgConfig::SYSTEMD)
set(web_libraries loops_pages)
set(cli_libraries CLI11::CLI11 loops_commit)

# One library to a folder, named loops_FOLDER. A release build compiles each as one unit.
set(lower_layers loops_headers loops_sanitizers)
foreach(row IN LISTS LOOPS_LAYERS)
    separate_arguments(folders UNIX_COMMAND ${row})
    set(row_targets "")
    foreach(folder IN LISTS folders)
        file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
        if(sources)
            add_library(loops_${folder} STATIC ${sources})
            target_compile_options(loops_${folder} PRIVATE ${LOOPS_WARNINGS})
            target_link_libraries(loops_${folder} PUBLIC ${lower_layers} ${${folder}_libraries})
            set_target_properties(loops_${folder} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
            list(APPEND row_targets loops_${folder})
        endif()
    endforeach()
    list(APPEND lower_layers ${row_targets})
endforeach()

# Private, because its flags define feature macros.
target_link_libraries(loops_tui PRIVATE PkgConfig::NCURSES)

foreach(folder base net llm gateway)
    target_compile_options(loops_${folder} PRIVATE ${LOOPS_HOT_FLAGS})
endforeach()

# GCC 12 misfires inside std::stop_source when it optimises for size.
target_compile_options(loops_cli PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

add_library(loops_shipped STATIC ${LOOPS_SHIPPED_SOURCE})
target_link_libraries(loops_shipped PRIVATE loops_headers)
target_link_libraries(loops_base PUBLIC loops_shipped)

if(TARGET loops_cli)
    add_executable(loops main.cpp)
    target_link_libraries(loops PRIVATE loops_cli)
endif()

include(guest/guest.cmake OPTIONAL)
