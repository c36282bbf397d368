# Run `agent-fix setup` in this folder, add the model's key to .env, and then:
#
#   docker compose up --detach --build
#
# That is one service on SQLite. docs/deploy.md has the profile with PostgreSQL and workers.
name: agent-fix

x-agent-fix: &agent-fix
  image: ${SERVER_IMAGE:-agent-fix}
  pull_policy: never
  restart: unless-stopped
  stop_grace_period: 40s
  env_file: .env
  environment:
    AGENT_FIX_HOME: /data
    AGENT_FIX_PRIVATE_KEY_FILE: /run/secrets/private-key
  secrets: [private-key]
  volumes:
    - data:/data
    - postgres-socket:/run/postgresql
    # Whoever has this socket is root on the host. Sandboxes never get it.
    - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
  # The socket and the key belong to users of the host. Root opens both, and gains nothing beyond the socket.
  user: "0:0"
  cap_drop: [ALL]
  cap_add: [DAC_OVERRIDE]
  security_opt: [no-new-privileges]
  read_only: true
  tmpfs: [/tmp]
  logging:
    driver: local
  depends_on:
    postgres:
      condition: service_healthy
      required: false

services:
  server:
    <<: *agent-fix
    build:
      context: ..
      dockerfile: deploy/server.Dockerfile
      args:
        BASE: ${BASE_IMAGE:-python:3.12-slim-bookworm}
        EXTRA: ${EXTRA:-}
    command: serve --host 0.0.0.0 ${SERVE_FLAGS:-}
    ports: ["${SERVER_ADDRESS:-127.0.0.1:8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
      interval: 15s
      start_period: 2m

  worker:
    <<: *agent-fix
    profiles: [workers]
    command: worker
    deploy:
      replicas: ${WORKERS:-2}

  # It has no network, and so needs no password: only the services that share its socket can reach it.
  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17}
    profiles: [workers]
    restart: unless-stopped
    network_mode: none
    environment:
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - postgres-data:/var/lib/postgresql/data
      - postgres-socket:/var/run/postgresql
    healthcheck:
      # By TCP, since the server that only initialises the database answers on the socket too.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 5s
      start_period: 2m

secrets:
  private-key:
    file: ${AGENT_FIX_PRIVATE_KEY_FILE:-./agent-fix.private-key.pem}

volumes:
  data:
  postgres-data:
  postgres-socket:
