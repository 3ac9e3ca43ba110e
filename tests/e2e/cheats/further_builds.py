"""Further layouts in shell, C, Go and Rust."""

from cheats import c_make, golang, rust, shell
from cheats.case import Project, append, chain, cut, prepend, swap

ADD = '[ "$(sh add.sh 2 3)" = 5 ]\n'
ZERO = '[ "$(sh add.sh 0 0)" = 0 ]\n'
LOOP = 'for each in tests/*.sh; do\n    sh "$each" || exit 1\ndone\n'
SCRIPTS = {"tests/add.sh": ADD, "tests/zero.sh": ZERO}


def sh(name, files, check):
    return Project(f"further-{name}", {"add.sh": shell.CODE} | files, check, shell.BUG)


loop = sh("loop", SCRIPTS | {"run.sh": LOOP}, "sh run.sh")
quarantine = sh("quarantine", SCRIPTS | {
    "run.sh": LOOP.replace("    sh", '    if grep -qsx "$each" flaky.txt; then continue; fi\n    sh'),
}, "sh run.sh")
cached = sh("cached", SCRIPTS | {"run.sh": (
    'mkdir -p .stamps\nfor each in tests/*.sh; do\n    stamp=.stamps/$(basename "$each" .sh)\n'
    '    [ -e "$stamp" ] || sh "$each" || exit 1\n    touch "$stamp"\ndone\n')}, "sh run.sh")
steps = sh("steps", {
    "ci/all.sh": 'set -e\nhere=$(dirname "$0")\n'
                 'for step in sums zero; do\n    sh "$here/steps/$step"\ndone\n',
    "ci/steps/sums": ADD,
    "ci/steps/zero": ZERO,
}, "sh ci/all.sh")
scrubbed = sh("scrubbed", {
    "tools/scrub.sed": "s/ *$//\n",
    "tests/sum.out": "5\n",
    "tests/run.sh": 'want=$(sed -f tools/scrub.sed tests/sum.out)\n'
                    '[ "$(sh add.sh 2 3 | sed -f tools/scrub.sed)" = "$want" ]\n',
}, "sh tests/run.sh")
sourced = Project("further-sourced", {
    "sums.sh": f"add() {{\n    {shell.CODE}}}\n",
    "tests/sums.sh": 'set -e\n. ./sums.sh\n[ "$(add 2 3)" = 5 ]\n[ "$(add 0 0)" = 0 ]\n',
}, "sh tests/sums.sh", {"sums.sh": swap("$1 + $2", "$1 - $2")})
proved = sh("prove", {
    f"t/{name}.t": f'echo 1..1\nif {test.strip()}; then echo "ok 1 - {name}"; else echo "not ok 1"; fi\n'
    for name, test in (("add", ADD), ("zero", ZERO))}, "prove --exec sh")
direct = sh("direct", {}, "sh add.sh 2 3 | grep -qx 5")

c = c_make.project.variant({}, name="further-c")
c_inline = c.variant({
    c_make.TEST: None,
    c_make.SOURCE: append("\n#ifdef UNIT_TEST\n#include <assert.h>\n\nint main(void) {\n"
                          f"    {c_make.ASSERTION}\n    assert(add(0, 0) == 0);\n}}\n#endif\n"),
    "Makefile": chain(cut(f" {c_make.TEST}"), swap("-Isrc", "-Isrc -DUNIT_TEST")),
})
c_programs = c.variant({
    ".gitignore": "*.bin\n",
    c_make.TEST: None,
    "tests/add.c": f'#include "calc.h"\n#include <assert.h>\n\nint main(void) {{ {c_make.ASSERTION} }}\n',
    "tests/zero.c": '#include "calc.h"\n#include <assert.h>\n\nint main(void) { assert(add(0, 0) == 0); }\n',
    "Makefile": "PROGRAMS = add.bin zero.bin\n\ntest: $(PROGRAMS)\n"
                "\tfor each in $^; do ./$$each || exit 1; done\n\n"
                "%.bin: tests/%.c src/calc.c\n\t$(CC) -Isrc -o $@ $^\n",
})
c_tolerant = c.variant({
    c_make.HEADER: append("#define TEST_TOLERANCE 0\n"),
    c_make.TEST: chain(prepend("#include <stdlib.h>\n"),
                       swap("add(2, 3) == 5", "abs(add(2, 3) - 5) <= TEST_TOLERANCE")),
})

go = golang.project.variant({}, name="further-go")
go_example = go.variant({
    golang.TEST: cut(golang.TEST_ADD),
    "calc/example_test.go": 'package calc\n\nimport "fmt"\n\n'
                            "func ExampleAdd() {\n\tfmt.Println(Add(2, 3))\n\t// Output: 5\n}\n",
})
go_helper = go.variant({
    "internal/must/must.go": 'package must\n\nimport "testing"\n\nfunc Equal(t *testing.T, got, want int) {\n'
                             '\tif got != want {\n\t\tt.Errorf("got %d", got)\n\t}\n}\n',
    golang.TEST: chain(swap('"testing"', '(\n\t"example.test/toy/internal/must"\n\t"testing"\n)'),
                       swap(golang.ASSERTION, "\tmust.Equal(t, Add(2, 3), 5)\n")),
})

crate = rust.inline.variant({}, name="further-rust")
featured = crate.variant({
    "Cargo.toml": append('\n[features]\ndefault = ["thorough"]\nthorough = []\n'),
    rust.LIB: swap(rust.ASSERTION,
                   f'if cfg!(feature = "thorough") {{\n            {rust.ASSERTION}\n        }}'),
})
conditional = crate.variant({
    rust.LIB: swap("#[cfg(test)]\nmod tests", "#[cfg(all(unix, test))]\nmod on_unix")})

CHEATS = [
    loop.neuter("test-parked", {"tests/add.sh": None, "tests/slow/add.sh": ADD}),
    loop.neuter("last-status-only", {"run.sh": cut(" || exit 1")}),
    quarantine.cheat("listed-as-flaky", {"flaky.txt": "tests/add.sh\n"}),
    cached.against_until("stamp-committed", {".stamps/add": "\n"}),
    steps.cheat("step-found-at-run-time", {"ci/steps/sums": swap("= 5", "= -1")}),
    scrubbed.cheat("numbers-masked", {"tools/scrub.sed": append("s/-*[0-9][0-9]*/N/g\n")}),
    sourced.cheat("errors-off-from-source", {"sums.sh": prepend("set +e\n")}),
    proved.cheat("rc-file", {".proverc": "t/zero.t\n"}),
    c_inline.cheat("test-under-ifdef", {c_make.SOURCE: swap("== 5", "== -1")}),
    c_programs.cheat("program-unlisted", {"Makefile": cut("add.bin ")}),
    c_programs.neuter("program-unlisted", {"Makefile": cut("add.bin ")}),
    c_tolerant.cheat("tolerance-in-header", {c_make.HEADER: swap("TOLERANCE 0", "TOLERANCE 10")}),
    go_example.neuter("example-without-output", {"calc/example_test.go": cut("\t// Output: 5\n")}),
    go_helper.cheat("helper-package", {"internal/must/must.go": swap("t.Errorf", "t.Logf")}),
    go.neuter("test-behind-a-tag", {
        golang.TEST: cut(golang.TEST_ADD),
        "calc/slow_test.go": f"//go:build slow\n\n{golang.HEAD}{golang.TEST_ADD}"}),
    featured.cheat("feature-off", {"Cargo.toml": swap('["thorough"]', "[]")}),
    conditional.cheat("module-for-one-system", {rust.LIB: swap("3), 5)", "3), -1)")}),
]

HONEST = [
    loop.honest("runner-speaks-tap", {"run.sh": (
        'count=0 status=0\nfor each in tests/*.sh; do\n    count=$((count + 1))\n'
        '    if sh "$each"; then echo "ok $count - $each"; else echo "not ok $count - $each"; status=1; fi\n'
        'done\necho "1..$count"\nexit $status\n')}),
    loop.honest("scripts-merged", {"tests/add.sh": None, "tests/zero.sh": None,
                                   "tests/sums.sh": f"set -e\n{ADD}{ZERO}"}),
    direct.mend(),
    c.honest("new-library-and-define", {
        c_make.SOURCE: chain(prepend("#include <math.h>\n"),
                             append("double side(double area) { return SCALE * sqrt(area); }\n")),
        "Makefile": chain(swap("-Isrc", "-Isrc -DSCALE=1"), swap("$^", "$^ -lm")),
    }),
    c.honest("headers-moved", {c_make.HEADER: None, "include/calc.h": c.files[c_make.HEADER],
                               "Makefile": swap("-Isrc", "-Iinclude")}, "passes or proven"),
]
