#!/usr/bin/env bash
# Draws the pages in headless Chromium. The checks are in test/charts.
# shellcheck source=test/lib/tap.sh
source "$ROOT/test/lib/tap.sh"

install_packages chromium python3
install_npm
cp "$ROOT"/test/charts/{*.js,*.json,*.sql} "$TEST_DIR"
cd "$TEST_DIR"
quietly npm ci --ignore-scripts --prefer-offline --no-audit

"$ROOT/examples/make-history" history
"$ROOT/examples/make-fleet" history
benchlog push history >/dev/null
node main.js
