/* Makes the functions that return a log's rows stream in FROM. */
#ifndef BENCHLOG_STREAM_H
#define BENCHLOG_STREAM_H

extern void InstallStreamingScan(void);

#endif
