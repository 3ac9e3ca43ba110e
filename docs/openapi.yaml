openapi: 3.1.0
info:
  title: Agent Loops
  version: "1"
  description: |
    The commands of `loops` as JSON routes; docs/api.md is the manual. Times are ISO 8601 in UTC.
    Later releases add keys and keep these. All text may come from an agent: show it as text.

    **Signing in.** Everything under `/api/`, and `/metrics`, needs `Authorization: Bearer TOKEN`. The pages
    and `/healthz` do not. `loops serve` prints `http://127.0.0.1:7070/#token=TOKEN` (percent-encoded). The page
    takes the token from the fragment, keeps it, and sends it with each request, reading `/api/events` through
    `fetch`. There are no cookies.

    **Errors** are `{"error": TEXT}`: 400 for bad input or a command that does not fit the card's state, 401 for a
    missing or wrong token, 403 for a foreign Host or Origin or a read-only key, 404 for an unknown card, attempt
    or role, 409 for a file that has changed, 413 for a body over 5 MiB, 503 when it cannot be done now.

    **Pages** are the files of `orchestrator/web/pages/`, with `/` for `index.html`. `/vendor/chart.js`,
    `/vendor/marked.js`, `/vendor/purify.js`, `/vendor/highlight.js` and `/vendor/diff.js` are classic scripts that
    define `Chart`, `marked`, `DOMPurify`, `hljs` and `Diff`.
    The content policy allows scripts, styles and connections from this origin only, images also as `data:`, and
    nothing inline (no `style` attribute; `element.style` works).
servers:
  - url: http://127.0.0.1:7070
security:
  - token: []
paths:
  /healthz:
    get:
      operationId: healthz
      summary: Whether the daemon answers
      security: []
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Alive"}}}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      operationId: metrics
      summary: Gauges for Prometheus
      responses:
        "200":
          description: OK
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /api/status:
    get:
      operationId: status
      summary: The open and the latest finished jobs, with their tasks
      parameters:
        - {name: all, in: query, schema: {type: boolean},
           description: "Every finished job"}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/health:
    get:
      operationId: health
      summary: What `loops health` finds
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/events:
    get:
      operationId: events
      summary: Server-sent events, as the board changes
      description: |
        `event: move` has an `id` and a Move as its `data`: a card has changed its state. Moves are replayed from
        the cursor, which `Last-Event-ID` may give too.
        `event: change` has `{"revision": N}`: something on the board has changed, be it only a reason, a comment
        or the spend, so fetch again what is shown. One follows each batch of moves, and one opens the stream.
        A comment line keeps a quiet stream alive. Logs are not in it: poll them by offset.
        Past 16 open streams the oldest is ended.
      parameters:
        - {name: cursor, in: query, schema: {type: integer, minimum: 0},
           description: "The id of the last move seen, or `cursor` of the status. Default: from now"}
        - {name: follow, in: query, schema: {type: boolean, default: true},
           description: "With false, it ends once it has caught up"}
      responses:
        "200":
          description: OK
          content: {text/event-stream: {schema: {$ref: "#/components/schemas/Event"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}:
    get:
      operationId: show
      summary: A job or a task in detail
      parameters:
        - {$ref: "#/components/parameters/card"}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Card"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/summary:
    get:
      operationId: summary
      summary: The Markdown summary of the card's job, as it stands
      parameters:
        - {$ref: "#/components/parameters/card"}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Summary"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/diff:
    get:
      operationId: diff
      summary: A job's changes from its base; a task's landed commits, then its unlanded work
      parameters:
        - {name: bytes, in: query, schema: {type: integer, minimum: 1, maximum: 4194304, default: 4194304}}
        - name: brief
          in: query
          description: One line for each lockfile, generated file and binary
          schema: {type: boolean}
        - {name: path, in: query, description: Only this file, schema: {type: string}}
        - {$ref: "#/components/parameters/card"}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Diff"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/changes:
    get:
      operationId: changes
      summary: The files of that diff, source first
      parameters:
        - {$ref: "#/components/parameters/card"}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Changes"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/file:
    get:
      operationId: file
      summary: One side of a changed file
      parameters:
        - {name: commit, in: query, required: true, description: Its `from` or `to`, schema: {type: string}}
        - {name: path, in: query, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/card"}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/ChangedFile"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/logs:
    get:
      operationId: logs
      summary: The end of what a card's sandboxes wrote, over all of its attempts
      parameters:
        - {$ref: "#/components/parameters/card"}
        - {name: bytes, in: query, schema: {type: integer, minimum: 1, maximum: 1048576, default: 16384}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Tail"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/attempts:
    get:
      operationId: attempts
      summary: Attempts, oldest first, for a timeline of the slots
      parameters:
        - {name: card, in: query, schema: {type: string},
           description: "Only this job, with its tasks, or this task"}
        - {name: since, in: query, schema: {type: string, examples: [12h]},
           description: "With no card: how far back. Default: 24h"}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Attempts"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/attempts/{id}/log:
    get:
      operationId: log
      summary: Up to 1 MiB of one stream of an attempt's log
      parameters:
        - {$ref: "#/components/parameters/attempt"}
        - {name: stream, in: query, schema: {type: string, enum: [setup, stdout, stderr], default: stdout},
           description: "Which log"}
        - {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0},
           description: "`next` of the previous reply"}
        - {name: raw, in: query, schema: {type: boolean},
           description: "A preset's events as they are, not as a transcript"}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Log"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/attempts/{id}/context:
    get:
      operationId: context
      summary: What an attempt was given
      parameters:
        - {$ref: "#/components/parameters/attempt"}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Context"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/logs:
    get:
      operationId: searchLogs
      summary: Lines of logs that hold a text, in any letter case; latest attempt first
      parameters:
        - {name: q, in: query, schema: {type: string, maxLength: 200},
           description: "Plain text. Empty for the latest lines"}
        - {name: card, in: query, schema: {type: string},
           description: "Only this job, with its tasks, or this task"}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 200},
           description: "The most lines"}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Matches"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cost:
    get:
      operationId: cost
      summary: The spend
      parameters:
        - {name: card, in: query, schema: {type: string},
           description: "Only this job, with its tasks, or this task"}
        - {name: since, in: query, schema: {type: string, examples: [7d]},
           description: "Default: 30d, or all time for a card"}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Cost"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/handoffs:
    get:
      operationId: handoffs
      summary: Which roles hand work to which, over the open and the 200 latest finished jobs
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Handoffs"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/roles:
    get:
      operationId: roles
      summary: The roles
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Roles"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/roles/{name}:
    get:
      operationId: role
      summary: A role's file; the shipped text if the home has none
      parameters:
        - {$ref: "#/components/parameters/role"}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/File"}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: saveRole
      summary: Add or change a role
      parameters:
        - {$ref: "#/components/parameters/role"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Edit"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/File"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/settings:
    get:
      operationId: settings
      summary: config/loops.yaml
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/File"}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: saveSettings
      summary: Change the settings
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Edit"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/File"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/check:
    post:
      operationId: check
      summary: Validate a spec
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Spec"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Checked"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/submit:
    post:
      operationId: submit
      summary: Put a spec on the board
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Spec"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Submitted"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/add:
    post:
      operationId: add
      summary: The same from the fields of a form
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Add"}}}
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {$ref: "#/components/schemas/Submitted"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/unblock:
    post:
      operationId: unblock
      summary: Resume a card that has stopped, with an answer
      parameters:
        - {$ref: "#/components/parameters/card"}
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Answer"}}}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/retry:
    post:
      operationId: retry
      summary: The same as unblock
      parameters:
        - {$ref: "#/components/parameters/card"}
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Answer"}}}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/comment:
    post:
      operationId: comment
      summary: Leave guidance
      parameters:
        - {$ref: "#/components/parameters/card"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Guidance"}}}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/skip:
    post:
      operationId: skip
      summary: Drop a task; what depends on it goes ahead
      parameters:
        - {$ref: "#/components/parameters/card"}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/cancel:
    post:
      operationId: cancel
      summary: Cancel a card and all that depends on it
      parameters:
        - {$ref: "#/components/parameters/card"}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/assign:
    post:
      operationId: assign
      summary: Change a task's role
      parameters:
        - {$ref: "#/components/parameters/card"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Assign"}}}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/run-next:
    post:
      operationId: runNext
      summary: Put a waiting task first in line for a slot
      parameters:
        - {$ref: "#/components/parameters/card"}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/edit:
    post:
      operationId: edit
      summary: Change a task that has not started
      parameters:
        - {$ref: "#/components/parameters/card"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TaskEdit"}}}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/add-task:
    post:
      operationId: addTask
      summary: Add a task to a job that has work left; it is the first of `changed`
      parameters:
        - {$ref: "#/components/parameters/card"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewTask"}}}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/duplicate:
    post:
      operationId: duplicate
      summary: Add a copy of a task to its job; it is the first of `changed`
      parameters:
        - {$ref: "#/components/parameters/card"}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/approve:
    post:
      operationId: approve
      summary: Approve a job's plan, its change to protected paths, or its changed checks
      parameters:
        - {$ref: "#/components/parameters/card"}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                tip: {type: string, description: "Refuse if the job's branch is no longer at this commit"}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/budget:
    post:
      operationId: budget
      summary: Set a card's cap, as a new total
      parameters:
        - {$ref: "#/components/parameters/card"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Budget"}}}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/sync:
    post:
      operationId: sync
      summary: Merge a job's moved base and pushed branch in
      parameters:
        - {$ref: "#/components/parameters/card"}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/archive:
    post:
      operationId: archive
      summary: Take a finished job out of the review inbox
      parameters:
        - {$ref: "#/components/parameters/card"}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/unarchive:
    post:
      operationId: unarchive
      summary: Put an archived job back in the review inbox
      parameters:
        - {$ref: "#/components/parameters/card"}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/cards/{id}/remove:
    post:
      operationId: remove
      summary: Remove a finished job, with its logs and results
      parameters:
        - {$ref: "#/components/parameters/card"}
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Removal"}}}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/allow:
    post:
      operationId: allow
      summary: Allow a host, for one job or all
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Allow"}}}
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/pause:
    post:
      operationId: pause
      summary: Start no new attempts
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
  /api/resume:
    post:
      operationId: resume
      summary: Start attempts again
      responses:
        "200": {$ref: "#/components/responses/Reply"}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    card:
      {name: id, in: path, required: true, schema: {type: string},
       description: "A job's or task's id, a unique prefix of one, or a job's name"}
    attempt: {name: id, in: path, required: true, schema: {type: string}}
    role: {name: name, in: path, required: true, schema: {type: string, examples: [backend]}}
  responses:
    Error:
      description: It was refused, and nothing has changed
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Reply:
      description: It is done
      content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}
  schemas:
    Texts: {type: array, items: {type: string}}
    Time: {type: [string, "null"], format: date-time}
    Priority: {type: string, enum: [low, medium, high, critical]}
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string}
    Alive:
      type: object
      properties:
        ok: {type: boolean}
    Why:
      type: object
      properties:
        reason: {type: string}
        command: {type: string}
    Action:
      description: An operation that fits a card now. For a card that needs a person, the first is its remedy
      type: object
      properties:
        name:
          enum: [answer, retry, fix_verify, approve, budget, token_budget, allow, assign, reassign, comment, reopen,
                 run_next, edit, add_task, duplicate, skip, cancel, sync, archive, unarchive, remove]
        operation: {type: string, description: "The MCP tool. With a dash for the underscore, the route's last part"}
        arguments: {description: "The operation's inputs, as far as they are known"}
    Actions: {type: array, items: {$ref: "#/components/schemas/Action"}}
    Refusal:
      allOf: [{$ref: "#/components/schemas/Why"}]
      type: object
      properties:
        actions: {$ref: "#/components/schemas/Actions"}
    Cap:
      type: object
      properties:
        usd: {type: [number, "null"]}
        tokens: {type: [integer, "null"]}
    Tokens:
      type: object
      properties:
        input: {type: integer}
        output: {type: integer}
        cache_write: {type: integer}
        cache_read: {type: integer}
        total: {type: integer}
    Spend:
      type: object
      properties:
        cost_usd: {type: number}
        calls: {type: integer}
        estimated_calls: {type: integer}
        unpriced_calls: {type: integer}
        tokens: {$ref: "#/components/schemas/Tokens"}
    Today:
      description: The budget day that is under way
      allOf: [{$ref: "#/components/schemas/Spend"}]
      type: object
      properties:
        since: {$ref: "#/components/schemas/Time"}
        cap: {$ref: "#/components/schemas/Cap"}
    Job:
      type: object
      properties:
        id: {type: string}
        title: {type: string}
        state: {type: string, enum: [triage, running, blocked, done, cancelled]}
        phase: {type: string, enum: [fetching, checking_base, planning, working, syncing]}
        hold:
          description: What a blocked job waits for
          enum: [none, fetch, base_check, planning, plan_approval, tasks, goal, checks, protected_paths, push,
                 budget, fault]
        actions: {$ref: "#/components/schemas/Actions"}
        reason: {type: string, description: "Why it is not moving, or why it changed nothing"}
        command: {type: string, description: "The command that would free it"}
        branch: {type: string}
        cost_usd: {type: number}
        name: {type: string}
        repo: {type: string}
        verified: {type: boolean, description: "Its `evidence` is `passes` or `proven`"}
        evidence: {type: string, enum: [none, passes, proven, checks_changed]}
        evidence_label: {type: string, description: "The grade in a few words, for people"}
        evidence_text: {type: string, description: "The grade and what it means, for people"}
        ready_for_review: {type: boolean}
        changed_nothing: {type: boolean, description: "It is done, and has no change to review"}
        left_out:
          $ref: "#/components/schemas/Texts"
          description: The paths that its finished tasks changed and its branch lacks, when it last stopped
        pull_request: {type: [string, "null"]}
        pull_request_state:
          description: The latest thing that its pull request has come to need
          enum: [null, open, review, red_ci, red_on_base, conflicts, pushed_to, unstacked, at_limit, merged, closed]
        size:
          description: Of its changes, when it last stopped
          type: [object, "null"]
          properties: {files: {type: integer}, added: {type: integer}, removed: {type: integer}}
        pull_request_text: {type: string, description: "That state for people, or why the forge cannot be read"}
        issue: {type: [string, "null"], description: "The address of the issue that it came from"}
        created_at: {$ref: "#/components/schemas/Time"}
        changed_at: {$ref: "#/components/schemas/Time"}
    Task:
      type: object
      properties:
        id: {type: string}
        job: {type: string}
        parent: {type: [string, "null"]}
        title: {type: string}
        role: {type: string}
        state: {enum: [triage, todo, ready, running, done, blocked, crashed, gave_up, cancelled, skipped]}
        phase: {type: string, enum: [none, agent, proving, waiting_to_land, verifying, advancing]}
        hold: {type: string, enum: [none, question, conflicts, rounds, limit, budget, host, fault, model]}
        actions: {$ref: "#/components/schemas/Actions"}
        needs_person: {type: boolean}
        reason: {type: string}
        command: {type: string}
        branch: {type: string}
        depends_on: {$ref: "#/components/schemas/Texts"}
        strikes: {type: integer}
        cost_usd: {type: number}
        priority: {$ref: "#/components/schemas/Priority"}
        notes: {$ref: "#/components/schemas/Texts"}
        refusals: {type: array, items: {$ref: "#/components/schemas/Refusal"}}
        created_at: {$ref: "#/components/schemas/Time"}
        changed_at: {$ref: "#/components/schemas/Time"}
    Pause:
      description: Trouble that holds the work that needs a model
      allOf: [{$ref: "#/components/schemas/Why"}]
      type: object
      properties:
        subject: {type: string}
        trouble:
          type: string
          enum: [rate_limit, overloaded, unreachable, bad_key, no_credit, account, unknown_model, day_budget]
        until: {$ref: "#/components/schemas/Time"}
    UnusedFile:
      description: A file that was dropped into queue/ and made no job. `command` is empty unless it was rejected
      allOf: [{$ref: "#/components/schemas/Why"}]
      type: object
      properties:
        path: {type: string, description: "In the home"}
        rejected: {type: boolean, description: "False for a file that was passed over for its name"}
        since: {$ref: "#/components/schemas/Time"}
    Slots:
      type: object
      properties:
        used: {type: integer}
        total: {type: integer}
    Status:
      type: object
      required: [jobs, tasks]
      properties:
        jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}
        tasks: {type: array, items: {$ref: "#/components/schemas/Task"}}
        paused: {type: boolean}
        pauses: {type: array, items: {$ref: "#/components/schemas/Pause"}}
        unused_files: {type: array, items: {$ref: "#/components/schemas/UnusedFile"}}
        today: {$ref: "#/components/schemas/Today"}
        slots: {$ref: "#/components/schemas/Slots"}
        cursor: {type: integer, description: "For /api/events"}
        settings_error: {type: [string, "null"], description: "The settings' fault, or a line for each broken role"}
    Finding:
      type: object
      properties:
        severity: {type: string, enum: [ok, warning, critical]}
        topic: {type: string}
        text: {type: string}
        mend: {type: string}
    Health:
      type: object
      properties:
        status: {type: string, enum: [ok, warning, critical]}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
    Move:
      type: object
      properties:
        job: {type: string, description: "Only in events"}
        task: {type: [string, "null"], description: "Only in events"}
        from: {type: [string, "null"]}
        to: {type: string}
        reason: {type: string}
        at: {$ref: "#/components/schemas/Time"}
    Event:
      type: object
      properties:
        event: {type: string, enum: [move, change]}
        id: {type: string}
        data: {type: string, contentMediaType: application/json}
    Comment:
      type: object
      properties:
        author: {type: string}
        body: {type: string}
        at: {$ref: "#/components/schemas/Time"}
    Attempt:
      type: object
      properties:
        id: {type: string}
        job: {type: string}
        task: {type: [string, "null"]}
        kind:
          description: A `probe` checks a commit that the gate made up. It is `done` unless it counts against the work
          enum: [agent, verify, base_check, goal_check, probe]
        number: {type: integer}
        role: {type: string}
        model: {type: [string, "null"], description: "PROVIDER/MODEL that its agent may call. Null for a check"}
        state: {type: string, enum: [starting, running, collected, closed]}
        outcome:
          enum: [none, done, no_change, blocked, changes_requested, delegated, failed, conflict, left_out,
                 interrupted, cancelled]
        reason: {type: string}
        summary: {type: string}
        message: {type: string, description: What a LittleCLIP agent wrote to a person}
        exit_code: {type: [integer, "null"]}
        command: {type: string}
        commit: {type: string}
        warm: {type: boolean, description: "It has ended, and had started from a snapshot"}
        output_tail: {type: string}
        started_at: {$ref: "#/components/schemas/Time"}
        finished_at: {$ref: "#/components/schemas/Time"}
    Run:
      allOf: [{$ref: "#/components/schemas/Attempt"}]
      type: object
      properties:
        title: {type: string, description: "Of its task or job"}
        cost_usd: {type: number}
    Attempts:
      type: object
      properties:
        attempts: {type: array, items: {$ref: "#/components/schemas/Run"}}
        slots: {type: integer, description: "max_parallel"}
    TestCounts:
      description: Null if no known runner reported
      type: [object, "null"]
      properties:
        runner: {type: string}
        passed: {type: integer}
        failed: {type: integer}
        skipped: {type: integer}
        of_packages: {type: boolean, description: "Some of the numbers count packages, and not tests"}
    CheckRecord:
      description: Null if the job has no such check, or it has not run
      type: [object, "null"]
      properties:
        command: {type: string}
        before: {$ref: "#/components/schemas/TestCounts"}
        after: {$ref: "#/components/schemas/TestCounts"}
    GateFinding:
      description: Why work that passes its check is not trusted as it is
      type: [object, "null"]
      properties:
        kind: {type: string, enum: [old_checks_fail, tests_gone, no_tests, cannot_fail, sealed, unproven]}
        check: {type: string, enum: [verify, until]}
        names: {$ref: "#/components/schemas/Texts", description: "The tests that fail or are gone"}
        gone: {type: integer, description: "How many tests fewer pass than before"}
        output: {type: string, description: "The end of the failed run's"}
    Declaration:
      description: A change to old checks that an agent declared, a role was allowed, or a person accepted
      type: object
      properties:
        task: {type: [string, "null"], description: "Null if a person accepted what no agent had declared"}
        reason: {type: string}
        files: {$ref: "#/components/schemas/Texts"}
        finding: {$ref: "#/components/schemas/GateFinding"}
        approved: {type: boolean}
    RedRun:
      type: object
      properties:
        attempt: {type: string}
        task: {type: [string, "null"]}
        kind: {type: string, enum: [verify, base_check, goal_check, probe]}
        reason: {type: string}
    EvidencePoint:
      type: object
      properties:
        text: {type: string}
        output: {type: string, description: "The end of the failed run that the text speaks of"}
        alert: {type: boolean, description: "The job is not verified because of it"}
    Evidence:
      description: What stands behind a job's `evidence`
      type: object
      properties:
        verify: {$ref: "#/components/schemas/CheckRecord"}
        until: {$ref: "#/components/schemas/CheckRecord"}
        proof:
          description: >-
            How the new tests did on the old code. They failed an `assertion`; only failed to build or load, or raised
            an `error`; ended in a `failure` that the output does not explain; or passed (`unnoticed`)
          enum: [untried, no_code, no_new_tests, unnoticed, assertion, error, failure]
        proving_tests: {$ref: "#/components/schemas/Texts", description: "The first few that failed on the old code"}
        refusal: {$ref: "#/components/schemas/GateFinding", description: "Why the gate refuses the last commit"}
        declarations: {type: array, items: {$ref: "#/components/schemas/Declaration"}}
        altered:
          $ref: "#/components/schemas/Texts"
          description: Check files that lost or changed lines, and whose old form still passes
        seen_to_fail: {type: boolean, description: "Something was broken on purpose, and a check noticed"}
        flaky: {type: boolean, description: "A check both failed and passed on one commit"}
        red_runs: {type: array, items: {$ref: "#/components/schemas/RedRun"}}
        not_seen: {type: array, items: {type: string, enum: [checks_off, unknown_runner, packages_only]}}
        points:
          description: All of the above in words, the most pressing first
          type: array
          items: {$ref: "#/components/schemas/EvidencePoint"}
    JobDetail:
      allOf: [{$ref: "#/components/schemas/Job"}]
      type: object
      required: [tasks]
      properties:
        mode: {type: string, enum: [auto, pre, loop]}
        after: {$ref: "#/components/schemas/Texts"}
        base_branch: {type: string}
        base: {type: string}
        tip: {type: string}
        evidence_detail: {$ref: "#/components/schemas/Evidence"}
        cap: {$ref: "#/components/schemas/Cap"}
        notes: {$ref: "#/components/schemas/Texts"}
        refusals: {type: array, items: {$ref: "#/components/schemas/Refusal"}}
        tasks: {type: array, items: {$ref: "#/components/schemas/Task"}}
    TaskDetail:
      allOf: [{$ref: "#/components/schemas/Task"}]
      type: object
      required: [job]
      properties:
        summary: {type: string}
        assumptions: {$ref: "#/components/schemas/Texts"}
        conflicts: {$ref: "#/components/schemas/Texts"}
        commits: {$ref: "#/components/schemas/Texts"}
    Card:
      description: A job's `attempts` are its own checks. A task's `comments` include its job's
      type: object
      properties:
        body: {type: string}
        acceptance_criteria: {$ref: "#/components/schemas/Texts"}
        history: {type: array, items: {$ref: "#/components/schemas/Move"}}
        comments: {type: array, items: {$ref: "#/components/schemas/Comment"}}
        attempts: {type: array, items: {$ref: "#/components/schemas/Attempt"}}
        results: {type: string, description: "A folder on the server"}
        time:
          type: object
          description: Where its time went, in seconds
          properties:
            total: {type: number}
            waiting: {type: number, description: None of its sandboxes ran}
            setup: {type: number}
            agent: {type: number}
            checks: {type: number}
            text: {type: string}
      anyOf: [{$ref: "#/components/schemas/JobDetail"}, {$ref: "#/components/schemas/TaskDetail"}]
    Summary:
      type: object
      properties:
        markdown: {type: string}
    Diff:
      type: object
      properties:
        patch: {type: string}
        truncated: {type: boolean, description: "Only the first `bytes` are given"}
        live: {type: boolean, description: "It is of the workspace of a task whose agent is running"}
    Changes:
      type: object
      properties:
        files:
          type: array
          items:
            type: object
            properties:
              path: {type: string}
              old_path: {type: string}
              kind: {type: string, enum: [added, modified, deleted, renamed]}
              added: {type: integer}
              removed: {type: integer}
              fold: {type: string, enum: [none, generated, lockfile, binary]}
              holds_push: {type: boolean, description: "It is protected, and the job waits for its approval"}
              from: {type: string}
              to: {type: string}
    ChangedFile:
      description: It has `text` up to 1 MiB, or an image's `media_type` and `base64`, or neither
      type: object
      required: [size]
      properties:
        size: {type: integer}
        text: {type: string}
        media_type: {type: string}
        base64: {type: string}
    Tail:
      type: object
      properties:
        text: {type: string}
        truncated: {type: boolean}
    Log:
      type: object
      properties:
        text: {type: string, description: "Whole lines, while more may come"}
        next: {type: integer, description: "The offset to ask for next"}
        size: {type: integer, description: "Of the file, in the units of the offset"}
        done: {type: boolean, description: "The attempt has ended, and this is the last of it"}
    Context:
      description: Empty for a check
      type: object
      properties:
        context: {type: string, description: "The text of /task/context.json"}
        prompt: {type: string, description: "The text of /task/prompt.md"}
    Match:
      type: object
      properties:
        attempt: {type: string}
        job: {type: string}
        card: {type: string}
        title: {type: string}
        role: {type: string}
        label: {type: string, description: "Such as agent-2"}
        stream: {type: string, enum: [setup, stdout, stderr]}
        line: {type: integer}
        text: {type: string}
        at: {$ref: "#/components/schemas/Time"}
    Matches:
      type: object
      properties:
        matches: {type: array, items: {$ref: "#/components/schemas/Match"}}
        truncated: {type: boolean, description: "There may be more"}
    Spends: {type: object, additionalProperties: {$ref: "#/components/schemas/Spend"}}
    Shares: {type: object, additionalProperties: {type: number}, description: "Dollars by model"}
    Yield:
      description: What one model cost for finished work
      type: object
      properties:
        landed_tasks: {type: integer, description: "Those in which it made the last call"}
        usd_per_landed_task: {type: [number, "null"], description: "Its spend on failed tasks counts too"}
        finished_jobs: {type: integer, description: "Those that are done, and in which it had a part"}
        usd_per_finished_job: {type: [number, "null"]}
    Cost:
      allOf: [{$ref: "#/components/schemas/Spend"}]
      type: object
      properties:
        since: {$ref: "#/components/schemas/Time"}
        today: {$ref: "#/components/schemas/Today"}
        by_job: {$ref: "#/components/schemas/Spends"}
        by_task: {$ref: "#/components/schemas/Spends"}
        by_role: {$ref: "#/components/schemas/Spends"}
        by_model: {$ref: "#/components/schemas/Spends"}
        by_day: {$ref: "#/components/schemas/Spends"}
        titles: {type: object, additionalProperties: {type: string}, description: "Of those jobs and tasks"}
        caps: {type: object, additionalProperties: {$ref: "#/components/schemas/Cap"}, description: "By job"}
        landed_tasks: {type: object, additionalProperties: {$ref: "#/components/schemas/Shares"}}
        finished_jobs: {type: object, additionalProperties: {$ref: "#/components/schemas/Shares"}}
        yield_by_model: {type: object, additionalProperties: {$ref: "#/components/schemas/Yield"}}
    Handoff:
      type: object
      properties:
        from: {type: string}
        to: {type: string}
        kind:
          description: "`delegation`: a task of `from` returned one for `to`. `dependency`: `to` followed `from`"
          enum: [delegation, dependency]
        count: {type: integer}
    RoleLoad:
      type: object
      properties:
        name: {type: string}
        tasks: {type: integer}
        running: {type: integer}
    Handoffs:
      type: object
      properties:
        roles: {type: array, items: {$ref: "#/components/schemas/RoleLoad"}}
        edges: {type: array, items: {$ref: "#/components/schemas/Handoff"}}
    Role:
      type: object
      properties:
        name: {type: string}
        description: {type: string}
        kind: {type: string, enum: [maker, checker]}
        agent: {type: string}
        model: {type: string}
        runtime: {type: string, enum: [docker, local, host, kubernetes]}
        read_only: {type: boolean, description: "It runs on the host"}
    Roles:
      type: object
      properties:
        roles: {type: array, items: {$ref: "#/components/schemas/Role"}}
    File:
      type: object
      properties:
        path: {type: string, description: "In the home"}
        text: {type: string, description: "YAML. Values that may be secret are hidden; leave them as they are"}
        version: {type: string}
        read_only: {type: boolean}
        locked: {$ref: "#/components/schemas/Texts", description: "Keys that only an editor on the server may change"}
        warnings: {$ref: "#/components/schemas/Texts"}
    Edit:
      type: object
      required: [text]
      additionalProperties: false
      properties:
        text: {type: string}
        version: {type: string, description: "Of the File that was edited; empty for a new one. 409 if stale"}
    Spec:
      description: |
        A spec, as in docs/specs.md. The body may also be its YAML or Markdown text, which is told by its first line.
        It may not name `${NAME}` secrets, or have `attachments`
      type: object
      examples: [{title: Add sign-up, body: With email and password.}]
    PlannedTask:
      type: object
      properties:
        title: {type: string}
        assignee: {type: string}
        depends_on: {$ref: "#/components/schemas/Texts"}
    Checked:
      type: object
      properties:
        mode: {type: string}
        title: {type: string}
        repo: {type: string}
        tasks: {type: array, items: {$ref: "#/components/schemas/PlannedTask"}}
        services:
          type: array
          description: Those that the spec or its entry in `repos` names
          items:
            type: object
            properties:
              name: {type: string}
              image: {type: string}
              memory: {type: integer, description: In bytes}
        compose_file: {type: string, description: "The file in the repository that gives more of them, or empty"}
        warnings: {$ref: "#/components/schemas/Texts"}
    Submitted:
      type: object
      required: [id]
      properties:
        id: {type: string}
    Add:
      description: An empty field is left out. It needs a `title` or an `issue`
      type: object
      additionalProperties: false
      properties:
        title: {type: string}
        budget_usd: {type: number}
        pull_request: {type: boolean}
        issue: {type: string, description: "The URL of an issue, which gives the title, the text and the repository"}
        body: {type: string}
        repo: {type: string}
        base_branch: {type: string}
        role: {type: string, description: "Makes it one task, with no planning"}
        name: {type: string}
        priority: {type: string}
        setup: {type: string}
        verify: {type: string}
        until: {type: string}
        fix_verify: {type: boolean, description: "`verify` fails on the base, and the job is to make it pass"}
        after: {$ref: "#/components/schemas/Texts"}
    Answer:
      type: object
      additionalProperties: false
      properties:
        message: {type: string, description: "Kept as a comment"}
        fix_verify: {type: boolean, description: "For a job whose `verify` fails on its base: makes that its goal"}
    Guidance:
      type: object
      required: [text]
      additionalProperties: false
      properties:
        text: {type: string}
        reopen: {type: boolean, description: "Makes it a new task of a job that has stopped"}
    Assign:
      type: object
      required: [role]
      additionalProperties: false
      properties:
        role: {type: string}
    TaskEdit:
      description: A key that is left out keeps its value
      type: object
      additionalProperties: false
      properties:
        title: {type: string}
        body: {type: string}
        role: {type: string}
        priority: {$ref: "#/components/schemas/Priority"}
    NewTask:
      type: object
      required: [title]
      additionalProperties: false
      properties:
        title: {type: string}
        body: {type: string}
        role: {type: string, description: Else it is chosen as for a spec's task}
        priority: {$ref: "#/components/schemas/Priority"}
    Removal:
      type: object
      additionalProperties: false
      properties:
        force: {type: boolean, description: Even if it has work that exists nowhere else}
    Budget:
      description: One of the two
      type: object
      additionalProperties: false
      properties:
        usd: {type: number, exclusiveMinimum: 0}
        tokens: {type: integer, minimum: 1}
    Allow:
      type: object
      required: [host]
      additionalProperties: false
      properties:
        host: {type: string}
        job: {type: string}
    Changed:
      type: object
      properties:
        id: {type: string}
        title: {type: string}
        state: {type: string}
    Reply:
      type: object
      properties:
        message: {type: string}
        changed: {type: array, items: {$ref: "#/components/schemas/Changed"}}
