# shellcheck shell=bash
# What the store holds, for a person to read.

MOST_ROWS=60

# section TITLE QUERY: prints the query's first rows, or nothing if it has none.
section() {
	local rows
	rows=$(psql -XAt -c "SELECT count(*) FROM ($2) AS section")
	((rows > 0)) || return 0
	printf '\n%s\n\n' "$1"
	psql -X -P pager=off -P footer=off -c "$2 LIMIT $MOST_ROWS" | sed '$d'
	((rows <= MOST_ROWS)) || echo " ... and $((rows - MOST_ROWS)) more"
}

print_summary() {
	section 'GPUs, ranked on equal work without warm-up (gpu_perf_leaderboard)' "
		SELECT benchmark, precision, params ->> 'train' AS train, rank, gpu,
			round(images_per_second) AS \"images/s\", runs, round(100 * spread) AS \"spread %\"
		FROM gpu_perf_leaderboard"

	section 'Latest scores, where the first run has 1000 (benchlog_scores)' "
		SELECT DISTINCT ON (suite, testbed, branch)
			suite, testbed, branch, time::date AS date, round(score) AS score, benchmarks, missing
		FROM benchlog_scores WHERE run_id <> baseline_run_id
		ORDER BY suite, testbed, branch, time DESC"

	section 'Latest TorchBench scores (torchbench_scores)' "
		SELECT DISTINCT ON (testbed, branch, name)
			testbed, branch, build_date, name, round(normalized_score) AS score, tests, tests_missing
		FROM torchbench_scores WHERE tests > 0 AND name <> 'jit-speedup'
		ORDER BY testbed, branch, name, time DESC"

	section 'Latest MaxText throughput (maxtext_throughput)' "
		SELECT DISTINCT ON (workload, model, series_id)
			workload, model, testbed, metric, params ->> 'prefill_length' AS length,
			benchlog_pretty(value, unit) AS value
		FROM maxtext_throughput
		ORDER BY workload, model, series_id, time DESC"

	section 'pimsim: latency against energy (pimsim_tradeoffs)' "
		SELECT program, config_file, mode, benchlog_pretty(latency, 's') AS latency,
			benchlog_pretty(energy, 'J') AS energy, is_efficient
		FROM pimsim_tradeoffs"

	section 'The best NVMe settings (aio_best_settings)' "
		SELECT testbed, round(read_speed::numeric, 2) AS \"read GiB/s\",
			round(write_speed::numeric, 2) AS \"write GiB/s\", num_processes AS processes,
			num_threads AS threads, queue_depth, block_size, single_submit, overlap_events
		FROM aio_best_settings"

	section 'Hosts, links and GPUs that are worse than their peers (benchlog_outliers)' "
		SELECT kind, host, peer, device, round(ratio::numeric, 2) AS ratio, failures, tests, benchmark
		FROM benchlog_outliers()"

	section 'Serving: the most tokens/s per GPU with p99 TTFT under 2 s (serving_tradeoffs)' "
		SELECT DISTINCT ON (model, testbed, input_len, output_len)
			model, testbed, input_len, output_len, gpus, concurrency, request_rate, round(tokens_per_second) AS \"tokens/s\",
			round(tokens_per_second_per_gpu) AS \"per GPU\", benchlog_pretty(p99_ttft, 's') AS \"p99 TTFT\"
		FROM serving_tradeoffs WHERE p99_ttft < 2
		ORDER BY model, testbed, input_len, output_len, tokens_per_second_per_gpu DESC NULLS LAST, tokens_per_second DESC"

	# The sections above sum up a fleet or a sweep, whose rows would fill this one.
	section 'Latest results of other tools (benchlog_latest)' "
		SELECT format, left(benchmark, 32) AS benchmark, left(params::text, 48) AS params, metric,
			benchlog_pretty(value, unit) AS value
		FROM benchlog_latest JOIN benchlog_formats USING (format) WHERE NOT has_own_rows
			AND suite NOT IN (SELECT suite FROM benchlog_run JOIN benchlog_part USING (run_id) WHERE context ? 'hosts'
				GROUP BY 1 HAVING count(DISTINCT context -> 'hosts') > 4)
			AND suite NOT IN (SELECT suite FROM serving_tradeoffs WHERE p99_ttft < 2 GROUP BY 1 HAVING count(*) > 4)
		ORDER BY format, series_id"

	section 'What got slower (benchlog_regressions)' "
		SELECT time::date AS since, testbed, benchmark, metric, count(*) AS series,
			round(100 * avg(size)) AS \"change %\", min(also_changed::text) AS also_changed
		FROM benchlog_regressions
		GROUP BY group_id, 1, 2, 3, 4 ORDER BY 1 DESC, 2, 3, 4"

	section 'What stopped reporting (benchlog_stopped)' "
		SELECT suite, testbed, last_seen::date, count(*) AS series
		FROM benchlog_stopped GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"

	section 'What failed to load or to run (benchlog_problems)' "
		SELECT status, substring(source_file FROM '(?:[^/]*/)?[^/]*\$') AS file, left(problem, 100) AS problem
		FROM benchlog_problems ORDER BY time DESC, source_file"
	echo
}
