-- Secrets are masked, and nothing else is.
\i test/lib/logs.sql
CREATE FUNCTION masked(line text) RETURNS text
RETURN (SELECT string_agg(text, E'\n' ORDER BY e.line) FROM benchlog_explain(line || E'\n', 'gpu_perf') AS e);

-- What stands between « and » is the secret. Tokens are made here, so that no scanner finds one in this file.
CREATE TABLE examples (marked text);
INSERT INTO examples SELECT replace(line, '…', 'q7Zk2Lm9Xw4Rt8Yb3Nc6Vd1Fg5Hj0PsAeUi7') FROM string_to_table(
$x$+ export HF_TOKEN=«abc»
HF_TOKEN=«a» WANDB_API_KEY=«0123abcd» python train.py --steps=10
PGPASSWORD=«12345» pgbench -c 4 --password «pass» --token «12345» --gen-token 128
DB_PASS=«a,b&c!d» MYSQL_PWD=«x;y» run
declare -x AWS_SECRET_ACCESS_KEY="«a/b+c d»"
SECRET_KEY_BASE=«…» HF_TOKEN_2=«abc» api_key_prod=«abc» ACME_KEY=«…»
serve --api-key «abc» --port 8000 --hf-token=«abc» --password '«a b»' -token «abc»
Namespace(model='m', hf_token='«it\'s»', api_key=['«abc»', '«def»'], seed=1)
Config(password=SecretStr('«abc»'), secret=b'«abc»', authToken="«abc»")
os.environ['HF_TOKEN'] = '«abc»'
Config param hf_access_token: «abc»
  wandb_api_key ................ «abc123»
password: «hunter»
password: «123456»
API key: «abc123»
token=«abc»,latency=5 password=«abc»,12.5 secret=«abc»;next=1
host=db password=«abc» dbname=x
+ docker login -u me -p «a,b» example.org && docker run -p 80:80 image
sshpass -p "«a b»" ssh -p 22 node1; mysqlslap -u root -p«abc» -c 4
redis-benchmark -h cache -a «abc» -n 1000; curl -H 'Authorization: Bearer «abc»' -u me:«abc» https://example.org
{"command": "valkey-cli -a «abc»", "other": "mysql -p", "third": "sshpass -p ", "b": "curl -u ",":c": 1, "mean": 1.5}
curl -H 'Authorization: Bearer «abc»' -H "X-Api-Key: «abc»" https://example.org/?key=«…»&n=1&sig=«…»
Authorization: Basic «YTpi»
sent bearer «…» to the server
postgresql://me:«p@ss»@db:5432/x redis://:«abc»@cache https://«…»@example.org/r.git
using hf_«…» and hf_«abcdefghijklmnopqrstuvwxyzABCDEFGH» and sk-«proj-…»
(ghp_«…») github_pat_«…» glpat-«…» xoxb-«1-2-…» AKIA«ABCDEFGH23456789» AIza«…» eyJ«….….…»
{"hf_token": "«a\"b\\»", "mean": 1.5, "apiKey":"«abc»", "credentials": {"password": "«1234»"}}
{"command": "run --token «abc»", "env": "A=1 TOKEN=«abc»", "b": "--password='«abc»", "c": "it's"}
{"argv": ["run", "--api-key", "«abc»", "--token", "--fast"], "env": [{"name": "HF_TOKEN", "value": "«abc»"}]}
{"config": "{\"token\": \"«a\\\"b»\", \"n\": 1}", "url": "https:\/\/me:«abc»@example.org"}
{"pem": "-----BEGIN PRIVATE KEY-----\n«……»\n«ab==»\n-----END PRIVATE KEY-----\n"}
max_tokens=128 tokenizer=gpt2 eos_token_id=2 tokens/s: 5 MAX_TOKENS=many --max-token 128
Namespace(hf_token=None, use_auth_token=True, token='', eos_token='</s>', pad_token='pad', token_file='/a/b')
time_to_first_token=12ms per_token=0.5 token=50256 token: 1.5e-3 secret=0.25 secrets=100
Time per output token: 12.5 ms, first token: 1,200
hash password: 1250
hash_password: 1250 ns/op
Benchmarking access_token: Warming up for 3.0000 s
check_token: FAILED
test auth::token::parse ... bench: 120 ns/iter (+/- 3)
BenchmarkLex/token=short-8 1000 12 ns/op
test_lookup[password=long] BM_Find/key:first sort_key=name cache_key=… forward_pass=fused auth=scram PWD=/home/me
hf_Bert_large hf_T5_generate hf_BlenderbotSmallForConditionalGeneration hf_GPT2ForSequenceClassification task-…
mysql -p shop; mysql -P3306; curl -u me; docker login -p ${TOKEN}; srun -w login -p gpu; redis-benchmark -p 6379 -P 16
psql --no-password bench TOKEN= ./run --token ${TOKEN} credentials=Login(user='me', n=1)
docker://registry:5000/image@sha256:… tcp://node:80,12.5,me@example.org ssh://git@example.org
{"key": "run_start", "token": 50256, "verify_password": 1250, "secret": null, "name": "password", "value": "12"}
{"command": "run --token", "mean": 1.5, "b": ["api_key\":", 2], "c": "token\\", "d": [["--token"], "e"]}
{"command": "run --token=", "prompt": "Password:", "a": "'token': ", "b": ["--token ["], "mean": 1.5}$x$, E'\n') AS line;
ALTER TABLE examples ADD raw text, ADD expected text;
UPDATE examples SET raw = translate(marked, '«»', ''), expected = regexp_replace(marked, '«.*?»', '***', 'g');

SELECT is(masked(raw), expected, left(marked, 70)) FROM examples;
SELECT is_empty($$SELECT marked FROM examples WHERE masked(expected) <> expected$$, 'masking again changes nothing');
SELECT lives_ok($$SELECT masked(raw)::jsonb FROM examples WHERE raw LIKE '{%'$$, 'JSON stays valid');
SELECT is(masked('{"password": 123456, "n": 1}'), '{"password": "***", "n": 1}', 'a password that is a JSON number becomes a string');
SELECT is(masked(E'\x1b[33mhf_token\x1b[0m=\x1b[32m''abc''\x1b[0m'), 'hf_token=''***''', 'colour does not hide a secret');
SELECT is(masked(jsonb_pretty('{"argv": ["--token", "a"], "api_key": ["b", "c"], "env": {"name": "A_TOKEN", "value": "d"}}'))::jsonb,
          '{"argv": ["--token", "***"], "api_key": ["***", "***"], "env": {"name": "A_TOKEN", "value": "***"}}',
          'in indented JSON a secret may be on a later line than its name');
SELECT is(masked(lines('-----BEGIN RSA PRIVATE KEY-----', repeat('aB3/', 16), 'aB==', '-----END RSA PRIVATE KEY-----') || 'done'),
          lines('-----BEGIN RSA PRIVATE KEY-----', '***', '***', '-----END RSA PRIVATE KEY-----') || 'done',
          'the lines of a private key are masked');
SELECT is_empty($$SELECT n FROM generate_series(0, 80) AS n, repeat(' ', n) AS before, repeat(' ', 80 - n) AS after
                  WHERE masked(before || 'token=abc' || after) <> before || 'token=***' || after$$,
                'a secret is found at any offset');
SELECT is(masked('token=' || repeat('a', 200000) || ' n=1'), 'token=*** n=1', 'a secret of any length is masked whole');

CREATE FUNCTION run(token text) RETURNS text
RETURN lines('>>> Net', format($$Namespace(model='net', hf_token='%s', max_tokens=128)$$, token),
             'Iteration 0, 10.50 images/s in 1.000s.');
SELECT is(shown($$SELECT DISTINCT params ->> 'hf_token', params ->> 'max_tokens', count(*) OVER (PARTITION BY params), value
                  FROM unnest('{z, zzzzzzzzzzzz}'::text[]) AS token, benchlog_parse(run(token)) WHERE unit = 'images/s'$$),
          '***|128|2|10.5', 'secrets of different lengths give the same parameters');
SELECT is(shown($$SELECT r::text LIKE '%zzz%', r::text LIKE '%***%' FROM parse_gpu_perf(run('zzzz')) AS r$$), 'false|true',
          'a tool''s own rows are masked');

SELECT write_file(:'dir' || '/plain', run('zzzz')) AS unused \gset
CALL shell(format('cd %L; iconv -f UTF-8 -t UTF-16 plain > wide', :'dir'));
CREATE SERVER logs FOREIGN DATA WRAPPER benchlog_fdw;
IMPORT FOREIGN SCHEMA benchlog LIMIT TO (measurements) FROM SERVER logs INTO public OPTIONS (path :'dir');
SELECT is(shown($$SELECT params ->> 'hf_token' FROM measurements WHERE unit = 'images/s'$$), '*** / ***',
          'a foreign table''s rows are masked, in any encoding');

-- Columns of tables. What stands between « and » is the secret.
SELECT is(masked(translate(marked, '«»', '')),
          replace(replace(regexp_replace(marked, '[^«»\n](?=[^«»\n]*»)', '*', 'g'), '«', ''), '»', ''), name)
FROM (VALUES
    (E'model,api_key,time_s\na,«hunter2»,2.5\nb,«12345»,2.6\nc,None,2.7', 'a CSV column that is named like a secret is masked'),
    (E'"HF_TOKEN";"t";"password"\n"«a;b»";1;«correct horse»', 'several columns are masked, within their quotes'),
    (E't\tAPI Key\n1\t«x9y8z7»', 'a TSV column is masked under a name of two words'),
    (E'| t | db_password |\n| --- | --- |\n| 1 | «abc» |', 'a Markdown column is masked, and the rule stays'),
    (E'model  client_secret  time\na      «abcd»           1.5', 'an aligned column is masked'),
    (E't,secret\n1,«a»\n# resumed\n2,«b»\nt,secret\n3,«c»', 'a comment or a repeated header does not end the table'),
    (E't,secret\n1,«a»\nsecond part\nt,model\n2,b', 'the next table is not masked'),
    (E'n,decode_token,ms/token,max_tokens,eos_token\n1,12.5 ± 0.3,4 ms,128,end\n2,OOM,-,256,stop', 'columns of figures stay'),
    (E'name,time,memory\npassword,OOM,OOM\nsort,1,2', 'a row that has no figures is no header'),
    (E'[\n  "api_key",\n  "batch_size",\n  "steps"\n]', 'a JSON list of names is no table')
) AS cases (marked, name);

SELECT E'size,api_key,time_s\n' || string_agg(format(E'%s,hunter%s,2.5\n', i, i), '') AS long FROM generate_series(1, 120000) AS i \gset
SELECT unalike(masked(:'long'), '%hunter%', 'a column is masked to the end of a long table');
SELECT count(*) AS unused FROM benchlog_ingest(write_file(:'dir' || '/keys.csv', :'long'), format => 'table') \gset
SELECT is(shown($$SELECT count(*), count(*) FILTER (WHERE l.content LIKE '%hunter%') FROM benchlog_source AS s, benchlog_lines(s.source_id) AS l$$),
          '120001|0', 'the stored log has no cell of that column');

-- Secrets below their names. What stands between « and » is the secret.
CREATE TABLE below AS SELECT translate(marked, '«»', '') AS raw, regexp_replace(marked, '«.*?»', '***', 'g') AS expected, name
FROM (VALUES
    (E'env:\n- name: DB_PASSWORD\n  value: «hunter»\n- name: "HF_TOKEN"\n  value: "«hunter»"', 'a YAML variable''s value is masked'),
    (E'api_key:\n  value: «hunter»\nsteps:\n  value: many', 'the value below a YAML key is masked'),
    (E'args:\n  - --api-key\n  - «hunter»\n  - "--token"\n  - "«hunter»"', 'a flag''s argument in a YAML list is masked'),
    (E'[0] - name: A_SECRET\n[0]   value: «hunter»\n[0] - --token\n[0] - «hunter»', 'a prefix does not hide a YAML value'),
    (E'serve --api-key \\\n    «hunter» --port 80', 'an argument after a shell''s backslash is masked'),
    (E'{"args": [\n"--token",\n"«hunter»"], "api_key": [\n"«hunter»",\n"«hunter»"]}', 'each secret of a JSON list is masked'),
    (E'-----BEGIN PRIVATE KEY-----\n' || repeat('«' || repeat('hunter', 10) || E'»\n', 3) || '-----END PRIVATE KEY-----',
     'each line of a private key is masked'),
    (E'- --token\n- --fast\nrun --token\n- a note\nrun --token \\\n  --fast', 'what is no argument stays'),
    (E'first token:\n  value: 12.5\nname: password\nbest value: none yet', 'figures and other values stay')
) AS cases (marked, name);
SELECT is(masked(raw), expected, name) FROM below;
SELECT is(masked(replace(raw, E'\n', E'\r\n')), expected, name || ', with CRLF') FROM below;

-- A stored log is masked a megabyte at a time. Here the first ends after each line in turn, in two encodings.
CREATE TABLE split AS
SELECT row_number() OVER () AS n, encoding, raw,
    repeat('.', 1024 * 1024 / width - at) || E'\n' || raw || E'\n' || run('z') AS log
FROM below, generate_series(1, length(raw)) AS at, (VALUES ('UTF-8', 1), ('UTF-16LE', 2)) AS encodings (encoding, width)
WHERE substr(raw, at, 1) = E'\n' AND name ~ 'variable|private';
SELECT count(write_file(:'dir' || '/' || n || '.' || encoding, log)) AS unused FROM split \gset
CALL shell(format('cd %L; mkdir split; mv *.UTF-8 split
    for f in *LE; do (printf "\377\376"; iconv -f UTF-8 -t UTF-16LE $f | tail -c +3) > split/$f; done', :'dir'));
SELECT count(*) AS unused FROM benchlog_ingest(:'dir' || '/split', format => 'gpu_perf') \gset
SELECT is(shown($$SELECT count(*), sum(leaks) FROM benchlog_source, LATERAL (
                      SELECT count(*) AS leaks FROM benchlog_lines(source_id) WHERE content LIKE '%hunter%') AS l
                  WHERE source_file LIKE '%/split/%'$$), '16|0', 'no secret is stored where a log''s pieces meet');

SELECT benchlog_define_format('echo', ARRAY['value: (?<benchmark>\S+) (?<n>\d+)'], '{"n": {"unit": "s"}}') AS unused \gset
SELECT is(shown($$SELECT benchmark, count(*) FROM generate_series(1, 30) AS size,
                      benchlog_parse(in_pieces(convert_to(repeat(E'- name: A_TOKEN\n  value: hunter 5\n', 10), 'UTF8'), size), 'echo')
                  GROUP BY 1$$), '***|300', 'no secret is read where a log''s buffers meet');
