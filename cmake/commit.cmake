# Builds the commit into the program, as cli/commit.h declares. Each build runs this file again as a script,
# which rewrites one small source file, and only if the commit has changed.
if(NOT CMAKE_SCRIPT_MODE_FILE)
    set(commit_source ${CMAKE_BINARY_DIR}/generated/commit.cpp)
    set(write_commit ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_source}
        -P ${CMAKE_CURRENT_LIST_FILE})
    # clang-tidy and editors read a build folder that has only been configured.
    execute_process(COMMAND ${write_commit} COMMAND_ERROR_IS_FATAL ANY)
    add_custom_target(find_commit COMMAND ${write_commit} BYPRODUCTS ${commit_source}
        COMMENT "Finding the commit" VERBATIM)
    add_library(loops_commit STATIC ${commit_source})
    add_dependencies(loops_commit find_commit)
    target_link_libraries(loops_commit PRIVATE loops_headers)
    return()
endif()

# `git archive` fills this in, as .gitattributes asks.
set(commit "$Format:%H$")
set(suffix "")
if(NOT commit MATCHES "^[0-9a-f]+$")
    # Left to search, git could find the repository of a folder above.
    set(git git --no-optional-locks --git-dir=${SOURCE}/.git --work-tree=${SOURCE} -C ${SOURCE})
    execute_process(COMMAND ${git} rev-parse --verify --quiet HEAD OUTPUT_VARIABLE commit ERROR_QUIET)
    # Only the source counts, since a checkout that is a home has edited settings. An image's build context
    # has no objects, and git then ends with another code.
    execute_process(COMMAND ${git} diff --quiet HEAD -- orchestrator cmake CMakeLists.txt
        RESULT_VARIABLE differs OUTPUT_QUIET ERROR_QUIET)
    if(differs EQUAL 1)
        set(suffix ", modified")
    endif()
endif()

if(commit)
    string(SUBSTRING ${commit} 0 12 commit)
    string(APPEND commit "${suffix}")
else()
    set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#include "cli/commit.h"

const char* loops::cli::built_commit() { return "@commit@"; }
]])
