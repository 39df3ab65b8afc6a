#include <string.h>

#include "base/file.h"
#include "ringctl/print.h"
#include "ringctl/tools.h"

void show_reply(struct invocation *invocation, json_object *reply)
{
	const bool refused = !json_flag(reply, "ok");
	invocation->failed |= refused;
	if (invocation->json)
		puts(json_line(reply));
	if (!invocation->json || refused)
		print_reply(reply);
}

static bool deliver(struct invocation *invocation, const struct order *order,
                    const struct message *reply, struct error *error)
{
	const bool saves = order->save_as && reply->payload;
	if (saves && !file_write(order->save_as, reply->payload, error))
		return false;
	if (!saves || (invocation->json && strcmp(order->save_as, "-") != 0))
		show_reply(invocation, reply->json);
	return true;
}

bool run_request(struct invocation *invocation, const struct order *order, struct error *error)
{
	g_autoptr(GBytes) upload = order->upload ? file_read(order->upload, error) : NULL;
	if (order->upload && !upload)
		return false;

	struct session session;
	struct message reply = {0};
	const bool sound =
		session_open(&session, invocation->socket, error) &&
		session_ask(&session, &(struct message){order->request, upload}, &reply, error) &&
		deliver(invocation, order, &reply, error);
	message_finish(&reply);
	session_close(&session);
	return sound;
}
