-- Runs before each file of test/sql, which has a database of its own.
-- :fixtures is a copy of test/fixtures, and :dir an empty folder that the server can write to.
\getenv dir TEST_DIR
SET client_min_messages = error;
SELECT FROM no_plan();
