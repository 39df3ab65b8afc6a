#include "motion/mover.h"

struct mover *movers_find(const struct movers *movers, const struct scene *scene, int node)
{
	const int index = scene->nodes.items[node].mover;
	return index == NO_INDEX ? NULL : &movers->all.items[index];
}

static struct mover *find_or_add(struct movers *movers, struct scene *scene, int node)
{
	int *index = &scene->nodes.items[node].mover;
	if (*index == NO_INDEX) {
		const struct transform here = scene->locals.items[node];
		*index = movers->all.count;
		array_append(&movers->all,
		             (struct mover){.node = node,
		                            .from = here,
		                            .to = here,
		                            .spun = NO_ROTATION,
		                            .look_at = scene->nodes.items[node].look_at.point});
	}
	return &movers->all.items[*index];
}

static bool easing(const struct mover *mover, nanoseconds now)
{
	return now < mover->since + mover->duration;
}

static bool spinning(const struct mover *mover)
{
	return !glms_vec3_eq(mover->spin, 0);
}

/* It runs from 0 to 1 while the mover is easing. */
static float progress(const struct mover *mover, nanoseconds now)
{
	const float t = (float)(now - mover->since) / (float)mover->duration;
	return mover->under_way ? t : ease_in_out(t);
}

double mover_sweep_left(const struct mover *mover, nanoseconds now)
{
	return easing(mover, now) ? mover->sweep * (1 - (double)progress(mover, now)) : 0;
}

static versors turned(versors rotation, vec3s axis, double angle)
{
	return rotation_mul(rotation, glms_quatv((float)remainder(angle, 2 * M_PI), axis));
}

static vec3s look_offset_left(const struct mover *mover, nanoseconds now)
{
	return glms_vec3_scale(mover->look_offset, easing(mover, now) ? 1 - progress(mover, now) : 0);
}

/* The ends are left out, because a look straight up or down there would have no heading. */
static versors facing(const struct mover *mover, float t)
{
	const vec3s first =
		glms_vec3_sub(glms_vec3_add(mover->look_at, mover->look_offset), mover->from.position);
	const vec3s last = glms_vec3_sub(mover->look_at, mover->to.position);

	t = glm_clamp(t, 1e-5f, 1 - 1e-5f);
	return rotation_looking(vec3_step(glms_vec3_scale(first, 1 - t), last, t));
}

/* Only what the ends have beyond facing the point, such as a roll, is blended. */
static struct transform aimed_blend(const struct mover *mover, float t)
{
	struct transform from = mover->from, to = mover->to;

	from.rotation = rotation_mul(rotation_inverse(facing(mover, 0)), from.rotation);
	to.rotation = rotation_mul(rotation_inverse(facing(mover, 1)), to.rotation);

	struct transform local = transform_blend(&from, &to, t);
	local.rotation = rotation_mul(facing(mover, t), local.rotation);
	return local;
}

static struct transform eased(const struct mover *mover, nanoseconds now)
{
	if (!easing(mover, now))
		return mover->to;
	if (mover->aimed)
		return aimed_blend(mover, progress(mover, now));
	if (mover->sweep == 0 || glms_vec3_eq(mover->axis, 0))
		return transform_blend(&mover->from, &mover->to, progress(mover, now));

	/* The blend covers only what the sweep does not, such as a start that is off the axis. */
	struct transform swept = mover->from;
	swept.rotation = turned(swept.rotation, mover->axis, mover->sweep);
	struct transform local = transform_blend(&swept, &mover->to, progress(mover, now));
	local.rotation = turned(local.rotation, mover->axis, -mover_sweep_left(mover, now));
	return local;
}

static versors spun(const struct mover *mover, nanoseconds now)
{
	return rotation_mul(mover->spun,
	                    rotation_from_spin(mover->spin, to_seconds(now - mover->spin_since)));
}

struct transform movers_target(const struct movers *movers, const struct scene *scene, int node)
{
	const struct mover *mover = movers_find(movers, scene, node);
	return mover ? mover->to : scene->locals.items[node];
}

struct transform movers_destination(const struct movers *movers, const struct scene *scene,
                                    int node, nanoseconds now)
{
	const struct mover *mover = movers_find(movers, scene, node);
	struct transform target = movers_target(movers, scene, node);
	if (mover)
		target.rotation = rotation_mul(target.rotation, spun(mover, now));
	return target;
}

void movers_send(struct movers *movers, struct scene *scene, int node,
                 const struct transform *target, unsigned parts, nanoseconds now,
                 nanoseconds duration)
{
	struct mover *mover =
		duration ? find_or_add(movers, scene, node) : movers_find(movers, scene, node);
	if (!mover) {
		transform_copy_parts(&scene->locals.items[node], target, parts);
		return;
	}

	if (duration) {
		mover->from = eased(mover, now);
		mover->sweep = mover_sweep_left(mover, now);
		mover->look_offset = look_offset_left(mover, now);
		mover->under_way = easing(mover, now) && (mover->under_way || now > mover->since);
		mover->since = now;
		mover->duration = duration;
	} else {
		transform_copy_parts(&mover->from, target, parts);
	}
	transform_copy_parts(&mover->to, target, parts);
	mover->aimed = false;
}

void movers_aim(struct movers *movers, struct scene *scene, int node, struct look_at look_at,
                nanoseconds now)
{
	struct node *aiming = &scene->nodes.items[node];
	struct mover *mover = movers_find(movers, scene, node);

	if (mover) {
		/* A point that is set in the middle of an ease jumps, as a position does. */
		if (!glms_vec3_eqv(mover->look_at, look_at.point))
			mover->look_offset = mover->since == now
			                         ? glms_vec3_add(mover->look_offset,
			                                         glms_vec3_sub(mover->look_at, look_at.point))
			                         : GLMS_VEC3_ZERO;
		mover->look_at = look_at.point;
		if (mover->since == now)
			mover->aimed =
				aiming->look_at.given && look_at.given && !(aiming->posed & PART_ROTATION);
	}
	aiming->look_at = look_at;
}

vec3s movers_look_at(const struct movers *movers, const struct scene *scene, int node,
                     nanoseconds now)
{
	const struct mover *mover = movers_find(movers, scene, node);
	return mover ? glms_vec3_add(mover->look_at, look_offset_left(mover, now))
	             : scene->nodes.items[node].look_at.point;
}

void movers_spin(struct movers *movers, struct scene *scene, int node, vec3s degrees_per_second,
                 nanoseconds now)
{
	struct mover *mover = movers_find(movers, scene, node);
	if (glms_vec3_eqv(mover ? mover->spin : GLMS_VEC3_ZERO, degrees_per_second))
		return;

	mover = find_or_add(movers, scene, node);
	mover->spun = spun(mover, now);
	mover->spin = degrees_per_second;
	mover->spin_since = now;

	/* Where it stops is from now on its pose. */
	if (!spinning(mover) && rotation_angle_between(mover->spun, NO_ROTATION) != 0) {
		mover->from.rotation = rotation_mul(mover->from.rotation, mover->spun);
		mover->to.rotation = rotation_mul(mover->to.rotation, mover->spun);
		mover->spun = NO_ROTATION;
		scene->nodes.items[node].posed |= PART_ROTATION;
	}
}

void movers_rewind(struct movers *movers, const struct scene *scene, int node, nanoseconds now)
{
	struct mover *mover = movers_find(movers, scene, node);
	if (mover) {
		mover->spun = NO_ROTATION;
		mover->spin_since = now;
	}
}

void movers_halt(struct movers *movers, struct scene *scene, int node)
{
	struct mover *mover = movers_find(movers, scene, node);
	if (!mover)
		return;

	*mover = movers->all.items[--movers->all.count];
	scene->nodes.items[mover->node].mover = scene->nodes.items[node].mover;
	scene->nodes.items[node].mover = NO_INDEX;
}

bool movers_advance(struct movers *movers, struct scene *scene, int node, nanoseconds now)
{
	const struct mover *mover = movers_find(movers, scene, node);
	if (!mover)
		return false;

	struct transform *local = &scene->locals.items[node];
	*local = eased(mover, now);
	local->rotation = rotation_mul(local->rotation, spun(mover, now));
	if (!easing(mover, now) && !spinning(mover))
		movers_halt(movers, scene, node);
	return true;
}

void movers_inherit(struct movers *movers, struct scene *scene, int node, const struct mover *old,
                    unsigned posed, unsigned possible, nanoseconds now)
{
	struct mover *mover = find_or_add(movers, scene, node);

	transform_copy_parts(&mover->from, &old->from, easing(old, now) ? possible : posed);
	transform_copy_parts(&mover->to, &old->to, posed);
	mover->since = old->since;
	mover->duration = old->duration;
	mover->under_way = old->under_way;
	mover->sweep = old->sweep;
	mover->aimed = old->aimed;
	mover->look_offset = old->look_offset;
	if (old->aimed)
		mover->look_offset =
			glms_vec3_add(old->look_offset, glms_vec3_sub(old->look_at, mover->look_at));
	if (spinning(mover)) {
		const bool same_rate = glms_vec3_eqv(mover->spin, old->spin);
		mover->spun = same_rate ? old->spun : spun(old, now);
		mover->spin_since = same_rate ? old->spin_since : now;
	}
}

bool movers_moving(const struct movers *movers, nanoseconds now)
{
	array_for_each(mover, &movers->all)
		if (easing(mover, now) || spinning(mover))
			return true;
	return false;
}
