/* Makes the functions that return a log's rows stream in FROM. */
#ifndef BENCHLOG_STREAMING_SCAN_H
#define BENCHLOG_STREAMING_SCAN_H

extern void InstallStreamingScan(void);

#endif
