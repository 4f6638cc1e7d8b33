#ifndef BENCHLOG_CLIENT_CONNECTION_H
#define BENCHLOG_CLIENT_CONNECTION_H

#include <stdbool.h>

#include <libpq-fe.h>

#include "buffer.h"

extern const char connection_help[];

extern bool SetConnectionOption(int option, const char *value);
extern PGconn *Connect(void);
extern void Disconnect(void);
extern char *StorableName(const char *bytes);

/* Query(sql, parameter...). "@." stands for the extension's schema. An error ends the program. */
#define Query(...) \
	QueryList((const char *[]){__VA_ARGS__}, lengthof(((const char *[]){__VA_ARGS__})) - 1)

extern PGresult *QueryList(const char *const *sql_and_parameters, int parameter_count);
extern PGresult *CheckResult(PGresult *result);
extern void SayServerMessage(const char *level, const PGresult *result);

#endif
