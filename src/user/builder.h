/* What the files that build a user's format share. */
#ifndef BENCHLOG_USER_BUILDER_H
#define BENCHLOG_USER_BUILDER_H

#include "user/format.h"
#include "input/server_text.h"

typedef struct Builder
{
	UserFormat *own;
	List *context; /* the names of groups, as are the labels */
	List *labels;
	Column *columns;
	Rule *rules;
} Builder;

/* metrics.c */
extern void ReadMetrics(UserFormat *own, Datum jsonb);
extern MetricSettings *NewMetricSettings(Slice key, const Json *object);

/* fields.c */
extern Field *FieldNamed(Builder *builder, const char *name);
extern void CheckGroupsExist(const Builder *builder);
extern void LinkFigures(const UserFormat *own);

/* rules.c */
extern void ReadPattern(Builder *builder, UserRule *rule, const char *written, bool is_failure);
extern void MakeRules(Builder *builder, int count);
extern void ChooseSignatures(UserFormat *own, const char *signature);

static inline void
Refuse(const char *hint, const char *message)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s", ServerString(message)),
					hint ? errhint("%s", hint) : 0));
}

static inline void
CheckLimit(int count, int limit, const char *things)
{
	if (count > limit)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("a format has more than the limit of %d %s", limit, things)));
}

#endif
