// The vertex shader for every surface. STROKE widens lines and points in screen space. FLAT_COLOR
// draws one flat colour, for depth passes and outlines. HULL inflates the mesh for MToon's outline.
// REPLACES_COLOR ignores the vertex colour. VERTEX_HOOK calls a user's shader.

attribute vec3 rs_a_normal; // For a stroke, this is the position of its other end.
attribute vec4 rs_a_color;  // The vertex colour, in linear RGBA.
attribute vec4 rs_a_params; // The amounts of tint, skin colour, gloss and glow.
attribute vec4 rs_a_uvs;    // Both sets. A stroke has its offset across and along, in half widths.
attribute vec4 rs_a_tangent;

uniform mat4 rs_clip_from_world;
uniform vec4 rs_fog_from_world;
uniform vec4 rs_pixel;     // A pixel's size and an outline's offset, both in clip space.
uniform vec3 rs_colors[3]; // The front, back and skin colours, in linear RGB.
uniform float rs_facing;   // It is -1 if front faces are clockwise.
uniform vec4 rs_finish;    // The factors of a vertex's gloss and metalness, then the least of each.
uniform vec4 rs_hull_from_world; // It gives the width of MToon's outline, in metres.
uniform float rs_width, rs_exposure;
uniform vec2 rs_uv_scale, rs_uv_offset;
uniform mat4 rs_shadow_from_world; // It gives the shadow map's texels and depth.
uniform vec4 rs_shadow_light; // The light's position or, with w = 0, the direction to it.
uniform vec2 rs_shadow_normal_bias;  // A fixed offset, and one for each metre from the light.

#if STROKE
vec4 rs_widen(vec4 here, vec4 there)
{
	// An end behind the camera has no place on the screen, so it is clipped to the near plane.
	float inside = here.z + here.w, other_inside = there.z + there.w;
	if (inside * other_inside < 0.0) {
		vec4 crossing = mix(here, there, inside / (inside - other_inside));
		if (inside < 0.0)
			here = crossing;
		else
			there = crossing;
	}

	vec2 along = (there.xy / there.w - here.xy / here.w) / rs_pixel.xy;
	along = dot(along, along) > 1e-6 ? normalize(along) : vec2(1.0, 0.0);
	vec2 pixels = 0.5 * rs_width * (rs_a_uvs.x * vec2(-along.y, along.x) + rs_a_uvs.y * along);
	return vec4(here.xy + pixels * rs_pixel.xy * here.w, here.zw);
}
#endif

#if VERTEX_LIGHTING
vec3 rs_vertex_light(vec3 normal)
{
	vec3 light = rs_ambient_on(normal);
#if DIRECTIONALS > 0
	for (int i = int(SHADOW == 1); i < DIRECTIONALS; i++)
		light += rs_directionals[2 * i + 1].rgb * max(dot(normal, rs_directionals[2 * i].xyz), 0.0);
#endif
	return light;
}
#endif

vec3 rs_tinted(vec3 color, vec3 tint)
{
	return REPLACES_COLOR == 1 ? tint : color * mix(vec3(1.0), tint, rs_a_params.x);
}

void vertex(inout vec3 position, inout vec3 normal, inout vec2 uv);

void main()
{
	vec3 position = rs_a_position, normal = rs_a_normal;
	vec2 uv = STROKE == 1 ? 0.5 + 0.5 * rs_a_uvs.yx : rs_a_uvs.xy;
#if VERTEX_HOOK && !STROKE
	vertex(position, normal, uv);
	position = rs_on_trial ? rs_a_position : position;
#endif

	rs_Affine rows = rs_vertex_matrix();
	vec4 world = vec4(rs_transform(rows, vec4(position, 1.0)), 1.0);
#if LIT
	normal = normalize(rs_transform_normal(rows, normal));
	rs_v_normal = normal * rs_facing;
#endif
#if HULL
	world.xyz += rs_v_normal * (rs_a_params.z * dot(rs_hull_from_world, world));
#endif
	gl_Position = rs_clip_from_world * world;
#if HULL
	// An outline of no width must stay behind its surface.
	gl_Position.z += 1e-6 * gl_Position.w;
#endif
#if STROKE
	vec4 other_end = vec4(rs_transform(rows, vec4(normal, 1.0)), 1.0);
	gl_Position = rs_widen(gl_Position, rs_clip_from_world * other_end);
#endif
	rs_v_world = world.xyz;
	rs_v_fog = dot(rs_fog_from_world, world);
	rs_v_uv = uv * rs_uv_scale + rs_uv_offset;
	rs_v_second_uv = rs_a_uvs.zw * rs_uv_scale + rs_uv_offset;
	rs_v_alpha = rs_a_color.a;

#if FLAT_COLOR
	gl_Position.xy += rs_pixel.zw * gl_Position.w;
#elif !UNIFORM_VERTEX_COLOR
	vec3 color = rs_a_color.rgb * mix(vec3(1.0), rs_colors[2], rs_a_params.y);
#if INSTANCED
	rs_front = rs_back = rs_tinted(color, rs_instance_color);
#else
	rs_front = rs_tinted(color, rs_colors[0]);
	rs_back = rs_tinted(color, rs_colors[1]);
#endif
	rs_gloss = max(rs_a_params.z * rs_finish.x, rs_finish.z);
	rs_metalness = max(rs_a_weights.w * rs_finish.y, rs_finish.w);
	rs_glow = rs_a_params.w * rs_exposure;
#endif

#if NORMAL_MAP || CLEARCOAT_NORMAL_MAP
	// Morphs and stretching tilt the tangent, so it is made perpendicular to the normal again.
	vec3 tangent = rs_transform(rows, vec4(rs_a_tangent.xyz, 0.0));
	float bump_scale = CLEARCOAT_NORMAL_MAP > 0 ? 1.0 : rs_normal_scale;
	tangent -= normal * dot(normal, tangent);
	tangent *= inversesqrt(dot(tangent, tangent) + 1e-30) * bump_scale;
	rs_v_tangent = tangent;
	rs_v_bitangent = cross(normal, tangent) * sign(rs_a_tangent.w * rs_determinant(rows));
#endif
#if VERTEX_LIGHTING
	rs_v_light = rs_vertex_light(rs_v_normal);
#endif
#if VERTEX_SHADING && LIT
	rs_v_color = rs_display(rs_albedo(rs_front) * rs_v_light + rs_emitted());
#elif VERTEX_SHADING
	rs_v_color = rs_display(rs_front);
#endif

#if SHADOW
	// Normal bias moves the lookup off the surface, to its lit side, to prevent shadow acne.
	vec3 to_light = rs_shadow_light.xyz - world.xyz * rs_shadow_light.w;
	float light_depth = (rs_shadow_from_world * world).w;
	float normal_bias = rs_shadow_normal_bias.x + rs_shadow_normal_bias.y * light_depth;
	float side = dot(normal, to_light) < 0.0 ? -1.0 : 1.0;
	vec3 offset = normal * normal_bias * side;

	// MToon is lit past its terminator, where a mesh's own shadow has a sawtooth edge. Looking
	// further out leaves only the shadows of things that are well apart, as in a drawing.
	if (MTOON == 1)
		offset = 0.04 * (normal + normalize(to_light)) + normal * normal_bias;
	rs_v_shadow = rs_shadow_from_world * vec4(world.xyz + offset, 1.0);
#endif
}
