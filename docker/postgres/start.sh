#!/bin/bash
# Takes the command and the variables of the official postgres image. The port opens only once the role and database exist.
set -e
[ "$1" = postgres ] || exec "$@"
method=${POSTGRES_HOST_AUTH_METHOD:-scram-sha-256}
user=${POSTGRES_USER:-postgres}

if [ ! -e "$PGDATA/is-set-up" ]; then
  [ "$method" = trust ] || : "${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}"
  echo "host all all all $method" >> "$PGDATA/pg_hba.conf"
  pg_ctl start --silent --log=/dev/null --options="-c listen_addresses= -c fsync=off"
  psql --quiet -v ON_ERROR_STOP=1 -v user="$user" -v password="$POSTGRES_PASSWORD" -v db="${POSTGRES_DB:-$user}" <<'SQL'
SET client_min_messages = warning;
SELECT format('CREATE ROLE %I', :'user') WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = :'user') \gexec
ALTER ROLE :"user" LOGIN SUPERUSER PASSWORD :'password';
SELECT format('CREATE DATABASE %I OWNER %I', :'db', :'user')
  WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = :'db') \gexec
SQL
  pg_ctl stop --silent
  touch "$PGDATA/is-set-up"
fi

exec "$@" -c listen_addresses='*' -c fsync=off
