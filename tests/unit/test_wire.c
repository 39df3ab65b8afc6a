#include "base/limit.h"
#include "check.h"

#include <fcntl.h>
#include <unistd.h>

#include "protocol/wire.h"

enum { LINE_LIMIT = 40 };

/* Notes each message as ID, ID(PAYLOAD) or !CODE. */
static void take_messages(struct wire *wire, GString *notes)
{
	struct message message;
	struct error error;
	enum wire_result result;

	while ((result = wire_next(wire, &message, &error)) != WIRE_NOTHING) {
		if (result == WIRE_REFUSED)
			g_string_append_printf(notes, "!%s ", error_code_name(error.code));
		else if (message.payload)
			g_string_append_printf(notes, "%s(%.*s) ", json_string(message.json, "id"),
			                       (int)g_bytes_get_size(message.payload),
			                       (const char *)g_bytes_get_data(message.payload, NULL));
		else
			g_string_append_printf(notes, "%s ", json_string(message.json, "id"));
		message_finish(&message);
	}
}

static void drain(struct wire *wire, int fd, GString *notes)
{
	while (wire_fill(wire, fd) > 0)
		take_messages(wire, notes);
	take_messages(wire, notes);
}

static char *read_in_chunks(const char *stream, GRand *rand, int longest_chunk)
{
	struct wire *wire = wire_create(LINE_LIMIT, LIMIT_FILE_BYTES);
	GString *notes = g_string_new(NULL);
	int ends[2];

	assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
	while (*stream) {
		const size_t length = strnlen(stream, g_rand_int_range(rand, 1, longest_chunk + 1));
		assert_int_equal(write(ends[1], stream, length), length);
		stream += length;
		drain(wire, ends[0], notes);
	}
	close(ends[1]);
	drain(wire, ends[0], notes);
	close(ends[0]);
	wire_destroy(wire);
	return g_strchomp(g_string_free(notes, false));
}

static void assert_reads(const char *stream, const char *expected)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	for (int longest_chunk = 1; longest_chunk < 300; longest_chunk++) {
		g_autofree char *notes = read_in_chunks(stream, rand, longest_chunk);
		assert_string_equal(notes, expected);
	}
}

static void lines_are_found_under_any_chunking(void **state)
{
	assert_reads("\xef\xbb\xbf{\"id\":1}\n\n \t\r\n{\"id\":\"\xc3\xa9\"}\r\n {\"id\":3} ",
	             "1 \xc3\xa9 3");
}

static void payloads_may_look_like_requests(void **state)
{
	assert_reads("{\"id\":1,\"bytes\":9}\n{\"id\":7}\n{\"id\":2,\"bytes\":0}\n"
	             "{\"id\":3,\"bytes\":2}\nab{\"id\":4}\n",
	             "1({\"id\":7}\n) 2() 3(ab) 4");
}

static void the_stream_goes_on_after_a_refusal(void **state)
{
	assert_reads("{\"id\":\n{\"id\":1}\n7\n{\"bytes\":1.5}\n{\"id\":2}x\n{\"id\":3}\n",
	             "!bad_json 1 !bad_json !bad_value !bad_json 3");
}

static void a_long_line_is_refused_once(void **state)
{
	g_autofree char *stream =
		g_strdup_printf("{\"id\":1%*s}\n{\"id\":2%*s}\n{\"id\":3%*s}\n{\"id\":4}", LINE_LIMIT - 9,
	                    "", LINE_LIMIT - 8, "", 200, "");
	assert_reads(stream, "1 !limit !limit 4");
}

static void a_payload_that_is_cut_off_or_too_large_is_never_run(void **state)
{
	assert_reads("{\"id\":1,\"bytes\":20}\n{\"id\":2}\n", "!bad_request");
	assert_reads("{\"id\":1,\"bytes\":20}", "!bad_request");
	assert_reads("{\"id\":1,\"bytes\":99999999999}\n{\"id\":2}\n", "!limit");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_are_found_under_any_chunking),
		cmocka_unit_test(payloads_may_look_like_requests),
		cmocka_unit_test(the_stream_goes_on_after_a_refusal),
		cmocka_unit_test(a_long_line_is_refused_once),
		cmocka_unit_test(a_payload_that_is_cut_off_or_too_large_is_never_run),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
