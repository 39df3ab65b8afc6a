/* `ringctl subscribe` prints the daemon's events as JSON lines until it is interrupted. */
#include <stdio.h>

#include "ringctl/tools.h"

bool run_subscribe(struct invocation *invocation, const struct parsed_command *parsed,
                   struct error *error)
{
	struct connection connection;
	struct message message;
	bool ok = connection_open(&connection, invocation->socket, error);

	while (ok) {
		connection_send(&connection, &(struct message){parsed->request});
		while (ok && connection_receive(&connection, &message, error)) {
			if (json_member(message.json, "event"))
				puts(json_line(message.json));
			else
				ok = reply_succeeded(message.json, error);
			fflush(stdout);
			message_finish(&message);
		}
		ok = ok && connection_reopen(&connection, FOR_EVER, error);
	}
	connection_close(&connection);
	return false;
}
