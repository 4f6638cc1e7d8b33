-- Paths, archives, encodings, limits and privileges.
SELECT set_config('test.dir', :'dir', false) AS unused \gset
CREATE FUNCTION in_dir(name text) RETURNS text RETURN current_setting('test.dir') || '/' || name;
CREATE FUNCTION reading(name text, encoding text DEFAULT NULL) RETURNS text
RETURN format('SELECT count(*), sum(images_per_second), max(hardware_model) FROM read_gpu_perf(%L, %L)',
              in_dir(name), encoding);

CALL shell(format($sh$set -e; cd %L; cp %L log
    gzip -k log; zstd -q log; cp log.gz misnamed.txt
    cat log.gz log.gz > joined.gz; cat log.zst log.zst > joined.zst
    { cat log.gz; head -c 100 /dev/zero; } > padded.gz
    head -c -5 log.gz > cut.gz; head -c -5 log.zst > cut.zst
    { printf '\357\273\277'; cat log; } > bom; cat bom bom > joined_boms
    for e in UTF-16LE UTF-16BE UTF-32LE GBK; do iconv -f UTF-8 -t $e log > $e; done
    for e in UTF-16LE UTF-16BE UTF-32LE; do iconv -f UTF-8 -t $e bom > $e.bom; done
    gzip -k UTF-16LE.bom; tr '\n' '\r' < log > cr
    { head -c 100 /dev/zero; cat log; } > zeros
    yes "$(cat log)" | head -n 90000 > long; iconv -f UTF-8 -t GBK long > long.gbk; gzip -k long; zstd -q long

    mkdir -p tree/b/deep tree/.hidden empty mixed
    for f in tree/B.txt tree/a.txt tree/b/c.log tree/b/deep/d.txt tree/.hidden/e.txt 'tree/[1].txt'; do cp log "$f"; done
    ln -s ../log tree/link.txt; ln -s .. tree/b/loop; ln -s tree/b linked; mkfifo tree/fifo
    cp log locked; chmod 0 locked; cp log cut.gz mixed

    mkdir -p deep/$(seq -s / 65)
    yes '' | head -c 600M | zstd -q1 > bomb.zst; head -c 257M /dev/zero | tr '\0' x | zstd -q1 > wide.zst
$sh$, :'dir', :'fixtures' || '/core/gpu_perf.txt'));

SELECT is(shown(reading(file, encoding)), format('%s|%s|Acme X1 24GB', 4 * copies, 5840 * copies),
          concat_ws(' as ', file, encoding))
FROM (VALUES
    ('log', NULL, 1), ('log.gz', NULL, 1), ('log.zst', NULL, 1), ('misnamed.txt', NULL, 1), ('padded.gz', NULL, 1),
    ('joined.gz', NULL, 2), ('joined.zst', NULL, 2), ('bom', NULL, 1), ('joined_boms', NULL, 2), ('bom', 'GBK', 1),
    ('UTF-16LE.bom', NULL, 1), ('UTF-16BE.bom', NULL, 1), ('UTF-32LE.bom', NULL, 1), ('UTF-16LE.bom.gz', NULL, 1),
    ('UTF-16LE', 'utf-16le', 1), ('GBK', 'GBK', 1), ('cr', NULL, 1), ('zeros', NULL, 1),
    ('long', NULL, 10000), ('long.gbk', 'GBK', 10000), ('long.[gz][zs]*', NULL, 20000),
    ('mixed', NULL, 1)
) AS t (file, encoding, copies);
SELECT is(shown(reading('GBK')), '4|5840|null', 'GBK without the option still gives the figures');
SELECT is((SELECT count(*) FROM benchlog_parse(pg_read_binary_file(in_dir('UTF-16LE.bom.gz')))), 8::bigint,
          'bytea is unpacked and decoded as a file is');

-- A flipped bit is an error, unless it lies where the text does not depend on it.
CREATE FUNCTION reads_right_or_fails(archive bytea) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT sum(value) = 5840 FROM benchlog_parse(archive, 'gpu_perf') WHERE unit = 'images/s');
EXCEPTION WHEN data_exception THEN
    RETURN true;
END $$;
SELECT ok(every(reads_right_or_fails(set_byte(archive, i, get_byte(archive, i) # 1)) IS TRUE), 'each byte of ' || file)
FROM unnest('{log.gz,log.zst}'::text[]) AS file, pg_read_binary_file(in_dir(file)) AS archive,
    generate_series(4, length(archive) - 1) AS i
GROUP BY file;
SELECT write_file(in_dir('mixed/damaged.gz'), set_bit(archive, 8 * length(archive) - 40, 1 - get_bit(archive, 8 * length(archive) - 40))) AS unused
FROM pg_read_binary_file(in_dir('long.gz')) AS archive \gset
SELECT is(shown(reading('mixed')), '4|5840|Acme X1 24GB', 'among many files, a long archive with a bad checksum gives no rows');

SELECT is(shown($$SELECT replace(source_file, in_dir(''), '') FROM read_gpu_perf(in_dir($1)) WHERE line = 5$$, path),
          expected, name)
FROM (VALUES
    ('tree', 'tree/B.txt / tree/[1].txt / tree/a.txt / tree/b/c.log / tree/b/deep/d.txt',
     'a directory, in byte order, less hidden files, links and pipes'),
    ('tree/[a-z].txt', 'tree/a.txt', 'a glob'),
    ('tree/*/*.log', 'tree/b/c.log', 'a glob over folders'),
    ('tree/**/[ad].txt', 'tree/a.txt / tree/b/deep/d.txt', 'two stars'),
    ('tree/[1].txt', 'tree/[1].txt', 'a name that looks like a glob'),
    ('tree/.hidden/', 'tree/.hidden/e.txt', 'a hidden folder that is named'),
    ('tree/link.txt', 'tree/link.txt', 'a link that is named'),
    ('linked', 'linked/c.log / linked/deep/d.txt', 'a link to a folder'),
    ('empty', '', 'an empty folder'),
    ('lo[cg]*[dz]', 'log.gz', 'an unreadable file among others')
) AS t (path, expected, name);

SELECT throws_ok(query, state, NULL, name)
FROM (VALUES
    (reading('absent'), '58P01'::char(5), 'a missing file'),
    (reading('absent*'), '58P01', 'a glob with no match'),
    (reading('locked'), '42501', 'an unreadable file'),
    (reading('tree/fifo'), '42809', 'a pipe, which must not block'),
    (reading('tree/link.*'), '42809', 'a link that a glob finds'),
    (reading('cut.gz'), '22000', 'a gzip file that is cut off'),
    (reading('cut.zst'), '22000', 'a zstd file that is cut off'),
    (reading('log', 'runes'), '22023', 'an unknown encoding'),
    (reading('deep'), '54000', 'the limit on folders'),
    (reading('wide.zst'), '54000', 'the limit on lines'),
    (format('SELECT benchlog_read(%L)', in_dir('bomb.zst')), '54000', 'the limit on expansion'),
    (format('SELECT parse_torchbench(%L)', repeat('{"a":', 101)), '54000', 'the limit on nesting'),
    ($$SELECT parse_torchbench('{"benchmarks": [{"name"')$$, '22P02', 'broken JSON')
) AS t (query, state, name);
SELECT is_empty(format($$SELECT * FROM benchlog_parse('nothing here', %L)$$, format), 'no result is no rows in ' || format)
FROM unnest('{gpu_perf,maxtext,maxtext_training,pimsim,aio}'::text[]) AS format;

CREATE ROLE regress_input_user;
GRANT EXECUTE ON FUNCTION read_gpu_perf, raptor_latency_artifact TO regress_input_user;
SELECT reading('log') AS query \gset
SET ROLE regress_input_user;
SELECT throws_ok(query, '42501', NULL, name)
FROM (VALUES ($$SELECT * FROM read_aio('x')$$, 'a path needs pg_read_server_files'),
             (:'query', 'a grant on the function is not enough'),
             ($$SELECT read_gpu_perf('x')$$, 'a call in the select list needs the role too'),
             ($$SELECT raptor_latency_artifact('x')$$, 'nor for a program''s folder')) AS t (query, name);
SELECT lives_ok($$SELECT * FROM parse_aio('x')$$, 'anyone may parse text');
RESET ROLE;
GRANT pg_read_server_files TO regress_input_user;
SET ROLE regress_input_user;
SELECT lives_ok(:'query', 'the role is enough');
RESET ROLE;
DROP OWNED BY regress_input_user;
DROP ROLE regress_input_user;
