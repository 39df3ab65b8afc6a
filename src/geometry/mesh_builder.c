#include "geometry/mesh_builder.h"

#include "math/color.h"

/* A surface as closed rings of points, which rise along its own Y axis. */
struct grid {
	ARRAY(vec3s) points;
	int columns;
};

struct mesh_builder builder_for(struct mesh *mesh)
{
	return (struct mesh_builder){
		.mesh = mesh, .frame = GLMS_MAT4_IDENTITY_INIT, .style = STYLE_TINTED, .sides = 16};
}

struct mesh_builder builder_at(struct mesh_builder builder, vec3s position, versors rotation)
{
	const struct transform place = transform_rigid(position, rotation);
	const mat4s matrix = transform_matrix(&place);
	builder.frame = affine_mul(&builder.frame, &matrix);
	return builder;
}

struct mesh_builder builder_scaled(struct mesh_builder builder, vec3s scale)
{
	builder.frame = glms_scale(builder.frame, scale);
	return builder;
}

struct mesh_builder builder_styled(struct mesh_builder builder, struct vertex_style style)
{
	builder.style = style;
	return builder;
}

static uint8_t to_byte(float fraction)
{
	return (uint8_t)lroundf(fraction * UINT8_MAX);
}

/* Returns a vertex with the attributes that all vertices of one surface share. */
static struct vertex base_vertex(const struct mesh_builder *builder)
{
	const struct vertex_style *style = &builder->style;
	const vec3s linear = color_to_linear(color_from_hex(style->color));
	struct vertex vertex = {
		.params = {to_byte(style->tint),
	               to_byte(style->skin),
	               {to_byte(style->gloss)},
	               to_byte(style->glow)},
		.color[3] = UINT16_MAX,
		.metalness = to_byte(style->metalness),
		.bones = {(uint8_t)builder->bone, (uint8_t)builder->bone},
	};
	for (int i = 0; i < 3; i++)
		vertex.color[i] = (uint16_t)lroundf(linear.raw[i] * UINT16_MAX);
	return vertex;
}

/* The normal comes from two tangents, which stay tangents however the frame stretches them. */
static void add_vertex(const struct mesh_builder *builder, struct vertex vertex, vec3s position,
                       vec3s across, vec3s along)
{
	const vec3s normal = glms_vec3_cross(mat4_direction(builder->frame, across),
	                                     mat4_direction(builder->frame, along));
	vertex.position = mat4_point(builder->frame, position);
	vertex.normal = glms_vec3_scale_as(normal, mat4_mirrors(builder->frame) ? -1 : 1);

	for (int i = 0; i < builder->blend_count; i++) {
		const struct bone_blend *blend = &builder->blends[i];
		const float weight =
			ease_in_out((position.y - blend->start) / (blend->full - blend->start));
		if (weight > 0) {
			vertex.bones[0] = vertex.bones[1];
			vertex.bones[1] = (uint8_t)blend->bone;
			vertex.weights[0] = to_byte(weight);
		}
	}
	if (vertex.weights[0] > UINT8_MAX / 2) {
		const uint8_t stronger = vertex.bones[1];
		vertex.bones[1] = vertex.bones[0];
		vertex.bones[0] = stronger;
		vertex.weights[0] = UINT8_MAX - vertex.weights[0];
	}
	g_assert(builder->mesh->vertices.count < MESH_MAX_VERTICES);
	array_append(&builder->mesh->vertices, vertex);
}

static void add_triangle(const struct mesh_builder *builder, int a, int b, int c)
{
	struct mesh *mesh = builder->mesh;
	const struct vertex *vertices = mesh->vertices.items;
	if (glms_vec3_eqv(vertices[a].position, vertices[b].position) ||
	    glms_vec3_eqv(vertices[b].position, vertices[c].position) ||
	    glms_vec3_eqv(vertices[c].position, vertices[a].position))
		return;

	const bool mirrored = mat4_mirrors(builder->frame);
	array_append(&mesh->indices, (uint16_t)a);
	array_append(&mesh->indices, (uint16_t)(mirrored ? c : b));
	array_append(&mesh->indices, (uint16_t)(mirrored ? b : c));
}

/* A texture fills the polygon's own box, with the first edge along its bottom. */
void build_polygon(struct mesh_builder builder, const vec3s *corners, int count)
{
	const vec3s right = vec3_towards(corners[0], corners[1]);
	const vec3s up = glms_vec3_normalize(vec3_reject(glms_vec3_sub(corners[2], corners[0]), right));
	const int first = builder.mesh->vertices.count;
	struct vertex vertex = base_vertex(&builder);
	struct bounds box = BOUNDS_EMPTY;

	for (int i = 0; i < count; i++)
		box = bounds_with(box,
		                  VEC3(glms_vec3_dot(corners[i], right), glms_vec3_dot(corners[i], up), 0));
	for (int i = 0; i < count; i++) {
		vertex.uv.x =
			(glms_vec3_dot(corners[i], right) - box.min.x) / fmaxf(box.max.x - box.min.x, FLT_MIN);
		vertex.uv.y =
			(glms_vec3_dot(corners[i], up) - box.min.y) / fmaxf(box.max.y - box.min.y, FLT_MIN);
		add_vertex(&builder, vertex, corners[i], right, up);
	}
	for (int i = 2; i < count; i++)
		add_triangle(&builder, first, first + i - 1, first + i);
}

void build_box(struct mesh_builder builder, vec3s centre, vec3s size)
{
	static const int faces[6][4] = {{5, 1, 3, 7}, {0, 4, 6, 2}, {6, 7, 3, 2},
	                                {0, 1, 5, 4}, {4, 5, 7, 6}, {1, 0, 2, 3}};
	const struct bounds box = {vec3_step(centre, size, -0.5f), vec3_step(centre, size, 0.5f)};

	for (int face = 0; face < 6; face++) {
		vec3s corners[4];
		for (int i = 0; i < 4; i++)
			corners[i] = bounds_corner(box, faces[face][i]);
		build_polygon(builder, corners, 4);
	}
}

static vec3s grid_point(const struct grid *grid, int row, int column)
{
	const int columns = grid->columns, rows = grid->points.count / columns;
	return grid->points.items[CLAMP(row, 0, rows - 1) * columns + (column + columns) % columns];
}

static void grid_tangents(const struct grid *grid, int row, int column, vec3s *across, vec3s *along)
{
	const bool pole = glms_vec3_eqv(grid_point(grid, row, 0), grid_point(grid, row, 1));
	const int ring = !pole ? row : row == 0 ? 1 : row - 1;

	*across = glms_vec3_sub(grid_point(grid, ring, column + 1), grid_point(grid, ring, column - 1));
	*along = glms_vec3_add(
		vec3_towards(grid_point(grid, row - 1, column), grid_point(grid, row, column)),
		vec3_towards(grid_point(grid, row, column), grid_point(grid, row + 1, column)));

	/* A rounded end is level where its meridians meet; a cone's side runs straight into its tip. */
	if (pole && grid->points.count > 2 * grid->columns) {
		const vec3s near = grid_point(grid, ring, column);
		const vec3s far = grid_point(grid, ring, column + grid->columns / 2);
		*along = row == 0 ? glms_vec3_sub(near, far) : glms_vec3_sub(far, near);
	}
}

static float height_at(const struct mesh_builder *builder, vec3s point)
{
	float height = builder->displacement ? builder->displacement(point) : 0;
	for (int i = 0; i < builder->bump_count; i++) {
		const struct bump *bump = &builder->bumps[i];
		const vec3s folded = VEC3(fabsf(point.x), point.y, point.z);
		const float away =
			glms_vec3_norm(glms_vec3_div(glms_vec3_sub(folded, bump->centre), bump->radii));
		height += bump->height * ease_in_out(1.6f * (1 - away));
	}
	return height;
}

static void displace(const struct mesh_builder *builder, struct grid *grid)
{
	vec3s *raised = g_new(vec3s, grid->points.capacity);
	for (int i = 0; i < grid->points.count; i++) {
		const vec3s point = grid->points.items[i];
		vec3s across, along;
		grid_tangents(grid, i / grid->columns, i % grid->columns, &across, &along);
		raised[i] = vec3_step(point, glms_vec3_normalize(glms_vec3_cross(across, along)),
		                      height_at(builder, point));
	}
	g_free(grid->points.items);
	grid->points.items = raised;
}

/* Consumes the grid. A texture wraps round once, with its middle at +Z and its seam behind. */
static void add_grid(const struct mesh_builder *builder, struct grid *grid)
{
	const int first = builder->mesh->vertices.count;
	const int rows = grid->points.count / grid->columns, width = grid->columns + 1;
	struct vertex vertex = base_vertex(builder);

	if (builder->bump_count || builder->displacement)
		displace(builder, grid);
	for (int i = 0; i < rows * width; i++) {
		const int row = i / width, step = i % width, column = step + grid->columns / 2;
		vec3s across, along;

		grid_tangents(grid, row, column, &across, &along);
		vertex.uv = (vec2s){{(float)step / (float)grid->columns, (float)row / (float)(rows - 1)}};
		add_vertex(builder, vertex, grid_point(grid, row, column), across, along);
		if (row > 0 && step > 0) {
			add_triangle(builder, first + i - width - 1, first + i - width, first + i);
			add_triangle(builder, first + i - width - 1, first + i, first + i - 1);
		}
	}
	g_free(grid->points.items);
}

/* Returns a column's unit direction in the XZ plane. Columns run from +Z towards +X. */
static vec3s column_direction(int column, int columns)
{
	const float angle = 2 * GLM_PIf * (float)column / (float)columns;
	return VEC3(sinf(angle), 0, cosf(angle));
}

static void add_slice(struct grid *grid, struct loft_slice slice)
{
	for (int column = 0; column < grid->columns; column++) {
		const vec3s round = column_direction(column, grid->columns);
		const float to_square = 1 / fmaxf(fabsf(round.x), fabsf(round.z));
		const float corner = 1 - 1 / (to_square * to_square);
		const float reach = 1 / sqrtf(1 - 2 * slice.squareness * corner * (1 - corner));
		array_append(&grid->points, VEC3(slice.x + round.x * reach * slice.half_x, slice.y,
		                                 slice.z + round.z * reach * slice.half_z));
	}
}

static void add_band(const struct mesh_builder *builder, struct loft_slice from,
                     struct loft_slice to)
{
	struct grid grid = {.columns = builder->sides};
	add_slice(&grid, from);
	add_slice(&grid, to);
	add_grid(builder, &grid);
}

static struct loft_slice circle(float y, float radius)
{
	return (struct loft_slice){.y = y, .half_x = radius, .half_z = radius};
}

void build_disc(struct mesh_builder builder, float inner_radius, float radius)
{
	add_band(&builder, circle(0, radius), circle(0, inner_radius));
}

void build_cylinder(struct mesh_builder builder, float bottom_radius, float top_radius,
                    float height)
{
	const struct loft_slice bottom = circle(-height / 2, bottom_radius);
	const struct loft_slice top = circle(height / 2, top_radius);

	add_band(&builder, circle(bottom.y, 0), bottom);
	add_band(&builder, bottom, top);
	if (top_radius > 0)
		add_band(&builder, top, circle(top.y, 0));
}

/* Adds the rows of a sphere about (0, y, 0). Rows are counted from its bottom pole. */
static void add_latitudes(struct grid *grid, float y, float radius, int first, int last)
{
	const int top = grid->columns / 2;
	for (int row = first; row <= last; row++) {
		const float angle = GLM_PIf * (float)row / (float)top;
		add_slice(grid, circle(y - radius * cosf(angle), row == top ? 0 : radius * sinf(angle)));
	}
}

void build_ellipsoid(struct mesh_builder builder, vec3s centre, vec3s radii)
{
	struct grid grid = {.columns = builder.sides};
	add_latitudes(&grid, 0, 1, 0, grid.columns / 2);
	array_for_each(point, &grid.points)
		*point = glms_vec3_add(centre, glms_vec3_mul(*point, radii));
	add_grid(&builder, &grid);
}

void build_capsule(struct mesh_builder builder, vec3s from, float from_radius, vec3s to,
                   float to_radius)
{
	const versors turn = rotation_between(AXIS_Y, glms_vec3_sub(to, from));
	struct grid grid = {.columns = builder.sides};

	add_latitudes(&grid, 0, from_radius, 0, grid.columns / 4);
	add_latitudes(&grid, glms_vec3_distance(from, to), to_radius, (grid.columns + 3) / 4,
	              grid.columns / 2);
	array_for_each(point, &grid.points)
		*point = glms_vec3_add(from, rotation_apply(turn, *point));
	add_grid(&builder, &grid);
}

void build_torus(struct mesh_builder builder, float radius, float tube_radius)
{
	struct grid grid = {.columns = builder.sides};
	const int rows = builder.sides / 2;

	for (int row = 0; row <= rows; row++) {
		const vec3s round = column_direction(row, rows);
		add_slice(&grid, circle(-tube_radius * round.x, radius - tube_radius * round.z));
	}
	add_grid(&builder, &grid);
}

/* Evaluates a Catmull-Rom spline between b and c. */
static float spline(float a, float b, float c, float d, float t)
{
	return b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

static struct loft_slice slice_between(const struct loft_slice *slices, int count, int index,
                                       float t)
{
	const struct loft_slice a = slices[MAX(index - 1, 0)], b = slices[index];
	const struct loft_slice c = slices[index + 1], d = slices[MIN(index + 2, count - 1)];
	return (struct loft_slice){
		.y = glm_clamp(spline(a.y, b.y, c.y, d.y, t), fminf(b.y, c.y), fmaxf(b.y, c.y)),
		.half_x = spline(a.half_x, b.half_x, c.half_x, d.half_x, t),
		.half_z = spline(a.half_z, b.half_z, c.half_z, d.half_z, t),
		.x = spline(a.x, b.x, c.x, d.x, t),
		.z = spline(a.z, b.z, c.z, d.z, t),
		.squareness = glm_lerp(b.squareness, c.squareness, t),
	};
}

void build_loft(struct mesh_builder builder, const struct loft_slice *slices, int count, int steps)
{
	struct grid grid = {.columns = builder.sides};
	for (int row = 0; row < (count - 1) * steps; row++)
		add_slice(&grid,
		          slice_between(slices, count, row / steps, (float)(row % steps) / (float)steps));
	add_slice(&grid, slices[count - 1]);
	add_grid(&builder, &grid);
}

void build_tube(struct mesh_builder builder, const vec3s *path, int count, float radius)
{
	struct grid grid = {.columns = builder.sides};
	versors turn = NO_ROTATION;

	for (int i = 0; i < count; i++) {
		/* Parallel transport of the previous ring's rotation keeps the tube from twisting. */
		const vec3s heading = glms_vec3_sub(path[MIN(i + 1, count - 1)], path[MAX(i - 1, 0)]);
		turn = rotation_mul(rotation_between(rotation_apply(turn, AXIS_Y), heading), turn);
		for (int column = 0; column < grid.columns; column++)
			array_append(&grid.points,
			             vec3_step(path[i],
			                       rotation_apply(turn, column_direction(column, grid.columns)),
			                       radius));
	}
	add_grid(&builder, &grid);
}
