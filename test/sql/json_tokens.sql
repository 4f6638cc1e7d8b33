-- The short cuts of the JSON reader agree with the server's own parser, wherever a word of eight
-- bytes or a chunk of 64 happens to end.
CREATE FUNCTION extra(token text, padding int) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT context -> 'extra' FROM benchlog_parse(format(
        '[{"name": "a", "unit": "s", "value": 1, "extra":%s%s}]', repeat(' ', padding), token)));
EXCEPTION WHEN invalid_text_representation THEN
    RETURN '"refused"';
END $$;

SELECT is_empty(
    $$SELECT token, padding FROM generate_series(0, 17) padding, generate_series(1, 17) n,
             unnest(ARRAY['"' || repeat('é', n) || '"', '"' || repeat('a', n) || '\"\\\u00e9"', repeat('7', n),
                          '0.' || repeat('7', n), repeat('7', n) || '.5e-3', '-' || repeat('7', n) || 'E2']) token
      WHERE extra(token, padding) IS DISTINCT FROM token::jsonb$$,
    'strings and numbers of every length');
SELECT is(extra(token, 0), '"refused"', token)
FROM unnest(ARRAY['012345678', '12345678.', '1234567x8', '12345678e+', '1.2.3456789', E'"a line\nend"']) token;

SELECT is_empty(
    $$SELECT n FROM generate_series(0, 70) n
      WHERE (SELECT max(line) FROM benchlog_parse(
                 '[{"name": "a", "unit": "s", "value": 1, "author": [' || repeat(E'1.25,\n', n)
                 || E'"]}", {"b": [\n]}]},\n{"name": "b", "unit": "s", "value": 2}]')) IS DISTINCT FROM n + 3$$,
    'lines are counted within what is skipped, and brackets in its strings are not');

SELECT setseed(0.5);
CREATE TABLE printed AS
SELECT btrim(to_char(random() * 10 ^ (n % 40 - 20), '9.' || repeat('9', 1 + n % 18) || 'EEEE')) AS number
FROM generate_series(1, 20000) n;
SELECT bag_eq(
    $$SELECT value FROM benchlog_parse((SELECT string_agg(
          format('[{"name": "a", "unit": "", "value": %s}]', number), E'\n') FROM printed))$$,
    'SELECT number::float8 FROM printed', 'numbers with exponents are exact');
