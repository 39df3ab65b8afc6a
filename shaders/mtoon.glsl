// VRM's MToon: a ramp from a shade colour to the lit colour, with a RIM and a matcap. HULL draws
// the outline, on the back faces of the inflated mesh.

uniform vec3 rs_shade_color, rs_rim_color, rs_matcap_color, rs_outline_color;
uniform float rs_shading_shift, rs_shading_shift_scale, rs_toony;
uniform float rs_rim_power, rs_rim_lift, rs_rim_lighting_mix, rs_outline_lighting_mix;
uniform vec3 rs_camera_up;
uniform float rs_exposure;

vec3 rs_lit_color, rs_shaded_color;
vec3 rs_all_light; // The sum of the lights' colours, whatever their directions.

vec3 rs_indirect(vec3 base)
{
	rs_lit_color = base;
	rs_shaded_color = rs_shade_color * rs_shade_map.rgb;
	rs_all_light = rs_ambient_on(rs_normal);
	return base * rs_all_light;
}

vec3 rs_direct(vec3 to_light, vec3 light, float unshadowed)
{
	float shift = SHADING_SHIFT_MAP > 0 ? rs_shading_shift_scale * rs_shading_shift_map.r : 0.0;
	float facing = dot(rs_normal, to_light) + rs_shading_shift + shift;
	float lit = clamp(0.5 + 0.5 * facing / max(1.0 - rs_toony, 1e-3), 0.0, 1.0);

	rs_all_light += light;
	return light * mix(rs_shaded_color, rs_lit_color, lit * unshadowed);
}

vec3 rs_rim()
{
	float edge = clamp(1.0 - dot(rs_normal, rs_to_eye) + rs_rim_lift, 1e-5, 1.0);
	vec3 rim = RIM == 1 ? rs_rim_color * pow(edge, rs_rim_power) : vec3(0.0);

#if MATCAP_MAP
	vec3 right = normalize(cross(rs_camera_up, rs_to_eye));
	rs_uvs[2] = 0.5 + 0.5 * vec2(dot(right, rs_normal), dot(cross(rs_to_eye, right), rs_normal));
	rim += rs_matcap_color * rs_matcap_map.rgb;
#endif
	return rim * rs_rim_map.rgb;
}

// Each light adds at least the shade colour, even from behind, so a few of them would bleach the
// figure. Their sum is therefore held to 1, at which the figure has the colours that were painted.
vec3 rs_combine(vec3 reflected, vec3 emission)
{
	float dimming = rs_exposure / max(rs_max(rs_all_light), max(rs_exposure, 1e-6));
	vec3 rim_light = mix(vec3(rs_exposure), rs_all_light * dimming, rs_rim_lighting_mix);
	vec3 color = reflected * dimming + emission;

	return HULL == 1 ? rs_outline_color * mix(vec3(1.0), color, rs_outline_lighting_mix)
	                 : color + rs_rim() * rim_light;
}
