#include "output/kms/console_lock.h"

#include <linux/input-event-codes.h>
#include <linux/kd.h>
#include <linux/major.h>
#include <linux/vt.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <termios.h>
#include <unistd.h>

#include "base/log.h"

enum { TERMINAL = STDIN_FILENO, LOGIN_TERMINAL = 1, SWITCH_MILLISECONDS = 500 };

struct console {
	int number, previous;
	bool locked;

	struct event *keys; /* It is NULL unless Esc is being watched for. */
	void (*escape_pressed)(void *data);
	void *data;
};

/* In either mode the kernel acts on no key, not even on Ctrl-Alt-F1. */
static bool mute_keyboard(const struct console *console)
{
	return ioctl(TERMINAL, KDSKBMODE, console->keys ? K_MEDIUMRAW : K_OFF) == 0;
}

struct console *console_claim(void)
{
	struct stat status;
	int mode = KD_TEXT;

	if (fstat(TERMINAL, &status) < 0 || !S_ISCHR(status.st_mode) ||
	    major(status.st_rdev) != TTY_MAJOR || ioctl(TERMINAL, KDGETMODE, &mode) < 0)
		return NULL;
	/* A process needs no privilege for ioctls on its controlling terminal. */
	if (ioctl(TERMINAL, TIOCSCTTY, 0) < 0) {
		log_warning("cannot take the terminal, so keys still reach the console: %m");
		return NULL;
	}

	struct console *console = g_new(struct console, 1);
	*console = (struct console){
		.number = (int)minor(status.st_rdev),
		.previous = LOGIN_TERMINAL,
		.locked = mode == KD_GRAPHICS,
	};
	if (console->locked)
		mute_keyboard(console);
	return console;
}

static int front_terminal(void)
{
	struct vt_stat state;
	return ioctl(TERMINAL, VT_GETSTATE, &state) == 0 ? state.v_active : LOGIN_TERMINAL;
}

/* The VT is activated in text mode, so that the kernel draws it, empty, over the login prompt in
 * the buffer that shows whenever the card is closed. VT_WAITACTIVE could wait for ever. */
static bool lock(struct console *console)
{
	if (front_terminal() != console->number)
		console->previous = front_terminal();
	if (!mute_keyboard(console) || ioctl(TERMINAL, VT_ACTIVATE, console->number) < 0)
		return false;

	for (int i = 0; i < SWITCH_MILLISECONDS && front_terminal() != console->number; i++)
		g_usleep(1000);
	return ioctl(TERMINAL, KDSETMODE, KD_GRAPHICS) == 0;
}

/* The kernel does not switch away from a terminal in graphics mode. */
static bool unlock(const struct console *console)
{
	return ioctl(TERMINAL, KDSKBMODE, K_UNICODE) == 0 && ioctl(TERMINAL, KDSETMODE, KD_TEXT) == 0 &&
	       ioctl(TERMINAL, VT_ACTIVATE, console->previous) == 0;
}

void console_set_locked(struct console *console, bool locked)
{
	if (!console || console->locked == locked)
		return;
	console->locked = locked;
	if (!(locked ? lock(console) : unlock(console)))
		log_warning("cannot %s the console: %m", locked ? "lock" : "unlock");
}

/* Each byte is a key's code, with the top bit set for its release. */
static void on_keys(evutil_socket_t fd, short events, void *data)
{
	const struct console *console = data;
	char codes[64];
	const ssize_t count = read(fd, codes, sizeof(codes));

	/* A terminal that has been hung up stays readable for ever. */
	if (count <= 0)
		event_del(console->keys);
	else if (console->locked && memchr(codes, KEY_ESC, count))
		console->escape_pressed(console->data);
}

void console_watch_escape(struct console *console, struct event_base *loop,
                          void (*pressed)(void *data), void *data)
{
	struct termios terminal;
	if (!console || tcgetattr(TERMINAL, &terminal) < 0)
		return;

	/* Without raw mode, the keycode of the key 2 would be taken for Ctrl-C. */
	cfmakeraw(&terminal);
	tcsetattr(TERMINAL, TCSAFLUSH, &terminal);
	console->escape_pressed = pressed;
	console->data = data;
	console->keys = event_new(loop, TERMINAL, EV_READ | EV_PERSIST, on_keys, console);
	event_add(console->keys, NULL);
	if (console->locked)
		mute_keyboard(console);
}

void console_unwatch_escape(struct console *console)
{
	if (!console)
		return;
	g_clear_pointer(&console->keys, event_free);
	if (console->locked)
		mute_keyboard(console);
}

void console_destroy(struct console *console)
{
	console_set_locked(console, false);
	g_free(console);
}
