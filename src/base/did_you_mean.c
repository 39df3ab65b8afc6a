#include "base/did_you_mean.h"

#include <glib.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { COMPARED_BYTES = 64, MOST_EDITS = 3, SHORTEST_ABBREVIATION = 3 };

/* One edit to a shorter synonym often gives an unrelated word. */
enum { SHORTEST_MISSPELT_SYNONYM = 9 };

/* Each row has Ringside's word, then other programs' words for it. A word is suggested only where
 * it is valid, so one synonym may serve several. Where two are valid, the earlier row wins. */
/* clang-format off */
static const char *const synonyms[][8] = {
	/* Keys and options. */
	{"deg", "rotation", "rotate", "rot", "euler", "orientation", "degrees", "angle"},
	{"rad", "radians", "rpy"},
	{"xyzw", "quaternion", "quat"},
	{"rotate", "rotation", "orientation"},
	{"position", "translation", "translate", "location", "xyz", "origin"},
	{"size", "resolution", "dimensions", "width", "height", "radius"},
	{"color", "colour", "tint", "diffuse", "albedo", "text_color", "font_color"},
	{"background", "bg", "bg_color", "bg_colour", "background_color", "clear_color"},
	{"opacity", "alpha", "transparency"},
	{"emission", "emissive", "glow"},
	{"gloss", "shininess", "specular"},
	{"intensity", "brightness", "strength", "energy"},
	{"visible", "hidden", "hide", "show", "enabled"},
	{"model", "mesh", "file", "path", "urdf"},
	{"texture", "image", "picture"},
	{"image", "texture", "picture"},
	{"shape", "type", "geometry", "primitive"},
	{"look_at", "target"},
	{"hfov", "fov", "field_of_view"},
	{"refresh", "fps", "hz", "framerate", "refresh_rate"},
	{"antialias", "msaa", "antialiasing"},
	{"text", "label", "caption"},
	{"font_size", "text_size"},
	{"over", "duration"},
	{"idle", "animation", "anim", "animations", "autoplay"},
	/* Sections and values. */
	{"display", "screen", "window"},
	{"figure", "robot", "avatar", "character"},
	{"node", "object", "prop"},
	{"overlay", "text", "label", "hud"},
	{"clip", "animation"},
	{"quad", "plane", "rectangle", "rect", "square"},
	{"box", "cube", "cuboid"},
	{"sphere", "ball"},
	{"disc", "circle"},
	{"directional", "sun"},
	{"center", "middle"},
	/* Commands. */
	{"capture", "screenshot", "snapshot"},
	{"remove", "delete", "rm"},
	{"list", "ls"},
	{"pose", "move"},
	{"clock", "pause", "resume"},
	{"compare", "diff"},
	/* Joints. */
	{"wrist", "hand"},
	{"ankle", "foot"},
	{"elbow", "forearm"},
	{"knee", "shin"},
	{"hip", "thigh"},
};
/* clang-format on */

/* A lower rank is better. A synonym adds its row to its rank, a misspelling adds its edit distance,
 * and a short form adds the number of letters that it lacks. */
enum {
	RANK_OTHER_CASE,
	RANK_SYNONYM,
	RANK_MISSPELLING = RANK_SYNONYM + G_N_ELEMENTS(synonyms),
	RANK_MISSPELT_SYNONYM = RANK_MISSPELLING + MOST_EDITS + 1,
	RANK_SHORT_FORM = RANK_MISSPELT_SYNONYM + G_N_ELEMENTS(synonyms),
	RANK_UNRELATED = INT_MAX,
};

struct substring {
	const char *text;
	int length;
};

static bool same_letter(char a, char b)
{
	return g_ascii_tolower(a) == g_ascii_tolower(b);
}

static bool is_separator(char letter)
{
	return g_ascii_ispunct(letter) || letter == ' ';
}

static bool substring_is(struct substring part, const char *word)
{
	return !g_ascii_strncasecmp(part.text, word, part.length) && !word[part.length];
}

/* Words that both names begin or end with say nothing of how close the rest is: "left_arm" is no
 * closer to "left_ear" than "arm" is to "ear". */
static void drop_shared_words(struct substring *a, struct substring *b)
{
	int head = 0, tail = 0;

	for (int i = 0; i < MIN(a->length, b->length) && same_letter(a->text[i], b->text[i]); i++)
		if (is_separator(a->text[i]))
			head = i + 1;
	for (int i = 1; i <= MIN(a->length, b->length) - head &&
	                same_letter(a->text[a->length - i], b->text[b->length - i]);
	     i++)
		if (is_separator(a->text[a->length - i]))
			tail = i;
	*a = (struct substring){a->text + head, a->length - head - tail};
	*b = (struct substring){b->text + head, b->length - head - tail};
}

/* Returns whether `typed` is the name's first letters or its last words, as "pos" is of "position"
 * and "knee" is of "left_knee". */
static bool is_short_form(struct substring typed, struct substring name)
{
	const int missing = name.length - typed.length;

	return typed.length >= SHORTEST_ABBREVIATION && missing > 0 &&
	       (!g_ascii_strncasecmp(typed.text, name.text, typed.length) ||
	        (is_separator(name.text[missing - 1]) &&
	         !g_ascii_strncasecmp(typed.text, name.text + missing, typed.length)));
}

/* Returns the restricted Damerau-Levenshtein distance, in which swapping neighbours is one edit. It
 * gives up at `bound`, which keeps a search among a crowd's joints short. */
static int edit_distance(struct substring first, struct substring second, int bound)
{
	const char *a = first.text, *b = second.text;
	const int a_length = first.length, b_length = second.length;
	int rows[3][COMPARED_BYTES + 1];

	if (abs(a_length - b_length) >= bound || MAX(a_length, b_length) > COMPARED_BYTES)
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
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				row[j] = MIN(row[j], twice_above[j - 2] + 1);
			least = MIN(least, row[j]);
		}
		if (least >= bound)
			return bound;
	}
	return rows[a_length % 3][b_length];
}

static struct substring substring_of(const char *name)
{
	return (struct substring){name, (int)strnlen(name, 2 * (size_t)LIMIT_NAME_BYTES)};
}

static int rank_as_synonym(struct substring typed, struct substring name)
{
	int rank = RANK_UNRELATED;

	for (int row = 0; row < (int)G_N_ELEMENTS(synonyms); row++) {
		if (!substring_is(name, synonyms[row][0]))
			continue;
		for (size_t i = 1; i < G_N_ELEMENTS(*synonyms) && synonyms[row][i]; i++) {
			const struct substring synonym = substring_of(synonyms[row][i]);
			const int edits = edit_distance(typed, synonym, 2);
			if (edits == 0)
				return RANK_SYNONYM + row;
			if (edits == 1 && synonym.length >= SHORTEST_MISSPELT_SYNONYM)
				rank = RANK_MISSPELT_SYNONYM + row;
		}
	}
	return rank;
}

static int rank_as_spelling(struct substring typed, struct substring name)
{
	/* About one letter in four may be wrong. */
	const int most_edits = MIN((MAX(typed.length, name.length) + 1) / 4, MOST_EDITS);
	const int edits = edit_distance(typed, name, most_edits + 1);

	if (edits == 0)
		return RANK_OTHER_CASE;
	if (edits <= most_edits)
		return RANK_MISSPELLING + edits;
	return is_short_form(typed, name) ? RANK_SHORT_FORM + name.length - typed.length
	                                  : RANK_UNRELATED;
}

/* A synonym may match the whole name, as "text_size" does, or only the words that differ. */
static int rank_of(struct substring typed, struct substring name)
{
	const int whole = rank_as_synonym(typed, name);
	drop_shared_words(&typed, &name);

	const int synonym = rank_as_synonym(typed, name), spelling = rank_as_spelling(typed, name);
	return MIN(whole, MIN(synonym, spelling));
}

void suggestion_consider(struct suggestion *suggestion, const char *candidate)
{
	const int rank = rank_of(substring_of(suggestion->typed), substring_of(candidate));
	if (rank >= (suggestion->text[0] ? suggestion->rank : RANK_UNRELATED))
		return;

	suggestion->rank = rank;
	g_snprintf(suggestion->text, sizeof(suggestion->text), "; did you mean '%s'?", candidate);
}

const char *suggestion_text(const struct suggestion *suggestion)
{
	return suggestion->text;
}
