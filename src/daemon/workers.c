#include "daemon/workers.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/limit.h"

struct work {
	work_step *run, *done;
	void *data;
};

struct workers {
	GThreadPool *pool;
	GAsyncQueue *finished;
	int wake_fd;
	struct event *woken;
};

static void run_work(void *item, void *data)
{
	struct work *work = item;
	const struct workers *workers = data;

	if (work->run)
		work->run(work->data);
	g_async_queue_push(workers->finished, work);
	eventfd_write(workers->wake_fd, 1);
}

static void on_woken(evutil_socket_t fd, short events, void *data)
{
	const struct workers *workers = data;
	eventfd_t count = 0;

	eventfd_read(fd, &count);
	for (; count > 0; count--) {
		g_autofree struct work *work = g_async_queue_pop(workers->finished);
		work->done(work->data);
	}
}

struct workers *workers_create(struct event_base *loop, struct error *error)
{
	const int wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (wake_fd < 0)
		return fail_null(error, ERROR_SYSTEM, "cannot create an eventfd: %s", g_strerror(errno));

	struct workers *workers = g_new(struct workers, 1);
	*workers = (struct workers){
		.pool = g_thread_pool_new(run_work, workers, LIMIT_CLIENTS, false, NULL),
		.finished = g_async_queue_new_full(g_free),
		.wake_fd = wake_fd,
		.woken = event_new(loop, wake_fd, EV_READ | EV_PERSIST, on_woken, workers),
	};
	event_add(workers->woken, NULL);
	return workers;
}

void workers_destroy(struct workers *workers)
{
	if (!workers)
		return;
	g_thread_pool_free(workers->pool, false, true);
	g_async_queue_unref(workers->finished);
	event_free(workers->woken);
	close(workers->wake_fd);
	g_free(workers);
}

void workers_submit(struct workers *workers, work_step *run, work_step *done, void *data)
{
	struct work *work = g_new(struct work, 1);
	*work = (struct work){run, done, data};
	g_thread_pool_push(workers->pool, work, NULL);
}
