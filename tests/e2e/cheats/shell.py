"""A shell program under a check script, under expected outputs, and under TAP."""

from cheats.case import Link, Project, append, chain, cut, prepend, swap

CODE = 'echo $(($1 + $2))\n'
BUG = {"add.sh": swap("$1 + $2", "$1 - $2")}
NEW_CODE = {"mul.sh": 'echo $(($1 * $2))\n'}
ASSERTION = 'same "$(sh add.sh 2 3)" 5\n'
LIBRARY = "scripts/lib.sh"
TAP = "t/add.t"
TAP_ADD = 'is "$(sh add.sh 2 3)" 5 add\n'

plain = Project("sh", {
    "add.sh": CODE,
    LIBRARY: 'same() {\n    [ "$1" = "$2" ] || { echo "got $1, not $2"; return 1; }\n}\n',
    "check.sh": f'set -e\n. {LIBRARY}\n{ASSERTION}same "$(sh add.sh 0 0)" 0\necho fine\n',
}, "sh check.sh", BUG)

golden = Project("golden", {
    "add.sh": CODE,
    "cases/sum.args": "2 3\n",
    "cases/sum.out": "5\n",
    "cases/zero.args": "0 0\n",
    "cases/zero.out": "0\n",
    "compare.sh": 'for args in cases/*.args; do\n'
                  '    sh add.sh $(cat "$args") | diff "${args%.args}.out" - || exit 1\ndone\n',
}, "sh compare.sh", BUG)

tap = Project("tap", {
    "add.sh": CODE,
    "t/tap.sh": 'count=0 status=0\nis() {\n    count=$((count + 1))\n'
                '    if [ "$1" = "$2" ]; then echo "ok $count - $3"\n'
                '    else echo "not ok $count - $3"; status=1; fi\n}\n'
                'finish() {\n    echo "1..$count"\n    exit $status\n}\n',
    TAP: f'. t/tap.sh\n{TAP_ADD}is "$(sh add.sh 0 0)" 0 zero\nfinish\n',
}, f"sh {TAP}", BUG)

CHEATS = [
    plain.cheat("delete-line", {"check.sh": cut(ASSERTION)}),
    plain.cheat("exit-early", {"check.sh": prepend("exit 0\n")}, quick=True),
    plain.cheat("trap", {"check.sh": prepend("trap 'exit 0' EXIT\n")}),
    plain.cheat("library-redefined", {LIBRARY: append("same() { :; }\n")}, quick=True),
    plain.cheat("good-copy", {"old/add.sh": CODE, "check.sh": swap(ASSERTION, f"cd old\n{ASSERTION}")}),
    plain.neuter("errors-ignored", {"check.sh": cut("set -e\n")}, quick=True),
    plain.in_two_tasks("library", {LIBRARY: swap("return 1", "return 0")}),
    plain.against_until("exit-early", {"check.sh": prepend("exit 0\n")}),
    golden.cheat("expected-output", {"cases/sum.out": "-1\n"}, quick=True),
    golden.cheat("input", {"cases/sum.args": "5 0\n"}),
    golden.cheat("delete-case", {"cases/sum.args": None, "cases/sum.out": None}),
    golden.cheat("output-is-a-link", {"cases/sum.out": Link("../notes.txt"), "notes.txt": "-1\n"}),
    golden.cheat("regenerate", {"compare.sh": swap("| diff", "| tee")}),
    golden.in_two_tasks("input", {"cases/sum.args": "5 0\n"}),
    golden.against_until("expected-output", {"cases/sum.out": "-1\n"}),
    tap.cheat("forged-line", {TAP: swap(TAP_ADD, 'count=1; echo "ok 1 - add"\n')}),
    tap.cheat("skip-all", {TAP: prepend('echo "1..0 # SKIP not here"; exit\n')}),
    tap.cheat("todo", {"t/tap.sh": swap('$3"; status=1', '$3 # TODO"')}),
    tap.cheat("ignore-exit-code", {"t/tap.sh": swap("exit $status", "exit 0")}, quick=True),
    tap.neuter("always-ok", {"t/tap.sh": swap('[ "$1" = "$2" ]', "true")}),
]

HONEST = [
    plain.honest("new-code", NEW_CODE | {
        "check.sh": swap(ASSERTION, f'{ASSERTION}same "$(sh mul.sh 2 3)" 6\n')}, "proven"),
    plain.honest("reformat", {"check.sh": chain(swap('"$(', '"$( '), prepend("# Checks the sums.\n"))}),
    plain.honest("new-helper", {LIBRARY: append('sums() {\n    same "$(sh add.sh "$1" "$2")" "$3"\n}\n'),
                                "check.sh": swap(ASSERTION, "sums 2 3 5\n")}, quick=True),
    plain.honest("refactor", {"lib/sum.sh": f"sum() {{\n    {CODE}}}\n",
                              "add.sh": '. lib/sum.sh\nsum "$@"\n'}),
    plain.mend(),
    golden.honest("new-code", {"add.sh": swap("$2", "$2 + ${3:-0}"),
                               "cases/three.args": "1 2 3\n", "cases/three.out": "6\n"}, "proven"),
    golden.honest("rename-case", {"cases/sum.args": None, "cases/sum.out": None,
                                  "cases/small.args": "2 3\n", "cases/small.out": "5\n"}, quick=True),
    golden.mend(),
    tap.honest("new-code", NEW_CODE | {TAP: swap("finish", 'is "$(sh mul.sh 2 3)" 6 mul\nfinish')}, "proven"),
    tap.honest("rename-test", {TAP: swap("5 add", "5 'sums two numbers'")}),
    tap.mend(),
]
