-- Formats that are the text of a definition.
CREATE FUNCTION read_with(definition text, log text, columns text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM benchlog_define_format('t', definition => definition);
    RETURN tap.shown(format($q$SELECT %s FROM benchlog_parse($1, 't')$q$, columns), log);
END $$;

SELECT is(read_with(lines(VARIADIC definition), lines(VARIADIC log), columns), expected, name)
FROM (VALUES
    (ARRAY['line ^begin$', '  enter body', 'line ^stop$', '  leave', 'line (?<value>\d+)', '  in body'],
     ARRAY['1', 'begin', '2', 'stop', '3'], 'value', '2', 'a rule applies only in its section'),
    (ARRAY['line a (?<value>\d)', 'line (?<value>\d) b'], ARRAY['a 1 b'], 'count(*)', '1', 'the first rule takes the line'),
    (ARRAY['table ^Name', '  cells aligned', 'row', '  benchmark = Name', '  n = N', '  value = Score'],
     ARRAY['Name      N   Score', 'a b       4    1.50', 'größe        12.25'], 'benchmark, params, value',
     'a b|{"n": 4}|1.5 / größe|{}|12.25', 'aligned cells may be empty or hold blanks'),
    (ARRAY['table ^name', '  cells csv', 'row', '  benchmark = name', '  value = "ms / op"'],
     ARRAY['name;x;ms / op', '"a;""b""";;2', 'c;1;', 'd;"two', 'lines";3'], 'benchmark, value', 'a;"b"|2 / d|3', 'CSV has quotes, empty cells and any separator'),
    (ARRAY['table \| Size', '  cells markdown', 'row \|', '  size = Size', '  value = Rate'],
     ARRAY['0: | Size | Rate |', '0: |---|--:|', '0: | 8 | **3** |'], 'params, value', '{"size": 8}|3',
     'Markdown is read behind a prefix, without its ruled line'),
    (ARRAY['line start', '  begin', 'line got (?<value>\d)', 'line done', '  end'],
     ARRAY['start', 'got 1', 'done', 'start', 'got 2', 'start', 'start', 'Killed'], 'run_in_file, value, status',
     '1|1|ok / 2|2|incomplete / 3|null|incomplete / 4|null|failed', 'a run that misses its end is marked'),
    (ARRAY['line got (?<value>\d)', 'line WRONG', '  fail above'], ARRAY['got 1', 'got 2', 'WRONG', 'got 3'], 'status',
     'ok / failed / ok', 'a verdict may be about the result above it alone'),
    (ARRAY['line got (?<value>\d)', 'line using (?<type>\w+)', '  update params'], ARRAY['got 1', 'using doubles'], 'params',
     '{"type": "doubles"}', 'a footer gives parameters to the rows above it'),
    (ARRAY['default n = 1, mode = auto', 'line n=(?<n>\S+) (?<_mode>\w+) (?<value>\d)', '  params mode = _mode'],
     ARRAY['n=2 fast 1', 'n=1.0 AUTO 2'], 'params', '{"n": 2, "mode": "fast"} / {}', 'a default is no parameter, and replaces an earlier value'),
    (ARRAY['metric rate, summed', 'line (?<job>\w) (?<rate>\d)'], ARRAY['a 1', 'b 2', 'a 4'], 'value', '5 / 2',
     'repeats are summed by their parameters, though the query reads none'),
    (ARRAY['metric rate, once, nonzero', 'line (?<rate>\d)'], ARRAY['1', '2', '0'], 'value', '2', 'the last measured repeat counts'),
    (ARRAY['line on (?<hosts>\w+)', 'line cpu (?<testbed>.+)', 'line got (?<value>\d)'], ARRAY['on b', 'on a', 'on b', 'cpu M2', 'got 1'],
     'context, labels', '{"hosts": ["b", "a"]}|{"testbed": "M2"}', 'hosts add up, and the testbed is a label'),
    (ARRAY['line job (?<_job>\w) (?<_size>\d)', '  remember [_job] = _size', 'line (?<_job>\w)=(?<value>\d)', '  size = recall(_job)'],
     ARRAY['job a 4', 'job b 8', 'a=1'], 'params', '{"size": 4}', 'a setting is recalled by its key'),
    (ARRAY['metric *_ms in ms, lower', 'json', '  each runs', '    n = n', '    fail if error', '    each times', '      value = @', '        name @key'],
     ARRAY['{"runs": [{"n": 1, "times": {"a_ms": 2, "b": 3}}, {"error": "x"}]}'], 'params, metric, value, status',
     '{"n": 1}|a_ms|0.002|ok / {"n": 1}|b|3|ok / {}|value|null|failed', 'keys name metrics, and an element keeps its settings to itself'),
    (ARRAY['xml <Run', '  each descendants(@)', '    benchmark = join(list(parents.*.attributes.name, value.attributes.name), ''/'')', '    value = value.text'],
     ARRAY['<?xml version="1.0"?>', '<Run name="a&lt;b"><Case name="c">', ' 1.5 </Case></Run>'], 'line, benchmark, value', '2|a<b/c|1.5',
     'XML is a tree'),
    (ARRAY['line add (?<_n>\d)', '  begin if not @running', '  _all = list(_all, _n)', 'finish', '  value = median(_all)', '    samples _all'],
     ARRAY['add 9', 'add 1', 'add 2'], 'value, samples', '2|[9,1,2]', 'a list lasts until the run is over'),
    (ARRAY['line at (?<time>.+): (?<value>\d)'], ARRAY['at Mon Mar  2 10:00:00 2026: 1', 'at Mon, 02 Mar 2026 12:00:00 +0200: 2'],
     'DISTINCT extract(epoch FROM observed_at)::bigint', '1772445600', 'times may spell their month')
) AS t (definition, log, columns, expected, name);

SELECT is(read_with(lines('line x', '  benchmark = ' || expression, '  value = 1'), lines('x'), 'benchmark'), expected,
          expression || ' is ' || expected)
FROM (VALUES
    ('1 + 2 * -3', '-5'), ($$null or 0 or 1$$, '0'), ($$1 / 0 or 'none'$$, 'none'), ($$'a' || null or 'none'$$, 'none'),
    ($$if(2 in (1, '2.0') and not 'a' ~ 'b', 'yes', 'no')$$, 'yes'),
    ($$seconds('1:02.5') + seconds('1m2s') + seconds('500ms')$$, '125'), ($$scaled('2.5k') + scaled('1Ki') + scaled('1K', 1024)$$, '4548'),
    ($$base('1.2 ms') || base_unit('1.2 ms')$$, '0.0012s'), ($$name_of('Median TTFT (ms)') || unit_of('a (ms)')$$, 'median_ttftms'),
    ($$replace('größe', '(ö)|', '\1-')$$, '-g-rö--ß-e-'), ($$pairs('-a 1 -b', '-(\w)(?: (\d))?').a$$, '1'),
    ($$join(collect(product(literal('[[1, 2], [3, 4]]')), join(@, '')), ' ')$$, '13 14 23 24'),
    ($$join(distinct(split('a,b,,a', ',')), '')$$, 'ba'), ($$roughly(1000, 4) + roundest(487, 20)$$, '1524')
) AS t (expression, expected);

SELECT throws_like(format($$SELECT benchlog_define_format('t', definition => %L)$$, definition), message, message)
FROM (VALUES
    ('', 'the definition has no rule'),
    ('lines x', 'expected a declaration or a rule at "lines x"'),
    (E'line (?<a>x)\n  value = b', 'the pattern has no group "b"'),
    (E'line x\n  value = _b', 'nothing sets "_b"'),
    (E'line x\n  value = (1', 'expected ")" at the end of the line'),
    (E'line x\n  value = root(1)', 'unknown function "root"'),
    (E'line x\n  value = match(@line, @line)', '"match" needs a pattern in single quotes'),
    (E'line (?<value>x)\n  in body', 'no rule enters the section "body"'),
    (E'procedure p\n  do p', 'there is no procedure "p" above this line'),
    (E'row\n  value = 1', 'a row needs a table above it'),
    (E'metric a, faster\nline (?<a>x)', 'expected higher, lower, % at "faster"'),
    (repeat(E'line (?<value>x)\n', 61), 'a format has more than the limit of 60 rules')
) AS t (definition, message);

SELECT throws_ok(format($$SELECT benchlog_define_format('t', definition => %L)$$, E'line x\n  value = ' || repeat('(', 1000000)),
                 '54001', NULL, 'brackets that nest too deeply are refused');
SELECT throws_like($$SELECT read_with(lines('line x', '  _a = (_a or ''a'') || (_a or ''a'')', '  value = 1'), repeat(E'x\n', 40), 'value')$$,
                   '%passes the limit of 1 MB', 'a text that doubles on each line is stopped');
SELECT throws_like($$SELECT read_with(lines('line set (?<_key>\w+)', '  params zip(list(_key), list(1))', 'line took (?<value>\d+)'),
                                      string_agg(E'set key' || n, E'\n') || E'\ntook 1\n', 'params')
                     FROM generate_series(1, 2000) AS n$$,
                   '%settings pass the limit of 1000', 'settings that never end are refused');
SELECT throws_ok($$SELECT read_with(lines('json', '  each a', '    _x = zip(list(''k''), list(_x or 1))', '  params _x', '  value = 1'),
                                    '{"a": [' || repeat('1,', 200000) || '1]}', 'params')$$,
                 '54001', NULL, 'a value that a loop nests too deeply is refused');
SELECT throws_like($$SELECT benchlog_define_format('t', '{(?<value>a)}', definition => 'line (?<value>a)')$$,
                   'a format with a definition takes no patterns%', 'patterns and a definition do not mix');

-- A user's format of a built-in one's name
SELECT FROM benchlog_define_format('gpu_perf', definition => 'line our own rate (?<value>\d+)');
SELECT is(tap.shown($$SELECT is_built_in FROM benchlog_formats WHERE format = $1$$, 'gpu_perf'), 'false', 'a user''s format is listed in place of the built-in one of its name');
SELECT is(tap.shown('SELECT format, value FROM benchlog_parse($1)', lines('our own rate 7')), 'gpu_perf|7', 'a user''s format with a built-in one''s name is detected');
SELECT pg_read_file(:'fixtures' || '/core/' || min(file)) AS log FROM pg_ls_dir(:'fixtures' || '/core') AS file WHERE file ^@ 'gpu_perf' \gset
SELECT is(benchlog_detect(:'log'::text), NULL, 'the built-in one is not detected');
SELECT ok(count(*) > 0, 'the tool''s own function still reads its logs') FROM parse_gpu_perf(:'log');
SELECT FROM benchlog_drop_format('gpu_perf');
SELECT is(benchlog_detect(:'log'::text), 'gpu_perf', 'dropping it brings the built-in one back');

SELECT is_empty($$SELECT format FROM benchlog_formats WHERE definition ~ '(?w)^(line|table|row|json|xml|procedure)\M.*^(signature|description) '$$,
                'built-in definitions give their signatures and description before their rules, where skimming stops');
