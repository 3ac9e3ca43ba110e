#pragma once

namespace loops::board {

// Takes a board from format 1 to format 2.
constexpr const char* format_2 = R"sql(
CREATE TABLE attachments (
    job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE, name TEXT NOT NULL, content BLOB NOT NULL,
    PRIMARY KEY (job, name));

ALTER TABLE litter RENAME TO leftovers;
ALTER TABLE pauses RENAME COLUMN trouble TO cause;
ALTER TABLE pauses DROP COLUMN command;

-- A job's own checks may run side by side, one of each kind and one probe for each question.
DROP INDEX one_live_attempt;
CREATE UNIQUE INDEX one_live_attempt ON attempts (
    job, task, iif(task = '', kind || coalesce(json_extract(detail, '$.probe.question'), ''), ''))
WHERE state IN ('starting', 'running');

-- The landing queues of all jobs, each in the order of `place`. `landing` is a JSON object.
CREATE TABLE landings (
    place INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL UNIQUE REFERENCES tasks (id) ON DELETE CASCADE, landing TEXT NOT NULL);
INSERT INTO landings (task, landing)
SELECT t.id, json_object(
    'follow_up', json_object('children', t.detail -> 'returned', 'run_again', t.detail -> 'run_again'),
    'candidate', iif(phase = 'waiting_to_land', NULL, json_object(
        'onto', j.detail -> 'tip', 'commit', t.detail -> 'candidate',
        'failed_checks', t.detail -> 'failed_checks',
        'standing', iif(phase = 'advancing', 'passed', 'testing'))))
FROM tasks t JOIN jobs j ON j.id = t.job WHERE phase IN ('waiting_to_land', 'verifying', 'advancing')
ORDER BY phase = 'waiting_to_land', t.detail ->> 'changed_at';

-- Format 1 has a shell command where format 2 has an action.
CREATE TEMP TABLE remedies (command TEXT PRIMARY KEY, remedy TEXT);
INSERT INTO remedies
SELECT command, json_object(
    'kind', CASE WHEN words ->> 1 = 'unblock' THEN 'answer' WHEN words ->> 4 = '--tokens' THEN 'token_budget'
                 WHEN words ->> 4 = '&&' THEN 'reassign' ELSE words ->> 1 END,
    'card', words ->> iif(words ->> 1 = 'allow', 4, 2),
    'value', CASE words ->> 1 WHEN 'allow' THEN words ->> 2 WHEN 'budget' THEN words ->> 3 END)
FROM (SELECT command, '[' || replace(json_quote(replace(command, '''', '')), ' ', '","') || ']' AS words
      FROM (SELECT detail ->> '$.why.command' AS command FROM jobs
            UNION SELECT detail ->> '$.why.command' FROM tasks UNION SELECT command FROM incidents)
      WHERE command != '');

UPDATE incidents SET reason = json_object(
    'reason', reason, 'kind', iif(kind = 'budget', 'budget', 'none'),
    'remedy', json((SELECT remedy FROM remedies WHERE command = incidents.command)));
ALTER TABLE incidents DROP COLUMN command;
ALTER TABLE incidents RENAME COLUMN reason TO why;

-- The members of a card move into groups. Their old names are no longer read, and go at its next save.
UPDATE jobs SET detail = json_set(detail,
    '$.why.kind', detail -> 'hold',
    '$.why.remedy', json((SELECT remedy FROM remedies WHERE command = detail ->> '$.why.command')),
    -- `strikes` counted the failures of whichever step the job was at.
    '$.tries', json_object(CASE detail ->> 'stage'
        WHEN 'checking_base' THEN 'base_checks' WHEN 'planning' THEN 'plans'
        WHEN 'working' THEN iif(detail ->> 'not_before' > 0, 'pushes', 'goal_checks') ELSE 'fetches' END,
        detail -> 'strikes'),
    '$.branch', json_object('name', detail -> 'branch', 'base_name', detail -> 'base_branch',
        'stacked', detail -> 'stacked', 'base', detail -> 'base', 'tip', detail -> 'tip',
        'verified', detail -> 'verified', 'pushed', detail -> 'pushed',
        'obstacle', iif(detail ->> 'hold' = 'tasks' AND instr(detail ->> '$.why.reason', '; also, ')
            AND NOT EXISTS (SELECT 1 FROM tasks t WHERE t.job = jobs.id
                            AND instr(t.detail ->> '$.why.reason', '; also, ')),
            substr(detail ->> '$.why.reason', instr(detail ->> '$.why.reason', '; also, ') + 8), '')),
    '$.goal', json_object('checked', detail -> 'goal_checked', 'met', detail -> 'goal_met',
        'repairs', detail -> 'repairs'),
    '$.review', json_object('plan_approved', detail -> 'plan_approved', 'approved', detail -> 'approved',
        'reopened', detail -> 'reopened', 'pull_request_url', detail -> 'pull_request_url',
        'notes', detail -> 'notes', 'merged', detail -> 'merged'));

-- For a lead, `runs` and `rounds` counted its loop's iterations.
UPDATE tasks SET detail = json_set(detail, '$.runs', 0, '$.rounds', 0, '$.lead', json_object(
    'progress', detail -> 'progress', 'feedback', detail -> 'feedback',
    'iterations', detail -> 'runs', 'idle_iterations', detail -> 'rounds'))
WHERE detail ->> 'origin' = 'lead';

UPDATE tasks SET detail = json_set(detail,
    '$.why.kind', detail -> 'hold',
    '$.why.remedy', json((SELECT remedy FROM remedies WHERE command = detail ->> '$.why.command')),
    '$.latest_run', detail -> 'iteration',
    '$.tries', json_object('strikes', detail -> 'strikes', 'conflicts', detail -> 'conflict_count',
        'rounds', detail -> 'rounds', 'free_runs', detail -> 'runs',
        'interruptions', detail -> 'interruptions'),
    '$.work', json_object('head', detail -> 'work', 'conflicts', detail -> 'conflicts',
        'landed', detail -> 'landed', 'incoming', json(iif(detail ->> 'incoming' != '',
            json_object('commit', detail -> 'incoming', 'is_base', detail -> 'moves_base'), NULL))),
    '$.report', json_object('summary', detail -> 'summary', 'notes', detail -> 'notes',
        'assumptions', detail -> 'assumptions', 'refusals', detail -> 'refusals', 'decided_alone',
        json((SELECT json_group_array(substr(value, 27)) FROM json_each(detail, '$.assumptions')
              WHERE value GLOB 'Decided without a person: *'))));

DROP TABLE remedies;

CREATE INDEX tasks_by_state ON tasks (job, state);
CREATE INDEX attempts_by_kind ON attempts (job, kind);
CREATE INDEX open_jobs_by_branch ON jobs (json_extract(detail, '$.branch.name'))
    WHERE state IN ('triage', 'running', 'blocked');
CREATE INDEX watched_jobs ON jobs (serial) WHERE json_extract(detail, '$.forge.is_watched');
CREATE INDEX unarchived_jobs ON jobs (coalesce(json_extract(detail, '$.review.unchanged'), 0), changed_at)
    WHERE state = 'done' AND archived = 0;
)sql";

} // namespace loops::board
