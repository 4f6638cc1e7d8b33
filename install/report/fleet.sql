-- What a suite's report says of its hosts

-- The search for outliers reads a suite's whole history, so a suite that has no peers to compare is spared it.
CREATE FUNCTION benchlog_internal.names_peers(settings jsonb[]) RETURNS boolean LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT EXISTS (
        SELECT FROM unnest(settings) AS setting, jsonb_each_text(setting)
        WHERE key ~* 'host|node(?!s$)|machine|^(peer|client|server|src|dst|source|dest|target|local|remote|sender|receiver)$'
            OR (key ~ '^(gpu|device)(_id|_index)?$|rank$|^(nic|hca|row|column)$' AND value ~ '(^|[:_])[0-9]+$')
        GROUP BY key HAVING min(value) < max(value));
END;
COMMENT ON FUNCTION benchlog_internal.names_peers IS 'whether these labels, contexts and parameters may name several hosts, GPUs or ranks';

CREATE FUNCTION benchlog_internal.report_fleet(labels jsonb) RETURNS jsonb LANGUAGE sql STABLE
RETURN jsonb_build_object(
    'outliers', ARRAY(SELECT to_jsonb(outlier) - '{params,time}'::text[] FROM benchlog_outliers(labels) AS outlier),
    'heat_map', (
        SELECT benchlog_heat_map(jsonb_agg(jsonb_build_object('host', host, 'peer', peer, 'value', round(100 * ratio::numeric, 1))),
                                 title => 'Speed, where the usual pair has 100%', unit => '%')
        FROM benchlog_host_pairs(labels) HAVING count(DISTINCT host) > 2));
COMMENT ON FUNCTION benchlog_internal.report_fleet IS 'the outliers, and a chart of the tests between pairs of hosts';
