#!/usr/bin/env bash
# Runs the dashboards' queries on the example history.
# shellcheck source=test/lib/tap.sh
source "$ROOT/test/lib/tap.sh"
install_packages python3 python3-yaml

examples/make-history "$TEST_DIR"
quietly benchlog push "$TEST_DIR"
psql -Xq -v ON_ERROR_STOP=1 -f test/grafana/sweeps.sql
PYTHONPATH=bench /usr/bin/python3 test/grafana/queries.py
