BEGIN TRANSACTION;
CREATE TABLE allowed_hosts (job TEXT NOT NULL, host TEXT NOT NULL, PRIMARY KEY (job, host)) WITHOUT ROWID;
CREATE TABLE attempts (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
    job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE, task TEXT NOT NULL,
    kind TEXT NOT NULL, role TEXT NOT NULL, state TEXT NOT NULL, started_at INTEGER NOT NULL,
    detail TEXT NOT NULL);
INSERT INTO "attempts" VALUES(1,'dhtux9','rr25fa','','base_check','','closed',1798579250528,'{"number":1,"runtime":"docker","token":"loops-bbvtnh54etzq3zd3buzvjbe5atqdspzv","command":"true","commit":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","stop":"none","deadline":1798581051017,"finished_at":1798579251084,"exit_code":0,"outcome":"done","reason":"","summary":"","output_tail":"","message":"","spawned":0,"heard":0,"notes_passed":0,"unstored":false,"stored":"","changed":false}');
INSERT INTO "attempts" VALUES(2,'scnb8g','rr25fa','s6tbdf','agent','shell','closed',1798579251261,'{"number":1,"runtime":"docker","token":"loops-smezac4s5twt7jz3p2u4rkzctha52y84","command":"","commit":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","stop":"none","deadline":1798581051778,"finished_at":1798579252009,"exit_code":0,"outcome":"done","reason":"","summary":"","output_tail":"","message":"","spawned":0,"heard":0,"notes_passed":0,"unstored":false,"stored":"d2684b07b0421555a811007805c0a831baabf007","changed":true}');
INSERT INTO "attempts" VALUES(3,'kjyq9r','rr25fa','s6tbdf','verify','','closed',1798579252230,'{"number":1,"runtime":"docker","token":"loops-he3kuyybrw7fjnppqth6xcwtyfjuewsc","command":"true","commit":"e66d34d666b120d8f2dbb04d443449f7e996d984","stop":"none","deadline":1798581052787,"finished_at":1798579252834,"exit_code":0,"outcome":"done","reason":"","summary":"","output_tail":"","message":"","spawned":0,"heard":0,"notes_passed":0,"unstored":false,"stored":"","changed":false}');
INSERT INTO "attempts" VALUES(4,'thr5rm','q47rf4','my4prx','agent','shell','closed',1798579253493,'{"number":1,"runtime":"docker","token":"loops-wanxcxz8gzpu35gwxqpg4qh67xk97s25","command":"","commit":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","stop":"none","deadline":1798581054152,"finished_at":1798579254365,"exit_code":0,"outcome":"blocked","reason":"Which port?","summary":"Which port?","output_tail":"","message":"","spawned":0,"heard":0,"notes_passed":0,"unstored":false,"stored":"4640d7ec5c9f2eaf607cddb2d66a67c9711eeede","changed":false}');
INSERT INTO "attempts" VALUES(5,'ekbwct','q47rf4','kgjj9x','agent','shell','closed',1798579253501,'{"number":1,"runtime":"docker","token":"loops-fufff8rb2egqgfse6h7v4gcu4wracmyw","command":"","commit":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","stop":"none","deadline":1798581054058,"finished_at":1798579254380,"exit_code":1,"outcome":"failed","reason":"the agent exited with code 1","summary":"","output_tail":"","message":"","spawned":0,"heard":0,"notes_passed":0,"unstored":false,"stored":"184406416c0cb4b4a7eefb55c6dfddc0dfc7a30c","changed":false}');
INSERT INTO "attempts" VALUES(6,'rspdqr','q47rf4','kgjj9x','agent','shell','closed',1798579254627,'{"number":2,"runtime":"docker","token":"loops-sm3hnbwfs9y6g9s9dha92tasubj8razm","command":"","commit":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","stop":"none","deadline":1798581055092,"finished_at":1798579255329,"exit_code":1,"outcome":"failed","reason":"the agent exited with code 1","summary":"","output_tail":"","message":"","spawned":0,"heard":0,"notes_passed":0,"unstored":false,"stored":"7e3a33c1c5e67b91eb3970f7071bd047c9553b97","changed":false}');
INSERT INTO "attempts" VALUES(7,'enhnsm','q47rf4','kgjj9x','agent','shell','closed',1798579255578,'{"number":3,"runtime":"docker","token":"loops-w99e4t8577zwnsqwybbbr4zamepv6bda","command":"","commit":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","stop":"none","deadline":1798581055943,"finished_at":1798579256138,"exit_code":1,"outcome":"failed","reason":"the agent exited with code 1","summary":"","output_tail":"","message":"","spawned":0,"heard":0,"notes_passed":0,"unstored":false,"stored":"1a80e9f8c606821de025353069929b64cdd68f53","changed":false}');
INSERT INTO "attempts" VALUES(8,'z2578b','takh6e','pbeft3','agent','shell','running',1798579256992,'{"number":1,"runtime":"docker","token":"loops-amqydjdrg8h9gyt9rqarkdqs8bc7eazw","command":"","commit":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","stop":"none","deadline":1798581057267,"finished_at":0,"outcome":"none","reason":"","summary":"","output_tail":"","message":"","spawned":0,"heard":0,"notes_passed":0,"unstored":false,"stored":"","changed":false}');
INSERT INTO "attempts" VALUES(9,'p6q2cf','j9na95','','base_check','','closed',1798579257585,'{"number":1,"runtime":"docker","token":"loops-fmd5nfxsa3pnbztu6yuy8abs6hnmqgqm","command":"if test -e first.txt; then { touch /task/out/at-verify; until [ -e /task/go-verify ] || [ -e /task/go-all ]; do sleep 0.1; done; }; fi","commit":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","stop":"none","deadline":1798581057811,"finished_at":1798579257836,"exit_code":0,"outcome":"done","reason":"","summary":"","output_tail":"","message":"","spawned":0,"heard":0,"notes_passed":0,"unstored":false,"stored":"","changed":false}');
INSERT INTO "attempts" VALUES(10,'jsrhct','j9na95','yz5vu7','agent','shell','closed',1798579257936,'{"number":1,"runtime":"docker","token":"loops-p3fzar78a59c9sbtbvpm57dvzzbzsddm","command":"","commit":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","stop":"none","deadline":1798581058267,"finished_at":1798579258447,"exit_code":0,"outcome":"done","reason":"","summary":"","output_tail":"","message":"","spawned":0,"heard":0,"notes_passed":0,"unstored":false,"stored":"79df025ebc267322a239b43a93d4c7c3a1bd9296","changed":true}');
INSERT INTO "attempts" VALUES(11,'f8fd9y','j9na95','sgvfd2','agent','shell','closed',1798579258016,'{"number":1,"runtime":"docker","token":"loops-gd93cr6usfh9nzmcpup3kttgeubsdam6","command":"","commit":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","stop":"none","deadline":1798581058355,"finished_at":1798579259460,"exit_code":0,"outcome":"done","reason":"","summary":"","output_tail":"","message":"","spawned":0,"heard":0,"notes_passed":0,"unstored":false,"stored":"753afb6c3ce4f60e52502443eabcf9c93b7f7493","changed":true}');
INSERT INTO "attempts" VALUES(12,'kh84uc','j9na95','yz5vu7','verify','','running',1798579258627,'{"number":1,"runtime":"docker","token":"loops-j9wem8uj46c67f6ctqba6gar3f68efb7","command":"if test -e first.txt; then { touch /task/out/at-verify; until [ -e /task/go-verify ] || [ -e /task/go-all ]; do sleep 0.1; done; }; fi","commit":"4e83dead03d79fbb3ade47d9b366afb4418792ff","stop":"none","deadline":1798581059054,"finished_at":0,"outcome":"none","reason":"","summary":"","output_tail":"","message":"","spawned":0,"heard":0,"notes_passed":0,"unstored":false,"stored":"","changed":false}');
CREATE TABLE calls (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, job TEXT NOT NULL, task TEXT NOT NULL,
    attempt TEXT NOT NULL, role TEXT NOT NULL, model TEXT NOT NULL, charge TEXT NOT NULL,
    input INTEGER NOT NULL, output INTEGER NOT NULL, cache_write INTEGER NOT NULL,
    cache_write_1h INTEGER NOT NULL, cache_read INTEGER NOT NULL, usd REAL, at INTEGER NOT NULL);
CREATE TABLE comments (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE, task TEXT NOT NULL,
    author TEXT NOT NULL, body TEXT NOT NULL, at INTEGER NOT NULL);
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "counters" VALUES('notified',39);
INSERT INTO "counters" VALUES('revision',111);
CREATE TABLE dependencies (
    task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE, position INTEGER NOT NULL,
    needs TEXT NOT NULL, PRIMARY KEY (task, position)) WITHOUT ROWID;
INSERT INTO "dependencies" VALUES('e96efw',0,'pbeft3');
INSERT INTO "dependencies" VALUES('tmeyfe',0,'my4prx');
CREATE TABLE history (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE, task TEXT NOT NULL,
    from_state TEXT NOT NULL, to_state TEXT NOT NULL, reason TEXT NOT NULL, at INTEGER NOT NULL);
INSERT INTO "history" VALUES(1,'rr25fa','','','running','accepted',1798579250224);
INSERT INTO "history" VALUES(2,'rr25fa','s6tbdf','','todo','',1798579250224);
INSERT INTO "history" VALUES(3,'rr25fa','s6tbdf','todo','ready','',1798579251252);
INSERT INTO "history" VALUES(4,'rr25fa','s6tbdf','ready','running','',1798579251261);
INSERT INTO "history" VALUES(5,'rr25fa','s6tbdf','running','done','landed as e66d34d666',1798579253007);
INSERT INTO "history" VALUES(6,'rr25fa','','running','done','',1798579253086);
INSERT INTO "history" VALUES(7,'q47rf4','','','running','accepted',1798579253406);
INSERT INTO "history" VALUES(8,'q47rf4','my4prx','','todo','',1798579253406);
INSERT INTO "history" VALUES(9,'q47rf4','kgjj9x','','todo','',1798579253406);
INSERT INTO "history" VALUES(10,'q47rf4','tmeyfe','','todo','',1798579253406);
INSERT INTO "history" VALUES(11,'q47rf4','my4prx','todo','ready','',1798579253480);
INSERT INTO "history" VALUES(12,'q47rf4','kgjj9x','todo','ready','',1798579253480);
INSERT INTO "history" VALUES(13,'q47rf4','my4prx','ready','running','',1798579253494);
INSERT INTO "history" VALUES(14,'q47rf4','kgjj9x','ready','running','',1798579253502);
INSERT INTO "history" VALUES(15,'q47rf4','my4prx','running','blocked','Which port?',1798579254551);
INSERT INTO "history" VALUES(16,'q47rf4','kgjj9x','running','crashed','the agent exited with code 1',1798579254575);
INSERT INTO "history" VALUES(17,'q47rf4','kgjj9x','crashed','ready','',1798579254626);
INSERT INTO "history" VALUES(18,'q47rf4','kgjj9x','ready','running','',1798579254627);
INSERT INTO "history" VALUES(19,'q47rf4','kgjj9x','running','crashed','the agent exited with code 1',1798579255476);
INSERT INTO "history" VALUES(20,'q47rf4','kgjj9x','crashed','ready','',1798579255577);
INSERT INTO "history" VALUES(21,'q47rf4','kgjj9x','ready','running','',1798579255578);
INSERT INTO "history" VALUES(22,'q47rf4','kgjj9x','running','crashed','the agent exited with code 1',1798579256256);
INSERT INTO "history" VALUES(23,'q47rf4','kgjj9x','crashed','gave_up','the agent exited with code 1',1798579256258);
INSERT INTO "history" VALUES(24,'q47rf4','','running','blocked','task my4prx is blocked: Which port? (and 1 more)',1798579256298);
INSERT INTO "history" VALUES(25,'z6dwyv','','','running','accepted',1798579256623);
INSERT INTO "history" VALUES(26,'z6dwyv','mrw8rm','','todo','',1798579256623);
INSERT INTO "history" VALUES(27,'z6dwyv','','running','blocked','its plan waits for approval',1798579256682);
INSERT INTO "history" VALUES(28,'takh6e','','','running','accepted',1798579256942);
INSERT INTO "history" VALUES(29,'takh6e','pbeft3','','todo','',1798579256942);
INSERT INTO "history" VALUES(30,'takh6e','e96efw','','todo','',1798579256942);
INSERT INTO "history" VALUES(31,'takh6e','pbeft3','todo','ready','',1798579256983);
INSERT INTO "history" VALUES(32,'takh6e','pbeft3','ready','running','',1798579256992);
INSERT INTO "history" VALUES(33,'j9na95','','','running','accepted',1798579257538);
INSERT INTO "history" VALUES(34,'j9na95','yz5vu7','','todo','',1798579257538);
INSERT INTO "history" VALUES(35,'j9na95','sgvfd2','','todo','',1798579257538);
INSERT INTO "history" VALUES(36,'j9na95','yz5vu7','todo','ready','',1798579257930);
INSERT INTO "history" VALUES(37,'j9na95','sgvfd2','todo','ready','',1798579257930);
INSERT INTO "history" VALUES(38,'j9na95','yz5vu7','ready','running','',1798579257937);
INSERT INTO "history" VALUES(39,'j9na95','sgvfd2','ready','running','',1798579258017);
CREATE TABLE incidents (
    attempt TEXT NOT NULL REFERENCES attempts (id) ON DELETE CASCADE, kind TEXT NOT NULL,
    subject TEXT NOT NULL, reason TEXT NOT NULL, command TEXT NOT NULL, at INTEGER NOT NULL,
    PRIMARY KEY (attempt, kind, subject)) WITHOUT ROWID;
CREATE TABLE jobs (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
    title TEXT NOT NULL, state TEXT NOT NULL, archived INTEGER NOT NULL,
    changed_at INTEGER NOT NULL, detail TEXT NOT NULL, revision INTEGER NOT NULL);
INSERT INTO "jobs" VALUES(1,'rr25fa','finished','A test job','done',0,1798579253086,'{"mode":"pre","body":"","repo":"/srv/project.git","after":[],"acceptance_criteria":[],"priority":"medium","options":{"verify":"true","sandbox":{},"env":{},"allow":[]},"loop":{"completion_promise":"","profile":"default","min_iterations":0,"max_iterations":0,"soft_budget":10},"stage":"working","hold":"none","why":{"reason":"","command":""},"strikes":0,"repairs":0,"plan_approved":true,"cap":{},"branch":"job/rr25fa","base_branch":"main","base":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","tip":"e66d34d666b120d8f2dbb04d443449f7e996d984","verified":"e66d34d666b120d8f2dbb04d443449f7e996d984","goal_checked":"","goal_met":false,"approved":"","pushed":"e66d34d666b120d8f2dbb04d443449f7e996d984","reopened":"","merged":false,"stacked":false,"pull_request_url":"","notes":[],"created_at":1798579250224,"not_before":0}',27);
INSERT INTO "jobs" VALUES(2,'q47rf4','blocked','A test job','blocked',0,1798579256298,'{"mode":"pre","body":"","repo":"/srv/project.git","after":[],"acceptance_criteria":[],"priority":"medium","options":{"sandbox":{},"env":{},"allow":[]},"loop":{"completion_promise":"","profile":"default","min_iterations":0,"max_iterations":0,"soft_budget":10},"stage":"working","hold":"tasks","why":{"reason":"task my4prx is blocked: Which port? (and 1 more)","command":"loops unblock my4prx -m \"...\""},"strikes":0,"repairs":0,"plan_approved":true,"cap":{},"branch":"job/q47rf4","base_branch":"main","base":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","tip":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","verified":"","goal_checked":"","goal_met":false,"approved":"","pushed":"","reopened":"","merged":false,"stacked":false,"pull_request_url":"","notes":[],"created_at":1798579253406,"not_before":0}',64);
INSERT INTO "jobs" VALUES(3,'z6dwyv','unapproved','A test job','blocked',0,1798579256682,'{"mode":"pre","body":"","repo":"/srv/project.git","after":[],"acceptance_criteria":[],"priority":"medium","options":{"sandbox":{},"env":{},"allow":[],"approve_plan":true},"loop":{"completion_promise":"","profile":"default","min_iterations":0,"max_iterations":0,"soft_budget":10},"stage":"working","hold":"plan_approval","why":{"reason":"its plan waits for approval","command":"loops approve z6dwyv"},"strikes":0,"repairs":0,"plan_approved":false,"cap":{},"branch":"job/z6dwyv","base_branch":"main","base":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","tip":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","verified":"","goal_checked":"","goal_met":false,"approved":"","pushed":"","reopened":"","merged":false,"stacked":false,"pull_request_url":"","notes":[],"created_at":1798579256623,"not_before":0}',69);
INSERT INTO "jobs" VALUES(4,'takh6e','open','A test job','running',0,1798579256942,'{"mode":"pre","body":"","repo":"/srv/project.git","after":[],"acceptance_criteria":[],"priority":"medium","options":{"sandbox":{},"env":{},"allow":[]},"loop":{"completion_promise":"","profile":"default","min_iterations":0,"max_iterations":0,"soft_budget":10},"stage":"working","hold":"none","why":{"reason":"","command":""},"strikes":0,"repairs":0,"plan_approved":true,"cap":{},"branch":"job/takh6e","base_branch":"main","base":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","tip":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","verified":"","goal_checked":"","goal_met":false,"approved":"","pushed":"","reopened":"","merged":false,"stacked":false,"pull_request_url":"","notes":[],"created_at":1798579256942,"not_before":0}',75);
INSERT INTO "jobs" VALUES(5,'j9na95','landing','A test job','running',0,1798579257538,'{"mode":"pre","body":"","repo":"/srv/project.git","after":[],"acceptance_criteria":[],"priority":"medium","options":{"verify":"if test -e first.txt; then { touch /task/out/at-verify; until [ -e /task/go-verify ] || [ -e /task/go-all ]; do sleep 0.1; done; }; fi","sandbox":{},"env":{},"allow":[]},"loop":{"completion_promise":"","profile":"default","min_iterations":0,"max_iterations":0,"soft_budget":10},"stage":"working","hold":"none","why":{"reason":"","command":""},"strikes":0,"repairs":0,"plan_approved":true,"cap":{},"branch":"job/j9na95","base_branch":"main","base":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","tip":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","verified":"24cb5d3cd478dff02e6b490011c9f4dbb5cab40c","goal_checked":"","goal_met":false,"approved":"","pushed":"","reopened":"","merged":false,"stacked":false,"pull_request_url":"","notes":[],"created_at":1798579257538,"not_before":0}',89);
CREATE TABLE litter (path TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE outbox (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, receiver TEXT NOT NULL, kind TEXT NOT NULL,
    job TEXT NOT NULL, task TEXT NOT NULL, title TEXT NOT NULL, reason TEXT NOT NULL,
    command TEXT NOT NULL, at INTEGER NOT NULL, failure TEXT NOT NULL DEFAULT '');
CREATE TABLE pauses (
    subject TEXT PRIMARY KEY, trouble TEXT NOT NULL, reason TEXT NOT NULL, command TEXT NOT NULL,
    failures INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE pruned (
    id TEXT PRIMARY KEY, job TEXT NOT NULL, name TEXT NOT NULL, title TEXT NOT NULL,
    branch TEXT NOT NULL, at INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE standings (
    key TEXT PRIMARY KEY, kind TEXT NOT NULL, reason TEXT NOT NULL, command TEXT NOT NULL,
    since INTEGER NOT NULL, gone_at INTEGER NOT NULL, told INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE tasks (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
    job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE, parent TEXT NOT NULL,
    title TEXT NOT NULL, role TEXT NOT NULL, state TEXT NOT NULL, phase TEXT NOT NULL,
    detail TEXT NOT NULL, revision INTEGER NOT NULL);
INSERT INTO "tasks" VALUES(1,'s6tbdf','rr25fa','','old','shell','done','none','{"origin":"spec","body":"echo old > old.txt","priority":"medium","acceptance_criteria":[],"files":[],"artifacts":[],"hold":"none","why":{"reason":"","command":""},"summary":"","notes":[],"assumptions":[],"cap":{},"refusals":[],"lands":true,"iteration":1,"batch":0,"progress":"","feedback":"","strikes":0,"conflict_count":0,"rounds":0,"runs":0,"failed_checks":0,"interruptions":0,"at_job_cap":false,"work":"","incoming":"","moves_base":false,"candidate":"","landed":["e66d34d666b120d8f2dbb04d443449f7e996d984"],"conflicts":[],"run_again":false,"returned":[],"created_at":1798579250224,"changed_at":1798579253007,"not_before":0}',25);
INSERT INTO "tasks" VALUES(2,'my4prx','q47rf4','','asks','shell','blocked','none','{"origin":"spec","body":"case $LOOPS_ATTEMPT in 1) printf %s ''{\"status\": \"blocked\", \"summary\": \"Which port?\"}'' > /task/out/result.json ;; *) echo 80 > asks.txt ;; esac","priority":"medium","acceptance_criteria":[],"files":[],"artifacts":[],"hold":"question","why":{"reason":"Which port?","command":"loops unblock my4prx -m \"...\""},"summary":"Which port?","notes":[],"assumptions":[],"cap":{},"refusals":[],"lands":true,"iteration":1,"batch":0,"progress":"","feedback":"","strikes":0,"conflict_count":0,"rounds":0,"runs":0,"failed_checks":0,"interruptions":0,"at_job_cap":false,"work":"","incoming":"","moves_base":false,"candidate":"","landed":[],"conflicts":[],"run_again":false,"returned":[],"created_at":1798579253406,"changed_at":1798579254551,"not_before":0}',43);
INSERT INTO "tasks" VALUES(3,'kgjj9x','q47rf4','','stuck','shell','gave_up','none','{"origin":"spec","body":"case $LOOPS_ATTEMPT in 1) exit 1 ;; 2) exit 1 ;; 3) exit 1 ;; *) echo at last > stuck.txt ;; esac","priority":"medium","acceptance_criteria":[],"files":[],"artifacts":[],"hold":"none","why":{"reason":"the agent exited with code 1","command":"loops retry kgjj9x"},"summary":"","notes":[],"assumptions":[],"cap":{},"refusals":[],"lands":true,"iteration":3,"batch":0,"progress":"","feedback":"","strikes":3,"conflict_count":0,"rounds":0,"runs":0,"failed_checks":0,"interruptions":0,"at_job_cap":false,"work":"","incoming":"","moves_base":false,"candidate":"","landed":[],"conflicts":[],"run_again":false,"returned":[],"created_at":1798579253406,"changed_at":1798579256258,"not_before":0}',63);
INSERT INTO "tasks" VALUES(4,'tmeyfe','q47rf4','','behind','shell','todo','none','{"origin":"spec","body":"echo behind > behind.txt","priority":"medium","acceptance_criteria":[],"files":[],"artifacts":[],"hold":"none","why":{"reason":"waits for my4prx (asks), which is blocked","command":"loops unblock my4prx -m \"...\""},"summary":"","notes":[],"assumptions":[],"cap":{},"refusals":[],"lands":true,"iteration":0,"batch":0,"progress":"","feedback":"","strikes":0,"conflict_count":0,"rounds":0,"runs":0,"failed_checks":0,"interruptions":0,"at_job_cap":false,"work":"","incoming":"","moves_base":false,"candidate":"","landed":[],"conflicts":[],"run_again":false,"returned":[],"created_at":1798579253406,"changed_at":1798579253406,"not_before":0}',45);
INSERT INTO "tasks" VALUES(5,'mrw8rm','z6dwyv','','planned','shell','todo','none','{"origin":"spec","body":"echo planned > planned.txt","priority":"medium","acceptance_criteria":[],"files":[],"artifacts":[],"hold":"none","why":{"reason":"waits because its job is held","command":"loops approve z6dwyv"},"summary":"","notes":[],"assumptions":[],"cap":{},"refusals":[],"lands":true,"iteration":0,"batch":0,"progress":"","feedback":"","strikes":0,"conflict_count":0,"rounds":0,"runs":0,"failed_checks":0,"interruptions":0,"at_job_cap":false,"work":"","incoming":"","moves_base":false,"candidate":"","landed":[],"conflicts":[],"run_again":false,"returned":[],"created_at":1798579256623,"changed_at":1798579256623,"not_before":0}',70);
INSERT INTO "tasks" VALUES(6,'pbeft3','takh6e','','slow','shell','running','agent','{"origin":"spec","body":"{ touch /task/out/at-slow; until [ -e /task/go-slow ] || [ -e /task/go-all ]; do sleep 0.1; done; }; echo 1 > slow.txt","priority":"medium","acceptance_criteria":[],"files":[],"artifacts":[],"hold":"none","why":{"reason":"","command":""},"summary":"","notes":[],"assumptions":[],"cap":{},"refusals":[],"lands":true,"iteration":0,"batch":0,"progress":"","feedback":"","strikes":0,"conflict_count":0,"rounds":0,"runs":0,"failed_checks":0,"interruptions":0,"at_job_cap":false,"work":"","incoming":"","moves_base":false,"candidate":"","landed":[],"conflicts":[],"run_again":false,"returned":[],"created_at":1798579256942,"changed_at":1798579256992,"not_before":0}',78);
INSERT INTO "tasks" VALUES(7,'e96efw','takh6e','','next','shell','todo','none','{"origin":"spec","body":"echo next > next.txt","priority":"medium","acceptance_criteria":[],"files":[],"artifacts":[],"hold":"none","why":{"reason":"waits for pbeft3 (slow)","command":""},"summary":"","notes":[],"assumptions":[],"cap":{},"refusals":[],"lands":true,"iteration":0,"batch":0,"progress":"","feedback":"","strikes":0,"conflict_count":0,"rounds":0,"runs":0,"failed_checks":0,"interruptions":0,"at_job_cap":false,"work":"","incoming":"","moves_base":false,"candidate":"","landed":[],"conflicts":[],"run_again":false,"returned":[],"created_at":1798579256942,"changed_at":1798579256942,"not_before":0}',77);
INSERT INTO "tasks" VALUES(8,'yz5vu7','j9na95','','first','shell','running','verifying','{"origin":"spec","body":"echo first > first.txt","priority":"medium","acceptance_criteria":[],"files":[],"artifacts":[],"hold":"none","why":{"reason":"","command":""},"summary":"","notes":[],"assumptions":[],"cap":{},"refusals":[],"lands":true,"iteration":1,"batch":0,"progress":"","feedback":"","strikes":0,"conflict_count":0,"rounds":0,"runs":0,"failed_checks":0,"interruptions":0,"at_job_cap":false,"work":"79df025ebc267322a239b43a93d4c7c3a1bd9296","incoming":"","moves_base":false,"candidate":"4e83dead03d79fbb3ade47d9b366afb4418792ff","landed":[],"conflicts":[],"run_again":false,"returned":[],"created_at":1798579257538,"changed_at":1798579257937,"not_before":0}',106);
INSERT INTO "tasks" VALUES(9,'sgvfd2','j9na95','','second','shell','running','waiting_to_land','{"origin":"spec","body":"{ touch /task/out/at-second; until [ -e /task/go-second ] || [ -e /task/go-all ]; do sleep 0.1; done; }; echo 2 > second.txt","priority":"medium","acceptance_criteria":[],"files":[],"artifacts":[],"hold":"none","why":{"reason":"waits for its turn to land","command":""},"summary":"","notes":[],"assumptions":[],"cap":{},"refusals":[],"lands":true,"iteration":1,"batch":0,"progress":"","feedback":"","strikes":0,"conflict_count":0,"rounds":0,"runs":0,"failed_checks":0,"interruptions":0,"at_job_cap":false,"work":"753afb6c3ce4f60e52502443eabcf9c93b7f7493","incoming":"","moves_base":false,"candidate":"","landed":[],"conflicts":[],"run_again":false,"returned":[],"created_at":1798579257538,"changed_at":1798579258017,"not_before":0}',110);
CREATE INDEX jobs_by_state ON jobs (state, archived, changed_at);
CREATE INDEX jobs_by_change ON jobs (changed_at);
CREATE INDEX jobs_by_name ON jobs (name);
CREATE INDEX jobs_by_revision ON jobs (revision);
CREATE INDEX tasks_by_job ON tasks (job, parent);
CREATE INDEX tasks_by_revision ON tasks (revision);
CREATE INDEX attempts_by_owner ON attempts (job, task);
CREATE INDEX attempts_by_start ON attempts (started_at);
CREATE INDEX open_attempts ON attempts (serial) WHERE state != 'closed';
CREATE UNIQUE INDEX one_live_attempt ON attempts (job, task) WHERE state IN ('starting', 'running');
CREATE INDEX comments_by_owner ON comments (job, task);
CREATE INDEX history_by_owner ON history (job, task);
CREATE INDEX calls_by_owner ON calls (job, task);
CREATE INDEX calls_by_time ON calls (at);
CREATE INDEX reserved_calls ON calls (serial) WHERE charge = 'reserved';
CREATE INDEX outbox_by_receiver ON outbox (receiver);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('jobs',5);
INSERT INTO "sqlite_sequence" VALUES('history',39);
INSERT INTO "sqlite_sequence" VALUES('tasks',9);
INSERT INTO "sqlite_sequence" VALUES('attempts',12);
COMMIT;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
