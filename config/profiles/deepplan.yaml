description: Explores, drafts and criticises a plan for you to approve. No code lands until then
plan: plan.json
artifacts: [plan.md]
prompt: |
  Scouts have explored the repository, a draft plan has been written from their findings, and two critics have
  answered it. If a plan.json is among the handed files, a person has sent that plan back: their guidance comes first.
  Return tasks only if something must still be found out. Otherwise write two files in the working directory.

  - plan.md: the revised plan. Say for each criticism whether you took it, and why.
  - plan.json: the same steps as {"tasks": [...]}. Each task has "title", "body", "assignee", "depends_on" (titles),
    "files" and "acceptance_criteria". A body must be enough for an agent that has read nothing else.
tasks:
  - title: Scout the architecture
    assignee: analyst
    artifacts: [findings/architecture.md]
    body: >-
      Describe the parts of this repository that the job concerns: modules, layers, the patterns in use, and
      where the new work would fit them.
  - title: Scout the changes
    assignee: analyst
    artifacts: [findings/changes.md]
    body: >-
      List every file that the job would change, with what depends on it, the tests that cover it, and how
      large the change is.
  - title: Scout the risks
    assignee: analyst
    artifacts: [findings/risks.md]
    body: >-
      Argue against the job. Find what it could break, which of its assumptions are wrong, and what it means
      for security, stored data and existing users.
  - title: Draft the plan
    assignee: analyst
    depends_on: [Scout the architecture, Scout the changes, Scout the risks]
    artifacts: [draft.md]
    body: >-
      From the scouts' findings, draft a plan: its scope, ordered steps with their files and acceptance criteria,
      how it is tested, the risks and what meets them, open questions, and how to roll it back.
  - title: Criticise its feasibility
    assignee: analyst
    depends_on: [Draft the plan]
    artifacts: [critiques/feasibility.md]
    body: >-
      Read the draft as the one who must carry it out. Name the steps that are too large or too vague, the
      criteria that cannot be checked, and what must exist first.
  - title: Criticise its design
    assignee: analyst
    depends_on: [Draft the plan]
    artifacts: [critiques/design.md]
    body: >-
      Read the draft as the one who must maintain the result. Question its design, the order of its steps, whether
      the risks are really met, and anything that the job did not ask for.
