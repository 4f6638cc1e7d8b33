-- pimsim-nn's reports.
SELECT pg_read_file(:'fixtures' || '/core/pimsim.log') AS log \gset
\set original 'E''Loading Inst and Config --- \\nLoad finish\\nReading Instructions From File --- '''
\set fork 'E''Loading Inst and Config --- \\nReading Instructions From File --- '''
\set report '''|*************** Simulation Report ***************|'''

SELECT is(to_jsonb(p) - 'raw_output', '{
    "status": "ok", "variant": "original", "mode": 0, "config_file": "chips/mesh: wide.json",
    "inst_file": "lenet.json", "core_count": 16, "simulation_time_ms": 0.5, "output_count": 12.5,
    "throughput": 25000, "average_latency_ms": 0.04, "latency_ms": null, "average_power_mw": 3.5,
    "average_energy_pj": 140000, "energy_unit": "pJ/it", "execution_seconds": 0.125, "error": null,
    "cores": [{"core": 0, "rounds": 13, "average_power_mw": 1.25}, {"core": 1, "rounds": 12, "average_power_mw": 2.25}],
    "source_file": null, "line": 1, "run_in_file": 1}', 'every column')
FROM parse_pimsim(:'log') AS p;
SELECT is(array_agg(raw_output), ARRAY[:'log', :'log'], 'each simulation has its own raw output')
FROM parse_pimsim(:'log' || :'log');

SELECT is(shown($$SELECT status, jsonb_strip_nulls(to_jsonb(p)) - '{status,raw_output,line,run_in_file}'::text[]
                  FROM parse_pimsim($1) AS p$$, log), expected, name)
FROM (VALUES
    ('average latency: 25 ms', 'ok|{"mode": 0, "average_latency_ms": 25}', 'average latency is not latency'),
    ('output count: 2.24 samples', 'ok|{"mode": 0, "output_count": 2.24}', 'a fractional count'),
    ('output count: 6.67e+03 samples', 'ok|{"mode": 0, "output_count": 6670}', 'a count with an exponent'),
    (lines('average latency: inf ms', 'average energy: inf pJ/it'),
     'incomplete|{"mode": 0, "energy_unit": "pJ/it"}', 'no round finished, in the original'),
    (lines('output count: 0 samples', 'average latency: 0 ms'), 'incomplete|{"mode": 0}', 'no round finished, in the fork'),
    (lines('average power: inf mW', 'Core 0 Information', '  - average power: 1 mW'),
     'incomplete|{"cores": [{"core": 0, "average_power_mw": 1}]}', 'a core''s power is not the chip''s'),
    (lines('average power: inf mW', 'Core 0 Information', 'average power: 1 mW'),
     'incomplete|{"cores": [{"core": 0, "average_power_mw": 1}]}', 'a core''s power without its dash is not the chip''s'),
    (lines('latency: 1 ms', 'latency: 2 ms'),
     'ok|{"mode": 1, "latency_ms": 1} / ok|{"mode": 1, "latency_ms": 2}', 'two reports'),
    ('average energy: 5 pJ', 'ok|{"mode": 1, "energy_unit": "pJ", "average_energy_pj": 5}', 'energy of a run'),
    ('average energy: 5 pJ/it', 'ok|{"mode": 0, "energy_unit": "pJ/it", "average_energy_pj": 5}', 'energy of a sample'),
    (lines(:fork, 'Simulation error: too slow'), 'failed|{"error": "too slow", "variant": "fork"}', 'the fork fails'),
    (lines(:original, 'Error: (E549) uncaught exception: bad'),
     'failed|{"error": "bad", "variant": "original"}', 'the original fails'),
    ('latency: - ms', 'incomplete|{}', 'a bad line'),
    (lines(:fork, 'Progress --- <10%>'), 'incomplete|{"variant": "fork"}', 'a run that was killed'),
    (lines(:original, 'core :0 reached time:5 ns', 'core: 0 finish', :report, '  - latency: 0.5 ms'),
     'ok|{"mode": 1, "variant": "original", "latency_ms": 0.5}', 'every core finished'),
    (lines(:original, 'core :0 reached time:5 ns', :report, '  - latency: 0.5 ms'),
     'incomplete|{"mode": 1, "variant": "original"}', 'time ran out before a core finished'),
    (lines(:original, :report, '  - latency: 0.5 ms', 'Core 2 Information', '  - finish time: 0 ms'),
     'incomplete|{"mode": 1, "cores": [{"core": 2, "finish_time_ms": 0}], "variant": "original"}',
     'time ran out before a core started'),
    (lines('Loading Inst and Config', 'Load finish', 'Reading Inst From Json', :report, '  - latency: 1.2e+02 ms'),
     'ok|{"mode": 1, "variant": "original", "latency_ms": 120}', 'the layout of 2023'),
    (lines('Chip Simulation Result:', '  - throughput: 4 samples/s', 'Chip Simulation Result:', '  - latency: 2 ms'),
     'ok|{"mode": 0, "throughput": 4} / ok|{"mode": 1, "latency_ms": 2}', 'excerpts of both modes'),
    (repeat(E'request served\nlatency: 12 ms\n', 500), '', 'another program''s log'),
    (E'latency: 12 ms\n' || repeat('x', 100000), '', 'another program''s log gives nothing, even if its first block is short')
) AS t (log, expected, name);
