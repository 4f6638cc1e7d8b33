/* Looks into a report of fio: its jobs, their options, and whether their run is over. */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "formats/fio_report.h"
#include "parse/fields.h"
#include "parse/json_figures.h"

/* The value of "eta" in a run's first seconds, whether the run is over or not. */
#define UNKNOWN_ETA PG_INT32_MAX

/* With any of these, a job may end well before its time or its size. */
static const char *const *const other_endings =
	KEYS("exitall", "steadystate", "ss", "io_size", "io_limit", "number_ios", "offset", "filesize",
		 "zonesize", "fill_device", "read_iolog", "latency_target");

const Json *
ReportedJobs(const Json *report)
{
	const Json *jobs = JsonMember(report, "jobs");

	return jobs ? jobs : JsonMember(report, "client_stats");
}

bool
IsSameJob(const Json *a, const Json *b)
{
	for (const char *const *key = KEYS("jobname", "groupid", "job options", "hostname"); *key;
		 key++)
	{
		if (!JsonEqual(JsonMember(a, *key), JsonMember(b, *key)))
			return false;
	}
	return true;
}

/* The total of all clients bears the address of whichever came last. */
bool
IsClientTotal(const Json *job)
{
	return SliceIs(JsonText(JsonMember(job, "jobname")), "All clients");
}

/* With several clients there is a list, each with its client's address. */
const Json *
GlobalOptions(const Json *report, const Json *job)
{
	const Json *options = JsonMember(report, "global options");

	if (!JsonIs(options, JSON_IS_ARRAY))
		return options;
	foreach_json(client, options)
	{
		CHECK_FOR_INTERRUPTS();
		if (JsonEqual(JsonMember(client, "hostname"), JsonMember(job, "hostname")))
			return client;
	}
	return options->first;
}

/* Where clients run one job file, fio lists a job's options for only one of them. */
const Json *
JobOptions(const FioReport *report, const Json *job)
{
	const Json *options = JsonMember(job, "job options");

	if (options || !JsonMember(job, "hostname"))
		return options;
	return JsonMemberNamed(report->options_by_job, JsonText(JsonMember(job, "jobname")));
}

/* Into the current memory context. */
FioReport
CopyReport(const Json *json)
{
	FioReport report = {CopyJson(json), NewJsonObject()};

	foreach_json(job, ReportedJobs(report.json))
		AppendJsonCopy(report.options_by_job, SliceToString(JsonText(JsonMember(job, "jobname"))),
					   JsonMember(job, "job options"));
	return report;
}

/* The value that holds for a job, or NULL. */
const Json *
JobOption(const FioReport *report, const Json *job, const char *name)
{
	const Json *own = JsonMember(JobOptions(report, job), name);

	return own ? own : JsonMember(GlobalOptions(report->json, job), name);
}

double
PrintedAt(const Json *report)
{
	return JsonFloatOr(JsonMember(report, "timestamp_ms"),
					   JsonFloatOr(JsonMember(report, "timestamp"), 0) * 1000);
}

/* The least time for which fio has been at work, in ms. It rounds "elapsed" up. */
static double
TimeAtWork(const Json *report)
{
	double longest = 0;

	foreach_json(job, ReportedJobs(report))
	{
		double elapsed = (JsonFloatOr(JsonMember(job, "elapsed"), 0) - 1) * 1000;

		longest = Max(longest, elapsed);
		foreach_json(direction, job)
		{
			double runtime = JsonFloatOr(JsonMember(direction, "runtime"), 0);

			if (!SliceIs(direction->key, "job options"))
				longest = Max(longest, runtime);
		}
	}
	return longest;
}

/* Whether the same job was already at work when the earlier report was printed, and went on. */
bool
ContinuesReport(const Json *report, const Json *earlier)
{
	double gap = PrintedAt(report) - PrintedAt(earlier);
	double at_work = TimeAtWork(report);

	return PrintedAt(earlier) > 0 && gap >= 0 && gap < at_work && at_work > TimeAtWork(earlier) &&
		   IsSameJob(JsonFirst(ReportedJobs(report)), JsonFirst(ReportedJobs(earlier))) &&
		   JsonEqual(JsonMember(report, "global options"), JsonMember(earlier, "global options"));
}

/* As in "90", "2500ms" and "5m". Infinite if there is none, and 0 if it is of another form. */
static double
Milliseconds(const Json *option)
{
	static Regex *regex;
	Groups groups;
	double count;
	Slice unit;

	if (!MatchConstant(&regex, "\\A([1-9]\\d*)(ms|msec|s|sec|m|h|)\\z", JsonText(option),
					   &groups) ||
		!ParseFloat(GroupText(&groups, 1), &count))
		return option ? 0 : INFINITY;
	unit = GroupText(&groups, 2);
	if (SliceStartsWith(unit, "ms"))
		return count;
	return count * 1000 * (SliceIs(unit, "m") ? 60 : SliceIs(unit, "h") ? 3600 : 1);
}

/* The least that a size such as "4g" can mean. 0 for a percentage or an expression. */
static double
LeastBytes(const Json *option)
{
	static const char prefixes[] = "kmgt";
	static Regex *regex;
	Groups groups;
	double count;
	Slice prefix;

	if (!MatchConstant(&regex, "(?i)\\A(\\d+)([kmgt])?i?b?\\z", JsonText(option), &groups) ||
		!ParseFloat(GroupText(&groups, 1), &count))
		return 0;
	prefix = GroupText(&groups, 2);
	if (prefix.data == NULL)
		return count;
	return count *
		   pow(1000, (double) (strchr(prefixes, pg_ascii_tolower(prefix.data[0])) - prefixes + 1));
}

/* A job ends at its runtime or, unless it is time_based, at its size, give or take a little. */
static bool
HasWorkLeft(const FioReport *report, const Json *job)
{
	const Json *time_based = JobOption(report, job, "time_based");
	double runtime = Milliseconds(JobOption(report, job, "runtime"));
	double ran = JsonFloatOr(JsonMember(job, "job_runtime"), 0);
	double moved = 0;

	for (const char *const *name = other_endings; *name; name++)
	{
		if (JobOption(report, job, *name))
			return false;
	}
	foreach_json(direction, job)
	{
		if (SliceIs(direction->key, "job options"))
			continue;
		ran = Max(ran, JsonFloatOr(JsonMember(direction, "runtime"), 0));

		/* The bytes of fio 2 are kilobytes. */
		moved += 1024 * JsonFloatOr(JsonMember(direction, "io_kbytes"),
									JsonFloatOr(JsonMember(direction, "io_bytes"), 0));
	}
	if (ran >= 0.98 * runtime || IsClientTotal(job))
		return false;
	if (time_based && !SliceIs(time_based->text, "0") && isfinite(runtime))
		return true;

	/* "read:64k" skips that much after each block. */
	return !SliceHas(JsonText(JobOption(report, job, "rw")), ":") &&
		   moved < 0.9 * LeastBytes(JobOption(report, job, "size"));
}

/*
 * No field marks a report as interim, but it expects more time. In a run's first seconds and in its
 * last one that tells nothing, and the jobs' progress does.
 */
bool
IsInterim(const FioReport *report, bool continues_another)
{
	foreach_json(job, ReportedJobs(report->json))
	{
		double eta = JsonFloatOr(JsonMember(job, "eta"), 0);

		if ((eta > 0 && eta < UNKNOWN_ETA) ||
			((eta > 0 || continues_another) && HasWorkLeft(report, job)))
			return true;
	}
	return false;
}
