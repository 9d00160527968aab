# Copy .env.example to .env and fill it in first. docs/deploying.md has the steps.
name: shiftswap

x-app: &app
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgres://shiftswap:${POSTGRES_PASSWORD:?set it in .env}@database/shiftswap
    SHIFTSWAP_PUBLIC_URL: https://${DOMAIN:?set it in .env}
  volumes: ["data:/data", "backups:/data/backups"]
  depends_on:
    database: { condition: service_healthy }
  init: true
  restart: unless-stopped
  stop_grace_period: 1m # a call to Twilio may be under way

services:
  web:
    <<: *app
    command: shiftswap serve --host 0.0.0.0 --no-worker
    healthcheck:
      test: python -c "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"
      interval: 30s
      start_period: 1m

  worker:
    <<: *app
    command: shiftswap worker

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: shiftswap
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    command: postgres -c jit=off
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username shiftswap
      interval: 5s
    restart: unless-stopped

  caddy:
    image: caddy:2
    command: caddy reverse-proxy --from ${DOMAIN} --to web:8000
    ports: ["80:80", "443:443"]
    volumes: ["certificates:/data"]
    depends_on: [web]
    restart: unless-stopped

volumes:
  backups:
  certificates:
  data:
  database:
