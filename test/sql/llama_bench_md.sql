SELECT pg_read_file(:'fixtures' || '/llama_bench_md/table.md') AS log \gset

SELECT is(tap.shown(
    $$SELECT params->>'test', value, detail->'stddev' FROM benchlog_parse($1)$$,
    :'log'),
    'pp512|2400.5|12.25 / tg128 @ d4096|90.25|0.5 / pp512|2800.75|8 / pp512+tg128|410|1.75',
    'rows');

SELECT is(tap.shown(
    $$SELECT benchmark, params - 'size' - 'params' FROM benchlog_parse($1)
      WHERE params->>'test' = 'pp512'$$,
    :'log'),
    'llama 1B Q4_K - Medium|{"ngl": 99, "test": "pp512", "backend": "Vulkan"} / '
    'llama 1B Q4_K - Medium|{"fa": 1, "ngl": 99, "test": "pp512", "backend": "Vulkan", "n_ubatch": 1024}',
    'columns are parameters unless at their defaults');

SELECT is(tap.shown(
    $$SELECT DISTINCT run_in_file, labels, context->'build_number' FROM benchlog_parse($1) ORDER BY 1, 2$$,
    :'log' || split_part(:'log', 'build:', 1)),
    '1|{"commit": "1a2b3c4d"}|5000 / 2|{}|null',
    'a footer applies to the table above it alone');

SELECT is(tap.shown(
    $$SELECT params->>'test', value FROM benchlog_parse($1)$$,
    tap.lines(
        '| model | size | test | t/s |',
        '| tiny | 1 GiB | pp 512 | 10.50 ┬▒ 0.25 |')),
    'pp512|10.5',
    'an old name, and a garbled sign');

SELECT is(tap.shown(
    $$SELECT value, status FROM benchlog_parse($1)$$,
    tap.lines(
        '| model | size | test | t/s |',
        'main: error: failed to load model ''tiny.gguf''')),
    'null|failed',
    'a model that did not load');

SELECT is(tap.shown(
    $$SELECT benchmark, params->>'test', value FROM benchlog_parse($1)$$,
    tap.lines(
        '| model      |     size | backend | test       |              t/s |',
        '| ---------- | -------: | ------- | ---------- | ---------------: |',
        '| tiny Q4_0  | 1.00 GiB | CPU     | tg 128     |     20.50 ± 0.25 |')),
    'tiny Q4_0|tg128|20.5',
    'old builds align the test to the left');

SELECT is(tap.shown(
    $$SELECT params->>'test', value FROM benchlog_parse($1)$$,
    tap.lines(
        '| model      | backend |   test |          t/s |',
        '| tiny Q4_0  | CPU     |  tg128 | 20.50 ± 0.25 |',
        'pp512 | 80.00 ± 1.00 |')),
    'tg128|20.5',
    'the end of a broken row, which looks like a container''s prefix');
