#!/usr/bin/env bash
# The list in docs/formats.md follows the formats' definitions.
# shellcheck source=test/lib/tap.sh
source test/lib/tap.sh

install_packages python3
is "$(scripts/list-formats --diff 2>&1)" "" "docs/formats.md has the list that scripts/list-formats writes"
done_testing
