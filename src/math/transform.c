#include "math/transform.h"

/* Returns the direction of `wanted`, or of `otherwise` if a singular matrix leaves it undefined. */
static vec3s direction_or(vec3s wanted, float reference_length, vec3s otherwise)
{
	const float length = glms_vec3_norm(wanted);
	return length > reference_length * 1e-5f && length > 1e-18f ? glms_vec3_divs(wanted, length)
	                                                            : glms_vec3_normalize(otherwise);
}

struct transform transform_from_matrix(mat4s matrix)
{
	const vec3s a = glms_vec3(matrix.col[0]), b = glms_vec3(matrix.col[1]);
	const vec3s c = glms_vec3(matrix.col[2]);

	const vec3s x = direction_or(a, 0, AXIS_X);
	const vec3s any_y = vec3_reject(fabsf(x.y) < 0.9f ? AXIS_Y : AXIS_Z, x);
	/* x is rejected twice, because rounding leaves some of it in a nearly parallel column. */
	const vec3s y = direction_or(vec3_reject(vec3_reject(b, x), x), glms_vec3_norm(b), any_y);
	const vec3s z = glms_vec3_cross(x, y);

	return (struct transform){
		.rotation = rotation_from_axes(x, y, z),
		.position = mat4_origin(matrix),
		.scale = VEC3(glms_vec3_dot(x, a), glms_vec3_dot(y, b), glms_vec3_dot(z, c)),
		.shear = VEC3(glms_vec3_dot(x, b), glms_vec3_dot(x, c), glms_vec3_dot(y, c)),
	};
}

struct transform transform_blend(const struct transform *from, const struct transform *to, float t)
{
	return (struct transform){
		.rotation = rotation_blend(from->rotation, to->rotation, t),
		.position = glms_vec3_lerp(from->position, to->position, t),
		.scale = glms_vec3_lerp(from->scale, to->scale, t),
		.shear = glms_vec3_lerp(from->shear, to->shear, t),
	};
}

void transform_copy_parts(struct transform *to, const struct transform *from, unsigned parts)
{
	if (parts & PART_POSITION)
		to->position = from->position;
	if (parts & PART_ROTATION)
		to->rotation = from->rotation;
	if (parts & PART_SCALE) {
		to->scale = from->scale;
		to->shear = from->shear;
	}
}

unsigned transform_differences(const struct transform *a, const struct transform *b)
{
	const versors p = a->rotation, q = b->rotation;
	unsigned parts = 0;

	if (!glms_vec3_eqv(a->position, b->position))
		parts |= PART_POSITION;
	if (p.x != q.x || p.y != q.y || p.z != q.z || p.w != q.w)
		parts |= PART_ROTATION;
	if (!glms_vec3_eqv(a->scale, b->scale) || !glms_vec3_eqv(a->shear, b->shear))
		parts |= PART_SCALE;
	return parts;
}
