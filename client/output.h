#ifndef BENCHLOG_CLIENT_OUTPUT_H
#define BENCHLOG_CLIENT_OUTPUT_H

/* The path - is standard output. An error ends the program. */
extern void WriteOutput(const char *path, const char *text);

#endif
