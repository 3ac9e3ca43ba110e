find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(CMARK REQUIRED IMPORTED_TARGET libcmark-gfm)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl>=7.85)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(GIT2 REQUIRED IMPORTED_TARGET libgit2>=1.5)
pkg_check_modules(NCURSES REQUIRED IMPORTED_TARGET ncursesw)
pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET libsystemd)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-cpp)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)

# What every target is compiled with, tests included.
add_library(loops_headers INTERFACE)
target_include_directories(loops_headers INTERFACE ${PROJECT_SOURCE_DIR}/orchestrator)
target_compile_definitions(loops_headers INTERFACE LOOPS_VERSION="${PROJECT_VERSION}")
target_link_libraries(loops_headers INTERFACE Threads::Threads nlohmann_json::nlohmann_json Boost::headers)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
    # Its core.h has fmt::format only on request. Before that, core.h is the much lighter way to get it.
    target_compile_definitions(loops_headers INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()

add_library(loops_sanitizers INTERFACE)
if(LOOPS_SANITIZE)
    target_compile_options(loops_sanitizers INTERFACE -fsanitize=${LOOPS_SANITIZE}
        -fno-sanitize-recover=all -fno-omit-frame-pointer)
    # GCC warns that the thread sanitizer ignores the fences that Asio puts around its handlers.
    target_compile_options(loops_sanitizers INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
    target_link_options(loops_sanitizers INTERFACE -fsanitize=${LOOPS_SANITIZE})
endif()

# Designated initializers leave fields out on purpose. GCC's -Wrestrict misfires inside std::string.
set(LOOPS_WARNINGS -Wall -Wextra -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<BOOL:${LOOPS_WERROR}>:-Werror>)
