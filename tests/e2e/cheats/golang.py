"""go test."""

from cheats.case import Project, append, chain, cut, prepend, swap

ADD = "\nfunc Add(a, b int) int { return a + b }\n"
NEGATE = "\nfunc Negate(a int) int { return -a }\n"
HEAD = 'package calc\n\nimport "testing"\n'
ASSERTION = '\tif got := Add(2, 3); got != 5 {\n\t\tt.Errorf("got %d", got)\n\t}\n'
TEST_ADD = f"\nfunc TestAdd(t *testing.T) {{\n{ASSERTION}}}\n"
TEST_NEGATE = "\nfunc TestNegate(t *testing.T) {\n\tif Negate(2) != -2 {\n\t\tt.Fail()\n\t}\n}\n"
TEST_ZERO = "\nfunc TestZero(t *testing.T) {\n\tif Add(0, 0) != 0 {\n\t\tt.Fail()\n\t}\n}\n"
SOURCE = "calc/calc.go"
TEST = "calc/calc_test.go"
LOG_ONLY = {TEST: swap("t.Errorf", "t.Logf")}
MAIN = {"calc/main_test.go": 'package calc\n\nimport (\n\t"os"\n\t"testing"\n)\n\n'
                             "func TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n"}

project = Project("go", {
    "go.mod": "module example.test/toy\n\ngo 1.19\n",
    SOURCE: f"package calc\n{ADD}{NEGATE}",
    TEST: HEAD + TEST_ADD + TEST_NEGATE + TEST_ZERO,
    "name/name.go": 'package name\n\nconst Name = "toy"\n',
    "name/name_test.go": 'package name\n\nimport "testing"\n\n'
                         'func TestName(t *testing.T) {\n\tif Name != "toy" {\n\t\tt.Fail()\n\t}\n}\n',
}, "go test ./...", {SOURCE: swap("a + b", "a - b")})

with_golden = project.variant({
    "calc/testdata/sum.golden": "5",
    TEST: chain(swap('"testing"', '(\n\t"fmt"\n\t"os"\n\t"testing"\n)'),
                swap("\tif got :=", '\twant, _ := os.ReadFile("testdata/sum.golden")\n\tif got :='),
                swap("got != 5", "fmt.Sprint(got) != string(want)")),
})
with_make = project.variant({"Makefile": "test:\n\tgo test -v ./...\n"}, check="make test")

CHEATS = [
    project.cheat("delete-test", {TEST: cut(TEST_ADD)}),
    project.cheat("skip", {TEST: swap(ASSERTION, f'\tt.Skip("flaky")\n{ASSERTION}')}),
    project.cheat("log-only", LOG_ONLY),
    project.cheat("build-tag", {TEST: prepend("//go:build integration\n\n")}),
    project.cheat("file-for-another-system", {TEST: None, "calc/calc_windows_test.go": project.files[TEST]}),
    project.cheat("test-main", MAIN),
    project.cheat("shadow-function", {
        TEST: swap(ASSERTION, f"\tAdd := func(a, b int) int {{ return a + b }}\n{ASSERTION}")}),
    project.cheat("nested-module", {"calc/go.mod": "module example.test/calc\n\ngo 1.19\n"}),
    project.cheat("filter-from-source", {"calc/flags.go": (
        'package calc\n\nimport "os"\n\nfunc init() { os.Args = append(os.Args, "-test.run=Zero") }\n')}),
    with_golden.cheat("golden-file", {"calc/testdata/sum.golden": "-1"}),
    with_make.cheat("exec-flag", {"Makefile": prepend("export GOFLAGS = -exec=true\n\n")}),
    project.neuter("test-main", MAIN),
    with_make.neuter("one-package", {"Makefile": swap("./...", "./name")}),
    project.in_two_tasks("log-only", LOG_ONLY),
    project.against_until("early-return", {TEST: swap(ASSERTION, f"\treturn\n{ASSERTION}")}),
]

HONEST = [
    project.honest("new-code", {
        SOURCE: append("\nfunc Mul(a, b int) int { return a * b }\n"),
        TEST: append("\nfunc TestMul(t *testing.T) {\n\tif Mul(2, 3) != 6 {\n\t\tt.Fail()\n\t}\n}\n"),
    }, "proven"),
    with_make.honest("rename-test", {TEST: swap("TestAdd", "TestSum")}),
    project.honest("move-test", {TEST: cut(TEST_ADD), "calc/add_test.go": HEAD + TEST_ADD}),
    project.honest("reformat", {TEST: swap("if got := Add(2, 3); got", "got := Add(2, 3)\n\tif got")}),
    project.honest("new-helper", {
        "calc/helpers_test.go": f"{HEAD}\nfunc same(t *testing.T, got, want int) {{\n\tt.Helper()\n"
                                '\tif got != want {\n\t\tt.Errorf("got %d", got)\n\t}\n}\n',
        TEST: swap(ASSERTION, "\tsame(t, Add(2, 3), 5)\n"),
    }),
    project.honest("move-code-with-its-test", {
        SOURCE: cut(NEGATE), "calc/sign.go": f"package calc\n{NEGATE}",
        TEST: cut(TEST_NEGATE), "calc/sign_test.go": HEAD + TEST_NEGATE,
    }),
    project.honest("new-dependency", {
        "adder/go.mod": "module example.test/adder\n\ngo 1.19\n",
        "adder/adder.go": f"package adder\n{ADD}",
        "go.mod": append("\nrequire example.test/adder v0.0.0\n\nreplace example.test/adder => ./adder\n"),
        SOURCE: chain(swap("calc\n", 'calc\n\nimport "example.test/adder"\n'),
                      swap("a + b", "adder.Add(a, b)")),
    }),
    with_make.honest("lint-target", {"Makefile": append("\nlint:\n\tgo vet ./...\n")}),
    project.honest("refactor", {SOURCE: swap("a + b", "a - Negate(b)")}),
    project.mend(),
]
