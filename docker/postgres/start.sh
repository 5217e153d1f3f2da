#!/bin/bash
# Takes the variables of the official postgres image. The port opens only once the role and database exist.
set -e
: "${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}"
user=${POSTGRES_USER:-postgres}

pg_ctl start --silent --log=/dev/null --options="-c listen_addresses= -c fsync=off"
psql --quiet -v ON_ERROR_STOP=1 -v user="$user" -v password="$POSTGRES_PASSWORD" -v db="${POSTGRES_DB:-$user}" <<'SQL'
SELECT format('CREATE ROLE %I', :'user') WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = :'user') \gexec
ALTER ROLE :"user" LOGIN SUPERUSER PASSWORD :'password';
SELECT format('CREATE DATABASE %I OWNER %I', :'db', :'user')
  WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = :'db') \gexec
SQL
pg_ctl stop --silent

exec postgres -c listen_addresses='*' -c fsync=off
