BEGIN TRANSACTION;
CREATE TABLE alert (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	body JSON NOT NULL, 
	once TEXT, 
	CONSTRAINT pk_alert PRIMARY KEY (id), 
	CONSTRAINT uq_alert_once UNIQUE (once)
);
INSERT INTO "alert" VALUES(1,'2026-12-29 17:38:37.531897','{"type": "RunFailed", "run": {"dag_id": "called_back", "run_id": "manual__2026-01-01T00:00:00+00:00", "logical_date": "2026-01-01T00:00:00Z", "last_date": "2026-01-01T00:00:00Z", "state": "failed", "backfill_id": null}, "reason": "t: the command exited with status 1"}',NULL);
INSERT INTO "alert" VALUES(2,'2026-12-29 17:38:43.628692','{"type": "RunLate", "dag_id": "late", "logical_date": "2026-01-01T00:00:00Z", "due": "2026-01-02T01:00:00Z", "name": null}',NULL);
INSERT INTO "alert" VALUES(3,'2026-12-29 17:38:43.687543','{"type": "RunFailed", "run": {"dag_id": "late", "run_id": "scheduled__2026-01-01T00:00:00+00:00", "logical_date": "2026-01-01T00:00:00Z", "last_date": "2026-01-01T00:00:00Z", "state": "failed", "backfill_id": null}, "reason": "t: the command exited with status 1"}',NULL);
CREATE TABLE alert_address (
	hash TEXT NOT NULL, 
	last_sent INTEGER NOT NULL, 
	CONSTRAINT pk_alert_address PRIMARY KEY (hash)
);
INSERT INTO "alert_address" VALUES('e913998de5db65f70e5da264de9a10d3',0);
CREATE TABLE asset (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	uri TEXT NOT NULL, 
	"group" TEXT NOT NULL, 
	extra JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_asset PRIMARY KEY (id), 
	CONSTRAINT uq_asset_name UNIQUE (name)
);
INSERT INTO "asset" VALUES(1,'s3://lake/orders','s3://lake/orders','asset','{}','2026-12-29 17:38:30.538538','2026-12-29 17:38:30.538538');
INSERT INTO "asset" VALUES(2,'rates','rates','asset','{}','2026-12-29 17:38:30.538538','2026-12-29 17:38:30.538538');
CREATE TABLE asset_delivery (
	event_id INTEGER NOT NULL, 
	dag_id TEXT NOT NULL, 
	run INTEGER, 
	CONSTRAINT pk_asset_delivery PRIMARY KEY (event_id, dag_id), 
	CONSTRAINT fk_asset_delivery_event_id FOREIGN KEY(event_id) REFERENCES asset_event (id), 
	CONSTRAINT fk_asset_delivery_dag_id FOREIGN KEY(dag_id) REFERENCES dag (dag_id), 
	CONSTRAINT fk_asset_delivery_run FOREIGN KEY(run) REFERENCES run (id)
);
INSERT INTO "asset_delivery" VALUES(1,'on_orders',45);
INSERT INTO "asset_delivery" VALUES(1,'on_both',NULL);
CREATE TABLE asset_event (
	id INTEGER NOT NULL, 
	asset_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	uri TEXT NOT NULL, 
	"group" TEXT NOT NULL, 
	alias TEXT, 
	extra JSON NOT NULL, 
	timestamp DATETIME NOT NULL, 
	data_interval_start DATETIME NOT NULL, 
	data_interval_end DATETIME NOT NULL, 
	source_dag_id TEXT, 
	source_run_id TEXT, 
	source_task_id TEXT, 
	source_map_index INTEGER NOT NULL, 
	CONSTRAINT pk_asset_event PRIMARY KEY (id), 
	CONSTRAINT fk_asset_event_asset_id FOREIGN KEY(asset_id) REFERENCES asset (id)
);
INSERT INTO "asset_event" VALUES(1,1,'s3://lake/orders','s3://lake/orders','asset',NULL,'{"rows": 7}','2026-12-29 17:38:44.789767','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','producer','manual__2026-01-01T00:00:00+00:00','export',-1);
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
	reason TEXT, stop TEXT, imports JSON, 
	CONSTRAINT pk_attempt PRIMARY KEY (run, task_id, map_index, try_number), 
	CONSTRAINT fk_attempt_run FOREIGN KEY(run) REFERENCES run (id)
);
INSERT INTO "attempt" VALUES(2,'push',-1,1,'<BOOT>.77353867-ce85-5cf43b4c73c0069e','<HOST>:<HOME>','2026-12-29 17:38:31.732224','2026-12-29 17:38:32.050749','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(2,'choose',-1,1,'<BOOT>.77353867-ce85-91f8222491391516','<HOST>:<HOME>','2026-12-29 17:38:31.732224','2026-12-29 17:38:32.058232','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(2,'flaky',-1,1,'<BOOT>.77353867-ce85-bb164d7db37ba539','<HOST>:<HOME>','2026-12-29 17:38:31.732224','2026-12-29 17:38:32.110636','failed','the command exited with status 1',NULL,NULL);
INSERT INTO "attempt" VALUES(3,'push',-1,1,'<BOOT>.77353867-ce85-e8686dfa10e92dc9','<HOST>:<HOME>','2026-12-29 17:38:31.732224','2026-12-29 17:38:32.095727','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(3,'choose',-1,1,'<BOOT>.77353867-ce85-11653717ab0aa7b2','<HOST>:<HOME>','2026-12-29 17:38:31.732224','2026-12-29 17:38:32.090289','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(3,'flaky',-1,1,'<BOOT>.77353867-ce85-3b2b1d78de4a1f26','<HOST>:<HOME>','2026-12-29 17:38:31.732224','2026-12-29 17:38:32.143965','failed','the command exited with status 1',NULL,NULL);
INSERT INTO "attempt" VALUES(1,'t',-1,1,'<BOOT>.77353867-ce85-78f2d23fe5e4ee1b','<HOST>:<HOME>','2026-12-29 17:38:31.732224','2026-12-29 17:38:32.113608','failed','the command exited with status 1',NULL,NULL);
INSERT INTO "attempt" VALUES(2,'flaky',-1,2,'<BOOT>.77353867-ce85-fb329036caab1bfc','<HOST>:<HOME>','2026-12-29 17:38:32.187966','2026-12-29 17:38:32.227334','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(2,'double',0,1,'<BOOT>.77353867-ce85-b3588b77daf07826','<HOST>:<HOME>','2026-12-29 17:38:32.187966','2026-12-29 17:38:32.224983','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(2,'double',1,1,'<BOOT>.77353867-ce85-3df27f2723d11076','<HOST>:<HOME>','2026-12-29 17:38:32.187966','2026-12-29 17:38:32.227033','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(3,'flaky',-1,2,'<BOOT>.77353867-ce85-b0c4ccc6026984eb','<HOST>:<HOME>','2026-12-29 17:38:32.187966','2026-12-29 17:38:32.246795','failed','the command exited with status 1',NULL,NULL);
INSERT INTO "attempt" VALUES(2,'show',-1,1,'<BOOT>.77353867-ce85-ae3aa273e1baee6b','<HOST>:<HOME>','2026-12-29 17:38:32.236280','2026-12-29 17:38:32.318299','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(3,'double',0,1,'<BOOT>.77353867-ce85-ad8f0006a4abb804','<HOST>:<HOME>','2026-12-29 17:38:32.266793','2026-12-29 17:38:32.288687','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(3,'double',1,1,'<BOOT>.77353867-ce85-9d00a7f652949de2','<HOST>:<HOME>','2026-12-29 17:38:32.266793','2026-12-29 17:38:32.293909','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(3,'show',-1,1,'<BOOT>.77353867-ce85-8b701fd66cdc480f','<HOST>:<HOME>','2026-12-29 17:38:32.303431','2026-12-29 17:38:32.347372','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(4,'extract',-1,1,'<BOOT>.77353867-ce85-f2a9b65691d9cc8e','<HOST>:<HOME>','2026-12-29 17:38:36.001020','2026-12-29 17:38:36.043068','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(5,'extract',-1,1,'<BOOT>.77353867-ce85-9c1c4dd5ec90d2b8','<HOST>:<HOME>','2026-12-29 17:38:36.001020','2026-12-29 17:38:36.045722','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(4,'load',-1,1,'<BOOT>.77353867-ce85-b26ffd0f61029f1c','<HOST>:<HOME>','2026-12-29 17:38:36.046690','2026-12-29 17:38:36.074553','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(5,'load',-1,1,'<BOOT>.77353867-ce85-9d3983359a15bc41','<HOST>:<HOME>','2026-12-29 17:38:36.046690','2026-12-29 17:38:36.079350','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(6,'extract',-1,1,'<BOOT>.77353867-ce85-d4c4f738c200a2af','<HOST>:<HOME>','2026-12-29 17:38:36.077060',NULL,'running',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(7,'extract',-1,1,'<BOOT>.77353867-ce85-92a116c536b6320a','<HOST>:<HOME>','2026-12-29 17:38:36.085475',NULL,'running',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(8,'t',-1,1,'<BOOT>.77353867-ce85-87055ca5fe381362','<HOST>:<HOME>','2026-12-29 17:38:36.510031',NULL,'running','killed: backfill 3 was cancelled, and its tasks stopped','run_stopped',NULL);
INSERT INTO "attempt" VALUES(9,'cleared',-1,1,'<BOOT>.77353867-ce85-17f4db66fda39754','<HOST>:<HOME>','2026-12-29 17:38:36.994150',NULL,'running','the task was cleared','cleared',NULL);
INSERT INTO "attempt" VALUES(9,'marked_success',-1,1,'<BOOT>.77353867-ce85-7f18e5cc0676fcfb','<HOST>:<HOME>','2026-12-29 17:38:36.994150',NULL,'running','marked as success by hand','marked_success',NULL);
INSERT INTO "attempt" VALUES(9,'marked_failed',-1,1,'<BOOT>.77353867-ce85-5835d7ff04de335b','<HOST>:<HOME>','2026-12-29 17:38:36.994150',NULL,'running','marked as failed by hand','marked_failed',NULL);
INSERT INTO "attempt" VALUES(10,'t',-1,1,'<BOOT>.77353867-ce85-0c316cd0d3ac191b','<HOST>:<HOME>','2026-12-29 17:38:37.483604','2026-12-29 17:38:37.518562','failed','the command exited with status 1',NULL,NULL);
INSERT INTO "attempt" VALUES(11,'load',-1,1,'<BOOT>.77353867-ce85-73ef918f7080a06c','<HOST>:<HOME>','2026-12-29 17:38:38.292452','2026-12-29 17:38:38.340131','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(12,'load',-1,1,'<BOOT>.77353867-ce85-bed620cc7229282b','<HOST>:<HOME>','2026-12-29 17:38:38.292452','2026-12-29 17:38:38.345999','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(13,'load',-1,1,'<BOOT>.77353867-ce85-0481d398f86c1710','<HOST>:<HOME>','2026-12-29 17:38:38.292452','2026-12-29 17:38:38.347774','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(11,'check',-1,1,'<BOOT>.77353867-ce85-b3270845db7c32e0','<HOST>:<HOME>','2026-12-29 17:38:38.341831','2026-12-29 17:38:38.354834','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(12,'check',-1,1,'<BOOT>.77353867-ce85-0aa6cbe6a0ebf36c','<HOST>:<HOME>','2026-12-29 17:38:38.351809','2026-12-29 17:38:38.360490','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(13,'check',-1,1,'<BOOT>.77353867-ce85-a081277d276a7860','<HOST>:<HOME>','2026-12-29 17:38:38.356465','2026-12-29 17:38:38.365651','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(15,'first',-1,1,'<BOOT>.77353867-ce85-52cfed659380a91f','<HOST>:<HOME>','2026-12-29 17:38:39.291381','2026-12-29 17:38:39.308544','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(16,'first',-1,1,'<BOOT>.77353867-ce85-960abc866c03118c','<HOST>:<HOME>','2026-12-29 17:38:39.291381','2026-12-29 17:38:39.310436','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(17,'t',-1,1,'<BOOT>.77353867-ce85-188bf4dcc213fa6e','<HOST>:<HOME>','2026-12-29 17:38:39.810691','2026-12-29 17:38:39.862640','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(18,'t',-1,1,'<BOOT>.77353867-ce85-96fb47b33099097e','<HOST>:<HOME>','2026-12-29 17:38:39.810691','2026-12-29 17:38:39.855152','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(19,'t',-1,1,'<BOOT>.77353867-ce85-05b2d276d755167a','<HOST>:<HOME>','2026-12-29 17:38:39.810691','2026-12-29 17:38:39.852355','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(20,'t',-1,1,'<BOOT>.77353867-ce85-64e1528e06fcb74e','<HOST>:<HOME>','2026-12-29 17:38:39.810691','2026-12-29 17:38:39.870457','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(21,'t',-1,1,'<BOOT>.77353867-ce85-b6212ed4850d8cae','<HOST>:<HOME>','2026-12-29 17:38:39.810691','2026-12-29 17:38:39.867390','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(22,'build',-1,1,'<BOOT>.77353867-ce85-ec95a6e49baed4e1','<HOST>:<HOME>','2026-12-29 17:38:40.306242','2026-12-29 17:38:40.335557','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(23,'build',-1,1,'<BOOT>.77353867-ce85-84a60ffc88b26dab','<HOST>:<HOME>','2026-12-29 17:38:40.306242','2026-12-29 17:38:40.339067','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(24,'build',-1,1,'<BOOT>.77353867-ce85-ce3345e72d9d6fc3','<HOST>:<HOME>','2026-12-29 17:38:40.306242','2026-12-29 17:38:40.338498','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(25,'build',-1,1,'<BOOT>.77353867-ce85-d99b6c2a7b857dc9','<HOST>:<HOME>','2026-12-29 17:38:40.306242','2026-12-29 17:38:40.340922','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(26,'build',-1,1,'<BOOT>.77353867-ce85-967d3af2b832717e','<HOST>:<HOME>','2026-12-29 17:38:40.306242','2026-12-29 17:38:40.342099','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(22,'check',-1,1,'<BOOT>.77353867-ce85-a459a264b78b924d','<HOST>:<HOME>','2026-12-29 17:38:40.339178','2026-12-29 17:38:40.348750','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(24,'check',-1,1,'<BOOT>.77353867-ce85-94e4cba084e2ca33','<HOST>:<HOME>','2026-12-29 17:38:40.339178','2026-12-29 17:38:40.350392','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(23,'check',-1,1,'<BOOT>.77353867-ce85-e893c6072ba9cdd9','<HOST>:<HOME>','2026-12-29 17:38:40.345912','2026-12-29 17:38:40.355129','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(25,'check',-1,1,'<BOOT>.77353867-ce85-e0fee8e78258a01d','<HOST>:<HOME>','2026-12-29 17:38:40.345912','2026-12-29 17:38:40.356278','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(26,'check',-1,1,'<BOOT>.77353867-ce85-5d2ff1331e0051ef','<HOST>:<HOME>','2026-12-29 17:38:40.345912','2026-12-29 17:38:40.358521','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(27,'wait',-1,1,'<BOOT>.77353867-ce85-a322a05cbf4670d4','<HOST>:<HOME>','2026-12-29 17:38:40.795490','2026-12-29 17:38:41.716651','success',NULL,NULL,'{"scheduler.actions.stored": 0.83}');
INSERT INTO "attempt" VALUES(28,'wait',-1,1,'<BOOT>.77353867-ce85-5398b8326872c38c','<HOST>:<HOME>','2026-12-29 17:38:40.795490','2026-12-29 17:38:41.751641','success',NULL,NULL,'{"scheduler.actions.stored": 0.83}');
INSERT INTO "attempt" VALUES(29,'wait',-1,1,'<BOOT>.77353867-ce85-6dccc2c3c53985d1','<HOST>:<HOME>','2026-12-29 17:38:40.795490','2026-12-29 17:38:41.923553','success',NULL,NULL,'{"scheduler.actions.stored": 0.978}');
INSERT INTO "attempt" VALUES(30,'wait',-1,1,'<BOOT>.77353867-ce85-8c8870bb0d5979f5','<HOST>:<HOME>','2026-12-29 17:38:40.795490','2026-12-29 17:38:41.902783','success',NULL,NULL,'{"scheduler.actions.stored": 0.982}');
INSERT INTO "attempt" VALUES(31,'wait',-1,1,'<BOOT>.77353867-ce85-9266f2a7abee2db0','<HOST>:<HOME>','2026-12-29 17:38:40.795490','2026-12-29 17:38:41.883621','success',NULL,NULL,'{"scheduler.actions.stored": 0.98}');
INSERT INTO "attempt" VALUES(27,'t',-1,1,'<BOOT>.77353867-ce85-126b4687a62af809','<HOST>:<HOME>','2026-12-29 17:38:41.735377','2026-12-29 17:38:42.143233','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(32,'t',-1,1,'<BOOT>.77353867-ce85-2209542bc4f1aeb9','<HOST>:<HOME>','2026-12-29 17:38:42.090092','2026-12-29 17:38:42.134210','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(33,'t',-1,1,'<BOOT>.77353867-ce85-ce1555cb16c33169','<HOST>:<HOME>','2026-12-29 17:38:42.090092','2026-12-29 17:38:42.135192','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(34,'t',-1,1,'<BOOT>.77353867-ce85-4fd7bcc4562975ac','<HOST>:<HOME>','2026-12-29 17:38:42.090092','2026-12-29 17:38:42.136377','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(35,'t',-1,1,'<BOOT>.77353867-ce85-06c6d7b30c73a5dc','<HOST>:<HOME>','2026-12-29 17:38:42.090092','2026-12-29 17:38:42.139172','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(36,'t',-1,1,'<BOOT>.77353867-ce85-b9cf652a513dc0db','<HOST>:<HOME>','2026-12-29 17:38:42.090092','2026-12-29 17:38:42.158570','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(28,'t',-1,1,'<BOOT>.77353867-ce85-31ca8e6ebf21a1cf','<HOST>:<HOME>','2026-12-29 17:38:42.127796','2026-12-29 17:38:42.160629','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(29,'t',-1,1,'<BOOT>.77353867-ce85-795ad0e940b52400','<HOST>:<HOME>','2026-12-29 17:38:42.127796','2026-12-29 17:38:42.161219','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(30,'t',-1,1,'<BOOT>.77353867-ce85-ebf13531bb468022','<HOST>:<HOME>','2026-12-29 17:38:42.127796','2026-12-29 17:38:42.162368','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(31,'t',-1,1,'<BOOT>.77353867-ce85-9a4bea5119753f82','<HOST>:<HOME>','2026-12-29 17:38:42.127796','2026-12-29 17:38:42.164170','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(37,'t',-1,1,'<BOOT>.77353867-ce85-7cf2e24d42e57984','<HOST>:<HOME>','2026-12-29 17:38:43.628692','2026-12-29 17:38:43.664206','failed','the command exited with status 1',NULL,NULL);
INSERT INTO "attempt" VALUES(38,'t',-1,1,'<BOOT>.77353867-ce85-1181900b3ff9a0de','<HOST>:<HOME>','2026-12-29 17:38:44.171487','2026-12-29 17:38:44.205852','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(39,'t',-1,1,'<BOOT>.77353867-ce85-abaa78e2afc9cfff','<HOST>:<HOME>','2026-12-29 17:38:44.171487','2026-12-29 17:38:44.214554','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(44,'export',-1,1,'<BOOT>.77353867-ce85-a1dce8648cc45b70','<HOST>:<HOME>','2026-12-29 17:38:44.720440','2026-12-29 17:38:44.782000','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(45,'show',-1,1,'<BOOT>.77353867-ce85-d6e24ba24e200e52','<HOST>:<HOME>','2026-12-29 17:38:44.789767','2026-12-29 17:38:45.425712','success',NULL,NULL,'{"scheduler.actions.stored": 0.548}');
INSERT INTO "attempt" VALUES(46,'check',-1,1,'<BOOT>.77353867-ce85-aa26579ca5262bcd','<HOST>:<HOME>','2026-12-29 17:38:46.375317','2026-12-29 17:38:46.427466','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(47,'t',-1,1,'<BOOT>.77353867-ce85-4d31f73e9376e30a','<HOST>:<HOME>','2026-12-29 17:38:46.931495','2026-12-29 17:38:46.988599','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(48,'t',-1,1,'<BOOT>.77353867-ce85-cb9832f755ff72d9','<HOST>:<HOME>','2026-12-29 17:38:46.931495','2026-12-29 17:38:47.007425','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(17,'t',-1,2,'<BOOT>.77353867-ce85-c031c4d35f6322e0','<HOST>:<HOME>','2026-12-29 17:38:49.078249','2026-12-29 17:38:49.192080','failed','the command exited with status 1',NULL,NULL);
INSERT INTO "attempt" VALUES(18,'t',-1,2,'<BOOT>.77353867-ce85-42928f6c84f9a4b5','<HOST>:<HOME>','2026-12-29 17:38:49.231286','2026-12-29 17:38:49.279214','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(19,'t',-1,2,'<BOOT>.77353867-ce85-315c39883059ef2a','<HOST>:<HOME>','2026-12-29 17:38:49.281997',NULL,'running',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(23,'build',-1,2,'<BOOT>.77353867-ce85-0d7b61aa4d553ee0','<HOST>:<HOME>','2026-12-29 17:38:49.311784','2026-12-29 17:38:49.349346','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(23,'check',-1,2,'<BOOT>.77353867-ce85-f77cf8d16929e844','<HOST>:<HOME>','2026-12-29 17:38:49.351570','2026-12-29 17:38:49.367183','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(28,'wait',-1,2,'<BOOT>.77353867-ce85-b1d7fabbf851d873','<HOST>:<HOME>','2026-12-29 17:38:49.383268','2026-12-29 17:38:49.495557','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(28,'t',-1,2,'<BOOT>.77353867-ce85-af89a51f30cb0b3e','<HOST>:<HOME>','2026-12-29 17:38:49.503310','2026-12-29 17:38:49.519176','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(49,'t',-1,1,'<BOOT>.77353867-ce85-e6c6ace52b061933','<HOST>:<HOME>','2026-12-29 17:38:49.805929','2026-12-29 17:38:49.835187','success',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(50,'t',-1,1,'<BOOT>.77353867-ce85-9f27541538f9a7ac','<HOST>:<HOME>','2026-12-29 17:38:49.835694',NULL,'running',NULL,NULL,NULL);
INSERT INTO "attempt" VALUES(51,'poking',-1,1,'<BOOT>.77353867-ce85-e96c6d343dc44f10','<HOST>:<HOME>','2026-12-29 17:38:50.481781',NULL,'running',NULL,NULL,NULL);
CREATE TABLE audit (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	actor TEXT NOT NULL, 
	via TEXT NOT NULL, 
	action TEXT NOT NULL, 
	dag_id TEXT, 
	target TEXT, 
	note TEXT, 
	form TEXT, 
	CONSTRAINT pk_audit PRIMARY KEY (id)
);
INSERT INTO "audit" VALUES(1,'2026-12-29 17:38:28.838953','root@<HOST>','cli','variables set',NULL,'city',NULL,NULL);
INSERT INTO "audit" VALUES(2,'2026-12-29 17:38:29.283109','root@<HOST>','cli','connections add',NULL,'warehouse',NULL,NULL);
INSERT INTO "audit" VALUES(3,'2026-12-29 17:38:29.747566','root@<HOST>','cli','pools set',NULL,'warehouse: 2 slot(s)',NULL,NULL);
INSERT INTO "audit" VALUES(4,'2026-12-29 17:38:30.581919','root@<HOST>','cli','dags unpause','history',NULL,NULL,NULL);
INSERT INTO "audit" VALUES(5,'2026-12-29 17:38:31.096675','root@<HOST>','cli','backfill create','brittle','backfill 1: 2026-01-01T00:00:00+00:00 to 2026-01-03T00:00:00+00:00, reprocessing none',NULL,NULL);
INSERT INTO "audit" VALUES(6,'2026-12-29 17:38:32.855425','root@<HOST>','cli','tokens add',NULL,'deploy',NULL,NULL);
INSERT INTO "audit" VALUES(7,'2026-12-29 17:38:33.321740','root@<HOST>','cli','tokens add',NULL,'viewer (read-only)',NULL,NULL);
INSERT INTO "audit" VALUES(8,'2026-12-29 17:38:35.998884','root@<HOST>','cli','backfill create','half_done','backfill 2: 2026-01-01T00:00:00+00:00 to 2026-01-06T00:00:00+00:00, reprocessing none',NULL,NULL);
INSERT INTO "audit" VALUES(9,'2026-12-29 17:38:36.505708','root@<HOST>','cli','backfill create','killed','backfill 3: 2026-01-01T00:00:00+00:00 to 2026-01-03T00:00:00+00:00, reprocessing none',NULL,NULL);
INSERT INTO "audit" VALUES(10,'2026-12-29 17:38:36.992075','root@<HOST>','cli','dags trigger','steered','manual__2026-01-01T00:00:00+00:00',NULL,NULL);
INSERT INTO "audit" VALUES(11,'2026-12-29 17:38:37.480430','root@<HOST>','cli','dags trigger','called_back','manual__2026-01-01T00:00:00+00:00',NULL,NULL);
INSERT INTO "audit" VALUES(12,'2026-12-29 17:38:38.290146','root@<HOST>','cli','backfill create','ranged','backfill 4: 2026-01-01T00:00:00+00:00 to 2026-01-08T00:00:00+00:00, reprocessing none',NULL,NULL);
INSERT INTO "audit" VALUES(13,'2026-12-29 17:38:38.799303','root@<HOST>','cli','backfill create','loaded','backfill 5: 2026-01-01T00:00:00+00:00 to 2026-01-05T00:00:00+00:00, marked as done, reprocessing none','from-the-dump',NULL);
INSERT INTO "audit" VALUES(14,'2026-12-29 17:38:39.289171','root@<HOST>','cli','backfill create','partly','backfill 6: 2026-01-01T00:00:00+00:00 to 2026-01-02T00:00:00+00:00, reprocessing none',NULL,NULL);
INSERT INTO "audit" VALUES(15,'2026-12-29 17:38:39.805054','root@<HOST>','cli','dags unpause','source',NULL,NULL,NULL);
INSERT INTO "audit" VALUES(16,'2026-12-29 17:38:40.302001','root@<HOST>','cli','dags unpause','mart',NULL,NULL,NULL);
INSERT INTO "audit" VALUES(17,'2026-12-29 17:38:40.793036','root@<HOST>','cli','dags unpause','report',NULL,NULL,NULL);
INSERT INTO "audit" VALUES(18,'2026-12-29 17:38:42.087860','root@<HOST>','cli','dags unpause','left_stale',NULL,NULL,NULL);
INSERT INTO "audit" VALUES(19,'2026-12-29 17:38:42.600222','root@<HOST>','cli','dags unpause','on_orders',NULL,NULL,NULL);
INSERT INTO "audit" VALUES(20,'2026-12-29 17:38:43.103949','root@<HOST>','cli','dags unpause','on_both',NULL,NULL,NULL);
INSERT INTO "audit" VALUES(21,'2026-12-29 17:38:43.626455','root@<HOST>','cli','dags unpause','late',NULL,NULL,NULL);
INSERT INTO "audit" VALUES(22,'2026-12-29 17:38:44.164524','root@<HOST>','cli','dags unpause','awaiting',NULL,NULL,NULL);
INSERT INTO "audit" VALUES(23,'2026-12-29 17:38:44.718235','root@<HOST>','cli','dags trigger','producer','manual__2026-01-01T00:00:00+00:00',NULL,NULL);
INSERT INTO "audit" VALUES(24,'2026-12-29 17:38:46.372909','root@<HOST>','cli','tasks clear','ranged','check in backfill__2026-01-04T00:00:00+00:00__3_windows at 2026-01-05T00:00:00+00:00',NULL,NULL);
INSERT INTO "audit" VALUES(25,'2026-12-29 17:38:46.929104','root@<HOST>','cli','tasks clear','loaded','t in 2 runs, marked__2026-01-01T00:00:00+00:00__5_windows at 2026-01-02T00:00:00+00:00 to marked__2026-01-01T00:00:00+00:00__5_windows at 2026-01-03T00:00:00+00:00',NULL,NULL);
INSERT INTO "audit" VALUES(26,'2026-12-29 17:38:49.073703','root@<HOST>','cli','backfill create','source','backfill 7: 2026-01-01T00:00:00+00:00 to 2026-01-05T00:00:00+00:00, reprocessing completed',NULL,NULL);
INSERT INTO "audit" VALUES(27,'2026-12-29 17:38:49.075610','root@<HOST>','cli','backfill create','mart','backfill 7: 2026-01-01T00:00:00+00:00 to 2026-01-05T00:00:00+00:00, as part of a cascade',NULL,NULL);
INSERT INTO "audit" VALUES(28,'2026-12-29 17:38:49.076593','root@<HOST>','cli','backfill create','report','backfill 7: 2026-01-01T00:00:00+00:00 to 2026-01-05T00:00:00+00:00, as part of a cascade',NULL,NULL);
INSERT INTO "audit" VALUES(29,'2026-12-29 17:38:49.800282','root@<HOST>','cli','backfill create','ranges_in_flight','backfill 10: 2026-01-01T00:00:00+00:00 to 2026-01-07T00:00:00+00:00, reprocessing none',NULL,NULL);
INSERT INTO "audit" VALUES(30,'2026-12-29 17:38:50.479563','root@<HOST>','cli','dags trigger','sensing','manual__2026-01-01T00:00:00+00:00',NULL,NULL);
INSERT INTO "audit" VALUES(31,'2026-12-29 17:38:51.892398','root@<HOST>','cli','tasks clear','steered','cleared in manual__2026-01-01T00:00:00+00:00',NULL,NULL);
INSERT INTO "audit" VALUES(32,'2026-12-29 17:38:52.439078','root@<HOST>','cli','tasks mark','steered','marked_success as success in manual__2026-01-01T00:00:00+00:00',NULL,NULL);
INSERT INTO "audit" VALUES(33,'2026-12-29 17:38:53.017212','root@<HOST>','cli','tasks mark','steered','marked_failed as failed in manual__2026-01-01T00:00:00+00:00',NULL,NULL);
INSERT INTO "audit" VALUES(34,'2026-12-29 17:38:53.610404','root@<HOST>','cli','backfill cancel','killed','backfill 3: stopping its tasks',NULL,NULL);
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
	created_at DATETIME NOT NULL, 
	ended_at DATETIME, blocker JSON, group_id INTEGER, "cascade" BOOLEAN DEFAULT 0 NOT NULL, fill_upstream BOOLEAN DEFAULT 0 NOT NULL, windows_per_run INTEGER DEFAULT '1' NOT NULL, mark_success BOOLEAN DEFAULT 0 NOT NULL, note TEXT, max_rate TEXT, 
	CONSTRAINT pk_backfill PRIMARY KEY (id), 
	CONSTRAINT fk_backfill_dag_id FOREIGN KEY(dag_id) REFERENCES dag (dag_id)
);
INSERT INTO "backfill" VALUES(1,'brittle','paused','2026-01-01 00:00:00.000000','2026-01-03 00:00:00.000000','{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}','2026-01-01 00:00:00.000000','2026-01-03 00:00:00.000000',3,'none',0,1,0,0,NULL,NULL,1,1,NULL,NULL,'2026-01-01 00:00:00.000000',0,'2026-12-29 17:38:31.083925',NULL,'{"type": "TooManyFailures", "limit": 1}',NULL,0,0,1,0,NULL,NULL);
INSERT INTO "backfill" VALUES(2,'half_done','running','2026-01-01 00:00:00.000000','2026-01-06 00:00:00.000000','{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}','2026-01-01 00:00:00.000000','2026-01-06 00:00:00.000000',6,'none',0,2,0,0,NULL,'{"table": "orders"}',NULL,0,NULL,NULL,'2026-01-04 00:00:00.000000',0,'2026-12-29 17:38:35.988926',NULL,NULL,NULL,0,0,1,0,NULL,NULL);
INSERT INTO "backfill" VALUES(3,'killed','cancelled','2026-01-01 00:00:00.000000','2026-01-03 00:00:00.000000','{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}','2026-01-01 00:00:00.000000','2026-01-03 00:00:00.000000',3,'none',0,1,0,0,NULL,NULL,NULL,0,NULL,NULL,'2026-01-01 00:00:00.000000',0,'2026-12-29 17:38:36.495763','2026-12-29 17:38:53.611404',NULL,NULL,0,0,1,0,NULL,NULL);
INSERT INTO "backfill" VALUES(4,'ranged','success','2026-01-01 00:00:00.000000','2026-01-08 00:00:00.000000','{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}','2026-01-01 00:00:00.000000','2026-01-08 00:00:00.000000',8,'none',0,10,1,0,NULL,NULL,NULL,0,NULL,NULL,'2026-01-08 00:00:00.000000',0,'2026-12-29 17:38:38.278721','2026-12-29 17:38:38.366547',NULL,NULL,0,0,3,0,NULL,NULL);
INSERT INTO "backfill" VALUES(5,'loaded','success','2026-01-01 00:00:00.000000','2026-01-05 00:00:00.000000','{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}','2026-01-01 00:00:00.000000','2026-01-05 00:00:00.000000',5,'none',0,10,1,0,NULL,NULL,NULL,0,NULL,NULL,'2026-01-05 00:00:00.000000',0,'2026-12-29 17:38:38.787808','2026-12-29 17:38:38.800079',NULL,NULL,0,0,1,1,'from-the-dump',NULL);
INSERT INTO "backfill" VALUES(6,'partly','success','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000',2,'none',0,10,1,0,'["first"]',NULL,NULL,0,NULL,NULL,'2026-01-02 00:00:00.000000',0,'2026-12-29 17:38:39.279310','2026-12-29 17:38:39.311332',NULL,NULL,0,0,1,0,NULL,NULL);
INSERT INTO "backfill" VALUES(7,'source','running','2026-01-01 00:00:00.000000','2026-01-05 00:00:00.000000','{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}','2026-01-01 00:00:00.000000','2026-01-05 00:00:00.000000',5,'completed',0,1,0,0,NULL,'{"hold": true}',NULL,1,NULL,NULL,'2026-01-05 00:00:00.000000',1,'2026-12-29 17:38:49.043946',NULL,NULL,7,1,0,1,0,NULL,NULL);
INSERT INTO "backfill" VALUES(8,'mart','running','2026-01-01 00:00:00.000000','2026-01-05 00:00:00.000000','{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}','2026-01-01 00:00:00.000000','2026-01-05 00:00:00.000000',5,'stale',0,1,1,0,NULL,NULL,NULL,0,NULL,NULL,'2026-01-05 00:00:00.000000',0,'2026-12-29 17:38:49.043946',NULL,'{"type": "PointWaits", "logical_date": "2026-01-03T00:00:00Z", "lacks": [{"dag_id": "source", "state": "in flight", "first": "2026-01-03T00:00:00Z", "last": "2026-01-03T00:00:00Z", "count": 1, "backfill_id": 7}]}',7,1,0,1,0,NULL,NULL);
INSERT INTO "backfill" VALUES(9,'report','running','2026-01-01 00:00:00.000000','2026-01-05 00:00:00.000000','{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}','2026-01-01 00:00:00.000000','2026-01-05 00:00:00.000000',5,'stale',0,1,1,0,NULL,NULL,NULL,0,NULL,NULL,'2026-01-05 00:00:00.000000',0,'2026-12-29 17:38:49.043946',NULL,'{"type": "PointWaits", "logical_date": "2026-01-03T00:00:00Z", "lacks": [{"dag_id": "mart", "state": "to be run", "first": "2026-01-03T00:00:00Z", "last": "2026-01-03T00:00:00Z", "count": 1, "backfill_id": 7}]}',7,1,0,1,0,NULL,NULL);
INSERT INTO "backfill" VALUES(10,'ranges_in_flight','running','2026-01-01 00:00:00.000000','2026-01-07 00:00:00.000000','{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}','2026-01-01 00:00:00.000000','2026-01-07 00:00:00.000000',7,'none',0,1,0,0,NULL,'{"hold": true}',NULL,0,NULL,NULL,'2026-01-04 00:00:00.000000',0,'2026-12-29 17:38:49.784360',NULL,NULL,NULL,0,0,2,0,NULL,NULL);
CREATE TABLE backfill_point (
	backfill_id INTEGER NOT NULL, 
	logical_date DATETIME NOT NULL, 
	outcome TEXT NOT NULL, 
	run_id TEXT, 
	state TEXT, awaits DATETIME, windows INTEGER DEFAULT '1' NOT NULL, 
	CONSTRAINT pk_backfill_point PRIMARY KEY (backfill_id, logical_date), 
	CONSTRAINT fk_backfill_point_backfill_id FOREIGN KEY(backfill_id) REFERENCES backfill (id)
);
INSERT INTO "backfill_point" VALUES(1,'2026-01-01 00:00:00.000000','created','backfill__2026-01-01T00:00:00+00:00','failed',NULL,1);
INSERT INTO "backfill_point" VALUES(2,'2026-01-01 00:00:00.000000','created','backfill__2026-01-01T00:00:00+00:00','success',NULL,1);
INSERT INTO "backfill_point" VALUES(2,'2026-01-02 00:00:00.000000','created','backfill__2026-01-02T00:00:00+00:00','success',NULL,1);
INSERT INTO "backfill_point" VALUES(2,'2026-01-03 00:00:00.000000','created','backfill__2026-01-03T00:00:00+00:00','running',NULL,1);
INSERT INTO "backfill_point" VALUES(2,'2026-01-04 00:00:00.000000','created','backfill__2026-01-04T00:00:00+00:00','running',NULL,1);
INSERT INTO "backfill_point" VALUES(3,'2026-01-01 00:00:00.000000','created','backfill__2026-01-01T00:00:00+00:00','running',NULL,1);
INSERT INTO "backfill_point" VALUES(4,'2026-01-01 00:00:00.000000','created','backfill__2026-01-01T00:00:00+00:00__3_windows','success',NULL,1);
INSERT INTO "backfill_point" VALUES(4,'2026-01-02 00:00:00.000000','created','backfill__2026-01-01T00:00:00+00:00__3_windows','success',NULL,1);
INSERT INTO "backfill_point" VALUES(4,'2026-01-03 00:00:00.000000','created','backfill__2026-01-01T00:00:00+00:00__3_windows','success',NULL,1);
INSERT INTO "backfill_point" VALUES(4,'2026-01-04 00:00:00.000000','created','backfill__2026-01-04T00:00:00+00:00__3_windows','success',NULL,1);
INSERT INTO "backfill_point" VALUES(4,'2026-01-05 00:00:00.000000','created','backfill__2026-01-04T00:00:00+00:00__3_windows','success',NULL,1);
INSERT INTO "backfill_point" VALUES(4,'2026-01-06 00:00:00.000000','created','backfill__2026-01-04T00:00:00+00:00__3_windows','success',NULL,1);
INSERT INTO "backfill_point" VALUES(4,'2026-01-07 00:00:00.000000','created','backfill__2026-01-07T00:00:00+00:00__2_windows','success',NULL,1);
INSERT INTO "backfill_point" VALUES(4,'2026-01-08 00:00:00.000000','created','backfill__2026-01-07T00:00:00+00:00__2_windows','success',NULL,1);
INSERT INTO "backfill_point" VALUES(5,'2026-01-01 00:00:00.000000','marked','marked__2026-01-01T00:00:00+00:00__5_windows','success',NULL,5);
INSERT INTO "backfill_point" VALUES(6,'2026-01-01 00:00:00.000000','created','backfill__2026-01-01T00:00:00+00:00','partial',NULL,1);
INSERT INTO "backfill_point" VALUES(6,'2026-01-02 00:00:00.000000','created','backfill__2026-01-02T00:00:00+00:00','partial',NULL,1);
INSERT INTO "backfill_point" VALUES(7,'2026-01-04 00:00:00.000000','not reached',NULL,NULL,NULL,1);
INSERT INTO "backfill_point" VALUES(7,'2026-01-05 00:00:00.000000','not reached',NULL,NULL,NULL,1);
INSERT INTO "backfill_point" VALUES(7,'2026-01-01 00:00:00.000000','rerun','scheduled__2026-01-01T00:00:00+00:00','failed',NULL,1);
INSERT INTO "backfill_point" VALUES(8,'2026-01-03 00:00:00.000000','waiting',NULL,NULL,'2026-01-03 00:00:00.000000',1);
INSERT INTO "backfill_point" VALUES(8,'2026-01-04 00:00:00.000000','waiting',NULL,NULL,'2026-01-04 00:00:00.000000',1);
INSERT INTO "backfill_point" VALUES(8,'2026-01-05 00:00:00.000000','waiting',NULL,NULL,'2026-01-05 00:00:00.000000',1);
INSERT INTO "backfill_point" VALUES(9,'2026-01-03 00:00:00.000000','waiting',NULL,NULL,'2026-01-03 00:00:00.000000',1);
INSERT INTO "backfill_point" VALUES(9,'2026-01-04 00:00:00.000000','waiting',NULL,NULL,'2026-01-04 00:00:00.000000',1);
INSERT INTO "backfill_point" VALUES(9,'2026-01-05 00:00:00.000000','waiting',NULL,NULL,'2026-01-05 00:00:00.000000',1);
INSERT INTO "backfill_point" VALUES(7,'2026-01-02 00:00:00.000000','rerun','scheduled__2026-01-02T00:00:00+00:00','success',NULL,1);
INSERT INTO "backfill_point" VALUES(8,'2026-01-01 00:00:00.000000','blocked',NULL,NULL,NULL,1);
INSERT INTO "backfill_point" VALUES(9,'2026-01-01 00:00:00.000000','blocked',NULL,NULL,NULL,1);
INSERT INTO "backfill_point" VALUES(7,'2026-01-03 00:00:00.000000','rerun','scheduled__2026-01-03T00:00:00+00:00','running',NULL,1);
INSERT INTO "backfill_point" VALUES(8,'2026-01-02 00:00:00.000000','rerun','scheduled__2026-01-02T00:00:00+00:00','success',NULL,1);
INSERT INTO "backfill_point" VALUES(9,'2026-01-02 00:00:00.000000','rerun','scheduled__2026-01-02T00:00:00+00:00','success',NULL,1);
INSERT INTO "backfill_point" VALUES(10,'2026-01-01 00:00:00.000000','created','backfill__2026-01-01T00:00:00+00:00__2_windows','success',NULL,1);
INSERT INTO "backfill_point" VALUES(10,'2026-01-02 00:00:00.000000','created','backfill__2026-01-01T00:00:00+00:00__2_windows','success',NULL,1);
INSERT INTO "backfill_point" VALUES(10,'2026-01-03 00:00:00.000000','created','backfill__2026-01-03T00:00:00+00:00__2_windows','running',NULL,1);
INSERT INTO "backfill_point" VALUES(10,'2026-01-04 00:00:00.000000','created','backfill__2026-01-03T00:00:00+00:00__2_windows','running',NULL,1);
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
INSERT INTO "callback" VALUES(1,'called_back',NULL,'{"token": "", "path": "in_flight.py", "dag_id": "called_back", "task_id": "", "timeout": 300, "run_id": "manual__2026-01-01T00:00:00+00:00", "run_type": "manual", "conf": {}, "logical_date": "2026-01-01T00:00:00+00:00", "data_interval_start": "2026-01-01T00:00:00+00:00", "data_interval_end": "2026-01-01T00:00:00+00:00", "run_after": "2026-12-29T17:38:37.475560+00:00", "run_start_date": "2026-12-29T17:38:37.483604+00:00", "event": "failure", "reason": "t: the command exited with status 1"}','2026-12-29 17:38:37.531897','<BOOT>.77353867-ce85-8d4dd195515b9050','<HOST>:<HOME>');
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
INSERT INTO "control" VALUES(126,'<HOST>',21504,24,6,'local','2026-12-29 17:38:35.506014','2026-12-29 17:38:50.481781');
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
	revision BIGINT NOT NULL, settles_at DATETIME, deadline_cursor DATETIME, 
	CONSTRAINT pk_dag PRIMARY KEY (dag_id), 
	CONSTRAINT fk_dag_spec_id FOREIGN KEY(spec_id) REFERENCES dag_spec (id)
);
INSERT INTO "dag" VALUES('history','history.py','d0638e215ea6068450aa10c6e198d222',0,'f1c9caf06db275805b7f4f51bf97201cc7a1b2787f481fbbb0984db704e2b5fe','ok',NULL,0,'2026-01-03 00:00:00.000000',NULL,86401,6,NULL,NULL);
INSERT INTO "dag" VALUES('half_done','in_flight.py','e5ebec1b6d6d66aa2a5e6712a06bdb56',1,'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b','ok',NULL,0,NULL,NULL,86401,27,NULL,NULL);
INSERT INTO "dag" VALUES('brittle','in_flight.py','b048d5a50a43fecaa59ee2a05891d105',1,'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b','ok',NULL,0,NULL,NULL,86401,7,NULL,NULL);
INSERT INTO "dag" VALUES('killed','in_flight.py','f6d0db3fb2fab9b28240a02553518bf6',1,'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b','ok',NULL,0,NULL,NULL,86401,126,NULL,NULL);
INSERT INTO "dag" VALUES('steered','in_flight.py','442fb8b1d55365574923bf8ca2b73b67',1,'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b','ok',NULL,0,NULL,NULL,1,125,NULL,NULL);
INSERT INTO "dag" VALUES('called_back','in_flight.py','e804e56ef24a9dd188406e666f9391f2',1,'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b','ok',NULL,0,NULL,NULL,1,36,NULL,NULL);
INSERT INTO "dag" VALUES('remote','in_flight.py','87f1d0858314d4c13160c1ef1dc23ed6',1,'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b','ok',NULL,0,NULL,NULL,0,5,NULL,NULL);
INSERT INTO "dag" VALUES('source','restated.py','928f95bcaf629017ca0c1ab8e4282cc3',0,'2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2','ok',NULL,0,'2026-01-06 00:00:00.000000',NULL,86401,103,NULL,NULL);
INSERT INTO "dag" VALUES('mart','restated.py','1a5b05285839be5a3613016cfc3c4e8e',0,'2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2','ok',NULL,0,'2026-01-06 00:00:00.000000',NULL,86401,103,NULL,NULL);
INSERT INTO "dag" VALUES('report','restated.py','47d4cb1be94146338cef16f82110f10e',0,'2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2','ok',NULL,0,'2026-01-06 00:00:00.000000',NULL,86401,103,NULL,NULL);
INSERT INTO "dag" VALUES('ranged','restated.py','3cc94fb22c324037986b89a849ff1afe',1,'2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2','ok',NULL,0,NULL,NULL,86401,96,NULL,NULL);
INSERT INTO "dag" VALUES('ranges_in_flight','restated.py','f9be5d7295baf60c482517e4eaa74485',1,'2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2','ok',NULL,0,NULL,NULL,86401,116,NULL,NULL);
INSERT INTO "dag" VALUES('loaded','restated.py','214f37cd0ed74917e740a7a645f56a21',1,'2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2','ok',NULL,0,NULL,NULL,86401,99,NULL,NULL);
INSERT INTO "dag" VALUES('left_stale','restated.py','22eca8cb4177edea737fbbb28befa818',0,'2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2','ok',NULL,0,'2026-01-06 00:00:00.000000',NULL,86401,72,NULL,NULL);
INSERT INTO "dag" VALUES('partly','restated.py','c9c4ec6f923b4772987bb47c20e8c713',1,'2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2','ok',NULL,0,NULL,NULL,86401,48,NULL,NULL);
INSERT INTO "dag" VALUES('awaiting','restated.py','f558966bd57dc1e8bbff062b1a4e946a',0,'2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2','ok',NULL,0,'2026-01-07 00:00:00.000000',NULL,86401,85,NULL,NULL);
INSERT INTO "dag" VALUES('sensing','restated.py','20fdc197454ec8e16a4fa13934d1f0bb',1,'2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2','ok',NULL,0,NULL,NULL,1,119,NULL,NULL);
INSERT INTO "dag" VALUES('producer','restated.py','87603fd73139e9528fbbdc4e049e5795',1,'2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2','ok',NULL,0,NULL,NULL,1,92,NULL,NULL);
INSERT INTO "dag" VALUES('rates','restated.py','a6ed52b3c317e07bbc4028c222004483',1,'2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2','ok',NULL,0,NULL,NULL,0,5,NULL,NULL);
INSERT INTO "dag" VALUES('on_orders','restated.py','dc80cb9b191768b342aff727ea262195',0,'2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2','ok',NULL,0,NULL,NULL,1,94,NULL,NULL);
INSERT INTO "dag" VALUES('on_both','restated.py','db628e9198f0acb6fd02cd3105df8861',0,'2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2','ok',NULL,0,NULL,NULL,0,94,NULL,NULL);
INSERT INTO "dag" VALUES('late','restated.py','df3617180b5b4b371dca629288cf4414',0,'2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2','ok',NULL,0,'2026-01-02 00:00:00.000000',NULL,86401,81,NULL,NULL);
CREATE TABLE dag_file (
	path TEXT NOT NULL, 
	fingerprints JSON NOT NULL, 
	error TEXT, 
	findings JSON NOT NULL, wanted_ids JSON DEFAULT '[]' NOT NULL, error_since DATETIME, 
	CONSTRAINT pk_dag_file PRIMARY KEY (path)
);
INSERT INTO "dag_file" VALUES('broken.py','{"<HOME>/dags/broken.py": "<FINGERPRINT broken.py>", "<HOME>/.minisched/retry-imports": "", "settings": "None:False"}','broken.py:3: schedule ''every now and then'' is neither a preset nor five cron fields (minute hour day month weekday).','[]','[]','2026-12-29 17:38:30.501511');
INSERT INTO "dag_file" VALUES('history.py','{"<HOME>/dags/history.py": "<FINGERPRINT history.py>", "settings": "None:False"}',NULL,'[]','[]',NULL);
INSERT INTO "dag_file" VALUES('in_flight.py','{"<HOME>/dags/in_flight.py": "<FINGERPRINT in_flight.py>", "settings": "None:False"}',NULL,'[]','[]',NULL);
INSERT INTO "dag_file" VALUES('restated.py','{"<HOME>/dags/restated.py": "<FINGERPRINT restated.py>", "settings": "None:False"}',NULL,'[]','[]',NULL);
CREATE TABLE dag_spec (
	id TEXT NOT NULL, 
	body JSON NOT NULL, 
	CONSTRAINT pk_dag_spec PRIMARY KEY (id)
);
INSERT INTO "dag_spec" VALUES('d0638e215ea6068450aa10c6e198d222','{"dag_id": "history", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "push", "operator": "PythonOperator"}, {"task_id": "choose", "operator": "BranchPythonOperator", "skips": "next"}, {"task_id": "flaky", "retries": 1, "retry_delay": 0.0, "operator": "BashOperator"}, {"task_id": "double", "upstream": ["push"], "operator": "PythonOperator", "pool": "warehouse", "mapped": "double", "maps_over": ["push"]}, {"task_id": "chosen", "upstream": ["choose"], "empty": true, "operator": "EmptyOperator"}, {"task_id": "passed_over", "upstream": ["choose"], "empty": true, "operator": "EmptyOperator"}, {"task_id": "show", "upstream": ["double"], "operator": "PythonOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-02T00:00:00+00:00", "catchup": true, "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('e5ebec1b6d6d66aa2a5e6712a06bdb56','{"dag_id": "half_done", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "extract", "retries": 1, "retry_delay": 0.0, "operator": "BashOperator"}, {"task_id": "load", "upstream": ["extract"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-06T00:00:00+00:00", "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('b048d5a50a43fecaa59ee2a05891d105','{"dag_id": "brittle", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-06T00:00:00+00:00", "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('f6d0db3fb2fab9b28240a02553518bf6','{"dag_id": "killed", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "retries": 1, "retry_delay": 0.0, "operator": "BashOperator"}, {"task_id": "after", "upstream": ["t"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-06T00:00:00+00:00", "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('442fb8b1d55365574923bf8ca2b73b67','{"dag_id": "steered", "schedule": {}, "tasks": [{"task_id": "cleared", "operator": "BashOperator"}, {"task_id": "marked_success", "operator": "BashOperator"}, {"task_id": "marked_failed", "retries": 1, "retry_delay": 0.0, "operator": "BashOperator"}, {"task_id": "after", "upstream": ["marked_success"], "operator": "BashOperator"}], "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('e804e56ef24a9dd188406e666f9391f2','{"dag_id": "called_back", "schedule": {}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "callbacks": ["failure"], "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('87f1d0858314d4c13160c1ef1dc23ed6','{"dag_id": "remote", "schedule": {}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('928f95bcaf629017ca0c1ab8e4282cc3','{"dag_id": "source", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-05T00:00:00+00:00", "catchup": true, "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('1a5b05285839be5a3613016cfc3c4e8e','{"dag_id": "mart", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "build", "operator": "BashOperator"}, {"task_id": "check", "upstream": ["build"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-05T00:00:00+00:00", "catchup": true, "edges": [{"upstream": "source", "downstream": "mart"}], "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('47d4cb1be94146338cef16f82110f10e','{"dag_id": "report", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "wait", "operator": "ExternalTaskSensor"}, {"task_id": "t", "upstream": ["wait"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-05T00:00:00+00:00", "catchup": true, "edges": [{"upstream": "mart", "downstream": "report", "kind": "sensor", "task_id": "wait", "needs_success": true}], "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('3cc94fb22c324037986b89a849ff1afe','{"dag_id": "ranged", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "load", "operator": "BashOperator"}, {"task_id": "check", "upstream": ["load"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-09T00:00:00+00:00", "catchup": true, "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"], "max_windows_per_run": 3}');
INSERT INTO "dag_spec" VALUES('f9be5d7295baf60c482517e4eaa74485','{"dag_id": "ranges_in_flight", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-07T00:00:00+00:00", "catchup": true, "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"], "max_windows_per_run": 2}');
INSERT INTO "dag_spec" VALUES('214f37cd0ed74917e740a7a645f56a21','{"dag_id": "loaded", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-05T00:00:00+00:00", "catchup": true, "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('22eca8cb4177edea737fbbb28befa818','{"dag_id": "left_stale", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-05T00:00:00+00:00", "catchup": true, "edges": [{"upstream": "loaded", "downstream": "left_stale"}], "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('c9c4ec6f923b4772987bb47c20e8c713','{"dag_id": "partly", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "first", "operator": "BashOperator"}, {"task_id": "second", "upstream": ["first"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-02T00:00:00+00:00", "catchup": true, "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('f558966bd57dc1e8bbff062b1a4e946a','{"dag_id": "awaiting", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-06T00:00:00+00:00", "catchup": true, "edges": [{"upstream": "half_done", "downstream": "awaiting"}], "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('20fdc197454ec8e16a4fa13934d1f0bb','{"dag_id": "sensing", "schedule": {}, "tasks": [{"task_id": "between_pokes", "operator": "ExternalTaskSensor"}, {"task_id": "poking", "retries": 1, "retry_delay": 0.0, "operator": "ExternalTaskSensor"}], "edges": [{"upstream": "half_done", "downstream": "sensing", "kind": "sensor", "task_id": "between_pokes", "delta": -432000.0, "needs_success": true}, {"upstream": "half_done", "downstream": "sensing", "kind": "sensor", "task_id": "poking", "delta": -345600.0, "needs_success": true}], "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('87603fd73139e9528fbbdc4e049e5795','{"dag_id": "producer", "schedule": {}, "tasks": [{"task_id": "export", "operator": "PythonOperator", "outlets": [{"name": "s3://lake/orders", "uri": "s3://lake/orders"}]}], "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('a6ed52b3c317e07bbc4028c222004483','{"dag_id": "rates", "schedule": {}, "tasks": [{"task_id": "t", "operator": "BashOperator", "outlets": [{"name": "rates", "uri": "rates"}]}], "owners": ["airflow"]}');
INSERT INTO "dag_spec" VALUES('dc80cb9b191768b342aff727ea262195','{"dag_id": "on_orders", "schedule": {"label": "s3://lake/orders"}, "tasks": [{"task_id": "show", "operator": "PythonOperator"}], "owners": ["airflow"], "asset_condition": {"needs": "all", "assets": [{"name": "s3://lake/orders", "uri": "s3://lake/orders"}]}}');
INSERT INTO "dag_spec" VALUES('db628e9198f0acb6fd02cd3105df8861','{"dag_id": "on_both", "schedule": {"label": "s3://lake/orders & rates"}, "tasks": [{"task_id": "show", "operator": "PythonOperator"}], "owners": ["airflow"], "asset_condition": {"needs": "all", "assets": [{"name": "s3://lake/orders", "uri": "s3://lake/orders"}, {"name": "rates", "uri": "rates"}]}}');
INSERT INTO "dag_spec" VALUES('df3617180b5b4b371dca629288cf4414','{"dag_id": "late", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-01T00:00:00+00:00", "catchup": true, "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"], "deadlines": [{"seconds": 3600.0}]}');
CREATE TABLE deadline (
	dag_id TEXT NOT NULL, 
	logical_date DATETIME NOT NULL, 
	position INTEGER NOT NULL, 
	due DATETIME NOT NULL, 
	missed BOOLEAN NOT NULL, 
	CONSTRAINT pk_deadline PRIMARY KEY (dag_id, logical_date, position), 
	CONSTRAINT fk_deadline_dag_id FOREIGN KEY(dag_id) REFERENCES dag (dag_id)
);
INSERT INTO "deadline" VALUES('late','2026-01-01 00:00:00.000000',0,'2026-01-02 01:00:00.000000',1);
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
INSERT INTO "minisched_version" VALUES('0005');
CREATE TABLE pool (
	name TEXT NOT NULL, 
	slots INTEGER NOT NULL, 
	description TEXT, 
	CONSTRAINT pk_pool PRIMARY KEY (name)
);
INSERT INTO "pool" VALUES('warehouse',2,'Two at a time');
CREATE TABLE "run" (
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
	stopping BOOLEAN DEFAULT 0 NOT NULL, 
	awaits DATETIME, 
	windows INTEGER DEFAULT '1' NOT NULL, 
	last_date DATETIME NOT NULL, 
	CONSTRAINT pk_run PRIMARY KEY (id), 
	CONSTRAINT fk_run_spec_id FOREIGN KEY(spec_id) REFERENCES dag_spec (id), 
	CONSTRAINT fk_run_paced_by FOREIGN KEY(paced_by) REFERENCES backfill (id), 
	CONSTRAINT uq_run_dag_id_run_id UNIQUE (dag_id, run_id), 
	CONSTRAINT fk_run_dag_id FOREIGN KEY(dag_id) REFERENCES dag (dag_id), 
	CONSTRAINT fk_run_backfill_id FOREIGN KEY(backfill_id) REFERENCES backfill (id)
);
INSERT INTO "run" VALUES(1,'brittle','backfill__2026-01-01T00:00:00+00:00','backfill','failed','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000',1,'{}','b048d5a50a43fecaa59ee2a05891d105',NULL,1,1,0,0,'2026-12-29 17:38:31.732224','2026-12-29 17:38:32.187966','t: the command exited with status 1',0,NULL,1,'2026-01-01 00:00:00.000000');
INSERT INTO "run" VALUES(2,'history','scheduled__2026-01-01T00:00:00+00:00','scheduled','success','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000',1,'{}','d0638e215ea6068450aa10c6e198d222',NULL,NULL,NULL,0,0,'2026-12-29 17:38:31.732224','2026-12-29 17:38:32.327200',NULL,0,NULL,1,'2026-01-01 00:00:00.000000');
INSERT INTO "run" VALUES(3,'history','scheduled__2026-01-02T00:00:00+00:00','scheduled','failed','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000',1,'{}','d0638e215ea6068450aa10c6e198d222',NULL,NULL,NULL,0,0,'2026-12-29 17:38:31.732224','2026-12-29 17:38:32.349741','flaky: the command exited with status 1',0,NULL,1,'2026-01-02 00:00:00.000000');
INSERT INTO "run" VALUES(4,'half_done','backfill__2026-01-01T00:00:00+00:00','backfill','success','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000',1,'{"table": "orders"}','e5ebec1b6d6d66aa2a5e6712a06bdb56',NULL,2,2,0,0,'2026-12-29 17:38:36.001020','2026-12-29 17:38:36.077060',NULL,0,NULL,1,'2026-01-01 00:00:00.000000');
INSERT INTO "run" VALUES(5,'half_done','backfill__2026-01-02T00:00:00+00:00','backfill','success','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000',1,'{"table": "orders"}','e5ebec1b6d6d66aa2a5e6712a06bdb56',NULL,2,2,0,0,'2026-12-29 17:38:36.001020','2026-12-29 17:38:36.085475',NULL,0,NULL,1,'2026-01-02 00:00:00.000000');
INSERT INTO "run" VALUES(6,'half_done','backfill__2026-01-03T00:00:00+00:00','backfill','running','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000',1,'{"table": "orders"}','e5ebec1b6d6d66aa2a5e6712a06bdb56',NULL,2,2,0,0,'2026-12-29 17:38:36.077060',NULL,NULL,0,NULL,1,'2026-01-03 00:00:00.000000');
INSERT INTO "run" VALUES(7,'half_done','backfill__2026-01-04T00:00:00+00:00','backfill','running','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000','2026-01-05 00:00:00.000000',1,'{"table": "orders"}','e5ebec1b6d6d66aa2a5e6712a06bdb56',NULL,2,2,0,0,'2026-12-29 17:38:36.085475',NULL,NULL,0,NULL,1,'2026-01-04 00:00:00.000000');
INSERT INTO "run" VALUES(8,'killed','backfill__2026-01-01T00:00:00+00:00','backfill','running','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000',1,'{}','f6d0db3fb2fab9b28240a02553518bf6',NULL,3,3,0,0,'2026-12-29 17:38:36.510031',NULL,'killed: backfill 3 was cancelled, and its tasks stopped',1,NULL,1,'2026-01-01 00:00:00.000000');
INSERT INTO "run" VALUES(9,'steered','manual__2026-01-01T00:00:00+00:00','manual','running','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-12-29 17:38:36.987068',0,'{}','442fb8b1d55365574923bf8ca2b73b67',NULL,NULL,NULL,0,1,'2026-12-29 17:38:36.994150',NULL,NULL,0,NULL,1,'2026-01-01 00:00:00.000000');
INSERT INTO "run" VALUES(10,'called_back','manual__2026-01-01T00:00:00+00:00','manual','failed','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-12-29 17:38:37.475560',0,'{}','e804e56ef24a9dd188406e666f9391f2',NULL,NULL,NULL,0,0,'2026-12-29 17:38:37.483604','2026-12-29 17:38:37.531897','t: the command exited with status 1',0,NULL,1,'2026-01-01 00:00:00.000000');
INSERT INTO "run" VALUES(11,'ranged','backfill__2026-01-01T00:00:00+00:00__3_windows','backfill','success','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000',1,'{}','3cc94fb22c324037986b89a849ff1afe',NULL,4,4,0,0,'2026-12-29 17:38:38.292452','2026-12-29 17:38:38.356465',NULL,0,NULL,3,'2026-01-03 00:00:00.000000');
INSERT INTO "run" VALUES(12,'ranged','backfill__2026-01-04T00:00:00+00:00__3_windows','backfill','success','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-07 00:00:00.000000','2026-01-07 00:00:00.000000',1,'{}','3cc94fb22c324037986b89a849ff1afe',NULL,4,4,0,0,'2026-12-29 17:38:38.292452','2026-12-29 17:38:38.361760',NULL,0,NULL,3,'2026-01-06 00:00:00.000000');
INSERT INTO "run" VALUES(13,'ranged','backfill__2026-01-07T00:00:00+00:00__2_windows','backfill','success','2026-01-07 00:00:00.000000','2026-01-07 00:00:00.000000','2026-01-09 00:00:00.000000','2026-01-09 00:00:00.000000',1,'{}','3cc94fb22c324037986b89a849ff1afe',NULL,4,4,0,0,'2026-12-29 17:38:38.292452','2026-12-29 17:38:38.366547',NULL,0,NULL,2,'2026-01-08 00:00:00.000000');
INSERT INTO "run" VALUES(14,'loaded','marked__2026-01-01T00:00:00+00:00__5_windows','marked','success','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-06 00:00:00.000000','2026-01-06 00:00:00.000000',1,'{}',NULL,NULL,5,NULL,0,1,'2026-12-29 17:38:38.800079','2026-12-29 17:38:38.800079','marked as done, not run: from-the-dump',0,NULL,5,'2026-01-05 00:00:00.000000');
INSERT INTO "run" VALUES(15,'partly','backfill__2026-01-01T00:00:00+00:00','backfill','partial','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000',1,'{}','c9c4ec6f923b4772987bb47c20e8c713','["first"]',6,6,0,0,'2026-12-29 17:38:39.291381','2026-12-29 17:38:39.309051',NULL,0,NULL,1,'2026-01-01 00:00:00.000000');
INSERT INTO "run" VALUES(16,'partly','backfill__2026-01-02T00:00:00+00:00','backfill','partial','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000',1,'{}','c9c4ec6f923b4772987bb47c20e8c713','["first"]',6,6,0,0,'2026-12-29 17:38:39.291381','2026-12-29 17:38:39.311332',NULL,0,NULL,1,'2026-01-02 00:00:00.000000');
INSERT INTO "run" VALUES(17,'source','scheduled__2026-01-01T00:00:00+00:00','backfill','failed','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000',1,'{"hold": true}','928f95bcaf629017ca0c1ab8e4282cc3',NULL,7,7,0,1,'2026-12-29 17:38:49.078249','2026-12-29 17:38:49.231286','t: the command exited with status 1',0,NULL,1,'2026-01-01 00:00:00.000000');
INSERT INTO "run" VALUES(18,'source','scheduled__2026-01-02T00:00:00+00:00','backfill','success','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000',1,'{"hold": true}','928f95bcaf629017ca0c1ab8e4282cc3',NULL,7,7,0,1,'2026-12-29 17:38:49.231286','2026-12-29 17:38:49.281997',NULL,0,NULL,1,'2026-01-02 00:00:00.000000');
INSERT INTO "run" VALUES(19,'source','scheduled__2026-01-03T00:00:00+00:00','backfill','running','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000',1,'{"hold": true}','928f95bcaf629017ca0c1ab8e4282cc3',NULL,7,7,0,1,'2026-12-29 17:38:49.281997',NULL,NULL,0,NULL,1,'2026-01-03 00:00:00.000000');
INSERT INTO "run" VALUES(20,'source','scheduled__2026-01-04T00:00:00+00:00','scheduled','success','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000','2026-01-05 00:00:00.000000',1,'{}','928f95bcaf629017ca0c1ab8e4282cc3',NULL,NULL,NULL,0,0,'2026-12-29 17:38:39.810691','2026-12-29 17:38:39.871485',NULL,0,NULL,1,'2026-01-04 00:00:00.000000');
INSERT INTO "run" VALUES(21,'source','scheduled__2026-01-05T00:00:00+00:00','scheduled','success','2026-01-05 00:00:00.000000','2026-01-05 00:00:00.000000','2026-01-06 00:00:00.000000','2026-01-06 00:00:00.000000',1,'{}','928f95bcaf629017ca0c1ab8e4282cc3',NULL,NULL,NULL,0,0,'2026-12-29 17:38:39.810691','2026-12-29 17:38:39.868476',NULL,0,NULL,1,'2026-01-05 00:00:00.000000');
INSERT INTO "run" VALUES(22,'mart','scheduled__2026-01-01T00:00:00+00:00','scheduled','success','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000',1,'{}','1a5b05285839be5a3613016cfc3c4e8e',NULL,NULL,NULL,0,0,'2026-12-29 17:38:40.306242','2026-12-29 17:38:40.352930',NULL,0,NULL,1,'2026-01-01 00:00:00.000000');
INSERT INTO "run" VALUES(23,'mart','scheduled__2026-01-02T00:00:00+00:00','backfill','success','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000',1,'{}','1a5b05285839be5a3613016cfc3c4e8e',NULL,7,8,0,1,'2026-12-29 17:38:49.311784','2026-12-29 17:38:49.367597',NULL,0,NULL,1,'2026-01-02 00:00:00.000000');
INSERT INTO "run" VALUES(24,'mart','scheduled__2026-01-03T00:00:00+00:00','scheduled','success','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000',1,'{}','1a5b05285839be5a3613016cfc3c4e8e',NULL,NULL,NULL,0,0,'2026-12-29 17:38:40.306242','2026-12-29 17:38:40.352930',NULL,0,NULL,1,'2026-01-03 00:00:00.000000');
INSERT INTO "run" VALUES(25,'mart','scheduled__2026-01-04T00:00:00+00:00','scheduled','success','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000','2026-01-05 00:00:00.000000',1,'{}','1a5b05285839be5a3613016cfc3c4e8e',NULL,NULL,NULL,0,0,'2026-12-29 17:38:40.306242','2026-12-29 17:38:40.357283',NULL,0,NULL,1,'2026-01-04 00:00:00.000000');
INSERT INTO "run" VALUES(26,'mart','scheduled__2026-01-05T00:00:00+00:00','scheduled','success','2026-01-05 00:00:00.000000','2026-01-05 00:00:00.000000','2026-01-06 00:00:00.000000','2026-01-06 00:00:00.000000',1,'{}','1a5b05285839be5a3613016cfc3c4e8e',NULL,NULL,NULL,0,0,'2026-12-29 17:38:40.306242','2026-12-29 17:38:40.359382',NULL,0,NULL,1,'2026-01-05 00:00:00.000000');
INSERT INTO "run" VALUES(27,'report','scheduled__2026-01-01T00:00:00+00:00','scheduled','success','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000',1,'{}','47d4cb1be94146338cef16f82110f10e',NULL,NULL,NULL,0,0,'2026-12-29 17:38:40.795490','2026-12-29 17:38:42.161555',NULL,0,NULL,1,'2026-01-01 00:00:00.000000');
INSERT INTO "run" VALUES(28,'report','scheduled__2026-01-02T00:00:00+00:00','backfill','success','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000',1,'{}','47d4cb1be94146338cef16f82110f10e',NULL,7,9,0,1,'2026-12-29 17:38:49.383268','2026-12-29 17:38:49.527443',NULL,0,NULL,1,'2026-01-02 00:00:00.000000');
INSERT INTO "run" VALUES(29,'report','scheduled__2026-01-03T00:00:00+00:00','scheduled','success','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000',1,'{}','47d4cb1be94146338cef16f82110f10e',NULL,NULL,NULL,0,0,'2026-12-29 17:38:40.795490','2026-12-29 17:38:42.165353',NULL,0,NULL,1,'2026-01-03 00:00:00.000000');
INSERT INTO "run" VALUES(30,'report','scheduled__2026-01-04T00:00:00+00:00','scheduled','success','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000','2026-01-05 00:00:00.000000',1,'{}','47d4cb1be94146338cef16f82110f10e',NULL,NULL,NULL,0,0,'2026-12-29 17:38:40.795490','2026-12-29 17:38:42.165353',NULL,0,NULL,1,'2026-01-04 00:00:00.000000');
INSERT INTO "run" VALUES(31,'report','scheduled__2026-01-05T00:00:00+00:00','scheduled','success','2026-01-05 00:00:00.000000','2026-01-05 00:00:00.000000','2026-01-06 00:00:00.000000','2026-01-06 00:00:00.000000',1,'{}','47d4cb1be94146338cef16f82110f10e',NULL,NULL,NULL,0,0,'2026-12-29 17:38:40.795490','2026-12-29 17:38:42.165353',NULL,0,NULL,1,'2026-01-05 00:00:00.000000');
INSERT INTO "run" VALUES(32,'left_stale','scheduled__2026-01-01T00:00:00+00:00','scheduled','success','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000',1,'{}','22eca8cb4177edea737fbbb28befa818',NULL,NULL,NULL,0,0,'2026-12-29 17:38:42.090092','2026-12-29 17:38:42.161555',NULL,0,NULL,1,'2026-01-01 00:00:00.000000');
INSERT INTO "run" VALUES(33,'left_stale','scheduled__2026-01-02T00:00:00+00:00','scheduled','success','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000',1,'{}','22eca8cb4177edea737fbbb28befa818',NULL,NULL,NULL,0,0,'2026-12-29 17:38:42.090092','2026-12-29 17:38:42.161555',NULL,0,NULL,1,'2026-01-02 00:00:00.000000');
INSERT INTO "run" VALUES(34,'left_stale','scheduled__2026-01-03T00:00:00+00:00','scheduled','success','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000',1,'{}','22eca8cb4177edea737fbbb28befa818',NULL,NULL,NULL,0,0,'2026-12-29 17:38:42.090092','2026-12-29 17:38:42.161555',NULL,0,NULL,1,'2026-01-03 00:00:00.000000');
INSERT INTO "run" VALUES(35,'left_stale','scheduled__2026-01-04T00:00:00+00:00','scheduled','success','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000','2026-01-05 00:00:00.000000',1,'{}','22eca8cb4177edea737fbbb28befa818',NULL,NULL,NULL,0,0,'2026-12-29 17:38:42.090092','2026-12-29 17:38:42.161555',NULL,0,NULL,1,'2026-01-04 00:00:00.000000');
INSERT INTO "run" VALUES(36,'left_stale','scheduled__2026-01-05T00:00:00+00:00','scheduled','success','2026-01-05 00:00:00.000000','2026-01-05 00:00:00.000000','2026-01-06 00:00:00.000000','2026-01-06 00:00:00.000000',1,'{}','22eca8cb4177edea737fbbb28befa818',NULL,NULL,NULL,0,0,'2026-12-29 17:38:42.090092','2026-12-29 17:38:42.165353',NULL,0,NULL,1,'2026-01-05 00:00:00.000000');
INSERT INTO "run" VALUES(37,'late','scheduled__2026-01-01T00:00:00+00:00','scheduled','failed','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000',1,'{}','df3617180b5b4b371dca629288cf4414',NULL,NULL,NULL,0,0,'2026-12-29 17:38:43.628692','2026-12-29 17:38:43.687543','t: the command exited with status 1',0,NULL,1,'2026-01-01 00:00:00.000000');
INSERT INTO "run" VALUES(38,'awaiting','scheduled__2026-01-01T00:00:00+00:00','scheduled','success','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000',1,'{}','f558966bd57dc1e8bbff062b1a4e946a',NULL,NULL,NULL,0,0,'2026-12-29 17:38:44.171487','2026-12-29 17:38:44.213936',NULL,0,NULL,1,'2026-01-01 00:00:00.000000');
INSERT INTO "run" VALUES(39,'awaiting','scheduled__2026-01-02T00:00:00+00:00','scheduled','success','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000',1,'{}','f558966bd57dc1e8bbff062b1a4e946a',NULL,NULL,NULL,0,0,'2026-12-29 17:38:44.171487','2026-12-29 17:38:44.239615',NULL,0,NULL,1,'2026-01-02 00:00:00.000000');
INSERT INTO "run" VALUES(40,'awaiting','scheduled__2026-01-03T00:00:00+00:00','scheduled','queued','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000',1,'{}',NULL,NULL,NULL,NULL,1,0,NULL,NULL,NULL,0,'2026-01-03 00:00:00.000000',1,'2026-01-03 00:00:00.000000');
INSERT INTO "run" VALUES(41,'awaiting','scheduled__2026-01-04T00:00:00+00:00','scheduled','queued','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000','2026-01-05 00:00:00.000000',1,'{}',NULL,NULL,NULL,NULL,1,0,NULL,NULL,NULL,0,'2026-01-04 00:00:00.000000',1,'2026-01-04 00:00:00.000000');
INSERT INTO "run" VALUES(42,'awaiting','scheduled__2026-01-05T00:00:00+00:00','scheduled','queued','2026-01-05 00:00:00.000000','2026-01-05 00:00:00.000000','2026-01-06 00:00:00.000000','2026-01-06 00:00:00.000000',1,'{}',NULL,NULL,NULL,NULL,1,0,NULL,NULL,NULL,0,'2026-01-05 00:00:00.000000',1,'2026-01-05 00:00:00.000000');
INSERT INTO "run" VALUES(43,'awaiting','scheduled__2026-01-06T00:00:00+00:00','scheduled','queued','2026-01-06 00:00:00.000000','2026-01-06 00:00:00.000000','2026-01-07 00:00:00.000000','2026-01-07 00:00:00.000000',1,'{}',NULL,NULL,NULL,NULL,1,0,NULL,NULL,NULL,0,'2026-01-06 00:00:00.000000',1,'2026-01-06 00:00:00.000000');
INSERT INTO "run" VALUES(44,'producer','manual__2026-01-01T00:00:00+00:00','manual','success','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-12-29 17:38:44.713180',0,'{}','87603fd73139e9528fbbdc4e049e5795',NULL,NULL,NULL,0,0,'2026-12-29 17:38:44.720440','2026-12-29 17:38:44.789767',NULL,0,NULL,1,'2026-01-01 00:00:00.000000');
INSERT INTO "run" VALUES(45,'on_orders','asset_triggered__2026-12-29T17:38:44.789767+00:00','asset_triggered','success','2026-12-29 17:38:44.789767','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-12-29 17:38:44.789767',0,'{}','dc80cb9b191768b342aff727ea262195',NULL,NULL,NULL,0,0,'2026-12-29 17:38:44.789767','2026-12-29 17:38:45.440777',NULL,0,NULL,1,'2026-12-29 17:38:44.789767');
INSERT INTO "run" VALUES(46,'ranged','backfill__2026-01-05T00:00:00+00:00','backfill','success','2026-01-05 00:00:00.000000','2026-01-05 00:00:00.000000','2026-01-06 00:00:00.000000','2026-01-06 00:00:00.000000',1,'{}','3cc94fb22c324037986b89a849ff1afe','["check"]',NULL,NULL,0,1,'2026-12-29 17:38:46.375317','2026-12-29 17:38:46.428553',NULL,0,NULL,1,'2026-01-05 00:00:00.000000');
INSERT INTO "run" VALUES(47,'loaded','backfill__2026-01-02T00:00:00+00:00','backfill','success','2026-01-02 00:00:00.000000','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000',1,'{}','214f37cd0ed74917e740a7a645f56a21',NULL,NULL,NULL,0,1,'2026-12-29 17:38:46.931495','2026-12-29 17:38:46.991207',NULL,0,NULL,1,'2026-01-02 00:00:00.000000');
INSERT INTO "run" VALUES(48,'loaded','backfill__2026-01-03T00:00:00+00:00','backfill','success','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000','2026-01-04 00:00:00.000000',1,'{}','214f37cd0ed74917e740a7a645f56a21',NULL,NULL,NULL,0,1,'2026-12-29 17:38:46.931495','2026-12-29 17:38:47.008061',NULL,0,NULL,1,'2026-01-03 00:00:00.000000');
INSERT INTO "run" VALUES(49,'ranges_in_flight','backfill__2026-01-01T00:00:00+00:00__2_windows','backfill','success','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000',1,'{"hold": true}','f9be5d7295baf60c482517e4eaa74485',NULL,10,10,0,0,'2026-12-29 17:38:49.805929','2026-12-29 17:38:49.835694',NULL,0,NULL,2,'2026-01-02 00:00:00.000000');
INSERT INTO "run" VALUES(50,'ranges_in_flight','backfill__2026-01-03T00:00:00+00:00__2_windows','backfill','running','2026-01-03 00:00:00.000000','2026-01-03 00:00:00.000000','2026-01-05 00:00:00.000000','2026-01-05 00:00:00.000000',1,'{"hold": true}','f9be5d7295baf60c482517e4eaa74485',NULL,10,10,0,0,'2026-12-29 17:38:49.835694',NULL,NULL,0,NULL,2,'2026-01-04 00:00:00.000000');
INSERT INTO "run" VALUES(51,'sensing','manual__2026-01-01T00:00:00+00:00','manual','running','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000','2026-12-29 17:38:50.474646',0,'{}','20fdc197454ec8e16a4fa13934d1f0bb',NULL,NULL,NULL,0,0,'2026-12-29 17:38:50.481781',NULL,NULL,0,NULL,1,'2026-01-01 00:00:00.000000');
CREATE TABLE run_read (
	run INTEGER NOT NULL, 
	task_id TEXT NOT NULL, 
	map_index INTEGER NOT NULL, 
	try_number INTEGER NOT NULL, 
	dag_id TEXT NOT NULL, 
	logical_date DATETIME NOT NULL, 
	upstream_id TEXT NOT NULL, 
	upstream_date DATETIME NOT NULL, 
	CONSTRAINT fk_run_read_run FOREIGN KEY(run) REFERENCES run (id)
);
INSERT INTO "run_read" VALUES(27,'wait',-1,1,'report','2026-01-01 00:00:00.000000','mart','2026-01-01 00:00:00.000000');
INSERT INTO "run_read" VALUES(31,'wait',-1,1,'report','2026-01-05 00:00:00.000000','mart','2026-01-05 00:00:00.000000');
INSERT INTO "run_read" VALUES(30,'wait',-1,1,'report','2026-01-04 00:00:00.000000','mart','2026-01-04 00:00:00.000000');
INSERT INTO "run_read" VALUES(29,'wait',-1,1,'report','2026-01-03 00:00:00.000000','mart','2026-01-03 00:00:00.000000');
INSERT INTO "run_read" VALUES(28,'wait',-1,2,'report','2026-01-02 00:00:00.000000','mart','2026-01-02 00:00:00.000000');
CREATE TABLE run_window (
	dag_id TEXT NOT NULL, 
	logical_date DATETIME NOT NULL, 
	data_interval_end DATETIME NOT NULL, 
	run INTEGER NOT NULL, 
	stale BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_run_window PRIMARY KEY (dag_id, logical_date), 
	CONSTRAINT fk_run_window_run FOREIGN KEY(run) REFERENCES run (id)
);
INSERT INTO "run_window" VALUES('brittle','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000',1,0);
INSERT INTO "run_window" VALUES('history','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000',2,0);
INSERT INTO "run_window" VALUES('history','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000',3,0);
INSERT INTO "run_window" VALUES('half_done','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000',4,0);
INSERT INTO "run_window" VALUES('half_done','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000',5,0);
INSERT INTO "run_window" VALUES('half_done','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000',6,0);
INSERT INTO "run_window" VALUES('half_done','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000',7,0);
INSERT INTO "run_window" VALUES('killed','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000',8,0);
INSERT INTO "run_window" VALUES('steered','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000',9,0);
INSERT INTO "run_window" VALUES('called_back','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000',10,0);
INSERT INTO "run_window" VALUES('ranged','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000',11,0);
INSERT INTO "run_window" VALUES('ranged','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000',11,0);
INSERT INTO "run_window" VALUES('ranged','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000',11,0);
INSERT INTO "run_window" VALUES('ranged','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000',12,0);
INSERT INTO "run_window" VALUES('ranged','2026-01-05 00:00:00.000000','2026-01-06 00:00:00.000000',46,0);
INSERT INTO "run_window" VALUES('ranged','2026-01-06 00:00:00.000000','2026-01-07 00:00:00.000000',12,0);
INSERT INTO "run_window" VALUES('ranged','2026-01-07 00:00:00.000000','2026-01-08 00:00:00.000000',13,0);
INSERT INTO "run_window" VALUES('ranged','2026-01-08 00:00:00.000000','2026-01-09 00:00:00.000000',13,0);
INSERT INTO "run_window" VALUES('loaded','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000',14,0);
INSERT INTO "run_window" VALUES('loaded','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000',47,0);
INSERT INTO "run_window" VALUES('loaded','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000',48,0);
INSERT INTO "run_window" VALUES('loaded','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000',14,0);
INSERT INTO "run_window" VALUES('loaded','2026-01-05 00:00:00.000000','2026-01-06 00:00:00.000000',14,0);
INSERT INTO "run_window" VALUES('partly','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000',15,0);
INSERT INTO "run_window" VALUES('partly','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000',16,0);
INSERT INTO "run_window" VALUES('source','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000',17,0);
INSERT INTO "run_window" VALUES('source','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000',18,0);
INSERT INTO "run_window" VALUES('source','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000',19,0);
INSERT INTO "run_window" VALUES('source','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000',20,0);
INSERT INTO "run_window" VALUES('source','2026-01-05 00:00:00.000000','2026-01-06 00:00:00.000000',21,0);
INSERT INTO "run_window" VALUES('mart','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000',22,1);
INSERT INTO "run_window" VALUES('mart','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000',23,0);
INSERT INTO "run_window" VALUES('mart','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000',24,1);
INSERT INTO "run_window" VALUES('mart','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000',25,0);
INSERT INTO "run_window" VALUES('mart','2026-01-05 00:00:00.000000','2026-01-06 00:00:00.000000',26,0);
INSERT INTO "run_window" VALUES('report','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000',27,1);
INSERT INTO "run_window" VALUES('report','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000',28,0);
INSERT INTO "run_window" VALUES('report','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000',29,1);
INSERT INTO "run_window" VALUES('report','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000',30,0);
INSERT INTO "run_window" VALUES('report','2026-01-05 00:00:00.000000','2026-01-06 00:00:00.000000',31,0);
INSERT INTO "run_window" VALUES('left_stale','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000',32,0);
INSERT INTO "run_window" VALUES('left_stale','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000',33,1);
INSERT INTO "run_window" VALUES('left_stale','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000',34,1);
INSERT INTO "run_window" VALUES('left_stale','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000',35,0);
INSERT INTO "run_window" VALUES('left_stale','2026-01-05 00:00:00.000000','2026-01-06 00:00:00.000000',36,0);
INSERT INTO "run_window" VALUES('late','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000',37,0);
INSERT INTO "run_window" VALUES('awaiting','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000',38,0);
INSERT INTO "run_window" VALUES('awaiting','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000',39,0);
INSERT INTO "run_window" VALUES('awaiting','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000',40,0);
INSERT INTO "run_window" VALUES('awaiting','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000',41,0);
INSERT INTO "run_window" VALUES('awaiting','2026-01-05 00:00:00.000000','2026-01-06 00:00:00.000000',42,0);
INSERT INTO "run_window" VALUES('awaiting','2026-01-06 00:00:00.000000','2026-01-07 00:00:00.000000',43,0);
INSERT INTO "run_window" VALUES('producer','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000',44,0);
INSERT INTO "run_window" VALUES('on_orders','2026-12-29 17:38:44.789767','2026-01-01 00:00:00.000000',45,0);
INSERT INTO "run_window" VALUES('ranges_in_flight','2026-01-01 00:00:00.000000','2026-01-02 00:00:00.000000',49,0);
INSERT INTO "run_window" VALUES('ranges_in_flight','2026-01-02 00:00:00.000000','2026-01-03 00:00:00.000000',49,0);
INSERT INTO "run_window" VALUES('ranges_in_flight','2026-01-03 00:00:00.000000','2026-01-04 00:00:00.000000',50,0);
INSERT INTO "run_window" VALUES('ranges_in_flight','2026-01-04 00:00:00.000000','2026-01-05 00:00:00.000000',50,0);
INSERT INTO "run_window" VALUES('sensing','2026-01-01 00:00:00.000000','2026-01-01 00:00:00.000000',51,0);
CREATE TABLE secret (
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	token TEXT NOT NULL, 
	CONSTRAINT pk_secret PRIMARY KEY (kind, name)
);
INSERT INTO "secret" VALUES('variable','city','gAAAAABrM_AU_J9Zud3I9QI_SmJS8phU13pG_vBiB_QyoVE5Lu6bJ-nCdGc25YRoN-59A0b62HTqSVtYL6t6o7E5c3Tsm3Gs2gDf18AnCEbSI2YK9APtzTlaKq81ggTbi7wTJgWBXcPJ-44VVRfmtatMSXtr-70LZ7SNYzd7aWORBe6b5xcXsPM=');
INSERT INTO "secret" VALUES('connection','warehouse','gAAAAABrM_AVIsFkiS9mPYvu6y0IM11t3QId9Kn-TrR1Ixip-IDWt-fq7svNXCn6aFM13S5ohQRXiY9cPzDSE5BWvwDedCbppHSdSB-49zS66tlNGXUPz34_CXOXEdTV3iWl8_s-AHCK7S-QMhG3JKPfRHpURuyi7cQzcpHKFecKnwVXPg1hyH1CaVk-HG1OfnCjl7wLgkiXmlAUEfFXwd0K0rt4taCJT3g584qDH4CAYsihfahEH7l6xsmCl5d7NDp7jutRixHHAG8E2y7z9aLSeCC4-5YErER3_YmCKI5XYn89t5O_i3RQ69h9ZPTL4tfXjEXa1i53');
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
	skips JSON, waits_for TEXT, 
	CONSTRAINT pk_task PRIMARY KEY (run, task_id, map_index), 
	CONSTRAINT fk_task_run FOREIGN KEY(run) REFERENCES run (id)
);
INSERT INTO "task" VALUES(1,'t',-1,'failed',1,0,NULL,'2026-12-29 17:38:31.732224','2026-12-29 17:38:32.113608','the command exited with status 1',NULL,NULL);
INSERT INTO "task" VALUES(2,'push',-1,'success',1,0,NULL,'2026-12-29 17:38:31.732224','2026-12-29 17:38:32.050749',NULL,NULL,NULL);
INSERT INTO "task" VALUES(2,'choose',-1,'success',1,0,NULL,'2026-12-29 17:38:31.732224','2026-12-29 17:38:32.058232',NULL,'["passed_over"]',NULL);
INSERT INTO "task" VALUES(2,'flaky',-1,'success',2,0,NULL,'2026-12-29 17:38:32.187966','2026-12-29 17:38:32.227334',NULL,NULL,NULL);
INSERT INTO "task" VALUES(2,'chosen',-1,'success',0,0,NULL,'2026-12-29 17:38:32.141433','2026-12-29 17:38:32.141433',NULL,NULL,NULL);
INSERT INTO "task" VALUES(2,'passed_over',-1,'skipped',0,0,NULL,'2026-12-29 17:38:32.141433','2026-12-29 17:38:32.141433',NULL,NULL,NULL);
INSERT INTO "task" VALUES(2,'show',-1,'success',1,0,NULL,'2026-12-29 17:38:32.236280','2026-12-29 17:38:32.318299',NULL,NULL,NULL);
INSERT INTO "task" VALUES(3,'push',-1,'success',1,0,NULL,'2026-12-29 17:38:31.732224','2026-12-29 17:38:32.095727',NULL,NULL,NULL);
INSERT INTO "task" VALUES(3,'choose',-1,'success',1,0,NULL,'2026-12-29 17:38:31.732224','2026-12-29 17:38:32.090289',NULL,'["passed_over"]',NULL);
INSERT INTO "task" VALUES(3,'flaky',-1,'failed',2,0,NULL,'2026-12-29 17:38:32.187966','2026-12-29 17:38:32.246795','the command exited with status 1',NULL,NULL);
INSERT INTO "task" VALUES(3,'chosen',-1,'success',0,0,NULL,'2026-12-29 17:38:32.187966','2026-12-29 17:38:32.187966',NULL,NULL,NULL);
INSERT INTO "task" VALUES(3,'passed_over',-1,'skipped',0,0,NULL,'2026-12-29 17:38:32.187966','2026-12-29 17:38:32.187966',NULL,NULL,NULL);
INSERT INTO "task" VALUES(3,'show',-1,'success',1,0,NULL,'2026-12-29 17:38:32.303431','2026-12-29 17:38:32.347372',NULL,NULL,NULL);
INSERT INTO "task" VALUES(2,'double',0,'success',1,0,NULL,'2026-12-29 17:38:32.187966','2026-12-29 17:38:32.224983',NULL,NULL,NULL);
INSERT INTO "task" VALUES(2,'double',1,'success',1,0,NULL,'2026-12-29 17:38:32.187966','2026-12-29 17:38:32.227033',NULL,NULL,NULL);
INSERT INTO "task" VALUES(3,'double',0,'success',1,0,NULL,'2026-12-29 17:38:32.266793','2026-12-29 17:38:32.288687',NULL,NULL,NULL);
INSERT INTO "task" VALUES(3,'double',1,'success',1,0,NULL,'2026-12-29 17:38:32.266793','2026-12-29 17:38:32.293909',NULL,NULL,NULL);
INSERT INTO "task" VALUES(4,'extract',-1,'success',1,0,NULL,'2026-12-29 17:38:36.001020','2026-12-29 17:38:36.043068',NULL,NULL,NULL);
INSERT INTO "task" VALUES(4,'load',-1,'success',1,0,NULL,'2026-12-29 17:38:36.046690','2026-12-29 17:38:36.074553',NULL,NULL,NULL);
INSERT INTO "task" VALUES(5,'extract',-1,'success',1,0,NULL,'2026-12-29 17:38:36.001020','2026-12-29 17:38:36.045722',NULL,NULL,NULL);
INSERT INTO "task" VALUES(5,'load',-1,'success',1,0,NULL,'2026-12-29 17:38:36.046690','2026-12-29 17:38:36.079350',NULL,NULL,NULL);
INSERT INTO "task" VALUES(6,'extract',-1,'running',1,0,NULL,'2026-12-29 17:38:36.077060',NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(6,'load',-1,'waiting',0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(7,'extract',-1,'running',1,0,NULL,'2026-12-29 17:38:36.085475',NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(7,'load',-1,'waiting',0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(8,'t',-1,'running',1,0,NULL,'2026-12-29 17:38:36.510031',NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(8,'after',-1,'waiting',0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(9,'cleared',-1,'restarting',1,0,NULL,'2026-12-29 17:38:36.994150',NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(9,'marked_success',-1,'running',1,0,NULL,'2026-12-29 17:38:36.994150',NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(9,'marked_failed',-1,'running',1,0,NULL,'2026-12-29 17:38:36.994150',NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(9,'after',-1,'waiting',0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(10,'t',-1,'failed',1,0,NULL,'2026-12-29 17:38:37.483604','2026-12-29 17:38:37.518562','the command exited with status 1',NULL,NULL);
INSERT INTO "task" VALUES(11,'load',-1,'success',1,0,NULL,'2026-12-29 17:38:38.292452','2026-12-29 17:38:38.340131',NULL,NULL,NULL);
INSERT INTO "task" VALUES(11,'check',-1,'success',1,0,NULL,'2026-12-29 17:38:38.341831','2026-12-29 17:38:38.354834',NULL,NULL,NULL);
INSERT INTO "task" VALUES(12,'load',-1,'success',1,0,NULL,'2026-12-29 17:38:38.292452','2026-12-29 17:38:38.345999',NULL,NULL,NULL);
INSERT INTO "task" VALUES(12,'check',-1,'success',1,0,NULL,'2026-12-29 17:38:38.351809','2026-12-29 17:38:38.360490',NULL,NULL,NULL);
INSERT INTO "task" VALUES(13,'load',-1,'success',1,0,NULL,'2026-12-29 17:38:38.292452','2026-12-29 17:38:38.347774',NULL,NULL,NULL);
INSERT INTO "task" VALUES(13,'check',-1,'success',1,0,NULL,'2026-12-29 17:38:38.356465','2026-12-29 17:38:38.365651',NULL,NULL,NULL);
INSERT INTO "task" VALUES(15,'first',-1,'success',1,0,NULL,'2026-12-29 17:38:39.291381','2026-12-29 17:38:39.308544',NULL,NULL,NULL);
INSERT INTO "task" VALUES(15,'second',-1,'excluded',0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(16,'first',-1,'success',1,0,NULL,'2026-12-29 17:38:39.291381','2026-12-29 17:38:39.310436',NULL,NULL,NULL);
INSERT INTO "task" VALUES(16,'second',-1,'excluded',0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(17,'t',-1,'failed',2,1,NULL,'2026-12-29 17:38:49.078249','2026-12-29 17:38:49.192080','the command exited with status 1',NULL,NULL);
INSERT INTO "task" VALUES(18,'t',-1,'success',2,1,NULL,'2026-12-29 17:38:49.231286','2026-12-29 17:38:49.279214',NULL,NULL,NULL);
INSERT INTO "task" VALUES(19,'t',-1,'running',2,1,NULL,'2026-12-29 17:38:49.281997',NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(20,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:39.810691','2026-12-29 17:38:39.870457',NULL,NULL,NULL);
INSERT INTO "task" VALUES(21,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:39.810691','2026-12-29 17:38:39.867390',NULL,NULL,NULL);
INSERT INTO "task" VALUES(22,'build',-1,'success',1,0,NULL,'2026-12-29 17:38:40.306242','2026-12-29 17:38:40.335557',NULL,NULL,NULL);
INSERT INTO "task" VALUES(22,'check',-1,'success',1,0,NULL,'2026-12-29 17:38:40.339178','2026-12-29 17:38:40.348750',NULL,NULL,NULL);
INSERT INTO "task" VALUES(23,'build',-1,'success',2,1,NULL,'2026-12-29 17:38:49.311784','2026-12-29 17:38:49.349346',NULL,NULL,NULL);
INSERT INTO "task" VALUES(23,'check',-1,'success',2,1,NULL,'2026-12-29 17:38:49.351570','2026-12-29 17:38:49.367183',NULL,NULL,NULL);
INSERT INTO "task" VALUES(24,'build',-1,'success',1,0,NULL,'2026-12-29 17:38:40.306242','2026-12-29 17:38:40.338498',NULL,NULL,NULL);
INSERT INTO "task" VALUES(24,'check',-1,'success',1,0,NULL,'2026-12-29 17:38:40.339178','2026-12-29 17:38:40.350392',NULL,NULL,NULL);
INSERT INTO "task" VALUES(25,'build',-1,'success',1,0,NULL,'2026-12-29 17:38:40.306242','2026-12-29 17:38:40.340922',NULL,NULL,NULL);
INSERT INTO "task" VALUES(25,'check',-1,'success',1,0,NULL,'2026-12-29 17:38:40.345912','2026-12-29 17:38:40.356278',NULL,NULL,NULL);
INSERT INTO "task" VALUES(26,'build',-1,'success',1,0,NULL,'2026-12-29 17:38:40.306242','2026-12-29 17:38:40.342099',NULL,NULL,NULL);
INSERT INTO "task" VALUES(26,'check',-1,'success',1,0,NULL,'2026-12-29 17:38:40.345912','2026-12-29 17:38:40.358521',NULL,NULL,NULL);
INSERT INTO "task" VALUES(27,'wait',-1,'success',1,0,NULL,'2026-12-29 17:38:40.795490','2026-12-29 17:38:41.716651',NULL,NULL,NULL);
INSERT INTO "task" VALUES(27,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:41.735377','2026-12-29 17:38:42.143233',NULL,NULL,NULL);
INSERT INTO "task" VALUES(28,'wait',-1,'success',2,1,NULL,'2026-12-29 17:38:49.383268','2026-12-29 17:38:49.495557',NULL,NULL,NULL);
INSERT INTO "task" VALUES(28,'t',-1,'success',2,1,NULL,'2026-12-29 17:38:49.503310','2026-12-29 17:38:49.519176',NULL,NULL,NULL);
INSERT INTO "task" VALUES(29,'wait',-1,'success',1,0,NULL,'2026-12-29 17:38:40.795490','2026-12-29 17:38:41.923553',NULL,NULL,NULL);
INSERT INTO "task" VALUES(29,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:42.127796','2026-12-29 17:38:42.161219',NULL,NULL,NULL);
INSERT INTO "task" VALUES(30,'wait',-1,'success',1,0,NULL,'2026-12-29 17:38:40.795490','2026-12-29 17:38:41.902783',NULL,NULL,NULL);
INSERT INTO "task" VALUES(30,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:42.127796','2026-12-29 17:38:42.162368',NULL,NULL,NULL);
INSERT INTO "task" VALUES(31,'wait',-1,'success',1,0,NULL,'2026-12-29 17:38:40.795490','2026-12-29 17:38:41.883621',NULL,NULL,NULL);
INSERT INTO "task" VALUES(31,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:42.127796','2026-12-29 17:38:42.164170',NULL,NULL,NULL);
INSERT INTO "task" VALUES(32,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:42.090092','2026-12-29 17:38:42.134210',NULL,NULL,NULL);
INSERT INTO "task" VALUES(33,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:42.090092','2026-12-29 17:38:42.135192',NULL,NULL,NULL);
INSERT INTO "task" VALUES(34,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:42.090092','2026-12-29 17:38:42.136377',NULL,NULL,NULL);
INSERT INTO "task" VALUES(35,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:42.090092','2026-12-29 17:38:42.139172',NULL,NULL,NULL);
INSERT INTO "task" VALUES(36,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:42.090092','2026-12-29 17:38:42.158570',NULL,NULL,NULL);
INSERT INTO "task" VALUES(37,'t',-1,'failed',1,0,NULL,'2026-12-29 17:38:43.628692','2026-12-29 17:38:43.664206','the command exited with status 1',NULL,NULL);
INSERT INTO "task" VALUES(38,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:44.171487','2026-12-29 17:38:44.205852',NULL,NULL,NULL);
INSERT INTO "task" VALUES(39,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:44.171487','2026-12-29 17:38:44.214554',NULL,NULL,NULL);
INSERT INTO "task" VALUES(44,'export',-1,'success',1,0,NULL,'2026-12-29 17:38:44.720440','2026-12-29 17:38:44.782000',NULL,NULL,NULL);
INSERT INTO "task" VALUES(45,'show',-1,'success',1,0,NULL,'2026-12-29 17:38:44.789767','2026-12-29 17:38:45.425712',NULL,NULL,NULL);
INSERT INTO "task" VALUES(46,'load',-1,'success',0,0,NULL,NULL,NULL,'an earlier run did this, and no XCom is kept',NULL,NULL);
INSERT INTO "task" VALUES(46,'check',-1,'success',1,0,NULL,'2026-12-29 17:38:46.375317','2026-12-29 17:38:46.427466',NULL,NULL,NULL);
INSERT INTO "task" VALUES(47,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:46.931495','2026-12-29 17:38:46.988599',NULL,NULL,NULL);
INSERT INTO "task" VALUES(48,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:46.931495','2026-12-29 17:38:47.007425',NULL,NULL,NULL);
INSERT INTO "task" VALUES(49,'t',-1,'success',1,0,NULL,'2026-12-29 17:38:49.805929','2026-12-29 17:38:49.835187',NULL,NULL,NULL);
INSERT INTO "task" VALUES(50,'t',-1,'running',1,0,NULL,'2026-12-29 17:38:49.835694',NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(51,'between_pokes',-1,'up_for_reschedule',1,0,'2026-12-29 17:38:52.014439','2026-12-29 17:38:50.481781',NULL,NULL,NULL,'half_done 2026-01-06, which has no run');
INSERT INTO "task" VALUES(51,'poking',-1,'running',1,0,NULL,'2026-12-29 17:38:50.481781',NULL,NULL,NULL,'half_done 2026-01-05, which has no run');
CREATE TABLE token (
	name TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	read_only BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_token PRIMARY KEY (name)
);
INSERT INTO "token" VALUES('deploy','719a7f152e933ffb8da8560668a43f9d1e5110f893cb0daf1f7fcdfef7507bbc',0,'2026-12-29 17:38:32.854781');
INSERT INTO "token" VALUES('viewer','e9b84507568d9a52a1a904d2b817654ee29b5077d9a78acbb8f9035f4e691076',1,'2026-12-29 17:38:33.321142');
CREATE TABLE web_session (
	hash TEXT NOT NULL, 
	token TEXT, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_web_session PRIMARY KEY (hash), 
	CONSTRAINT fk_web_session_token FOREIGN KEY(token) REFERENCES token (name)
);
INSERT INTO "web_session" VALUES('faa7e96dd575e3a260ef8dcde292592ba8efafea53d374701674c3099e901a29','viewer','2027-01-28 17:38:34.389440');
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
INSERT INTO "xcom" VALUES(2,'push',-1,'json','{"list":[1,2.5,null,true],"text":"Z\u00fcrich"}','2026-12-29 17:38:32.113413');
INSERT INTO "xcom" VALUES(2,'push',-1,'datetime','{"__minisched__":"datetime","value":"2026-01-01T06:30:00+00:00"}','2026-12-29 17:38:32.113413');
INSERT INTO "xcom" VALUES(2,'push',-1,'pendulum','{"__minisched__":"pendulum","value":["2026-01-01T00:00:00+09:00","Asia/Tokyo"]}','2026-12-29 17:38:32.113413');
INSERT INTO "xcom" VALUES(2,'push',-1,'date','{"__minisched__":"date","value":"2026-01-01"}','2026-12-29 17:38:32.113413');
INSERT INTO "xcom" VALUES(2,'push',-1,'timedelta','{"__minisched__":"timedelta","value":129600.0}','2026-12-29 17:38:32.113413');
INSERT INTO "xcom" VALUES(2,'push',-1,'decimal','{"__minisched__":"decimal","value":"1.10"}','2026-12-29 17:38:32.113413');
INSERT INTO "xcom" VALUES(2,'push',-1,'uuid','{"__minisched__":"uuid","value":"00000000-0000-0000-0000-000000000007"}','2026-12-29 17:38:32.113413');
INSERT INTO "xcom" VALUES(2,'push',-1,'tuple','{"__minisched__":"tuple","value":[1,{"__minisched__":"tuple","value":["two"]}]}','2026-12-29 17:38:32.113413');
INSERT INTO "xcom" VALUES(2,'push',-1,'set','{"__minisched__":"set","value":[3]}','2026-12-29 17:38:32.113413');
INSERT INTO "xcom" VALUES(2,'push',-1,'frozenset','{"__minisched__":"frozenset","value":[4]}','2026-12-29 17:38:32.113413');
INSERT INTO "xcom" VALUES(2,'push',-1,'dict','{"__minisched__":"dict","value":[["__minisched__","a key that looks like a tag"]]}','2026-12-29 17:38:32.113413');
INSERT INTO "xcom" VALUES(2,'push',-1,'return_value','[1,2]','2026-12-29 17:38:32.113413');
INSERT INTO "xcom" VALUES(2,'choose',-1,'return_value','"chosen"','2026-12-29 17:38:32.141433');
INSERT INTO "xcom" VALUES(3,'push',-1,'json','{"list":[1,2.5,null,true],"text":"Z\u00fcrich"}','2026-12-29 17:38:32.187966');
INSERT INTO "xcom" VALUES(3,'push',-1,'datetime','{"__minisched__":"datetime","value":"2026-01-01T06:30:00+00:00"}','2026-12-29 17:38:32.187966');
INSERT INTO "xcom" VALUES(3,'push',-1,'pendulum','{"__minisched__":"pendulum","value":["2026-01-01T00:00:00+09:00","Asia/Tokyo"]}','2026-12-29 17:38:32.187966');
INSERT INTO "xcom" VALUES(3,'push',-1,'date','{"__minisched__":"date","value":"2026-01-01"}','2026-12-29 17:38:32.187966');
INSERT INTO "xcom" VALUES(3,'push',-1,'timedelta','{"__minisched__":"timedelta","value":129600.0}','2026-12-29 17:38:32.187966');
INSERT INTO "xcom" VALUES(3,'push',-1,'decimal','{"__minisched__":"decimal","value":"1.10"}','2026-12-29 17:38:32.187966');
INSERT INTO "xcom" VALUES(3,'push',-1,'uuid','{"__minisched__":"uuid","value":"00000000-0000-0000-0000-000000000007"}','2026-12-29 17:38:32.187966');
INSERT INTO "xcom" VALUES(3,'push',-1,'tuple','{"__minisched__":"tuple","value":[1,{"__minisched__":"tuple","value":["two"]}]}','2026-12-29 17:38:32.187966');
INSERT INTO "xcom" VALUES(3,'push',-1,'set','{"__minisched__":"set","value":[3]}','2026-12-29 17:38:32.187966');
INSERT INTO "xcom" VALUES(3,'push',-1,'frozenset','{"__minisched__":"frozenset","value":[4]}','2026-12-29 17:38:32.187966');
INSERT INTO "xcom" VALUES(3,'push',-1,'dict','{"__minisched__":"dict","value":[["__minisched__","a key that looks like a tag"]]}','2026-12-29 17:38:32.187966');
INSERT INTO "xcom" VALUES(3,'push',-1,'return_value','[1,2]','2026-12-29 17:38:32.187966');
INSERT INTO "xcom" VALUES(3,'choose',-1,'return_value','"chosen"','2026-12-29 17:38:32.187966');
INSERT INTO "xcom" VALUES(2,'double',0,'return_value','2','2026-12-29 17:38:32.231631');
INSERT INTO "xcom" VALUES(2,'flaky',-1,'return_value','"try 2"','2026-12-29 17:38:32.236280');
INSERT INTO "xcom" VALUES(2,'double',1,'return_value','4','2026-12-29 17:38:32.236280');
INSERT INTO "xcom" VALUES(3,'double',0,'return_value','2','2026-12-29 17:38:32.290777');
INSERT INTO "xcom" VALUES(3,'double',1,'return_value','4','2026-12-29 17:38:32.303431');
INSERT INTO "xcom" VALUES(4,'extract',-1,'return_value','"rows of 2026-01-01"','2026-12-29 17:38:36.046690');
INSERT INTO "xcom" VALUES(5,'extract',-1,'return_value','"rows of 2026-01-02"','2026-12-29 17:38:36.046690');
INSERT INTO "xcom" VALUES(4,'load',-1,'return_value','"rows of 2026-01-01 into orders"','2026-12-29 17:38:36.077060');
INSERT INTO "xcom" VALUES(5,'load',-1,'return_value','"rows of 2026-01-02 into orders"','2026-12-29 17:38:36.085475');
INSERT INTO "xcom" VALUES(11,'load',-1,'return_value','"2026-01-01T00:00:00+00:00 2026-01-04T00:00:00+00:00"','2026-12-29 17:38:38.341831');
INSERT INTO "xcom" VALUES(12,'load',-1,'return_value','"2026-01-04T00:00:00+00:00 2026-01-07T00:00:00+00:00"','2026-12-29 17:38:38.351809');
INSERT INTO "xcom" VALUES(13,'load',-1,'return_value','"2026-01-07T00:00:00+00:00 2026-01-09T00:00:00+00:00"','2026-12-29 17:38:38.356465');
INSERT INTO "xcom" VALUES(11,'check',-1,'return_value','""','2026-12-29 17:38:38.356465');
INSERT INTO "xcom" VALUES(12,'check',-1,'return_value','""','2026-12-29 17:38:38.361760');
INSERT INTO "xcom" VALUES(13,'check',-1,'return_value','""','2026-12-29 17:38:38.366547');
INSERT INTO "xcom" VALUES(15,'first',-1,'return_value','""','2026-12-29 17:38:39.309051');
INSERT INTO "xcom" VALUES(16,'first',-1,'return_value','""','2026-12-29 17:38:39.311332');
INSERT INTO "xcom" VALUES(21,'t',-1,'return_value','""','2026-12-29 17:38:39.868476');
INSERT INTO "xcom" VALUES(20,'t',-1,'return_value','""','2026-12-29 17:38:39.871485');
INSERT INTO "xcom" VALUES(22,'build',-1,'return_value','""','2026-12-29 17:38:40.339178');
INSERT INTO "xcom" VALUES(24,'build',-1,'return_value','""','2026-12-29 17:38:40.339178');
INSERT INTO "xcom" VALUES(25,'build',-1,'return_value','""','2026-12-29 17:38:40.345912');
INSERT INTO "xcom" VALUES(26,'build',-1,'return_value','""','2026-12-29 17:38:40.345912');
INSERT INTO "xcom" VALUES(22,'check',-1,'return_value','""','2026-12-29 17:38:40.352930');
INSERT INTO "xcom" VALUES(24,'check',-1,'return_value','""','2026-12-29 17:38:40.352930');
INSERT INTO "xcom" VALUES(25,'check',-1,'return_value','""','2026-12-29 17:38:40.357283');
INSERT INTO "xcom" VALUES(26,'check',-1,'return_value','""','2026-12-29 17:38:40.359382');
INSERT INTO "xcom" VALUES(27,'t',-1,'return_value','""','2026-12-29 17:38:42.161555');
INSERT INTO "xcom" VALUES(32,'t',-1,'return_value','""','2026-12-29 17:38:42.161555');
INSERT INTO "xcom" VALUES(33,'t',-1,'return_value','""','2026-12-29 17:38:42.161555');
INSERT INTO "xcom" VALUES(34,'t',-1,'return_value','""','2026-12-29 17:38:42.161555');
INSERT INTO "xcom" VALUES(35,'t',-1,'return_value','""','2026-12-29 17:38:42.161555');
INSERT INTO "xcom" VALUES(29,'t',-1,'return_value','""','2026-12-29 17:38:42.165353');
INSERT INTO "xcom" VALUES(30,'t',-1,'return_value','""','2026-12-29 17:38:42.165353');
INSERT INTO "xcom" VALUES(31,'t',-1,'return_value','""','2026-12-29 17:38:42.165353');
INSERT INTO "xcom" VALUES(36,'t',-1,'return_value','""','2026-12-29 17:38:42.165353');
INSERT INTO "xcom" VALUES(38,'t',-1,'return_value','""','2026-12-29 17:38:44.213936');
INSERT INTO "xcom" VALUES(39,'t',-1,'return_value','""','2026-12-29 17:38:44.239615');
INSERT INTO "xcom" VALUES(46,'check',-1,'return_value','""','2026-12-29 17:38:46.428553');
INSERT INTO "xcom" VALUES(47,'t',-1,'return_value','""','2026-12-29 17:38:46.991207');
INSERT INTO "xcom" VALUES(48,'t',-1,'return_value','""','2026-12-29 17:38:47.008061');
INSERT INTO "xcom" VALUES(18,'t',-1,'return_value','""','2026-12-29 17:38:49.281997');
INSERT INTO "xcom" VALUES(23,'build',-1,'return_value','""','2026-12-29 17:38:49.351570');
INSERT INTO "xcom" VALUES(23,'check',-1,'return_value','""','2026-12-29 17:38:49.367597');
INSERT INTO "xcom" VALUES(28,'t',-1,'return_value','""','2026-12-29 17:38:49.527443');
INSERT INTO "xcom" VALUES(49,'t',-1,'return_value','""','2026-12-29 17:38:49.835694');
CREATE INDEX ix_log_piece_written_at ON log_piece (written_at);
CREATE INDEX ix_dag_path ON dag (path);
CREATE INDEX ix_backfill_state ON backfill (state);
CREATE INDEX ix_backfill_point_outcome ON backfill_point (backfill_id, outcome, state);
CREATE INDEX ix_backfill_point_order ON backfill_point (backfill_id, outcome, logical_date);
CREATE INDEX ix_backfill_point_awaits ON backfill_point (backfill_id, awaits);
CREATE INDEX ix_run_read_run ON run_read (run);
CREATE INDEX ix_run_read_reader ON run_read (dag_id, logical_date);
CREATE INDEX ix_run_read_upstream ON run_read (upstream_id, upstream_date);
CREATE INDEX ix_asset_event_asset_id ON asset_event (asset_id, id);
CREATE INDEX ix_asset_delivery_run ON asset_delivery (run, dag_id);
CREATE INDEX ix_run_state ON run (state, dag_id, paced_by, logical_date);
CREATE INDEX ix_run_date ON run (dag_id, logical_date);
CREATE INDEX ix_run_window_run ON run_window (run);
CREATE INDEX ix_deadline_due ON deadline (dag_id, missed, due);
CREATE INDEX ix_audit_dag_id ON audit (dag_id, id);
CREATE INDEX ix_audit_form ON audit (form);
CREATE INDEX ix_run_window_stale ON run_window (dag_id, logical_date) WHERE stale = 1;
COMMIT;
