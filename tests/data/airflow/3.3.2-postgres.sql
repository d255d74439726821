CREATE TABLE public.dag (
    dag_id character varying(250) NOT NULL,
    is_paused boolean NOT NULL,
    is_stale boolean NOT NULL,
    exceeds_max_non_backfill boolean DEFAULT false NOT NULL,
    last_parsed_time timestamp with time zone,
    last_parse_duration double precision,
    last_expired timestamp with time zone,
    fileloc character varying(2000),
    relative_fileloc character varying(2000),
    bundle_name character varying(250) NOT NULL,
    bundle_version character varying(200),
    owners character varying(2000),
    dag_display_name character varying(2000),
    description text,
    timetable_type character varying(255) NOT NULL,
    timetable_summary text,
    timetable_description character varying(1000),
    timetable_partitioned boolean DEFAULT false NOT NULL,
    timetable_periodic boolean DEFAULT false NOT NULL,
    partition_mapper_info json NOT NULL,
    asset_expression json,
    deadline json,
    max_active_tasks integer NOT NULL,
    max_active_runs integer,
    max_consecutive_failed_dag_runs integer NOT NULL,
    has_task_concurrency_limits boolean NOT NULL,
    has_import_errors boolean DEFAULT false,
    fail_fast boolean DEFAULT false NOT NULL,
    allowed_run_types json,
    next_dagrun timestamp with time zone,
    next_dagrun_data_interval_start timestamp with time zone,
    next_dagrun_data_interval_end timestamp with time zone,
    next_dagrun_partition_key character varying(255),
    next_dagrun_partition_date timestamp with time zone,
    next_dagrun_create_after timestamp with time zone
);
CREATE TABLE public.dag_run (
    id integer NOT NULL,
    dag_id character varying(250) NOT NULL,
    queued_at timestamp with time zone,
    logical_date timestamp with time zone,
    start_date timestamp with time zone,
    end_date timestamp with time zone,
    state character varying(50),
    run_id character varying(250) NOT NULL,
    creating_job_id integer,
    run_type character varying(50) NOT NULL,
    triggered_by character varying(50),
    triggering_user_name character varying(512),
    conf jsonb,
    data_interval_start timestamp with time zone,
    data_interval_end timestamp with time zone,
    run_after timestamp with time zone NOT NULL,
    last_scheduling_decision timestamp with time zone,
    log_template_id integer,
    created_at timestamp with time zone,
    updated_at timestamp with time zone,
    clear_number integer DEFAULT 0 NOT NULL,
    backfill_id integer,
    bundle_version character varying(250),
    scheduled_by_job_id integer,
    context_carrier jsonb,
    span_status character varying(250) DEFAULT 'not_started'::character varying NOT NULL,
    created_dag_version_id uuid,
    partition_key character varying(250),
    partition_date timestamp with time zone
);
CREATE SEQUENCE public.dag_run_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.dag_run_id_seq OWNED BY public.dag_run.id;
CREATE TABLE public.task_instance (
    id uuid NOT NULL,
    task_id character varying(250) NOT NULL,
    dag_id character varying(250) NOT NULL,
    run_id character varying(250) NOT NULL,
    map_index integer DEFAULT '-1'::integer NOT NULL,
    start_date timestamp with time zone,
    end_date timestamp with time zone,
    duration double precision,
    state character varying(20),
    try_number integer NOT NULL,
    max_tries integer DEFAULT '-1'::integer NOT NULL,
    hostname character varying(1000),
    unixname character varying(1000),
    pool character varying(256) NOT NULL,
    pool_slots integer NOT NULL,
    queue character varying(256),
    priority_weight integer,
    operator character varying(1000),
    custom_operator_name character varying(1000),
    queued_dttm timestamp with time zone,
    scheduled_dttm timestamp with time zone,
    queued_by_job_id integer,
    last_heartbeat_at timestamp with time zone,
    pid integer,
    executor character varying(1000),
    executor_config bytea,
    updated_at timestamp with time zone,
    rendered_map_index character varying(250),
    context_carrier jsonb,
    span_status character varying(250) DEFAULT 'not_started'::character varying NOT NULL,
    external_executor_id text,
    trigger_id integer,
    trigger_timeout timestamp with time zone,
    next_method character varying(1000),
    next_kwargs jsonb,
    task_display_name character varying(2000),
    dag_version_id uuid,
    retry_delay_override double precision,
    retry_reason character varying(500)
);
CREATE TABLE public.task_instance_history (
    task_instance_id uuid NOT NULL,
    task_id character varying(250) NOT NULL,
    dag_id character varying(250) NOT NULL,
    run_id character varying(250) NOT NULL,
    map_index integer DEFAULT '-1'::integer NOT NULL,
    try_number integer NOT NULL,
    start_date timestamp with time zone,
    end_date timestamp with time zone,
    duration double precision,
    state character varying(20),
    max_tries integer DEFAULT '-1'::integer,
    hostname character varying(1000),
    unixname character varying(1000),
    pool character varying(256) NOT NULL,
    pool_slots integer NOT NULL,
    queue character varying(256),
    priority_weight integer,
    operator character varying(1000),
    custom_operator_name character varying(1000),
    queued_dttm timestamp with time zone,
    scheduled_dttm timestamp with time zone,
    queued_by_job_id integer,
    pid integer,
    executor character varying(1000),
    executor_config bytea,
    updated_at timestamp with time zone,
    rendered_map_index character varying(250),
    context_carrier jsonb,
    span_status character varying(250) DEFAULT 'not_started'::character varying NOT NULL,
    external_executor_id text,
    trigger_id integer,
    trigger_timeout timestamp without time zone,
    next_method character varying(1000),
    next_kwargs jsonb,
    task_display_name character varying(2000),
    dag_version_id uuid,
    retry_delay_override double precision,
    retry_reason character varying(500)
);
ALTER TABLE ONLY public.dag_run ALTER COLUMN id SET DEFAULT nextval('public.dag_run_id_seq'::regclass);
INSERT INTO public.dag VALUES ('idle', true, false, false, '2026-12-26 19:43:41.425503+00', NULL, NULL, '/dags/history.py', 'history.py', 'dags-folder', NULL, 'airflow', NULL, NULL, 'CronTriggerTimetable', '0 0 * * *', 'At 00:00', false, true, '[]', NULL, NULL, 16, 16, 0, false, false, false, 'null', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.dag VALUES ('by_hand', false, false, false, '2026-12-26 19:43:41.403692+00', NULL, NULL, '/dags/history.py', 'history.py', 'dags-folder', NULL, 'airflow', NULL, NULL, 'NullTimetable', 'None', 'Never, external triggers only', false, false, '[]', NULL, NULL, 16, 16, 0, false, false, false, 'null', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.dag VALUES ('flaky', false, false, false, '2026-12-26 19:43:41.416823+00', NULL, NULL, '/dags/history.py', 'history.py', 'dags-folder', NULL, 'airflow', NULL, NULL, 'CronTriggerTimetable', '0 0 * * *', 'At 00:00', false, true, '[]', NULL, NULL, 16, 16, 0, false, false, false, 'null', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.dag VALUES ('orders', false, false, false, '2026-12-26 19:43:41.434345+00', NULL, NULL, '/dags/history.py', 'history.py', 'dags-folder', NULL, 'airflow', NULL, NULL, 'CronTriggerTimetable', '0 0 * * *', 'At 00:00', false, true, '[]', NULL, NULL, 16, 16, 0, false, false, false, 'null', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.dag VALUES ('slow', false, false, false, '2026-12-26 19:43:41.443294+00', NULL, NULL, '/dags/history.py', 'history.py', 'dags-folder', NULL, 'airflow', NULL, NULL, 'CronTriggerTimetable', '0 0 * * *', 'At 00:00', false, true, '[]', NULL, NULL, 16, 16, 0, false, false, false, 'null', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.dag_run VALUES (4, 'orders', '2026-12-26 19:43:50.779539+00', '2026-01-01 00:00:00+00', '2026-12-26 19:43:50.853404+00', '2026-12-26 19:44:10.777924+00', 'success', 'scheduled__2026-01-01T00:00:00+00:00', 1, 'scheduled', 'TIMETABLE', NULL, '{}', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-12-26 19:44:10.774828+00', 2, '2026-12-26 19:43:50.782773+00', '2026-12-26 19:44:10.779091+00', 0, NULL, NULL, 1, '{"__var": {"traceparent": "00-a90407ff358e125ce335b4144e62eda9-ec10d34b1b925961-00"}, "__type": "dict"}', 'not_started', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.dag_run VALUES (5, 'slow', '2026-12-26 19:43:51.175284+00', '2026-01-02 00:00:00+00', '2026-12-26 19:43:51.380523+00', '2026-12-26 19:44:00.981427+00', 'success', 'scheduled__2026-01-02T00:00:00+00:00', 1, 'scheduled', 'TIMETABLE', NULL, '{}', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-12-26 19:44:00.97199+00', 2, '2026-12-26 19:43:51.192889+00', '2026-12-26 19:44:00.982612+00', 0, NULL, NULL, 1, '{"__var": {"traceparent": "00-6d8d391e34720aecb082b404d99cf2e1-be897e952f32407a-00"}, "__type": "dict"}', 'not_started', '01a2b3e1-5fbc-7bbb-ac0a-bf33f48f52a6', NULL, NULL);
INSERT INTO public.dag_run VALUES (7, 'orders', '2026-12-26 19:43:51.282023+00', '2026-01-02 00:00:00+00', '2026-12-26 19:43:51.377419+00', '2026-12-26 19:44:16.83312+00', 'success', 'scheduled__2026-01-02T00:00:00+00:00', 1, 'scheduled', 'TIMETABLE', NULL, '{}', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-12-26 19:44:16.83005+00', 2, '2026-12-26 19:43:51.290796+00', '2026-12-26 19:44:16.833926+00', 0, NULL, NULL, 1, '{"__var": {"traceparent": "00-bd363c3aae11e061ac5f2eb501a6d026-c1bf9eb091a877c7-00"}, "__type": "dict"}', 'not_started', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.dag_run VALUES (3, 'flaky', '2026-12-26 19:43:50.75925+00', '2026-01-01 00:00:00+00', '2026-12-26 19:43:50.842296+00', '2026-12-26 19:44:06.057162+00', 'success', 'scheduled__2026-01-01T00:00:00+00:00', 1, 'scheduled', 'TIMETABLE', NULL, '{}', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-12-26 19:44:06.054477+00', 2, '2026-12-26 19:43:50.763498+00', '2026-12-26 19:44:06.05799+00', 0, NULL, NULL, 1, '{"__var": {"traceparent": "00-915e833e4e17c7108bc3fb2ab8563707-38bb22f0c80884ed-00"}, "__type": "dict"}', 'not_started', '01a2b3e1-5fb9-7aef-b98d-f391ce789cee', NULL, NULL);
INSERT INTO public.dag_run VALUES (1, 'by_hand', '2026-12-26 19:43:45.270158+00', NULL, '2026-12-26 19:43:50.869358+00', '2026-12-26 19:44:05.835159+00', 'success', 'manual__2026-12-26T19:43:45.252656+00:00', NULL, 'manual', 'CLI', 'root', '{"why": "a test"}', NULL, NULL, '2026-12-26 19:43:45.252656+00', '2026-12-26 19:44:05.832811+00', 2, '2026-12-26 19:43:45.274106+00', '2026-12-26 19:44:05.835819+00', 0, NULL, NULL, 1, '{"__var": {"traceparent": "00-dee9c32aead29ca03895850bdb23a4e1-dad293aa2acf5399-00"}, "__type": "dict"}', 'not_started', '01a2b3e1-5fbb-70a9-b0cd-8a324bc40b82', NULL, NULL);
INSERT INTO public.dag_run VALUES (2, 'slow', '2026-12-26 19:43:50.705328+00', '2026-01-01 00:00:00+00', '2026-12-26 19:43:50.866106+00', '2026-12-26 19:44:00.688048+00', 'success', 'scheduled__2026-01-01T00:00:00+00:00', 1, 'scheduled', 'TIMETABLE', NULL, '{}', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-12-26 19:44:00.685161+00', 2, '2026-12-26 19:43:50.711737+00', '2026-12-26 19:44:00.68967+00', 0, NULL, NULL, 1, '{"__var": {"traceparent": "00-a91d722632ea860bfc48828ec86eaf1b-0bd1725e60062078-00"}, "__type": "dict"}', 'not_started', '01a2b3e1-5fbc-7bbb-ac0a-bf33f48f52a6', NULL, NULL);
INSERT INTO public.dag_run VALUES (8, 'orders', '2026-12-26 19:43:51.557909+00', '2026-01-03 00:00:00+00', '2026-12-26 19:43:51.596547+00', '2026-12-26 19:44:18.001844+00', 'success', 'scheduled__2026-01-03T00:00:00+00:00', 1, 'scheduled', 'TIMETABLE', NULL, '{}', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', '2026-12-26 19:44:17.999255+00', 2, '2026-12-26 19:43:51.559265+00', '2026-12-26 19:44:18.002642+00', 0, NULL, NULL, 1, '{"__var": {"traceparent": "00-cbf735db86c878f5143ce867802bfe67-cac41aee8480c8c8-00"}, "__type": "dict"}', 'not_started', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.dag_run VALUES (9, 'slow', '2026-12-26 19:43:51.569653+00', '2026-01-03 00:00:00+00', '2026-12-26 19:43:51.597693+00', NULL, 'running', 'scheduled__2026-01-03T00:00:00+00:00', 1, 'scheduled', 'TIMETABLE', NULL, '{}', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', '2026-12-26 19:44:17.994857+00', 2, '2026-12-26 19:43:51.571832+00', '2026-12-26 19:44:18.003096+00', 0, NULL, NULL, 1, '{"__var": {"traceparent": "00-1b6cfb0dc4bac89736d5ab270d2835ce-aa84f7b46e3e4ba2-00"}, "__type": "dict"}', 'not_started', '01a2b3e1-5fbc-7bbb-ac0a-bf33f48f52a6', NULL, NULL);
INSERT INTO public.dag_run VALUES (6, 'flaky', '2026-12-26 19:43:51.233992+00', '2026-01-02 00:00:00+00', '2026-12-26 19:43:51.358543+00', '2026-12-26 19:44:00.944004+00', 'failed', 'scheduled__2026-01-02T00:00:00+00:00', 1, 'scheduled', 'TIMETABLE', NULL, '{}', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-12-26 19:44:00.940456+00', 2, '2026-12-26 19:43:51.245525+00', '2026-12-26 19:44:00.945425+00', 0, NULL, NULL, 1, '{"__var": {"traceparent": "00-ff8a0afa9dcef7b1477e82e016c2c0e3-ceef191b2c1498db-00"}, "__type": "dict"}', 'not_started', '01a2b3e1-5fb9-7aef-b98d-f391ce789cee', NULL, NULL);
INSERT INTO public.dag_run VALUES (12, 'orders', '2026-12-26 19:43:51.884604+00', '2026-01-04 00:00:00+00', '2026-12-26 19:43:51.920932+00', '2026-12-26 19:44:17.98843+00', 'success', 'scheduled__2026-01-04T00:00:00+00:00', 1, 'scheduled', 'TIMETABLE', NULL, '{}', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', '2026-12-26 19:44:17.985775+00', 2, '2026-12-26 19:43:51.887059+00', '2026-12-26 19:44:17.990077+00', 0, NULL, NULL, 1, '{"__var": {"traceparent": "00-271bcd0df19bb9576baa74f3907afcd0-1079025b9b5708e3-00"}, "__type": "dict"}', 'not_started', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.dag_run VALUES (13, 'slow', '2026-12-26 19:43:51.899488+00', '2026-01-04 00:00:00+00', '2026-12-26 19:43:51.922726+00', '2026-12-26 19:44:05.707981+00', 'success', 'scheduled__2026-01-04T00:00:00+00:00', 1, 'scheduled', 'TIMETABLE', NULL, '{}', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', '2026-12-26 19:44:05.70607+00', 2, '2026-12-26 19:43:51.901724+00', '2026-12-26 19:44:05.713479+00', 0, NULL, NULL, 1, '{"__var": {"traceparent": "00-75b8827dad954c677f812bf537244593-a5ba6b465a7ba0d0-00"}, "__type": "dict"}', 'not_started', '01a2b3e1-5fbc-7bbb-ac0a-bf33f48f52a6', NULL, NULL);
INSERT INTO public.dag_run VALUES (11, 'flaky', '2026-12-26 19:43:51.868192+00', '2026-01-04 00:00:00+00', '2026-12-26 19:43:51.918787+00', '2026-12-26 19:44:11.916708+00', 'success', 'scheduled__2026-01-04T00:00:00+00:00', 1, 'scheduled', 'TIMETABLE', NULL, '{}', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', '2026-12-26 19:44:11.91442+00', 2, '2026-12-26 19:43:51.870942+00', '2026-12-26 19:44:11.917298+00', 0, NULL, NULL, 1, '{"__var": {"traceparent": "00-8c21fc5bce5212a0b6db21edd4093989-2098a693fc041393-00"}, "__type": "dict"}', 'not_started', '01a2b3e1-5fb9-7aef-b98d-f391ce789cee', NULL, NULL);
INSERT INTO public.dag_run VALUES (10, 'flaky', '2026-12-26 19:43:51.580541+00', '2026-01-03 00:00:00+00', '2026-12-26 19:43:51.59538+00', '2026-12-26 19:44:11.923293+00', 'success', 'scheduled__2026-01-03T00:00:00+00:00', 1, 'scheduled', 'TIMETABLE', NULL, '{}', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', '2026-12-26 19:44:11.921508+00', 2, '2026-12-26 19:43:51.582512+00', '2026-12-26 19:44:11.92398+00', 0, NULL, NULL, 1, '{"__var": {"traceparent": "00-56571a9db36603837e4c3e193a625da4-05635cf390fb9e0e-00"}, "__type": "dict"}', 'not_started', '01a2b3e1-5fb9-7aef-b98d-f391ce789cee', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-83f1-7b2d-a01f-f7b60b90557f', 'first', 'flaky', 'scheduled__2026-01-01T00:00:00+00:00', -1, '2026-12-26 19:43:51.385327+00', '2026-12-26 19:43:59.44927+00', 8.063943, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 2, 'BashOperator', 'BashOperator', '2026-12-26 19:43:51.031452+00', '2026-12-26 19:43:50.906919+00', 1, '2026-12-26 19:43:58.94141+00', 5493, NULL, '\x80057d942e', '2026-12-26 19:43:59.517017+00', NULL, '{"__var": {"traceparent": "00-915e833e4e17c7108bc3fb2ab8563707-38bb22f0c80884ed-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'first', '01a2b3e1-5fb9-7aef-b98d-f391ce789cee', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-841b-7712-9797-0c1334a6316c', 'extract', 'orders', 'scheduled__2026-01-01T00:00:00+00:00', -1, '2026-12-26 19:43:51.340034+00', '2026-12-26 19:43:59.462578+00', 8.122544, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 2, 'BashOperator', 'BashOperator', '2026-12-26 19:43:51.031452+00', '2026-12-26 19:43:50.943708+00', 1, '2026-12-26 19:43:58.945698+00', 5491, NULL, '\x80057d942e', '2026-12-26 19:43:59.521336+00', NULL, '{"__var": {"traceparent": "00-a90407ff358e125ce335b4144e62eda9-ec10d34b1b925961-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'extract', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-841c-70c3-9209-be0f743242f7', 'parts', 'orders', 'scheduled__2026-01-01T00:00:00+00:00', -1, '2026-12-26 19:43:51.428926+00', '2026-12-26 19:43:59.4839+00', 8.054974, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 2, '_PythonDecoratedOperator', '@task', '2026-12-26 19:43:51.031452+00', '2026-12-26 19:43:50.943708+00', 1, '2026-12-26 19:43:58.959204+00', 5495, NULL, '\x80057d942e', '2026-12-26 19:43:59.561112+00', NULL, '{"__var": {"traceparent": "00-a90407ff358e125ce335b4144e62eda9-ec10d34b1b925961-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'parts', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-85d9-7448-9c32-a92a98afcb58', 'first', 'flaky', 'scheduled__2026-01-02T00:00:00+00:00', -1, '2026-12-26 19:43:59.611817+00', '2026-12-26 19:43:59.917541+00', 0.305724, 'failed', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 2, 'BashOperator', 'BashOperator', '2026-12-26 19:43:51.538817+00', '2026-12-26 19:43:51.472546+00', 1, '2026-12-26 19:43:59.737508+00', 5644, NULL, '\x80057d942e', '2026-12-26 19:43:59.951993+00', NULL, '{"__var": {"traceparent": "00-ff8a0afa9dcef7b1477e82e016c2c0e3-ceef191b2c1498db-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'first', '01a2b3e1-5fb9-7aef-b98d-f391ce789cee', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-860b-7a69-9757-14c4b6969302', 'parts', 'orders', 'scheduled__2026-01-02T00:00:00+00:00', -1, '2026-12-26 19:43:59.61598+00', '2026-12-26 19:43:59.933515+00', 0.317535, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 2, '_PythonDecoratedOperator', '@task', '2026-12-26 19:43:51.538817+00', '2026-12-26 19:43:51.460772+00', 1, '2026-12-26 19:43:59.71709+00', 5645, NULL, '\x80057d942e', '2026-12-26 19:43:59.966258+00', NULL, '{"__var": {"traceparent": "00-bd363c3aae11e061ac5f2eb501a6d026-c1bf9eb091a877c7-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'parts', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-83d7-74bc-b6bc-ab9d94358140', 't', 'slow', 'scheduled__2026-01-01T00:00:00+00:00', -1, '2026-12-26 19:43:59.991962+00', '2026-12-26 19:44:00.203039+00', 0.211077, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, 'BashOperator', 'BashOperator', '2026-12-26 19:43:51.538817+00', '2026-12-26 19:43:50.959995+00', 1, '2026-12-26 19:44:00.082785+00', 5653, NULL, '\x80057d942e', '2026-12-26 19:44:00.225+00', NULL, '{"__var": {"traceparent": "00-a91d722632ea860bfc48828ec86eaf1b-0bd1725e60062078-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 't', '01a2b3e1-5fbc-7bbb-ac0a-bf33f48f52a6', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-870d-7560-8fc2-b322d77b2cd2', 'parts', 'orders', 'scheduled__2026-01-03T00:00:00+00:00', -1, '2026-12-26 19:44:00.28457+00', '2026-12-26 19:44:00.503582+00', 0.219012, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 2, '_PythonDecoratedOperator', '@task', '2026-12-26 19:43:51.833736+00', '2026-12-26 19:43:51.662331+00', 1, '2026-12-26 19:44:00.391161+00', 5661, NULL, '\x80057d942e', '2026-12-26 19:44:00.518991+00', NULL, '{"__var": {"traceparent": "00-cbf735db86c878f5143ce867802bfe67-cac41aee8480c8c8-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'parts', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-85da-7d4a-852e-bc434be687a2', 'second', 'flaky', 'scheduled__2026-01-02T00:00:00+00:00', -1, '2026-12-26 19:44:00.516908+00', '2026-12-26 19:44:00.516908+00', 0, 'upstream_failed', 0, 0, '', 'root', 'default_pool', 1, 'default', 1, 'BashOperator', 'BashOperator', NULL, NULL, NULL, NULL, NULL, NULL, '\x80057d942e', '2026-12-26 19:44:00.523859+00', NULL, '{"__var": {"traceparent": "00-ff8a0afa9dcef7b1477e82e016c2c0e3-ceef191b2c1498db-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, NULL, 'second', '01a2b3e1-5fb9-7aef-b98d-f391ce789cee', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-6e8a-7b38-816c-3d75e3dbb47d', 't', 'by_hand', 'manual__2026-12-26T19:43:45.252656+00:00', -1, '2026-12-26 19:44:05.136119+00', '2026-12-26 19:44:05.375636+00', 0.239517, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, 'BashOperator', 'BashOperator', '2026-12-26 19:43:52.490096+00', '2026-12-26 19:43:50.97197+00', 1, '2026-12-26 19:44:05.234139+00', 5877, NULL, '\x80057d942e', '2026-12-26 19:44:05.386855+00', NULL, '{"__var": {"traceparent": "00-dee9c32aead29ca03895850bdb23a4e1-dad293aa2acf5399-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 't', '01a2b3e1-5fbb-70a9-b0cd-8a324bc40b82', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-860a-7993-9c5d-dd61ea220b78', 'extract', 'orders', 'scheduled__2026-01-02T00:00:00+00:00', -1, '2026-12-26 19:44:05.427129+00', '2026-12-26 19:44:05.671644+00', 0.244515, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 2, 'BashOperator', 'BashOperator', '2026-12-26 19:44:00.734279+00', '2026-12-26 19:44:00.482514+00', 1, '2026-12-26 19:44:05.502253+00', 5884, NULL, '\x80057d942e', '2026-12-26 19:44:05.688998+00', NULL, '{"__var": {"traceparent": "00-bd363c3aae11e061ac5f2eb501a6d026-c1bf9eb091a877c7-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'extract', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-870c-72bf-b3da-0ca7581b590e', 'extract', 'orders', 'scheduled__2026-01-03T00:00:00+00:00', -1, '2026-12-26 19:44:11.124542+00', '2026-12-26 19:44:11.281289+00', 0.156747, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 2, 'BashOperator', 'BashOperator', '2026-12-26 19:44:05.878792+00', '2026-12-26 19:44:05.761859+00', 1, '2026-12-26 19:44:11.16749+00', 6024, NULL, '\x80057d942e', '2026-12-26 19:44:11.294834+00', NULL, '{"__var": {"traceparent": "00-cbf735db86c878f5143ce867802bfe67-cac41aee8480c8c8-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'extract', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-860c-7ab7-ac28-da66faaad091', 'load', 'orders', 'scheduled__2026-01-02T00:00:00+00:00', 0, '2026-12-26 19:44:11.318826+00', '2026-12-26 19:44:11.476956+00', 0.15813, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', '@task', '2026-12-26 19:44:05.878792+00', '2026-12-26 19:44:05.794791+00', 1, '2026-12-26 19:44:11.366952+00', 6030, NULL, '\x80057d942e', '2026-12-26 19:44:11.488648+00', NULL, '{"__var": {"traceparent": "00-bd363c3aae11e061ac5f2eb501a6d026-c1bf9eb091a877c7-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'load', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-870e-7010-a1be-0120308b20bc', 'load', 'orders', 'scheduled__2026-01-03T00:00:00+00:00', 0, '2026-12-26 19:44:16.527382+00', '2026-12-26 19:44:16.7444+00', 0.217018, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', '@task', '2026-12-26 19:44:12.342968+00', '2026-12-26 19:44:11.968839+00', 1, '2026-12-26 19:44:16.584822+00', 6133, NULL, '\x80057d942e', '2026-12-26 19:44:16.774888+00', NULL, '{"__var": {"traceparent": "00-cbf735db86c878f5143ce867802bfe67-cac41aee8480c8c8-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'load', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-8723-78f2-b0d7-06a4316e34fd', 'first', 'flaky', 'scheduled__2026-01-03T00:00:00+00:00', -1, '2026-12-26 19:44:00.033019+00', '2026-12-26 19:44:00.325967+00', 0.292948, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 2, 'BashOperator', 'BashOperator', '2026-12-26 19:43:51.833736+00', '2026-12-26 19:43:51.625108+00', 1, '2026-12-26 19:44:00.1319+00', 5654, NULL, '\x80057d942e', '2026-12-26 19:44:00.349603+00', NULL, '{"__var": {"traceparent": "00-56571a9db36603837e4c3e193a625da4-05635cf390fb9e0e-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'first', '01a2b3e1-5fb9-7aef-b98d-f391ce789cee', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-85a8-7a44-8421-5fbee34bf110', 't', 'slow', 'scheduled__2026-01-02T00:00:00+00:00', -1, '2026-12-26 19:44:00.577774+00', '2026-12-26 19:44:00.792104+00', 0.21433, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, 'BashOperator', 'BashOperator', '2026-12-26 19:43:51.833736+00', '2026-12-26 19:43:51.479677+00', 1, '2026-12-26 19:44:00.627263+00', 5667, NULL, '\x80057d942e', '2026-12-26 19:44:00.807274+00', NULL, '{"__var": {"traceparent": "00-6d8d391e34720aecb082b404d99cf2e1-be897e952f32407a-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 't', '01a2b3e1-5fbc-7bbb-ac0a-bf33f48f52a6', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-8844-73d4-b290-cfe772c072d6', 'first', 'flaky', 'scheduled__2026-01-04T00:00:00+00:00', -1, '2026-12-26 19:44:00.869748+00', '2026-12-26 19:44:01.083806+00', 0.214058, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 2, 'BashOperator', 'BashOperator', '2026-12-26 19:43:52.207871+00', '2026-12-26 19:43:51.995601+00', 1, '2026-12-26 19:44:00.942096+00', 5673, NULL, '\x80057d942e', '2026-12-26 19:44:01.099533+00', NULL, '{"__var": {"traceparent": "00-8c21fc5bce5212a0b6db21edd4093989-2098a693fc041393-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'first', '01a2b3e1-5fb9-7aef-b98d-f391ce789cee', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-8856-7e63-bf32-8eb92cbcd630', 'parts', 'orders', 'scheduled__2026-01-04T00:00:00+00:00', -1, '2026-12-26 19:44:01.143155+00', '2026-12-26 19:44:01.361828+00', 0.218673, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 2, '_PythonDecoratedOperator', '@task', '2026-12-26 19:43:52.207871+00', '2026-12-26 19:43:51.951555+00', 1, '2026-12-26 19:44:01.201459+00', 5679, NULL, '\x80057d942e', '2026-12-26 19:44:01.378108+00', NULL, '{"__var": {"traceparent": "00-271bcd0df19bb9576baa74f3907afcd0-1079025b9b5708e3-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'parts', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-8862-7295-8f7b-9556ca2103be', 't', 'slow', 'scheduled__2026-01-04T00:00:00+00:00', -1, '2026-12-26 19:44:04.649347+00', '2026-12-26 19:44:05.060489+00', 0.411142, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, 'BashOperator', 'BashOperator', '2026-12-26 19:43:52.490096+00', '2026-12-26 19:43:51.964392+00', 1, '2026-12-26 19:44:04.792698+00', 5867, NULL, '\x80057d942e', '2026-12-26 19:44:05.082955+00', NULL, '{"__var": {"traceparent": "00-75b8827dad954c677f812bf537244593-a5ba6b465a7ba0d0-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 't', '01a2b3e1-5fbc-7bbb-ac0a-bf33f48f52a6', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-83f2-7ffc-afd6-4f607f407189', 'second', 'flaky', 'scheduled__2026-01-01T00:00:00+00:00', -1, '2026-12-26 19:44:05.735233+00', '2026-12-26 19:44:06.005637+00', 0.270404, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, 'BashOperator', 'BashOperator', '2026-12-26 19:44:00.734279+00', '2026-12-26 19:44:00.542634+00', 1, '2026-12-26 19:44:05.809703+00', 5891, NULL, '\x80057d942e', '2026-12-26 19:44:06.025624+00', NULL, '{"__var": {"traceparent": "00-915e833e4e17c7108bc3fb2ab8563707-38bb22f0c80884ed-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'second', '01a2b3e1-5fb9-7aef-b98d-f391ce789cee', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-841d-77cb-8132-319c92d46b8b', 'load', 'orders', 'scheduled__2026-01-01T00:00:00+00:00', 0, '2026-12-26 19:44:06.076868+00', '2026-12-26 19:44:06.261169+00', 0.184301, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', '@task', '2026-12-26 19:44:00.734279+00', '2026-12-26 19:44:00.678068+00', 1, '2026-12-26 19:44:06.143783+00', 5899, NULL, '\x80057d942e', '2026-12-26 19:44:06.272544+00', NULL, '{"__var": {"traceparent": "00-a90407ff358e125ce335b4144e62eda9-ec10d34b1b925961-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'load', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-aa66-734b-bce3-b7d0f7c6d092', 'load', 'orders', 'scheduled__2026-01-01T00:00:00+00:00', 1, '2026-12-26 19:44:10.426151+00', '2026-12-26 19:44:10.577215+00', 0.151064, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', '@task', '2026-12-26 19:44:01.055243+00', '2026-12-26 19:44:00.678068+00', 1, '2026-12-26 19:44:10.474156+00', 6007, NULL, '\x80057d942e', '2026-12-26 19:44:10.592089+00', NULL, '{"__var": {"traceparent": "00-a90407ff358e125ce335b4144e62eda9-ec10d34b1b925961-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', NULL, '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-8724-7f87-ae04-a13db6cbdd77', 'second', 'flaky', 'scheduled__2026-01-03T00:00:00+00:00', -1, '2026-12-26 19:44:10.634864+00', '2026-12-26 19:44:10.831894+00', 0.19703, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, 'BashOperator', 'BashOperator', '2026-12-26 19:44:01.055243+00', '2026-12-26 19:44:00.412712+00', 1, '2026-12-26 19:44:10.698139+00', 6012, NULL, '\x80057d942e', '2026-12-26 19:44:10.847597+00', NULL, '{"__var": {"traceparent": "00-56571a9db36603837e4c3e193a625da4-05635cf390fb9e0e-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'second', '01a2b3e1-5fb9-7aef-b98d-f391ce789cee', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-8845-7dc3-b66c-984c9be0b15a', 'second', 'flaky', 'scheduled__2026-01-04T00:00:00+00:00', -1, '2026-12-26 19:44:10.898881+00', '2026-12-26 19:44:11.064951+00', 0.16607, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, 'BashOperator', 'BashOperator', '2026-12-26 19:44:01.341171+00', '2026-12-26 19:44:01.193954+00', 1, '2026-12-26 19:44:10.941313+00', 6018, NULL, '\x80057d942e', '2026-12-26 19:44:11.078718+00', NULL, '{"__var": {"traceparent": "00-8c21fc5bce5212a0b6db21edd4093989-2098a693fc041393-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'second', '01a2b3e1-5fb9-7aef-b98d-f391ce789cee', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-be99-72f5-a072-8f5a950de45e', 'load', 'orders', 'scheduled__2026-01-02T00:00:00+00:00', 1, '2026-12-26 19:44:16.336492+00', '2026-12-26 19:44:16.452238+00', 0.115746, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', '@task', '2026-12-26 19:44:05.878792+00', '2026-12-26 19:44:05.794791+00', 1, '2026-12-26 19:44:16.378328+00', 6128, NULL, '\x80057d942e', '2026-12-26 19:44:16.463868+00', NULL, '{"__var": {"traceparent": "00-bd363c3aae11e061ac5f2eb501a6d026-c1bf9eb091a877c7-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', NULL, '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-8717-72d6-a7eb-54acee49a836', 't', 'slow', 'scheduled__2026-01-03T00:00:00+00:00', -1, '2026-12-26 19:44:01.425349+00', NULL, NULL, 'running', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, 'BashOperator', 'BashOperator', '2026-12-26 19:43:52.207871+00', '2026-12-26 19:43:51.634902+00', 1, '2026-12-26 19:44:16.657881+00', 5685, NULL, '\x80057d942e', '2026-12-26 19:44:16.658695+00', NULL, '{"__var": {"traceparent": "00-1b6cfb0dc4bac89736d5ab270d2835ce-aa84f7b46e3e4ba2-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, NULL, 't', '01a2b3e1-5fbc-7bbb-ac0a-bf33f48f52a6', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-8855-79fc-b709-be68001e26fe', 'extract', 'orders', 'scheduled__2026-01-04T00:00:00+00:00', -1, '2026-12-26 19:44:16.500993+00', '2026-12-26 19:44:16.662428+00', 0.161435, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 2, 'BashOperator', 'BashOperator', '2026-12-26 19:44:12.342968+00', '2026-12-26 19:44:11.910347+00', 1, '2026-12-26 19:44:16.564209+00', 6132, NULL, '\x80057d942e', '2026-12-26 19:44:16.676657+00', NULL, '{"__var": {"traceparent": "00-271bcd0df19bb9576baa74f3907afcd0-1079025b9b5708e3-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'extract', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-8857-7491-a613-9b5b76c70df6', 'load', 'orders', 'scheduled__2026-01-04T00:00:00+00:00', 0, '2026-12-26 19:44:16.895139+00', '2026-12-26 19:44:17.128977+00', 0.233838, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', '@task', '2026-12-26 19:44:16.870638+00', '2026-12-26 19:44:16.811953+00', 1, '2026-12-26 19:44:17.004894+00', 6143, NULL, '\x80057d942e', '2026-12-26 19:44:17.145907+00', NULL, '{"__var": {"traceparent": "00-271bcd0df19bb9576baa74f3907afcd0-1079025b9b5708e3-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', 'load', '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-e98e-765e-84d0-38cc67f89651', 'load', 'orders', 'scheduled__2026-01-04T00:00:00+00:00', 1, '2026-12-26 19:44:17.09355+00', '2026-12-26 19:44:17.24445+00', 0.1509, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', '@task', '2026-12-26 19:44:16.870638+00', '2026-12-26 19:44:16.811953+00', 1, '2026-12-26 19:44:17.165979+00', 6147, NULL, '\x80057d942e', '2026-12-26 19:44:17.259531+00', NULL, '{"__var": {"traceparent": "00-271bcd0df19bb9576baa74f3907afcd0-1079025b9b5708e3-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', NULL, '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
INSERT INTO public.task_instance VALUES ('01a2b3e1-d6af-7e52-a849-8f74b0dfc01b', 'load', 'orders', 'scheduled__2026-01-03T00:00:00+00:00', 1, '2026-12-26 19:44:16.71136+00', '2026-12-26 19:44:17.017599+00', 0.306239, 'success', 1, 0, 'Linux', 'root', 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', '@task', '2026-12-26 19:44:12.342968+00', '2026-12-26 19:44:11.968839+00', 1, '2026-12-26 19:44:16.816409+00', 6139, NULL, '\x80057d942e', '2026-12-26 19:44:17.042681+00', NULL, '{"__var": {"traceparent": "00-cbf735db86c878f5143ce867802bfe67-cac41aee8480c8c8-00"}, "__type": "dict"}', 'not_started', NULL, NULL, NULL, NULL, 'null', NULL, '01a2b3e1-5fba-73ca-bd89-6cb005246fd1', NULL, NULL);
