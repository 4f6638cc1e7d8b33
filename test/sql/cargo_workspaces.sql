-- Packages of one Cargo workspace may have targets of the same name.
CREATE FUNCTION running(source text, hash text) RETURNS text
RETURN format(E'     Running %s (target/release/deps/speed-%s)\n', source, repeat(hash, 16));
\set finished '    Finished `bench` profile [optimized] target(s) in 1.52s\n'

CREATE TABLE tools (name text, output text, first text);
INSERT INTO tools VALUES
    ('libtest', lines('running 1 test', 'test sort ... bench:  5 ns/iter (+/- 1)', 'test result: ok.'), 'speed'),
    ('Criterion', lines('sort                    time:   [1.1000 ms 1.2000 ms 1.3000 ms]'), 'speed'),
    ('the original iai', lines('sort_all', '  Instructions:                1735'), 'speed'),
    ('iai-callgrind', lines('speed::all::sort', '  Instructions:                1735|N/A             (*********)'), 'null'),
    ('Divan', lines('speed    fastest │ slowest │ median │ mean │ samples │ iters',
                    '╰─ sort  1 ms    │ 4 ms    │ 2 ms   │ 2 ms │ 100     │ 100'), 'null');
CREATE FUNCTION binaries(log text) RETURNS text
RETURN shown($$SELECT params ->> 'binary' FROM benchlog_parse($1) ORDER BY line$$, log);

SELECT is(binaries(:'finished' || running('benches/speed.rs', '1') || output || running('benches/speed.rs', '2') || output
                   || running('benches/speed/main.rs', 'c') || output),
          first || ' / speed#2 / speed#3', name || ' numbers later targets of the same name')
FROM tools;
SELECT is(binaries(:'finished' || running('benches/speed.rs', 'a') || output || running('benches/speed.rs', 'b') || output
                   || :'finished' || running('benches/speed.rs', 'c') || output || running('benches/speed.rs', 'd') || output),
          first || ' / speed#2 / ' || first || ' / speed#2', name || ' counts afresh in the next build, whose hashes may differ')
FROM tools;
SELECT is(binaries(running('unittests src/lib.rs', 'a') || running('benches/speed.rs', 'b') || output
                   || running('benches/speed.rs', 'b') || output),
          first || ' / ' || first, name || ' counts neither a library of that name nor the same binary again')
FROM tools;
