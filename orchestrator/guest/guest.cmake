# loops-guest is mounted into any image, so it is static. That rules out sanitizers and shared
# libraries, so it compiles for itself the sources that it shares with the daemon.
file(GLOB guest_base CONFIGURE_DEPENDS base/*.cpp)
list(FILTER guest_base EXCLUDE REGEX "/(base64|encoding|http|outer_proxy)\\.cpp$")
file(GLOB guest_llm CONFIGURE_DEPENDS llm/chat*.cpp)
file(GLOB guest_agent CONFIGURE_DEPENDS guest/agent/*.cpp)
file(GLOB guest_supervisor CONFIGURE_DEPENDS guest/*.cpp
    sandbox/by_products.cpp sandbox/ignored_files.cpp sandbox/inside.cpp sandbox/unix_socket.cpp
    sandbox/launch.cpp sandbox/processes.cpp sandbox/service_plan.cpp sandbox/tree.cpp)
file(GLOB guest_pod CONFIGURE_DEPENDS guest/pod/*.cpp sandbox/transfer/*.cpp)

add_executable(loops-guest ${guest_pod} ${guest_base} ${guest_llm} ${guest_agent} ${guest_supervisor})
foreach(group base llm agent supervisor pod)
    set_source_files_properties(${guest_${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
set_target_properties(loops-guest PROPERTIES UNITY_BUILD_MODE GROUP)
target_compile_definitions(loops-guest PRIVATE FMT_HEADER_ONLY)
target_compile_options(loops-guest PRIVATE ${LOOPS_WARNINGS})
target_include_directories(loops-guest SYSTEM PRIVATE
    $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(loops-guest PRIVATE loops_headers z)
target_link_options(loops-guest PRIVATE -static)
# It has no search path for an installation to rewrite.
set_target_properties(loops-guest PROPERTIES SKIP_BUILD_RPATH ON INSTALL_RPATH "")
