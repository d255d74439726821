CREATE TABLE public.dag (
    dag_id character varying(250) NOT NULL,
    root_dag_id character varying(250),
    is_paused boolean,
    is_subdag boolean,
    is_active boolean,
    last_parsed_time timestamp with time zone,
    last_pickled timestamp with time zone,
    last_expired timestamp with time zone,
    scheduler_lock boolean,
    pickle_id integer,
    fileloc character varying(2000),
    processor_subdir character varying(2000),
    owners character varying(2000),
    dag_display_name character varying(2000),
    description text,
    default_view character varying(25),
    schedule_interval text,
    timetable_description character varying(1000),
    dataset_expression json,
    max_active_tasks integer NOT NULL,
    max_active_runs integer,
    max_consecutive_failed_dag_runs integer NOT NULL,
    has_task_concurrency_limits boolean NOT NULL,
    has_import_errors boolean DEFAULT false,
    next_dagrun timestamp with time zone,
    next_dagrun_data_interval_start timestamp with time zone,
    next_dagrun_data_interval_end timestamp with time zone,
    next_dagrun_create_after timestamp with time zone
);
CREATE TABLE public.dag_run (
    id integer NOT NULL,
    dag_id character varying(250) NOT NULL,
    queued_at timestamp with time zone,
    execution_date timestamp with time zone NOT NULL,
    start_date timestamp with time zone,
    end_date timestamp with time zone,
    state character varying(50),
    run_id character varying(250) NOT NULL,
    creating_job_id integer,
    external_trigger boolean,
    run_type character varying(50) NOT NULL,
    conf bytea,
    data_interval_start timestamp with time zone,
    data_interval_end timestamp with time zone,
    last_scheduling_decision timestamp with time zone,
    dag_hash character varying(32),
    log_template_id integer,
    updated_at timestamp with time zone,
    clear_number integer DEFAULT 0 NOT NULL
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
    task_id character varying(250) NOT NULL,
    dag_id character varying(250) NOT NULL,
    run_id character varying(250) NOT NULL,
    map_index integer DEFAULT '-1'::integer NOT NULL,
    start_date timestamp with time zone,
    end_date timestamp with time zone,
    duration double precision,
    state character varying(20),
    try_number integer,
    max_tries integer DEFAULT '-1'::integer,
    hostname character varying(1000),
    unixname character varying(1000),
    job_id integer,
    pool character varying(256) NOT NULL,
    pool_slots integer NOT NULL,
    queue character varying(256),
    priority_weight integer,
    operator character varying(1000),
    custom_operator_name character varying(1000),
    queued_dttm timestamp with time zone,
    queued_by_job_id integer,
    pid integer,
    executor character varying(1000),
    executor_config bytea,
    updated_at timestamp with time zone,
    rendered_map_index character varying(250),
    external_executor_id character varying(250),
    trigger_id integer,
    trigger_timeout timestamp without time zone,
    next_method character varying(1000),
    next_kwargs json,
    task_display_name character varying(2000)
);
CREATE TABLE public.task_instance_history (
    id integer NOT NULL,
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
    job_id integer,
    pool character varying(256) NOT NULL,
    pool_slots integer NOT NULL,
    queue character varying(256),
    priority_weight integer,
    operator character varying(1000),
    custom_operator_name character varying(1000),
    queued_dttm timestamp with time zone,
    queued_by_job_id integer,
    pid integer,
    executor character varying(1000),
    executor_config bytea,
    updated_at timestamp with time zone,
    rendered_map_index character varying(250),
    external_executor_id character varying(250),
    trigger_id integer,
    trigger_timeout timestamp without time zone,
    next_method character varying(1000),
    next_kwargs json,
    task_display_name character varying(2000)
);
CREATE SEQUENCE public.task_instance_history_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.task_instance_history_id_seq OWNED BY public.task_instance_history.id;
ALTER TABLE ONLY public.dag_run ALTER COLUMN id SET DEFAULT nextval('public.dag_run_id_seq'::regclass);
ALTER TABLE ONLY public.task_instance_history ALTER COLUMN id SET DEFAULT nextval('public.task_instance_history_id_seq'::regclass);
INSERT INTO public.dag VALUES ('by_hand', NULL, false, false, true, '2026-12-26 19:42:43.558309+00', NULL, NULL, NULL, NULL, '/dags/history.py', '/dags', 'airflow', NULL, NULL, 'grid', 'null', 'Never, external triggers only', 'null', 16, 16, 0, false, false, NULL, NULL, NULL, NULL);
INSERT INTO public.dag VALUES ('flaky', NULL, false, false, true, '2026-12-26 19:42:43.562081+00', NULL, NULL, NULL, NULL, '/dags/history.py', '/dags', 'airflow', NULL, NULL, 'grid', '"@daily"', 'At 00:00', 'null', 16, 16, 0, false, false, NULL, NULL, NULL, NULL);
INSERT INTO public.dag VALUES ('idle', NULL, true, false, true, '2026-12-26 19:42:43.56484+00', NULL, NULL, NULL, NULL, '/dags/history.py', '/dags', 'airflow', NULL, NULL, 'grid', '"@daily"', 'At 00:00', 'null', 16, 16, 0, false, false, '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00');
INSERT INTO public.dag VALUES ('orders', NULL, false, false, true, '2026-12-26 19:42:43.566374+00', NULL, NULL, NULL, NULL, '/dags/history.py', '/dags', 'airflow', NULL, NULL, 'grid', '"@daily"', 'At 00:00', 'null', 16, 16, 0, false, false, NULL, NULL, NULL, NULL);
INSERT INTO public.dag VALUES ('slow', NULL, false, false, true, '2026-12-26 19:42:43.567765+00', NULL, NULL, NULL, NULL, '/dags/history.py', '/dags', 'airflow', NULL, NULL, 'grid', '"@daily"', 'At 00:00', 'null', 16, 16, 0, false, false, NULL, NULL, NULL, NULL);
INSERT INTO public.dag_run VALUES (5, 'slow', '2026-12-26 19:42:13.753568+00', '2026-01-02 00:00:00+00', '2026-12-26 19:42:13.879777+00', '2026-12-26 19:42:31.262542+00', 'success', 'scheduled__2026-01-02T00:00:00+00:00', 1, false, 'scheduled', '\x80057d942e', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', '2026-12-26 19:42:31.257996+00', '74062e55d76105adc98f790f2a914c60', 1, '2026-12-26 19:42:31.263572+00', 0);
INSERT INTO public.dag_run VALUES (3, 'orders', '2026-12-26 19:42:12.279263+00', '2026-01-01 00:00:00+00', '2026-12-26 19:42:12.342226+00', '2026-12-26 19:42:31.44358+00', 'success', 'scheduled__2026-01-01T00:00:00+00:00', 1, false, 'scheduled', '\x80057d942e', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-12-26 19:42:31.439815+00', '286c938cf49d7923e7a48cc99216d62a', 1, '2026-12-26 19:42:31.445801+00', 0);
INSERT INTO public.dag_run VALUES (4, 'flaky', '2026-12-26 19:42:12.311019+00', '2026-01-01 00:00:00+00', '2026-12-26 19:42:12.341633+00', '2026-12-26 19:42:28.33945+00', 'success', 'scheduled__2026-01-01T00:00:00+00:00', 1, false, 'scheduled', '\x80057d942e', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-12-26 19:42:28.335534+00', 'efd216e78587d2b9e81f10cdf6be24f2', 1, '2026-12-26 19:42:28.3409+00', 0);
INSERT INTO public.dag_run VALUES (6, 'flaky', '2026-12-26 19:42:13.769497+00', '2026-01-02 00:00:00+00', '2026-12-26 19:42:13.878958+00', '2026-12-26 19:42:18.517377+00', 'failed', 'scheduled__2026-01-02T00:00:00+00:00', 1, false, 'scheduled', '\x80057d942e', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', '2026-12-26 19:42:18.51375+00', 'efd216e78587d2b9e81f10cdf6be24f2', 1, '2026-12-26 19:42:18.518988+00', 0);
INSERT INTO public.dag_run VALUES (8, 'flaky', '2026-12-26 19:42:15.196154+00', '2026-01-03 00:00:00+00', '2026-12-26 19:42:15.232825+00', '2026-12-26 19:42:34.767345+00', 'success', 'scheduled__2026-01-03T00:00:00+00:00', 1, false, 'scheduled', '\x80057d942e', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', '2026-12-26 19:42:34.763494+00', 'efd216e78587d2b9e81f10cdf6be24f2', 1, '2026-12-26 19:42:34.768459+00', 0);
INSERT INTO public.dag_run VALUES (1, 'by_hand', '2026-12-26 19:42:04.800527+00', '2026-12-26 19:42:04+00', '2026-12-26 19:42:12.351011+00', '2026-12-26 19:42:43.786833+00', 'success', 'manual__2026-12-26T19:42:04+00:00', NULL, true, 'manual', '\x80059513000000000000007d948c03776879948c0661207465737494732e', '2026-12-26 19:42:04+00', '2026-12-26 19:42:04+00', '2026-12-26 19:42:43.782392+00', '9c9eb1815e6cc81dbfdc709c8703cefe', 1, '2026-12-26 19:42:43.787898+00', 0);
INSERT INTO public.dag_run VALUES (9, 'slow', '2026-12-26 19:42:15.205394+00', '2026-01-03 00:00:00+00', '2026-12-26 19:42:15.233442+00', NULL, 'running', 'scheduled__2026-01-03T00:00:00+00:00', 1, false, 'scheduled', '\x80057d942e', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', '2026-12-26 19:42:43.772071+00', '74062e55d76105adc98f790f2a914c60', 1, '2026-12-26 19:42:43.789037+00', 0);
INSERT INTO public.dag_run VALUES (2, 'slow', '2026-12-26 19:42:12.239964+00', '2026-01-01 00:00:00+00', '2026-12-26 19:42:12.342422+00', '2026-12-26 19:42:27.634581+00', 'success', 'scheduled__2026-01-01T00:00:00+00:00', 1, false, 'scheduled', '\x80057d942e', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-12-26 19:42:27.630785+00', '74062e55d76105adc98f790f2a914c60', 1, '2026-12-26 19:42:27.635565+00', 0);
INSERT INTO public.dag_run VALUES (11, 'flaky', '2026-12-26 19:42:15.387875+00', '2026-01-04 00:00:00+00', '2026-12-26 19:42:15.426747+00', '2026-12-26 19:42:39.987136+00', 'success', 'scheduled__2026-01-04T00:00:00+00:00', 1, false, 'scheduled', '\x80057d942e', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', '2026-12-26 19:42:39.983633+00', 'efd216e78587d2b9e81f10cdf6be24f2', 1, '2026-12-26 19:42:39.988395+00', 0);
INSERT INTO public.dag_run VALUES (12, 'slow', '2026-12-26 19:42:15.395467+00', '2026-01-04 00:00:00+00', '2026-12-26 19:42:15.427254+00', '2026-12-26 19:42:39.999833+00', 'success', 'scheduled__2026-01-04T00:00:00+00:00', 1, false, 'scheduled', '\x80057d942e', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', '2026-12-26 19:42:39.996783+00', '74062e55d76105adc98f790f2a914c60', 1, '2026-12-26 19:42:40.001356+00', 0);
INSERT INTO public.dag_run VALUES (13, 'orders', '2026-12-26 19:42:15.403199+00', '2026-01-04 00:00:00+00', '2026-12-26 19:42:15.427086+00', '2026-12-26 19:42:42.762208+00', 'success', 'scheduled__2026-01-04T00:00:00+00:00', 1, false, 'scheduled', '\x80057d942e', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', '2026-12-26 19:42:42.758225+00', '286c938cf49d7923e7a48cc99216d62a', 1, '2026-12-26 19:42:42.7632+00', 0);
INSERT INTO public.dag_run VALUES (10, 'orders', '2026-12-26 19:42:15.214243+00', '2026-01-03 00:00:00+00', '2026-12-26 19:42:15.233196+00', '2026-12-26 19:42:37.142081+00', 'success', 'scheduled__2026-01-03T00:00:00+00:00', 1, false, 'scheduled', '\x80057d942e', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', '2026-12-26 19:42:37.138109+00', '286c938cf49d7923e7a48cc99216d62a', 1, '2026-12-26 19:42:37.143431+00', 0);
INSERT INTO public.dag_run VALUES (7, 'orders', '2026-12-26 19:42:13.806995+00', '2026-01-02 00:00:00+00', '2026-12-26 19:42:13.879542+00', '2026-12-26 19:42:34.783348+00', 'success', 'scheduled__2026-01-02T00:00:00+00:00', 1, false, 'scheduled', '\x80057d942e', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', '2026-12-26 19:42:34.778643+00', '286c938cf49d7923e7a48cc99216d62a', 1, '2026-12-26 19:42:34.785087+00', 0);
INSERT INTO public.task_instance VALUES ('load', 'orders', 'scheduled__2026-01-04T00:00:00+00:00', 1, '2026-12-26 19:42:41.765561+00', '2026-12-26 19:42:42.40219+00', 0.636629, 'success', 1, 0, 'Linux', 'root', 28, 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', NULL, '2026-12-26 19:42:41.130531+00', 1, 5215, NULL, '\x80057d942e', '2026-12-26 19:42:42.442099+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES ('load', 'orders', 'scheduled__2026-01-04T00:00:00+00:00', 0, '2026-12-26 19:42:41.69663+00', '2026-12-26 19:42:42.222311+00', 0.525681, 'success', 1, 0, 'Linux', 'root', 27, 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', NULL, '2026-12-26 19:42:41.130531+00', 1, 5210, NULL, '\x80057d942e', '2026-12-26 19:42:42.24823+00', NULL, NULL, NULL, NULL, NULL, NULL, 'load');
INSERT INTO public.task_instance VALUES ('t', 'by_hand', 'manual__2026-12-26T19:42:04+00:00', -1, '2026-12-26 19:42:43.299626+00', '2026-12-26 19:42:43.658135+00', 0.358509, 'success', 1, 0, 'Linux', 'root', 29, 'default_pool', 1, 'default', 1, 'BashOperator', NULL, '2026-12-26 19:42:42.802356+00', 1, 5273, NULL, '\x80057d942e', '2026-12-26 19:42:43.674726+00', NULL, NULL, NULL, NULL, NULL, NULL, 't');
INSERT INTO public.task_instance VALUES ('extract', 'orders', 'scheduled__2026-01-01T00:00:00+00:00', -1, '2026-12-26 19:42:13.137385+00', '2026-12-26 19:42:13.790183+00', 0.652798, 'success', 1, 0, 'Linux', 'root', 2, 'default_pool', 1, 'default', 2, 'BashOperator', NULL, '2026-12-26 19:42:12.455032+00', 1, 4229, NULL, '\x80057d942e', '2026-12-26 19:42:13.829318+00', NULL, NULL, NULL, NULL, NULL, NULL, 'extract');
INSERT INTO public.task_instance VALUES ('first', 'flaky', 'scheduled__2026-01-01T00:00:00+00:00', -1, '2026-12-26 19:42:13.100576+00', '2026-12-26 19:42:13.845317+00', 0.744741, 'success', 1, 0, 'Linux', 'root', 3, 'default_pool', 1, 'default', 2, 'BashOperator', NULL, '2026-12-26 19:42:12.455032+00', 1, 4228, NULL, '\x80057d942e', '2026-12-26 19:42:13.895253+00', NULL, NULL, NULL, NULL, NULL, NULL, 'first');
INSERT INTO public.task_instance VALUES ('parts', 'orders', 'scheduled__2026-01-01T00:00:00+00:00', -1, '2026-12-26 19:42:13.274279+00', '2026-12-26 19:42:14.065042+00', 0.790763, 'success', 1, 0, 'Linux', 'root', 4, 'default_pool', 1, 'default', 2, '_PythonDecoratedOperator', '@task', '2026-12-26 19:42:12.455032+00', 1, 4241, NULL, '\x80057d942e', '2026-12-26 19:42:14.106524+00', NULL, NULL, NULL, NULL, NULL, NULL, 'parts');
INSERT INTO public.task_instance VALUES ('first', 'flaky', 'scheduled__2026-01-02T00:00:00+00:00', -1, '2026-12-26 19:42:16.431077+00', '2026-12-26 19:42:17.188118+00', 0.757041, 'failed', 1, 0, 'Linux', 'root', 7, 'default_pool', 1, 'default', 2, 'BashOperator', NULL, '2026-12-26 19:42:15.5866+00', 1, 4358, NULL, '\x80057d942e', '2026-12-26 19:42:17.256655+00', NULL, NULL, NULL, NULL, NULL, NULL, 'first');
INSERT INTO public.task_instance VALUES ('extract', 'orders', 'scheduled__2026-01-02T00:00:00+00:00', -1, '2026-12-26 19:42:15.985107+00', '2026-12-26 19:42:16.757422+00', 0.772315, 'success', 1, 0, 'Linux', 'root', 5, 'default_pool', 1, 'default', 2, 'BashOperator', NULL, '2026-12-26 19:42:15.340744+00', 1, 4335, NULL, '\x80057d942e', '2026-12-26 19:42:16.799438+00', NULL, NULL, NULL, NULL, NULL, NULL, 'extract');
INSERT INTO public.task_instance VALUES ('parts', 'orders', 'scheduled__2026-01-02T00:00:00+00:00', -1, '2026-12-26 19:42:16.325991+00', '2026-12-26 19:42:17.086163+00', 0.760172, 'success', 1, 0, 'Linux', 'root', 6, 'default_pool', 1, 'default', 2, '_PythonDecoratedOperator', '@task', '2026-12-26 19:42:15.5866+00', 1, 4352, NULL, '\x80057d942e', '2026-12-26 19:42:17.11668+00', NULL, NULL, NULL, NULL, NULL, NULL, 'parts');
INSERT INTO public.task_instance VALUES ('second', 'flaky', 'scheduled__2026-01-02T00:00:00+00:00', -1, '2026-12-26 19:42:17.333663+00', '2026-12-26 19:42:17.333663+00', 0, 'upstream_failed', 0, 0, '', 'root', NULL, 'default_pool', 1, 'default', 1, 'BashOperator', NULL, NULL, NULL, NULL, NULL, '\x80057d942e', '2026-12-26 19:42:17.434374+00', NULL, NULL, NULL, NULL, NULL, NULL, 'second');
INSERT INTO public.task_instance VALUES ('extract', 'orders', 'scheduled__2026-01-03T00:00:00+00:00', -1, '2026-12-26 19:42:19.296087+00', '2026-12-26 19:42:20.098088+00', 0.802001, 'success', 1, 0, 'Linux', 'root', 9, 'default_pool', 1, 'default', 2, 'BashOperator', NULL, '2026-12-26 19:42:18.643609+00', 1, 4458, NULL, '\x80057d942e', '2026-12-26 19:42:20.155589+00', NULL, NULL, NULL, NULL, NULL, NULL, 'extract');
INSERT INTO public.task_instance VALUES ('parts', 'orders', 'scheduled__2026-01-03T00:00:00+00:00', -1, '2026-12-26 19:42:19.276151+00', '2026-12-26 19:42:20.141839+00', 0.865688, 'success', 1, 0, 'Linux', 'root', 8, 'default_pool', 1, 'default', 2, '_PythonDecoratedOperator', '@task', '2026-12-26 19:42:18.643609+00', 1, 4457, NULL, '\x80057d942e', '2026-12-26 19:42:20.179026+00', NULL, NULL, NULL, NULL, NULL, NULL, 'parts');
INSERT INTO public.task_instance VALUES ('first', 'flaky', 'scheduled__2026-01-03T00:00:00+00:00', -1, '2026-12-26 19:42:19.704429+00', '2026-12-26 19:42:20.45282+00', 0.748391, 'success', 1, 0, 'Linux', 'root', 10, 'default_pool', 1, 'default', 2, 'BashOperator', NULL, '2026-12-26 19:42:19.098918+00', 1, 4474, NULL, '\x80057d942e', '2026-12-26 19:42:20.484577+00', NULL, NULL, NULL, NULL, NULL, NULL, 'first');
INSERT INTO public.task_instance VALUES ('parts', 'orders', 'scheduled__2026-01-04T00:00:00+00:00', -1, '2026-12-26 19:42:22.957087+00', '2026-12-26 19:42:23.86269+00', 0.905603, 'success', 1, 0, 'Linux', 'root', 12, 'default_pool', 1, 'default', 2, '_PythonDecoratedOperator', '@task', '2026-12-26 19:42:21.824408+00', 1, 4582, NULL, '\x80057d942e', '2026-12-26 19:42:23.908598+00', NULL, NULL, NULL, NULL, NULL, NULL, 'parts');
INSERT INTO public.task_instance VALUES ('first', 'flaky', 'scheduled__2026-01-04T00:00:00+00:00', -1, '2026-12-26 19:42:22.943967+00', '2026-12-26 19:42:23.982265+00', 1.038298, 'success', 1, 0, 'Linux', 'root', 13, 'default_pool', 1, 'default', 2, 'BashOperator', NULL, '2026-12-26 19:42:21.824408+00', 1, 4577, NULL, '\x80057d942e', '2026-12-26 19:42:24.015423+00', NULL, NULL, NULL, NULL, NULL, NULL, 'first');
INSERT INTO public.task_instance VALUES ('extract', 'orders', 'scheduled__2026-01-04T00:00:00+00:00', -1, '2026-12-26 19:42:22.975446+00', '2026-12-26 19:42:24.045959+00', 1.070513, 'success', 1, 0, 'Linux', 'root', 11, 'default_pool', 1, 'default', 2, 'BashOperator', NULL, '2026-12-26 19:42:21.824408+00', 1, 4586, NULL, '\x80057d942e', '2026-12-26 19:42:24.120945+00', NULL, NULL, NULL, NULL, NULL, NULL, 'extract');
INSERT INTO public.task_instance VALUES ('second', 'flaky', 'scheduled__2026-01-01T00:00:00+00:00', -1, '2026-12-26 19:42:26.583263+00', '2026-12-26 19:42:27.369903+00', 0.78664, 'success', 1, 0, 'Linux', 'root', 14, 'default_pool', 1, 'default', 1, 'BashOperator', NULL, '2026-12-26 19:42:25.777138+00', 1, 4694, NULL, '\x80057d942e', '2026-12-26 19:42:27.424399+00', NULL, NULL, NULL, NULL, NULL, NULL, 'second');
INSERT INTO public.task_instance VALUES ('t', 'slow', 'scheduled__2026-01-01T00:00:00+00:00', -1, '2026-12-26 19:42:26.768207+00', '2026-12-26 19:42:27.496122+00', 0.727915, 'success', 1, 0, 'Linux', 'root', 16, 'default_pool', 1, 'default', 1, 'BashOperator', NULL, '2026-12-26 19:42:25.777138+00', 1, 4705, NULL, '\x80057d942e', '2026-12-26 19:42:27.549419+00', NULL, NULL, NULL, NULL, NULL, NULL, 't');
INSERT INTO public.task_instance VALUES ('load', 'orders', 'scheduled__2026-01-01T00:00:00+00:00', 0, '2026-12-26 19:42:26.702283+00', '2026-12-26 19:42:27.523433+00', 0.82115, 'success', 1, 0, 'Linux', 'root', 15, 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', NULL, '2026-12-26 19:42:25.777138+00', 1, 4700, NULL, '\x80057d942e', '2026-12-26 19:42:27.581361+00', NULL, NULL, NULL, NULL, NULL, NULL, 'load');
INSERT INTO public.task_instance VALUES ('load', 'orders', 'scheduled__2026-01-02T00:00:00+00:00', 0, '2026-12-26 19:42:30.376843+00', '2026-12-26 19:42:31.072268+00', 0.695425, 'success', 1, 0, 'Linux', 'root', 17, 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', NULL, '2026-12-26 19:42:29.622128+00', 1, 4821, NULL, '\x80057d942e', '2026-12-26 19:42:31.100581+00', NULL, NULL, NULL, NULL, NULL, NULL, 'load');
INSERT INTO public.task_instance VALUES ('t', 'slow', 'scheduled__2026-01-02T00:00:00+00:00', -1, '2026-12-26 19:42:30.401633+00', '2026-12-26 19:42:31.070284+00', 0.668651, 'success', 1, 0, 'Linux', 'root', 18, 'default_pool', 1, 'default', 1, 'BashOperator', NULL, '2026-12-26 19:42:29.622128+00', 1, 4818, NULL, '\x80057d942e', '2026-12-26 19:42:31.110729+00', NULL, NULL, NULL, NULL, NULL, NULL, 't');
INSERT INTO public.task_instance VALUES ('load', 'orders', 'scheduled__2026-01-01T00:00:00+00:00', 1, '2026-12-26 19:42:30.493157+00', '2026-12-26 19:42:31.185343+00', 0.692186, 'success', 1, 0, 'Linux', 'root', 19, 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', NULL, '2026-12-26 19:42:29.622128+00', 1, 4830, NULL, '\x80057d942e', '2026-12-26 19:42:31.21692+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES ('t', 'slow', 'scheduled__2026-01-03T00:00:00+00:00', -1, '2026-12-26 19:42:33.238186+00', NULL, NULL, 'running', 1, 0, 'Linux', 'root', 20, 'default_pool', 1, 'default', 1, 'BashOperator', NULL, '2026-12-26 19:42:32.61371+00', 1, 4926, NULL, '\x80057d942e', '2026-12-26 19:42:33.606509+00', NULL, NULL, NULL, NULL, NULL, NULL, 't');
INSERT INTO public.task_instance VALUES ('load', 'orders', 'scheduled__2026-01-02T00:00:00+00:00', 1, '2026-12-26 19:42:33.541557+00', '2026-12-26 19:42:34.074757+00', 0.5332, 'success', 1, 0, 'Linux', 'root', 22, 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', NULL, '2026-12-26 19:42:32.61371+00', 1, 4943, NULL, '\x80057d942e', '2026-12-26 19:42:34.098174+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES ('second', 'flaky', 'scheduled__2026-01-03T00:00:00+00:00', -1, '2026-12-26 19:42:33.404683+00', '2026-12-26 19:42:33.968002+00', 0.563319, 'success', 1, 0, 'Linux', 'root', 21, 'default_pool', 1, 'default', 1, 'BashOperator', NULL, '2026-12-26 19:42:32.61371+00', 1, 4933, NULL, '\x80057d942e', '2026-12-26 19:42:34.001555+00', NULL, NULL, NULL, NULL, NULL, NULL, 'second');
INSERT INTO public.task_instance VALUES ('load', 'orders', 'scheduled__2026-01-03T00:00:00+00:00', 1, '2026-12-26 19:42:36.431169+00', '2026-12-26 19:42:36.744401+00', 0.313232, 'success', 1, 0, 'Linux', 'root', 23, 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', NULL, '2026-12-26 19:42:35.919391+00', 1, 5035, NULL, '\x80057d942e', '2026-12-26 19:42:36.762675+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES ('load', 'orders', 'scheduled__2026-01-03T00:00:00+00:00', 0, '2026-12-26 19:42:36.454475+00', '2026-12-26 19:42:36.818155+00', 0.36368, 'success', 1, 0, 'Linux', 'root', 24, 'default_pool', 1, 'default', 1, '_PythonDecoratedOperator', NULL, '2026-12-26 19:42:35.919391+00', 1, 5040, NULL, '\x80057d942e', '2026-12-26 19:42:36.847331+00', NULL, NULL, NULL, NULL, NULL, NULL, 'load');
INSERT INTO public.task_instance VALUES ('second', 'flaky', 'scheduled__2026-01-04T00:00:00+00:00', -1, '2026-12-26 19:42:39.014706+00', '2026-12-26 19:42:39.518343+00', 0.503637, 'success', 1, 0, 'Linux', 'root', 26, 'default_pool', 1, 'default', 1, 'BashOperator', NULL, '2026-12-26 19:42:38.303924+00', 1, 5123, NULL, '\x80057d942e', '2026-12-26 19:42:39.556798+00', NULL, NULL, NULL, NULL, NULL, NULL, 'second');
INSERT INTO public.task_instance VALUES ('t', 'slow', 'scheduled__2026-01-04T00:00:00+00:00', -1, '2026-12-26 19:42:38.947584+00', '2026-12-26 19:42:39.46882+00', 0.521236, 'success', 1, 0, 'Linux', 'root', 25, 'default_pool', 1, 'default', 1, 'BashOperator', NULL, '2026-12-26 19:42:38.303924+00', 1, 5119, NULL, '\x80057d942e', '2026-12-26 19:42:39.499666+00', NULL, NULL, NULL, NULL, NULL, NULL, 't');
