BEGIN TRANSACTION;
CREATE TABLE attempt (
	run INTEGER NOT NULL, 
	task_id TEXT NOT NULL, 
	map_index INTEGER NOT NULL, 
	try_number INTEGER NOT NULL, 
	token TEXT NOT NULL, 
	host TEXT NOT NULL, 
	start_date DATETIME NOT NULL, 
	end_date DATETIME, 
	state TEXT NOT NULL, 
	reason TEXT, 
	CONSTRAINT pk_attempt PRIMARY KEY (run, task_id, map_index, try_number), 
	CONSTRAINT fk_attempt_run FOREIGN KEY(run) REFERENCES run (id)
);
INSERT INTO "attempt" VALUES(2,'push',-1,1,'<BOOT>.7011c93f-ce85-3b6bb4d3d601c49a','<HOST>:<HOME>','2026-12-26 10:47:58.909828','2026-12-26 10:47:59.325163','success',NULL);
INSERT INTO "attempt" VALUES(2,'choose',-1,1,'<BOOT>.7011c93f-ce85-8f24a0c0d693553b','<HOST>:<HOME>','2026-12-26 10:47:58.909828','2026-12-26 10:47:59.345355','success',NULL);
INSERT INTO "attempt" VALUES(2,'flaky',-1,1,'<BOOT>.7011c93f-ce85-a06203d286621634','<HOST>:<HOME>','2026-12-26 10:47:58.909828','2026-12-26 10:47:59.418570','failed','the command exited with status 1');
INSERT INTO "attempt" VALUES(3,'push',-1,1,'<BOOT>.7011c93f-ce85-2d70477883854fe3','<HOST>:<HOME>','2026-12-26 10:47:58.909828','2026-12-26 10:47:59.400633','success',NULL);
INSERT INTO "attempt" VALUES(3,'choose',-1,1,'<BOOT>.7011c93f-ce85-a3970eed7ec8c1f4','<HOST>:<HOME>','2026-12-26 10:47:58.909828','2026-12-26 10:47:59.417839','success',NULL);
INSERT INTO "attempt" VALUES(3,'flaky',-1,1,'<BOOT>.7011c93f-ce85-6c78ad75105e0e04','<HOST>:<HOME>','2026-12-26 10:47:58.909828','2026-12-26 10:47:59.481730','failed','the command exited with status 1');
INSERT INTO "attempt" VALUES(1,'t',-1,1,'<BOOT>.7011c93f-ce85-a3005b43f8d2db10','<HOST>:<HOME>','2026-12-26 10:47:58.909828','2026-12-26 10:47:59.392229','failed','the command exited with status 1');
INSERT INTO "attempt" VALUES(2,'flaky',-1,2,'<BOOT>.7011c93f-ce85-d389d63a0180d85f','<HOST>:<HOME>','2026-12-26 10:47:59.488228','2026-12-26 10:47:59.581186','success',NULL);
INSERT INTO "attempt" VALUES(3,'flaky',-1,2,'<BOOT>.7011c93f-ce85-043eb055317ccccf','<HOST>:<HOME>','2026-12-26 10:47:59.508528','2026-12-26 10:47:59.619861','failed','the command exited with status 1');
INSERT INTO "attempt" VALUES(2,'double',0,1,'<BOOT>.7011c93f-ce85-2f33768b045eb95b','<HOST>:<HOME>','2026-12-26 10:48:00.254822','2026-12-26 10:48:00.613949','success',NULL);
INSERT INTO "attempt" VALUES(2,'double',1,1,'<BOOT>.7011c93f-ce85-47a729c60a3f221d','<HOST>:<HOME>','2026-12-26 10:48:00.559734','2026-12-26 10:48:00.658236','success',NULL);
INSERT INTO "attempt" VALUES(3,'double',0,1,'<BOOT>.7011c93f-ce85-1dfc0202d0cc44bd','<HOST>:<HOME>','2026-12-26 10:48:00.618791','2026-12-26 10:48:00.708909','success',NULL);
INSERT INTO "attempt" VALUES(2,'show',-1,1,'<BOOT>.7011c93f-ce85-970d965b83b7758f','<HOST>:<HOME>','2026-12-26 10:48:00.670173','2026-12-26 10:48:00.871506','success',NULL);
INSERT INTO "attempt" VALUES(3,'double',1,1,'<BOOT>.7011c93f-ce85-bf0762fd62975b26','<HOST>:<HOME>','2026-12-26 10:48:00.670173','2026-12-26 10:48:00.808834','success',NULL);
INSERT INTO "attempt" VALUES(3,'show',-1,1,'<BOOT>.7011c93f-ce85-373b4c14fffc6abd','<HOST>:<HOME>','2026-12-26 10:48:00.813210','2026-12-26 10:48:00.918267','success',NULL);
INSERT INTO "attempt" VALUES(4,'extract',-1,1,'<BOOT>.7011c93f-ce85-08487e488a047193','<HOST>:<HOME>','2026-12-26 10:48:03.037378','2026-12-26 10:48:03.216982','success',NULL);
INSERT INTO "attempt" VALUES(5,'extract',-1,1,'<BOOT>.7011c93f-ce85-c69be551c4b37940','<HOST>:<HOME>','2026-12-26 10:48:03.037378','2026-12-26 10:48:03.287325','success',NULL);
INSERT INTO "attempt" VALUES(4,'load',-1,1,'<BOOT>.7011c93f-ce85-63684c535b4951d0','<HOST>:<HOME>','2026-12-26 10:48:03.261220','2026-12-26 10:48:04.189117','success',NULL);
INSERT INTO "attempt" VALUES(5,'load',-1,1,'<BOOT>.7011c93f-ce85-7f93b629d892a147','<HOST>:<HOME>','2026-12-26 10:48:03.310257','2026-12-26 10:48:04.149122','success',NULL);
INSERT INTO "attempt" VALUES(6,'extract',-1,1,'<BOOT>.7011c93f-ce85-8e67eb6ee604daf5','<HOST>:<HOME>','2026-12-26 10:48:04.163714',NULL,'running',NULL);
INSERT INTO "attempt" VALUES(7,'t',-1,1,'<BOOT>.7011c93f-ce85-49c957550ba22190','<HOST>:<HOME>','2026-12-26 10:48:04.722700',NULL,'failed','killed: backfill 3 was cancelled with --kill');
INSERT INTO "attempt" VALUES(8,'extract',-1,1,'<BOOT>.7011c93f-ce85-abedbbfc3aa73a0a','<HOST>:<HOME>','2026-12-26 10:48:04.755390',NULL,'running',NULL);
INSERT INTO "attempt" VALUES(9,'cleared',-1,1,'<BOOT>.7011c93f-ce85-121364f086d9126a','<HOST>:<HOME>','2026-12-26 10:48:05.961605',NULL,'failed','stopped because the task was cleared');
INSERT INTO "attempt" VALUES(9,'marked_success',-1,1,'<BOOT>.7011c93f-ce85-9eac3113f22195e7','<HOST>:<HOME>','2026-12-26 10:48:05.961605',NULL,'success','marked as success by hand');
INSERT INTO "attempt" VALUES(9,'marked_failed',-1,1,'<BOOT>.7011c93f-ce85-5896c460b3df1b56','<HOST>:<HOME>','2026-12-26 10:48:05.961605',NULL,'failed','marked as failed by hand');
INSERT INTO "attempt" VALUES(10,'t',-1,1,'<BOOT>.7011c93f-ce85-caca50756190bd2b','<HOST>:<HOME>','2026-12-26 10:48:07.630598','2026-12-26 10:48:07.703601','failed','the command exited with status 1');
CREATE TABLE backfill (
	id INTEGER NOT NULL, 
	dag_id TEXT NOT NULL, 
	state TEXT NOT NULL, 
	from_date DATETIME NOT NULL, 
	to_date DATETIME NOT NULL, 
	schedule JSON NOT NULL, 
	first_point DATETIME NOT NULL, 
	last_point DATETIME NOT NULL, 
	total INTEGER NOT NULL, 
	reprocess_behavior TEXT NOT NULL, 
	only_failed_tasks BOOLEAN NOT NULL, 
	max_active_runs INTEGER NOT NULL, 
	cap_is_default BOOLEAN NOT NULL, 
	run_backwards BOOLEAN NOT NULL, 
	selected JSON, 
	conf JSON, 
	max_failures INTEGER, 
	failures INTEGER NOT NULL, 
	start_gap DOUBLE, 
	last_start DATETIME, 
	cursor DATETIME, 
	retrying BOOLEAN NOT NULL, 
	reason TEXT, 
	created_at DATETIME NOT NULL, 
	ended_at DATETIME, 
	CONSTRAINT pk_backfill PRIMARY KEY (id), 
	CONSTRAINT fk_backfill_dag_id FOREIGN KEY(dag_id) REFERENCES dag (dag_id)
);
INSERT INTO "backfill" VALUES(1,'brittle','paused','2026-01-01 00:00:00.000000','2026-01-03 00:00:00.000000','{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}','2026-01-01 00:00:00.000000','2026-01-03 00:00:00.000000',3,'none',0,1,0,0,NULL,NULL,1,1,NULL,NULL,'2026-01-01 00:00:00.000000',0,'too many runs failed: --max-failures is 1. See `minisched backfill show 1`, mend the cause, then run `minisched backfill retry 1`.','2026-12-26 10:47:57.907883',NULL);
INSERT INTO "backfill" VALUES(2,'half_done','running','2026-01-01 00:00:00.000000','2026-01-06 00:00:00.000000','{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}','2026-01-01 00:00:00.000000','2026-01-06 00:00:00.000000',6,'none',0,2,0,0,NULL,'{"table": "orders"}',NULL,0,NULL,NULL,'2026-01-04 00:00:00.000000',0,NULL,'2026-12-26 10:48:02.998252',NULL);
INSERT INTO "backfill" VALUES(3,'killed','cancelled','2026-01-01 00:00:00.000000','2026-01-03 00:00:00.000000','{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}','2026-01-01 00:00:00.000000','2026-01-03 00:00:00.000000',3,'none',0,1,0,0,NULL,NULL,NULL,0,NULL,NULL,'2026-01-01 00:00:00.000000',0,NULL,'2026-12-26 10:48:04.685771','2026-12-26 10:48:16.918120');
CREATE TABLE backfill_point (
	backfill_id INTEGER NOT NULL, 
	logical_date DATETIME NOT NULL, 
	outcome TEXT NOT NULL, 
	run_id TEXT, 
	state TEXT, 
	CONSTRAINT pk_backfill_point PRIMARY KEY (backfill_id, logical_date), 
	CONSTRAINT fk_backfill_point_backfill_id FOREIGN KEY(backfill_id) REFERENCES backfill (id)
);
INSERT INTO "backfill_point" VALUES(1,'2026-01-01 00:00:00.000000','created','backfill__2026-01-01T00:00:00+00:00','failed');
INSERT INTO "backfill_point" VALUES(2,'2026-01-01 00:00:00.000000','created','backfill__2026-01-01T00:00:00+00:00','success');
INSERT INTO "backfill_point" VALUES(2,'2026-01-02 00:00:00.000000','created','backfill__2026-01-02T00:00:00+00:00','success');
INSERT INTO "backfill_point" VALUES(2,'2026-01-03 00:00:00.000000','created','backfill__2026-01-03T00:00:00+00:00','running');
INSERT INTO "backfill_point" VALUES(3,'2026-01-01 00:00:00.000000','created','backfill__2026-01-01T00:00:00+00:00','running');
INSERT INTO "backfill_point" VALUES(2,'2026-01-04 00:00:00.000000','created','backfill__2026-01-04T00:00:00+00:00','running');
CREATE TABLE callback (
	id INTEGER NOT NULL, 
	dag_id TEXT NOT NULL, 
	backfill_id INTEGER, 
	body JSON NOT NULL, 
	not_before DATETIME NOT NULL, 
	token TEXT, 
	host TEXT, 
	CONSTRAINT pk_callback PRIMARY KEY (id), 
	CONSTRAINT fk_callback_backfill_id FOREIGN KEY(backfill_id) REFERENCES backfill (id), 
	CONSTRAINT fk_callback_dag_id FOREIGN KEY(dag_id) REFERENCES dag (dag_id)
);
INSERT INTO "callback" VALUES(1,'called_back',NULL,'{"token": "", "path": "in_flight.py", "dag_id": "called_back", "task_id": "", "timeout": 300, "run_id": "manual__2026-01-01T00:00:00+00:00", "run_type": "manual", "conf": {}, "logical_date": "2026-01-01T00:00:00+00:00", "data_interval_start": "2026-01-01T00:00:00+00:00", "data_interval_end": "2026-01-01T00:00:00+00:00", "run_after": "2026-12-26T10:48:07.620363+00:00", "run_start_date": "2026-12-26T10:48:07.630598+00:00", "event": "failure", "reason": "t: the command exited with status 1"}','2026-12-26 10:48:07.756077','<BOOT>.7011c93f-ce85-9255529e64ffebed','<HOST>:<HOME>');
CREATE TABLE control (
	revision BIGINT NOT NULL, 
	host TEXT, 
	pid INTEGER, 
	parallelism INTEGER, 
	reserved_live_slots INTEGER, 
	executor TEXT, 
	started_at DATETIME, 
	last_pass DATETIME
);
INSERT INTO "control" VALUES(44,'<HOST>',17027,24,6,'local','2026-12-26 10:48:01.993711','2026-12-26 10:48:07.630598');
CREATE TABLE dag (
	dag_id TEXT NOT NULL, 
	path TEXT NOT NULL, 
	spec_id TEXT NOT NULL, 
	is_paused BOOLEAN NOT NULL, 
	source_hash TEXT NOT NULL, 
	status TEXT NOT NULL, 
	gone_at DATETIME, 
	start_date_moves BOOLEAN NOT NULL, 
	cursor DATETIME, 
	catchup_until DATETIME, 
	longest_window BIGINT NOT NULL, 
	revision BIGINT NOT NULL, 
	CONSTRAINT pk_dag PRIMARY KEY (dag_id), 
	CONSTRAINT fk_dag_spec_id FOREIGN KEY(spec_id) REFERENCES dag_spec (id)
);
INSERT INTO "dag" VALUES('history','history.py','bee76328585935f37702ff49298b879c',0,'f1c9caf06db275805b7f4f51bf97201cc7a1b2787f481fbbb0984db704e2b5fe','ok',NULL,0,'2026-01-03 00:00:00.000000',NULL,86401,6);
INSERT INTO "dag" VALUES('half_done','in_flight.py','39364b36ec2ce95c2ff4b933850fa72f',1,'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b','ok',NULL,0,NULL,NULL,86401,28);
INSERT INTO "dag" VALUES('brittle','in_flight.py','b048d5a50a43fecaa59ee2a05891d105',1,'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b','ok',NULL,0,NULL,NULL,86401,7);
INSERT INTO "dag" VALUES('killed','in_flight.py','6c861d7c2338bacef4f1d5569424f002',1,'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b','ok',NULL,0,NULL,NULL,86401,44);
INSERT INTO "dag" VALUES('steered','in_flight.py','b3379273c47fb926ae232edd4b70fde8',1,'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b','ok',NULL,0,NULL,NULL,1,43);
INSERT INTO "dag" VALUES('called_back','in_flight.py','e804e56ef24a9dd188406e666f9391f2',1,'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b','ok',NULL,0,NULL,NULL,1,38);
INSERT INTO "dag" VALUES('remote','in_flight.py','87f1d0858314d4c13160c1ef1dc23ed6',1,'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b','ok',NULL,0,NULL,NULL,0,5);
CREATE TABLE dag_file (
	path TEXT NOT NULL, 
	stamps JSON NOT NULL, 
	error TEXT, 
	findings JSON NOT NULL, 
	CONSTRAINT pk_dag_file PRIMARY KEY (path)
);
INSERT INTO "dag_file" VALUES('broken.py','{"<HOME>/dags/broken.py": "<FINGERPRINT broken.py>", "settings": "None:False"}','broken.py:3: schedule ''every now and then'' is neither a preset nor five cron fields (minute hour day month weekday).','[]');
INSERT INTO "dag_file" VALUES('history.py','{"<HOME>/dags/history.py": "<FINGERPRINT history.py>", "settings": "None:False"}',NULL,'[]');
INSERT INTO "dag_file" VALUES('in_flight.py','{"<HOME>/dags/in_flight.py": "<FINGERPRINT in_flight.py>", "settings": "None:False"}',NULL,'[]');
CREATE TABLE dag_spec (
	id TEXT NOT NULL, 
	body JSON NOT NULL, 
	CONSTRAINT pk_dag_spec PRIMARY KEY (id)
);
INSERT INTO "dag_spec" VALUES('bee76328585935f37702ff49298b879c','{"dag_id": "history", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "push", "operator": "PythonOperator"}, {"task_id": "choose", "operator": "BranchPythonOperator"}, {"task_id": "flaky", "retries": 1, "retry_delay": 0, "operator": "BashOperator"}, {"task_id": "double", "upstream": ["push"], "operator": "PythonOperator", "pool": "warehouse", "mapped": "double"}, {"task_id": "chosen", "upstream": ["choose"], "empty": true, "operator": "EmptyOperator"}, {"task_id": "passed_over", "upstream": ["choose"], "empty": true, "operator": "EmptyOperator"}, {"task_id": "show", "upstream": ["double"], "operator": "PythonOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-02T00:00:00+00:00", "catchup": true, "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('39364b36ec2ce95c2ff4b933850fa72f','{"dag_id": "half_done", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "extract", "retries": 1, "retry_delay": 0, "operator": "BashOperator"}, {"task_id": "load", "upstream": ["extract"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-06T00:00:00+00:00", "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('b048d5a50a43fecaa59ee2a05891d105','{"dag_id": "brittle", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-06T00:00:00+00:00", "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('6c861d7c2338bacef4f1d5569424f002','{"dag_id": "killed", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "retries": 1, "retry_delay": 0, "operator": "BashOperator"}, {"task_id": "after", "upstream": ["t"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-06T00:00:00+00:00", "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('b3379273c47fb926ae232edd4b70fde8','{"dag_id": "steered", "schedule": {}, "tasks": [{"task_id": "cleared", "operator": "BashOperator"}, {"task_id": "marked_success", "operator": "BashOperator"}, {"task_id": "marked_failed", "retries": 1, "retry_delay": 0, "operator": "BashOperator"}, {"task_id": "after", "upstream": ["marked_success"], "operator": "BashOperator"}], "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('e804e56ef24a9dd188406e666f9391f2','{"dag_id": "called_back", "schedule": {}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "callbacks": ["failure"], "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('87f1d0858314d4c13160c1ef1dc23ed6','{"dag_id": "remote", "schedule": {}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "owners": ["airflow"]}');
CREATE TABLE handover (
	token TEXT NOT NULL, 
	worker TEXT NOT NULL, 
	body JSON NOT NULL, 
	claimed BOOLEAN NOT NULL, 
	stop BOOLEAN NOT NULL, 
	outcome JSON, 
	CONSTRAINT pk_handover PRIMARY KEY (token)
);
CREATE TABLE log_piece (
	dag_id TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	task_id TEXT NOT NULL, 
	map_index INTEGER NOT NULL, 
	try_number INTEGER NOT NULL, 
	position BIGINT NOT NULL, 
	data BLOB NOT NULL, 
	written_at DATETIME NOT NULL, 
	CONSTRAINT pk_log_piece PRIMARY KEY (dag_id, run_id, task_id, map_index, try_number, position)
);
CREATE TABLE minisched_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT minisched_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "minisched_version" VALUES('0001');
CREATE TABLE pool (
	name TEXT NOT NULL, 
	slots INTEGER NOT NULL, 
	description TEXT, 
	CONSTRAINT pk_pool PRIMARY KEY (name)
);
INSERT INTO "pool" VALUES('warehouse',2,'Two at a time');
CREATE TABLE run (
	id INTEGER NOT NULL, 
	dag_id TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	run_type TEXT NOT NULL, 
	state TEXT NOT NULL, 
	logical_date DATETIME NOT NULL, 
	data_interval_start DATETIME NOT NULL, 
	data_interval_end DATETIME NOT NULL, 
	run_after DATETIME NOT NULL, 
	on_point BOOLEAN NOT NULL, 
	conf JSON NOT NULL, 
	spec_id TEXT, 
	selected JSON, 
	backfill_id INTEGER, 
	paced_by INTEGER, 
	owed BOOLEAN NOT NULL, 
	clear_number INTEGER NOT NULL, 
	start_date DATETIME, 
	end_date DATETIME, 
	reason TEXT, 
	CONSTRAINT pk_run PRIMARY KEY (id), 
	CONSTRAINT fk_run_backfill_id FOREIGN KEY(backfill_id) REFERENCES backfill (id), 
	CONSTRAINT fk_run_dag_id FOREIGN KEY(dag_id) REFERENCES dag (dag_id), 
	CONSTRAINT fk_run_paced_by FOREIGN KEY(paced_by) REFERENCES backfill (id), 
	CONSTRAINT fk_run_spec_id FOREIGN KEY(spec_id) REFERENCES dag_spec (id), 
	CONSTRAINT uq_run_dag_id_logical_date UNIQUE (dag_id, logical_date), 
	CONSTRAINT uq_run_dag_id_run_id UNIQUE (dag_id, run_id)
);
INSERT INTO "run" VALUES(1,'brittle','backfill__2026-01-01T00:00:00+00:00','backfill','failed','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000',1,'{}','b048d5a50a43fecaa59ee2a05891d105',NULL,1,1,0,0,'2026-12-26 10:47:58.909828','2026-12-26 10:47:59.458784','t: the command exited with status 1');
INSERT INTO "run" VALUES(2,'history','scheduled__2026-01-01T00:00:00+00:00','scheduled','success','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000',1,'{}','bee76328585935f37702ff49298b879c',NULL,NULL,NULL,0,0,'2026-12-26 10:47:58.909828','2026-12-26 10:48:00.885071',NULL);
INSERT INTO "run" VALUES(3,'history','scheduled__2026-01-02T00:00:00+00:00','scheduled','failed','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000',1,'{}','bee76328585935f37702ff49298b879c',NULL,NULL,NULL,0,0,'2026-12-26 10:47:58.909828','2026-12-26 10:48:00.922934','flaky: the command exited with status 1');
INSERT INTO "run" VALUES(4,'half_done','backfill__2026-01-01T00:00:00+00:00','backfill','success','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000',1,'{"table": "orders"}','39364b36ec2ce95c2ff4b933850fa72f',NULL,2,2,0,0,'2026-12-26 10:48:03.037378','2026-12-26 10:48:04.755390',NULL);
INSERT INTO "run" VALUES(5,'half_done','backfill__2026-01-02T00:00:00+00:00','backfill','success','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000',1,'{"table": "orders"}','39364b36ec2ce95c2ff4b933850fa72f',NULL,2,2,0,0,'2026-12-26 10:48:03.037378','2026-12-26 10:48:04.163714',NULL);
INSERT INTO "run" VALUES(6,'half_done','backfill__2026-01-03T00:00:00+00:00','backfill','running','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000',1,'{"table": "orders"}','39364b36ec2ce95c2ff4b933850fa72f',NULL,2,2,0,0,'2026-12-26 10:48:04.163714',NULL,NULL);
INSERT INTO "run" VALUES(7,'killed','backfill__2026-01-01T00:00:00+00:00','backfill','running','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000',1,'{}','6c861d7c2338bacef4f1d5569424f002',NULL,3,3,0,0,'2026-12-26 10:48:04.722700',NULL,'killed: backfill 3 was cancelled with --kill');
INSERT INTO "run" VALUES(8,'half_done','backfill__2026-01-04T00:00:00+00:00','backfill','running','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000','2026-01-05 00:00:00.000000',1,'{"table": "orders"}','39364b36ec2ce95c2ff4b933850fa72f',NULL,2,2,0,0,'2026-12-26 10:48:04.755390',NULL,NULL);
INSERT INTO "run" VALUES(9,'steered','manual__2026-01-01T00:00:00+00:00','manual','running','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-12-26 10:48:05.934166',0,'{}','b3379273c47fb926ae232edd4b70fde8',NULL,NULL,NULL,0,1,'2026-12-26 10:48:05.961605',NULL,NULL);
INSERT INTO "run" VALUES(10,'called_back','manual__2026-01-01T00:00:00+00:00','manual','failed','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-12-26 10:48:07.620363',0,'{}','e804e56ef24a9dd188406e666f9391f2',NULL,NULL,NULL,0,0,'2026-12-26 10:48:07.630598','2026-12-26 10:48:07.756077','t: the command exited with status 1');
CREATE TABLE secret (
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	token TEXT NOT NULL, 
	CONSTRAINT pk_secret PRIMARY KEY (kind, name)
);
INSERT INTO "secret" VALUES('variable','city','gAAAAABrL5tZ5K2uwA1d8QE2A3h7c0nSah9-LzUTQH0yzqZPL3z8J-K9J0gg0bcBvpwHPdgoFU5nVER3anKVrGttYU7Co1v6C16dr1l2rcyGJQ93E8doXgNwf4Jezx8Ou-8WeK9OwoLJRZh8GucoVlSJaYYwvyaU7wXMjl7YJUhYu6WOx4bAfCI=');
INSERT INTO "secret" VALUES('connection','warehouse','gAAAAABrL5taLi-VvEP16UH40MbfgPDLVXjE8sNnN3EjQDtoHWuMqF1aCsGhvDbvVTfMzhvWq_BwxdXPT1b5pg9ZS1VtA2tXHaMYLPP7pAgk_mcB4UjEFV4LrIOZttLLOSW2dKIuODhLsHwAbuM4M61NWmeHTvrFednMxrxaluMxjOzqzSlJrmowSiAhzsrzdu3FSFuY_jiWRIJKUgswKn_FdIKhS9cOKwAu3A8mWfkceJ_fg-bAmjeXCbMIvgEnfWyo2j-_Yaee8lsnyDQFrFh4jz0hFAWM76mrhGoENhXc5QgswpVG_G3G8CxPQT6DvgTAVRRQLhrF');
CREATE TABLE task (
	run INTEGER NOT NULL, 
	task_id TEXT NOT NULL, 
	map_index INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	try_number INTEGER NOT NULL, 
	tries_before INTEGER NOT NULL, 
	not_before DATETIME, 
	start_date DATETIME, 
	end_date DATETIME, 
	reason TEXT, 
	skips JSON, 
	CONSTRAINT pk_task PRIMARY KEY (run, task_id, map_index), 
	CONSTRAINT fk_task_run FOREIGN KEY(run) REFERENCES run (id)
);
INSERT INTO "task" VALUES(1,'t',-1,'failed',1,0,NULL,'2026-12-26 10:47:58.909828','2026-12-26 10:47:59.392229','the command exited with status 1',NULL);
INSERT INTO "task" VALUES(2,'push',-1,'success',1,0,NULL,'2026-12-26 10:47:58.909828','2026-12-26 10:47:59.325163',NULL,NULL);
INSERT INTO "task" VALUES(2,'choose',-1,'success',1,0,NULL,'2026-12-26 10:47:58.909828','2026-12-26 10:47:59.345355',NULL,'["passed_over"]');
INSERT INTO "task" VALUES(2,'flaky',-1,'success',2,0,NULL,'2026-12-26 10:47:59.488228','2026-12-26 10:47:59.581186',NULL,NULL);
INSERT INTO "task" VALUES(2,'chosen',-1,'success',0,0,NULL,'2026-12-26 10:47:59.458784','2026-12-26 10:47:59.458784',NULL,NULL);
INSERT INTO "task" VALUES(2,'passed_over',-1,'skipped',0,0,NULL,'2026-12-26 10:47:59.458784','2026-12-26 10:47:59.458784',NULL,NULL);
INSERT INTO "task" VALUES(2,'show',-1,'success',1,0,NULL,'2026-12-26 10:48:00.670173','2026-12-26 10:48:00.871506',NULL,NULL);
INSERT INTO "task" VALUES(3,'push',-1,'success',1,0,NULL,'2026-12-26 10:47:58.909828','2026-12-26 10:47:59.400633',NULL,NULL);
INSERT INTO "task" VALUES(3,'choose',-1,'success',1,0,NULL,'2026-12-26 10:47:58.909828','2026-12-26 10:47:59.417839',NULL,'["passed_over"]');
INSERT INTO "task" VALUES(3,'flaky',-1,'failed',2,0,NULL,'2026-12-26 10:47:59.508528','2026-12-26 10:47:59.619861','the command exited with status 1',NULL);
INSERT INTO "task" VALUES(3,'chosen',-1,'success',0,0,NULL,'2026-12-26 10:47:59.458784','2026-12-26 10:47:59.458784',NULL,NULL);
INSERT INTO "task" VALUES(3,'passed_over',-1,'skipped',0,0,NULL,'2026-12-26 10:47:59.458784','2026-12-26 10:47:59.458784',NULL,NULL);
INSERT INTO "task" VALUES(3,'show',-1,'success',1,0,NULL,'2026-12-26 10:48:00.813210','2026-12-26 10:48:00.918267',NULL,NULL);
INSERT INTO "task" VALUES(2,'double',0,'success',1,0,NULL,'2026-12-26 10:48:00.254822','2026-12-26 10:48:00.613949',NULL,NULL);
INSERT INTO "task" VALUES(2,'double',1,'success',1,0,NULL,'2026-12-26 10:48:00.559734','2026-12-26 10:48:00.658236',NULL,NULL);
INSERT INTO "task" VALUES(3,'double',0,'success',1,0,NULL,'2026-12-26 10:48:00.618791','2026-12-26 10:48:00.708909',NULL,NULL);
INSERT INTO "task" VALUES(3,'double',1,'success',1,0,NULL,'2026-12-26 10:48:00.670173','2026-12-26 10:48:00.808834',NULL,NULL);
INSERT INTO "task" VALUES(4,'extract',-1,'success',1,0,NULL,'2026-12-26 10:48:03.037378','2026-12-26 10:48:03.216982',NULL,NULL);
INSERT INTO "task" VALUES(4,'load',-1,'success',1,0,NULL,'2026-12-26 10:48:03.261220','2026-12-26 10:48:04.189117',NULL,NULL);
INSERT INTO "task" VALUES(5,'extract',-1,'success',1,0,NULL,'2026-12-26 10:48:03.037378','2026-12-26 10:48:03.287325',NULL,NULL);
INSERT INTO "task" VALUES(5,'load',-1,'success',1,0,NULL,'2026-12-26 10:48:03.310257','2026-12-26 10:48:04.149122',NULL,NULL);
INSERT INTO "task" VALUES(6,'extract',-1,'running',1,0,NULL,'2026-12-26 10:48:04.163714',NULL,NULL,NULL);
INSERT INTO "task" VALUES(6,'load',-1,'waiting',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(7,'t',-1,'running',1,0,NULL,'2026-12-26 10:48:04.722700',NULL,NULL,NULL);
INSERT INTO "task" VALUES(7,'after',-1,'waiting',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(8,'extract',-1,'running',1,0,NULL,'2026-12-26 10:48:04.755390',NULL,NULL,NULL);
INSERT INTO "task" VALUES(8,'load',-1,'waiting',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(9,'cleared',-1,'restarting',1,0,NULL,'2026-12-26 10:48:05.961605',NULL,NULL,NULL);
INSERT INTO "task" VALUES(9,'marked_success',-1,'running',1,0,NULL,'2026-12-26 10:48:05.961605',NULL,NULL,NULL);
INSERT INTO "task" VALUES(9,'marked_failed',-1,'running',1,0,NULL,'2026-12-26 10:48:05.961605',NULL,NULL,NULL);
INSERT INTO "task" VALUES(9,'after',-1,'waiting',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(10,'t',-1,'failed',1,0,NULL,'2026-12-26 10:48:07.630598','2026-12-26 10:48:07.703601','the command exited with status 1',NULL);
CREATE TABLE worker (
	name TEXT NOT NULL, 
	host TEXT NOT NULL, 
	pid INTEGER NOT NULL, 
	queues JSON NOT NULL, 
	concurrency INTEGER NOT NULL, 
	timeout DOUBLE NOT NULL, 
	state TEXT NOT NULL, 
	lacks JSON NOT NULL, 
	heartbeat DATETIME NOT NULL, 
	CONSTRAINT pk_worker PRIMARY KEY (name)
);
CREATE TABLE xcom (
	run INTEGER NOT NULL, 
	task_id TEXT NOT NULL, 
	map_index INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	value TEXT NOT NULL, 
	pushed_at DATETIME NOT NULL, 
	CONSTRAINT pk_xcom PRIMARY KEY (run, task_id, map_index, "key"), 
	CONSTRAINT fk_xcom_run FOREIGN KEY(run) REFERENCES run (id)
);
INSERT INTO "xcom" VALUES(2,'push',-1,'json','{"list":[1,2.5,null,true],"text":"Z\u00fcrich"}','2026-12-26 10:47:59.421200');
INSERT INTO "xcom" VALUES(2,'push',-1,'datetime','{"__minisched__":"datetime","value":"2026-01-01T06:30:00+00:00"}','2026-12-26 10:47:59.421200');
INSERT INTO "xcom" VALUES(2,'push',-1,'pendulum','{"__minisched__":"pendulum","value":["2026-01-01T00:00:00+09:00","Asia/Tokyo"]}','2026-12-26 10:47:59.421200');
INSERT INTO "xcom" VALUES(2,'push',-1,'date','{"__minisched__":"date","value":"2026-01-01"}','2026-12-26 10:47:59.421200');
INSERT INTO "xcom" VALUES(2,'push',-1,'timedelta','{"__minisched__":"timedelta","value":129600.0}','2026-12-26 10:47:59.421200');
INSERT INTO "xcom" VALUES(2,'push',-1,'decimal','{"__minisched__":"decimal","value":"1.10"}','2026-12-26 10:47:59.421200');
INSERT INTO "xcom" VALUES(2,'push',-1,'uuid','{"__minisched__":"uuid","value":"00000000-0000-0000-0000-000000000007"}','2026-12-26 10:47:59.421200');
INSERT INTO "xcom" VALUES(2,'push',-1,'tuple','{"__minisched__":"tuple","value":[1,{"__minisched__":"tuple","value":["two"]}]}','2026-12-26 10:47:59.421200');
INSERT INTO "xcom" VALUES(2,'push',-1,'set','{"__minisched__":"set","value":[3]}','2026-12-26 10:47:59.421200');
INSERT INTO "xcom" VALUES(2,'push',-1,'frozenset','{"__minisched__":"frozenset","value":[4]}','2026-12-26 10:47:59.421200');
INSERT INTO "xcom" VALUES(2,'push',-1,'dict','{"__minisched__":"dict","value":[["__minisched__","a key that looks like a tag"]]}','2026-12-26 10:47:59.421200');
INSERT INTO "xcom" VALUES(2,'push',-1,'return_value','[1,2]','2026-12-26 10:47:59.421200');
INSERT INTO "xcom" VALUES(2,'choose',-1,'return_value','"chosen"','2026-12-26 10:47:59.458784');
INSERT INTO "xcom" VALUES(3,'push',-1,'json','{"list":[1,2.5,null,true],"text":"Z\u00fcrich"}','2026-12-26 10:47:59.458784');
INSERT INTO "xcom" VALUES(3,'push',-1,'datetime','{"__minisched__":"datetime","value":"2026-01-01T06:30:00+00:00"}','2026-12-26 10:47:59.458784');
INSERT INTO "xcom" VALUES(3,'push',-1,'pendulum','{"__minisched__":"pendulum","value":["2026-01-01T00:00:00+09:00","Asia/Tokyo"]}','2026-12-26 10:47:59.458784');
INSERT INTO "xcom" VALUES(3,'push',-1,'date','{"__minisched__":"date","value":"2026-01-01"}','2026-12-26 10:47:59.458784');
INSERT INTO "xcom" VALUES(3,'push',-1,'timedelta','{"__minisched__":"timedelta","value":129600.0}','2026-12-26 10:47:59.458784');
INSERT INTO "xcom" VALUES(3,'push',-1,'decimal','{"__minisched__":"decimal","value":"1.10"}','2026-12-26 10:47:59.458784');
INSERT INTO "xcom" VALUES(3,'push',-1,'uuid','{"__minisched__":"uuid","value":"00000000-0000-0000-0000-000000000007"}','2026-12-26 10:47:59.458784');
INSERT INTO "xcom" VALUES(3,'push',-1,'tuple','{"__minisched__":"tuple","value":[1,{"__minisched__":"tuple","value":["two"]}]}','2026-12-26 10:47:59.458784');
INSERT INTO "xcom" VALUES(3,'push',-1,'set','{"__minisched__":"set","value":[3]}','2026-12-26 10:47:59.458784');
INSERT INTO "xcom" VALUES(3,'push',-1,'frozenset','{"__minisched__":"frozenset","value":[4]}','2026-12-26 10:47:59.458784');
INSERT INTO "xcom" VALUES(3,'push',-1,'dict','{"__minisched__":"dict","value":[["__minisched__","a key that looks like a tag"]]}','2026-12-26 10:47:59.458784');
INSERT INTO "xcom" VALUES(3,'push',-1,'return_value','[1,2]','2026-12-26 10:47:59.458784');
INSERT INTO "xcom" VALUES(3,'choose',-1,'return_value','"chosen"','2026-12-26 10:47:59.458784');
INSERT INTO "xcom" VALUES(2,'flaky',-1,'return_value','"try 2"','2026-12-26 10:47:59.587290');
INSERT INTO "xcom" VALUES(2,'double',0,'return_value','2','2026-12-26 10:48:00.618791');
INSERT INTO "xcom" VALUES(2,'double',1,'return_value','4','2026-12-26 10:48:00.670173');
INSERT INTO "xcom" VALUES(3,'double',0,'return_value','2','2026-12-26 10:48:00.713993');
INSERT INTO "xcom" VALUES(3,'double',1,'return_value','4','2026-12-26 10:48:00.813210');
INSERT INTO "xcom" VALUES(4,'extract',-1,'return_value','"rows of 2026-01-01"','2026-12-26 10:48:03.261220');
INSERT INTO "xcom" VALUES(5,'extract',-1,'return_value','"rows of 2026-01-02"','2026-12-26 10:48:03.310257');
INSERT INTO "xcom" VALUES(5,'load',-1,'return_value','"rows of 2026-01-02 into orders"','2026-12-26 10:48:04.163714');
INSERT INTO "xcom" VALUES(4,'load',-1,'return_value','"rows of 2026-01-01 into orders"','2026-12-26 10:48:04.755390');
CREATE INDEX ix_log_piece_written_at ON log_piece (written_at);
CREATE INDEX ix_dag_path ON dag (path);
CREATE INDEX ix_backfill_state ON backfill (state);
CREATE INDEX ix_backfill_point_outcome ON backfill_point (backfill_id, outcome, state);
CREATE INDEX ix_run_state ON run (state, dag_id, paced_by, logical_date);
COMMIT;
