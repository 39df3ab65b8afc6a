#include "geometry/mesh_split.h"

/* A piece borrows its vertices, and so the whole bone palette, unless the bones that it has no use
 * for would take more than this fraction of the vertices' memory. */
#define MOST_BONE_WASTE 0.125f

enum { UNUSED = -1 };

/* The triangles of a mesh or of a level that go to one piece, which a builder renumbers. */
struct selection {
	struct mesh *source;
	struct mesh *piece; /* Its indices still refer to the source's vertices. */
	int first, span;    /* The range of the source's vertices that it uses. */
	int used;           /* How many vertices in that range it uses. */
	int *places;        /* Each such vertex's index in the piece, or UNUSED. */
};

/* Numbers labels from 0, in the order in which they are first seen. */
static int number_for(GHashTable *seen, int label)
{
	void *key = GINT_TO_POINTER(label);

	if (!g_hash_table_contains(seen, key))
		g_hash_table_insert(seen, key, GUINT_TO_POINTER(g_hash_table_size(seen)));
	return GPOINTER_TO_INT(g_hash_table_lookup(seen, key));
}

/* Returns the labels' numbers, which the caller frees, and adds them to the checksum. */
static int *number_labels(const int *labels, int count, GChecksum *checksum)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	int *numbers = g_new0(int, count);

	for (int i = 0; i < count; i++)
		numbers[i] = number_for(seen, labels[i]);
	g_checksum_update(checksum, (const guchar *)numbers, (gssize)sizeof(*numbers) * count);
	return numbers;
}

static int weight_on(const struct vertex *vertex, int bone)
{
	int remainder = UINT8_MAX, weight = 0;

	for (int i = 1; i < VERTEX_BONES; i++) {
		remainder -= vertex->weights[i - 1];
		weight += vertex->bones[i] == bone ? vertex->weights[i - 1] : 0;
	}
	return weight + (vertex->bones[0] == bone ? remainder : 0);
}

/* Of the corners' strongest bones, returns the one with the most weight on all three. */
static int strongest_bone(const struct mesh *mesh, const uint16_t *triangle)
{
	const struct vertex *corners[] = {&mesh->vertices.items[triangle[0]],
	                                  &mesh->vertices.items[triangle[1]],
	                                  &mesh->vertices.items[triangle[2]]};
	int strongest = corners[0]->bones[0], most = 0;
	if (corners[1]->bones[0] == strongest && corners[2]->bones[0] == strongest)
		return strongest;

	for (int i = 0; i < 3; i++) {
		const int bone = corners[i]->bones[0];
		const int weight =
			weight_on(corners[0], bone) + weight_on(corners[1], bone) + weight_on(corners[2], bone);
		strongest = weight > most ? bone : strongest;
		most = MAX(most, weight);
	}
	return strongest;
}

/* Appends the source's indices from `start` to `end`, which lie in one submesh. */
static void add_indices(struct mesh *piece, const struct mesh *source, struct submesh submesh,
                        int start, int end)
{
	const int last = piece->submeshes.count - 1;

	array_reserve(&piece->indices, piece->indices.count + end - start);
	for (int i = start; i < end; i++)
		piece->indices.items[piece->indices.count++] = source->indices.items[i];
	if (last < 0 || piece->submeshes.items[last].joint != submesh.joint ||
	    piece->submeshes.items[last].material != submesh.material)
		array_append(&piece->submeshes, submesh);
	piece->submeshes.items[piece->submeshes.count - 1].end = piece->indices.count;
}

/* The labels that decide which piece a triangle goes to, and the pieces' numbers by label. */
struct dealer {
	struct mesh_split *split;
	const int *submesh_labels, *bone_labels;
	GHashTable *pieces;
};

/* A run of triangles in one submesh that go to one piece. */
struct run {
	int submesh, bone, first, end;
};

/* Advances a run, which starts zeroed. Returns false at the end of the mesh. */
static bool next_run(const struct dealer *dealer, const struct mesh *mesh, struct run *run)
{
	const int *labels = dealer->bone_labels;

	run->first = run->end;
	if (run->first == mesh->indices.count)
		return false;
	while (run->first == mesh->submeshes.items[run->submesh].end)
		run->submesh++;
	run->bone = strongest_bone(mesh, &mesh->indices.items[run->first]);
	do
		run->end += 3;
	while (run->end < mesh->submeshes.items[run->submesh].end &&
	       labels[strongest_bone(mesh, &mesh->indices.items[run->end])] == labels[run->bone]);
	return true;
}

/* A run with new labels gets the next number. */
static int piece_for(const struct dealer *dealer, struct run run)
{
	return number_for(dealer->pieces, dealer->submesh_labels[run.submesh] * MESH_MAX_BONES +
	                                      dealer->bone_labels[run.bone]);
}

/* Deals the triangles out to the pieces. Returns whether a submesh was cut. */
static bool deal_triangles(const struct dealer *dealer)
{
	struct mesh_split *split = dealer->split;
	const struct mesh *mesh = split->whole;
	bool cut = false;

	for (struct run run = {0}; next_run(dealer, mesh, &run);) {
		const struct submesh submesh = mesh->submeshes.items[run.submesh];
		const int piece = piece_for(dealer, run);

		if (piece == split->pieces.count)
			array_append(&split->pieces, (struct mesh_piece){mesh_create(), run.submesh, run.bone});
		add_indices(split->pieces.items[piece].mesh, mesh, submesh, run.first, run.end);
		cut |= run.end < submesh.end;
	}
	return cut;
}

/* Returns whether a piece has a place for each of the level's triangles. A triangle may have come
 * to lean on a bone that led none in the full mesh. */
static bool level_fits(const struct dealer *dealer, int number)
{
	const struct mesh_split *split = dealer->split;

	for (struct run run = {0}; next_run(dealer, split->whole->levels.items[number].mesh, &run);) {
		const int piece = piece_for(dealer, run);
		if (piece >= split->pieces.count || split->pieces.items[piece].mesh->levels.count < number)
			return false;
	}
	return true;
}

/* A piece's levels end where it would vanish altogether. */
static void deal_level(const struct dealer *dealer, int number)
{
	const struct lod_level *level = &dealer->split->whole->levels.items[number];

	for (struct run run = {0}; next_run(dealer, level->mesh, &run);) {
		struct mesh *piece = dealer->split->pieces.items[piece_for(dealer, run)].mesh;

		if (piece->levels.count == number)
			array_append(&piece->levels,
			             (struct lod_level){mesh_create(), level->error, level->shadow_error});
		add_indices(piece->levels.items[number].mesh, level->mesh,
		            level->mesh->submeshes.items[run.submesh], run.first, run.end);
	}
}

/* The caller frees `places`. */
static struct selection select_vertices(struct mesh *source, struct mesh *piece)
{
	struct selection selection = {source, piece, .first = MESH_MAX_VERTICES};
	int last = 0;

	array_for_each(index, &piece->indices) {
		selection.first = MIN(selection.first, *index);
		last = MAX(last, *index);
	}
	selection.span = last + 1 - selection.first;
	selection.places = g_new0(int, selection.span);
	array_for_each(index, &piece->indices)
		selection.places[*index - selection.first] = true;
	for (int i = 0; i < selection.span; i++)
		selection.places[i] = selection.places[i] ? selection.used++ : UNUSED;
	return selection;
}

static struct vertex renumber_bones(struct vertex vertex, const uint8_t *places)
{
	for (int i = 0; places && i < VERTEX_BONES; i++)
		vertex.bones[i] = places[vertex.bones[i]];
	return vertex;
}

/* Gives the piece its vertices. It borrows their whole range if it uses at least half of it, and
 * keeps the numbers of the bones. `bone_places` is NULL, or else renumbers them. */
static void take_vertices(struct selection *selection, const uint8_t *bone_places)
{
	struct mesh *piece = selection->piece;
	struct vertex *range = &selection->source->vertices.items[selection->first];

	if (!bone_places && 2 * selection->used >= selection->span) {
		piece->vertex_owner = resource_ref(selection->source);
		piece->vertices.items = range;
		piece->vertices.count = selection->span;
		for (int i = 0; i < selection->span; i++)
			selection->places[i] = i;
	} else {
		array_reserve(&piece->vertices, selection->used);
		for (int i = 0; i < selection->span; i++)
			if (selection->places[i] != UNUSED)
				array_append(&piece->vertices, renumber_bones(range[i], bone_places));
	}
	array_for_each(index, &piece->indices)
		*index = (uint16_t)selection->places[*index - selection->first];
}

static void take_morph(const struct selection *selection, const struct morph *morph)
{
	struct morph own = {morph->channel, .bounds = morph->bounds};

	array_for_each(delta, &morph->deltas) {
		const int offset = delta->vertex - selection->first;
		if (offset >= 0 && offset < selection->span && selection->places[offset] != UNUSED)
			array_append(&own.deltas, (struct morph_delta){delta->position, delta->normal,
			                                               selection->places[offset]});
	}
	if (own.deltas.count > 0)
		array_append(&selection->piece->morphs, own);
}

/* Gives the piece its vertices and their morphs, and frees the selection's `places`. */
static void take_selection(struct selection *selection, const uint8_t *bone_places)
{
	take_vertices(selection, bone_places);
	array_for_each(morph, &selection->source->morphs)
		take_morph(selection, morph);
	g_free(selection->places);
}

/* The piece's indices must still refer to the source's vertices. */
static void mark_bones(const struct mesh *source, const struct mesh *piece, bool *used)
{
	array_for_each(index, &piece->indices)
		for (int i = 0; i < VERTEX_BONES; i++)
			used[source->vertices.items[*index].bones[i]] = true;
}

/* Gives the piece its bones, with the whole mesh's bounds, which are slow to find again. Returns
 * whether it has left the unused ones out, and then `places` has the new numbers. */
static bool take_bones(const struct selection *selection, uint8_t *places)
{
	const struct mesh *source = selection->source;
	struct mesh *piece = selection->piece;
	bool used[MESH_MAX_BONES] = {0};
	size_t waste = 0;

	mark_bones(source, piece, used);
	for (int i = 0; i < piece->levels.count; i++)
		mark_bones(source->levels.items[i].mesh, piece->levels.items[i].mesh, used);
	for (int i = 0; i < source->bones.count; i++)
		waste += used[i] ? 0 : sizeof(struct bone);

	const bool trims =
		(float)waste > MOST_BONE_WASTE * (float)(selection->used * sizeof(struct vertex));
	for (int i = 0; i < source->bones.count; i++) {
		const struct bone *bone = &source->bones.items[i];
		if (used[i]) {
			places[i] = (uint8_t)piece->bones.count;
			array_append(&piece->bones, *bone);
		} else if (!trims) {
			array_append(&piece->bones,
			             (struct bone){bone->joint, bone->inverse_bind, BOUNDS_EMPTY});
		}
	}
	return trims;
}

/* Makes a sealed mesh of a piece that has only its triangles. */
static void complete_piece(struct mesh *piece, struct mesh *whole)
{
	struct selection selection = select_vertices(whole, piece);
	uint8_t renumbered[MESH_MAX_BONES] = {0};
	const uint8_t *bone_places = take_bones(&selection, renumbered) ? renumbered : NULL;

	take_selection(&selection, bone_places);
	piece->material = whole->material;
	piece->strokes = whole->strokes;
	piece->has_variants = whole->has_variants;
	piece->identity_bind = whole->identity_bind;
	mesh_analyze(piece);

	for (int i = 0; i < piece->levels.count; i++) {
		selection = select_vertices(whole->levels.items[i].mesh, piece->levels.items[i].mesh);
		take_selection(&selection, bone_places);
		mesh_seal_level(selection.piece, piece);
	}
	resource_charge(piece, mesh_memory(piece));
}

static void make_pieces(struct mesh_split *split, const int *submesh_labels, const int *bone_labels)
{
	g_autoptr(GHashTable) pieces = g_hash_table_new(NULL, NULL);
	const struct dealer dealer = {split, submesh_labels, bone_labels, pieces};
	const bool cut = deal_triangles(&dealer);

	if (split->pieces.count == 1) {
		resource_unref(split->pieces.items->mesh);
		split->pieces.items->mesh = resource_ref(split->whole);
		return;
	}
	for (int level = 0; level < split->whole->levels.count && level_fits(&dealer, level); level++)
		deal_level(&dealer, level);
	array_for_each(piece, &split->pieces) {
		piece->mesh->is_cut = cut;
		complete_piece(piece->mesh, split->whole);
	}
}

static void split_finish(void *data)
{
	struct mesh_split *split = data;

	array_for_each(piece, &split->pieces)
		resource_unref(piece->mesh);
	g_free(split->pieces.items);
	resource_unref(split->whole);
}

/* The mesh's address is part of the key, and is not used again while a split refers to it. */
struct mesh_split *mesh_split(struct mesh *mesh, const int *submesh_labels, const int *bone_labels)
{
	g_autoptr(GChecksum) labels = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree int *submesh_numbers = number_labels(submesh_labels, mesh->submeshes.count, labels);
	g_autofree int *bone_numbers = number_labels(bone_labels, mesh->bones.count, labels);
	g_autofree char *key =
		g_strdup_printf("split %p %s", (void *)mesh, g_checksum_get_string(labels));

	struct mesh_split *split = resource_find(key);
	if (split)
		return split;

	split = resource_create(RESOURCE_OTHER, sizeof(*split), split_finish);
	split->whole = resource_ref(mesh);
	make_pieces(split, submesh_numbers, bone_numbers);
	return resource_intern(split, key);
}
