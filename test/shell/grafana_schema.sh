#!/usr/bin/env bash
# Checks the dashboards against the types that Grafana publishes.
# shellcheck source=test/lib/tap.sh
source "$ROOT/test/lib/tap.sh"
install_npm

cd test/grafana
quietly npm ci --ignore-scripts --no-audit --prefer-offline

sql "SELECT benchlog_grafana_unit(unit) FROM unnest('{NULL,s,B,B/s,W,J,%,FLOP/s,ops/s,tokens/s}'::text[]) AS unit" |
	xargs node schema.js
