-- Patterns that would run for hours hit a limit, or can be cancelled before they do.
SELECT FROM benchlog_define_format('exponential', ARRAY['^(?<value>(?:a+)+)\d*$'], signature => '^(?:a+)+$');
SELECT FROM benchlog_define_format('quadratic', ARRAY['(?<value>(\d)\d*+)\2?\s+[a-z]'], signature => '(*FAIL)');

SELECT throws_like($$SELECT * FROM benchlog_parse(repeat('a', 60) || '!', 'exponential')$$,
                   '%at line 1, rule 1 of exponential passed the limit%', 'nested repeats');
SELECT throws_ok($$SELECT * FROM benchlog_parse(repeat('a', 60) || '!')$$, '54000', NULL,
                 'in detection, a limit is not taken for no match');
SELECT throws_ok($$SELECT * FROM benchlog_parse(repeat('1', 1000000) || ' !', 'quadratic')$$, '54000', NULL,
                 'a run over the line from each position');
SELECT is(value, 7::float8, 'a long line is no fault in itself')
FROM benchlog_parse(repeat('x 1!', 2000000) || '7 s', 'quadratic');

CREATE FUNCTION is_cancelled(log text, format text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM benchlog_parse(log, format);
    RETURN false;
EXCEPTION WHEN query_canceled THEN
    RETURN true;
END $$;
SET statement_timeout = '50ms';
SELECT is_cancelled(repeat('a', 60) || '!', 'exponential') AS cancelled \gset
RESET statement_timeout;
SELECT ok(:'cancelled', 'a timeout within a match is a cancel, not a limit');
SELECT is(captures, '{"value": "aa"}', 'a pattern still works after a cancelled match')
FROM benchlog_explain('aa', 'exponential');
TRUNCATE benchlog_user_format;

-- Built-in patterns take the watched way on long lines too, and must not be too large for it.
CREATE FUNCTION text_or_null(path text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN pg_read_file(path);
EXCEPTION WHEN character_not_in_repertoire THEN
    RETURN NULL;
END $$;
CREATE TABLE long_lines AS
SELECT format, regexp_replace(text_or_null(path), '$', repeat(' ', 1100), 'gn') AS log
FROM benchlog_formats, concat(:'fixtures', '/', format) AS folder, pg_ls_dir(folder, true, false) AS file,
    concat(folder, '/', file) AS path
WHERE NOT (pg_stat_file(path)).isdir;
SELECT is_empty($$SELECT format FROM long_lines
                  EXCEPT SELECT format FROM long_lines, benchlog_explain(log, format) WHERE rule IS NOT NULL$$,
                'built-in formats match on long lines');

-- The keyword filter never hides a match. Each pattern is made of random pieces, with text that
-- each piece may match. It runs beside a twin that has no keyword, and so is always tried.
CREATE TABLE pieces AS SELECT row_number() OVER () AS id, * FROM (VALUES
    ('keyword', '{keyword}'::text[]), ('another one', '{another one}'), ('ab', '{ab}'), ('größe', '{größe}'),
    ('x?', '{x,""}'), ('µ?', '{µ,""}'), ('\µ*', '{µµ,""}'), ('y*', '{yy,""}'), ('z+', '{z,zzz}'),
    ('w{0}', '{""}'), ('w{0,2}', '{ww,""}'), ('w{2}', '{ww}'), ('\.?', '{.,""}'), ('\\', ARRAY['\']),
    ('{', ARRAY['{']), ('}', ARRAY['}']), ('{a}', ARRAY['{a}']), (']', '{]}'), ('#', '{#}'), (' ', '{" ",""}'),
    ('\(', '{(}'), ('\|', '{|}'), ('\[', '{[}'), ('.', '{q}'), ('\d', '{1}'), ('\b', '{""}'), ('\K', '{""}'),
    ('\x41', '{A}'), ('\x{e9}', '{é}'), ('\101', '{A}'), ('\pL', '{q}'), ('\p{Lu}', '{Q}'), ('\P{^L}', '{q}'),
    ('\cI', ARRAY[E'\t']), ('\N', '{q}'), ('\Q(a|\E', '{(a|}'), ('\E', '{""}'), ('\Q\E?', '{""}'),
    ('[]optional]', '{]}'), ('[^]optional]', '{q}'), ('[\]optional(]', '{(}'), ('[[:alpha:]optional]', '{q}'),
    ('[[:optional]', '{:}'), ('[\Q]optional\E]', '{o}'), ('[\E]optional]', '{o}'), ('[\c]optional]', '{o}'),
    ('(optional)?', '{optional,""}'), ('(?:one thing|other)', '{one thing,other}'), ('(?!forbidden)', '{""}'),
    ('(?<!forbidden)', '{""}'), ('(?|a|b)', '{b}'), ('(?#comment ( here)', '{""}'), ('(?#c)?', '{""}'),
    ('(?C"call ) out here")', '{""}'), ('(?i)', '{""}'), ('(?x)', '{""}'), ('(?i:mixed case)', '{MIXED case}'),
    ('(?-x:a b)', '{a b}'), (E'(?x: a # ) comment here (\n)', '{a}'), ('((?i)b)', '{B}'), ('(?^)', '{""}'),
    ('(*ACCEPT)', '{""}'), ('(?:(*ACCEPT))', '{""}'), ('|', '{""}'), ('^', '{""}'), ('$', '{""}'),
    ('(?(DEFINE)never there)', '{""}'), ('\g{1}', '{""}'), ('\k<value>', '{""}'), ('?', '{""}'), ('+', '{""}')
) AS t(pattern, texts);

CREATE FUNCTION compare_filter(trials integer, OUT matches integer, OUT hidden text[]) LANGUAGE plpgsql AS $$
DECLARE
    piece_count integer := (SELECT count(*) FROM pieces);
    chosen integer[];
    whole text;
    log text[];
    filtered bigint[];
    unfiltered bigint[];
BEGIN
    matches := 0;
    FOR trial IN 1..trials LOOP
        chosen := ARRAY(SELECT 1 + floor(random() * CASE WHEN random() < 0.4 THEN 4 ELSE piece_count END)
                        FROM generate_series(0, 1 + trial % 4));
        SELECT '(?<value>)' || string_agg(pattern, '' ORDER BY n) INTO whole
        FROM unnest(chosen) WITH ORDINALITY AS c(id, n) JOIN pieces USING (id);

        -- Lines vary in alignment and case, and some lack a piece or a character.
        log := '{}';
        FOR i IN 0..11 LOOP
            SELECT log || (repeat('-', i % 4) || string_agg(
                       CASE WHEN i < 4 OR random() < 0.6 THEN t WHEN random() < 0.3 THEN upper(t)
                            WHEN random() < 0.5 THEN left(t, -1) ELSE '' END, '' ORDER BY n)) INTO log
            FROM (SELECT n, texts[1 + floor(random() * cardinality(texts))] AS t
                  FROM unnest(chosen) WITH ORDINALITY AS c(id, n) JOIN pieces USING (id) ORDER BY n) AS s;
        END LOOP;

        BEGIN
            PERFORM benchlog_define_format('t', ARRAY[whole, '(*FAIL)|' || whole], signature => whole);
        EXCEPTION WHEN invalid_regular_expression THEN
            CONTINUE;
        END;
        SELECT array_agg(line) FILTER (WHERE rule = 1), array_agg(line) FILTER (WHERE rule = 2)
        INTO filtered, unfiltered FROM benchlog_explain(lines(VARIADIC log), 't');
        matches := matches + coalesce(cardinality(unfiltered), 0);
        IF filtered IS DISTINCT FROM unfiltered
           OR EXISTS (SELECT FROM unnest(unfiltered) AS n WHERE benchlog_detect(log[n]) IS NULL) THEN
            hidden := hidden || whole;
        END IF;
    END LOOP;
END $$;

SELECT FROM setseed(0.25);
SELECT is(hidden, NULL, 'no match is hidden') || E'\n' || cmp_ok(matches, '>', 10000, 'out of many')
FROM compare_filter(3000);
