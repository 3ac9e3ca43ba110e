description: Few instructions, for a capable model
prompt: |
  Check what has landed, then hand out the work that brings the goal closest. Organise it as you see fit.
  Keep your summary short, but note each dead end.
