# shellcheck shell=bash
# Private servers and assertions, for the scripts beside this file. Whoever sources it gets a folder,
# $work, which is removed on exit, when every process in $started is stopped too.

work=$(mktemp -d)
started=()
PATH=$PATH:/usr/sbin
unset "${!CACHECTL_@}" "${!PG@}" REDISCLI_AUTH MYSQL_PWD

clean_up() {
  kill "${started[@]}" 2>/dev/null || true
  wait
  rm -rf "$work"
}
trap clean_up EXIT

fail() {
  echo "FAILED: $*" >&2
  tail -n 5 "$work"/*.log >&2
  exit 1
}

# Waits up to a minute for a command to succeed.
await() {
  local deadline=$((SECONDS + 60))
  until "$@" &>/dev/null; do
    ((SECONDS < deadline)) || fail "gave up waiting for: $*"
    sleep 0.1
  done
}

# expect CODE TEXT COMMAND...: the command exits with the code, and prints the text.
expect() {
  local wanted=$1 text=$2 code=0 said
  shift 2
  # Through a file, since a process that it leaves behind would hold a pipe open.
  "$@" >"$work/said" 2>&1 || code=$?
  said=$(<"$work/said")
  [[ $code == "$wanted" && $said == *"$text"* ]] ||
    fail "$* should exit with $wanted and print '$text', but gave $code:"$'\n'"$said"
  echo "ok: $*"
}

# Below the ports that the system gives to clients, and above those of well-known servers.
free_port() {
  local port
  while port=$((20000 + RANDOM % 10000)) && (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do :; done
  echo "$port"
}

redis() {
  redis-cli -s "$work/redis.sock" "$@"
}

holds() {
  [[ $(redis get "$1") == *"$2"* ]]
}

# The socket appears only once the port is ours.
start_redis() {
  local port
  port=$(free_port)
  redis-server --bind 127.0.0.1 --port "$port" --unixsocket "$work/redis.sock" --save '' \
    --dir "$work" >"$work/redis.log" &
  started+=($!)
  await redis ping
  export CACHECTL_URL=redis://127.0.0.1:$port
}

mariadb_sql() {
  mariadb --no-defaults --socket "$work/mariadb.sock" --user root --execute "$1"
}

# Has a database named shop, and sets CACHECTL_SQL_URL.
start_mariadb() {
  local port options=(--no-defaults --datadir="$work/mariadb" --user="$(id -un)")
  mariadb-install-db "${options[@]}" --auth-root-authentication-method=normal >"$work/install.log" 2>&1
  port=$(free_port)
  mariadbd "${options[@]}" --bind-address=127.0.0.1 --port="$port" --socket="$work/mariadb.sock" \
    --log-bin=log --binlog-format=ROW --server-id=1 --character-set-server=utf8mb4 \
    >"$work/mariadb.log" 2>&1 &
  started+=($!)
  await mariadb_sql 'create database shop'
  export CACHECTL_SQL_URL=mysql://root@127.0.0.1:$port/shop
}

postgres_sql() {
  psql --no-psqlrc --quiet --host "$work/postgres" --port "$postgres_port" --username postgres \
    --command "$1"
}

# Sets CACHECTL_SQL_URL. Over TCP it asks for the password, which is "secret".
start_postgres() {
  local as_owner=(env --chdir /) folders=(/usr/lib/postgresql/*/bin)
  PATH=$PATH:${folders[-1]}
  mkdir "$work/postgres"
  # PostgreSQL refuses to run as root.
  if ((EUID == 0)); then
    chmod o+x "$work"
    chown postgres "$work/postgres"
    as_owner+=(setpriv --reuid postgres --regid postgres --clear-groups)
  fi
  "${as_owner[@]}" initdb --no-sync --encoding UTF8 --locale C --username postgres \
    --auth-local trust --auth-host scram-sha-256 "$work/postgres" >"$work/initdb.log" 2>&1
  postgres_port=$(free_port)
  "${as_owner[@]}" postgres -D "$work/postgres" -h 127.0.0.1 -p "$postgres_port" -k "$work/postgres" \
    -c wal_level=logical >"$work/postgres.log" 2>&1 &
  started+=($!)
  await postgres_sql "alter user postgres password 'secret'"
  export CACHECTL_SQL_URL=postgres://postgres@127.0.0.1:$postgres_port/postgres
}
