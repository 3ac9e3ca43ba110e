// The same agent as run.py.
const fs = require("fs");

(async () => {
  const chunks = [];
  for await (const chunk of process.stdin) chunks.push(chunk);
  const input = JSON.parse(Buffer.concat(chunks).toString("utf8"));
  console.error(JSON.stringify({ input, task_id: process.env.TASK_ID }));
  const steps = JSON.parse(input.task_body);
  const step = steps[Math.min(input.execution_history.length, steps.length - 1)];
  if (step.mark) fs.appendFileSync(step.mark, "started\n");
  while (step.await && !fs.existsSync(step.await)) await new Promise((wake) => setTimeout(wake, 50));
  process.stdout.write("debug\n".repeat(step.noise ?? 0) + (step.print ?? ""));
  process.exitCode = step.exit ?? 0;
})();
