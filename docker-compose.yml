# Put POSTGRES_PASSWORD=... in a file named .env, then: docker compose up --build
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
    build: .
    hostname: minisched # the same in each new container, so that it knows the attempts of the last as its own
    init: true
    environment:
      MINISCHED_DATABASE_URL: postgresql://minisched@postgres/minisched
      PGPASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - project:/project
      - ./dags:/project/dags:ro
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      test: [CMD, minisched, status]
      interval: 30s
      start_period: 30s
    stop_grace_period: 40s # longer than shutdown_grace
    restart: unless-stopped

volumes:
  database:
  project:
