-- What users read when they load or edit history.
\pset tuples_only on
\pset format unaligned

COPY benchlog_inbox (source_file, log, modified_at) FROM STDIN;
a.txt	Iteration 0, 1.00 images/s in 1.000s.\n	2026-01-01
a.txt	Iteration 0, 1.00 images/s in 1.000s.\n	2026-01-01
b.txt	hello	2026-01-01
time=soon/c.txt	Iteration 0, 1.00 images/s in 1.000s.\n	2026-01-01
\.
SELECT status FROM benchlog_reparse(ARRAY(SELECT source_id FROM benchlog_source WHERE name = 'a.txt'), 'pimsim');

INSERT INTO benchlog_inbox (source_file) VALUES ('a');
INSERT INTO benchlog_inbox (log, modified_at) VALUES ('a', 'infinity');
INSERT INTO benchlog_inbox (log, labels) VALUES ('a', '[]');
INSERT INTO benchlog_inbox (log, labels) VALUES ('a', '{"gpu": [1]}');
INSERT INTO benchlog_inbox (log, labels) VALUES ('a', '{"time": "01/02/2026"}');
INSERT INTO benchlog_inbox (log, labels) VALUES ('a', jsonb_build_object('branch', repeat('x', 501)));

INSERT INTO benchlog_import (value) VALUES (1);
INSERT INTO benchlog_import (benchmark, better) VALUES ('a', 'more');
INSERT INTO benchlog_import (benchmark, status) VALUES ('a', 'ok');
INSERT INTO benchlog_import (benchmark, params) VALUES ('a', '1');
INSERT INTO benchlog_import (benchmark, samples) VALUES ('a', '{1,NULL}');

\set SHOW_CONTEXT never
SELECT benchlog_exclude(0);
SELECT benchlog_lines(0);
