#include "daemon/systemd_service.h"

#include <string.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>
#include <systemd/sd-login.h>

#include "base/text.h"
#include "output/timer.h"

void service_notify(const char *state)
{
	sd_notify(0, state);
}

static struct {
	char *situation, *fault;
} status;

static void update_status(char **part, const char *text)
{
	g_free(*part);
	*part = g_strdup(text);

	g_autofree char *line = g_strdup(status.fault ?: status.situation ?: "");
	text_make_printable(line);
	sd_notifyf(0, "STATUS=%s", line);
}

void service_describe(const char *situation)
{
	update_status(&status.situation, situation);
}

void service_set_fault(const char *fault)
{
	update_status(&status.fault, fault);
}

static void on_watchdog(evutil_socket_t fd, short events, void *data)
{
	sd_notify(0, "WATCHDOG=1");
}

struct event *service_feed_watchdog(struct event_base *loop)
{
	uint64_t microseconds = 0;
	if (sd_watchdog_enabled(0, &microseconds) <= 0)
		return NULL;

	/* Feeding it often leaves most of the interval for one slow turn of the loop. */
	struct event *timer = event_new(loop, -1, EV_PERSIST, on_watchdog, NULL);
	timer_start(timer, (nanoseconds)microseconds * 1000 / 8);
	return timer;
}

int service_socket(void)
{
	const int count = sd_listen_fds(0);
	for (int fd = SD_LISTEN_FDS_START; fd < SD_LISTEN_FDS_START + count; fd++)
		if (sd_is_socket(fd, AF_UNIX, SOCK_STREAM, 1) > 0)
			return fd;
	return -1;
}

bool service_desktop_runs(void)
{
	g_auto(GStrv) sessions = NULL;
	const int count = sd_get_sessions(&sessions);

	for (int i = 0; i < count; i++) {
		g_autofree char *type = NULL;
		if (sd_session_get_type(sessions[i], &type) >= 0 &&
		    sd_session_is_remote(sessions[i]) <= 0 &&
		    (g_str_equal(type, "wayland") || g_str_equal(type, "x11")))
			return true;
	}
	return false;
}

bool service_is_supervised(void)
{
	return g_getenv("NOTIFY_SOCKET");
}

void service_store(const char *name, int fd)
{
	g_autofree char *state =
		g_strconcat(fd < 0 ? "FDSTOREREMOVE" : "FDSTORE", "=1\nFDNAME=", name, NULL);
	sd_pid_notify_with_fds(0, 0, state, &fd, fd >= 0);
}

int service_inherit(const char *name)
{
	g_auto(GStrv) names = NULL;
	const int count = sd_listen_fds_with_names(0, &names);

	for (int i = 0; i < count; i++)
		if (!strcmp(names[i], name))
			return SD_LISTEN_FDS_START + i;
	return -1;
}
