#include "engine/camera_framing.h"

#include "engine/apply_section.h"
#include "engine/engine.h"
#include "scene/camera.h"
#include "scene/skinning.h"

/* The picture is this much wider than the subject, and than a limb that reaches out. */
#define SUBJECT_MARGIN 1.15f
#define REACH_MARGIN 1.04f

/* The camera stands `distance` from `target`, along its own +Z. */
struct camera_fit {
	vec3s target;
	versors rotation;
	float distance;
	struct projection projection;
	vec2s half; /* The result of camera_half_view(). */
};

/* An empty scene is framed as if someone stood in it. */
struct framing framing_for(const struct scene *scene)
{
	const struct bounds subject = scene_rest_bounds(scene);
	return (struct framing){bounds_empty(subject) ? (struct bounds){VEC3(-1, -1, -1), VEC3(1, 2, 1)}
	                                              : subject};
}

static const struct section *camera_section(const struct world *world)
{
	return world->settings->sections.items[SECTION_CAMERA];
}

static bool has_fixed_width(const struct section *camera)
{
	return camera->values.projection.orthographic && section_gives(camera, "width");
}

bool framing_follows_poses(const struct world *world)
{
	const struct section *camera = camera_section(world);
	return section_frames_scene(camera) && world->motion.figures.count > 0 &&
	       !has_fixed_width(camera);
}

/* Fits the camera to the subject. It also chooses the near plane and the orthographic width,
 * unless the section gives them. `rotation` replaces the section's, unless it is NULL. */
static struct camera_fit fit_subject(const struct engine *engine, struct size picture,
                                     const versors *rotation)
{
	const struct bounds subject = engine->framing.subject;
	const struct section *camera = camera_section(engine->world);
	const struct placement *placement = &camera->values.placement;
	const struct scene *scene = &engine->world->scene;
	struct view view = {0};
	struct projection *projection = &view.projection;

	/* A followed node's position is added later, so the subject's own must not count. */
	const bool aimed = placement_has_target(placement);
	const vec3s centre = scene->rig.followed == NO_NODE ? bounds_centre(subject) : GLMS_VEC3_ZERO;
	struct camera_fit fit = {aimed ? placement->angles_or_target : centre,
	                         aimed ? NO_ROTATION
	                               : placement_apply(placement, TRANSFORM_IDENTITY).rotation};

	view_begin(&view, scene, picture);
	if (rotation)
		fit.rotation = *rotation;
	if (!section_gives(camera, "width"))
		projection->width = camera->values.projection.width;
	if (!section_gives(camera, "near"))
		projection->near = glm_clamp(glms_vec3_norm(bounds_half_size(subject)) / 2, 1e-6f,
		                             camera->values.projection.near);

	const vec2s half = camera_half_view(&view);
	float widest = 1e-6f;
	for (int corner = 0; corner < 8; corner++) {
		const vec3s seen =
			rotation_apply(rotation_inverse(fit.rotation),
		                   glms_vec3_sub(bounds_corner(subject, corner), fit.target));
		const float to_fit = fmaxf(fabsf(seen.x) / half.x, fabsf(seen.y) / half.y);
		fit.distance =
			fmaxf(fit.distance, seen.z + SUBJECT_MARGIN * fmaxf(to_fit, projection->near));
		widest = fmaxf(widest, to_fit);
	}
	if (projection->orthographic && !has_fixed_width(camera))
		projection->width = 2 * half.x * SUBJECT_MARGIN * widest;
	fit.projection = *projection;
	fit.half = camera_half_view(&view);
	return fit;
}

static struct camera_fit with_dolly(const struct world *world, struct camera_fit fit, float dolly)
{
	const struct section *camera = camera_section(world);

	fit.distance *= 1 + dolly;
	if (fit.projection.orthographic && !has_fixed_width(camera))
		fit.projection.width *= 1 + dolly;
	if (!section_gives(camera, "far"))
		fit.projection.far = fmaxf(camera->values.projection.far, 4 * fit.distance);
	return fit;
}

static vec3s position_of(struct camera_fit fit)
{
	return vec3_step(fit.target, rotation_apply(fit.rotation, AXIS_Z), fit.distance);
}

static void place_camera(struct engine *engine, struct camera_fit fit, unsigned parts,
                         nanoseconds over)
{
	struct world *world = engine->world;
	struct scene *scene = &world->scene;

	apply_rest(world, scene->camera, transform_rigid(position_of(fit), fit.rotation), parts,
	           engine->now, over);
	node_tweens_aim(&world->motion.tweens, scene, scene->camera, (struct look_at){fit.target, true},
	                engine->now);
	scene->projection = fit.projection;
}

void framing_apply(struct engine *engine, unsigned parts, nanoseconds over)
{
	if (!section_frames_scene(camera_section(engine->world)))
		return;

	const struct camera_fit fit = fit_subject(engine, engine->picture, NULL);
	place_camera(engine, with_dolly(engine->world, fit, engine->framing.held_dolly), parts, over);
}

/* Returns the scene at rest. If `posed`, only rotations and robots' prismatic joints are applied.
 * So the limbs' length bounds the dolly, however far a tracker moves a figure. */
static struct scene scene_in_place(struct engine *engine, bool posed)
{
	struct scene scene = engine->world->scene;
	struct framing_scratch *scratch = &engine->framing_scratch;
	__typeof__(scratch->posed_worlds) *worlds =
		posed ? &scratch->posed_worlds : &scratch->rest_worlds;

	array_reserve(&scratch->locals, scene.nodes.count);
	array_reserve(worlds, scene.nodes.count);
	for (int node = 0; node < scene.nodes.count; node++) {
		scratch->locals.items[node] = scene.nodes.items[node].rest;
		if (posed)
			transform_copy_parts(&scratch->locals.items[node], &scene.locals.items[node],
			                     scene.nodes.items[node].value_source ? PART_ALL : PART_ROTATION);
	}
	scene.worlds.items = worlds->items;
	chain_resolve(scratch->locals.items, scene.parents.items, scene.nodes.count, worlds->items);
	return scene;
}

/* The view frustum's four sides and its near plane, in world space. Each is scaled so that its dot
 * product with a point is the dolly that brings the point inside it, or negative if it is inside.
 */
struct view_volume {
	vec4s planes[5];
};

static struct view_volume volume_of(const struct scene *scene, struct camera_fit fit,
                                    nanoseconds now)
{
	const struct camera_rig *rig = &scene->rig;
	const vec3s shift =
		rig->followed == NO_NODE ? GLMS_VEC3_ZERO : mat4_origin(scene->worlds.items[rig->followed]);
	const vec3s target = glms_vec3_add(fit.target, shift);
	const versors rotation = rotation_mul(camera_rig_rotation(rig, to_seconds(now)), fit.rotation);

	/* A dolly widens an orthographic view, and moves a perspective one back. */
	const float back = 1 / fit.distance, z = fit.projection.orthographic ? 0 : back;
	const float reach = fit.projection.orthographic ? REACH_MARGIN : REACH_MARGIN * back;
	const float x = reach / fit.half.x, y = reach / fit.half.y;
	struct view_volume volume = {{{{x, 0, z, -1}},
	                              {{-x, 0, z, -1}},
	                              {{0, y, z, -1}},
	                              {{0, -y, z, -1}},
	                              {{0, 0, back, fit.projection.near * back - 1}}}};

	for (int i = 0; i < COUNT_OF(volume.planes); i++) {
		const vec3s normal = rotation_apply(rotation, glms_vec3(volume.planes[i]));
		volume.planes[i] = glms_vec4(normal, volume.planes[i].w - glms_vec3_dot(normal, target));
	}
	return volume;
}

static float dolly_for_bounds(const struct view_volume *volume, struct bounds bounds)
{
	float dolly = 0;

	for (int i = 0; i < COUNT_OF(volume->planes); i++)
		dolly = glm_max(bounds_farthest(&bounds, volume->planes[i]), dolly);
	return dolly;
}

/* The test uses points of the surface. A box's corners would move the camera for a limb that is
 * still in the picture. */
static float dolly_for_drawable(const struct view_volume *volume, const struct scene *scene,
                                const struct drawable *drawable)
{
	float dolly = 0;

	array_for_each(bone, &drawable->mesh->bones) {
		const mat4s joint =
			glms_scale(scene->worlds.items[drawable->node + 1 + bone->joint], drawable->size);

		for (int i = 0; i < bone->extreme_count; i++) {
			const vec3s point = mat4_point(joint, bone->extremes[i]);
			dolly = glm_max(dolly_for_bounds(volume, (struct bounds){point, point}), dolly);
		}
	}
	return dolly;
}

static bool is_framed(const struct scene *scene, const struct drawable *drawable)
{
	return drawable->material.opacity > 0 && !drawable->material.shadow_only &&
	       scene_node_visible(scene, drawable->node) &&
	       !chain_descends(scene->parents.items, drawable->node, scene->camera);
}

/* A figure that `set` has put outside the picture counts for less, the farther out it rests. */
static float dolly_for_poses(struct engine *engine, struct camera_fit fit)
{
	float dolly = engine->framing.held_dolly;
	if (!framing_follows_poses(engine->world))
		return dolly;

	const struct scene posed = scene_in_place(engine, true);
	const struct view_volume volume = volume_of(&posed, fit, engine->now);
	struct scene resting = {0};

	array_for_each(drawable, &posed.drawables) {
		if (!drawable->mesh || drawable->mesh->bones.count == 0 ||
		    dolly_for_bounds(&volume, drawable_bounds(&posed, drawable)) <= dolly ||
		    !is_framed(&posed, drawable))
			continue;

		const float reach = dolly_for_drawable(&volume, &posed, drawable);
		if (reach <= dolly)
			continue;
		if (resting.nodes.count == 0)
			resting = scene_in_place(engine, false);
		dolly = fmaxf(dolly, reach - 2 * dolly_for_drawable(&volume, &resting, drawable));
	}
	return fminf(dolly, FRAMING_MOST_DOLLY);
}

void framing_apply_posed(struct engine *engine)
{
	struct world *world = engine->world;
	const struct camera_fit fit = fit_subject(engine, engine->picture, NULL);

	engine->dolly = dolly_for_poses(engine, fit);
	place_camera(engine, with_dolly(world, fit, engine->dolly), 0, 0);
	node_tweens_advance(&world->motion.tweens, &world->scene, world->scene.camera, engine->now);
}

/* A camera in mid-tween is fitted as it faces now, so that the subject stays in the view. */
void framing_apply_to_view(struct engine *engine, struct view *view)
{
	const struct world *world = engine->world;
	if (!section_frames_scene(camera_section(world)))
		return;

	const struct node *camera = &world->scene.nodes.items[view->camera];
	const struct transform *local = &world->scene.locals.items[view->camera];
	const bool tweens = !glms_vec3_eqv(local->position, camera->rest.position);
	const versors orbit = camera_rig_rotation(&world->scene.rig, to_seconds(engine->now));
	struct camera_fit fit = fit_subject(engine, view->size, tweens ? &local->rotation : NULL);

	fit = with_dolly(world, fit, dolly_for_poses(engine, fit));
	view->projection = fit.projection;
	if (!(world->scene.posed.items[view->camera] & PART_POSITION))
		view_move_camera(view, rotation_apply(orbit, local->position),
		                 rotation_apply(orbit, position_of(fit)));
}
