# Builds the dashboard's pages, and the scripts that the system's packages provide, into the program as
# web/pages.h declares. The assembler reads them, so that a file may hold any bytes.
find_file(LOOPS_CHART_JS NAMES chart.umd.min.js chart.umd.js chart.min.js
    PATHS /usr/share/javascript/chart.js NO_DEFAULT_PATH REQUIRED)
find_file(LOOPS_MARKED_JS NAMES marked.umd.min.js marked.min.js marked.umd.js
    PATHS /usr/share/javascript/marked NO_DEFAULT_PATH REQUIRED)
find_file(LOOPS_PURIFY_JS NAMES purify.min.js purify.js
    PATHS /usr/share/nodejs/dompurify/dist NO_DEFAULT_PATH REQUIRED)
find_file(LOOPS_HIGHLIGHT_JS NAMES highlight.min.js highlight.js
    PATHS /usr/share/javascript/highlight.js NO_DEFAULT_PATH REQUIRED)
find_file(LOOPS_DIFF_JS NAMES diff.min.js diff.js PATHS /usr/share/nodejs/diff/dist NO_DEFAULT_PATH REQUIRED)

set(page_folder ${PROJECT_SOURCE_DIR}/orchestrator/web/pages)
file(GLOB_RECURSE page_paths CONFIGURE_DEPENDS RELATIVE ${page_folder} ${page_folder}/*)
list(FILTER page_paths EXCLUDE REGEX "(^|/)\\.")
list(TRANSFORM page_paths PREPEND ${page_folder}/ OUTPUT_VARIABLE page_files)
list(APPEND page_paths vendor/chart.js vendor/marked.js vendor/purify.js vendor/highlight.js vendor/diff.js)
list(APPEND page_files ${LOOPS_CHART_JS} ${LOOPS_MARKED_JS} ${LOOPS_PURIFY_JS} ${LOOPS_HIGHLIGHT_JS}
    ${LOOPS_DIFF_JS})

set(page_data "")
set(page_entries "")
foreach(path file IN ZIP_LISTS page_paths page_files)
    string(MAKE_C_IDENTIFIER "loops_page_${path}" name)
    string(APPEND page_data "extern \"C\" const char ${name}[], ${name}_end[];\n"
        "asm(R\"(.pushsection .rodata\n${name}: .incbin \"${file}\"\n${name}_end: .byte 0\n.popsection)\");\n")
    string(APPEND page_entries "        {\"${path}\", {+${name}, +${name}_end}},\n")
endforeach()

set(page_source ${CMAKE_BINARY_DIR}/generated/pages.cpp)
file(CONFIGURE OUTPUT ${page_source} @ONLY CONTENT [[
#include "web/pages.h"

@page_data@
std::span<const loops::ShippedFile> loops::web::built_in_pages() {
    static const ShippedFile files[] = {
@page_entries@    };
    return files;
}
]])
set_source_files_properties(${page_source} PROPERTIES OBJECT_DEPENDS "${page_files}")
add_library(loops_pages STATIC ${page_source})
target_link_libraries(loops_pages PRIVATE loops_headers)
target_compile_options(loops_pages PRIVATE -fno-lto)
set_target_properties(loops_pages PROPERTIES CXX_COMPILER_LAUNCHER "" UNITY_BUILD OFF)
