/* The virtual terminal behind the picture. Locked, it is in front, draws nothing and takes no
 * keys, so the login prompts on the others get none either. */
#pragma once

#include <event2/event.h>
#include <stdbool.h>

struct console;

/* The terminal on standard input, which becomes this session's. NULL if that is no virtual
 * terminal. One that a dead daemon left locked stays so. */
struct console *console_claim(void);

/* Unlocks it. */
void console_destroy(struct console *console);

/* Accepts NULL, and costs nothing if it is so already. */
void console_set_locked(struct console *console, bool locked);

/* Calls `pressed` when Esc is pressed on the locked console. Other keys still go nowhere. Both
 * accept NULL. */
void console_watch_escape(struct console *console, struct event_base *loop,
                          void (*pressed)(void *data), void *data);
void console_unwatch_escape(struct console *console);
