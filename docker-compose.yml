# It needs POSTGRES_PASSWORD, WEB_TOKEN and FERNET_KEY in a file named .env. See docs/operating.md.
x-environment: &environment
  MINISCHED_DATABASE_URL: postgresql://minisched@postgres/minisched
  PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
  MINISCHED_FERNET_KEY: ${FERNET_KEY:?set FERNET_KEY in .env}
  MINISCHED_EXECUTOR: ${EXECUTOR:-local}
  MINISCHED_BROKER_URL: redis://redis:6379/0

x-minisched: &minisched
  build: .
  init: true
  environment: *environment
  volumes:
    - project:/project
    - ./dags:/project/dags:ro
    - ./plugins:/project/plugins:ro
    - type: bind
      source: ./minisched.toml
      target: /project/minisched.toml
      read_only: true
      bind:
        create_host_path: false # Docker would make a folder of that name
  depends_on:
    postgres:
      condition: service_healthy
  healthcheck:
    test: [CMD, minisched, status]
    start_period: 30s
  restart: unless-stopped

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: minisched
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that only sets up the database listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, minisched]
      interval: 2s
      retries: 30
    restart: unless-stopped

  scheduler:
    <<: *minisched
    hostname: minisched # the same in each new container, so that it knows the attempts of the last as its own
    stop_grace_period: 40s # longer than shutdown_grace

  web:
    <<: *minisched
    command: [minisched, web, --host, 0.0.0.0, --port, "8080"]
    environment:
      <<: *environment
      MINISCHED_WEB_TOKEN: ${WEB_TOKEN:?set WEB_TOKEN in .env}
    ports:
      - 127.0.0.1:8080:8080

  redis:
    profiles: [celery]
    image: redis:7
    command: [redis-server, --save, ""] # what it loses is sent again
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
    restart: unless-stopped

  worker:
    <<: *minisched
    profiles: [celery]
    command: [minisched, worker]
    scale: 2
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy
    healthcheck:
      test: [CMD, minisched, status, --worker]
      start_period: 30s
    stop_grace_period: 1h # to drain

volumes:
  database:
  project:
