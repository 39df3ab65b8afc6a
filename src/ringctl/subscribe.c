/* `ringctl subscribe`: events as JSON lines, until interrupted. */
#include <stdio.h>

#include "ringctl/tools.h"

bool run_subscribe(struct invocation *invocation, const struct order *order, struct error *error)
{
	struct session session;
	struct message message;
	bool sound = session_open(&session, invocation->socket, error);

	while (sound) {
		session_send(&session, &(struct message){order->request});
		while (sound && session_receive(&session, &message, error)) {
			if (json_member(message.json, "event"))
				puts(json_line(message.json));
			else
				sound = reply_succeeded(message.json, error);
			fflush(stdout);
			message_finish(&message);
		}
		sound = sound && session_reopen(&session, FOR_EVER, error);
	}
	session_close(&session);
	return false;
}
