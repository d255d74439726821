"""Sizes past which a request or a DAG file is refused."""

TASKS_IN_DAG = 20_000
POINTS_IN_BACKFILL = 1_000_000
WINDOWS_IN_RUN = 10_000
LISTED_IN_ALL = 100_000  # windows that are kept of a user's own timetable
LISTED_AHEAD = 10_000
NOTE_LENGTH = 1000
BACKFILL_CAP = 10  # runs in flight, unless more are asked for
CONF_BYTES = 64 * 1024
CONF_DEPTH = 50
XCOM_BYTES = 4 * 1024**2  # of one attempt in all, in the database
STORED_XCOM_BYTES = 1024**3  # of one value's JSON, in the storage
REMOTE_LOG_BYTES = 4 * 1024**2  # the end of each attempt's log, where it ran on a worker
MAPPED_COPIES = 10_000
ID_LENGTH = 250
SHORTEST_SECRET = 3  # masking less would garble ordinary text
SHORTEST_STRAY_SECRET = 5  # the same, for a secret that the task at hand never asked for
ASSET_NAME_BYTES = 1500
ASSET_EXTRA_BYTES = 64 * 1024
READER_MEMORY_BYTES = 2 * 1024**3
# Fits an integer column on every database.
LARGEST_NUMBER = 1_000_000_000
CALLBACK_SECONDS = 300
CODE_FILE_BYTES = 10 * 1024**2
STILL_SECONDS = 1.5  # for which changed code must stand before it is a version
SETTLE_SECONDS = 10  # the same, if it looks half copied
TEARDOWN_SECONDS = 600  # the least that a teardown gets under a dagrun_timeout
