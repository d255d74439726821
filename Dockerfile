FROM python:3.13-slim

COPY pyproject.toml README.md /src/
COPY scheduler /src/scheduler
COPY migrations /src/migrations
RUN pip install --no-cache-dir '/src[web,celery,metrics,alerts,holidays,providers,frames,storage]' && rm -r /src \
    && useradd --create-home --uid 1000 minisched \
    && install -d -o minisched /project /project/dags

USER minisched
WORKDIR /project
ENV MINISCHED_HOME=/project
CMD ["minisched", "scheduler"]
