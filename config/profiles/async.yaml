description: Many independent tasks at once, for work that needs no coordination
prompt: |
  Split all the remaining work into tasks that share no files and need nothing from one another, and return them
  all at once, with no `depends_on`. When they are back, check the result as a whole, and hand out again only
  what failed or was missed.
