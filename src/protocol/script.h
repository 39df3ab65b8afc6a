/* Reads and writes scripts and recordings, which are JSON lines of timestamped requests. */
#pragma once

#include "base/nanoseconds.h"
#include "protocol/wire.h"

enum script_step { SCRIPT_REQUEST, SCRIPT_END, SCRIPT_CUT_OFF, SCRIPT_FAILED };

struct script;

/* The path "-" means standard input. Returns NULL on failure. */
struct script *script_open(const char *path, struct error *error);

/* Takes ownership of the descriptor. `name` is used in error messages. */
struct script *script_adopt(int fd, const char *name);
void script_close(struct script *script);

/* Reads the next request, on which the caller calls message_finish(). A file that ends within a
 * request gives SCRIPT_CUT_OFF, with an error that says where. */
enum script_step script_next(struct script *script, struct message *request, nanoseconds *at,
                             struct error *error);

/* Puts the last request's "FILE:LINE" before the message, and returns false. */
bool script_blame(const struct script *script, struct error *error);

/* Returns the fraction of the file that has been read, or 0 for a pipe. */
double script_progress(const struct script *script);

/* Appends a request's line in script form, with its timestamp first and without its id. The caller
 * writes any payload next. */
void script_append_line(GByteArray *out, const struct message *request, nanoseconds at);
