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

bool log_is_new(const char *subject_format, ...)
{
	enum { MOST_SUBJECTS = 4096 };
	static GMutex lock;
	static GHashTable *subjects;
	va_list arguments;

	va_start(arguments, subject_format);
	char *subject = g_strdup_vprintf(subject_format, arguments);
	va_end(arguments);

	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	subjects = subjects ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	if (g_hash_table_size(subjects) == MOST_SUBJECTS)
		g_hash_table_remove_all(subjects);
	return g_hash_table_add(subjects, subject);
}
