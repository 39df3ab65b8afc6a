/* Locks the virtual terminal (VT) behind the picture. A locked VT is the active one, draws nothing
 * and ignores keys, so the login prompts on the other VTs get no keys either. */
#pragma once

#include <event2/event.h>
#include <stdbool.h>

struct console;

/* Makes standard input this process's controlling terminal. Returns NULL if it is not a VT. A VT
 * that a dead daemon left locked stays locked. */
struct console *console_claim(void);

/* Unlocks the console and frees it. */
void console_destroy(struct console *console);

/* Does nothing if `console` is NULL or is already in that state. */
void console_set_locked(struct console *console, bool locked);

/* Calls `pressed` when Esc is pressed on the locked console. Other keys are still ignored. Both
 * functions accept a NULL console. */
void console_watch_escape(struct console *console, struct event_base *loop,
                          void (*pressed)(void *data), void *data);
void console_unwatch_escape(struct console *console);
