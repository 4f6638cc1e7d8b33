#!/usr/bin/env bash
# Opens the dashboards with Grafana's front-end libraries in Chromium. The checks are in test/grafana/scenes/visits.js.
# shellcheck source=test/lib/tap.sh
source "$ROOT/test/lib/tap.sh"

install_packages chromium python3
install_npm
mkdir "$TEST_DIR/scenes"
cp test/grafana/scenes/{*.js,*.json,.npmrc} "$TEST_DIR/scenes"
quietly npm ci --prefix "$TEST_DIR/scenes" --ignore-scripts --no-audit --prefer-offline

stores=(empty old examples awkward)
trap 'for store in "${stores[@]}"; do dropdb --if-exists --force "$store"; done' EXIT
AWKWARD=$(<test/grafana/awkward.txt)
export AWKWARD

for store in empty old examples; do createdb --template test "$store"; done
psql -Xq -v ON_ERROR_STOP=1 -d old -f test/grafana/old.sql
examples/make-history "$TEST_DIR/logs"
PGDATABASE=examples quietly benchlog push "$TEST_DIR/logs"
psql -Xq -v ON_ERROR_STOP=1 -d examples -f test/grafana/sweeps.sql
createdb --template examples awkward
psql -Xq -v ON_ERROR_STOP=1 -d awkward -v suffix="$AWKWARD" -v keep_main=on -f test/grafana/rename.sql
for store in "${stores[@]}"; do psql -Xq -d "$store" -f grafana/role.sql; done

timeout 600 node "$TEST_DIR/scenes/visits.js"
