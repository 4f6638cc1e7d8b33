-- Statistics that work on any table.

-- The geometric mean

CREATE FUNCTION benchlog_geomean_step(bytea, float8) RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_geomean_step(bytea, float8) IS 'part of benchlog_geomean';

CREATE FUNCTION benchlog_geomean_step(bytea, float8, float8) RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_geomean_step(bytea, float8, float8) IS 'part of benchlog_geomean';

CREATE FUNCTION benchlog_geomean_combine(bytea, bytea) RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_geomean_combine IS 'part of benchlog_geomean';

CREATE FUNCTION benchlog_geomean_final(bytea) RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_geomean_final IS 'part of benchlog_geomean';

CREATE AGGREGATE benchlog_geomean(value float8) (
    STYPE = bytea, INITCOND = '', SFUNC = benchlog_geomean_step,
    COMBINEFUNC = benchlog_geomean_combine, FINALFUNC = benchlog_geomean_final, PARALLEL = SAFE
);
COMMENT ON AGGREGATE benchlog_geomean(float8) IS 'geometric mean';

CREATE AGGREGATE benchlog_geomean(value float8, weight float8) (
    STYPE = bytea, INITCOND = '', SFUNC = benchlog_geomean_step,
    COMBINEFUNC = benchlog_geomean_combine, FINALFUNC = benchlog_geomean_final, PARALLEL = SAFE
);
COMMENT ON AGGREGATE benchlog_geomean(float8, float8) IS 'weighted geometric mean';
