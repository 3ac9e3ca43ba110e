# The parsers are compiled again here, with coverage and sanitizers, so that nothing else has to be.
set(sources
    base/clock base/files base/http base/ids base/json base/secrets base/text base/units
    model/config model/repo_url policy/access/network
    llm/chat_errors llm/chat_events llm/fault llm/features llm/request llm/request_json llm/usage)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/orchestrator/)
list(TRANSFORM sources APPEND .cpp)

file(GLOB runner_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/orchestrator/formats/runners/*.cpp)
list(APPEND sources ${runner_sources})

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_executable(fuzz_wire wire.cpp ${sources})
target_compile_options(fuzz_wire PRIVATE -O1 -gline-tables-only ${sanitizers})
target_link_options(fuzz_wire PRIVATE ${sanitizers})
target_link_libraries(fuzz_wire PRIVATE loops_headers fmt::fmt PkgConfig::CURL PkgConfig::EXPAT)
set_target_properties(fuzz_wire PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
