/* Usage: chain ringside|cglm PARENTS. Local transforms to world matrices, for the tree in a file of
 * 32-bit parents. Both ways must first agree. */
#include "math/matrix_chain.h"
#include "rounds.h"

struct tree {
	int count;
	const int *parents;
	struct transform *locals;
	mat4s *worlds;
};

static void resolve_with_ringside(void *data)
{
	const struct tree *tree = data;
	chain_resolve(tree->locals, tree->parents, tree->count, tree->worlds);
}

/* In one pass, its vector loads would stall on its scalar stores. glm_mul is for affine matrices.
 */
static void resolve_with_cglm(void *data)
{
	const struct tree tree = *(struct tree *)data;

	for (int i = 0; i < tree.count; i++) {
		glm_quat_mat4(tree.locals[i].rotation.raw, tree.worlds[i].raw);
		glm_vec3_copy(tree.locals[i].position.raw, tree.worlds[i].raw[3]);
	}
	for (int i = 0; i < tree.count; i++) {
		vec4 *matrix = tree.worlds[i].raw;
		glm_scale(matrix, tree.locals[i].scale.raw);
		if (tree.parents[i] != NO_PARENT)
			glm_mul(tree.worlds[tree.parents[i]].raw, matrix, matrix);
	}
}

static vec3s random_vector(GRand *random, float low, float high)
{
	vec3s vector;
	for (int i = 0; i < 3; i++)
		vector.raw[i] = (float)g_rand_double_range(random, low, high);
	return vector;
}

static void scatter(const struct tree *tree)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int i = 0; i < tree->count; i++) {
		const versors rotation = glms_quatv((float)i, random_vector(random, -1, 1));
		tree->locals[i] = transform_rigid(random_vector(random, -1, 1), rotation);
		tree->locals[i].scale = random_vector(random, 0.9f, 1.1f);
	}
}

static void check_agreement(struct tree *tree)
{
	resolve_with_ringside(tree);
	g_autofree float *ours = g_memdup2(tree->worlds, tree->count * sizeof(mat4s));
	const float *theirs = (const float *)tree->worlds;

	resolve_with_cglm(tree);
	for (int i = 0; i < 16 * tree->count; i++)
		if (!(fabsf(ours[i] - theirs[i]) < 1e-3f))
			g_error("the matrices of joint %d differ", i / 16);
}

int main(int argc, char **argv)
{
	size_t size;
	struct tree tree = {.parents = (const int *)must_read(argv[2], &size)};

	tree.count = (int)(size / sizeof(int));
	tree.locals = g_aligned_alloc(tree.count, sizeof(*tree.locals), 64);
	tree.worlds = g_aligned_alloc(tree.count, sizeof(*tree.worlds), 64);
	scatter(&tree);
	check_agreement(&tree);
	serve_rounds(g_str_equal(argv[1], "cglm") ? resolve_with_cglm : resolve_with_ringside, &tree);
	return 0;
}
