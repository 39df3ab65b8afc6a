#include "subprocess/run_importer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/limit.h"
#include "base/log.h"
#include "base/text.h"
#include "subprocess/importer_channel.h"

const char *const importer_task_arguments[] = {"--import", "--picture", "--normal-map",
                                               "--environment", "--gather"};

struct child {
	pid_t pid;
	struct channel channel;
	int stdin_fd;  /* It is kept open, so that writing to a dead child raises no SIGPIPE. */
	int stderr_fd; /* A memfd that collects the child's standard error. */

	struct resolver *resolver;
	GPtrArray *warnings;
	bool is_picture;
	struct packet result; /* The child's final packet. Its text is NULL until it arrives. */
};

static struct {
	GMutex lock;
	GCond changed;
	GSList *children;
	bool abandoned;
} running;

char *importer_path(void)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *folder = g_path_get_dirname(self ?: "/");
	return g_strdup(g_getenv("RINGSIDE_IMPORTER"))
	           ?: g_build_filename(folder, "ringside-import", NULL);
}

/* Starts the child and returns an errno. g_spawn() may fork, which would stall the frame while the
 * address space is copied. */
static int spawn(struct child *child, char *const *arguments, int stdout_fd)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, child->stdin_fd, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, stdout_fd, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, child->stderr_fd, STDERR_FILENO);
	posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

	/* The child has its own process group, so its parent's Ctrl-C or hang-up does not reach it. */
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

	const int cause =
		posix_spawn(&child->pid, arguments[0], &actions, &attributes, arguments, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return cause;
}

/* A pipe that the kernel will not enlarge is only slower. */
static bool open_pipe(int ends[2])
{
	if (pipe2(ends, O_CLOEXEC) < 0)
		return false;
	fcntl(ends[0], F_SETPIPE_SZ, CHANNEL_PIPE_BYTES);
	return true;
}

static bool start(struct child *child, const char *task, struct error *error)
{
	g_autofree char *program = importer_path();
	int down[2] = {-1, -1}, up[2] = {-1, -1};

	child->stderr_fd = memfd_create("importer", MFD_CLOEXEC);
	const bool piped = child->stderr_fd >= 0 && open_pipe(down) && open_pipe(up) &&
	                   fcntl(down[1], F_SETFL, O_NONBLOCK) == 0;
	child->stdin_fd = down[0];
	child->channel = (struct channel){up[0], down[1], 2 * 1000 * LIMIT_IMPORT_SECONDS};

	const int cause = piped ? spawn(child, (char *[]){program, (char *)task, NULL}, up[1]) : errno;
	close(up[1]);
	return !cause || fail(error, ERROR_SYSTEM, "cannot run %s: %s", program, g_strerror(cause));
}

static int count_same_kind(const struct child *child)
{
	int count = 0;
	for (const GSList *link = running.children; link; link = link->next)
		count += ((const struct child *)link->data)->is_picture == child->is_picture;
	return count;
}

/* Only a few importers run at once, which bounds their memory and leaves cores for rendering. A
 * picture is quick, and does not wait behind models. */
static bool start_in_slot(struct child *child, const char *task, struct error *error)
{
	const int most = child->is_picture ? 1 : LIMIT_IMPORTS;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&running.lock);

	while (!running.abandoned && count_same_kind(child) >= most)
		g_cond_wait(&running.changed, &running.lock);
	running.children = g_slist_prepend(running.children, child);

	/* The lock is still held, so importer_abandon_all() either sees the process or prevents it. */
	return running.abandoned ? fail(error, ERROR_SYSTEM, "the program is stopping")
	                         : start(child, task, error);
}

static void release_slot(struct child *child)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&running.lock);
	running.children = g_slist_remove(running.children, child);
	g_cond_broadcast(&running.changed);
}

void importer_abandon_all(void)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&running.lock);

	running.abandoned = true;
	for (const GSList *link = running.children; link; link = link->next) {
		const struct child *child = link->data;
		if (child->pid > 0)
			kill(child->pid, SIGKILL);
	}
	g_cond_broadcast(&running.changed);
}

static bool send_file(struct child *child, const struct bundled_file *file)
{
	return channel_send(&child->channel,
	                    &(struct packet){PACKET_FILE, .text = file->name, .bytes = file->bytes});
}

static bool answer_open(struct child *child, const struct packet *packet)
{
	const char *referrer = g_bytes_get_data(packet->bytes, NULL);
	struct error error;

	if (child->resolver->lookups.count >= LIMIT_REFERRED_FILES ||
	    g_bytes_get_size(packet->bytes) > PATH_MAX)
		return false;
	const struct bundled_file *file =
		resolver_open(child->resolver, referrer, packet->text, &error);
	return file ? send_file(child, file)
	            : channel_send(&child->channel,
	                           &(struct packet){PACKET_MISSING, error.code, error.message});
}

static bool answer(struct child *child, struct packet *packet)
{
	if (packet->kind == PACKET_OPEN)
		return answer_open(child, packet);
	if (packet->kind == PACKET_WARNING && child->warnings->len < LIMIT_IMPORT_WARNINGS)
		g_ptr_array_add(child->warnings, g_steal_pointer(&packet->text));
	if (packet->kind == PACKET_FAILURE || packet->kind == PACKET_RESULT) {
		packet_finish(&child->result);
		child->result = *packet;
		*packet = (struct packet){0};
	}
	return true;
}

/* Sends the file, and answers the child's packets until it closes its pipe by exiting. */
static void serve_child(struct child *child, const struct memory_limits *limits)
{
	g_autoptr(GBytes) bytes = g_bytes_new_static(limits, sizeof(*limits));
	struct packet packet;

	/* A child that did not read the whole file may still have sent a packet. */
	bool ok = (channel_send(&child->channel, &(struct packet){PACKET_LIMITS, .bytes = bytes}) &&
	           send_file(child, resolver_model(child->resolver))) ||
	          !child->channel.timed_out;
	while (ok && channel_receive(&child->channel, &packet)) {
		ok = answer(child, &packet);
		packet_finish(&packet);
	}
}

/* Logs a dead child's standard error, or returns true if that shows it ran out of memory. */
static bool relay_stderr(const struct child *child)
{
	char text[4096] = "";
	if (pread(child->stderr_fd, text, sizeof(text) - 1, 0) < 0)
		return false;
	if (strstr(text, "failed to allocate") || strstr(text, "bad_alloc"))
		return true;

	char *cursor = text;
	for (const char *line; (line = text_next_line(&cursor));)
		if (*line)
			log_warning("ringside-import: %s", line);
	return false;
}

static bool check_outcome(const struct child *child, int status, struct error *error)
{
	const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

	if (child->result.text && !status)
		return child->result.kind == PACKET_RESULT ||
		       fail(error, child->result.code ?: ERROR_BAD_FILE, "%s", child->result.text);
	if (child->channel.was_garbled)
		return fail(error, ERROR_BAD_FILE, "the importer's answer makes no sense");
	if (signal == SIGXCPU || child->channel.timed_out)
		return fail(error, ERROR_LIMIT, "importing it is past the limit of %d seconds",
		            LIMIT_IMPORT_SECONDS);
	if (relay_stderr(child))
		return fail(error, ERROR_LIMIT, "importing it is past the limit of %d MiB of memory",
		            LIMIT_IMPORT_MEMORY / MIB);
	if (signal == SIGKILL || signal == SIGTERM)
		return fail(error, ERROR_SYSTEM, "the importer was killed, perhaps for lack of memory");
	return fail(error, ERROR_BAD_FILE, "the importer failed on it (%s), so it is probably damaged",
	            signal ? g_strsignal(signal) : "no result");
}

GBytes *importer_run(enum importer_task task, struct resolver *resolver,
                     const struct memory_limits *limits, GPtrArray *warnings, struct error *error)
{
	struct child child = {
		0, {-1, -1}, -1, -1, resolver, warnings, task == TASK_PICTURE || task == TASK_NORMAL_MAP};
	int status = 0;

	const bool started = start_in_slot(&child, importer_task_arguments[task], error);
	if (started)
		serve_child(&child, limits);
	release_slot(&child);
	if (started) {
		/* A child that has closed its pipe is already exiting, and keeps its own status. */
		kill(child.pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(child.pid, &status, 0));
	}

	GBytes *serialized =
		started && check_outcome(&child, status, error) ? g_bytes_ref(child.result.bytes) : NULL;
	packet_finish(&child.result);
	close(child.channel.in);
	close(child.channel.out);
	close(child.stdin_fd);
	close(child.stderr_fd);
	return serialized;
}

bool importer_gather(struct resolver *resolver, GPtrArray *warnings, struct error *error)
{
	if (resolver_has_bvh(resolver))
		return true;
	g_autoptr(GBytes) nothing =
		importer_run(TASK_GATHER, resolver, &(struct memory_limits){0}, warnings, error);
	return nothing;
}
