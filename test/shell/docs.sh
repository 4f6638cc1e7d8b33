#!/usr/bin/env bash
# The examples in the docs run, on the example logs and history.
# shellcheck source=test/lib/tap.sh
source test/lib/tap.sh

install_packages python3
cp -r examples/logs "$TEST_DIR/logs"
cp -r "$FIXTURES/fio_json" "$TEST_DIR/logs/fio"
examples/make-history "$TEST_DIR/history"
sql "SELECT FROM benchlog_ingest('$TEST_DIR/history')" >/dev/null
roles=$(sql 'SELECT array_agg(oid) FROM pg_roles')
python3 test/lib/docs.py "$TEST_DIR/logs" "$TEST_DIR/history"
sql "SELECT format('DROP ROLE %I;', rolname) FROM pg_roles WHERE oid <> ALL ('$roles')" | psql -Xq
