SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.attempt (
    run bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    try_number integer NOT NULL,
    token text NOT NULL,
    host text NOT NULL,
    start_date timestamp with time zone NOT NULL,
    end_date timestamp with time zone,
    state text NOT NULL,
    reason text
);
CREATE TABLE public.backfill (
    id bigint NOT NULL,
    dag_id text NOT NULL,
    state text NOT NULL,
    from_date timestamp with time zone NOT NULL,
    to_date timestamp with time zone NOT NULL,
    schedule json NOT NULL,
    first_point timestamp with time zone NOT NULL,
    last_point timestamp with time zone NOT NULL,
    total integer NOT NULL,
    reprocess_behavior text NOT NULL,
    only_failed_tasks boolean NOT NULL,
    max_active_runs integer NOT NULL,
    cap_is_default boolean NOT NULL,
    run_backwards boolean NOT NULL,
    selected json,
    conf json,
    max_failures integer,
    failures integer NOT NULL,
    start_gap double precision,
    last_start timestamp with time zone,
    cursor timestamp with time zone,
    retrying boolean NOT NULL,
    reason text,
    created_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone
);
CREATE SEQUENCE public.backfill_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.backfill_id_seq OWNED BY public.backfill.id;
CREATE TABLE public.backfill_point (
    backfill_id bigint NOT NULL,
    logical_date timestamp with time zone NOT NULL,
    outcome text NOT NULL,
    run_id text,
    state text
);
CREATE TABLE public.callback (
    id bigint NOT NULL,
    dag_id text NOT NULL,
    backfill_id bigint,
    body json NOT NULL,
    not_before timestamp with time zone NOT NULL,
    token text,
    host text
);
CREATE SEQUENCE public.callback_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.callback_id_seq OWNED BY public.callback.id;
CREATE TABLE public.control (
    revision bigint NOT NULL,
    host text,
    pid integer,
    parallelism integer,
    reserved_live_slots integer,
    executor text,
    started_at timestamp with time zone,
    last_pass timestamp with time zone
);
CREATE TABLE public.dag (
    dag_id text NOT NULL,
    path text NOT NULL,
    spec_id text NOT NULL,
    is_paused boolean NOT NULL,
    source_hash text NOT NULL,
    status text NOT NULL,
    gone_at timestamp with time zone,
    start_date_moves boolean NOT NULL,
    cursor timestamp with time zone,
    catchup_until timestamp with time zone,
    longest_window bigint NOT NULL,
    revision bigint NOT NULL
);
CREATE TABLE public.dag_file (
    path text NOT NULL,
    stamps json NOT NULL,
    error text,
    findings json NOT NULL
);
CREATE TABLE public.dag_spec (
    id text NOT NULL,
    body json NOT NULL
);
CREATE TABLE public.handover (
    token text NOT NULL,
    worker text NOT NULL,
    body json NOT NULL,
    claimed boolean NOT NULL,
    stop boolean NOT NULL,
    outcome json
);
CREATE TABLE public.log_piece (
    dag_id text NOT NULL,
    run_id text NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    try_number integer NOT NULL,
    "position" bigint NOT NULL,
    data bytea NOT NULL,
    written_at timestamp with time zone NOT NULL
);
CREATE TABLE public.minisched_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.pool (
    name text NOT NULL,
    slots integer NOT NULL,
    description text
);
CREATE TABLE public.run (
    id bigint NOT NULL,
    dag_id text NOT NULL,
    run_id text NOT NULL,
    run_type text NOT NULL,
    state text NOT NULL,
    logical_date timestamp with time zone NOT NULL,
    data_interval_start timestamp with time zone NOT NULL,
    data_interval_end timestamp with time zone NOT NULL,
    run_after timestamp with time zone NOT NULL,
    on_point boolean NOT NULL,
    conf json NOT NULL,
    spec_id text,
    selected json,
    backfill_id bigint,
    paced_by bigint,
    owed boolean NOT NULL,
    clear_number integer NOT NULL,
    start_date timestamp with time zone,
    end_date timestamp with time zone,
    reason text
);
CREATE SEQUENCE public.run_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.run_id_seq OWNED BY public.run.id;
CREATE TABLE public.secret (
    kind text NOT NULL,
    name text NOT NULL,
    token text NOT NULL
);
CREATE TABLE public.task (
    run bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    state text NOT NULL,
    try_number integer NOT NULL,
    tries_before integer NOT NULL,
    not_before timestamp with time zone,
    start_date timestamp with time zone,
    end_date timestamp with time zone,
    reason text,
    skips json
);
CREATE TABLE public.worker (
    name text NOT NULL,
    host text NOT NULL,
    pid integer NOT NULL,
    queues json NOT NULL,
    concurrency integer NOT NULL,
    timeout double precision NOT NULL,
    state text NOT NULL,
    lacks json NOT NULL,
    heartbeat timestamp with time zone NOT NULL
);
CREATE TABLE public.xcom (
    run bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    pushed_at timestamp with time zone NOT NULL
);
ALTER TABLE ONLY public.backfill ALTER COLUMN id SET DEFAULT nextval('public.backfill_id_seq'::regclass);
ALTER TABLE ONLY public.callback ALTER COLUMN id SET DEFAULT nextval('public.callback_id_seq'::regclass);
ALTER TABLE ONLY public.run ALTER COLUMN id SET DEFAULT nextval('public.run_id_seq'::regclass);
INSERT INTO public.attempt VALUES
	(2, 'push', -1, 1, '<BOOT>.c583b911-a669-1af5d547caa3dd9e', '<HOST>:<HOME>', '2026-12-26 10:50:04.000322+00', '2026-12-26 10:50:04.774903+00', 'success', NULL),
	(2, 'choose', -1, 1, '<BOOT>.c583b911-a669-20da1e007afd4242', '<HOST>:<HOME>', '2026-12-26 10:50:04.000322+00', '2026-12-26 10:50:04.800699+00', 'success', NULL),
	(3, 'push', -1, 1, '<BOOT>.c583b911-a669-b1f516c33f2058d3', '<HOST>:<HOME>', '2026-12-26 10:50:04.000322+00', '2026-12-26 10:50:04.880975+00', 'success', NULL),
	(3, 'choose', -1, 1, '<BOOT>.c583b911-a669-4512c65e3118fdf2', '<HOST>:<HOME>', '2026-12-26 10:50:04.000322+00', '2026-12-26 10:50:04.884643+00', 'success', NULL),
	(1, 't', -1, 1, '<BOOT>.c583b911-a669-5c76133a0155f1f0', '<HOST>:<HOME>', '2026-12-26 10:50:04.000322+00', '2026-12-26 10:50:04.841897+00', 'failed', 'the command exited with status 1'),
	(2, 'flaky', -1, 1, '<BOOT>.c583b911-a669-b469294a9ad94654', '<HOST>:<HOME>', '2026-12-26 10:50:04.000322+00', '2026-12-26 10:50:04.92191+00', 'failed', 'the command exited with status 1'),
	(3, 'flaky', -1, 1, '<BOOT>.c583b911-a669-634f3aff11bb22be', '<HOST>:<HOME>', '2026-12-26 10:50:04.000322+00', '2026-12-26 10:50:04.937017+00', 'failed', 'the command exited with status 1'),
	(2, 'flaky', -1, 2, '<BOOT>.c583b911-a669-e8710ecda51df5fc', '<HOST>:<HOME>', '2026-12-26 10:50:05.038905+00', '2026-12-26 10:50:05.137905+00', 'success', NULL),
	(3, 'flaky', -1, 2, '<BOOT>.c583b911-a669-1ab13278218c6ceb', '<HOST>:<HOME>', '2026-12-26 10:50:05.038905+00', '2026-12-26 10:50:05.167989+00', 'failed', 'the command exited with status 1'),
	(2, 'double', 1, 1, '<BOOT>.c583b911-a669-78463f07ceef8af5', '<HOST>:<HOME>', '2026-12-26 10:50:06.844203+00', '2026-12-26 10:50:07.323371+00', 'success', NULL),
	(2, 'double', 0, 1, '<BOOT>.c583b911-a669-034ecd7361bebe6e', '<HOST>:<HOME>', '2026-12-26 10:50:06.291619+00', '2026-12-26 10:50:07.337261+00', 'success', NULL),
	(3, 'double', 0, 1, '<BOOT>.c583b911-a669-d70c043e20b64cd1', '<HOST>:<HOME>', '2026-12-26 10:50:07.337996+00', '2026-12-26 10:50:07.920127+00', 'success', NULL),
	(3, 'double', 1, 1, '<BOOT>.c583b911-a669-81524c39bca08fd6', '<HOST>:<HOME>', '2026-12-26 10:50:07.351569+00', '2026-12-26 10:50:07.93166+00', 'success', NULL),
	(2, 'show', -1, 1, '<BOOT>.c583b911-a669-ea47db48a2064a2f', '<HOST>:<HOME>', '2026-12-26 10:50:07.351569+00', '2026-12-26 10:50:08.67784+00', 'success', NULL),
	(3, 'show', -1, 1, '<BOOT>.c583b911-a669-862ba335b17ffedd', '<HOST>:<HOME>', '2026-12-26 10:50:07.957697+00', '2026-12-26 10:50:09.163697+00', 'success', NULL),
	(5, 'extract', -1, 1, '<BOOT>.c583b911-a669-b8ab742fdb9ecd8d', '<HOST>:<HOME>', '2026-12-26 10:50:14.465715+00', '2026-12-26 10:50:14.733691+00', 'success', NULL),
	(4, 'extract', -1, 1, '<BOOT>.c583b911-a669-122f458b01f1d74a', '<HOST>:<HOME>', '2026-12-26 10:50:14.465715+00', '2026-12-26 10:50:14.736201+00', 'success', NULL),
	(5, 'load', -1, 1, '<BOOT>.c583b911-a669-6ab6ada41ba453b7', '<HOST>:<HOME>', '2026-12-26 10:50:14.739809+00', '2026-12-26 10:50:17.047661+00', 'success', NULL),
	(6, 'extract', -1, 1, '<BOOT>.c583b911-a669-568a95dbd3644816', '<HOST>:<HOME>', '2026-12-26 10:50:17.077625+00', NULL, 'running', NULL),
	(4, 'load', -1, 1, '<BOOT>.c583b911-a669-064d7dc27b938be4', '<HOST>:<HOME>', '2026-12-26 10:50:14.766569+00', '2026-12-26 10:50:17.17581+00', 'success', NULL),
	(8, 'extract', -1, 1, '<BOOT>.c583b911-a669-aa86368c6dd624bf', '<HOST>:<HOME>', '2026-12-26 10:50:18.36826+00', NULL, 'running', NULL),
	(10, 't', -1, 1, '<BOOT>.c583b911-a669-2c0f9e1546f2fe5a', '<HOST>:<HOME>', '2026-12-26 10:50:23.921933+00', '2026-12-26 10:50:24.054072+00', 'failed', 'the command exited with status 1'),
	(11, 't', -1, 1, '<BOOT>.c583b911-a669-d083d2c79b29c12e', 'celery@<HOST>.f9facc', '2026-12-26 10:50:34.498561+00', NULL, 'running', NULL),
	(9, 'cleared', -1, 1, '<BOOT>.c583b911-a669-67667d4b3c85fef0', '<HOST>:<HOME>', '2026-12-26 10:50:21.087238+00', NULL, 'failed', 'stopped because the task was cleared'),
	(9, 'marked_success', -1, 1, '<BOOT>.c583b911-a669-64a10f5220ee7e84', '<HOST>:<HOME>', '2026-12-26 10:50:21.087238+00', NULL, 'success', 'marked as success by hand'),
	(9, 'marked_failed', -1, 1, '<BOOT>.c583b911-a669-158d0536b2f2ae67', '<HOST>:<HOME>', '2026-12-26 10:50:21.087238+00', NULL, 'failed', 'marked as failed by hand'),
	(7, 't', -1, 1, '<BOOT>.c583b911-a669-b960baba189239d0', '<HOST>:<HOME>', '2026-12-26 10:50:18.277834+00', NULL, 'failed', 'killed: backfill 3 was cancelled with --kill');
INSERT INTO public.backfill VALUES
	(1, 'brittle', 'paused', '2026-01-01 00:00:00+00', '2026-01-03 00:00:00+00', '{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}', '2026-01-01 00:00:00+00', '2026-01-03 00:00:00+00', 3, 'none', false, 1, false, false, NULL, NULL, 1, 1, NULL, NULL, '2026-01-01 00:00:00+00', false, 'too many runs failed: --max-failures is 1. See `minisched backfill show 1`, mend the cause, then run `minisched backfill retry 1`.', '2026-12-26 10:50:02.116999+00', NULL),
	(2, 'half_done', 'running', '2026-01-01 00:00:00+00', '2026-01-06 00:00:00+00', '{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}', '2026-01-01 00:00:00+00', '2026-01-06 00:00:00+00', 6, 'none', false, 2, false, false, NULL, '{"table": "orders"}', NULL, 0, NULL, NULL, '2026-01-04 00:00:00+00', false, NULL, '2026-12-26 10:50:14.398643+00', NULL),
	(3, 'killed', 'cancelled', '2026-01-01 00:00:00+00', '2026-01-03 00:00:00+00', '{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}', '2026-01-01 00:00:00+00', '2026-01-03 00:00:00+00', 3, 'none', false, 1, false, false, NULL, NULL, NULL, 0, NULL, NULL, '2026-01-01 00:00:00+00', false, NULL, '2026-12-26 10:50:18.215299+00', '2026-12-26 10:50:51.565145+00');
INSERT INTO public.backfill_point VALUES
	(1, '2026-01-01 00:00:00+00', 'created', 'backfill__2026-01-01T00:00:00+00:00', 'failed'),
	(2, '2026-01-02 00:00:00+00', 'created', 'backfill__2026-01-02T00:00:00+00:00', 'success'),
	(2, '2026-01-03 00:00:00+00', 'created', 'backfill__2026-01-03T00:00:00+00:00', 'running'),
	(3, '2026-01-01 00:00:00+00', 'created', 'backfill__2026-01-01T00:00:00+00:00', 'running'),
	(2, '2026-01-01 00:00:00+00', 'created', 'backfill__2026-01-01T00:00:00+00:00', 'success'),
	(2, '2026-01-04 00:00:00+00', 'created', 'backfill__2026-01-04T00:00:00+00:00', 'running');
INSERT INTO public.callback VALUES
	(1, 'called_back', NULL, '{"token": "", "path": "in_flight.py", "dag_id": "called_back", "task_id": "", "timeout": 300, "run_id": "manual__2026-01-01T00:00:00+00:00", "run_type": "manual", "conf": {}, "logical_date": "2026-01-01T00:00:00+00:00", "data_interval_start": "2026-01-01T00:00:00+00:00", "data_interval_end": "2026-01-01T00:00:00+00:00", "run_after": "2026-12-26T10:50:23.899225+00:00", "run_start_date": "2026-12-26T10:50:23.921933+00:00", "event": "failure", "reason": "t: the command exited with status 1"}', '2026-12-26 10:50:24.099386+00', '<BOOT>.c583b911-a669-30a9c93221dbe297', '<HOST>:<HOME>');
INSERT INTO public.control VALUES
	(48, '<HOST>', 21097, 24, 6, 'celery', '2026-12-26 10:50:28.092924+00', '2026-12-26 10:50:34.498561+00');
INSERT INTO public.dag VALUES
	('brittle', 'in_flight.py', 'b048d5a50a43fecaa59ee2a05891d105', true, 'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b', 'ok', NULL, false, NULL, NULL, 86401, 7),
	('history', 'history.py', 'bee76328585935f37702ff49298b879c', false, 'f1c9caf06db275805b7f4f51bf97201cc7a1b2787f481fbbb0984db704e2b5fe', 'ok', NULL, false, '2026-01-03 00:00:00+00', NULL, 86401, 6),
	('half_done', 'in_flight.py', '39364b36ec2ce95c2ff4b933850fa72f', true, 'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b', 'ok', NULL, false, NULL, NULL, 86401, 26),
	('called_back', 'in_flight.py', 'e804e56ef24a9dd188406e666f9391f2', true, 'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b', 'ok', NULL, false, NULL, NULL, 1, 36),
	('remote', 'in_flight.py', '87f1d0858314d4c13160c1ef1dc23ed6', true, 'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b', 'ok', NULL, false, NULL, NULL, 1, 42),
	('steered', 'in_flight.py', 'b3379273c47fb926ae232edd4b70fde8', true, 'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b', 'ok', NULL, false, NULL, NULL, 1, 47),
	('killed', 'in_flight.py', '6c861d7c2338bacef4f1d5569424f002', true, 'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b', 'ok', NULL, false, NULL, NULL, 86401, 48);
INSERT INTO public.dag_file VALUES
	('history.py', '{"<HOME>/dags/history.py": "<FINGERPRINT history.py>", "settings": "None:False"}', NULL, '[]'),
	('broken.py', '{"<HOME>/dags/broken.py": "<FINGERPRINT broken.py>", "settings": "None:False"}', 'broken.py:3: schedule ''every now and then'' is neither a preset nor five cron fields (minute hour day month weekday).', '[]'),
	('in_flight.py', '{"<HOME>/dags/in_flight.py": "<FINGERPRINT in_flight.py>", "settings": "None:False"}', NULL, '[]');
INSERT INTO public.dag_spec VALUES
	('bee76328585935f37702ff49298b879c', '{"dag_id": "history", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "push", "operator": "PythonOperator"}, {"task_id": "choose", "operator": "BranchPythonOperator"}, {"task_id": "flaky", "retries": 1, "retry_delay": 0, "operator": "BashOperator"}, {"task_id": "double", "upstream": ["push"], "operator": "PythonOperator", "pool": "warehouse", "mapped": "double"}, {"task_id": "chosen", "upstream": ["choose"], "empty": true, "operator": "EmptyOperator"}, {"task_id": "passed_over", "upstream": ["choose"], "empty": true, "operator": "EmptyOperator"}, {"task_id": "show", "upstream": ["double"], "operator": "PythonOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-02T00:00:00+00:00", "catchup": true, "owners": ["airflow"]}'),
	('39364b36ec2ce95c2ff4b933850fa72f', '{"dag_id": "half_done", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "extract", "retries": 1, "retry_delay": 0, "operator": "BashOperator"}, {"task_id": "load", "upstream": ["extract"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-06T00:00:00+00:00", "owners": ["airflow"]}'),
	('b048d5a50a43fecaa59ee2a05891d105', '{"dag_id": "brittle", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-06T00:00:00+00:00", "owners": ["airflow"]}'),
	('6c861d7c2338bacef4f1d5569424f002', '{"dag_id": "killed", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "retries": 1, "retry_delay": 0, "operator": "BashOperator"}, {"task_id": "after", "upstream": ["t"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-06T00:00:00+00:00", "owners": ["airflow"]}'),
	('b3379273c47fb926ae232edd4b70fde8', '{"dag_id": "steered", "schedule": {}, "tasks": [{"task_id": "cleared", "operator": "BashOperator"}, {"task_id": "marked_success", "operator": "BashOperator"}, {"task_id": "marked_failed", "retries": 1, "retry_delay": 0, "operator": "BashOperator"}, {"task_id": "after", "upstream": ["marked_success"], "operator": "BashOperator"}], "owners": ["airflow"]}'),
	('e804e56ef24a9dd188406e666f9391f2', '{"dag_id": "called_back", "schedule": {}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "callbacks": ["failure"], "owners": ["airflow"]}'),
	('87f1d0858314d4c13160c1ef1dc23ed6', '{"dag_id": "remote", "schedule": {}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "owners": ["airflow"]}');
INSERT INTO public.handover VALUES
	('<BOOT>.c583b911-a669-d083d2c79b29c12e', 'celery@<HOST>.f9facc', '{"token": "<BOOT>.c583b911-a669-d083d2c79b29c12e", "path": "in_flight.py", "dag_id": "remote", "task_id": "t", "run_id": "manual__2026-01-01T00:00:00+00:00", "run_type": "manual", "conf": {}, "logical_date": "2026-01-01T00:00:00+00:00", "data_interval_start": "2026-01-01T00:00:00+00:00", "data_interval_end": "2026-01-01T00:00:00+00:00", "run_after": "2026-12-26T10:50:32.856967+00:00", "run_start_date": "2026-12-26T10:50:32.919404+00:00", "task_start_date": "2026-12-26T10:50:34.498561+00:00", "worker": "celery@<HOST>.f9facc"}', true, false, '{"result": "success", "ended_at": "2026-12-26T10:50:52.577615+00:00", "xcoms": {"return_value": "\"after\""}, "called_back": true}');
INSERT INTO public.log_piece VALUES
	('remote', 'manual__2026-01-01T00:00:00+00:00', 't', -1, 1, 0, '\x6265666f72650a', '2026-12-26 10:50:37.195689+00'),
	('remote', 'manual__2026-01-01T00:00:00+00:00', 't', -1, 1, 7, '\x61667465720a', '2026-12-26 10:50:52.588639+00');
INSERT INTO public.minisched_version VALUES
	('0001');
INSERT INTO public.pool VALUES
	('warehouse', 2, 'Two at a time');
INSERT INTO public.run VALUES
	(1, 'brittle', 'backfill__2026-01-01T00:00:00+00:00', 'backfill', 'failed', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', true, '{}', 'b048d5a50a43fecaa59ee2a05891d105', NULL, 1, 1, false, 0, '2026-12-26 10:50:04.000322+00', '2026-12-26 10:50:04.910006+00', 't: the command exited with status 1'),
	(2, 'history', 'scheduled__2026-01-01T00:00:00+00:00', 'scheduled', 'success', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', true, '{}', 'bee76328585935f37702ff49298b879c', NULL, NULL, NULL, false, 0, '2026-12-26 10:50:04.000322+00', '2026-12-26 10:50:08.690785+00', NULL),
	(3, 'history', 'scheduled__2026-01-02T00:00:00+00:00', 'scheduled', 'failed', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', true, '{}', 'bee76328585935f37702ff49298b879c', NULL, NULL, NULL, false, 0, '2026-12-26 10:50:04.000322+00', '2026-12-26 10:50:09.179581+00', 'flaky: the command exited with status 1'),
	(5, 'half_done', 'backfill__2026-01-02T00:00:00+00:00', 'backfill', 'success', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', true, '{"table": "orders"}', '39364b36ec2ce95c2ff4b933850fa72f', NULL, 2, 2, false, 0, '2026-12-26 10:50:14.465715+00', '2026-12-26 10:50:17.077625+00', NULL),
	(6, 'half_done', 'backfill__2026-01-03T00:00:00+00:00', 'backfill', 'running', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', true, '{"table": "orders"}', '39364b36ec2ce95c2ff4b933850fa72f', NULL, 2, 2, false, 0, '2026-12-26 10:50:17.077625+00', NULL, NULL),
	(4, 'half_done', 'backfill__2026-01-01T00:00:00+00:00', 'backfill', 'success', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', true, '{"table": "orders"}', '39364b36ec2ce95c2ff4b933850fa72f', NULL, 2, 2, false, 0, '2026-12-26 10:50:14.465715+00', '2026-12-26 10:50:18.36826+00', NULL),
	(8, 'half_done', 'backfill__2026-01-04T00:00:00+00:00', 'backfill', 'running', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', '2026-01-05 00:00:00+00', true, '{"table": "orders"}', '39364b36ec2ce95c2ff4b933850fa72f', NULL, 2, 2, false, 0, '2026-12-26 10:50:18.36826+00', NULL, NULL),
	(10, 'called_back', 'manual__2026-01-01T00:00:00+00:00', 'manual', 'failed', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-12-26 10:50:23.899225+00', false, '{}', 'e804e56ef24a9dd188406e666f9391f2', NULL, NULL, NULL, false, 0, '2026-12-26 10:50:23.921933+00', '2026-12-26 10:50:24.099386+00', 't: the command exited with status 1'),
	(11, 'remote', 'manual__2026-01-01T00:00:00+00:00', 'manual', 'running', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-12-26 10:50:32.856967+00', false, '{}', '87f1d0858314d4c13160c1ef1dc23ed6', NULL, NULL, NULL, false, 0, '2026-12-26 10:50:32.919404+00', NULL, NULL),
	(9, 'steered', 'manual__2026-01-01T00:00:00+00:00', 'manual', 'running', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-12-26 10:50:21.049301+00', false, '{}', 'b3379273c47fb926ae232edd4b70fde8', NULL, NULL, NULL, false, 1, '2026-12-26 10:50:21.087238+00', NULL, NULL),
	(7, 'killed', 'backfill__2026-01-01T00:00:00+00:00', 'backfill', 'running', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', true, '{}', '6c861d7c2338bacef4f1d5569424f002', NULL, 3, 3, false, 0, '2026-12-26 10:50:18.277834+00', NULL, 'killed: backfill 3 was cancelled with --kill');
INSERT INTO public.secret VALUES
	('variable', 'city', 'gAAAAABrL5vS9mZy2i7FDf2ZFh1X3MlfdwxXzLVzwMDSwfpsGeZlAVa46faZnKBkPnxjxIDNZVrYGhu-PqPIoX0iOTFRURFHrFI6yZCiJqJ0fTIH6EBoUJkmEKq_2ebmmRPqAIEK4zSHs_YfOj_45kg5v0Jde9FC9PsTg7lPIHmeOo9l3QG_iII='),
	('connection', 'warehouse', 'gAAAAABrL5vU0nzsuea0jp_FEHbPMWOzPpnja-t02Q07S8hJ586VDdPXWCxUW4AJhemYBc3gK-Q7OomlQdHirCL1Lql1Ea9n8edCT7W5jQNjOMntPAjGUh8aOFUPwgnD8Vxt5dpu372Vr7kFw3b36NuCH0VghCsIOc9h7Fg5fi4qMA33j6vwJpkA_lCG-M8ewuJQHWJg5H5rVi02f-X0p1CgIFnmS4YME1lLMky3Kuldrz8KfzKt79vuBso6UsLZMQZnL2mq9C0zXKedOGlj0FWGB5MS2Di-N1dcdSqwgjsy6s-_uo5nUDwGK9HA3jmS0XptpwGvQeZW');
INSERT INTO public.task VALUES
	(9, 'marked_failed', -1, 'running', 1, 0, NULL, '2026-12-26 10:50:21.087238+00', NULL, NULL, NULL),
	(1, 't', -1, 'failed', 1, 0, NULL, '2026-12-26 10:50:04.000322+00', '2026-12-26 10:50:04.841897+00', 'the command exited with status 1', NULL),
	(2, 'push', -1, 'success', 1, 0, NULL, '2026-12-26 10:50:04.000322+00', '2026-12-26 10:50:04.774903+00', NULL, NULL),
	(2, 'choose', -1, 'success', 1, 0, NULL, '2026-12-26 10:50:04.000322+00', '2026-12-26 10:50:04.800699+00', NULL, '["passed_over"]'),
	(2, 'chosen', -1, 'success', 0, 0, NULL, '2026-12-26 10:50:04.910006+00', '2026-12-26 10:50:04.910006+00', NULL, NULL),
	(2, 'passed_over', -1, 'skipped', 0, 0, NULL, '2026-12-26 10:50:04.910006+00', '2026-12-26 10:50:04.910006+00', NULL, NULL),
	(3, 'push', -1, 'success', 1, 0, NULL, '2026-12-26 10:50:04.000322+00', '2026-12-26 10:50:04.880975+00', NULL, NULL),
	(3, 'choose', -1, 'success', 1, 0, NULL, '2026-12-26 10:50:04.000322+00', '2026-12-26 10:50:04.884643+00', NULL, '["passed_over"]'),
	(3, 'chosen', -1, 'success', 0, 0, NULL, '2026-12-26 10:50:04.910006+00', '2026-12-26 10:50:04.910006+00', NULL, NULL),
	(3, 'passed_over', -1, 'skipped', 0, 0, NULL, '2026-12-26 10:50:04.910006+00', '2026-12-26 10:50:04.910006+00', NULL, NULL),
	(2, 'flaky', -1, 'success', 2, 0, NULL, '2026-12-26 10:50:05.038905+00', '2026-12-26 10:50:05.137905+00', NULL, NULL),
	(3, 'flaky', -1, 'failed', 2, 0, NULL, '2026-12-26 10:50:05.038905+00', '2026-12-26 10:50:05.167989+00', 'the command exited with status 1', NULL),
	(2, 'double', 1, 'success', 1, 0, NULL, '2026-12-26 10:50:06.844203+00', '2026-12-26 10:50:07.323371+00', NULL, NULL),
	(2, 'double', 0, 'success', 1, 0, NULL, '2026-12-26 10:50:06.291619+00', '2026-12-26 10:50:07.337261+00', NULL, NULL),
	(3, 'double', 0, 'success', 1, 0, NULL, '2026-12-26 10:50:07.337996+00', '2026-12-26 10:50:07.920127+00', NULL, NULL),
	(3, 'double', 1, 'success', 1, 0, NULL, '2026-12-26 10:50:07.351569+00', '2026-12-26 10:50:07.93166+00', NULL, NULL),
	(2, 'show', -1, 'success', 1, 0, NULL, '2026-12-26 10:50:07.351569+00', '2026-12-26 10:50:08.67784+00', NULL, NULL),
	(3, 'show', -1, 'success', 1, 0, NULL, '2026-12-26 10:50:07.957697+00', '2026-12-26 10:50:09.163697+00', NULL, NULL),
	(5, 'extract', -1, 'success', 1, 0, NULL, '2026-12-26 10:50:14.465715+00', '2026-12-26 10:50:14.733691+00', NULL, NULL),
	(4, 'extract', -1, 'success', 1, 0, NULL, '2026-12-26 10:50:14.465715+00', '2026-12-26 10:50:14.736201+00', NULL, NULL),
	(5, 'load', -1, 'success', 1, 0, NULL, '2026-12-26 10:50:14.739809+00', '2026-12-26 10:50:17.047661+00', NULL, NULL),
	(6, 'load', -1, 'waiting', 0, 0, NULL, NULL, NULL, NULL, NULL),
	(6, 'extract', -1, 'running', 1, 0, NULL, '2026-12-26 10:50:17.077625+00', NULL, NULL, NULL),
	(7, 'after', -1, 'waiting', 0, 0, NULL, NULL, NULL, NULL, NULL),
	(7, 't', -1, 'running', 1, 0, NULL, '2026-12-26 10:50:18.277834+00', NULL, NULL, NULL),
	(4, 'load', -1, 'success', 1, 0, NULL, '2026-12-26 10:50:14.766569+00', '2026-12-26 10:50:17.17581+00', NULL, NULL),
	(8, 'load', -1, 'waiting', 0, 0, NULL, NULL, NULL, NULL, NULL),
	(8, 'extract', -1, 'running', 1, 0, NULL, '2026-12-26 10:50:18.36826+00', NULL, NULL, NULL),
	(9, 'after', -1, 'waiting', 0, 0, NULL, NULL, NULL, NULL, NULL),
	(10, 't', -1, 'failed', 1, 0, NULL, '2026-12-26 10:50:23.921933+00', '2026-12-26 10:50:24.054072+00', 'the command exited with status 1', NULL),
	(11, 't', -1, 'running', 1, 0, NULL, '2026-12-26 10:50:34.498561+00', NULL, NULL, NULL),
	(9, 'cleared', -1, 'restarting', 1, 0, NULL, '2026-12-26 10:50:21.087238+00', NULL, NULL, NULL),
	(9, 'marked_success', -1, 'running', 1, 0, NULL, '2026-12-26 10:50:21.087238+00', NULL, NULL, NULL);
INSERT INTO public.worker VALUES
	('celery@<HOST>.f9facc', '<HOST>', 21441, '["default"]', 16, 8, 'ready', '{}', '2026-12-26 10:50:52.248399+00');
INSERT INTO public.xcom VALUES
	(2, 'push', -1, 'json', '{"list":[1,2.5,null,true],"text":"Z\u00fcrich"}', '2026-12-26 10:50:04.910006+00'),
	(2, 'push', -1, 'datetime', '{"__minisched__":"datetime","value":"2026-01-01T06:30:00+00:00"}', '2026-12-26 10:50:04.910006+00'),
	(2, 'push', -1, 'pendulum', '{"__minisched__":"pendulum","value":["2026-01-01T00:00:00+09:00","Asia/Tokyo"]}', '2026-12-26 10:50:04.910006+00'),
	(2, 'push', -1, 'date', '{"__minisched__":"date","value":"2026-01-01"}', '2026-12-26 10:50:04.910006+00'),
	(2, 'push', -1, 'timedelta', '{"__minisched__":"timedelta","value":129600.0}', '2026-12-26 10:50:04.910006+00'),
	(2, 'push', -1, 'decimal', '{"__minisched__":"decimal","value":"1.10"}', '2026-12-26 10:50:04.910006+00'),
	(2, 'push', -1, 'uuid', '{"__minisched__":"uuid","value":"00000000-0000-0000-0000-000000000007"}', '2026-12-26 10:50:04.910006+00'),
	(2, 'push', -1, 'tuple', '{"__minisched__":"tuple","value":[1,{"__minisched__":"tuple","value":["two"]}]}', '2026-12-26 10:50:04.910006+00'),
	(2, 'push', -1, 'set', '{"__minisched__":"set","value":[3]}', '2026-12-26 10:50:04.910006+00'),
	(2, 'push', -1, 'frozenset', '{"__minisched__":"frozenset","value":[4]}', '2026-12-26 10:50:04.910006+00'),
	(2, 'push', -1, 'dict', '{"__minisched__":"dict","value":[["__minisched__","a key that looks like a tag"]]}', '2026-12-26 10:50:04.910006+00'),
	(2, 'push', -1, 'return_value', '[1,2]', '2026-12-26 10:50:04.910006+00'),
	(2, 'choose', -1, 'return_value', '"chosen"', '2026-12-26 10:50:04.910006+00'),
	(3, 'push', -1, 'json', '{"list":[1,2.5,null,true],"text":"Z\u00fcrich"}', '2026-12-26 10:50:04.910006+00'),
	(3, 'push', -1, 'datetime', '{"__minisched__":"datetime","value":"2026-01-01T06:30:00+00:00"}', '2026-12-26 10:50:04.910006+00'),
	(3, 'push', -1, 'pendulum', '{"__minisched__":"pendulum","value":["2026-01-01T00:00:00+09:00","Asia/Tokyo"]}', '2026-12-26 10:50:04.910006+00'),
	(3, 'push', -1, 'date', '{"__minisched__":"date","value":"2026-01-01"}', '2026-12-26 10:50:04.910006+00'),
	(3, 'push', -1, 'timedelta', '{"__minisched__":"timedelta","value":129600.0}', '2026-12-26 10:50:04.910006+00'),
	(3, 'push', -1, 'decimal', '{"__minisched__":"decimal","value":"1.10"}', '2026-12-26 10:50:04.910006+00'),
	(3, 'push', -1, 'uuid', '{"__minisched__":"uuid","value":"00000000-0000-0000-0000-000000000007"}', '2026-12-26 10:50:04.910006+00'),
	(3, 'push', -1, 'tuple', '{"__minisched__":"tuple","value":[1,{"__minisched__":"tuple","value":["two"]}]}', '2026-12-26 10:50:04.910006+00'),
	(3, 'push', -1, 'set', '{"__minisched__":"set","value":[3]}', '2026-12-26 10:50:04.910006+00'),
	(3, 'push', -1, 'frozenset', '{"__minisched__":"frozenset","value":[4]}', '2026-12-26 10:50:04.910006+00'),
	(3, 'push', -1, 'dict', '{"__minisched__":"dict","value":[["__minisched__","a key that looks like a tag"]]}', '2026-12-26 10:50:04.910006+00'),
	(3, 'push', -1, 'return_value', '[1,2]', '2026-12-26 10:50:04.910006+00'),
	(3, 'choose', -1, 'return_value', '"chosen"', '2026-12-26 10:50:04.910006+00'),
	(2, 'flaky', -1, 'return_value', '"try 2"', '2026-12-26 10:50:05.155357+00'),
	(2, 'double', 1, 'return_value', '4', '2026-12-26 10:50:07.337996+00'),
	(2, 'double', 0, 'return_value', '2', '2026-12-26 10:50:07.351569+00'),
	(3, 'double', 0, 'return_value', '2', '2026-12-26 10:50:07.939154+00'),
	(3, 'double', 1, 'return_value', '4', '2026-12-26 10:50:07.957697+00'),
	(5, 'extract', -1, 'return_value', '"rows of 2026-01-02"', '2026-12-26 10:50:14.739809+00'),
	(4, 'extract', -1, 'return_value', '"rows of 2026-01-01"', '2026-12-26 10:50:14.766569+00'),
	(5, 'load', -1, 'return_value', '"rows of 2026-01-02 into orders"', '2026-12-26 10:50:17.077625+00'),
	(4, 'load', -1, 'return_value', '"rows of 2026-01-01 into orders"', '2026-12-26 10:50:18.36826+00');
SELECT pg_catalog.setval('public.backfill_id_seq', 3, true);
SELECT pg_catalog.setval('public.callback_id_seq', 1, true);
SELECT pg_catalog.setval('public.run_id_seq', 11, true);
ALTER TABLE ONLY public.minisched_version
    ADD CONSTRAINT minisched_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.attempt
    ADD CONSTRAINT pk_attempt PRIMARY KEY (run, task_id, map_index, try_number);
ALTER TABLE ONLY public.backfill
    ADD CONSTRAINT pk_backfill PRIMARY KEY (id);
ALTER TABLE ONLY public.backfill_point
    ADD CONSTRAINT pk_backfill_point PRIMARY KEY (backfill_id, logical_date);
ALTER TABLE ONLY public.callback
    ADD CONSTRAINT pk_callback PRIMARY KEY (id);
ALTER TABLE ONLY public.dag
    ADD CONSTRAINT pk_dag PRIMARY KEY (dag_id);
ALTER TABLE ONLY public.dag_file
    ADD CONSTRAINT pk_dag_file PRIMARY KEY (path);
ALTER TABLE ONLY public.dag_spec
    ADD CONSTRAINT pk_dag_spec PRIMARY KEY (id);
ALTER TABLE ONLY public.handover
    ADD CONSTRAINT pk_handover PRIMARY KEY (token);
ALTER TABLE ONLY public.log_piece
    ADD CONSTRAINT pk_log_piece PRIMARY KEY (dag_id, run_id, task_id, map_index, try_number, "position");
ALTER TABLE ONLY public.pool
    ADD CONSTRAINT pk_pool PRIMARY KEY (name);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT pk_run PRIMARY KEY (id);
ALTER TABLE ONLY public.secret
    ADD CONSTRAINT pk_secret PRIMARY KEY (kind, name);
ALTER TABLE ONLY public.task
    ADD CONSTRAINT pk_task PRIMARY KEY (run, task_id, map_index);
ALTER TABLE ONLY public.worker
    ADD CONSTRAINT pk_worker PRIMARY KEY (name);
ALTER TABLE ONLY public.xcom
    ADD CONSTRAINT pk_xcom PRIMARY KEY (run, task_id, map_index, key);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT uq_run_dag_id_logical_date UNIQUE (dag_id, logical_date);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT uq_run_dag_id_run_id UNIQUE (dag_id, run_id);
CREATE INDEX ix_backfill_point_outcome ON public.backfill_point USING btree (backfill_id, outcome, state);
CREATE INDEX ix_backfill_state ON public.backfill USING btree (state);
CREATE INDEX ix_dag_path ON public.dag USING btree (path);
CREATE INDEX ix_log_piece_written_at ON public.log_piece USING btree (written_at);
CREATE INDEX ix_run_state ON public.run USING btree (state, dag_id, paced_by, logical_date);
ALTER TABLE ONLY public.attempt
    ADD CONSTRAINT fk_attempt_run FOREIGN KEY (run) REFERENCES public.run(id);
ALTER TABLE ONLY public.backfill
    ADD CONSTRAINT fk_backfill_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id);
ALTER TABLE ONLY public.backfill_point
    ADD CONSTRAINT fk_backfill_point_backfill_id FOREIGN KEY (backfill_id) REFERENCES public.backfill(id);
ALTER TABLE ONLY public.callback
    ADD CONSTRAINT fk_callback_backfill_id FOREIGN KEY (backfill_id) REFERENCES public.backfill(id);
ALTER TABLE ONLY public.callback
    ADD CONSTRAINT fk_callback_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id);
ALTER TABLE ONLY public.dag
    ADD CONSTRAINT fk_dag_spec_id FOREIGN KEY (spec_id) REFERENCES public.dag_spec(id);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT fk_run_backfill_id FOREIGN KEY (backfill_id) REFERENCES public.backfill(id);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT fk_run_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT fk_run_paced_by FOREIGN KEY (paced_by) REFERENCES public.backfill(id);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT fk_run_spec_id FOREIGN KEY (spec_id) REFERENCES public.dag_spec(id);
ALTER TABLE ONLY public.task
    ADD CONSTRAINT fk_task_run FOREIGN KEY (run) REFERENCES public.run(id);
ALTER TABLE ONLY public.xcom
    ADD CONSTRAINT fk_xcom_run FOREIGN KEY (run) REFERENCES public.run(id);
