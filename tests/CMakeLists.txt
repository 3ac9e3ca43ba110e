find_package(doctest REQUIRED)

add_library(test_main STATIC unit/main.cpp)
target_include_directories(test_main PUBLIC unit)
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
    LOOPS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests take longer to optimise than to run.
target_compile_options(test_main PUBLIC -O0)
target_link_libraries(test_main PUBLIC doctest::doctest loops_base)

# The guest is a static program, so its agent is compiled again as a library that tests can link.
file(GLOB agent_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/orchestrator/guest/agent/*.cpp)
add_library(loops_guest STATIC EXCLUDE_FROM_ALL ${agent_sources})
target_compile_options(loops_guest PRIVATE ${LOOPS_WARNINGS} -O0)
target_link_libraries(loops_guest PUBLIC loops_llm loops_sandbox)
set_target_properties(loops_guest PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

# unit/FOLDER/ becomes the program test_FOLDER, which tests orchestrator/FOLDER/.
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(folder IN LISTS entries)
    file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
    if(sources)
        add_executable(test_${folder} ${sources})
        target_link_libraries(test_${folder} PRIVATE test_main loops_${folder})
        set_target_properties(test_${folder} PROPERTIES
            RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests UNITY_BUILD_BATCH_SIZE 0)
        add_test(NAME ${folder} COMMAND test_${folder})
    endif()
endforeach()

# The runtimes look for the guest beside the running program.
add_dependencies(test_sandbox loops-guest)
file(CREATE_LINK ../loops-guest ${CMAKE_CURRENT_BINARY_DIR}/loops-guest SYMBOLIC)
