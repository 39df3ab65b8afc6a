#include "motion/node_tween.h"

struct node_tween *node_tweens_find(const struct node_tweens *tweens, const struct scene *scene,
                                    int node)
{
	const int index = scene->nodes.items[node].tween;
	return index == NO_INDEX ? NULL : &tweens->all.items[index];
}

static struct node_tween *find_or_add(struct node_tweens *tweens, struct scene *scene, int node)
{
	int *index = &scene->nodes.items[node].tween;
	if (*index == NO_INDEX) {
		const struct transform here = scene->locals.items[node];
		*index = tweens->all.count;
		array_append(&tweens->all,
		             (struct node_tween){.node = node,
		                                 .from = here,
		                                 .to = here,
		                                 .spun = NO_ROTATION,
		                                 .look_at = scene->nodes.items[node].look_at.point});
	}
	return &tweens->all.items[*index];
}

static bool easing(const struct node_tween *tween, nanoseconds now)
{
	return now < tween->since + tween->duration;
}

static bool spinning(const struct node_tween *tween)
{
	return !glms_vec3_eq(tween->spin, 0);
}

/* Returns the eased fraction, from 0 to 1. It is valid only while the tween is easing. */
static float progress(const struct node_tween *tween, nanoseconds now)
{
	const float t = (float)(now - tween->since) / (float)tween->duration;
	return tween->under_way ? t : ease_in_out(t);
}

double node_tween_sweep_left(const struct node_tween *tween, nanoseconds now)
{
	return easing(tween, now) ? tween->sweep * (1 - (double)progress(tween, now)) : 0;
}

static versors rotated_about(versors rotation, vec3s axis, double angle)
{
	return rotation_mul(rotation, glms_quatv((float)remainder(angle, 2 * M_PI), axis));
}

static vec3s look_offset_left(const struct node_tween *tween, nanoseconds now)
{
	return glms_vec3_scale(tween->look_offset, easing(tween, now) ? 1 - progress(tween, now) : 0);
}

/* Returns the look rotation at `t`. It avoids 0 and 1, where a vertical look has no heading. */
static versors facing(const struct node_tween *tween, float t)
{
	const vec3s first =
		glms_vec3_sub(glms_vec3_add(tween->look_at, tween->look_offset), tween->from.position);
	const vec3s last = glms_vec3_sub(tween->look_at, tween->to.position);

	t = glm_clamp(t, 1e-5f, 1 - 1e-5f);
	return rotation_looking(vec3_step(glms_vec3_scale(first, 1 - t), last, t));
}

/* Faces the look-at point, and blends only the ends' remaining rotation, such as a roll. */
static struct transform aimed_blend(const struct node_tween *tween, float t)
{
	struct transform from = tween->from, to = tween->to;

	from.rotation = rotation_mul(rotation_inverse(facing(tween, 0)), from.rotation);
	to.rotation = rotation_mul(rotation_inverse(facing(tween, 1)), to.rotation);

	struct transform local = transform_blend(&from, &to, t);
	local.rotation = rotation_mul(facing(tween, t), local.rotation);
	return local;
}

static struct transform eased(const struct node_tween *tween, nanoseconds now)
{
	if (!easing(tween, now))
		return tween->to;
	if (tween->aimed)
		return aimed_blend(tween, progress(tween, now));
	if (tween->sweep == 0 || glms_vec3_eq(tween->axis, 0))
		return transform_blend(&tween->from, &tween->to, progress(tween, now));

	/* The blend covers only what the sweep does not, such as a start that is off the axis. */
	struct transform swept = tween->from;
	swept.rotation = rotated_about(swept.rotation, tween->axis, tween->sweep);
	struct transform local = transform_blend(&swept, &tween->to, progress(tween, now));
	local.rotation = rotated_about(local.rotation, tween->axis, -node_tween_sweep_left(tween, now));
	return local;
}

static versors spun(const struct node_tween *tween, nanoseconds now)
{
	return rotation_mul(tween->spun,
	                    rotation_from_spin(tween->spin, to_seconds(now - tween->spin_since)));
}

struct transform node_tweens_target(const struct node_tweens *tweens, const struct scene *scene,
                                    int node)
{
	const struct node_tween *tween = node_tweens_find(tweens, scene, node);
	return tween ? tween->to : scene->locals.items[node];
}

struct transform node_tweens_destination(const struct node_tweens *tweens,
                                         const struct scene *scene, int node, nanoseconds now)
{
	const struct node_tween *tween = node_tweens_find(tweens, scene, node);
	struct transform target = node_tweens_target(tweens, scene, node);
	if (tween)
		target.rotation = rotation_mul(target.rotation, spun(tween, now));
	return target;
}

void node_tweens_send(struct node_tweens *tweens, struct scene *scene, int node,
                      const struct transform *target, unsigned parts, nanoseconds now,
                      nanoseconds duration)
{
	struct node_tween *tween =
		duration ? find_or_add(tweens, scene, node) : node_tweens_find(tweens, scene, node);
	if (!tween) {
		transform_copy_parts(&scene->locals.items[node], target, parts);
		return;
	}

	if (duration) {
		tween->from = eased(tween, now);
		tween->sweep = node_tween_sweep_left(tween, now);
		tween->look_offset = look_offset_left(tween, now);
		tween->under_way = easing(tween, now) && (tween->under_way || now > tween->since);
		tween->since = now;
		tween->duration = duration;
	} else {
		transform_copy_parts(&tween->from, target, parts);
	}
	transform_copy_parts(&tween->to, target, parts);
	tween->aimed = false;
}

void node_tweens_aim(struct node_tweens *tweens, struct scene *scene, int node,
                     struct look_at look_at, nanoseconds now)
{
	struct node *aiming = &scene->nodes.items[node];
	struct node_tween *tween = node_tweens_find(tweens, scene, node);

	if (tween) {
		/* A point that is set in the middle of an ease jumps, as a position does. */
		if (!glms_vec3_eqv(tween->look_at, look_at.point))
			tween->look_offset = tween->since == now
			                         ? glms_vec3_add(tween->look_offset,
			                                         glms_vec3_sub(tween->look_at, look_at.point))
			                         : GLMS_VEC3_ZERO;
		tween->look_at = look_at.point;
		if (tween->since == now)
			tween->aimed = aiming->look_at.given && look_at.given &&
			               !(scene->posed.items[node] & PART_ROTATION);
	}
	aiming->look_at = look_at;
}

vec3s node_tweens_look_at(const struct node_tweens *tweens, const struct scene *scene, int node,
                          nanoseconds now)
{
	const struct node_tween *tween = node_tweens_find(tweens, scene, node);
	return tween ? glms_vec3_add(tween->look_at, look_offset_left(tween, now))
	             : scene->nodes.items[node].look_at.point;
}

void node_tweens_spin(struct node_tweens *tweens, struct scene *scene, int node,
                      vec3s degrees_per_second, nanoseconds now)
{
	struct node_tween *tween = node_tweens_find(tweens, scene, node);
	if (glms_vec3_eqv(tween ? tween->spin : GLMS_VEC3_ZERO, degrees_per_second))
		return;

	tween = find_or_add(tweens, scene, node);
	tween->spun = spun(tween, now);
	tween->spin = degrees_per_second;
	tween->spin_since = now;

	/* The rotation at which a spin stops becomes the node's pose. */
	if (!spinning(tween) && rotation_angle_between(tween->spun, NO_ROTATION) != 0) {
		tween->from.rotation = rotation_mul(tween->from.rotation, tween->spun);
		tween->to.rotation = rotation_mul(tween->to.rotation, tween->spun);
		tween->spun = NO_ROTATION;
		scene->posed.items[node] |= PART_ROTATION;
	}
}

void node_tweens_rewind(struct node_tweens *tweens, const struct scene *scene, int node,
                        nanoseconds now)
{
	struct node_tween *tween = node_tweens_find(tweens, scene, node);
	if (tween) {
		tween->spun = NO_ROTATION;
		tween->spin_since = now;
	}
}

void node_tweens_halt(struct node_tweens *tweens, struct scene *scene, int node)
{
	struct node_tween *tween = node_tweens_find(tweens, scene, node);
	if (!tween)
		return;

	*tween = tweens->all.items[--tweens->all.count];
	scene->nodes.items[tween->node].tween = scene->nodes.items[node].tween;
	scene->nodes.items[node].tween = NO_INDEX;
}

bool node_tweens_advance(struct node_tweens *tweens, struct scene *scene, int node, nanoseconds now)
{
	const struct node_tween *tween = node_tweens_find(tweens, scene, node);
	if (!tween)
		return false;

	struct transform *local = &scene->locals.items[node];
	*local = eased(tween, now);
	local->rotation = rotation_mul(local->rotation, spun(tween, now));
	if (!easing(tween, now) && !spinning(tween))
		node_tweens_halt(tweens, scene, node);
	return true;
}

void node_tweens_inherit(struct node_tweens *tweens, struct scene *scene, int node,
                         const struct node_tween *old, unsigned posed, unsigned possible,
                         nanoseconds now)
{
	struct node_tween *tween = find_or_add(tweens, scene, node);

	transform_copy_parts(&tween->from, &old->from, easing(old, now) ? possible : posed);
	transform_copy_parts(&tween->to, &old->to, posed);
	tween->since = old->since;
	tween->duration = old->duration;
	tween->under_way = old->under_way;
	tween->sweep = old->sweep;
	tween->aimed = old->aimed;
	tween->look_offset = old->look_offset;
	if (old->aimed)
		tween->look_offset =
			glms_vec3_add(old->look_offset, glms_vec3_sub(old->look_at, tween->look_at));
	if (spinning(tween)) {
		const bool same_rate = glms_vec3_eqv(tween->spin, old->spin);
		tween->spun = same_rate ? old->spun : spun(old, now);
		tween->spin_since = same_rate ? old->spin_since : now;
	}
}

bool node_tweens_moving(const struct node_tweens *tweens, nanoseconds now)
{
	array_for_each(tween, &tweens->all)
		if (easing(tween, now) || spinning(tween))
			return true;
	return false;
}
