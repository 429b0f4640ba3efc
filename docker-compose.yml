# Postgres, the web app and as many workers as you like. See docs/deployment.md.
x-outsift: &outsift
  build: .
  init: true
  restart: unless-stopped
  depends_on:
    postgres:
      condition: service_healthy
  env_file:
    - path: .env # any OUTSIFT_* setting
      required: false
  environment:
    OUTSIFT_DATABASE_URL: postgresql://outsift@postgres/outsift
    # Apart from the URL, so that the password may hold any character.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}

services:
  postgres:
    image: postgres:17
    # Frees the locks of a client whose machine has vanished.
    command: [postgres, -c, tcp_keepalives_idle=10, -c, tcp_keepalives_interval=5]
    restart: unless-stopped
    environment:
      POSTGRES_USER: outsift
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=outsift]
      interval: 5s
      retries: 12

  web:
    <<: *outsift
    command: [serve, --host, 0.0.0.0, --workers, "2", --no-worker]
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *outsift
    command: [worker]
    healthcheck:
      disable: true # it serves no HTTP; the outsift_workers metric counts the live ones

volumes:
  postgres:
