/* Logs each message as one line on standard error, with a syslog priority if that is journald. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <syslog.h>

void log_line(int priority, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns true the first time that it is given a subject, for messages that must not repeat. It
 * forgets all subjects after a few thousand. It is safe on any thread. */
bool log_is_new(const char *subject_format, ...) G_GNUC_PRINTF(1, 2);

#define log_error(...) log_line(LOG_ERR, __VA_ARGS__)
#define log_warning(...) log_line(LOG_WARNING, __VA_ARGS__)
#define log_info(...) log_line(LOG_INFO, __VA_ARGS__)
