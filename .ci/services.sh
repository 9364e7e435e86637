# Installs Chromium, PostgreSQL, PgBouncer, Redis, docker-compose, gettext, jemalloc, ocrmypdf and TeX on Debian, and runs throwaway servers until the calling shell exits.

postgres_bin() {
  ls -d /usr/lib/postgresql/*/bin/initdb 2>/dev/null | sort -V | tail -n 1 | xargs -r dirname
}

install_services() {
  local missing=() sudo=()
  command -v chromium-headless-shell >/dev/null || missing+=(chromium-headless-shell fonts-liberation)
  command -v redis-server >/dev/null || missing+=(redis-server)
  command -v docker-compose >/dev/null || missing+=(docker-compose)
  command -v ocrmypdf >/dev/null || missing+=(ocrmypdf tesseract-ocr-eng)
  command -v msgfmt >/dev/null || missing+=(gettext)
  compgen -G '/usr/lib/*/libjemalloc.so.2' >/dev/null || missing+=(libjemalloc2)
  kpsewhich tikz.sty lmodern.sty >/dev/null 2>&1 || missing+=(texlive-pictures lmodern)
  kpsewhich gbsnu4e.tfm >/dev/null 2>&1 || missing+=(latex-cjk-chinese latex-cjk-chinese-arphic-gbsn00lp)
  [ -n "$(postgres_bin)" ] || missing+=(postgresql)
  PATH=$PATH:/usr/sbin command -v pgbouncer >/dev/null || missing+=(pgbouncer)
  [ "${#missing[@]}" -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

free_port() {
  python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# PostgreSQL refuses to run as root.
as_postgres() {
  if [ "$(id -u)" = 0 ]; then (cd "$SERVICES" && runuser -u postgres -- "$@"); else "$@"; fi
}

start_services() {
  local port
  SERVICES=$(mktemp -d)
  [ "$(id -u)" != 0 ] || chown postgres "$SERVICES"
  trap stop_services EXIT

  port=$(free_port)
  as_postgres "$(postgres_bin)/initdb" -D "$SERVICES/data" -U postgres -A trust -E UTF8 --locale C.UTF-8 >/dev/null
  as_postgres "$(postgres_bin)/pg_ctl" -D "$SERVICES/data" -l "$SERVICES/postgres.log" -w \
    -o "-p $port -k $SERVICES -c listen_addresses=127.0.0.1 -c fsync=off" start >/dev/null
  export TEST_POSTGRES_URL="postgresql://postgres@127.0.0.1:$port/postgres"

  port=$(free_port)
  redis-server --port "$port" --bind 127.0.0.1 --save "" --dir "$SERVICES" >"$SERVICES/redis.log" &
  REDIS_PID=$!
  export TEST_REDIS_URL="redis://127.0.0.1:$port"
}

stop_services() {
  [ -z "${REDIS_PID:-}" ] || kill "$REDIS_PID" || true
  as_postgres "$(postgres_bin)/pg_ctl" -D "$SERVICES/data" -m immediate stop >/dev/null || true
  rm -rf "$SERVICES"
}

# axe-core, which checks pages for accessibility. It comes from npm, once, and is kept in $CACHE.
AXE_VERSION=4.14.1
export TEST_AXE="$CACHE/axe-$AXE_VERSION/node_modules/axe-core/axe.min.js"

install_axe() {
  [ -e "$TEST_AXE" ] || npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$CACHE/axe-$AXE_VERSION" "axe-core@$AXE_VERSION"
}
