"""Measures each row beside its baseline, and prints a Markdown table. Arguments choose rows by name."""

import sys
from collections.abc import Callable, Iterator

from containers import chain_of_ten, first_instruction, hundred_at_once
from nights import compiled_project, instant_suites, landing_queue, one_changelog, python_project
from overheads import model_call, no_op_tasks, workspace
from pods import pods_at_once
from rig import Row
from scale import accepting, large_diff, long_history, many_tasks, memory, open_jobs, schedule_length

IN_ORDER: list[Callable[[], Iterator[Row]]] = [
    compiled_project, python_project, instant_suites, landing_queue, one_changelog, open_jobs, many_tasks,
    large_diff, first_instruction, chain_of_ten, hundred_at_once, workspace, no_op_tasks, model_call,
    long_history, accepting, schedule_length, memory, pods_at_once]
MEASURES = {measure.__name__: measure for measure in IN_ORDER}

if not MEASURES.keys() >= set(sys.argv[1:]):
    sys.exit("The rows are: " + ", ".join(MEASURES))
print("| Measure; its baseline | Agent Loops | Baseline | Result | Target | |\n|---|---|---|---|---|---|")
for name in sys.argv[1:] or MEASURES:
    for row in MEASURES[name]():
        cells = [row.measure, row.ours, row.baseline, row.result, row.target, "met" if row.met else "missed"]
        print("|", " | ".join(cells), "|", flush=True)
