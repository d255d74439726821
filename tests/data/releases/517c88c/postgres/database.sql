SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.alert (
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    body json NOT NULL,
    once text
);
CREATE TABLE public.alert_address (
    hash text NOT NULL,
    last_sent bigint NOT NULL
);
CREATE SEQUENCE public.alert_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.alert_id_seq OWNED BY public.alert.id;
CREATE TABLE public.asset (
    id bigint NOT NULL,
    name text NOT NULL,
    uri text NOT NULL,
    "group" text NOT NULL,
    extra json NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL
);
CREATE TABLE public.asset_delivery (
    event_id bigint NOT NULL,
    dag_id text NOT NULL,
    run bigint
);
CREATE TABLE public.asset_event (
    id bigint NOT NULL,
    asset_id bigint NOT NULL,
    name text NOT NULL,
    uri text NOT NULL,
    "group" text NOT NULL,
    alias text,
    extra json NOT NULL,
    "timestamp" timestamp with time zone NOT NULL,
    data_interval_start timestamp with time zone NOT NULL,
    data_interval_end timestamp with time zone NOT NULL,
    source_dag_id text,
    source_run_id text,
    source_task_id text,
    source_map_index integer NOT NULL
);
CREATE SEQUENCE public.asset_event_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.asset_event_id_seq OWNED BY public.asset_event.id;
CREATE SEQUENCE public.asset_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.asset_id_seq OWNED BY public.asset.id;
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
    reason text,
    stop text,
    imports json
);
CREATE TABLE public.audit (
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    actor text NOT NULL,
    via text NOT NULL,
    action text NOT NULL,
    dag_id text,
    target text,
    note text,
    form text
);
CREATE SEQUENCE public.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.audit_id_seq OWNED BY public.audit.id;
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
    created_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    blocker json,
    group_id bigint,
    cascade boolean DEFAULT false NOT NULL,
    fill_upstream boolean DEFAULT false NOT NULL,
    windows_per_run integer DEFAULT 1 NOT NULL,
    mark_success boolean DEFAULT false NOT NULL,
    note text,
    max_rate text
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
    state text,
    awaits timestamp with time zone,
    windows integer DEFAULT 1 NOT NULL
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
    revision bigint NOT NULL,
    settles_at timestamp with time zone,
    deadline_cursor timestamp with time zone
);
CREATE TABLE public.dag_file (
    path text NOT NULL,
    fingerprints json NOT NULL,
    error text,
    findings json NOT NULL,
    wanted_ids json DEFAULT '[]'::json NOT NULL,
    error_since timestamp with time zone
);
CREATE TABLE public.dag_spec (
    id text NOT NULL,
    body json NOT NULL
);
CREATE TABLE public.deadline (
    dag_id text NOT NULL,
    logical_date timestamp with time zone NOT NULL,
    "position" integer NOT NULL,
    due timestamp with time zone NOT NULL,
    missed boolean NOT NULL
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
    reason text,
    stopping boolean DEFAULT false NOT NULL,
    awaits timestamp with time zone,
    windows integer DEFAULT 1 NOT NULL,
    last_date timestamp with time zone NOT NULL
);
CREATE SEQUENCE public.run_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.run_id_seq OWNED BY public.run.id;
CREATE TABLE public.run_read (
    run bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    try_number integer NOT NULL,
    dag_id text NOT NULL,
    logical_date timestamp with time zone NOT NULL,
    upstream_id text NOT NULL,
    upstream_date timestamp with time zone NOT NULL
);
CREATE TABLE public.run_window (
    dag_id text NOT NULL,
    logical_date timestamp with time zone NOT NULL,
    data_interval_end timestamp with time zone NOT NULL,
    run bigint NOT NULL,
    stale boolean DEFAULT false NOT NULL
);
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
    skips json,
    waits_for text
);
CREATE TABLE public.token (
    name text NOT NULL,
    hash text NOT NULL,
    read_only boolean NOT NULL,
    created_at timestamp with time zone NOT NULL
);
CREATE TABLE public.web_session (
    hash text NOT NULL,
    token text,
    expires_at timestamp with time zone NOT NULL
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
ALTER TABLE ONLY public.alert ALTER COLUMN id SET DEFAULT nextval('public.alert_id_seq'::regclass);
ALTER TABLE ONLY public.asset ALTER COLUMN id SET DEFAULT nextval('public.asset_id_seq'::regclass);
ALTER TABLE ONLY public.asset_event ALTER COLUMN id SET DEFAULT nextval('public.asset_event_id_seq'::regclass);
ALTER TABLE ONLY public.audit ALTER COLUMN id SET DEFAULT nextval('public.audit_id_seq'::regclass);
ALTER TABLE ONLY public.backfill ALTER COLUMN id SET DEFAULT nextval('public.backfill_id_seq'::regclass);
ALTER TABLE ONLY public.callback ALTER COLUMN id SET DEFAULT nextval('public.callback_id_seq'::regclass);
ALTER TABLE ONLY public.run ALTER COLUMN id SET DEFAULT nextval('public.run_id_seq'::regclass);
INSERT INTO public.alert VALUES
	(1, '2026-12-29 17:41:10.197534+00', '{"type": "RunFailed", "run": {"dag_id": "called_back", "run_id": "manual__2026-01-01T00:00:00+00:00", "logical_date": "2026-01-01T00:00:00Z", "last_date": "2026-01-01T00:00:00Z", "state": "failed", "backfill_id": null}, "reason": "t: the command exited with status 1"}', NULL),
	(2, '2026-12-29 17:41:17.822895+00', '{"type": "RunLate", "dag_id": "late", "logical_date": "2026-01-01T00:00:00Z", "due": "2026-01-02T01:00:00Z", "name": null}', NULL),
	(3, '2026-12-29 17:41:17.88154+00', '{"type": "RunFailed", "run": {"dag_id": "late", "run_id": "scheduled__2026-01-01T00:00:00+00:00", "logical_date": "2026-01-01T00:00:00Z", "last_date": "2026-01-01T00:00:00Z", "state": "failed", "backfill_id": null}, "reason": "t: the command exited with status 1"}', NULL);
INSERT INTO public.alert_address VALUES
	('da985948f095466763cefc50bd4bad72', 0);
INSERT INTO public.asset VALUES
	(1, 's3://lake/orders', 's3://lake/orders', 'asset', '{}', '2026-12-29 17:41:01.281288+00', '2026-12-29 17:41:01.281288+00'),
	(2, 'rates', 'rates', 'asset', '{}', '2026-12-29 17:41:01.281288+00', '2026-12-29 17:41:01.281288+00');
INSERT INTO public.asset_delivery VALUES
	(1, 'on_both', NULL),
	(1, 'on_orders', 45);
INSERT INTO public.asset_event VALUES
	(1, 1, 's3://lake/orders', 's3://lake/orders', 'asset', NULL, '{"rows": 7}', '2026-12-29 17:41:19.050656+00', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', 'producer', 'manual__2026-01-01T00:00:00+00:00', 'export', -1);
INSERT INTO public.attempt VALUES
	(2, 'push', -1, 1, '<BOOT>.9e78a053-28ff-b68e60a27fd3635b', '<HOST>:<HOME>', '2026-12-29 17:41:02.682553+00', '2026-12-29 17:41:03.031101+00', 'success', NULL, NULL, NULL),
	(2, 'choose', -1, 1, '<BOOT>.9e78a053-28ff-68072926315147d2', '<HOST>:<HOME>', '2026-12-29 17:41:02.682553+00', '2026-12-29 17:41:03.034235+00', 'success', NULL, NULL, NULL),
	(3, 'push', -1, 1, '<BOOT>.9e78a053-28ff-46a545c9355303f6', '<HOST>:<HOME>', '2026-12-29 17:41:02.682553+00', '2026-12-29 17:41:03.062447+00', 'success', NULL, NULL, NULL),
	(3, 'choose', -1, 1, '<BOOT>.9e78a053-28ff-4a0f928ee9b4318a', '<HOST>:<HOME>', '2026-12-29 17:41:02.682553+00', '2026-12-29 17:41:03.065107+00', 'success', NULL, NULL, NULL),
	(1, 't', -1, 1, '<BOOT>.9e78a053-28ff-74a539e2f043aa5a', '<HOST>:<HOME>', '2026-12-29 17:41:02.682553+00', '2026-12-29 17:41:03.046037+00', 'failed', 'the command exited with status 1', NULL, NULL),
	(2, 'flaky', -1, 1, '<BOOT>.9e78a053-28ff-b85bde8b93a74ded', '<HOST>:<HOME>', '2026-12-29 17:41:02.682553+00', '2026-12-29 17:41:03.077149+00', 'failed', 'the command exited with status 1', NULL, NULL),
	(3, 'flaky', -1, 1, '<BOOT>.9e78a053-28ff-37686c0de3786cb7', '<HOST>:<HOME>', '2026-12-29 17:41:02.682553+00', '2026-12-29 17:41:03.104159+00', 'failed', 'the command exited with status 1', NULL, NULL),
	(2, 'flaky', -1, 2, '<BOOT>.9e78a053-28ff-0f4a4ff982042b58', '<HOST>:<HOME>', '2026-12-29 17:41:03.110776+00', '2026-12-29 17:41:03.140507+00', 'success', NULL, NULL, NULL),
	(3, 'flaky', -1, 2, '<BOOT>.9e78a053-28ff-0a0f540a45aee61d', '<HOST>:<HOME>', '2026-12-29 17:41:03.116864+00', '2026-12-29 17:41:03.141561+00', 'failed', 'the command exited with status 1', NULL, NULL),
	(2, 'double', 0, 1, '<BOOT>.9e78a053-28ff-41339ad8f9530942', '<HOST>:<HOME>', '2026-12-29 17:41:03.155579+00', '2026-12-29 17:41:03.172296+00', 'success', NULL, NULL, NULL),
	(2, 'double', 1, 1, '<BOOT>.9e78a053-28ff-57e336c3efebc007', '<HOST>:<HOME>', '2026-12-29 17:41:03.162578+00', '2026-12-29 17:41:03.178686+00', 'success', NULL, NULL, NULL),
	(3, 'double', 0, 1, '<BOOT>.9e78a053-28ff-e108808fb58a3124', '<HOST>:<HOME>', '2026-12-29 17:41:03.174656+00', '2026-12-29 17:41:03.187282+00', 'success', NULL, NULL, NULL),
	(3, 'double', 1, 1, '<BOOT>.9e78a053-28ff-d1013b2a9dfd9a88', '<HOST>:<HOME>', '2026-12-29 17:41:03.181569+00', '2026-12-29 17:41:03.204133+00', 'success', NULL, NULL, NULL),
	(2, 'show', -1, 1, '<BOOT>.9e78a053-28ff-9d18883f27ac861a', '<HOST>:<HOME>', '2026-12-29 17:41:03.181569+00', '2026-12-29 17:41:03.253499+00', 'success', NULL, NULL, NULL),
	(3, 'show', -1, 1, '<BOOT>.9e78a053-28ff-42bddf14300ed00f', '<HOST>:<HOME>', '2026-12-29 17:41:03.206634+00', '2026-12-29 17:41:03.265373+00', 'success', NULL, NULL, NULL),
	(4, 'extract', -1, 1, '<BOOT>.9e78a053-28ff-6eca27e4b2bf1725', '<HOST>:<HOME>', '2026-12-29 17:41:07.546883+00', '2026-12-29 17:41:07.648961+00', 'success', NULL, NULL, NULL),
	(5, 'extract', -1, 1, '<BOOT>.9e78a053-28ff-d87fd4048e64bcbe', '<HOST>:<HOME>', '2026-12-29 17:41:07.546883+00', '2026-12-29 17:41:07.651569+00', 'success', NULL, NULL, NULL),
	(4, 'load', -1, 1, '<BOOT>.9e78a053-28ff-1c3107d313960f4f', '<HOST>:<HOME>', '2026-12-29 17:41:07.65035+00', '2026-12-29 17:41:07.73145+00', 'success', NULL, NULL, NULL),
	(6, 'extract', -1, 1, '<BOOT>.9e78a053-28ff-4bf8a23cf03bb5eb', '<HOST>:<HOME>', '2026-12-29 17:41:07.739354+00', NULL, 'running', NULL, NULL, NULL),
	(5, 'load', -1, 1, '<BOOT>.9e78a053-28ff-5c21345bcdfaa98c', '<HOST>:<HOME>', '2026-12-29 17:41:07.675697+00', '2026-12-29 17:41:07.74344+00', 'success', NULL, NULL, NULL),
	(7, 'extract', -1, 1, '<BOOT>.9e78a053-28ff-031ccac77897637b', '<HOST>:<HOME>', '2026-12-29 17:41:07.769759+00', NULL, 'running', NULL, NULL, NULL),
	(10, 't', -1, 1, '<BOOT>.9e78a053-28ff-c21c07486282e3ca', '<HOST>:<HOME>', '2026-12-29 17:41:10.084126+00', '2026-12-29 17:41:10.177116+00', 'failed', 'the command exited with status 1', NULL, NULL),
	(11, 'load', -1, 1, '<BOOT>.9e78a053-28ff-d5bbc19856dd13c2', '<HOST>:<HOME>', '2026-12-29 17:41:11.168232+00', '2026-12-29 17:41:11.224827+00', 'success', NULL, NULL, NULL),
	(12, 'load', -1, 1, '<BOOT>.9e78a053-28ff-659063961ce5fbdb', '<HOST>:<HOME>', '2026-12-29 17:41:11.168232+00', '2026-12-29 17:41:11.233402+00', 'success', NULL, NULL, NULL),
	(13, 'load', -1, 1, '<BOOT>.9e78a053-28ff-c913274ddb38709f', '<HOST>:<HOME>', '2026-12-29 17:41:11.168232+00', '2026-12-29 17:41:11.245628+00', 'success', NULL, NULL, NULL),
	(11, 'check', -1, 1, '<BOOT>.9e78a053-28ff-9791be15fe4a308f', '<HOST>:<HOME>', '2026-12-29 17:41:11.22906+00', '2026-12-29 17:41:11.247709+00', 'success', NULL, NULL, NULL),
	(12, 'check', -1, 1, '<BOOT>.9e78a053-28ff-58c800b6d47dd26d', '<HOST>:<HOME>', '2026-12-29 17:41:11.240003+00', '2026-12-29 17:41:11.251528+00', 'success', NULL, NULL, NULL),
	(13, 'check', -1, 1, '<BOOT>.9e78a053-28ff-df0d40718ef9d4b4', '<HOST>:<HOME>', '2026-12-29 17:41:11.249882+00', '2026-12-29 17:41:11.263699+00', 'success', NULL, NULL, NULL),
	(15, 'first', -1, 1, '<BOOT>.9e78a053-28ff-eff798438519dfea', '<HOST>:<HOME>', '2026-12-29 17:41:12.499525+00', '2026-12-29 17:41:12.527585+00', 'success', NULL, NULL, NULL),
	(16, 'first', -1, 1, '<BOOT>.9e78a053-28ff-eec5eb3f6cffa99c', '<HOST>:<HOME>', '2026-12-29 17:41:12.499525+00', '2026-12-29 17:41:12.524939+00', 'success', NULL, NULL, NULL),
	(17, 't', -1, 1, '<BOOT>.9e78a053-28ff-9fd803d61cbc1451', '<HOST>:<HOME>', '2026-12-29 17:41:13.099776+00', '2026-12-29 17:41:13.172723+00', 'success', NULL, NULL, NULL),
	(18, 't', -1, 1, '<BOOT>.9e78a053-28ff-7923a5fd8ede115e', '<HOST>:<HOME>', '2026-12-29 17:41:13.099776+00', '2026-12-29 17:41:13.175733+00', 'success', NULL, NULL, NULL),
	(19, 't', -1, 1, '<BOOT>.9e78a053-28ff-68b3fa0c47317c47', '<HOST>:<HOME>', '2026-12-29 17:41:13.099776+00', '2026-12-29 17:41:13.175184+00', 'success', NULL, NULL, NULL),
	(21, 't', -1, 1, '<BOOT>.9e78a053-28ff-8e8a43a72c80b9d5', '<HOST>:<HOME>', '2026-12-29 17:41:13.099776+00', '2026-12-29 17:41:13.172718+00', 'success', NULL, NULL, NULL),
	(20, 't', -1, 1, '<BOOT>.9e78a053-28ff-bff81b63fe7eba5c', '<HOST>:<HOME>', '2026-12-29 17:41:13.099776+00', '2026-12-29 17:41:13.184368+00', 'success', NULL, NULL, NULL),
	(23, 'build', -1, 1, '<BOOT>.9e78a053-28ff-ef900b6a16dcf3b5', '<HOST>:<HOME>', '2026-12-29 17:41:13.705731+00', '2026-12-29 17:41:13.767171+00', 'success', NULL, NULL, NULL),
	(24, 'build', -1, 1, '<BOOT>.9e78a053-28ff-a90011c3ce208281', '<HOST>:<HOME>', '2026-12-29 17:41:13.705731+00', '2026-12-29 17:41:13.767739+00', 'success', NULL, NULL, NULL),
	(26, 'build', -1, 1, '<BOOT>.9e78a053-28ff-24c6e3f0ee638e9f', '<HOST>:<HOME>', '2026-12-29 17:41:13.705731+00', '2026-12-29 17:41:13.766861+00', 'success', NULL, NULL, NULL),
	(22, 'build', -1, 1, '<BOOT>.9e78a053-28ff-4a66d91a7ef48290', '<HOST>:<HOME>', '2026-12-29 17:41:13.705731+00', '2026-12-29 17:41:13.768706+00', 'success', NULL, NULL, NULL),
	(25, 'build', -1, 1, '<BOOT>.9e78a053-28ff-1ffbc76b75407162', '<HOST>:<HOME>', '2026-12-29 17:41:13.705731+00', '2026-12-29 17:41:13.769331+00', 'success', NULL, NULL, NULL),
	(23, 'check', -1, 1, '<BOOT>.9e78a053-28ff-48062e38265863d9', '<HOST>:<HOME>', '2026-12-29 17:41:13.768277+00', '2026-12-29 17:41:13.783177+00', 'success', NULL, NULL, NULL),
	(24, 'check', -1, 1, '<BOOT>.9e78a053-28ff-eeb8478ace3a3c4e', '<HOST>:<HOME>', '2026-12-29 17:41:13.768277+00', '2026-12-29 17:41:13.786605+00', 'success', NULL, NULL, NULL),
	(22, 'check', -1, 1, '<BOOT>.9e78a053-28ff-f8c871e18e5fc953', '<HOST>:<HOME>', '2026-12-29 17:41:13.77744+00', '2026-12-29 17:41:13.798738+00', 'success', NULL, NULL, NULL),
	(25, 'check', -1, 1, '<BOOT>.9e78a053-28ff-baffece6c44032ba', '<HOST>:<HOME>', '2026-12-29 17:41:13.77744+00', '2026-12-29 17:41:13.799357+00', 'success', NULL, NULL, NULL),
	(9, 'cleared', -1, 1, '<BOOT>.9e78a053-28ff-892519da92a29504', '<HOST>:<HOME>', '2026-12-29 17:41:09.245085+00', NULL, 'running', 'the task was cleared', 'cleared', NULL),
	(9, 'marked_success', -1, 1, '<BOOT>.9e78a053-28ff-34ca9962b6219b44', '<HOST>:<HOME>', '2026-12-29 17:41:09.245085+00', NULL, 'running', 'marked as success by hand', 'marked_success', NULL),
	(9, 'marked_failed', -1, 1, '<BOOT>.9e78a053-28ff-774eca1c92240701', '<HOST>:<HOME>', '2026-12-29 17:41:09.245085+00', NULL, 'running', 'marked as failed by hand', 'marked_failed', NULL),
	(8, 't', -1, 1, '<BOOT>.9e78a053-28ff-e841831f15b2b3f3', '<HOST>:<HOME>', '2026-12-29 17:41:08.548095+00', NULL, 'running', 'killed: backfill 3 was cancelled, and its tasks stopped', 'run_stopped', NULL),
	(26, 'check', -1, 1, '<BOOT>.9e78a053-28ff-46686ef1f6db4093', '<HOST>:<HOME>', '2026-12-29 17:41:13.768277+00', '2026-12-29 17:41:13.783881+00', 'success', NULL, NULL, NULL),
	(28, 'wait', -1, 1, '<BOOT>.9e78a053-28ff-cfcfa8193437915d', '<HOST>:<HOME>', '2026-12-29 17:41:14.313692+00', '2026-12-29 17:41:15.333032+00', 'success', NULL, NULL, '{"scheduler.actions.stored": 0.703, "psycopg": 0.17}'),
	(30, 'wait', -1, 1, '<BOOT>.9e78a053-28ff-87e278b983453509', '<HOST>:<HOME>', '2026-12-29 17:41:14.313692+00', '2026-12-29 17:41:15.351422+00', 'success', NULL, NULL, '{"scheduler.actions.stored": 0.693, "psycopg": 0.177}'),
	(28, 't', -1, 1, '<BOOT>.9e78a053-28ff-15830b3729144920', '<HOST>:<HOME>', '2026-12-29 17:41:15.358785+00', '2026-12-29 17:41:15.691204+00', 'success', NULL, NULL, NULL),
	(30, 't', -1, 1, '<BOOT>.9e78a053-28ff-22e3255abf026b12', '<HOST>:<HOME>', '2026-12-29 17:41:15.675753+00', '2026-12-29 17:41:15.703915+00', 'success', NULL, NULL, NULL),
	(27, 'wait', -1, 1, '<BOOT>.9e78a053-28ff-4a540da7f94c1640', '<HOST>:<HOME>', '2026-12-29 17:41:14.313692+00', '2026-12-29 17:41:15.808048+00', 'success', NULL, NULL, '{"scheduler.actions.stored": 1.197, "psycopg": 0.184}'),
	(27, 't', -1, 1, '<BOOT>.9e78a053-28ff-eb180c0366fd8f60', '<HOST>:<HOME>', '2026-12-29 17:41:15.821693+00', '2026-12-29 17:41:15.839912+00', 'success', NULL, NULL, NULL),
	(31, 'wait', -1, 1, '<BOOT>.9e78a053-28ff-4f4aa4f02a73bdbf', '<HOST>:<HOME>', '2026-12-29 17:41:14.313692+00', '2026-12-29 17:41:15.90943+00', 'success', NULL, NULL, '{"scheduler.actions.stored": 1.24, "psycopg": 0.227}'),
	(31, 't', -1, 1, '<BOOT>.9e78a053-28ff-69f5f05916199621', '<HOST>:<HOME>', '2026-12-29 17:41:15.919713+00', '2026-12-29 17:41:15.931781+00', 'success', NULL, NULL, NULL),
	(29, 'wait', -1, 1, '<BOOT>.9e78a053-28ff-4f28eadd1ab60137', '<HOST>:<HOME>', '2026-12-29 17:41:14.313692+00', '2026-12-29 17:41:15.939429+00', 'success', NULL, NULL, '{"scheduler.actions.stored": 1.204, "psycopg": 0.28}'),
	(29, 't', -1, 1, '<BOOT>.9e78a053-28ff-276c2a28f5bac366', '<HOST>:<HOME>', '2026-12-29 17:41:15.950259+00', '2026-12-29 17:41:15.956184+00', 'success', NULL, NULL, NULL),
	(32, 't', -1, 1, '<BOOT>.9e78a053-28ff-9d01a1736158fbd9', '<HOST>:<HOME>', '2026-12-29 17:41:16.129811+00', '2026-12-29 17:41:16.176562+00', 'success', NULL, NULL, NULL),
	(33, 't', -1, 1, '<BOOT>.9e78a053-28ff-ad8605d975c7d6d4', '<HOST>:<HOME>', '2026-12-29 17:41:16.129811+00', '2026-12-29 17:41:16.17592+00', 'success', NULL, NULL, NULL),
	(34, 't', -1, 1, '<BOOT>.9e78a053-28ff-ce1f96f1fa0a4a5c', '<HOST>:<HOME>', '2026-12-29 17:41:16.129811+00', '2026-12-29 17:41:16.18173+00', 'success', NULL, NULL, NULL),
	(35, 't', -1, 1, '<BOOT>.9e78a053-28ff-02e127bb848e2226', '<HOST>:<HOME>', '2026-12-29 17:41:16.129811+00', '2026-12-29 17:41:16.181398+00', 'success', NULL, NULL, NULL),
	(36, 't', -1, 1, '<BOOT>.9e78a053-28ff-2031666f88d62520', '<HOST>:<HOME>', '2026-12-29 17:41:16.129811+00', '2026-12-29 17:41:16.183183+00', 'success', NULL, NULL, NULL),
	(37, 't', -1, 1, '<BOOT>.9e78a053-28ff-2c35fddf40d702f1', '<HOST>:<HOME>', '2026-12-29 17:41:17.822895+00', '2026-12-29 17:41:17.860227+00', 'failed', 'the command exited with status 1', NULL, NULL),
	(38, 't', -1, 1, '<BOOT>.9e78a053-28ff-c8e219a98d9ae4d7', '<HOST>:<HOME>', '2026-12-29 17:41:18.408502+00', '2026-12-29 17:41:18.441018+00', 'success', NULL, NULL, NULL),
	(39, 't', -1, 1, '<BOOT>.9e78a053-28ff-7e8798ccf1fa6cf7', '<HOST>:<HOME>', '2026-12-29 17:41:18.408502+00', '2026-12-29 17:41:18.44162+00', 'success', NULL, NULL, NULL),
	(44, 'export', -1, 1, '<BOOT>.9e78a053-28ff-ffba5470855d212a', '<HOST>:<HOME>', '2026-12-29 17:41:19.002676+00', '2026-12-29 17:41:19.048684+00', 'success', NULL, NULL, NULL),
	(45, 'show', -1, 1, '<BOOT>.9e78a053-28ff-efbe9c7132c59028', '<HOST>:<HOME>', '2026-12-29 17:41:19.050656+00', '2026-12-29 17:41:19.470636+00', 'success', NULL, NULL, '{"scheduler.actions.stored": 0.274, "psycopg": 0.073}'),
	(46, 'check', -1, 1, '<BOOT>.9e78a053-28ff-8cd236269ee0db98', '<HOST>:<HOME>', '2026-12-29 17:41:20.893322+00', '2026-12-29 17:41:20.923428+00', 'success', NULL, NULL, NULL),
	(47, 't', -1, 1, '<BOOT>.9e78a053-28ff-ff58c45d2ca393af', '<HOST>:<HOME>', '2026-12-29 17:41:21.503585+00', '2026-12-29 17:41:21.543227+00', 'success', NULL, NULL, NULL),
	(48, 't', -1, 1, '<BOOT>.9e78a053-28ff-37d485e372f2079c', '<HOST>:<HOME>', '2026-12-29 17:41:21.503585+00', '2026-12-29 17:41:21.546814+00', 'success', NULL, NULL, NULL),
	(17, 't', -1, 2, '<BOOT>.9e78a053-28ff-ceebf9f96730448a', '<HOST>:<HOME>', '2026-12-29 17:41:23.894406+00', '2026-12-29 17:41:24.026314+00', 'failed', 'the command exited with status 1', NULL, NULL),
	(18, 't', -1, 2, '<BOOT>.9e78a053-28ff-574443640658641b', '<HOST>:<HOME>', '2026-12-29 17:41:24.067962+00', '2026-12-29 17:41:24.105143+00', 'success', NULL, NULL, NULL),
	(19, 't', -1, 2, '<BOOT>.9e78a053-28ff-4011b5e382d319f1', '<HOST>:<HOME>', '2026-12-29 17:41:24.110409+00', NULL, 'running', NULL, NULL, NULL),
	(23, 'build', -1, 2, '<BOOT>.9e78a053-28ff-c79e8b1f48d58522', '<HOST>:<HOME>', '2026-12-29 17:41:24.136674+00', '2026-12-29 17:41:24.169397+00', 'success', NULL, NULL, NULL),
	(23, 'check', -1, 2, '<BOOT>.9e78a053-28ff-cbaf2ffc352cd3f3', '<HOST>:<HOME>', '2026-12-29 17:41:24.171142+00', '2026-12-29 17:41:24.179202+00', 'success', NULL, NULL, NULL),
	(28, 'wait', -1, 2, '<BOOT>.9e78a053-28ff-4fbdc0e920abc3ac', '<HOST>:<HOME>', '2026-12-29 17:41:24.187177+00', '2026-12-29 17:41:24.400853+00', 'success', NULL, NULL, '{"psycopg": 0.099}'),
	(28, 't', -1, 2, '<BOOT>.9e78a053-28ff-7ec380c0717ab5ad', '<HOST>:<HOME>', '2026-12-29 17:41:24.408384+00', '2026-12-29 17:41:24.420511+00', 'success', NULL, NULL, NULL),
	(49, 't', -1, 1, '<BOOT>.9e78a053-28ff-5ac82f5b6436bc88', '<HOST>:<HOME>', '2026-12-29 17:41:24.648282+00', '2026-12-29 17:41:24.670695+00', 'success', NULL, NULL, NULL),
	(50, 't', -1, 1, '<BOOT>.9e78a053-28ff-a25c3c17519dd649', '<HOST>:<HOME>', '2026-12-29 17:41:24.671218+00', NULL, 'running', NULL, NULL, NULL),
	(51, 'poking', -1, 1, '<BOOT>.9e78a053-28ff-814f7e6e9b41bdc3', '<HOST>:<HOME>', '2026-12-29 17:41:25.258672+00', NULL, 'running', NULL, NULL, NULL),
	(52, 't', -1, 1, '<BOOT>.9e78a053-28ff-1953b3c0fc42280b', 'celery@<HOST>.5c4466', '2026-12-29 17:41:29.023488+00', NULL, 'running', NULL, NULL, NULL);
INSERT INTO public.audit VALUES
	(1, '2026-12-29 17:40:59.305835+00', 'root@<HOST>', 'cli', 'variables set', NULL, 'city', NULL, NULL),
	(2, '2026-12-29 17:40:59.853907+00', 'root@<HOST>', 'cli', 'connections add', NULL, 'warehouse', NULL, NULL),
	(3, '2026-12-29 17:41:00.409712+00', 'root@<HOST>', 'cli', 'pools set', NULL, 'warehouse: 2 slot(s)', NULL, NULL),
	(4, '2026-12-29 17:41:01.34117+00', 'root@<HOST>', 'cli', 'dags unpause', 'history', NULL, NULL, NULL),
	(5, '2026-12-29 17:41:01.955538+00', 'root@<HOST>', 'cli', 'backfill create', 'brittle', 'backfill 1: 2026-01-01T00:00:00+00:00 to 2026-01-03T00:00:00+00:00, reprocessing none', NULL, NULL),
	(6, '2026-12-29 17:41:03.812276+00', 'root@<HOST>', 'cli', 'tokens add', NULL, 'deploy', NULL, NULL),
	(7, '2026-12-29 17:41:04.385863+00', 'root@<HOST>', 'cli', 'tokens add', NULL, 'viewer (read-only)', NULL, NULL),
	(8, '2026-12-29 17:41:07.54406+00', 'root@<HOST>', 'cli', 'backfill create', 'half_done', 'backfill 2: 2026-01-01T00:00:00+00:00 to 2026-01-06T00:00:00+00:00, reprocessing none', NULL, NULL),
	(9, '2026-12-29 17:41:08.543861+00', 'root@<HOST>', 'cli', 'backfill create', 'killed', 'backfill 3: 2026-01-01T00:00:00+00:00 to 2026-01-03T00:00:00+00:00, reprocessing none', NULL, NULL),
	(10, '2026-12-29 17:41:09.23752+00', 'root@<HOST>', 'cli', 'dags trigger', 'steered', 'manual__2026-01-01T00:00:00+00:00', NULL, NULL),
	(11, '2026-12-29 17:41:10.079557+00', 'root@<HOST>', 'cli', 'dags trigger', 'called_back', 'manual__2026-01-01T00:00:00+00:00', NULL, NULL),
	(12, '2026-12-29 17:41:11.164983+00', 'root@<HOST>', 'cli', 'backfill create', 'ranged', 'backfill 4: 2026-01-01T00:00:00+00:00 to 2026-01-08T00:00:00+00:00, reprocessing none', NULL, NULL),
	(13, '2026-12-29 17:41:11.851933+00', 'root@<HOST>', 'cli', 'backfill create', 'loaded', 'backfill 5: 2026-01-01T00:00:00+00:00 to 2026-01-05T00:00:00+00:00, marked as done, reprocessing none', 'from-the-dump', NULL),
	(14, '2026-12-29 17:41:12.49604+00', 'root@<HOST>', 'cli', 'backfill create', 'partly', 'backfill 6: 2026-01-01T00:00:00+00:00 to 2026-01-02T00:00:00+00:00, reprocessing none', NULL, NULL),
	(15, '2026-12-29 17:41:13.095122+00', 'root@<HOST>', 'cli', 'dags unpause', 'source', NULL, NULL, NULL),
	(16, '2026-12-29 17:41:13.702851+00', 'root@<HOST>', 'cli', 'dags unpause', 'mart', NULL, NULL, NULL),
	(17, '2026-12-29 17:41:14.30999+00', 'root@<HOST>', 'cli', 'dags unpause', 'report', NULL, NULL, NULL),
	(18, '2026-12-29 17:41:16.127313+00', 'root@<HOST>', 'cli', 'dags unpause', 'left_stale', NULL, NULL, NULL),
	(19, '2026-12-29 17:41:16.70878+00', 'root@<HOST>', 'cli', 'dags unpause', 'on_orders', NULL, NULL, NULL),
	(20, '2026-12-29 17:41:17.257044+00', 'root@<HOST>', 'cli', 'dags unpause', 'on_both', NULL, NULL, NULL),
	(21, '2026-12-29 17:41:17.820253+00', 'root@<HOST>', 'cli', 'dags unpause', 'late', NULL, NULL, NULL),
	(22, '2026-12-29 17:41:18.405835+00', 'root@<HOST>', 'cli', 'dags unpause', 'awaiting', NULL, NULL, NULL),
	(23, '2026-12-29 17:41:18.999822+00', 'root@<HOST>', 'cli', 'dags trigger', 'producer', 'manual__2026-01-01T00:00:00+00:00', NULL, NULL),
	(24, '2026-12-29 17:41:20.890738+00', 'root@<HOST>', 'cli', 'tasks clear', 'ranged', 'check in backfill__2026-01-04T00:00:00+00:00__3_windows at 2026-01-05T00:00:00+00:00', NULL, NULL),
	(25, '2026-12-29 17:41:21.500386+00', 'root@<HOST>', 'cli', 'tasks clear', 'loaded', 't in 2 runs, marked__2026-01-01T00:00:00+00:00__5_windows at 2026-01-02T00:00:00+00:00 to marked__2026-01-01T00:00:00+00:00__5_windows at 2026-01-03T00:00:00+00:00', NULL, NULL),
	(26, '2026-12-29 17:41:23.884992+00', 'root@<HOST>', 'cli', 'backfill create', 'source', 'backfill 7: 2026-01-01T00:00:00+00:00 to 2026-01-05T00:00:00+00:00, reprocessing completed', NULL, NULL),
	(27, '2026-12-29 17:41:23.889034+00', 'root@<HOST>', 'cli', 'backfill create', 'mart', 'backfill 7: 2026-01-01T00:00:00+00:00 to 2026-01-05T00:00:00+00:00, as part of a cascade', NULL, NULL),
	(28, '2026-12-29 17:41:23.892034+00', 'root@<HOST>', 'cli', 'backfill create', 'report', 'backfill 7: 2026-01-01T00:00:00+00:00 to 2026-01-05T00:00:00+00:00, as part of a cascade', NULL, NULL),
	(29, '2026-12-29 17:41:24.645637+00', 'root@<HOST>', 'cli', 'backfill create', 'ranges_in_flight', 'backfill 10: 2026-01-01T00:00:00+00:00 to 2026-01-07T00:00:00+00:00, reprocessing none', NULL, NULL),
	(30, '2026-12-29 17:41:25.25568+00', 'root@<HOST>', 'cli', 'dags trigger', 'sensing', 'manual__2026-01-01T00:00:00+00:00', NULL, NULL),
	(31, '2026-12-29 17:41:27.963256+00', 'root@<HOST>', 'cli', 'dags trigger', 'remote', 'manual__2026-01-01T00:00:00+00:00', NULL, NULL),
	(32, '2026-12-29 17:41:31.013178+00', 'root@<HOST>', 'cli', 'tasks clear', 'steered', 'cleared in manual__2026-01-01T00:00:00+00:00', NULL, NULL),
	(33, '2026-12-29 17:41:31.664424+00', 'root@<HOST>', 'cli', 'tasks mark', 'steered', 'marked_success as success in manual__2026-01-01T00:00:00+00:00', NULL, NULL),
	(34, '2026-12-29 17:41:32.380318+00', 'root@<HOST>', 'cli', 'tasks mark', 'steered', 'marked_failed as failed in manual__2026-01-01T00:00:00+00:00', NULL, NULL),
	(35, '2026-12-29 17:41:33.125522+00', 'root@<HOST>', 'cli', 'backfill cancel', 'killed', 'backfill 3: stopping its tasks', NULL, NULL);
INSERT INTO public.backfill VALUES
	(1, 'brittle', 'paused', '2026-01-01 00:00:00+00', '2026-01-03 00:00:00+00', '{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}', '2026-01-01 00:00:00+00', '2026-01-03 00:00:00+00', 3, 'none', false, 1, false, false, NULL, NULL, 1, 1, NULL, NULL, '2026-01-01 00:00:00+00', false, '2026-12-29 17:41:01.941336+00', NULL, '{"type": "TooManyFailures", "limit": 1}', NULL, false, false, 1, false, NULL, NULL),
	(3, 'killed', 'cancelled', '2026-01-01 00:00:00+00', '2026-01-03 00:00:00+00', '{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}', '2026-01-01 00:00:00+00', '2026-01-03 00:00:00+00', 3, 'none', false, 1, false, false, NULL, NULL, NULL, 0, NULL, NULL, '2026-01-01 00:00:00+00', false, '2026-12-29 17:41:08.527491+00', '2026-12-29 17:41:33.127328+00', NULL, NULL, false, false, 1, false, NULL, NULL),
	(4, 'ranged', 'success', '2026-01-01 00:00:00+00', '2026-01-08 00:00:00+00', '{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}', '2026-01-01 00:00:00+00', '2026-01-08 00:00:00+00', 8, 'none', false, 10, true, false, NULL, NULL, NULL, 0, NULL, NULL, '2026-01-08 00:00:00+00', false, '2026-12-29 17:41:11.148783+00', '2026-12-29 17:41:11.265955+00', NULL, NULL, false, false, 3, false, NULL, NULL),
	(5, 'loaded', 'success', '2026-01-01 00:00:00+00', '2026-01-05 00:00:00+00', '{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}', '2026-01-01 00:00:00+00', '2026-01-05 00:00:00+00', 5, 'none', false, 10, true, false, NULL, NULL, NULL, 0, NULL, NULL, '2026-01-05 00:00:00+00', false, '2026-12-29 17:41:11.836394+00', '2026-12-29 17:41:11.853655+00', NULL, NULL, false, false, 1, true, 'from-the-dump', NULL),
	(6, 'partly', 'success', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', 2, 'none', false, 10, true, false, '["first"]', NULL, NULL, 0, NULL, NULL, '2026-01-02 00:00:00+00', false, '2026-12-29 17:41:12.482754+00', '2026-12-29 17:41:12.52813+00', NULL, NULL, false, false, 1, false, NULL, NULL),
	(8, 'mart', 'running', '2026-01-01 00:00:00+00', '2026-01-05 00:00:00+00', '{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}', '2026-01-01 00:00:00+00', '2026-01-05 00:00:00+00', 5, 'stale', false, 1, true, false, NULL, NULL, NULL, 0, NULL, NULL, '2026-01-05 00:00:00+00', false, '2026-12-29 17:41:23.849901+00', NULL, '{"type": "NoWorker", "queue": "default", "lacks_broker": false}', 7, true, false, 1, false, NULL, NULL),
	(9, 'report', 'running', '2026-01-01 00:00:00+00', '2026-01-05 00:00:00+00', '{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}', '2026-01-01 00:00:00+00', '2026-01-05 00:00:00+00', 5, 'stale', false, 1, true, false, NULL, NULL, NULL, 0, NULL, NULL, '2026-01-05 00:00:00+00', false, '2026-12-29 17:41:23.849901+00', NULL, '{"type": "NoWorker", "queue": "default", "lacks_broker": false}', 7, true, false, 1, false, NULL, NULL),
	(2, 'half_done', 'running', '2026-01-01 00:00:00+00', '2026-01-06 00:00:00+00', '{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}', '2026-01-01 00:00:00+00', '2026-01-06 00:00:00+00', 6, 'none', false, 2, false, false, NULL, '{"table": "orders"}', NULL, 0, NULL, NULL, '2026-01-04 00:00:00+00', false, '2026-12-29 17:41:07.530276+00', NULL, NULL, NULL, false, false, 1, false, NULL, NULL),
	(10, 'ranges_in_flight', 'running', '2026-01-01 00:00:00+00', '2026-01-07 00:00:00+00', '{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}', '2026-01-01 00:00:00+00', '2026-01-07 00:00:00+00', 7, 'none', false, 1, false, false, NULL, '{"hold": true}', NULL, 0, NULL, NULL, '2026-01-04 00:00:00+00', false, '2026-12-29 17:41:24.62901+00', NULL, NULL, NULL, false, false, 2, false, NULL, NULL),
	(7, 'source', 'running', '2026-01-01 00:00:00+00', '2026-01-05 00:00:00+00', '{"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}', '2026-01-01 00:00:00+00', '2026-01-05 00:00:00+00', 5, 'completed', false, 1, false, false, NULL, '{"hold": true}', NULL, 1, NULL, NULL, '2026-01-05 00:00:00+00', true, '2026-12-29 17:41:23.849901+00', NULL, NULL, 7, true, false, 1, false, NULL, NULL);
INSERT INTO public.backfill_point VALUES
	(1, '2026-01-01 00:00:00+00', 'created', 'backfill__2026-01-01T00:00:00+00:00', 'failed', NULL, 1),
	(2, '2026-01-01 00:00:00+00', 'created', 'backfill__2026-01-01T00:00:00+00:00', 'success', NULL, 1),
	(2, '2026-01-03 00:00:00+00', 'created', 'backfill__2026-01-03T00:00:00+00:00', 'running', NULL, 1),
	(2, '2026-01-02 00:00:00+00', 'created', 'backfill__2026-01-02T00:00:00+00:00', 'success', NULL, 1),
	(2, '2026-01-04 00:00:00+00', 'created', 'backfill__2026-01-04T00:00:00+00:00', 'running', NULL, 1),
	(3, '2026-01-01 00:00:00+00', 'created', 'backfill__2026-01-01T00:00:00+00:00', 'running', NULL, 1),
	(4, '2026-01-01 00:00:00+00', 'created', 'backfill__2026-01-01T00:00:00+00:00__3_windows', 'success', NULL, 1),
	(4, '2026-01-02 00:00:00+00', 'created', 'backfill__2026-01-01T00:00:00+00:00__3_windows', 'success', NULL, 1),
	(4, '2026-01-03 00:00:00+00', 'created', 'backfill__2026-01-01T00:00:00+00:00__3_windows', 'success', NULL, 1),
	(4, '2026-01-04 00:00:00+00', 'created', 'backfill__2026-01-04T00:00:00+00:00__3_windows', 'success', NULL, 1),
	(4, '2026-01-05 00:00:00+00', 'created', 'backfill__2026-01-04T00:00:00+00:00__3_windows', 'success', NULL, 1),
	(4, '2026-01-06 00:00:00+00', 'created', 'backfill__2026-01-04T00:00:00+00:00__3_windows', 'success', NULL, 1),
	(4, '2026-01-07 00:00:00+00', 'created', 'backfill__2026-01-07T00:00:00+00:00__2_windows', 'success', NULL, 1),
	(4, '2026-01-08 00:00:00+00', 'created', 'backfill__2026-01-07T00:00:00+00:00__2_windows', 'success', NULL, 1),
	(5, '2026-01-01 00:00:00+00', 'marked', 'marked__2026-01-01T00:00:00+00:00__5_windows', 'success', NULL, 5),
	(6, '2026-01-01 00:00:00+00', 'created', 'backfill__2026-01-01T00:00:00+00:00', 'partial', NULL, 1),
	(6, '2026-01-02 00:00:00+00', 'created', 'backfill__2026-01-02T00:00:00+00:00', 'partial', NULL, 1),
	(7, '2026-01-04 00:00:00+00', 'not reached', NULL, NULL, NULL, 1),
	(7, '2026-01-05 00:00:00+00', 'not reached', NULL, NULL, NULL, 1),
	(7, '2026-01-01 00:00:00+00', 'rerun', 'scheduled__2026-01-01T00:00:00+00:00', 'failed', NULL, 1),
	(8, '2026-01-01 00:00:00+00', 'blocked', NULL, NULL, NULL, 1),
	(9, '2026-01-01 00:00:00+00', 'blocked', NULL, NULL, NULL, 1),
	(7, '2026-01-02 00:00:00+00', 'rerun', 'scheduled__2026-01-02T00:00:00+00:00', 'success', NULL, 1),
	(7, '2026-01-03 00:00:00+00', 'rerun', 'scheduled__2026-01-03T00:00:00+00:00', 'running', NULL, 1),
	(8, '2026-01-02 00:00:00+00', 'rerun', 'scheduled__2026-01-02T00:00:00+00:00', 'success', NULL, 1),
	(9, '2026-01-02 00:00:00+00', 'rerun', 'scheduled__2026-01-02T00:00:00+00:00', 'success', NULL, 1),
	(10, '2026-01-01 00:00:00+00', 'created', 'backfill__2026-01-01T00:00:00+00:00__2_windows', 'success', NULL, 1),
	(10, '2026-01-02 00:00:00+00', 'created', 'backfill__2026-01-01T00:00:00+00:00__2_windows', 'success', NULL, 1),
	(10, '2026-01-03 00:00:00+00', 'created', 'backfill__2026-01-03T00:00:00+00:00__2_windows', 'running', NULL, 1),
	(10, '2026-01-04 00:00:00+00', 'created', 'backfill__2026-01-03T00:00:00+00:00__2_windows', 'running', NULL, 1),
	(8, '2026-01-03 00:00:00+00', 'waiting', NULL, NULL, '2026-01-03 00:00:00+00', 1),
	(8, '2026-01-04 00:00:00+00', 'waiting', NULL, NULL, '2026-01-04 00:00:00+00', 1),
	(8, '2026-01-05 00:00:00+00', 'waiting', NULL, NULL, '2026-01-05 00:00:00+00', 1),
	(9, '2026-01-03 00:00:00+00', 'waiting', NULL, NULL, '2026-01-03 00:00:00+00', 1),
	(9, '2026-01-04 00:00:00+00', 'waiting', NULL, NULL, '2026-01-04 00:00:00+00', 1),
	(9, '2026-01-05 00:00:00+00', 'waiting', NULL, NULL, '2026-01-05 00:00:00+00', 1);
INSERT INTO public.callback VALUES
	(1, 'called_back', NULL, '{"token": "", "path": "in_flight.py", "dag_id": "called_back", "task_id": "", "timeout": 300, "run_id": "manual__2026-01-01T00:00:00+00:00", "run_type": "manual", "conf": {}, "logical_date": "2026-01-01T00:00:00+00:00", "data_interval_start": "2026-01-01T00:00:00+00:00", "data_interval_end": "2026-01-01T00:00:00+00:00", "run_after": "2026-12-29T17:41:10.060419+00:00", "run_start_date": "2026-12-29T17:41:10.084126+00:00", "event": "failure", "reason": "t: the command exited with status 1"}', '2026-12-29 17:41:10.197534+00', '<BOOT>.9e78a053-28ff-997973ebea1e24e2', '<HOST>:<HOME>');
INSERT INTO public.control VALUES
	(147, '<HOST>', 28774, 24, 6, 'celery', '2026-12-29 17:41:27.010582+00', '2026-12-29 17:41:30.289618+00');
INSERT INTO public.dag VALUES
	('mart', 'restated.py', '1a5b05285839be5a3613016cfc3c4e8e', false, '2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2', 'ok', NULL, false, '2026-01-06 00:00:00+00', NULL, 86401, 114, NULL, NULL),
	('report', 'restated.py', '47d4cb1be94146338cef16f82110f10e', false, '2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2', 'ok', NULL, false, '2026-01-06 00:00:00+00', NULL, 86401, 114, NULL, NULL),
	('partly', 'restated.py', 'c9c4ec6f923b4772987bb47c20e8c713', true, '2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2', 'ok', NULL, false, NULL, NULL, 86401, 53, NULL, NULL),
	('ranges_in_flight', 'restated.py', 'f9be5d7295baf60c482517e4eaa74485', true, '2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2', 'ok', NULL, false, NULL, NULL, 86401, 127, NULL, NULL),
	('left_stale', 'restated.py', '22eca8cb4177edea737fbbb28befa818', false, '2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2', 'ok', NULL, false, '2026-01-06 00:00:00+00', NULL, 86401, 83, NULL, NULL),
	('sensing', 'restated.py', '20fdc197454ec8e16a4fa13934d1f0bb', true, '2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2', 'ok', NULL, false, NULL, NULL, 1, 130, NULL, NULL),
	('remote', 'in_flight.py', '87f1d0858314d4c13160c1ef1dc23ed6', true, 'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b', 'ok', NULL, false, NULL, NULL, 1, 140, NULL, NULL),
	('awaiting', 'restated.py', 'f558966bd57dc1e8bbff062b1a4e946a', false, '2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2', 'ok', NULL, false, '2026-01-07 00:00:00+00', NULL, 86401, 96, NULL, NULL),
	('steered', 'in_flight.py', '442fb8b1d55365574923bf8ca2b73b67', true, 'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b', 'ok', NULL, false, NULL, NULL, 1, 146, NULL, NULL),
	('rates', 'restated.py', 'a6ed52b3c317e07bbc4028c222004483', true, '2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2', 'ok', NULL, false, NULL, NULL, 0, 5, NULL, NULL),
	('killed', 'in_flight.py', 'f6d0db3fb2fab9b28240a02553518bf6', true, 'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b', 'ok', NULL, false, NULL, NULL, 86401, 147, NULL, NULL),
	('producer', 'restated.py', '87603fd73139e9528fbbdc4e049e5795', true, '2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2', 'ok', NULL, false, NULL, NULL, 1, 103, NULL, NULL),
	('on_both', 'restated.py', 'db628e9198f0acb6fd02cd3105df8861', false, '2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2', 'ok', NULL, false, NULL, NULL, 0, 105, NULL, NULL),
	('on_orders', 'restated.py', 'dc80cb9b191768b342aff727ea262195', false, '2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2', 'ok', NULL, false, NULL, NULL, 1, 105, NULL, NULL),
	('brittle', 'in_flight.py', 'b048d5a50a43fecaa59ee2a05891d105', true, 'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b', 'ok', NULL, false, NULL, NULL, 86401, 7, NULL, NULL),
	('ranged', 'restated.py', '3cc94fb22c324037986b89a849ff1afe', true, '2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2', 'ok', NULL, false, NULL, NULL, 86401, 107, NULL, NULL),
	('history', 'history.py', 'd0638e215ea6068450aa10c6e198d222', false, 'f1c9caf06db275805b7f4f51bf97201cc7a1b2787f481fbbb0984db704e2b5fe', 'ok', NULL, false, '2026-01-03 00:00:00+00', NULL, 86401, 6, NULL, NULL),
	('loaded', 'restated.py', '214f37cd0ed74917e740a7a645f56a21', true, '2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2', 'ok', NULL, false, NULL, NULL, 86401, 110, NULL, NULL),
	('half_done', 'in_flight.py', 'e5ebec1b6d6d66aa2a5e6712a06bdb56', true, 'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b', 'ok', NULL, false, NULL, NULL, 86401, 31, NULL, NULL),
	('source', 'restated.py', '928f95bcaf629017ca0c1ab8e4282cc3', false, '2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2', 'ok', NULL, false, '2026-01-06 00:00:00+00', NULL, 86401, 114, NULL, NULL),
	('late', 'restated.py', 'df3617180b5b4b371dca629288cf4414', false, '2b5693b6f6ff1014e6475b96f4c321f89710f4cbcd17fca019c581fa94764bb2', 'ok', NULL, false, '2026-01-02 00:00:00+00', NULL, 86401, 92, NULL, NULL),
	('called_back', 'in_flight.py', 'e804e56ef24a9dd188406e666f9391f2', true, 'dca47b9d9ab30b012d30c44c3b5ef3462de23b90d5d2358ac9f3a98c5fbc065b', 'ok', NULL, false, NULL, NULL, 1, 41, NULL, NULL);
INSERT INTO public.dag_file VALUES
	('broken.py', '{"<HOME>/dags/broken.py": "<FINGERPRINT broken.py>", "<HOME>/.minisched/retry-imports": "", "settings": "None:False"}', 'broken.py:3: schedule ''every now and then'' is neither a preset nor five cron fields (minute hour day month weekday).', '[]', '[]', '2026-12-29 17:41:01.251275+00'),
	('history.py', '{"<HOME>/dags/history.py": "<FINGERPRINT history.py>", "settings": "None:False"}', NULL, '[]', '[]', NULL),
	('in_flight.py', '{"<HOME>/dags/in_flight.py": "<FINGERPRINT in_flight.py>", "settings": "None:False"}', NULL, '[]', '[]', NULL),
	('restated.py', '{"<HOME>/dags/restated.py": "<FINGERPRINT restated.py>", "settings": "None:False"}', NULL, '[]', '[]', NULL);
INSERT INTO public.dag_spec VALUES
	('d0638e215ea6068450aa10c6e198d222', '{"dag_id": "history", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "push", "operator": "PythonOperator"}, {"task_id": "choose", "operator": "BranchPythonOperator", "skips": "next"}, {"task_id": "flaky", "retries": 1, "retry_delay": 0.0, "operator": "BashOperator"}, {"task_id": "double", "upstream": ["push"], "operator": "PythonOperator", "pool": "warehouse", "mapped": "double", "maps_over": ["push"]}, {"task_id": "chosen", "upstream": ["choose"], "empty": true, "operator": "EmptyOperator"}, {"task_id": "passed_over", "upstream": ["choose"], "empty": true, "operator": "EmptyOperator"}, {"task_id": "show", "upstream": ["double"], "operator": "PythonOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-02T00:00:00+00:00", "catchup": true, "owners": ["airflow"]}'),
	('e5ebec1b6d6d66aa2a5e6712a06bdb56', '{"dag_id": "half_done", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "extract", "retries": 1, "retry_delay": 0.0, "operator": "BashOperator"}, {"task_id": "load", "upstream": ["extract"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-06T00:00:00+00:00", "owners": ["airflow"]}'),
	('b048d5a50a43fecaa59ee2a05891d105', '{"dag_id": "brittle", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-06T00:00:00+00:00", "owners": ["airflow"]}'),
	('f6d0db3fb2fab9b28240a02553518bf6', '{"dag_id": "killed", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "retries": 1, "retry_delay": 0.0, "operator": "BashOperator"}, {"task_id": "after", "upstream": ["t"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-06T00:00:00+00:00", "owners": ["airflow"]}'),
	('442fb8b1d55365574923bf8ca2b73b67', '{"dag_id": "steered", "schedule": {}, "tasks": [{"task_id": "cleared", "operator": "BashOperator"}, {"task_id": "marked_success", "operator": "BashOperator"}, {"task_id": "marked_failed", "retries": 1, "retry_delay": 0.0, "operator": "BashOperator"}, {"task_id": "after", "upstream": ["marked_success"], "operator": "BashOperator"}], "owners": ["airflow"]}'),
	('e804e56ef24a9dd188406e666f9391f2', '{"dag_id": "called_back", "schedule": {}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "callbacks": ["failure"], "owners": ["airflow"]}'),
	('87f1d0858314d4c13160c1ef1dc23ed6', '{"dag_id": "remote", "schedule": {}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "owners": ["airflow"]}'),
	('928f95bcaf629017ca0c1ab8e4282cc3', '{"dag_id": "source", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-05T00:00:00+00:00", "catchup": true, "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"]}'),
	('1a5b05285839be5a3613016cfc3c4e8e', '{"dag_id": "mart", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "build", "operator": "BashOperator"}, {"task_id": "check", "upstream": ["build"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-05T00:00:00+00:00", "catchup": true, "edges": [{"upstream": "source", "downstream": "mart"}], "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"]}'),
	('47d4cb1be94146338cef16f82110f10e', '{"dag_id": "report", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "wait", "operator": "ExternalTaskSensor"}, {"task_id": "t", "upstream": ["wait"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-05T00:00:00+00:00", "catchup": true, "edges": [{"upstream": "mart", "downstream": "report", "kind": "sensor", "task_id": "wait", "needs_success": true}], "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"]}'),
	('3cc94fb22c324037986b89a849ff1afe', '{"dag_id": "ranged", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "load", "operator": "BashOperator"}, {"task_id": "check", "upstream": ["load"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-09T00:00:00+00:00", "catchup": true, "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"], "max_windows_per_run": 3}'),
	('f9be5d7295baf60c482517e4eaa74485', '{"dag_id": "ranges_in_flight", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-07T00:00:00+00:00", "catchup": true, "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"], "max_windows_per_run": 2}'),
	('214f37cd0ed74917e740a7a645f56a21', '{"dag_id": "loaded", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-05T00:00:00+00:00", "catchup": true, "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"]}'),
	('22eca8cb4177edea737fbbb28befa818', '{"dag_id": "left_stale", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-05T00:00:00+00:00", "catchup": true, "edges": [{"upstream": "loaded", "downstream": "left_stale"}], "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"]}'),
	('c9c4ec6f923b4772987bb47c20e8c713', '{"dag_id": "partly", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "first", "operator": "BashOperator"}, {"task_id": "second", "upstream": ["first"], "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-02T00:00:00+00:00", "catchup": true, "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"]}'),
	('f558966bd57dc1e8bbff062b1a4e946a', '{"dag_id": "awaiting", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-06T00:00:00+00:00", "catchup": true, "edges": [{"upstream": "half_done", "downstream": "awaiting"}], "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"]}'),
	('20fdc197454ec8e16a4fa13934d1f0bb', '{"dag_id": "sensing", "schedule": {}, "tasks": [{"task_id": "between_pokes", "operator": "ExternalTaskSensor"}, {"task_id": "poking", "retries": 1, "retry_delay": 0.0, "operator": "ExternalTaskSensor"}], "edges": [{"upstream": "half_done", "downstream": "sensing", "kind": "sensor", "task_id": "between_pokes", "delta": -432000.0, "needs_success": true}, {"upstream": "half_done", "downstream": "sensing", "kind": "sensor", "task_id": "poking", "delta": -345600.0, "needs_success": true}], "owners": ["airflow"]}'),
	('87603fd73139e9528fbbdc4e049e5795', '{"dag_id": "producer", "schedule": {}, "tasks": [{"task_id": "export", "operator": "PythonOperator", "outlets": [{"name": "s3://lake/orders", "uri": "s3://lake/orders"}]}], "owners": ["airflow"]}'),
	('a6ed52b3c317e07bbc4028c222004483', '{"dag_id": "rates", "schedule": {}, "tasks": [{"task_id": "t", "operator": "BashOperator", "outlets": [{"name": "rates", "uri": "rates"}]}], "owners": ["airflow"]}'),
	('dc80cb9b191768b342aff727ea262195', '{"dag_id": "on_orders", "schedule": {"label": "s3://lake/orders"}, "tasks": [{"task_id": "show", "operator": "PythonOperator"}], "owners": ["airflow"], "asset_condition": {"needs": "all", "assets": [{"name": "s3://lake/orders", "uri": "s3://lake/orders"}]}}'),
	('db628e9198f0acb6fd02cd3105df8861', '{"dag_id": "on_both", "schedule": {"label": "s3://lake/orders & rates"}, "tasks": [{"task_id": "show", "operator": "PythonOperator"}], "owners": ["airflow"], "asset_condition": {"needs": "all", "assets": [{"name": "s3://lake/orders", "uri": "s3://lake/orders"}, {"name": "rates", "uri": "rates"}]}}'),
	('df3617180b5b4b371dca629288cf4414', '{"dag_id": "late", "schedule": {"kind": "cron", "label": "@daily", "cron": "0 0 * * *"}, "tasks": [{"task_id": "t", "operator": "BashOperator"}], "start_date": "2026-01-01T00:00:00+00:00", "end_date": "2026-01-01T00:00:00+00:00", "catchup": true, "warnings": ["it imports airflow.sdk, and Airflow 3 runs a plain schedule at the start of each window, where minisched waits for its end. That shifts `ds` by one window. Set create_cron_data_intervals to true or false to choose."], "owners": ["airflow"], "deadlines": [{"seconds": 3600.0}]}');
INSERT INTO public.deadline VALUES
	('late', '2026-01-01 00:00:00+00', 0, '2026-01-02 01:00:00+00', true);
INSERT INTO public.handover VALUES
	('<BOOT>.9e78a053-28ff-1953b3c0fc42280b', 'celery@<HOST>.5c4466', '{"token": "<BOOT>.9e78a053-28ff-1953b3c0fc42280b", "path": "in_flight.py", "dag_id": "remote", "task_id": "t", "run_id": "manual__2026-01-01T00:00:00+00:00", "run_type": "manual", "conf": {}, "logical_date": "2026-01-01T00:00:00+00:00", "data_interval_start": "2026-01-01T00:00:00+00:00", "data_interval_end": "2026-01-01T00:00:00+00:00", "run_after": "2026-12-29T17:41:27.935111+00:00", "run_start_date": "2026-12-29T17:41:27.971592+00:00", "task_start_date": "2026-12-29T17:41:29.023488+00:00", "worker": "celery@<HOST>.5c4466"}', true, false, '{"result": "success", "ended_at": "2026-12-29T17:41:33.257436+00:00", "xcoms": {"return_value": "\"after\""}, "called_back": true}');
INSERT INTO public.log_piece VALUES
	('sensing', 'manual__2026-01-01T00:00:00+00:00', 'between_pokes', -1, 1, 0, '\x5b323032362d31322d32392031373a34313a33302c3237335d20494e464f202d205468652073656e736f7220776169747320666f722068616c665f646f6e6520323032362d30312d30362c20776869636820686173206e6f2072756e0a', '2026-12-29 17:41:30.284531+00'),
	('remote', 'manual__2026-01-01T00:00:00+00:00', 't', -1, 1, 0, '\x5b6d696e6973636865645d2072756e6e696e673a206563686f206265666f72653b20746f7563682022244d494e4953434845445f484f4d452f77616974696e672f2424223b20756e74696c205b202d652022244d494e4953434845445f484f4d452f676f22205d3b20646f20736c65657020302e30353b20646f6e653b206563686f2061667465720a6265666f72650a', '2026-12-29 17:41:30.508844+00'),
	('remote', 'manual__2026-01-01T00:00:00+00:00', 't', -1, 1, 144, '\x61667465720a', '2026-12-29 17:41:33.260111+00');
INSERT INTO public.minisched_version VALUES
	('0005');
INSERT INTO public.pool VALUES
	('warehouse', 2, 'Two at a time');
INSERT INTO public.run VALUES
	(1, 'brittle', 'backfill__2026-01-01T00:00:00+00:00', 'backfill', 'failed', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', true, '{}', 'b048d5a50a43fecaa59ee2a05891d105', NULL, 1, 1, false, 0, '2026-12-29 17:41:02.682553+00', '2026-12-29 17:41:03.094784+00', 't: the command exited with status 1', false, NULL, 1, '2026-01-01 00:00:00+00'),
	(2, 'history', 'scheduled__2026-01-01T00:00:00+00:00', 'scheduled', 'success', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', true, '{}', 'd0638e215ea6068450aa10c6e198d222', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:02.682553+00', '2026-12-29 17:41:03.25711+00', NULL, false, NULL, 1, '2026-01-01 00:00:00+00'),
	(3, 'history', 'scheduled__2026-01-02T00:00:00+00:00', 'scheduled', 'failed', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', true, '{}', 'd0638e215ea6068450aa10c6e198d222', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:02.682553+00', '2026-12-29 17:41:03.267866+00', 'flaky: the command exited with status 1', false, NULL, 1, '2026-01-02 00:00:00+00'),
	(4, 'half_done', 'backfill__2026-01-01T00:00:00+00:00', 'backfill', 'success', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', true, '{"table": "orders"}', 'e5ebec1b6d6d66aa2a5e6712a06bdb56', NULL, 2, 2, false, 0, '2026-12-29 17:41:07.546883+00', '2026-12-29 17:41:07.739354+00', NULL, false, NULL, 1, '2026-01-01 00:00:00+00'),
	(6, 'half_done', 'backfill__2026-01-03T00:00:00+00:00', 'backfill', 'running', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', true, '{"table": "orders"}', 'e5ebec1b6d6d66aa2a5e6712a06bdb56', NULL, 2, 2, false, 0, '2026-12-29 17:41:07.739354+00', NULL, NULL, false, NULL, 1, '2026-01-03 00:00:00+00'),
	(5, 'half_done', 'backfill__2026-01-02T00:00:00+00:00', 'backfill', 'success', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', true, '{"table": "orders"}', 'e5ebec1b6d6d66aa2a5e6712a06bdb56', NULL, 2, 2, false, 0, '2026-12-29 17:41:07.546883+00', '2026-12-29 17:41:07.769759+00', NULL, false, NULL, 1, '2026-01-02 00:00:00+00'),
	(7, 'half_done', 'backfill__2026-01-04T00:00:00+00:00', 'backfill', 'running', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', '2026-01-05 00:00:00+00', true, '{"table": "orders"}', 'e5ebec1b6d6d66aa2a5e6712a06bdb56', NULL, 2, 2, false, 0, '2026-12-29 17:41:07.769759+00', NULL, NULL, false, NULL, 1, '2026-01-04 00:00:00+00'),
	(10, 'called_back', 'manual__2026-01-01T00:00:00+00:00', 'manual', 'failed', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-12-29 17:41:10.060419+00', false, '{}', 'e804e56ef24a9dd188406e666f9391f2', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:10.084126+00', '2026-12-29 17:41:10.197534+00', 't: the command exited with status 1', false, NULL, 1, '2026-01-01 00:00:00+00'),
	(11, 'ranged', 'backfill__2026-01-01T00:00:00+00:00__3_windows', 'backfill', 'success', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', true, '{}', '3cc94fb22c324037986b89a849ff1afe', NULL, 4, 4, false, 0, '2026-12-29 17:41:11.168232+00', '2026-12-29 17:41:11.249882+00', NULL, false, NULL, 3, '2026-01-03 00:00:00+00'),
	(12, 'ranged', 'backfill__2026-01-04T00:00:00+00:00__3_windows', 'backfill', 'success', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-07 00:00:00+00', '2026-01-07 00:00:00+00', true, '{}', '3cc94fb22c324037986b89a849ff1afe', NULL, 4, 4, false, 0, '2026-12-29 17:41:11.168232+00', '2026-12-29 17:41:11.256987+00', NULL, false, NULL, 3, '2026-01-06 00:00:00+00'),
	(13, 'ranged', 'backfill__2026-01-07T00:00:00+00:00__2_windows', 'backfill', 'success', '2026-01-07 00:00:00+00', '2026-01-07 00:00:00+00', '2026-01-09 00:00:00+00', '2026-01-09 00:00:00+00', true, '{}', '3cc94fb22c324037986b89a849ff1afe', NULL, 4, 4, false, 0, '2026-12-29 17:41:11.168232+00', '2026-12-29 17:41:11.265955+00', NULL, false, NULL, 2, '2026-01-08 00:00:00+00'),
	(14, 'loaded', 'marked__2026-01-01T00:00:00+00:00__5_windows', 'marked', 'success', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-06 00:00:00+00', '2026-01-06 00:00:00+00', true, '{}', NULL, NULL, 5, NULL, false, 1, '2026-12-29 17:41:11.853655+00', '2026-12-29 17:41:11.853655+00', 'marked as done, not run: from-the-dump', false, NULL, 5, '2026-01-05 00:00:00+00'),
	(15, 'partly', 'backfill__2026-01-01T00:00:00+00:00', 'backfill', 'partial', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', true, '{}', 'c9c4ec6f923b4772987bb47c20e8c713', '["first"]', 6, 6, false, 0, '2026-12-29 17:41:12.499525+00', '2026-12-29 17:41:12.52813+00', NULL, false, NULL, 1, '2026-01-01 00:00:00+00'),
	(16, 'partly', 'backfill__2026-01-02T00:00:00+00:00', 'backfill', 'partial', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', true, '{}', 'c9c4ec6f923b4772987bb47c20e8c713', '["first"]', 6, 6, false, 0, '2026-12-29 17:41:12.499525+00', '2026-12-29 17:41:12.52813+00', NULL, false, NULL, 1, '2026-01-02 00:00:00+00'),
	(21, 'source', 'scheduled__2026-01-05T00:00:00+00:00', 'scheduled', 'success', '2026-01-05 00:00:00+00', '2026-01-05 00:00:00+00', '2026-01-06 00:00:00+00', '2026-01-06 00:00:00+00', true, '{}', '928f95bcaf629017ca0c1ab8e4282cc3', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:13.099776+00', '2026-12-29 17:41:13.176472+00', NULL, false, NULL, 1, '2026-01-05 00:00:00+00'),
	(20, 'source', 'scheduled__2026-01-04T00:00:00+00:00', 'scheduled', 'success', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', '2026-01-05 00:00:00+00', true, '{}', '928f95bcaf629017ca0c1ab8e4282cc3', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:13.099776+00', '2026-12-29 17:41:13.18658+00', NULL, false, NULL, 1, '2026-01-04 00:00:00+00'),
	(24, 'mart', 'scheduled__2026-01-03T00:00:00+00:00', 'scheduled', 'success', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', true, '{}', '1a5b05285839be5a3613016cfc3c4e8e', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:13.705731+00', '2026-12-29 17:41:13.793583+00', NULL, false, NULL, 1, '2026-01-03 00:00:00+00'),
	(26, 'mart', 'scheduled__2026-01-05T00:00:00+00:00', 'scheduled', 'success', '2026-01-05 00:00:00+00', '2026-01-05 00:00:00+00', '2026-01-06 00:00:00+00', '2026-01-06 00:00:00+00', true, '{}', '1a5b05285839be5a3613016cfc3c4e8e', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:13.705731+00', '2026-12-29 17:41:13.793583+00', NULL, false, NULL, 1, '2026-01-05 00:00:00+00'),
	(22, 'mart', 'scheduled__2026-01-01T00:00:00+00:00', 'scheduled', 'success', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', true, '{}', '1a5b05285839be5a3613016cfc3c4e8e', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:13.705731+00', '2026-12-29 17:41:13.803554+00', NULL, false, NULL, 1, '2026-01-01 00:00:00+00'),
	(25, 'mart', 'scheduled__2026-01-04T00:00:00+00:00', 'scheduled', 'success', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', '2026-01-05 00:00:00+00', true, '{}', '1a5b05285839be5a3613016cfc3c4e8e', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:13.705731+00', '2026-12-29 17:41:13.803554+00', NULL, false, NULL, 1, '2026-01-04 00:00:00+00'),
	(30, 'report', 'scheduled__2026-01-04T00:00:00+00:00', 'scheduled', 'success', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', '2026-01-05 00:00:00+00', true, '{}', '47d4cb1be94146338cef16f82110f10e', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:14.313692+00', '2026-12-29 17:41:15.704486+00', NULL, false, NULL, 1, '2026-01-04 00:00:00+00'),
	(27, 'report', 'scheduled__2026-01-01T00:00:00+00:00', 'scheduled', 'success', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', true, '{}', '47d4cb1be94146338cef16f82110f10e', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:14.313692+00', '2026-12-29 17:41:15.840588+00', NULL, false, NULL, 1, '2026-01-01 00:00:00+00'),
	(29, 'report', 'scheduled__2026-01-03T00:00:00+00:00', 'scheduled', 'success', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', true, '{}', '47d4cb1be94146338cef16f82110f10e', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:14.313692+00', '2026-12-29 17:41:15.959172+00', NULL, false, NULL, 1, '2026-01-03 00:00:00+00'),
	(17, 'source', 'scheduled__2026-01-01T00:00:00+00:00', 'backfill', 'failed', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', true, '{"hold": true}', '928f95bcaf629017ca0c1ab8e4282cc3', NULL, 7, 7, false, 1, '2026-12-29 17:41:23.894406+00', '2026-12-29 17:41:24.067962+00', 't: the command exited with status 1', false, NULL, 1, '2026-01-01 00:00:00+00'),
	(18, 'source', 'scheduled__2026-01-02T00:00:00+00:00', 'backfill', 'success', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', true, '{"hold": true}', '928f95bcaf629017ca0c1ab8e4282cc3', NULL, 7, 7, false, 1, '2026-12-29 17:41:24.067962+00', '2026-12-29 17:41:24.110409+00', NULL, false, NULL, 1, '2026-01-02 00:00:00+00'),
	(19, 'source', 'scheduled__2026-01-03T00:00:00+00:00', 'backfill', 'running', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', true, '{"hold": true}', '928f95bcaf629017ca0c1ab8e4282cc3', NULL, 7, 7, false, 1, '2026-12-29 17:41:24.110409+00', NULL, NULL, false, NULL, 1, '2026-01-03 00:00:00+00'),
	(23, 'mart', 'scheduled__2026-01-02T00:00:00+00:00', 'backfill', 'success', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', true, '{}', '1a5b05285839be5a3613016cfc3c4e8e', NULL, 7, 8, false, 1, '2026-12-29 17:41:24.136674+00', '2026-12-29 17:41:24.179791+00', NULL, false, NULL, 1, '2026-01-02 00:00:00+00'),
	(28, 'report', 'scheduled__2026-01-02T00:00:00+00:00', 'backfill', 'success', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', true, '{}', '47d4cb1be94146338cef16f82110f10e', NULL, 7, 9, false, 1, '2026-12-29 17:41:24.187177+00', '2026-12-29 17:41:24.420973+00', NULL, false, NULL, 1, '2026-01-02 00:00:00+00'),
	(9, 'steered', 'manual__2026-01-01T00:00:00+00:00', 'manual', 'running', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-12-29 17:41:09.22136+00', false, '{}', '442fb8b1d55365574923bf8ca2b73b67', NULL, NULL, NULL, false, 1, '2026-12-29 17:41:09.245085+00', NULL, NULL, false, NULL, 1, '2026-01-01 00:00:00+00'),
	(8, 'killed', 'backfill__2026-01-01T00:00:00+00:00', 'backfill', 'running', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', true, '{}', 'f6d0db3fb2fab9b28240a02553518bf6', NULL, 3, 3, false, 0, '2026-12-29 17:41:08.548095+00', NULL, 'killed: backfill 3 was cancelled, and its tasks stopped', true, NULL, 1, '2026-01-01 00:00:00+00'),
	(31, 'report', 'scheduled__2026-01-05T00:00:00+00:00', 'scheduled', 'success', '2026-01-05 00:00:00+00', '2026-01-05 00:00:00+00', '2026-01-06 00:00:00+00', '2026-01-06 00:00:00+00', true, '{}', '47d4cb1be94146338cef16f82110f10e', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:14.313692+00', '2026-12-29 17:41:15.933891+00', NULL, false, NULL, 1, '2026-01-05 00:00:00+00'),
	(32, 'left_stale', 'scheduled__2026-01-01T00:00:00+00:00', 'scheduled', 'success', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', true, '{}', '22eca8cb4177edea737fbbb28befa818', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:16.129811+00', '2026-12-29 17:41:16.17934+00', NULL, false, NULL, 1, '2026-01-01 00:00:00+00'),
	(33, 'left_stale', 'scheduled__2026-01-02T00:00:00+00:00', 'scheduled', 'success', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', true, '{}', '22eca8cb4177edea737fbbb28befa818', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:16.129811+00', '2026-12-29 17:41:16.17934+00', NULL, false, NULL, 1, '2026-01-02 00:00:00+00'),
	(34, 'left_stale', 'scheduled__2026-01-03T00:00:00+00:00', 'scheduled', 'success', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', true, '{}', '22eca8cb4177edea737fbbb28befa818', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:16.129811+00', '2026-12-29 17:41:16.183475+00', NULL, false, NULL, 1, '2026-01-03 00:00:00+00'),
	(35, 'left_stale', 'scheduled__2026-01-04T00:00:00+00:00', 'scheduled', 'success', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', '2026-01-05 00:00:00+00', true, '{}', '22eca8cb4177edea737fbbb28befa818', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:16.129811+00', '2026-12-29 17:41:16.183475+00', NULL, false, NULL, 1, '2026-01-04 00:00:00+00'),
	(36, 'left_stale', 'scheduled__2026-01-05T00:00:00+00:00', 'scheduled', 'success', '2026-01-05 00:00:00+00', '2026-01-05 00:00:00+00', '2026-01-06 00:00:00+00', '2026-01-06 00:00:00+00', true, '{}', '22eca8cb4177edea737fbbb28befa818', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:16.129811+00', '2026-12-29 17:41:16.187318+00', NULL, false, NULL, 1, '2026-01-05 00:00:00+00'),
	(37, 'late', 'scheduled__2026-01-01T00:00:00+00:00', 'scheduled', 'failed', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', true, '{}', 'df3617180b5b4b371dca629288cf4414', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:17.822895+00', '2026-12-29 17:41:17.88154+00', 't: the command exited with status 1', false, NULL, 1, '2026-01-01 00:00:00+00'),
	(40, 'awaiting', 'scheduled__2026-01-03T00:00:00+00:00', 'scheduled', 'queued', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', true, '{}', NULL, NULL, NULL, NULL, true, 0, NULL, NULL, NULL, false, '2026-01-03 00:00:00+00', 1, '2026-01-03 00:00:00+00'),
	(38, 'awaiting', 'scheduled__2026-01-01T00:00:00+00:00', 'scheduled', 'success', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', true, '{}', 'f558966bd57dc1e8bbff062b1a4e946a', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:18.408502+00', '2026-12-29 17:41:18.446807+00', NULL, false, NULL, 1, '2026-01-01 00:00:00+00'),
	(39, 'awaiting', 'scheduled__2026-01-02T00:00:00+00:00', 'scheduled', 'success', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', true, '{}', 'f558966bd57dc1e8bbff062b1a4e946a', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:18.408502+00', '2026-12-29 17:41:18.446807+00', NULL, false, NULL, 1, '2026-01-02 00:00:00+00'),
	(41, 'awaiting', 'scheduled__2026-01-04T00:00:00+00:00', 'scheduled', 'queued', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', '2026-01-05 00:00:00+00', true, '{}', NULL, NULL, NULL, NULL, true, 0, NULL, NULL, NULL, false, '2026-01-04 00:00:00+00', 1, '2026-01-04 00:00:00+00'),
	(42, 'awaiting', 'scheduled__2026-01-05T00:00:00+00:00', 'scheduled', 'queued', '2026-01-05 00:00:00+00', '2026-01-05 00:00:00+00', '2026-01-06 00:00:00+00', '2026-01-06 00:00:00+00', true, '{}', NULL, NULL, NULL, NULL, true, 0, NULL, NULL, NULL, false, '2026-01-05 00:00:00+00', 1, '2026-01-05 00:00:00+00'),
	(43, 'awaiting', 'scheduled__2026-01-06T00:00:00+00:00', 'scheduled', 'queued', '2026-01-06 00:00:00+00', '2026-01-06 00:00:00+00', '2026-01-07 00:00:00+00', '2026-01-07 00:00:00+00', true, '{}', NULL, NULL, NULL, NULL, true, 0, NULL, NULL, NULL, false, '2026-01-06 00:00:00+00', 1, '2026-01-06 00:00:00+00'),
	(44, 'producer', 'manual__2026-01-01T00:00:00+00:00', 'manual', 'success', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-12-29 17:41:18.991572+00', false, '{}', '87603fd73139e9528fbbdc4e049e5795', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:19.002676+00', '2026-12-29 17:41:19.050656+00', NULL, false, NULL, 1, '2026-01-01 00:00:00+00'),
	(45, 'on_orders', 'asset_triggered__2026-12-29T17:41:19.050656+00:00', 'asset_triggered', 'success', '2026-12-29 17:41:19.050656+00', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-12-29 17:41:19.050656+00', false, '{}', 'dc80cb9b191768b342aff727ea262195', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:19.050656+00', '2026-12-29 17:41:19.479483+00', NULL, false, NULL, 1, '2026-12-29 17:41:19.050656+00'),
	(46, 'ranged', 'backfill__2026-01-05T00:00:00+00:00', 'backfill', 'success', '2026-01-05 00:00:00+00', '2026-01-05 00:00:00+00', '2026-01-06 00:00:00+00', '2026-01-06 00:00:00+00', true, '{}', '3cc94fb22c324037986b89a849ff1afe', '["check"]', NULL, NULL, false, 1, '2026-12-29 17:41:20.893322+00', '2026-12-29 17:41:20.924459+00', NULL, false, NULL, 1, '2026-01-05 00:00:00+00'),
	(47, 'loaded', 'backfill__2026-01-02T00:00:00+00:00', 'backfill', 'success', '2026-01-02 00:00:00+00', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', true, '{}', '214f37cd0ed74917e740a7a645f56a21', NULL, NULL, NULL, false, 1, '2026-12-29 17:41:21.503585+00', '2026-12-29 17:41:21.546186+00', NULL, false, NULL, 1, '2026-01-02 00:00:00+00'),
	(48, 'loaded', 'backfill__2026-01-03T00:00:00+00:00', 'backfill', 'success', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', '2026-01-04 00:00:00+00', true, '{}', '214f37cd0ed74917e740a7a645f56a21', NULL, NULL, NULL, false, 1, '2026-12-29 17:41:21.503585+00', '2026-12-29 17:41:21.549959+00', NULL, false, NULL, 1, '2026-01-03 00:00:00+00'),
	(49, 'ranges_in_flight', 'backfill__2026-01-01T00:00:00+00:00__2_windows', 'backfill', 'success', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', true, '{"hold": true}', 'f9be5d7295baf60c482517e4eaa74485', NULL, 10, 10, false, 0, '2026-12-29 17:41:24.648282+00', '2026-12-29 17:41:24.671218+00', NULL, false, NULL, 2, '2026-01-02 00:00:00+00'),
	(50, 'ranges_in_flight', 'backfill__2026-01-03T00:00:00+00:00__2_windows', 'backfill', 'running', '2026-01-03 00:00:00+00', '2026-01-03 00:00:00+00', '2026-01-05 00:00:00+00', '2026-01-05 00:00:00+00', true, '{"hold": true}', 'f9be5d7295baf60c482517e4eaa74485', NULL, 10, 10, false, 0, '2026-12-29 17:41:24.671218+00', NULL, NULL, false, NULL, 2, '2026-01-04 00:00:00+00'),
	(51, 'sensing', 'manual__2026-01-01T00:00:00+00:00', 'manual', 'running', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-12-29 17:41:25.247368+00', false, '{}', '20fdc197454ec8e16a4fa13934d1f0bb', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:25.258672+00', NULL, NULL, false, NULL, 1, '2026-01-01 00:00:00+00'),
	(52, 'remote', 'manual__2026-01-01T00:00:00+00:00', 'manual', 'running', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', '2026-12-29 17:41:27.935111+00', false, '{}', '87f1d0858314d4c13160c1ef1dc23ed6', NULL, NULL, NULL, false, 0, '2026-12-29 17:41:27.971592+00', NULL, NULL, false, NULL, 1, '2026-01-01 00:00:00+00');
INSERT INTO public.run_read VALUES
	(30, 'wait', -1, 1, 'report', '2026-01-04 00:00:00+00', 'mart', '2026-01-04 00:00:00+00'),
	(27, 'wait', -1, 1, 'report', '2026-01-01 00:00:00+00', 'mart', '2026-01-01 00:00:00+00'),
	(31, 'wait', -1, 1, 'report', '2026-01-05 00:00:00+00', 'mart', '2026-01-05 00:00:00+00'),
	(29, 'wait', -1, 1, 'report', '2026-01-03 00:00:00+00', 'mart', '2026-01-03 00:00:00+00'),
	(28, 'wait', -1, 2, 'report', '2026-01-02 00:00:00+00', 'mart', '2026-01-02 00:00:00+00');
INSERT INTO public.run_window VALUES
	('brittle', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', 1, false),
	('history', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', 2, false),
	('history', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', 3, false),
	('half_done', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', 4, false),
	('half_done', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', 5, false),
	('half_done', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', 6, false),
	('half_done', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', 7, false),
	('killed', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', 8, false),
	('steered', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', 9, false),
	('called_back', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', 10, false),
	('ranged', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', 11, false),
	('ranged', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', 11, false),
	('ranged', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', 11, false),
	('ranged', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', 12, false),
	('ranged', '2026-01-06 00:00:00+00', '2026-01-07 00:00:00+00', 12, false),
	('ranged', '2026-01-07 00:00:00+00', '2026-01-08 00:00:00+00', 13, false),
	('ranged', '2026-01-08 00:00:00+00', '2026-01-09 00:00:00+00', 13, false),
	('loaded', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', 14, false),
	('loaded', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', 14, false),
	('loaded', '2026-01-05 00:00:00+00', '2026-01-06 00:00:00+00', 14, false),
	('partly', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', 15, false),
	('partly', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', 16, false),
	('source', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', 20, false),
	('source', '2026-01-05 00:00:00+00', '2026-01-06 00:00:00+00', 21, false),
	('mart', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', 25, false),
	('mart', '2026-01-05 00:00:00+00', '2026-01-06 00:00:00+00', 26, false),
	('report', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', 30, false),
	('report', '2026-01-05 00:00:00+00', '2026-01-06 00:00:00+00', 31, false),
	('left_stale', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', 32, false),
	('left_stale', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', 35, false),
	('left_stale', '2026-01-05 00:00:00+00', '2026-01-06 00:00:00+00', 36, false),
	('late', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', 37, false),
	('awaiting', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', 38, false),
	('awaiting', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', 39, false),
	('awaiting', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', 40, false),
	('awaiting', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', 41, false),
	('awaiting', '2026-01-05 00:00:00+00', '2026-01-06 00:00:00+00', 42, false),
	('awaiting', '2026-01-06 00:00:00+00', '2026-01-07 00:00:00+00', 43, false),
	('producer', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', 44, false),
	('on_orders', '2026-12-29 17:41:19.050656+00', '2026-01-01 00:00:00+00', 45, false),
	('ranged', '2026-01-05 00:00:00+00', '2026-01-06 00:00:00+00', 46, false),
	('loaded', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', 47, false),
	('loaded', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', 48, false),
	('left_stale', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', 33, true),
	('left_stale', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', 34, true),
	('source', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', 17, false),
	('mart', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', 22, true),
	('report', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', 27, true),
	('source', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', 18, false),
	('source', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', 19, false),
	('mart', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', 24, true),
	('report', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', 29, true),
	('mart', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', 23, false),
	('report', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', 28, false),
	('ranges_in_flight', '2026-01-01 00:00:00+00', '2026-01-02 00:00:00+00', 49, false),
	('ranges_in_flight', '2026-01-02 00:00:00+00', '2026-01-03 00:00:00+00', 49, false),
	('ranges_in_flight', '2026-01-03 00:00:00+00', '2026-01-04 00:00:00+00', 50, false),
	('ranges_in_flight', '2026-01-04 00:00:00+00', '2026-01-05 00:00:00+00', 50, false),
	('sensing', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', 51, false),
	('remote', '2026-01-01 00:00:00+00', '2026-01-01 00:00:00+00', 52, false);
INSERT INTO public.secret VALUES
	('variable', 'city', 'gAAAAABrM_CrzRruB1-7N_UNWGRFhAzcSGdkFfhNE2kqYbt3-if90tSFnkh6zWEsE2d3K5HY7R0ghO1Hl3Lw3E13fo_dqZJv-sexVFnBZPxwPAccuGqx79nywpcnbGU-SadCNUeXDdd_YgVCvB0Ma7baw16NKotXmQRHwJtUy6XvTVK5OXLahnw='),
	('connection', 'warehouse', 'gAAAAABrM_CroD7XI5rKuPyrkzIJuCE78rPcGxa08QHq_jIbwgSxxRrEEEST-V6EBCObOsQWMFQA4TdaIeDXKxpFOOMQG0YSvj8IYPD8U3Lqr3GGbjWmTA1yqzr5fw3X94SUV7-6kHx_R_okL5Vnj32yS-83EQU_B56SW3ysRyMKzHI_swg3qB8pNnHm3BJa6PVQbvOWT8dokbZGyWlauuWZCN7gFCieUVtUhYmSb5oXG_qpd4ryxkWk52dj9_TvuFiDKUa0lnTUcxx8r_6wdtfRxT9hL-x5sVAJ5R9jdR0gN5Wo0FM814CGOQZXyTfatIYZmWqUAd78');
INSERT INTO public.task VALUES
	(36, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:16.129811+00', '2026-12-29 17:41:16.183183+00', NULL, NULL, NULL),
	(31, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:15.919713+00', '2026-12-29 17:41:15.931781+00', NULL, NULL, NULL),
	(23, 'build', -1, 'success', 2, 1, NULL, '2026-12-29 17:41:24.136674+00', '2026-12-29 17:41:24.169397+00', NULL, NULL, NULL),
	(11, 'load', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:11.168232+00', '2026-12-29 17:41:11.224827+00', NULL, NULL, NULL),
	(38, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:18.408502+00', '2026-12-29 17:41:18.441018+00', NULL, NULL, NULL),
	(12, 'load', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:11.168232+00', '2026-12-29 17:41:11.233402+00', NULL, NULL, NULL),
	(24, 'build', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:13.705731+00', '2026-12-29 17:41:13.767739+00', NULL, NULL, NULL),
	(1, 't', -1, 'failed', 1, 0, NULL, '2026-12-29 17:41:02.682553+00', '2026-12-29 17:41:03.046037+00', 'the command exited with status 1', NULL, NULL),
	(2, 'push', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:02.682553+00', '2026-12-29 17:41:03.031101+00', NULL, NULL, NULL),
	(2, 'choose', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:02.682553+00', '2026-12-29 17:41:03.034235+00', NULL, '["passed_over"]', NULL),
	(2, 'passed_over', -1, 'skipped', 0, 0, NULL, '2026-12-29 17:41:03.094784+00', '2026-12-29 17:41:03.094784+00', NULL, NULL, NULL),
	(2, 'chosen', -1, 'success', 0, 0, NULL, '2026-12-29 17:41:03.094784+00', '2026-12-29 17:41:03.094784+00', NULL, NULL, NULL),
	(11, 'check', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:11.22906+00', '2026-12-29 17:41:11.247709+00', NULL, NULL, NULL),
	(3, 'push', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:02.682553+00', '2026-12-29 17:41:03.062447+00', NULL, NULL, NULL),
	(3, 'choose', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:02.682553+00', '2026-12-29 17:41:03.065107+00', NULL, '["passed_over"]', NULL),
	(3, 'chosen', -1, 'success', 0, 0, NULL, '2026-12-29 17:41:03.094784+00', '2026-12-29 17:41:03.094784+00', NULL, NULL, NULL),
	(3, 'passed_over', -1, 'skipped', 0, 0, NULL, '2026-12-29 17:41:03.094784+00', '2026-12-29 17:41:03.094784+00', NULL, NULL, NULL),
	(13, 'load', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:11.168232+00', '2026-12-29 17:41:11.245628+00', NULL, NULL, NULL),
	(29, 'wait', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:14.313692+00', '2026-12-29 17:41:15.939429+00', NULL, NULL, NULL),
	(12, 'check', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:11.240003+00', '2026-12-29 17:41:11.251528+00', NULL, NULL, NULL),
	(2, 'flaky', -1, 'success', 2, 0, NULL, '2026-12-29 17:41:03.110776+00', '2026-12-29 17:41:03.140507+00', NULL, NULL, NULL),
	(3, 'flaky', -1, 'failed', 2, 0, NULL, '2026-12-29 17:41:03.116864+00', '2026-12-29 17:41:03.141561+00', 'the command exited with status 1', NULL, NULL),
	(13, 'check', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:11.249882+00', '2026-12-29 17:41:11.263699+00', NULL, NULL, NULL),
	(2, 'double', 0, 'success', 1, 0, NULL, '2026-12-29 17:41:03.155579+00', '2026-12-29 17:41:03.172296+00', NULL, NULL, NULL),
	(15, 'second', -1, 'excluded', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL),
	(2, 'double', 1, 'success', 1, 0, NULL, '2026-12-29 17:41:03.162578+00', '2026-12-29 17:41:03.178686+00', NULL, NULL, NULL),
	(16, 'second', -1, 'excluded', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL),
	(3, 'double', 0, 'success', 1, 0, NULL, '2026-12-29 17:41:03.174656+00', '2026-12-29 17:41:03.187282+00', NULL, NULL, NULL),
	(3, 'double', 1, 'success', 1, 0, NULL, '2026-12-29 17:41:03.181569+00', '2026-12-29 17:41:03.204133+00', NULL, NULL, NULL),
	(26, 'build', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:13.705731+00', '2026-12-29 17:41:13.766861+00', NULL, NULL, NULL),
	(2, 'show', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:03.181569+00', '2026-12-29 17:41:03.253499+00', NULL, NULL, NULL),
	(3, 'show', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:03.206634+00', '2026-12-29 17:41:03.265373+00', NULL, NULL, NULL),
	(32, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:16.129811+00', '2026-12-29 17:41:16.176562+00', NULL, NULL, NULL),
	(15, 'first', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:12.499525+00', '2026-12-29 17:41:12.527585+00', NULL, NULL, NULL),
	(4, 'extract', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:07.546883+00', '2026-12-29 17:41:07.648961+00', NULL, NULL, NULL),
	(16, 'first', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:12.499525+00', '2026-12-29 17:41:12.524939+00', NULL, NULL, NULL),
	(5, 'extract', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:07.546883+00', '2026-12-29 17:41:07.651569+00', NULL, NULL, NULL),
	(4, 'load', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:07.65035+00', '2026-12-29 17:41:07.73145+00', NULL, NULL, NULL),
	(6, 'load', -1, 'waiting', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL),
	(6, 'extract', -1, 'running', 1, 0, NULL, '2026-12-29 17:41:07.739354+00', NULL, NULL, NULL, NULL),
	(5, 'load', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:07.675697+00', '2026-12-29 17:41:07.74344+00', NULL, NULL, NULL),
	(7, 'load', -1, 'waiting', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL),
	(7, 'extract', -1, 'running', 1, 0, NULL, '2026-12-29 17:41:07.769759+00', NULL, NULL, NULL, NULL),
	(8, 'after', -1, 'waiting', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL),
	(8, 't', -1, 'running', 1, 0, NULL, '2026-12-29 17:41:08.548095+00', NULL, NULL, NULL, NULL),
	(9, 'after', -1, 'waiting', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL),
	(9, 'marked_success', -1, 'running', 1, 0, NULL, '2026-12-29 17:41:09.245085+00', NULL, NULL, NULL, NULL),
	(9, 'marked_failed', -1, 'running', 1, 0, NULL, '2026-12-29 17:41:09.245085+00', NULL, NULL, NULL, NULL),
	(10, 't', -1, 'failed', 1, 0, NULL, '2026-12-29 17:41:10.084126+00', '2026-12-29 17:41:10.177116+00', 'the command exited with status 1', NULL, NULL),
	(22, 'build', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:13.705731+00', '2026-12-29 17:41:13.768706+00', NULL, NULL, NULL),
	(28, 'wait', -1, 'success', 2, 1, NULL, '2026-12-29 17:41:24.187177+00', '2026-12-29 17:41:24.400853+00', NULL, NULL, NULL),
	(25, 'build', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:13.705731+00', '2026-12-29 17:41:13.769331+00', NULL, NULL, NULL),
	(33, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:16.129811+00', '2026-12-29 17:41:16.17592+00', NULL, NULL, NULL),
	(28, 't', -1, 'success', 2, 1, NULL, '2026-12-29 17:41:24.408384+00', '2026-12-29 17:41:24.420511+00', NULL, NULL, NULL),
	(17, 't', -1, 'failed', 2, 1, NULL, '2026-12-29 17:41:23.894406+00', '2026-12-29 17:41:24.026314+00', 'the command exited with status 1', NULL, NULL),
	(18, 't', -1, 'success', 2, 1, NULL, '2026-12-29 17:41:24.067962+00', '2026-12-29 17:41:24.105143+00', NULL, NULL, NULL),
	(23, 'check', -1, 'success', 2, 1, NULL, '2026-12-29 17:41:24.171142+00', '2026-12-29 17:41:24.179202+00', NULL, NULL, NULL),
	(21, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:13.099776+00', '2026-12-29 17:41:13.172718+00', NULL, NULL, NULL),
	(20, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:13.099776+00', '2026-12-29 17:41:13.184368+00', NULL, NULL, NULL),
	(30, 'wait', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:14.313692+00', '2026-12-29 17:41:15.351422+00', NULL, NULL, NULL),
	(29, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:15.950259+00', '2026-12-29 17:41:15.956184+00', NULL, NULL, NULL),
	(9, 'cleared', -1, 'restarting', 1, 0, NULL, '2026-12-29 17:41:09.245085+00', NULL, NULL, NULL, NULL),
	(24, 'check', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:13.768277+00', '2026-12-29 17:41:13.786605+00', NULL, NULL, NULL),
	(26, 'check', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:13.768277+00', '2026-12-29 17:41:13.783881+00', NULL, NULL, NULL),
	(22, 'check', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:13.77744+00', '2026-12-29 17:41:13.798738+00', NULL, NULL, NULL),
	(25, 'check', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:13.77744+00', '2026-12-29 17:41:13.799357+00', NULL, NULL, NULL),
	(30, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:15.675753+00', '2026-12-29 17:41:15.703915+00', NULL, NULL, NULL),
	(27, 'wait', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:14.313692+00', '2026-12-29 17:41:15.808048+00', NULL, NULL, NULL),
	(27, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:15.821693+00', '2026-12-29 17:41:15.839912+00', NULL, NULL, NULL),
	(31, 'wait', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:14.313692+00', '2026-12-29 17:41:15.90943+00', NULL, NULL, NULL),
	(39, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:18.408502+00', '2026-12-29 17:41:18.44162+00', NULL, NULL, NULL),
	(37, 't', -1, 'failed', 1, 0, NULL, '2026-12-29 17:41:17.822895+00', '2026-12-29 17:41:17.860227+00', 'the command exited with status 1', NULL, NULL),
	(34, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:16.129811+00', '2026-12-29 17:41:16.18173+00', NULL, NULL, NULL),
	(35, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:16.129811+00', '2026-12-29 17:41:16.181398+00', NULL, NULL, NULL),
	(44, 'export', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:19.002676+00', '2026-12-29 17:41:19.048684+00', NULL, NULL, NULL),
	(46, 'load', -1, 'success', 0, 0, NULL, NULL, NULL, 'an earlier run did this, and no XCom is kept', NULL, NULL),
	(45, 'show', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:19.050656+00', '2026-12-29 17:41:19.470636+00', NULL, NULL, NULL),
	(48, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:21.503585+00', '2026-12-29 17:41:21.546814+00', NULL, NULL, NULL),
	(46, 'check', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:20.893322+00', '2026-12-29 17:41:20.923428+00', NULL, NULL, NULL),
	(47, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:21.503585+00', '2026-12-29 17:41:21.543227+00', NULL, NULL, NULL),
	(19, 't', -1, 'running', 2, 1, NULL, '2026-12-29 17:41:24.110409+00', NULL, NULL, NULL, NULL),
	(49, 't', -1, 'success', 1, 0, NULL, '2026-12-29 17:41:24.648282+00', '2026-12-29 17:41:24.670695+00', NULL, NULL, NULL),
	(50, 't', -1, 'running', 1, 0, NULL, '2026-12-29 17:41:24.671218+00', NULL, NULL, NULL, NULL),
	(51, 'between_pokes', -1, 'up_for_reschedule', 1, 0, '2026-12-29 17:41:31.273795+00', '2026-12-29 17:41:25.258672+00', NULL, NULL, NULL, 'half_done 2026-01-06, which has no run'),
	(51, 'poking', -1, 'running', 1, 0, NULL, '2026-12-29 17:41:25.258672+00', NULL, NULL, NULL, 'half_done 2026-01-05, which has no run'),
	(52, 't', -1, 'running', 1, 0, NULL, '2026-12-29 17:41:29.023488+00', NULL, NULL, NULL, NULL);
INSERT INTO public.token VALUES
	('deploy', 'd1ae1333c7dd4bca89161010717d4be5be76fff289192f9c5939f9fae861531c', false, '2026-12-29 17:41:03.811277+00'),
	('viewer', '8012c9e9be08a099387bd4fdbd6497042267c0eba6b8849c0f9cd35ff733e373', true, '2026-12-29 17:41:04.38492+00');
INSERT INTO public.web_session VALUES
	('f090c7809e12557b6c6cf31020b07630a448ad13a70679bd25b056aaad91cc9e', 'viewer', '2027-01-28 17:41:05.485672+00');
INSERT INTO public.worker VALUES
	('celery@<HOST>.5c4466', '<HOST>', 28992, '["default"]', 16, 8, 'ready', '{}', '2026-12-29 17:41:32.515739+00');
INSERT INTO public.xcom VALUES
	(2, 'push', -1, 'json', '{"list":[1,2.5,null,true],"text":"Z\u00fcrich"}', '2026-12-29 17:41:03.094784+00'),
	(2, 'push', -1, 'datetime', '{"__minisched__":"datetime","value":"2026-01-01T06:30:00+00:00"}', '2026-12-29 17:41:03.094784+00'),
	(2, 'push', -1, 'pendulum', '{"__minisched__":"pendulum","value":["2026-01-01T00:00:00+09:00","Asia/Tokyo"]}', '2026-12-29 17:41:03.094784+00'),
	(2, 'push', -1, 'date', '{"__minisched__":"date","value":"2026-01-01"}', '2026-12-29 17:41:03.094784+00'),
	(2, 'push', -1, 'timedelta', '{"__minisched__":"timedelta","value":129600.0}', '2026-12-29 17:41:03.094784+00'),
	(2, 'push', -1, 'decimal', '{"__minisched__":"decimal","value":"1.10"}', '2026-12-29 17:41:03.094784+00'),
	(2, 'push', -1, 'uuid', '{"__minisched__":"uuid","value":"00000000-0000-0000-0000-000000000007"}', '2026-12-29 17:41:03.094784+00'),
	(2, 'push', -1, 'tuple', '{"__minisched__":"tuple","value":[1,{"__minisched__":"tuple","value":["two"]}]}', '2026-12-29 17:41:03.094784+00'),
	(2, 'push', -1, 'set', '{"__minisched__":"set","value":[3]}', '2026-12-29 17:41:03.094784+00'),
	(2, 'push', -1, 'frozenset', '{"__minisched__":"frozenset","value":[4]}', '2026-12-29 17:41:03.094784+00'),
	(2, 'push', -1, 'dict', '{"__minisched__":"dict","value":[["__minisched__","a key that looks like a tag"]]}', '2026-12-29 17:41:03.094784+00'),
	(2, 'push', -1, 'return_value', '[1,2]', '2026-12-29 17:41:03.094784+00'),
	(2, 'choose', -1, 'return_value', '"chosen"', '2026-12-29 17:41:03.094784+00'),
	(3, 'push', -1, 'json', '{"list":[1,2.5,null,true],"text":"Z\u00fcrich"}', '2026-12-29 17:41:03.094784+00'),
	(3, 'push', -1, 'datetime', '{"__minisched__":"datetime","value":"2026-01-01T06:30:00+00:00"}', '2026-12-29 17:41:03.094784+00'),
	(3, 'push', -1, 'pendulum', '{"__minisched__":"pendulum","value":["2026-01-01T00:00:00+09:00","Asia/Tokyo"]}', '2026-12-29 17:41:03.094784+00'),
	(3, 'push', -1, 'date', '{"__minisched__":"date","value":"2026-01-01"}', '2026-12-29 17:41:03.094784+00'),
	(3, 'push', -1, 'timedelta', '{"__minisched__":"timedelta","value":129600.0}', '2026-12-29 17:41:03.094784+00'),
	(3, 'push', -1, 'decimal', '{"__minisched__":"decimal","value":"1.10"}', '2026-12-29 17:41:03.094784+00'),
	(3, 'push', -1, 'uuid', '{"__minisched__":"uuid","value":"00000000-0000-0000-0000-000000000007"}', '2026-12-29 17:41:03.094784+00'),
	(3, 'push', -1, 'tuple', '{"__minisched__":"tuple","value":[1,{"__minisched__":"tuple","value":["two"]}]}', '2026-12-29 17:41:03.094784+00'),
	(3, 'push', -1, 'set', '{"__minisched__":"set","value":[3]}', '2026-12-29 17:41:03.094784+00'),
	(3, 'push', -1, 'frozenset', '{"__minisched__":"frozenset","value":[4]}', '2026-12-29 17:41:03.094784+00'),
	(3, 'push', -1, 'dict', '{"__minisched__":"dict","value":[["__minisched__","a key that looks like a tag"]]}', '2026-12-29 17:41:03.094784+00'),
	(3, 'push', -1, 'return_value', '[1,2]', '2026-12-29 17:41:03.094784+00'),
	(3, 'choose', -1, 'return_value', '"chosen"', '2026-12-29 17:41:03.094784+00'),
	(2, 'flaky', -1, 'return_value', '"try 2"', '2026-12-29 17:41:03.144001+00'),
	(2, 'double', 0, 'return_value', '2', '2026-12-29 17:41:03.174656+00'),
	(2, 'double', 1, 'return_value', '4', '2026-12-29 17:41:03.181569+00'),
	(3, 'double', 0, 'return_value', '2', '2026-12-29 17:41:03.196618+00'),
	(3, 'double', 1, 'return_value', '4', '2026-12-29 17:41:03.206634+00'),
	(4, 'extract', -1, 'return_value', '"rows of 2026-01-01"', '2026-12-29 17:41:07.65035+00'),
	(5, 'extract', -1, 'return_value', '"rows of 2026-01-02"', '2026-12-29 17:41:07.675697+00'),
	(4, 'load', -1, 'return_value', '"rows of 2026-01-01 into orders"', '2026-12-29 17:41:07.739354+00'),
	(5, 'load', -1, 'return_value', '"rows of 2026-01-02 into orders"', '2026-12-29 17:41:07.769759+00'),
	(11, 'load', -1, 'return_value', '"2026-01-01T00:00:00+00:00 2026-01-04T00:00:00+00:00"', '2026-12-29 17:41:11.22906+00'),
	(12, 'load', -1, 'return_value', '"2026-01-04T00:00:00+00:00 2026-01-07T00:00:00+00:00"', '2026-12-29 17:41:11.240003+00'),
	(13, 'load', -1, 'return_value', '"2026-01-07T00:00:00+00:00 2026-01-09T00:00:00+00:00"', '2026-12-29 17:41:11.249882+00'),
	(11, 'check', -1, 'return_value', '""', '2026-12-29 17:41:11.249882+00'),
	(12, 'check', -1, 'return_value', '""', '2026-12-29 17:41:11.256987+00'),
	(13, 'check', -1, 'return_value', '""', '2026-12-29 17:41:11.265955+00'),
	(15, 'first', -1, 'return_value', '""', '2026-12-29 17:41:12.52813+00'),
	(16, 'first', -1, 'return_value', '""', '2026-12-29 17:41:12.52813+00'),
	(21, 't', -1, 'return_value', '""', '2026-12-29 17:41:13.176472+00'),
	(20, 't', -1, 'return_value', '""', '2026-12-29 17:41:13.18658+00'),
	(24, 'build', -1, 'return_value', '""', '2026-12-29 17:41:13.768277+00'),
	(26, 'build', -1, 'return_value', '""', '2026-12-29 17:41:13.768277+00'),
	(22, 'build', -1, 'return_value', '""', '2026-12-29 17:41:13.77744+00'),
	(25, 'build', -1, 'return_value', '""', '2026-12-29 17:41:13.77744+00'),
	(24, 'check', -1, 'return_value', '""', '2026-12-29 17:41:13.793583+00'),
	(26, 'check', -1, 'return_value', '""', '2026-12-29 17:41:13.793583+00'),
	(22, 'check', -1, 'return_value', '""', '2026-12-29 17:41:13.803554+00'),
	(25, 'check', -1, 'return_value', '""', '2026-12-29 17:41:13.803554+00'),
	(30, 't', -1, 'return_value', '""', '2026-12-29 17:41:15.704486+00'),
	(27, 't', -1, 'return_value', '""', '2026-12-29 17:41:15.840588+00'),
	(31, 't', -1, 'return_value', '""', '2026-12-29 17:41:15.933891+00'),
	(29, 't', -1, 'return_value', '""', '2026-12-29 17:41:15.959172+00'),
	(32, 't', -1, 'return_value', '""', '2026-12-29 17:41:16.17934+00'),
	(33, 't', -1, 'return_value', '""', '2026-12-29 17:41:16.17934+00'),
	(34, 't', -1, 'return_value', '""', '2026-12-29 17:41:16.183475+00'),
	(35, 't', -1, 'return_value', '""', '2026-12-29 17:41:16.183475+00'),
	(36, 't', -1, 'return_value', '""', '2026-12-29 17:41:16.187318+00'),
	(38, 't', -1, 'return_value', '""', '2026-12-29 17:41:18.446807+00'),
	(39, 't', -1, 'return_value', '""', '2026-12-29 17:41:18.446807+00'),
	(46, 'check', -1, 'return_value', '""', '2026-12-29 17:41:20.924459+00'),
	(47, 't', -1, 'return_value', '""', '2026-12-29 17:41:21.546186+00'),
	(48, 't', -1, 'return_value', '""', '2026-12-29 17:41:21.549959+00'),
	(18, 't', -1, 'return_value', '""', '2026-12-29 17:41:24.110409+00'),
	(23, 'build', -1, 'return_value', '""', '2026-12-29 17:41:24.171142+00'),
	(23, 'check', -1, 'return_value', '""', '2026-12-29 17:41:24.179791+00'),
	(28, 't', -1, 'return_value', '""', '2026-12-29 17:41:24.420973+00'),
	(49, 't', -1, 'return_value', '""', '2026-12-29 17:41:24.671218+00');
SELECT pg_catalog.setval('public.alert_id_seq', 3, true);
SELECT pg_catalog.setval('public.asset_event_id_seq', 1, true);
SELECT pg_catalog.setval('public.asset_id_seq', 2, true);
SELECT pg_catalog.setval('public.audit_id_seq', 35, true);
SELECT pg_catalog.setval('public.backfill_id_seq', 10, true);
SELECT pg_catalog.setval('public.callback_id_seq', 1, true);
SELECT pg_catalog.setval('public.run_id_seq', 52, true);
ALTER TABLE ONLY public.minisched_version
    ADD CONSTRAINT minisched_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.alert
    ADD CONSTRAINT pk_alert PRIMARY KEY (id);
ALTER TABLE ONLY public.alert_address
    ADD CONSTRAINT pk_alert_address PRIMARY KEY (hash);
ALTER TABLE ONLY public.asset
    ADD CONSTRAINT pk_asset PRIMARY KEY (id);
ALTER TABLE ONLY public.asset_delivery
    ADD CONSTRAINT pk_asset_delivery PRIMARY KEY (event_id, dag_id);
ALTER TABLE ONLY public.asset_event
    ADD CONSTRAINT pk_asset_event PRIMARY KEY (id);
ALTER TABLE ONLY public.attempt
    ADD CONSTRAINT pk_attempt PRIMARY KEY (run, task_id, map_index, try_number);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT pk_audit PRIMARY KEY (id);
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
ALTER TABLE ONLY public.deadline
    ADD CONSTRAINT pk_deadline PRIMARY KEY (dag_id, logical_date, "position");
ALTER TABLE ONLY public.handover
    ADD CONSTRAINT pk_handover PRIMARY KEY (token);
ALTER TABLE ONLY public.log_piece
    ADD CONSTRAINT pk_log_piece PRIMARY KEY (dag_id, run_id, task_id, map_index, try_number, "position");
ALTER TABLE ONLY public.pool
    ADD CONSTRAINT pk_pool PRIMARY KEY (name);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT pk_run PRIMARY KEY (id);
ALTER TABLE ONLY public.run_window
    ADD CONSTRAINT pk_run_window PRIMARY KEY (dag_id, logical_date);
ALTER TABLE ONLY public.secret
    ADD CONSTRAINT pk_secret PRIMARY KEY (kind, name);
ALTER TABLE ONLY public.task
    ADD CONSTRAINT pk_task PRIMARY KEY (run, task_id, map_index);
ALTER TABLE ONLY public.token
    ADD CONSTRAINT pk_token PRIMARY KEY (name);
ALTER TABLE ONLY public.web_session
    ADD CONSTRAINT pk_web_session PRIMARY KEY (hash);
ALTER TABLE ONLY public.worker
    ADD CONSTRAINT pk_worker PRIMARY KEY (name);
ALTER TABLE ONLY public.xcom
    ADD CONSTRAINT pk_xcom PRIMARY KEY (run, task_id, map_index, key);
ALTER TABLE ONLY public.alert
    ADD CONSTRAINT uq_alert_once UNIQUE (once);
ALTER TABLE ONLY public.asset
    ADD CONSTRAINT uq_asset_name UNIQUE (name);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT uq_run_dag_id_run_id UNIQUE (dag_id, run_id);
CREATE INDEX ix_asset_delivery_run ON public.asset_delivery USING btree (run, dag_id);
CREATE INDEX ix_asset_event_asset_id ON public.asset_event USING btree (asset_id, id);
CREATE INDEX ix_audit_dag_id ON public.audit USING btree (dag_id, id);
CREATE INDEX ix_audit_form ON public.audit USING btree (form);
CREATE INDEX ix_backfill_point_awaits ON public.backfill_point USING btree (backfill_id, awaits);
CREATE INDEX ix_backfill_point_order ON public.backfill_point USING btree (backfill_id, outcome, logical_date);
CREATE INDEX ix_backfill_point_outcome ON public.backfill_point USING btree (backfill_id, outcome, state);
CREATE INDEX ix_backfill_state ON public.backfill USING btree (state);
CREATE INDEX ix_dag_path ON public.dag USING btree (path);
CREATE INDEX ix_deadline_due ON public.deadline USING btree (dag_id, missed, due);
CREATE INDEX ix_log_piece_written_at ON public.log_piece USING btree (written_at);
CREATE INDEX ix_run_date ON public.run USING btree (dag_id, logical_date);
CREATE INDEX ix_run_read_reader ON public.run_read USING btree (dag_id, logical_date);
CREATE INDEX ix_run_read_run ON public.run_read USING btree (run);
CREATE INDEX ix_run_read_upstream ON public.run_read USING btree (upstream_id, upstream_date);
CREATE INDEX ix_run_state ON public.run USING btree (state, dag_id, paced_by, logical_date);
CREATE INDEX ix_run_window_run ON public.run_window USING btree (run);
CREATE INDEX ix_run_window_stale ON public.run_window USING btree (dag_id, logical_date) WHERE stale;
ALTER TABLE ONLY public.asset_delivery
    ADD CONSTRAINT fk_asset_delivery_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id);
ALTER TABLE ONLY public.asset_delivery
    ADD CONSTRAINT fk_asset_delivery_event_id FOREIGN KEY (event_id) REFERENCES public.asset_event(id);
ALTER TABLE ONLY public.asset_delivery
    ADD CONSTRAINT fk_asset_delivery_run FOREIGN KEY (run) REFERENCES public.run(id);
ALTER TABLE ONLY public.asset_event
    ADD CONSTRAINT fk_asset_event_asset_id FOREIGN KEY (asset_id) REFERENCES public.asset(id);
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
ALTER TABLE ONLY public.deadline
    ADD CONSTRAINT fk_deadline_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT fk_run_backfill_id FOREIGN KEY (backfill_id) REFERENCES public.backfill(id);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT fk_run_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT fk_run_paced_by FOREIGN KEY (paced_by) REFERENCES public.backfill(id);
ALTER TABLE ONLY public.run_read
    ADD CONSTRAINT fk_run_read_run FOREIGN KEY (run) REFERENCES public.run(id);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT fk_run_spec_id FOREIGN KEY (spec_id) REFERENCES public.dag_spec(id);
ALTER TABLE ONLY public.run_window
    ADD CONSTRAINT fk_run_window_run FOREIGN KEY (run) REFERENCES public.run(id);
ALTER TABLE ONLY public.task
    ADD CONSTRAINT fk_task_run FOREIGN KEY (run) REFERENCES public.run(id);
ALTER TABLE ONLY public.web_session
    ADD CONSTRAINT fk_web_session_token FOREIGN KEY (token) REFERENCES public.token(name);
ALTER TABLE ONLY public.xcom
    ADD CONSTRAINT fk_xcom_run FOREIGN KEY (run) REFERENCES public.run(id);
