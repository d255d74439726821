CREATE TABLE dag (
	dag_id VARCHAR(250) NOT NULL, 
	root_dag_id VARCHAR(250), 
	is_paused BOOLEAN, 
	is_subdag BOOLEAN, 
	is_active BOOLEAN, 
	last_parsed_time TIMESTAMP, 
	last_pickled TIMESTAMP, 
	last_expired TIMESTAMP, 
	scheduler_lock BOOLEAN, 
	pickle_id INTEGER, 
	fileloc VARCHAR(2000), 
	processor_subdir VARCHAR(2000), 
	owners VARCHAR(2000), 
	dag_display_name VARCHAR(2000), 
	description TEXT, 
	default_view VARCHAR(25), 
	schedule_interval TEXT, 
	timetable_description VARCHAR(1000), 
	dataset_expression JSON, 
	max_active_tasks INTEGER NOT NULL, 
	max_active_runs INTEGER, 
	max_consecutive_failed_dag_runs INTEGER NOT NULL, 
	has_task_concurrency_limits BOOLEAN NOT NULL, 
	has_import_errors BOOLEAN DEFAULT '0', 
	next_dagrun TIMESTAMP, 
	next_dagrun_data_interval_start TIMESTAMP, 
	next_dagrun_data_interval_end TIMESTAMP, 
	next_dagrun_create_after TIMESTAMP, 
	CONSTRAINT dag_pkey PRIMARY KEY (dag_id)
);
INSERT INTO "dag" VALUES('idle',NULL,1,0,1,'2026-12-26 19:41:13.405262',NULL,NULL,NULL,NULL,'/dags/history.py','/dags','airflow',NULL,NULL,'grid','"@daily"','At 00:00','null',16,16,0,0,0,'2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000');
INSERT INTO "dag" VALUES('orders',NULL,0,0,1,'2026-12-26 19:41:13.406297',NULL,NULL,NULL,NULL,'/dags/history.py','/dags','airflow',NULL,NULL,'grid','"@daily"','At 00:00','null',16,16,0,0,0,NULL,NULL,NULL,NULL);
INSERT INTO "dag" VALUES('by_hand',NULL,0,0,1,'2026-12-26 19:41:13.400556',NULL,NULL,NULL,NULL,'/dags/history.py','/dags','airflow',NULL,NULL,'grid','null','Never, external triggers only','null',16,16,0,0,0,NULL,NULL,NULL,NULL);
INSERT INTO "dag" VALUES('slow',NULL,0,0,1,'2026-12-26 19:41:13.407257',NULL,NULL,NULL,NULL,'/dags/history.py','/dags','airflow',NULL,NULL,'grid','"@daily"','At 00:00','null',16,16,0,0,0,NULL,NULL,NULL,NULL);
INSERT INTO "dag" VALUES('flaky',NULL,0,0,1,'2026-12-26 19:41:13.403780',NULL,NULL,NULL,NULL,'/dags/history.py','/dags','airflow',NULL,NULL,'grid','"@daily"','At 00:00','null',16,16,0,0,0,NULL,NULL,NULL,NULL);
CREATE TABLE dag_run (
	id INTEGER NOT NULL, 
	dag_id VARCHAR(250) NOT NULL, 
	queued_at TIMESTAMP, 
	execution_date TIMESTAMP NOT NULL, 
	start_date TIMESTAMP, 
	end_date TIMESTAMP, 
	state VARCHAR(50), 
	run_id VARCHAR(250) NOT NULL, 
	creating_job_id INTEGER, 
	external_trigger BOOLEAN, 
	run_type VARCHAR(50) NOT NULL, 
	conf BLOB, 
	data_interval_start TIMESTAMP, 
	data_interval_end TIMESTAMP, 
	last_scheduling_decision TIMESTAMP, 
	dag_hash VARCHAR(32), 
	log_template_id INTEGER, 
	updated_at TIMESTAMP, 
	clear_number INTEGER DEFAULT '0' NOT NULL, 
	CONSTRAINT dag_run_pkey PRIMARY KEY (id), 
	CONSTRAINT dag_run_dag_id_execution_date_key UNIQUE (dag_id, execution_date), 
	CONSTRAINT dag_run_dag_id_run_id_key UNIQUE (dag_id, run_id), 
	CONSTRAINT task_instance_log_template_id_fkey FOREIGN KEY(log_template_id) REFERENCES log_template (id) ON DELETE NO ACTION
);
INSERT INTO "dag_run" VALUES(1,'by_hand','2026-12-26 19:41:07.517712','2026-12-26 19:41:07.000000','2026-12-26 19:41:13.636985','2026-12-26 19:41:40.105717','success','manual__2026-12-26T19:41:07+00:00',NULL,1,'manual',X'80059513000000000000007D948C03776879948C0661207465737494732E','2026-12-26 19:41:07.000000','2026-12-26 19:41:07.000000','2026-12-26 19:41:40.102740','9c9eb1815e6cc81dbfdc709c8703cefe',1,'2026-12-26 19:41:40.106920',0);
INSERT INTO "dag_run" VALUES(2,'flaky','2026-12-26 19:41:13.585045','2026-01-01 00:00:00.000000','2026-12-26 19:41:13.634332','2026-12-26 19:41:24.486109','success','scheduled__2026-01-01T00:00:00+00:00',1,0,'scheduled',X'80057D942E','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-12-26 19:41:24.484025','efd216e78587d2b9e81f10cdf6be24f2',1,'2026-12-26 19:41:24.487251',0);
INSERT INTO "dag_run" VALUES(3,'slow','2026-12-26 19:41:13.603699','2026-01-01 00:00:00.000000','2026-12-26 19:41:13.634941','2026-12-26 19:41:24.505156','success','scheduled__2026-01-01T00:00:00+00:00',1,0,'scheduled',X'80057D942E','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-12-26 19:41:24.503437','74062e55d76105adc98f790f2a914c60',1,'2026-12-26 19:41:24.506320',0);
INSERT INTO "dag_run" VALUES(4,'orders','2026-12-26 19:41:13.616460','2026-01-01 00:00:00.000000','2026-12-26 19:41:13.634830','2026-12-26 19:41:27.363528','success','scheduled__2026-01-01T00:00:00+00:00',1,0,'scheduled',X'80057D942E','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-12-26 19:41:27.360586','286c938cf49d7923e7a48cc99216d62a',1,'2026-12-26 19:41:27.364378',0);
INSERT INTO "dag_run" VALUES(5,'slow','2026-12-26 19:41:13.795442','2026-01-02 00:00:00.000000','2026-12-26 19:41:13.849640','2026-12-26 19:41:27.396183','success','scheduled__2026-01-02T00:00:00+00:00',1,0,'scheduled',X'80057D942E','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000','2026-12-26 19:41:27.394860','74062e55d76105adc98f790f2a914c60',1,'2026-12-26 19:41:27.397520',0);
INSERT INTO "dag_run" VALUES(6,'orders','2026-12-26 19:41:13.818269','2026-01-02 00:00:00.000000','2026-12-26 19:41:13.848090','2026-12-26 19:41:29.815644','success','scheduled__2026-01-02T00:00:00+00:00',1,0,'scheduled',X'80057D942E','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000','2026-12-26 19:41:29.810996','286c938cf49d7923e7a48cc99216d62a',1,'2026-12-26 19:41:29.817127',0);
INSERT INTO "dag_run" VALUES(7,'flaky','2026-12-26 19:41:13.828080','2026-01-02 00:00:00.000000','2026-12-26 19:41:13.847681','2026-12-26 19:41:17.917661','failed','scheduled__2026-01-02T00:00:00+00:00',1,0,'scheduled',X'80057D942E','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000','2026-12-26 19:41:17.914581','efd216e78587d2b9e81f10cdf6be24f2',1,'2026-12-26 19:41:17.920038',0);
INSERT INTO "dag_run" VALUES(8,'orders','2026-12-26 19:41:15.025164','2026-01-03 00:00:00.000000','2026-12-26 19:41:15.085201','2026-12-26 19:41:32.321464','success','scheduled__2026-01-03T00:00:00+00:00',1,0,'scheduled',X'80057D942E','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000','2026-12-26 19:41:32.317566','286c938cf49d7923e7a48cc99216d62a',1,'2026-12-26 19:41:32.323207',0);
INSERT INTO "dag_run" VALUES(9,'flaky','2026-12-26 19:41:15.037584','2026-01-03 00:00:00.000000','2026-12-26 19:41:15.084750','2026-12-26 19:41:29.852160','success','scheduled__2026-01-03T00:00:00+00:00',1,0,'scheduled',X'80057D942E','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000','2026-12-26 19:41:29.850403','efd216e78587d2b9e81f10cdf6be24f2',1,'2026-12-26 19:41:29.853325',0);
INSERT INTO "dag_run" VALUES(10,'slow','2026-12-26 19:41:15.045548','2026-01-03 00:00:00.000000','2026-12-26 19:41:15.085484',NULL,'running','scheduled__2026-01-03T00:00:00+00:00',1,0,'scheduled',X'80057D942E','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000','2026-12-26 19:41:40.111663','74062e55d76105adc98f790f2a914c60',1,'2026-12-26 19:41:40.115423',0);
INSERT INTO "dag_run" VALUES(11,'slow','2026-12-26 19:41:16.359939','2026-01-04 00:00:00.000000','2026-12-26 19:41:16.397526','2026-12-26 19:41:34.986045','success','scheduled__2026-01-04T00:00:00+00:00',1,0,'scheduled',X'80057D942E','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000','2026-12-26 19:41:34.984093','74062e55d76105adc98f790f2a914c60',1,'2026-12-26 19:41:34.986732',0);
INSERT INTO "dag_run" VALUES(12,'flaky','2026-12-26 19:41:16.369037','2026-01-04 00:00:00.000000','2026-12-26 19:41:16.396876','2026-12-26 19:41:34.991878','success','scheduled__2026-01-04T00:00:00+00:00',1,0,'scheduled',X'80057D942E','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000','2026-12-26 19:41:34.990290','efd216e78587d2b9e81f10cdf6be24f2',1,'2026-12-26 19:41:34.992800',0);
INSERT INTO "dag_run" VALUES(13,'orders','2026-12-26 19:41:16.375859','2026-01-04 00:00:00.000000','2026-12-26 19:41:16.397298','2026-12-26 19:41:37.273034','success','scheduled__2026-01-04T00:00:00+00:00',1,0,'scheduled',X'80057D942E','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000','2026-12-26 19:41:37.270156','286c938cf49d7923e7a48cc99216d62a',1,'2026-12-26 19:41:37.273891',0);
CREATE TABLE task_instance (
	task_id VARCHAR(250) NOT NULL, 
	dag_id VARCHAR(250) NOT NULL, 
	run_id VARCHAR(250) NOT NULL, 
	map_index INTEGER DEFAULT -1 NOT NULL, 
	start_date TIMESTAMP, 
	end_date TIMESTAMP, 
	duration FLOAT, 
	state VARCHAR(20), 
	try_number INTEGER, 
	max_tries INTEGER DEFAULT -1, 
	hostname VARCHAR(1000), 
	unixname VARCHAR(1000), 
	job_id INTEGER, 
	pool VARCHAR(256) NOT NULL, 
	pool_slots INTEGER NOT NULL, 
	queue VARCHAR(256), 
	priority_weight INTEGER, 
	operator VARCHAR(1000), 
	custom_operator_name VARCHAR(1000), 
	queued_dttm TIMESTAMP, 
	queued_by_job_id INTEGER, 
	pid INTEGER, 
	executor VARCHAR(1000), 
	executor_config BLOB, 
	updated_at TIMESTAMP, 
	rendered_map_index VARCHAR(250), 
	external_executor_id VARCHAR(250), 
	trigger_id INTEGER, 
	trigger_timeout DATETIME, 
	next_method VARCHAR(1000), 
	next_kwargs JSON, 
	task_display_name VARCHAR(2000), 
	CONSTRAINT task_instance_pkey PRIMARY KEY (dag_id, task_id, run_id, map_index), 
	CONSTRAINT task_instance_trigger_id_fkey FOREIGN KEY(trigger_id) REFERENCES "trigger" (id) ON DELETE CASCADE, 
	CONSTRAINT task_instance_dag_run_fkey FOREIGN KEY(dag_id, run_id) REFERENCES dag_run (dag_id, run_id) ON DELETE CASCADE
);
INSERT INTO "task_instance" VALUES('t','by_hand','manual__2026-12-26T19:41:07+00:00',-1,'2026-12-26 19:41:38.714373','2026-12-26 19:41:39.030969',0.316596,'success',1,0,'Linux','root',29,'default_pool',1,'default',1,'BashOperator',NULL,'2026-12-26 19:41:38.371102',1,4007,NULL,X'80057D942E','2026-12-26 19:41:39.043243',NULL,NULL,NULL,NULL,NULL,NULL,'t');
INSERT INTO "task_instance" VALUES('first','flaky','scheduled__2026-01-01T00:00:00+00:00',-1,'2026-12-26 19:41:14.205343','2026-12-26 19:41:14.929429',0.724086,'success',1,0,'Linux','root',3,'default_pool',1,'default',2,'BashOperator',NULL,'2026-12-26 19:41:13.713141',1,3914,NULL,X'80057D942E','2026-12-26 19:41:14.955314',NULL,NULL,NULL,NULL,NULL,NULL,'first');
INSERT INTO "task_instance" VALUES('second','flaky','scheduled__2026-01-01T00:00:00+00:00',-1,'2026-12-26 19:41:23.605005','2026-12-26 19:41:23.938257',0.333252,'success',1,0,'Linux','root',15,'default_pool',1,'default',1,'BashOperator',NULL,'2026-12-26 19:41:23.166845',1,3958,NULL,X'80057D942E','2026-12-26 19:41:23.954675',NULL,NULL,NULL,NULL,NULL,NULL,'second');
INSERT INTO "task_instance" VALUES('t','slow','scheduled__2026-01-01T00:00:00+00:00',-1,'2026-12-26 19:41:23.557260','2026-12-26 19:41:23.911493',0.354233,'success',1,0,'Linux','root',14,'default_pool',1,'default',1,'BashOperator',NULL,'2026-12-26 19:41:23.166845',1,3956,NULL,X'80057D942E','2026-12-26 19:41:23.934985',NULL,NULL,NULL,NULL,NULL,NULL,'t');
INSERT INTO "task_instance" VALUES('extract','orders','scheduled__2026-01-01T00:00:00+00:00',-1,'2026-12-26 19:41:14.150115','2026-12-26 19:41:14.796580',0.646465,'success',1,0,'Linux','root',2,'default_pool',1,'default',2,'BashOperator',NULL,'2026-12-26 19:41:13.713141',1,3912,NULL,X'80057D942E','2026-12-26 19:41:14.827520',NULL,NULL,NULL,NULL,NULL,NULL,'extract');
INSERT INTO "task_instance" VALUES('parts','orders','scheduled__2026-01-01T00:00:00+00:00',-1,'2026-12-26 19:41:14.322903','2026-12-26 19:41:14.964036',0.641133,'success',1,0,'Linux','root',4,'default_pool',1,'default',2,'_PythonDecoratedOperator','@task','2026-12-26 19:41:13.713141',1,3916,NULL,X'80057D942E','2026-12-26 19:41:14.974276',NULL,NULL,NULL,NULL,NULL,NULL,'parts');
INSERT INTO "task_instance" VALUES('load','orders','scheduled__2026-01-01T00:00:00+00:00',0,'2026-12-26 19:41:23.627854','2026-12-26 19:41:23.990472',0.362618,'success',1,0,'Linux','root',16,'default_pool',1,'default',1,'_PythonDecoratedOperator',NULL,'2026-12-26 19:41:23.166845',1,3960,NULL,X'80057D942E','2026-12-26 19:41:24.004998',NULL,NULL,NULL,NULL,NULL,NULL,'load');
INSERT INTO "task_instance" VALUES('t','slow','scheduled__2026-01-02T00:00:00+00:00',-1,'2026-12-26 19:41:26.522974','2026-12-26 19:41:27.034705',0.511731,'success',1,0,'Linux','root',18,'default_pool',1,'default',1,'BashOperator',NULL,'2026-12-26 19:41:25.911278',1,3969,NULL,X'80057D942E','2026-12-26 19:41:27.067021',NULL,NULL,NULL,NULL,NULL,NULL,'t');
INSERT INTO "task_instance" VALUES('extract','orders','scheduled__2026-01-02T00:00:00+00:00',-1,'2026-12-26 19:41:16.977631','2026-12-26 19:41:17.420920',0.443289,'success',1,0,'Linux','root',6,'default_pool',1,'default',2,'BashOperator',NULL,'2026-12-26 19:41:16.487464',1,3923,NULL,X'80057D942E','2026-12-26 19:41:17.445814',NULL,NULL,NULL,NULL,NULL,NULL,'extract');
INSERT INTO "task_instance" VALUES('parts','orders','scheduled__2026-01-02T00:00:00+00:00',-1,'2026-12-26 19:41:16.989403','2026-12-26 19:41:17.311446',0.322043,'success',1,0,'Linux','root',5,'default_pool',1,'default',2,'_PythonDecoratedOperator','@task','2026-12-26 19:41:16.487464',1,3925,NULL,X'80057D942E','2026-12-26 19:41:17.330139',NULL,NULL,NULL,NULL,NULL,NULL,'parts');
INSERT INTO "task_instance" VALUES('load','orders','scheduled__2026-01-02T00:00:00+00:00',0,'2026-12-26 19:41:26.710756','2026-12-26 19:41:27.067099',0.356343,'success',1,0,'Linux','root',19,'default_pool',1,'default',1,'_PythonDecoratedOperator',NULL,'2026-12-26 19:41:25.911278',1,3971,NULL,X'80057D942E','2026-12-26 19:41:27.079871',NULL,NULL,NULL,NULL,NULL,NULL,'load');
INSERT INTO "task_instance" VALUES('first','flaky','scheduled__2026-01-02T00:00:00+00:00',-1,'2026-12-26 19:41:17.022433','2026-12-26 19:41:17.453699',0.431266,'failed',1,0,'Linux','root',7,'default_pool',1,'default',2,'BashOperator',NULL,'2026-12-26 19:41:16.487464',1,3927,NULL,X'80057D942E','2026-12-26 19:41:17.472418',NULL,NULL,NULL,NULL,NULL,NULL,'first');
INSERT INTO "task_instance" VALUES('second','flaky','scheduled__2026-01-02T00:00:00+00:00',-1,'2026-12-26 19:41:17.518528','2026-12-26 19:41:17.518528',0.0,'upstream_failed',0,0,'','root',NULL,'default_pool',1,'default',1,'BashOperator',NULL,NULL,NULL,NULL,NULL,X'80057D942E','2026-12-26 19:41:17.525043',NULL,NULL,NULL,NULL,NULL,NULL,'second');
INSERT INTO "task_instance" VALUES('extract','orders','scheduled__2026-01-03T00:00:00+00:00',-1,'2026-12-26 19:41:18.872075','2026-12-26 19:41:19.252930',0.380855,'success',1,0,'Linux','root',10,'default_pool',1,'default',2,'BashOperator',NULL,'2026-12-26 19:41:18.329498',1,3938,NULL,X'80057D942E','2026-12-26 19:41:19.258334',NULL,NULL,NULL,NULL,NULL,NULL,'extract');
INSERT INTO "task_instance" VALUES('parts','orders','scheduled__2026-01-03T00:00:00+00:00',-1,'2026-12-26 19:41:18.795026','2026-12-26 19:41:19.151874',0.356848,'success',1,0,'Linux','root',8,'default_pool',1,'default',2,'_PythonDecoratedOperator','@task','2026-12-26 19:41:18.329498',1,3934,NULL,X'80057D942E','2026-12-26 19:41:19.158710',NULL,NULL,NULL,NULL,NULL,NULL,'parts');
INSERT INTO "task_instance" VALUES('load','orders','scheduled__2026-01-03T00:00:00+00:00',0,'2026-12-26 19:41:31.385377','2026-12-26 19:41:31.660490',0.275113,'success',1,0,'Linux','root',23,'default_pool',1,'default',1,'_PythonDecoratedOperator',NULL,'2026-12-26 19:41:31.014752',1,3988,NULL,X'80057D942E','2026-12-26 19:41:31.679071',NULL,NULL,NULL,NULL,NULL,NULL,'load');
INSERT INTO "task_instance" VALUES('first','flaky','scheduled__2026-01-03T00:00:00+00:00',-1,'2026-12-26 19:41:18.845735','2026-12-26 19:41:19.233470',0.387735,'success',1,0,'Linux','root',9,'default_pool',1,'default',2,'BashOperator',NULL,'2026-12-26 19:41:18.329498',1,3936,NULL,X'80057D942E','2026-12-26 19:41:19.240398',NULL,NULL,NULL,NULL,NULL,NULL,'first');
INSERT INTO "task_instance" VALUES('second','flaky','scheduled__2026-01-03T00:00:00+00:00',-1,'2026-12-26 19:41:29.028758','2026-12-26 19:41:29.472548',0.44379,'success',1,0,'Linux','root',22,'default_pool',1,'default',1,'BashOperator',NULL,'2026-12-26 19:41:28.358989',1,3981,NULL,X'80057D942E','2026-12-26 19:41:29.482585',NULL,NULL,NULL,NULL,NULL,NULL,'second');
INSERT INTO "task_instance" VALUES('t','slow','scheduled__2026-01-03T00:00:00+00:00',-1,'2026-12-26 19:41:29.034390',NULL,NULL,'running',1,0,'Linux','root',21,'default_pool',1,'default',1,'BashOperator',NULL,'2026-12-26 19:41:28.358989',1,3979,NULL,X'80057D942E','2026-12-26 19:41:29.242494',NULL,NULL,NULL,NULL,NULL,NULL,'t');
INSERT INTO "task_instance" VALUES('load','orders','scheduled__2026-01-01T00:00:00+00:00',1,'2026-12-26 19:41:26.381496','2026-12-26 19:41:26.867744',0.486248,'success',1,0,'Linux','root',17,'default_pool',1,'default',1,'_PythonDecoratedOperator',NULL,'2026-12-26 19:41:25.911278',1,3967,NULL,X'80057D942E','2026-12-26 19:41:26.884916',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES('t','slow','scheduled__2026-01-04T00:00:00+00:00',-1,'2026-12-26 19:41:33.987727','2026-12-26 19:41:34.317986',0.330259,'success',1,0,'Linux','root',26,'default_pool',1,'default',1,'BashOperator',NULL,'2026-12-26 19:41:33.456091',1,3996,NULL,X'80057D942E','2026-12-26 19:41:34.333561',NULL,NULL,NULL,NULL,NULL,NULL,'t');
INSERT INTO "task_instance" VALUES('first','flaky','scheduled__2026-01-04T00:00:00+00:00',-1,'2026-12-26 19:41:21.182637','2026-12-26 19:41:21.526370',0.343733,'success',1,0,'Linux','root',11,'default_pool',1,'default',2,'BashOperator',NULL,'2026-12-26 19:41:20.805457',1,3945,NULL,X'80057D942E','2026-12-26 19:41:21.542902',NULL,NULL,NULL,NULL,NULL,NULL,'first');
INSERT INTO "task_instance" VALUES('second','flaky','scheduled__2026-01-04T00:00:00+00:00',-1,'2026-12-26 19:41:33.815547','2026-12-26 19:41:34.211926',0.396379,'success',1,0,'Linux','root',25,'default_pool',1,'default',1,'BashOperator',NULL,'2026-12-26 19:41:33.456091',1,3994,NULL,X'80057D942E','2026-12-26 19:41:34.228567',NULL,NULL,NULL,NULL,NULL,NULL,'second');
INSERT INTO "task_instance" VALUES('extract','orders','scheduled__2026-01-04T00:00:00+00:00',-1,'2026-12-26 19:41:21.233697','2026-12-26 19:41:21.646663',0.412966,'success',1,0,'Linux','root',12,'default_pool',1,'default',2,'BashOperator',NULL,'2026-12-26 19:41:20.805457',1,3947,NULL,X'80057D942E','2026-12-26 19:41:21.664478',NULL,NULL,NULL,NULL,NULL,NULL,'extract');
INSERT INTO "task_instance" VALUES('parts','orders','scheduled__2026-01-04T00:00:00+00:00',-1,'2026-12-26 19:41:21.247940','2026-12-26 19:41:21.645597',0.397657,'success',1,0,'Linux','root',13,'default_pool',1,'default',2,'_PythonDecoratedOperator','@task','2026-12-26 19:41:20.805457',1,3949,NULL,X'80057D942E','2026-12-26 19:41:21.658678',NULL,NULL,NULL,NULL,NULL,NULL,'parts');
INSERT INTO "task_instance" VALUES('load','orders','scheduled__2026-01-04T00:00:00+00:00',0,'2026-12-26 19:41:36.422888','2026-12-26 19:41:36.682464',0.259576,'success',1,0,'Linux','root',27,'default_pool',1,'default',1,'_PythonDecoratedOperator',NULL,'2026-12-26 19:41:36.100632',1,4002,NULL,X'80057D942E','2026-12-26 19:41:36.689102',NULL,NULL,NULL,NULL,NULL,NULL,'load');
INSERT INTO "task_instance" VALUES('load','orders','scheduled__2026-01-02T00:00:00+00:00',1,'2026-12-26 19:41:28.974887','2026-12-26 19:41:29.387554',0.412667,'success',1,0,'Linux','root',20,'default_pool',1,'default',1,'_PythonDecoratedOperator',NULL,'2026-12-26 19:41:28.358989',1,3977,NULL,X'80057D942E','2026-12-26 19:41:29.410012',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES('load','orders','scheduled__2026-01-03T00:00:00+00:00',1,'2026-12-26 19:41:31.477103','2026-12-26 19:41:31.723104',0.246001,'success',1,0,'Linux','root',24,'default_pool',1,'default',1,'_PythonDecoratedOperator',NULL,'2026-12-26 19:41:31.014752',1,3990,NULL,X'80057D942E','2026-12-26 19:41:31.750065',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES('load','orders','scheduled__2026-01-04T00:00:00+00:00',1,'2026-12-26 19:41:36.484905','2026-12-26 19:41:36.778577',0.293672,'success',1,0,'Linux','root',28,'default_pool',1,'default',1,'_PythonDecoratedOperator',NULL,'2026-12-26 19:41:36.100632',1,4004,NULL,X'80057D942E','2026-12-26 19:41:36.789038',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE task_instance_history (
	id INTEGER NOT NULL, 
	task_id VARCHAR(250) NOT NULL, 
	dag_id VARCHAR(250) NOT NULL, 
	run_id VARCHAR(250) NOT NULL, 
	map_index INTEGER DEFAULT -1 NOT NULL, 
	try_number INTEGER NOT NULL, 
	start_date TIMESTAMP, 
	end_date TIMESTAMP, 
	duration FLOAT, 
	state VARCHAR(20), 
	max_tries INTEGER DEFAULT -1, 
	hostname VARCHAR(1000), 
	unixname VARCHAR(1000), 
	job_id INTEGER, 
	pool VARCHAR(256) NOT NULL, 
	pool_slots INTEGER NOT NULL, 
	queue VARCHAR(256), 
	priority_weight INTEGER, 
	operator VARCHAR(1000), 
	custom_operator_name VARCHAR(1000), 
	queued_dttm TIMESTAMP, 
	queued_by_job_id INTEGER, 
	pid INTEGER, 
	executor VARCHAR(1000), 
	executor_config BLOB, 
	updated_at TIMESTAMP, 
	rendered_map_index VARCHAR(250), 
	external_executor_id VARCHAR(250), 
	trigger_id INTEGER, 
	trigger_timeout DATETIME, 
	next_method VARCHAR(1000), 
	next_kwargs JSON, 
	task_display_name VARCHAR(2000), 
	CONSTRAINT task_instance_history_pkey PRIMARY KEY (id), 
	CONSTRAINT task_instance_history_ti_fkey FOREIGN KEY(dag_id, task_id, run_id, map_index) REFERENCES task_instance (dag_id, task_id, run_id, map_index) ON DELETE CASCADE ON UPDATE CASCADE, 
	CONSTRAINT task_instance_history_dtrt_uq UNIQUE (dag_id, task_id, run_id, map_index, try_number)
);
