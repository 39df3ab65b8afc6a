/* `ringctl subscribe`: events as JSON lines, until interrupted. */
#include <stdio.h>

#include "ringctl/tools.h"

bool run_subscribe(struct invocation *invocation, const struct parsed_command *parsed,
                   struct error *error)
{
	struct connection connection;
	struct message message;
	bool sound = connection_open(&connection, invocation->socket, error);

	while (sound) {
		connection_send(&connection, &(struct message){parsed->request});
		while (sound && connection_receive(&connection, &message, error)) {
			if (json_member(message.json, "event"))
				puts(json_line(message.json));
			else
				sound = reply_succeeded(message.json, error);
			fflush(stdout);
			message_finish(&message);
		}
		sound = sound && connection_reopen(&connection, FOR_EVER, error);
	}
	connection_close(&connection);
	return false;
}
