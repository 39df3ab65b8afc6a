#include "scene/placement.h"

static const struct {
	int count;
	unsigned parts;
} forms[] = {
	[PLACEMENT_POSITION] = {3, PART_POSITION}, [PLACEMENT_SCALE] = {3, PART_SCALE},
	[PLACEMENT_DEG] = {3, PART_ROTATION},      [PLACEMENT_RAD] = {3, PART_ROTATION},
	[PLACEMENT_XYZW] = {4, PART_ROTATION},     [PLACEMENT_WXYZ] = {4, PART_ROTATION},
	[PLACEMENT_MATRIX] = {16, PART_ALL},       [PLACEMENT_LOOK_AT] = {3, PART_ROTATION},
};

unsigned placement_key_parts(enum placement_key key)
{
	return forms[key].parts;
}

int placement_key_count(enum placement_key key)
{
	return forms[key].count;
}

static vec3s read_vector(const double *numbers)
{
	return VEC3((float)numbers[0], (float)numbers[1], (float)numbers[2]);
}

/* Whole turns are removed first, while the angle still has a double's precision. */
static vec3s read_angles(const double *numbers, double full_turn)
{
	vec3s radians;
	for (int i = 0; i < 3; i++)
		radians.raw[i] = (float)(remainder(numbers[i], full_turn) * 2 * G_PI / full_turn);
	return radians;
}

static bool read_quaternion(const double *xyz, double w, versors *rotation, struct error *error)
{
	const double length = sqrt(xyz[0] * xyz[0] + xyz[1] * xyz[1] + xyz[2] * xyz[2] + w * w);
	if (length < 1e-6)
		return fail(error, ERROR_BAD_VALUE, "a zero quaternion is no rotation; w = 1 is no turn");

	for (int i = 0; i < 3; i++)
		rotation->raw[i] = (float)(xyz[i] / length);
	rotation->w = (float)(w / length);
	return true;
}

static bool read_matrix(const double *numbers, struct transform *transform, struct error *error)
{
	const double tolerance = 1e-5;
	if (fabs(numbers[3]) + fabs(numbers[7]) + fabs(numbers[11]) > tolerance)
		return fail(error, ERROR_BAD_VALUE,
		            "elements 3, 7 and 11 must be 0. The translation belongs at 12, 13 and 14, "
		            "in OpenGL's and DirectX's convention alike; transpose this matrix");
	if (fabs(numbers[15] - 1) > tolerance)
		return fail(error, ERROR_BAD_VALUE, "element 15 must be 1, not %g", numbers[15]);

	mat4s matrix;
	for (int i = 0; i < 16; i++)
		matrix.raw[i / 4][i % 4] = (float)numbers[i];
	*transform = transform_from_matrix(matrix);
	return true;
}

static bool read_numbers(struct placement *placement, enum placement_key key, const double *numbers,
                         struct error *error)
{
	switch (key) {
	case PLACEMENT_POSITION:
		placement->given.position = read_vector(numbers);
		break;
	case PLACEMENT_SCALE:
		placement->given.scale = read_vector(numbers);
		placement->given.shear = GLMS_VEC3_ZERO;
		break;
	case PLACEMENT_DEG:
	case PLACEMENT_RAD:
		placement->angles_or_target = read_angles(numbers, key == PLACEMENT_DEG ? 360 : 2 * G_PI);
		break;
	case PLACEMENT_LOOK_AT:
		placement->angles_or_target = read_vector(numbers);
		break;
	case PLACEMENT_XYZW:
		return read_quaternion(numbers, numbers[3], &placement->given.rotation, error);
	case PLACEMENT_WXYZ:
		return read_quaternion(numbers + 1, numbers[0], &placement->given.rotation, error);
	case PLACEMENT_MATRIX:
		return read_matrix(numbers, &placement->given, error);
	}
	return true;
}

bool placement_set(struct placement *placement, enum placement_key key, const double *numbers,
                   int count, struct error *error)
{
	if (key == PLACEMENT_SCALE && count == 1)
		return placement_set(placement, key, (double[]){*numbers, *numbers, *numbers}, 3, error);
	if (count != forms[key].count)
		return fail(error, ERROR_BAD_VALUE, "needs %s%d numbers, not %d",
		            key == PLACEMENT_SCALE ? "1 or " : "", forms[key].count, count);
	if (!read_numbers(placement, key, numbers, error))
		return false;

	placement->parts |= forms[key].parts;
	if (forms[key].parts & PART_ROTATION)
		placement->rotation_key = key;
	return true;
}

bool placement_has_target(const struct placement *placement)
{
	return placement->parts & PART_ROTATION && placement->rotation_key == PLACEMENT_LOOK_AT;
}

struct transform placement_apply(const struct placement *placement, struct transform base)
{
	transform_copy_parts(&base, &placement->given, placement->parts);
	if (!(placement->parts & PART_ROTATION))
		return base;

	if (placement->rotation_key == PLACEMENT_DEG || placement->rotation_key == PLACEMENT_RAD)
		base.rotation = rotation_from_euler(placement->angles_or_target, placement->order);
	else if (placement->rotation_key == PLACEMENT_LOOK_AT)
		base.rotation = rotation_looking(glms_vec3_sub(placement->angles_or_target, base.position));
	return base;
}
