-- tar and zip archives, and the logs in them.
SELECT set_config('test.dir', :'dir', false) AS unused \gset
SET timezone = 'UTC';
CREATE FUNCTION in_dir(name text) RETURNS text RETURN current_setting('test.dir') || '/' || name;
CREATE FUNCTION members(name text) RETURNS text
RETURN shown($$SELECT replace(source_file, in_dir($1) || '/', ''), sum(value) FROM benchlog_read(in_dir($1))
               WHERE unit = 'images/s' GROUP BY source_file ORDER BY source_file COLLATE "C"$$, name);

CALL shell(format($sh$set -e; cd %L; cp %L log; cp %L results.json; export LC_ALL=C.UTF-8
    mkdir -p job/testbed=a job/testbed=b job/.cache job/__MACOSX
    cp log job/testbed=a/x.log; gzip < log > job/testbed=b/é.log.gz; cp results.json job/testbed=b
    cp log job/.x.log; cp log job/.cache/x.log; cp log job/__MACOSX/x.log; echo notes > job/README
    ln -s ../log job/link.log
    touch -d 2026-03-01T10:00Z job/testbed=a/x.log; touch -d 2026-03-02T10:00Z job/testbed=b/*
    cd job
    for format in gnu pax ustar v7; do tar --format=$format -cf ../$format.tar .; done
    zip -qry ../a.zip .; zip -qry0 ../stored.zip .; zip -qry -Z bzip2 ../bzip2.zip .; zip -qry -fz ../zip64.zip .
    zip -qr - testbed=* | cat > ../piped.zip; zip -qr -P word ../locked.zip .
    cd ..; rm -r job/__MACOSX
    cp gnu.tar a.tar; gzip -k a.tar piped.zip; zstd -q a.tar; xz -k a.tar log; bzip2 -k a.tar log
    cp a.tar.gz artifact; cp a.tar.gz misnamed.log; cp a.zip model.pt; cp a.tar.gz commit=c1.tgz
    cat log.xz log.xz > joined.xz; cat log.bz2 log.bz2 > joined.bz2
    tar -cf one.tar log; gzip -k one.tar; zip -q one.zip log; cat one.tar one.tar > joined.tar
    zip -q outer.zip one.tar.gz one.zip; tar -czf outermost.tgz outer.zip
    tar -cPf escaping.tar --transform 's,^,/../../,' log; tar -cf hidden.tar job/.cache
    ln log twin; mkfifo pipe; tar -cf links.tar log twin pipe
    tar -cf undated.tar --mtime @0 log; touch -d 2026-04-01T00:00Z undated.tar

    mkdir mixed large; cp log mixed; head -c -5 a.tar.gz > mixed/cut.tar.gz; head -c -30 a.zip > mixed/cut.zip
    tar -cf holds_cut.tar mixed
    for n in 1 2 3; do { yes 'nothing to see' | head -n 400000; cat log results.json; } > large/$n.log; done
    tar -czf large.tgz large; zip -qr0 large.zip large; tar -czf large_zip.tgz large.zip
$sh$, :'dir', :'fixtures' || '/core/gpu_perf.txt', :'fixtures' || '/core/torchbench.json'));

SELECT is(members(file), 'testbed=a/x.log|5840 / testbed=b/é.log.gz|5840', file || ' gives each member that is not hidden')
FROM unnest('{gnu.tar, pax.tar, ustar.tar, v7.tar, a.tar.gz, a.tar.zst, a.tar.xz, a.tar.bz2, a.zip, stored.zip, bzip2.zip,
              zip64.zip, piped.zip, piped.zip.gz, artifact, misnamed.log}'::text[]) AS file;
SELECT bag_eq(format($$SELECT to_jsonb(m) - 'source_file' FROM benchlog_read(in_dir(%L)) AS m$$, archive),
              format($$SELECT to_jsonb(m) - 'source_file' FROM benchlog_read(in_dir(%L)) AS m$$, folder),
              archive || ' gives the rows of its folder')
FROM (VALUES ('a.tar.gz', 'job'), ('a.zip', 'job'), ('large.tgz', 'large'), ('large.zip', 'large'),
             ('large_zip.tgz', 'large')) AS t (archive, folder);
SELECT is(shown($$SELECT count(DISTINCT format) FROM benchlog_read(in_dir('large.tgz'))$$), '2',
          'a large member is read again for its second format');
SELECT is(shown($$SELECT sum(images_per_second), min(gpu_id) FROM read_gpu_perf(in_dir($1))$$, file), expected,
          file || ' is one log')
FROM (VALUES ('log.xz', '5840|log'), ('log.bz2', '5840|log'), ('joined.xz', '11680|joined'),
             ('joined.bz2', '11680|joined')) AS t (file, expected);
SELECT is(members('outermost.tgz'), 'outer.zip/one.tar.gz/log|5840 / outer.zip/one.zip/log|5840', 'archives may be nested');
SELECT is(members('joined.tar'), 'log|11680', 'tars that were joined are read to the end');
SELECT is(members('escaping.tar'), 'log|5840', 'no member''s path leads out of its archive');
SELECT is(shown($$SELECT DISTINCT labels ->> 'commit' FROM benchlog_read(in_dir('commit=c1.tgz'))$$), 'c1',
          'an archive''s name gives a label as a folder''s does');
SELECT is(shown($$SELECT DISTINCT source_file FROM benchlog_parse(pg_read_binary_file(in_dir('outer.zip')), source_file => $1)
                  ORDER BY 1$$, name), expected, 'the members of a bytea named ' || coalesce(name, 'nothing'))
FROM (VALUES ('a.zip', 'a.zip/one.tar.gz/log / a.zip/one.zip/log'), (NULL, 'one.tar.gz/log / one.zip/log')) AS t (name, expected);
SELECT is(shown($$SELECT count(*) FROM generate_series(1, 3) AS n,
                  LATERAL (SELECT FROM benchlog_read(in_dir('outermost.tgz' || left('', n))) LIMIT 1) AS first$$), '3',
          'a scan that stops within an archive can start again');

-- Damage
CREATE FUNCTION outcome(archive bytea) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT sum(value) FROM benchlog_parse(archive) WHERE unit = 'images/s');
EXCEPTION WHEN data_exception OR feature_not_supported OR program_limit_exceeded THEN
    RETURN 'error';
END $$;
SELECT is_empty(format($$SELECT i FROM pg_read_binary_file(in_dir(%L)) AS archive, generate_series(%s, length(archive) - 1) AS i
                         WHERE coalesce(outcome(set_byte(archive, i, get_byte(archive, i) # 1)), '') NOT IN ('5840', 'error')$$,
                       file, first),
                'a flipped bit in ' || file || ' is an error or changes nothing')
FROM (VALUES ('one.tar.gz', 2), ('one.zip', 4), ('log.xz', 5), ('log.bz2', 10)) AS t (file, first);
SELECT is_empty(format($$SELECT i FROM pg_read_binary_file(in_dir(%L)) AS archive,
                             generate_series(%s, least(length(archive) - 1, %s), %s) AS i
                         WHERE outcome(substr(archive, 1, i)) IS DISTINCT FROM 'error'$$, file, first, last, step),
                file || ' is an error wherever it is cut')
FROM (VALUES ('one.tar.gz', 2, NULL, 1), ('one.zip', 4, NULL, 1), ('log.xz', 5, NULL, 1), ('log.bz2', 10, NULL, 1),
             ('one.tar', 320, 1024, 32)) AS t (file, first, length, step),
    coalesce(length, 100000) AS last;
SELECT is(members('mixed'), 'log|5840', 'among several files, a damaged archive gives no rows');
SELECT is(members('holds_cut.tar'), 'mixed/log|5840', 'a damaged archive within another gives no rows');
SELECT throws_like(format('SELECT count(*) FROM benchlog_read(in_dir(%L))', file), '%' || file || '": ' || cause, cause)
FROM (VALUES ('mixed/cut.tar.gz', 'the archive is cut off'), ('mixed/cut.zip', 'the archive is cut off'),
             ('locked.zip', 'the archive is encrypted'), ('hidden.tar', 'the archive holds no files'),
             ('model.pt', 'it is an archive that is named as another kind of file')) AS t (file, cause);

-- Foreign tables
CREATE SERVER logs FOREIGN DATA WRAPPER benchlog_fdw;
CREATE PROCEDURE import(name text, options text DEFAULT '') LANGUAGE plpgsql AS $$
BEGIN
    SET LOCAL client_min_messages = error;
    DROP FOREIGN TABLE IF EXISTS files, measurements, gpu_perf;
    EXECUTE format('IMPORT FOREIGN SCHEMA benchlog LIMIT TO (files, measurements, gpu_perf) FROM SERVER logs INTO public
                    OPTIONS (path %L %s)', in_dir(name), options);
END $$;
CREATE FUNCTION listed(name text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL import(name);
    RETURN shown($q$SELECT substring(source_file FROM '[^/]*$') COLLATE "C", format, problems[1] FROM files ORDER BY 1$q$);
END $$;

SELECT is(listed(file), 'README|null|its format is not recognised / link.log|null|symbolic link not followed / '
                        'results.json|torchbench|null / x.log|gpu_perf|null / é.log.gz|gpu_perf|null',
          'a table of files lists the members of ' || file)
FROM unnest('{job, a.tar.gz, a.zip, artifact}'::text[]) AS file;
SELECT is(listed('links.tar'), 'log|gpu_perf|null / pipe|null|not a regular file / twin|null|hard link not followed',
          'links and pipes among the members are reported');
SELECT is(listed('mixed'), 'cut.tar.gz|null|the archive is cut off / cut.zip|null|the archive is cut off / log|gpu_perf|null',
          'a damaged archive is one row');
SELECT is(listed('misnamed.log'), 'misnamed.log|null|it is an archive that is named as another kind of file',
          'a table says why it does not unpack a file that is named as a log');

CALL import('a.[tz]*');
SELECT is(shown($$SELECT DISTINCT modified_at, file_size = (pg_stat_file(in_dir('log'))).size, labels
                  FROM gpu_perf WHERE gpu_id = 'x'$$),
          '2026-03-01T10:00:00+00:00|true|{"testbed": "a"}', 'a member has its own time, size and labels');
SELECT is(shown($$SELECT count(DISTINCT source_file), min(gpu_id) FROM gpu_perf WHERE $$ || condition), '6|é',
          condition || ' chooses among members')
FROM unnest(ARRAY[$$modified_at BETWEEN '2026-03-02' AND '2026-03-03'$$, $$labels ->> 'testbed' = 'b'$$,
                  $$source_file LIKE '%.log.gz'$$]) AS condition;
CALL import('undated.tar');
SELECT is(shown('SELECT modified_at FROM files'), '2026-04-01T00:00:00+00:00', 'a member with no time has its archive''s');
CALL import('mixed/cut.tar.gz');
SELECT throws_like($$SELECT count(*) FROM measurements WHERE labels ->> 'testbed' = 'b' AND source_file LIKE '%.json'$$,
                   '%the archive is cut off', 'a condition does not hide that an archive is damaged');
CALL import('a.zip', $$, strict 'true'$$);
SELECT throws_like($$SELECT count(*) FROM measurements WHERE source_file LIKE '%README'$$, '%a.zip/README": its format%',
                   'a bad member is an error in a strict table');
