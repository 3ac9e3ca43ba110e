# Builds the shipped files into the program, as base/shipped.h declares. They are the ones listed in
# shipped.txt: the checkout is also a home, and a user's own roles and .env must stay out.
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/shipped.txt shipped_paths REGEX "^[^#]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/shipped.txt)

set(shipped_entries "")
foreach(path IN LISTS shipped_paths)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${path})
    file(READ ${PROJECT_SOURCE_DIR}/${path} content)
    string(APPEND shipped_entries "    {\"${path}\", R\"shipped_file(${content})shipped_file\"},\n")
endforeach()

set(LOOPS_SHIPPED_SOURCE ${CMAKE_BINARY_DIR}/generated/shipped.cpp)
file(CONFIGURE OUTPUT ${LOOPS_SHIPPED_SOURCE} @ONLY CONTENT [[
#include "base/shipped.h"

std::span<const loops::ShippedFile> loops::base::shipped_files() {
    static constexpr ShippedFile files[] = {
@shipped_entries@    };
    return files;
}
]])
