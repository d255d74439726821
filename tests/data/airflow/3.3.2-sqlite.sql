CREATE TABLE dag (
	dag_id VARCHAR(250) NOT NULL, 
	is_paused BOOLEAN NOT NULL, 
	is_stale BOOLEAN NOT NULL, 
	exceeds_max_non_backfill BOOLEAN DEFAULT '0' NOT NULL, 
	last_parsed_time TIMESTAMP, 
	last_parse_duration FLOAT, 
	last_expired TIMESTAMP, 
	fileloc VARCHAR(2000), 
	relative_fileloc VARCHAR(2000), 
	bundle_name VARCHAR(250) NOT NULL, 
	bundle_version VARCHAR(200), 
	owners VARCHAR(2000), 
	dag_display_name VARCHAR(2000), 
	description TEXT, 
	timetable_type VARCHAR(255) NOT NULL, 
	timetable_summary TEXT, 
	timetable_description VARCHAR(1000), 
	timetable_partitioned BOOLEAN DEFAULT '0' NOT NULL, 
	timetable_periodic BOOLEAN DEFAULT '0' NOT NULL, 
	partition_mapper_info JSON NOT NULL, 
	asset_expression JSON, 
	deadline JSON, 
	max_active_tasks INTEGER NOT NULL, 
	max_active_runs INTEGER, 
	max_consecutive_failed_dag_runs INTEGER NOT NULL, 
	has_task_concurrency_limits BOOLEAN NOT NULL, 
	has_import_errors BOOLEAN DEFAULT '0', 
	fail_fast BOOLEAN DEFAULT '0' NOT NULL, 
	allowed_run_types JSON, 
	next_dagrun TIMESTAMP, 
	next_dagrun_data_interval_start TIMESTAMP, 
	next_dagrun_data_interval_end TIMESTAMP, 
	next_dagrun_partition_key VARCHAR(255), 
	next_dagrun_partition_date TIMESTAMP, 
	next_dagrun_create_after TIMESTAMP, 
	CONSTRAINT dag_pkey PRIMARY KEY (dag_id), 
	CONSTRAINT dag_bundle_name_fkey FOREIGN KEY(bundle_name) REFERENCES dag_bundle (name)
);
INSERT INTO "dag" VALUES('flaky',0,0,0,'2026-12-26 19:42:56.471221',NULL,NULL,'/dags/history.py','history.py','dags-folder',NULL,'airflow',NULL,NULL,'CronTriggerTimetable','0 0 * * *','At 00:00',0,1,'[]',NULL,NULL,16,16,0,0,0,0,'null',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "dag" VALUES('orders',0,0,0,'2026-12-26 19:42:56.489538',NULL,NULL,'/dags/history.py','history.py','dags-folder',NULL,'airflow',NULL,NULL,'CronTriggerTimetable','0 0 * * *','At 00:00',0,1,'[]',NULL,NULL,16,16,0,0,0,0,'null',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "dag" VALUES('slow',0,0,0,'2026-12-26 19:42:56.498459',NULL,NULL,'/dags/history.py','history.py','dags-folder',NULL,'airflow',NULL,NULL,'CronTriggerTimetable','0 0 * * *','At 00:00',0,1,'[]',NULL,NULL,16,16,0,0,0,0,'null',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "dag" VALUES('by_hand',0,0,0,'2026-12-26 19:42:56.457665',NULL,NULL,'/dags/history.py','history.py','dags-folder',NULL,'airflow',NULL,NULL,'NullTimetable','None','Never, external triggers only',0,0,'[]',NULL,NULL,16,16,0,0,0,0,'null',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "dag" VALUES('idle',1,0,0,'2026-12-26 19:42:56.480853',NULL,NULL,'/dags/history.py','history.py','dags-folder',NULL,'airflow',NULL,NULL,'CronTriggerTimetable','0 0 * * *','At 00:00',0,1,'[]',NULL,NULL,16,16,0,0,0,0,'null',NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE dag_run (
	id INTEGER NOT NULL, 
	dag_id VARCHAR(250) NOT NULL, 
	queued_at TIMESTAMP, 
	logical_date TIMESTAMP, 
	start_date TIMESTAMP, 
	end_date TIMESTAMP, 
	state VARCHAR(50), 
	run_id VARCHAR(250) NOT NULL, 
	creating_job_id INTEGER, 
	run_type VARCHAR(50) NOT NULL, 
	triggered_by VARCHAR(50), 
	triggering_user_name VARCHAR(512), 
	conf JSON, 
	data_interval_start TIMESTAMP, 
	data_interval_end TIMESTAMP, 
	run_after TIMESTAMP NOT NULL, 
	last_scheduling_decision TIMESTAMP, 
	log_template_id INTEGER, 
	created_at TIMESTAMP, 
	updated_at TIMESTAMP, 
	clear_number INTEGER DEFAULT '0' NOT NULL, 
	backfill_id INTEGER, 
	bundle_version VARCHAR(250), 
	scheduled_by_job_id INTEGER, 
	context_carrier JSON, 
	span_status VARCHAR(250) DEFAULT 'not_started' NOT NULL, 
	created_dag_version_id CHAR(32), 
	partition_key VARCHAR(250), 
	partition_date TIMESTAMP, 
	CONSTRAINT dag_run_pkey PRIMARY KEY (id), 
	CONSTRAINT dag_run_dag_id_run_id_key UNIQUE (dag_id, run_id), 
	CONSTRAINT dag_run_dag_id_logical_date_key UNIQUE (dag_id, logical_date), 
	CONSTRAINT task_instance_log_template_id_fkey FOREIGN KEY(log_template_id) REFERENCES log_template (id) ON DELETE NO ACTION, 
	CONSTRAINT dag_run_backfill_id_fkey FOREIGN KEY(backfill_id) REFERENCES backfill (id), 
	CONSTRAINT created_dag_version_id_fkey FOREIGN KEY(created_dag_version_id) REFERENCES dag_version (id) ON DELETE set null
);
INSERT INTO "dag_run" VALUES(1,'by_hand','2026-12-26 19:43:00.487544',NULL,'2026-12-26 19:43:06.740360','2026-12-26 19:43:19.179641','success','manual__2026-12-26T19:43:00.468616+00:00',NULL,'manual','CLI','root','{"why": "a test"}',NULL,NULL,'2026-12-26 19:43:00.468616','2026-12-26 19:43:19.177177',2,'2026-12-26 19:43:00.492582','2026-12-26 19:43:19.182007',0,NULL,NULL,1,'{"__var": {"traceparent": "00-72d8e48fc7d386afbb1c015fe277fa93-42b9573a15d57927-00"}, "__type": "dict"}','not_started','01a2b3e0b030708cad237228e79e8614',NULL,NULL);
INSERT INTO "dag_run" VALUES(2,'orders','2026-12-26 19:43:06.658166','2026-01-01 00:00:00.000000','2026-12-26 19:43:06.736508','2026-12-26 19:43:28.153413','success','scheduled__2026-01-01T00:00:00+00:00',1,'scheduled','TIMETABLE',NULL,'{}','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-12-26 19:43:28.149568',2,'2026-12-26 19:43:06.669418','2026-12-26 19:43:28.154637',0,NULL,NULL,1,'{"__var": {"traceparent": "00-7bb930f7672b0e4cd0cd64776e5fad7b-5d079c27ae5e32fb-00"}, "__type": "dict"}','not_started','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "dag_run" VALUES(3,'slow','2026-12-26 19:43:06.697248','2026-01-01 00:00:00.000000','2026-12-26 19:43:06.738691','2026-12-26 19:43:25.593954','success','scheduled__2026-01-01T00:00:00+00:00',1,'scheduled','TIMETABLE',NULL,'{}','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-12-26 19:43:25.590568',2,'2026-12-26 19:43:06.700780','2026-12-26 19:43:25.595853',0,NULL,NULL,1,'{"__var": {"traceparent": "00-a8564e6760268f8534ba1b906ebc077d-2b3f1668cde3edfe-00"}, "__type": "dict"}','not_started','01a2b3e0b02f7768825022e4a537f45b',NULL,NULL);
INSERT INTO "dag_run" VALUES(4,'flaky','2026-12-26 19:43:06.711083','2026-01-01 00:00:00.000000','2026-12-26 19:43:06.733517','2026-12-26 19:43:29.444008','success','scheduled__2026-01-01T00:00:00+00:00',1,'scheduled','TIMETABLE',NULL,'{}','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-12-26 19:43:29.442445',2,'2026-12-26 19:43:06.712878','2026-12-26 19:43:29.444942',0,NULL,NULL,1,'{"__var": {"traceparent": "00-c3283c0cada13674b70e89dce7633cf6-2c7c328bd1cc6cf8-00"}, "__type": "dict"}','not_started','01a2b3e0b02d761e88297c159c3d7393',NULL,NULL);
INSERT INTO "dag_run" VALUES(5,'flaky','2026-12-26 19:43:06.946961','2026-01-02 00:00:00.000000','2026-12-26 19:43:07.089987','2026-12-26 19:43:20.299093','failed','scheduled__2026-01-02T00:00:00+00:00',1,'scheduled','TIMETABLE',NULL,'{}','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-12-26 19:43:20.297761',2,'2026-12-26 19:43:06.955421','2026-12-26 19:43:20.300156',0,NULL,NULL,1,'{"__var": {"traceparent": "00-d892da3371edecc14faba26d03579d90-fe2a39faa8f8cee7-00"}, "__type": "dict"}','not_started','01a2b3e0b02d761e88297c159c3d7393',NULL,NULL);
INSERT INTO "dag_run" VALUES(6,'orders','2026-12-26 19:43:06.990793','2026-01-02 00:00:00.000000','2026-12-26 19:43:07.092153','2026-12-26 19:43:30.610909','success','scheduled__2026-01-02T00:00:00+00:00',1,'scheduled','TIMETABLE',NULL,'{}','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-12-26 19:43:30.607740',2,'2026-12-26 19:43:06.998203','2026-12-26 19:43:30.612457',0,NULL,NULL,1,'{"__var": {"traceparent": "00-ba140817a545938c6442e9dc7de8e773-8442923b264bf532-00"}, "__type": "dict"}','not_started','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "dag_run" VALUES(7,'slow','2026-12-26 19:43:07.034047','2026-01-02 00:00:00.000000','2026-12-26 19:43:07.103425','2026-12-26 19:43:25.557235','success','scheduled__2026-01-02T00:00:00+00:00',1,'scheduled','TIMETABLE',NULL,'{}','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-12-26 19:43:25.554286',2,'2026-12-26 19:43:07.041370','2026-12-26 19:43:25.558828',0,NULL,NULL,1,'{"__var": {"traceparent": "00-c4d3c8ec4e7f939b4a1319610e356a22-c7d9cdbdefb27e8a-00"}, "__type": "dict"}','not_started','01a2b3e0b02f7768825022e4a537f45b',NULL,NULL);
INSERT INTO "dag_run" VALUES(8,'orders','2026-12-26 19:43:07.415322','2026-01-03 00:00:00.000000','2026-12-26 19:43:07.461968','2026-12-26 19:43:30.699899','success','scheduled__2026-01-03T00:00:00+00:00',1,'scheduled','TIMETABLE',NULL,'{}','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000','2026-12-26 19:43:30.696103',2,'2026-12-26 19:43:07.417731','2026-12-26 19:43:30.701544',0,NULL,NULL,1,'{"__var": {"traceparent": "00-27cf8a69ee364dcc7008d789d2059546-9d4074706e036785-00"}, "__type": "dict"}','not_started','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "dag_run" VALUES(9,'flaky','2026-12-26 19:43:07.427933','2026-01-03 00:00:00.000000','2026-12-26 19:43:07.459521','2026-12-26 19:43:28.291875','success','scheduled__2026-01-03T00:00:00+00:00',1,'scheduled','TIMETABLE',NULL,'{}','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000','2026-12-26 19:43:28.289018',2,'2026-12-26 19:43:07.429929','2026-12-26 19:43:28.293195',0,NULL,NULL,1,'{"__var": {"traceparent": "00-0213c5dcb2edc6b544f873c25316fefa-e1468a3e76292c9a-00"}, "__type": "dict"}','not_started','01a2b3e0b02d761e88297c159c3d7393',NULL,NULL);
INSERT INTO "dag_run" VALUES(10,'slow','2026-12-26 19:43:07.438477','2026-01-03 00:00:00.000000','2026-12-26 19:43:07.463619',NULL,'running','scheduled__2026-01-03T00:00:00+00:00',1,'scheduled','TIMETABLE',NULL,'{}','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000','2026-12-26 19:43:31.826046',2,'2026-12-26 19:43:07.441532','2026-12-26 19:43:31.829052',0,NULL,NULL,1,'{"__var": {"traceparent": "00-69b0f6eadee6e3845cc33214c6455770-ca04ce5dc7f04199-00"}, "__type": "dict"}','not_started','01a2b3e0b02f7768825022e4a537f45b',NULL,NULL);
INSERT INTO "dag_run" VALUES(11,'orders','2026-12-26 19:43:07.623083','2026-01-04 00:00:00.000000','2026-12-26 19:43:07.673922','2026-12-26 19:43:31.818695','success','scheduled__2026-01-04T00:00:00+00:00',1,'scheduled','TIMETABLE',NULL,'{}','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000','2026-12-26 19:43:31.814914',2,'2026-12-26 19:43:07.625118','2026-12-26 19:43:31.820074',0,NULL,NULL,1,'{"__var": {"traceparent": "00-a8358a879ed4c008df065db5889756dc-074fca6ff7bf9f2b-00"}, "__type": "dict"}','not_started','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "dag_run" VALUES(12,'flaky','2026-12-26 19:43:07.638472','2026-01-04 00:00:00.000000','2026-12-26 19:43:07.672620','2026-12-26 19:43:29.402476','success','scheduled__2026-01-04T00:00:00+00:00',1,'scheduled','TIMETABLE',NULL,'{}','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000','2026-12-26 19:43:29.399665',2,'2026-12-26 19:43:07.641734','2026-12-26 19:43:29.403292',0,NULL,NULL,1,'{"__var": {"traceparent": "00-b2b526f3c946bc0a6537e26b10fd757d-862c8af68dbf8e41-00"}, "__type": "dict"}','not_started','01a2b3e0b02d761e88297c159c3d7393',NULL,NULL);
INSERT INTO "dag_run" VALUES(13,'slow','2026-12-26 19:43:07.654354','2026-01-04 00:00:00.000000','2026-12-26 19:43:07.674950','2026-12-26 19:43:28.026499','success','scheduled__2026-01-04T00:00:00+00:00',1,'scheduled','TIMETABLE',NULL,'{}','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000','2026-12-26 19:43:28.017926',2,'2026-12-26 19:43:07.657146','2026-12-26 19:43:28.044911',0,NULL,NULL,1,'{"__var": {"traceparent": "00-804d7583f8ff06d866d9cfd6b1477921-eb5f10802d768748-00"}, "__type": "dict"}','not_started','01a2b3e0b02f7768825022e4a537f45b',NULL,NULL);
CREATE TABLE task_instance (
	id CHAR(32) NOT NULL, 
	task_id VARCHAR(250) NOT NULL, 
	dag_id VARCHAR(250) NOT NULL, 
	run_id VARCHAR(250) NOT NULL, 
	map_index INTEGER DEFAULT '-1' NOT NULL, 
	start_date TIMESTAMP, 
	end_date TIMESTAMP, 
	duration FLOAT, 
	state VARCHAR(20), 
	try_number INTEGER NOT NULL, 
	max_tries INTEGER DEFAULT '-1' NOT NULL, 
	hostname VARCHAR(1000), 
	unixname VARCHAR(1000), 
	pool VARCHAR(256) NOT NULL, 
	pool_slots INTEGER NOT NULL, 
	queue VARCHAR(256), 
	priority_weight INTEGER, 
	operator VARCHAR(1000), 
	custom_operator_name VARCHAR(1000), 
	queued_dttm TIMESTAMP, 
	scheduled_dttm TIMESTAMP, 
	queued_by_job_id INTEGER, 
	last_heartbeat_at TIMESTAMP, 
	pid INTEGER, 
	executor VARCHAR(1000), 
	executor_config BLOB, 
	updated_at TIMESTAMP, 
	rendered_map_index VARCHAR(250), 
	context_carrier JSON, 
	span_status VARCHAR(250) DEFAULT 'not_started' NOT NULL, 
	external_executor_id TEXT, 
	trigger_id INTEGER, 
	trigger_timeout TIMESTAMP, 
	next_method VARCHAR(1000), 
	next_kwargs JSON, 
	task_display_name VARCHAR(2000), 
	dag_version_id CHAR(32), 
	retry_delay_override FLOAT, 
	retry_reason VARCHAR(500), 
	CONSTRAINT task_instance_pkey PRIMARY KEY (id), 
	CONSTRAINT task_instance_composite_key UNIQUE (dag_id, task_id, run_id, map_index), 
	CONSTRAINT task_instance_trigger_id_fkey FOREIGN KEY(trigger_id) REFERENCES "trigger" (id) ON DELETE CASCADE, 
	CONSTRAINT task_instance_dag_run_fkey FOREIGN KEY(dag_id, run_id) REFERENCES dag_run (dag_id, run_id) ON DELETE CASCADE, 
	CONSTRAINT task_instance_dag_version_id_fkey FOREIGN KEY(dag_version_id) REFERENCES dag_version (id) ON DELETE RESTRICT
);
INSERT INTO "task_instance" VALUES('01a2b3e0bf9a762d9baf9b349f553aca','t','by_hand','manual__2026-12-26T19:43:00.468616+00:00',-1,'2026-12-26 19:43:18.814651','2026-12-26 19:43:19.031355',0.216,'success',1,0,'Linux','root','default_pool',1,'default',1,'BashOperator','BashOperator','2026-12-26 19:43:07.383355','2026-12-26 19:43:06.811784',1,'2026-12-26 19:43:18.855982',5330,NULL,X'80057D942E','2026-12-26 19:43:19.050350',NULL,'{"__var": {"traceparent": "00-72d8e48fc7d386afbb1c015fe277fa93-42b9573a15d57927-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','t','01a2b3e0b030708cad237228e79e8614',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0d7bf76d7aa65403e3882387b','extract','orders','scheduled__2026-01-01T00:00:00+00:00',-1,'2026-12-26 19:43:07.302300','2026-12-26 19:43:21.397660',14.096,'success',1,0,'Linux','root','default_pool',1,'default',2,'BashOperator','BashOperator','2026-12-26 19:43:06.854788','2026-12-26 19:43:06.795116',1,'2026-12-26 19:43:21.266691',5321,NULL,X'80057D942E','2026-12-26 19:43:21.423660',NULL,'{"__var": {"traceparent": "00-7bb930f7672b0e4cd0cd64776e5fad7b-5d079c27ae5e32fb-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','extract','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0d7c07f9199aa98dcb9c70ace','parts','orders','scheduled__2026-01-01T00:00:00+00:00',-1,'2026-12-26 19:43:07.187414','2026-12-26 19:43:18.287836',11.101,'success',1,0,'Linux','root','default_pool',1,'default',2,'_PythonDecoratedOperator','@task','2026-12-26 19:43:06.854788','2026-12-26 19:43:06.795116',1,'2026-12-26 19:43:18.133306',5319,NULL,X'80057D942E','2026-12-26 19:43:18.325088',NULL,'{"__var": {"traceparent": "00-7bb930f7672b0e4cd0cd64776e5fad7b-5d079c27ae5e32fb-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','parts','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0d7c17b89a152614bedf775a0','load','orders','scheduled__2026-01-01T00:00:00+00:00',0,'2026-12-26 19:43:27.421458','2026-12-26 19:43:27.634683',0.214,'success',1,0,'Linux','root','default_pool',1,'default',1,'_PythonDecoratedOperator','@task','2026-12-26 19:43:21.574706','2026-12-26 19:43:21.540405',1,'2026-12-26 19:43:27.470315',5352,NULL,X'80057D942E','2026-12-26 19:43:27.656694',NULL,'{"__var": {"traceparent": "00-7bb930f7672b0e4cd0cd64776e5fad7b-5d079c27ae5e32fb-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','load','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0d7d27fa1b203e8a3922ebaab','t','slow','scheduled__2026-01-01T00:00:00+00:00',-1,'2026-12-26 19:43:24.321242','2026-12-26 19:43:24.530576',0.21,'success',1,0,'Linux','root','default_pool',1,'default',1,'BashOperator','BashOperator','2026-12-26 19:43:07.601056','2026-12-26 19:43:06.803463',1,'2026-12-26 19:43:24.402949',5337,NULL,X'80057D942E','2026-12-26 19:43:24.547254',NULL,'{"__var": {"traceparent": "00-a8564e6760268f8534ba1b906ebc077d-2b3f1668cde3edfe-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','t','01a2b3e0b02f7768825022e4a537f45b',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0d7dc758199b59d871e9f1f73','first','flaky','scheduled__2026-01-01T00:00:00+00:00',-1,'2026-12-26 19:43:07.271048','2026-12-26 19:43:24.635555',17.365,'success',1,0,'Linux','root','default_pool',1,'default',2,'BashOperator','BashOperator','2026-12-26 19:43:06.854788','2026-12-26 19:43:06.774102',1,'2026-12-26 19:43:24.472014',5320,NULL,X'80057D942E','2026-12-26 19:43:24.660496',NULL,'{"__var": {"traceparent": "00-c3283c0cada13674b70e89dce7633cf6-2c7c328bd1cc6cf8-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','first','01a2b3e0b02d761e88297c159c3d7393',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0d7dd758d88a1be0d9566188d','second','flaky','scheduled__2026-01-01T00:00:00+00:00',-1,'2026-12-26 19:43:28.353320','2026-12-26 19:43:28.525011',0.172,'success',1,0,'Linux','root','default_pool',1,'default',1,'BashOperator','BashOperator','2026-12-26 19:43:25.624038','2026-12-26 19:43:25.573101',1,'2026-12-26 19:43:28.391335',5356,NULL,X'80057D942E','2026-12-26 19:43:28.542620',NULL,'{"__var": {"traceparent": "00-c3283c0cada13674b70e89dce7633cf6-2c7c328bd1cc6cf8-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','second','01a2b3e0b02d761e88297c159c3d7393',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0d8dd7d87ba314143426872da','first','flaky','scheduled__2026-01-02T00:00:00+00:00',-1,'2026-12-26 19:43:18.357226','2026-12-26 19:43:18.568935',0.212,'failed',1,0,'Linux','root','default_pool',1,'default',2,'BashOperator','BashOperator','2026-12-26 19:43:07.383355','2026-12-26 19:43:07.166108',1,'2026-12-26 19:43:18.399494',5327,NULL,X'80057D942E','2026-12-26 19:43:18.585973',NULL,'{"__var": {"traceparent": "00-d892da3371edecc14faba26d03579d90-fe2a39faa8f8cee7-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','first','01a2b3e0b02d761e88297c159c3d7393',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0d8de79188663c799bf142f47','second','flaky','scheduled__2026-01-02T00:00:00+00:00',-1,'2026-12-26 19:43:19.112587','2026-12-26 19:43:19.112587',0.0,'upstream_failed',0,0,'','root','default_pool',1,'default',1,'BashOperator','BashOperator',NULL,NULL,NULL,NULL,NULL,NULL,X'80057D942E','2026-12-26 19:43:19.116842',NULL,'{"__var": {"traceparent": "00-d892da3371edecc14faba26d03579d90-fe2a39faa8f8cee7-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,NULL,'second','01a2b3e0b02d761e88297c159c3d7393',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0d90d7239ab5b17ab4177c777','extract','orders','scheduled__2026-01-02T00:00:00+00:00',-1,'2026-12-26 19:43:27.159658','2026-12-26 19:43:27.347802',0.188,'success',1,0,'Linux','root','default_pool',1,'default',2,'BashOperator','BashOperator','2026-12-26 19:43:21.574706','2026-12-26 19:43:21.439306',1,'2026-12-26 19:43:27.206830',5350,NULL,X'80057D942E','2026-12-26 19:43:27.367801',NULL,'{"__var": {"traceparent": "00-ba140817a545938c6442e9dc7de8e773-8442923b264bf532-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','extract','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0d90e7fec9f19998d98f28eb8','parts','orders','scheduled__2026-01-02T00:00:00+00:00',-1,'2026-12-26 19:43:18.613606','2026-12-26 19:43:18.767684',0.154,'success',1,0,'Linux','root','default_pool',1,'default',2,'_PythonDecoratedOperator','@task','2026-12-26 19:43:07.383355','2026-12-26 19:43:07.248433',1,'2026-12-26 19:43:18.647313',5329,NULL,X'80057D942E','2026-12-26 19:43:18.782768',NULL,'{"__var": {"traceparent": "00-ba140817a545938c6442e9dc7de8e773-8442923b264bf532-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','parts','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0d90f7034a5e1f3b0fd57966e','load','orders','scheduled__2026-01-02T00:00:00+00:00',0,'2026-12-26 19:43:29.065440','2026-12-26 19:43:29.301637',0.237,'success',1,0,'Linux','root','default_pool',1,'default',1,'_PythonDecoratedOperator','@task','2026-12-26 19:43:28.183378','2026-12-26 19:43:28.131096',1,'2026-12-26 19:43:29.113178',5362,NULL,X'80057D942E','2026-12-26 19:43:29.317492',NULL,'{"__var": {"traceparent": "00-ba140817a545938c6442e9dc7de8e773-8442923b264bf532-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','load','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0d929736f90ad33bd657c73e0','t','slow','scheduled__2026-01-02T00:00:00+00:00',-1,'2026-12-26 19:43:25.008045','2026-12-26 19:43:25.174110',0.166,'success',1,0,'Linux','root','default_pool',1,'default',1,'BashOperator','BashOperator','2026-12-26 19:43:07.828569','2026-12-26 19:43:07.278257',1,'2026-12-26 19:43:25.051418',5343,NULL,X'80057D942E','2026-12-26 19:43:25.190747',NULL,'{"__var": {"traceparent": "00-c4d3c8ec4e7f939b4a1319610e356a22-c7d9cdbdefb27e8a-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','t','01a2b3e0b02f7768825022e4a537f45b',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0daa0711aa83e5accefbe0f12','extract','orders','scheduled__2026-01-03T00:00:00+00:00',-1,'2026-12-26 19:43:28.829475','2026-12-26 19:43:29.003243',0.174,'success',1,0,'Linux','root','default_pool',1,'default',2,'BashOperator','BashOperator','2026-12-26 19:43:28.183378','2026-12-26 19:43:28.076647',1,'2026-12-26 19:43:28.874513',5360,NULL,X'80057D942E','2026-12-26 19:43:29.017100',NULL,'{"__var": {"traceparent": "00-27cf8a69ee364dcc7008d789d2059546-9d4074706e036785-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','extract','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0daa176f5aae4a6fd28109790','parts','orders','scheduled__2026-01-03T00:00:00+00:00',-1,'2026-12-26 19:43:24.107910','2026-12-26 19:43:24.261920',0.154,'success',1,0,'Linux','root','default_pool',1,'default',2,'_PythonDecoratedOperator','@task','2026-12-26 19:43:07.601056','2026-12-26 19:43:07.498405',1,'2026-12-26 19:43:24.151689',5336,NULL,X'80057D942E','2026-12-26 19:43:24.276208',NULL,'{"__var": {"traceparent": "00-27cf8a69ee364dcc7008d789d2059546-9d4074706e036785-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','parts','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0daa2733ea06c45dbdccc0ce5','load','orders','scheduled__2026-01-03T00:00:00+00:00',0,'2026-12-26 19:43:30.181985','2026-12-26 19:43:30.382125',0.2,'success',1,0,'Linux','root','default_pool',1,'default',1,'_PythonDecoratedOperator','@task','2026-12-26 19:43:29.462935','2026-12-26 19:43:29.431016',1,'2026-12-26 19:43:30.233590',5366,NULL,X'80057D942E','2026-12-26 19:43:30.405070',NULL,'{"__var": {"traceparent": "00-27cf8a69ee364dcc7008d789d2059546-9d4074706e036785-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','load','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0daa97f84be1c6bae5bceb090','first','flaky','scheduled__2026-01-03T00:00:00+00:00',-1,'2026-12-26 19:43:21.496852','2026-12-26 19:43:21.748385',0.251,'success',1,0,'Linux','root','default_pool',1,'default',2,'BashOperator','BashOperator','2026-12-26 19:43:07.601056','2026-12-26 19:43:07.482162',1,'2026-12-26 19:43:21.587520',5334,NULL,X'80057D942E','2026-12-26 19:43:21.764913',NULL,'{"__var": {"traceparent": "00-0213c5dcb2edc6b544f873c25316fefa-e1468a3e76292c9a-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','first','01a2b3e0b02d761e88297c159c3d7393',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0daaa7896bc044484c2d39ff6','second','flaky','scheduled__2026-01-03T00:00:00+00:00',-1,'2026-12-26 19:43:27.970443','2026-12-26 19:43:28.257368',0.287,'success',1,0,'Linux','root','default_pool',1,'default',1,'BashOperator','BashOperator','2026-12-26 19:43:23.041405','2026-12-26 19:43:22.917218',1,'2026-12-26 19:43:28.070869',5354,NULL,X'80057D942E','2026-12-26 19:43:28.274810',NULL,'{"__var": {"traceparent": "00-0213c5dcb2edc6b544f873c25316fefa-e1468a3e76292c9a-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','second','01a2b3e0b02d761e88297c159c3d7393',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0dab57a5da15fa67d48d11e4f','t','slow','scheduled__2026-01-03T00:00:00+00:00',-1,'2026-12-26 19:43:25.237448',NULL,NULL,'running',1,0,'Linux','root','default_pool',1,'default',1,'BashOperator','BashOperator','2026-12-26 19:43:08.002855','2026-12-26 19:43:07.505969',1,'2026-12-26 19:43:30.410771',5345,NULL,X'80057D942E','2026-12-26 19:43:30.411546',NULL,'{"__var": {"traceparent": "00-69b0f6eadee6e3845cc33214c6455770-ca04ce5dc7f04199-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,NULL,'t','01a2b3e0b02f7768825022e4a537f45b',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0db6e744d814ea3244bf62dd0','extract','orders','scheduled__2026-01-04T00:00:00+00:00',-1,'2026-12-26 19:43:29.981817','2026-12-26 19:43:30.123167',0.141,'success',1,0,'Linux','root','default_pool',1,'default',2,'BashOperator','BashOperator','2026-12-26 19:43:29.462935','2026-12-26 19:43:29.413351',1,'2026-12-26 19:43:30.022082',5364,NULL,X'80057D942E','2026-12-26 19:43:30.137806',NULL,'{"__var": {"traceparent": "00-a8358a879ed4c008df065db5889756dc-074fca6ff7bf9f2b-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','extract','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0db6f7eb7addb316124096af6','parts','orders','scheduled__2026-01-04T00:00:00+00:00',-1,'2026-12-26 19:43:24.823928','2026-12-26 19:43:24.962148',0.138,'success',1,0,'Linux','root','default_pool',1,'default',2,'_PythonDecoratedOperator','@task','2026-12-26 19:43:07.828569','2026-12-26 19:43:07.704094',1,'2026-12-26 19:43:24.866781',5342,NULL,X'80057D942E','2026-12-26 19:43:24.976891',NULL,'{"__var": {"traceparent": "00-a8358a879ed4c008df065db5889756dc-074fca6ff7bf9f2b-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','parts','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0db707f628e39f817978f8025','load','orders','scheduled__2026-01-04T00:00:00+00:00',0,'2026-12-26 19:43:30.708955','2026-12-26 19:43:30.901941',0.193,'success',1,0,'Linux','root','default_pool',1,'default',1,'_PythonDecoratedOperator','@task','2026-12-26 19:43:30.636232','2026-12-26 19:43:30.584170',1,'2026-12-26 19:43:30.775290',5368,NULL,X'80057D942E','2026-12-26 19:43:30.917059',NULL,'{"__var": {"traceparent": "00-a8358a879ed4c008df065db5889756dc-074fca6ff7bf9f2b-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','load','01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0db7f7aa5bee4d1cb2641760b','first','flaky','scheduled__2026-01-04T00:00:00+00:00',-1,'2026-12-26 19:43:24.593101','2026-12-26 19:43:24.771656',0.179,'success',1,0,'Linux','root','default_pool',1,'default',2,'BashOperator','BashOperator','2026-12-26 19:43:07.828569','2026-12-26 19:43:07.690030',1,'2026-12-26 19:43:24.677220',5339,NULL,X'80057D942E','2026-12-26 19:43:24.786784',NULL,'{"__var": {"traceparent": "00-b2b526f3c946bc0a6537e26b10fd757d-862c8af68dbf8e41-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','first','01a2b3e0b02d761e88297c159c3d7393',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0db8079a09779c8d3e04d5af8','second','flaky','scheduled__2026-01-04T00:00:00+00:00',-1,'2026-12-26 19:43:28.588698','2026-12-26 19:43:28.774030',0.185,'success',1,0,'Linux','root','default_pool',1,'default',1,'BashOperator','BashOperator','2026-12-26 19:43:25.624038','2026-12-26 19:43:25.481070',1,'2026-12-26 19:43:28.632933',5358,NULL,X'80057D942E','2026-12-26 19:43:28.786900',NULL,'{"__var": {"traceparent": "00-b2b526f3c946bc0a6537e26b10fd757d-862c8af68dbf8e41-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','second','01a2b3e0b02d761e88297c159c3d7393',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e0db8d7eb2bee1242a57ef5566','t','slow','scheduled__2026-01-04T00:00:00+00:00',-1,'2026-12-26 19:43:26.826483','2026-12-26 19:43:27.096137',0.27,'success',1,0,'Linux','root','default_pool',1,'default',1,'BashOperator','BashOperator','2026-12-26 19:43:08.002855','2026-12-26 19:43:07.711151',1,'2026-12-26 19:43:26.938473',5348,NULL,X'80057D942E','2026-12-26 19:43:27.116734',NULL,'{"__var": {"traceparent": "00-804d7583f8ff06d866d9cfd6b1477921-eb5f10802d768748-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null','t','01a2b3e0b02f7768825022e4a537f45b',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e1119975639e119aec29477c07','load','orders','scheduled__2026-01-01T00:00:00+00:00',1,'2026-12-26 19:43:27.707816','2026-12-26 19:43:27.898096',0.19,'success',1,0,'Linux','root','default_pool',1,'default',1,'_PythonDecoratedOperator','@task','2026-12-26 19:43:21.574706','2026-12-26 19:43:21.540405',1,'2026-12-26 19:43:27.751394',5353,NULL,X'80057D942E','2026-12-26 19:43:27.916853',NULL,'{"__var": {"traceparent": "00-7bb930f7672b0e4cd0cd64776e5fad7b-5d079c27ae5e32fb-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null',NULL,'01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e12b6e7339b0046d133ffde0ad','load','orders','scheduled__2026-01-02T00:00:00+00:00',1,'2026-12-26 19:43:29.727288','2026-12-26 19:43:29.924240',0.197,'success',1,0,'Linux','root','default_pool',1,'default',1,'_PythonDecoratedOperator','@task','2026-12-26 19:43:28.183378','2026-12-26 19:43:28.131096',1,'2026-12-26 19:43:29.788716',5363,NULL,X'80057D942E','2026-12-26 19:43:29.938328',NULL,'{"__var": {"traceparent": "00-ba140817a545938c6442e9dc7de8e773-8442923b264bf532-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null',NULL,'01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e13090714a8a89f247a53a894e','load','orders','scheduled__2026-01-03T00:00:00+00:00',1,'2026-12-26 19:43:30.451193','2026-12-26 19:43:30.638016',0.187,'success',1,0,'Linux','root','default_pool',1,'default',1,'_PythonDecoratedOperator','@task','2026-12-26 19:43:29.462935','2026-12-26 19:43:29.431016',1,'2026-12-26 19:43:30.491985',5367,NULL,X'80057D942E','2026-12-26 19:43:30.655288',NULL,'{"__var": {"traceparent": "00-27cf8a69ee364dcc7008d789d2059546-9d4074706e036785-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null',NULL,'01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
INSERT INTO "task_instance" VALUES('01a2b3e135087958944f3f0d10737568','load','orders','scheduled__2026-01-04T00:00:00+00:00',1,'2026-12-26 19:43:30.967102','2026-12-26 19:43:31.122801',0.156,'success',1,0,'Linux','root','default_pool',1,'default',1,'_PythonDecoratedOperator','@task','2026-12-26 19:43:30.636232','2026-12-26 19:43:30.584170',1,'2026-12-26 19:43:31.011307',5369,NULL,X'80057D942E','2026-12-26 19:43:31.138389',NULL,'{"__var": {"traceparent": "00-a8358a879ed4c008df065db5889756dc-074fca6ff7bf9f2b-00"}, "__type": "dict"}','not_started',NULL,NULL,NULL,NULL,'null',NULL,'01a2b3e0b02e765894ac6583bf1e5e8f',NULL,NULL);
CREATE TABLE task_instance_history (
	task_instance_id CHAR(32) NOT NULL, 
	task_id VARCHAR(250) NOT NULL, 
	dag_id VARCHAR(250) NOT NULL, 
	run_id VARCHAR(250) NOT NULL, 
	map_index INTEGER DEFAULT '-1' NOT NULL, 
	try_number INTEGER NOT NULL, 
	start_date TIMESTAMP, 
	end_date TIMESTAMP, 
	duration FLOAT, 
	state VARCHAR(20), 
	max_tries INTEGER DEFAULT '-1', 
	hostname VARCHAR(1000), 
	unixname VARCHAR(1000), 
	pool VARCHAR(256) NOT NULL, 
	pool_slots INTEGER NOT NULL, 
	queue VARCHAR(256), 
	priority_weight INTEGER, 
	operator VARCHAR(1000), 
	custom_operator_name VARCHAR(1000), 
	queued_dttm TIMESTAMP, 
	scheduled_dttm TIMESTAMP, 
	queued_by_job_id INTEGER, 
	pid INTEGER, 
	executor VARCHAR(1000), 
	executor_config BLOB, 
	updated_at TIMESTAMP, 
	rendered_map_index VARCHAR(250), 
	context_carrier JSON, 
	span_status VARCHAR(250) DEFAULT 'not_started' NOT NULL, 
	external_executor_id TEXT, 
	trigger_id INTEGER, 
	trigger_timeout DATETIME, 
	next_method VARCHAR(1000), 
	next_kwargs JSON, 
	task_display_name VARCHAR(2000), 
	dag_version_id CHAR(32), 
	retry_delay_override FLOAT, 
	retry_reason VARCHAR(500), 
	CONSTRAINT task_instance_history_pkey PRIMARY KEY (task_instance_id), 
	CONSTRAINT task_instance_history_ti_fkey FOREIGN KEY(dag_id, task_id, run_id, map_index) REFERENCES task_instance (dag_id, task_id, run_id, map_index) ON DELETE CASCADE ON UPDATE CASCADE, 
	CONSTRAINT task_instance_history_dtrt_uq UNIQUE (dag_id, task_id, run_id, map_index, try_number)
);
