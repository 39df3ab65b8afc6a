#include "motion/morph.h"

void morph_override_apply(struct morph_override *override, float *weight, nanoseconds now)
{
	if (!override->posed && !override->duration)
		return;

	if (now < override->since + override->duration) {
		const float t = (float)(now - override->since) / (float) override->duration;
		*weight =
			glm_lerp(override->from, override->target, override->under_way ? t : ease_in_out(t));
	} else {
		*weight = override->target;
		*override = (struct morph_override){override->posed, override->target};
	}
}

void morph_override_send(struct morph_override *override, float *weight, float target,
                         nanoseconds now, nanoseconds duration)
{
	morph_override_apply(override, weight, now);

	const bool under_way =
		duration && override->duration && (override->under_way || now > override->since);
	*override = (struct morph_override){true, target, *weight, now, duration, under_way};
	morph_override_apply(override, weight, now);
}
