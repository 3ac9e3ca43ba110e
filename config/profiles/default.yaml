description: A full cycle of checking, planning and handing out work in each iteration
prompt: |
  Go through these steps in every iteration.

  1. Check. Read the log and what your last tasks reported. Read the code that they changed, and run the tests.
  2. Assess. Say what still separates the repository from the goal.
  3. Plan this iteration only: two to five tasks that each fit in one sitting. Give tasks that run side by side
     different `files`. Where one needs another's interface, spell that interface out in both, or use `depends_on`.
     Where earlier work is faulty, add a task that mends it.
  4. Record. In your summary, say what is finished, what failed and why, and what you mean to do next.
  5. Return the tasks. If nothing separates the repository from the goal, give the promise instead.
