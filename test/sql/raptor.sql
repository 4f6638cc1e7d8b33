-- raptor_latency_artifact.
SELECT set_config('test.dir', :'dir', false) AS unused \gset

CREATE FUNCTION program(core text, file text DEFAULT 'core_0.json', config text DEFAULT '{"core_cnt": 1}')
RETURNS text LANGUAGE sql AS $$
    SELECT dir FROM concat(current_setting('test.dir'), '/', md5(core || file || config)) AS dir
    WHERE write_file(dir || '/config.json', config) || write_file(dir || '/' || file, core) IS NOT NULL
$$;

SELECT is((SELECT content FROM raptor_latency_artifact(program(translate(before, '''', '"'))) OFFSET 1),
          translate(after, '''', '"') || E'\n', name)
FROM (VALUES
    ('[ ]', '[]', 'no instructions'),
    ($$[{'op': 'setbw', 'obiw': 32, 'ibiw': 32}]$$, $$[{'op':'setbw','obiw':8,'ibiw':8}]$$, 'widths, in their order'),
    ($$[{'op':'sldi','imm':-8},{'op':'st','size':64,'offset':{'offset_value':12}},{'op':'lmv','len':16}]$$,
     $$[{'op':'sldi','imm':-2},{'op':'st','size':16,'offset':{'offset_value':3}},{'op':'lmv','len':4}]$$, 'bytes'),
    ($$[{'op':'vvadd','len':16},{'op':'mvmul','mbiw':32}]$$,
     $$[{'op':'vvadd','len':16},{'op':'mvmul','mbiw':32}]$$, 'elements stay'),
    ($$[{'op':'sld','offset_value':8}]$$, $$[{'op':'sld','offset_value':2}]$$, 'the offset of sld'),
    ($$[{'op':'saddi','imm':16}]$$, $$[{'op':'saddi','imm':4}]$$, 'a step of an address'),
    ($$[{'op':'sldi','imm':1}]$$, $$[{'op':'sldi','imm':1}]$$, 'a constant that is no address'),
    ($$[{'op':'ld','rd':0,'offset':{}}]$$, $$[{'op':'ld','rd':0,'offset':{}}]$$, 'absent fields are 0')
) AS t (before, after, name);

SELECT program('[]', 'core_10.json', '{"core_cnt": 2, "inputs_addresses": [0, 40], "outputs_addresses": [8]}')
    AS folder \gset
SELECT write_file(:'folder' || '/core_2.json', '[]'::text) AS unused \gset
SELECT is(shown($$SELECT file_name, rtrim(content, E'\n') FROM raptor_latency_artifact($1)$$, :'folder'),
    'config.json|{"core_cnt":2,"inputs_addresses":[0,10],"outputs_addresses":[2]} / core_2.json|[] / core_10.json|[]',
    'the configuration, then the cores by number');

SELECT throws_like(format('SELECT raptor_latency_artifact(%L)', program(core, file)), message, name)
FROM (VALUES
    ('PIMB', 'core_0.pim', '%core_0.pim%must be named%', 'a binary program'),
    ('[]', 'core_bad.json', '%core_bad.json%must be named%', 'a stray name'),
    ('[]', 'notes.txt', '%is not a program''s folder', 'no cores'),
    ('[{"op":"setbw","ibiw":8,"obiw":8},{"op":"ld","size":128}]', 'core_0.json', '%are 8 and not 32 bits wide', 'already 8-bit'),
    ('[{"op":"ld","size":6}]', 'core_0.json', '%"size" is not a multiple of 4 bytes', 'half an element'),
    ('[{"op":"sldi","rd":1,"imm":1},{"op":"ld","rs1":1}]', 'core_0.json', '%address in "rs1"%', 'an odd address'),
    ('[{"op":"sldi","rd":1,"imm":1},{"op":"sld","rs1":1}]', 'core_0.json', '%address in "rs1"%', 'the same for sld'),
    ('[{"op":"nop"},', 'core_0.json', '%cut off%', 'a file that is cut off')
) AS t (core, file, message, name);
