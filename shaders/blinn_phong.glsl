// Lambert's diffuse shading, to which GLOSSY adds a Blinn-Phong highlight. It draws shapes, and any
// physically based material that is matt or that [render] shading has made simple.

vec3 rs_diffuse;

vec3 rs_indirect(vec3 base)
{
	rs_diffuse = rs_with_sheen(rs_albedo(base));
	if (VERTEX_LIGHTING == 1)
		return rs_diffuse * rs_v_light;
	return rs_diffuse * rs_ambient_on(rs_normal) * rs_unoccluded(base);
}

// The highlight is brighter the tighter it is.
vec3 rs_direct(vec3 to_light, vec3 light, float unshadowed)
{
	vec3 reflectance = rs_diffuse;
#if GLOSSY
	vec3 halfway = to_light + rs_to_eye;
	float aligned = max(dot(rs_normal, halfway) * inversesqrt(dot(halfway, halfway)), 1e-4);
	float polish = rs_gloss * rs_gloss;
	reflectance += 0.9 * polish * pow(aligned, 6.0 + 70.0 * polish);
#endif
	return light * reflectance * (unshadowed * max(dot(rs_normal, to_light), 0.0));
}

vec3 rs_combine(vec3 reflected, vec3 emission)
{
	return reflected + emission;
}
