# A team server, to stand behind your own TLS proxy. docs/how-to/run-a-server.md says what to put in .env.

x-ideagene: &ideagene
  build: .
  restart: unless-stopped
  init: true
  # This passes on the settings of models and of sign-in providers (IDEAGENE_OIDC_*), whatever they are named.
  env_file: .env
  environment:
    IDEAGENE_URL: ${IDEAGENE_URL:?Set IDEAGENE_URL in .env to the address that people type}
    DATABASE_URL: postgresql://ideagene@postgres/ideagene
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    REDIS_URL: redis://redis:6379/0
    EMAIL_URL: ${EMAIL_URL:-}
    IDEAGENE_MAIL_FROM: ${IDEAGENE_MAIL_FROM:-}
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *ideagene
    # Only one service may give this name: two builds that finish together would fight over it.
    image: ideagene
    command: gunicorn ideagene.wsgi --bind 0.0.0.0:8000 --preload --workers 2 --threads 4
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      start_period: 60s

  worker:
    <<: *ideagene
    command: ideagene worker
    healthcheck:
      test: [CMD, ideagene, doctor]
      interval: 5m
      timeout: 1m

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: ideagene
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: during its first start, the server answers on its socket before it is ready.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, ideagene]
      interval: 5s
      retries: 12

  # It carries only the ids of jobs, which the database also has, so it needs no volume.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
