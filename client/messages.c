/* All that goes to standard error: a line for each problem, and a progress bar below them. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "command.h"
#include "messages.h"
#include "text.h"

#define BAR "####################"
#define BAR_WIDTH ((int) sizeof(BAR) - 1)
#define REDRAWS_PER_SECOND 10

static int progress_width; /* of what is on the screen */

void
HideProgress(void)
{
	if (progress_width > 0)
		fprintf(stderr, "\r%*s\r", progress_width, "");
	progress_width = 0;
}

static bool
TimeToRedraw(void)
{
	static long long drawn_at;
	long long previous = drawn_at;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	drawn_at = (now.tv_sec * 1000LL + now.tv_nsec / 1000000) * REDRAWS_PER_SECOND / 1000;
	return drawn_at != previous;
}

/* Draws only on a terminal, and never so wide that the line wraps. */
void
ShowProgress(double fraction, const char *format, ...)
{
	struct winsize window;
	Buffer line = {0};
	va_list arguments;

	if (!TimeToRedraw() || ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0)
		return;

	AppendFormat(&line, "%3d%% [%-*.*s] ", (int) (fraction * 100), BAR_WIDTH,
				 (int) (fraction * BAR_WIDTH), BAR);
	va_start(arguments, format);
	AppendFormatList(&line, format, arguments);
	va_end(arguments);

	if (progress_width < (int) line.len)
		progress_width = (int) line.len;
	if (window.ws_col > 0 && progress_width >= window.ws_col)
		progress_width = window.ws_col - 1;
	fprintf(stderr, "\r%-*.*s", progress_width, progress_width, line.data);
	free(line.data);
}

static void
SayList(const char *level, const char *format, va_list arguments)
{
	Buffer text = {0};
	Buffer line = {0};

	AppendFormatList(&text, format, arguments);
	AppendPrintable(&line, text.data);
	HideProgress();
	fflush(stdout);
	fprintf(stderr, "benchlog: %s: %s\n", level, line.data);
	free(text.data);
	free(line.data);
}

void
Say(const char *level, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	SayList(level, format, arguments);
	va_end(arguments);
}

void
Fatal(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	SayList("error", format, arguments);
	va_end(arguments);
	exit(EXIT_TROUBLE);
}
