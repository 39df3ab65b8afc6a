#include "base/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

#define INTERVAL (200 * G_TIME_SPAN_MILLISECOND)
#define WIPE_LINE "\r\033[K"

void progress_show(struct progress *progress, double done, const char *format, ...)
{
	const int64_t now = g_get_monotonic_time();
	const bool first = progress->next_update == 0;
	if (now < progress->next_update)
		return;
	progress->next_update = now + INTERVAL;
	if (first || !isatty(STDERR_FILENO))
		return;

	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	text_make_printable(text);
	if (done < 0)
		fprintf(stderr, WIPE_LINE "%s", text);
	else
		fprintf(stderr, WIPE_LINE "%3.0f%% %s", 100 * done, text);
	progress->shown = true;
}

void progress_clear(struct progress *progress)
{
	if (progress->shown)
		fputs(WIPE_LINE, stderr);
	progress->shown = false;
}
