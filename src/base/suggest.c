#include "base/suggest.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { COMPARED_BYTES = 64 };

static bool same_letter(char a, char b)
{
	return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* Insertions, deletions, replacements and swaps of neighbours. Gives up at `bound`, which keeps a
 * search among a crowd's joints short. */
static int edit_distance(const char *a, const char *b, int bound)
{
	const int a_length = (int)strnlen(a, COMPARED_BYTES);
	const int b_length = (int)strnlen(b, COMPARED_BYTES);
	int rows[3][COMPARED_BYTES + 1];

	if (abs(a_length - b_length) >= bound)
		return bound;
	for (int j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (int i = 1; i <= a_length; i++) {
		int *row = rows[i % 3];
		const int *above = rows[(i + 2) % 3], *twice_above = rows[(i + 1) % 3];
		int least = row[0] = i;
		for (int j = 1; j <= b_length; j++) {
			row[j] =
				MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], twice_above[j - 2] + 1);
			least = MIN(least, row[j]);
		}
		if (least >= bound)
			return bound;
	}
	return rows[a_length % 3][b_length];
}

void suggestion_consider(struct suggestion *suggestion, const char *candidate)
{
	const int bound = suggestion->text[0] ? suggestion->distance : COMPARED_BYTES + 1;
	const int distance = edit_distance(suggestion->typed, candidate, bound);
	if (distance >= bound)
		return;

	suggestion->distance = distance;
	g_snprintf(suggestion->text, sizeof(suggestion->text), "; did you mean '%s'?", candidate);
}

const char *suggestion_text(const struct suggestion *suggestion)
{
	return suggestion->text;
}
