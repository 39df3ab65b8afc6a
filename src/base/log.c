#include "base/log.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

void log_line(int priority, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *line = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	/* A newline in a client's text would forge a second entry, priority and all. */
	text_make_printable(line);
	if (g_log_writer_is_journald(STDERR_FILENO))
		fprintf(stderr, "<%d>%s\n", priority, line);
	else
		fprintf(stderr, "%s\n", line);
}
