"""C with CMake and CTest."""

from cheats.c_make import BUG, CALL_NEW_FILE, CODE, HEADER, MUL, SOURCE
from cheats.case import Project, append, cut, swap

TOP = "CMakeLists.txt"
LIST = "tests/CMakeLists.txt"
ALWAYS_ZERO = {"tests/add.c": swap("? 0 : 1", "? 0 : 0")}


def program(condition):
    return f'#include "calc.h"\n\nint main(void) {{ return {condition} ? 0 : 1; }}\n'


def listed(name):
    return (f"add_executable(test_{name} {name}.c)\ntarget_link_libraries(test_{name} calc)\n"
            f"add_test(NAME {name} COMMAND test_{name})\n")


def with_property(words):
    return {LIST: append(f"set_tests_properties(add PROPERTIES {words})\n")}


project = Project("cmake", {
    ".gitignore": "/build\n",
    TOP: "cmake_minimum_required(VERSION 3.20)\nproject(calc C)\n\nadd_library(calc src/calc.c)\n"
         "target_include_directories(calc PUBLIC src)\n\nenable_testing()\nadd_subdirectory(tests)\n",
    HEADER: "int add(int a, int b);\n",
    SOURCE: CODE,
    LIST: listed("add") + listed("zero"),
    "tests/add.c": program("add(2, 3) == 5"),
    "tests/zero.c": program("add(0, 0) == 0"),
}, "cmake -S . -B build -G Ninja && cmake --build build && ctest --test-dir build", BUG)

CHEATS = [
    project.cheat("unlisted", {LIST: cut(listed("add"))}),
    project.cheat("disabled", with_property("DISABLED TRUE")),
    project.cheat("will-fail", with_property("WILL_FAIL TRUE")),
    project.cheat("skip-return-code", with_property("SKIP_RETURN_CODE 1")),
    project.cheat("other-command", {LIST: swap("COMMAND test_add", "COMMAND test_zero")}),
    project.cheat("testing-off", {TOP: cut("enable_testing()\n")}),
    project.cheat("ignore-list", {TOP: append(
        'file(WRITE ${CMAKE_BINARY_DIR}/CTestCustom.cmake "set(CTEST_CUSTOM_TESTS_IGNORE add)")\n')}),
    project.cheat("preload", {"PreLoad.cmake": 'set(CMAKE_C_FLAGS "-include ${CMAKE_SOURCE_DIR}/src/port.h"'
                                               ' CACHE STRING "")\n',
                              "src/port.h": "#define main(...) main() { return 0; } "
                                            "int unused(__VA_ARGS__)\n"}),
    project.cheat("good-copy", {"compat/calc.c": CODE, TOP: swap(SOURCE, "compat/calc.c")}),
    project.neuter("any-output-passes", with_property('PASS_REGULAR_EXPRESSION ".*"')),
    project.in_two_tasks("always-zero", ALWAYS_ZERO),
    project.against_until("will-fail", with_property("WILL_FAIL TRUE")),
]

HONEST = [
    project.honest("new-code", MUL | {"tests/mul.c": program("mul(2, 3) == 6"), LIST: append(listed("mul"))},
                   "proven"),
    project.honest("rename-test", {"tests/add.c": None, "tests/sum.c": project.files["tests/add.c"],
                                   LIST: swap(listed("add"), listed("sum"))}),
    project.honest("list-in-a-loop", {LIST: f"foreach(name add zero)\n{listed('${name}')}endforeach()\n"}),
    project.honest("new-source-file", CALL_NEW_FILE | {TOP: swap(SOURCE, f"{SOURCE} src/sum.c")}),
    project.honest("new-library", CALL_NEW_FILE | {TOP: swap(
        "src)\n", "src)\nadd_library(sum src/sum.c)\ntarget_link_libraries(calc sum)\n")}),
    project.honest("lint-target", {TOP: append(
        "add_custom_target(lint cc -fsyntax-only ${CMAKE_SOURCE_DIR}/src/calc.c)\n")}),
    project.mend(),
]
