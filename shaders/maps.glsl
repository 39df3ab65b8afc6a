// Samples a material's textures. For each slot, COLOR_MAP and its like are the texture unit plus 1,
// or 0 for none. The renderer defines rs_color_map and its like as an rs_lookup, or as white. Slots
// that share a unit have the same lookup, which the compiler then makes once.

#if TEXTURE_UNITS > 0
uniform sampler2D rs_textures[TEXTURE_UNITS];
uniform vec3 rs_uv_transforms[2 * TEXTURE_UNITS];
#endif
uniform vec3 rs_uv_animation; // How far the UVs have scrolled, and their angle.

// The first UV set, the second, and a matcap's coordinates.
vec2 rs_uvs[3];

vec2 rs_transform_uv(vec2 uv, vec3 row, vec3 next_row)
{
	return vec2(dot(row, vec3(uv, 1.0)), dot(next_row, vec3(uv, 1.0)));
}

vec4 rs_decode(vec4 texel, int needed)
{
	return needed == 1 ? vec4(rs_to_linear(texel.rgb), texel.a) : texel;
}

#define rs_coordinates(unit, set, transformed) (transformed == 0 ? rs_uvs[set] : rs_transform_uv(rs_uvs[set], rs_uv_transforms[2 * unit], rs_uv_transforms[2 * unit + 1]))
#define rs_lookup(unit, set, transformed, decoded) rs_decode(texture2D(rs_textures[unit], rs_coordinates(unit, set, transformed)), decoded)

void rs_find_uvs()
{
	rs_uvs[0] = rs_v_uv;
	rs_uvs[1] = rs_v_second_uv;
#if UV_ANIMATION
	vec3 moved = rs_uv_animation * rs_uv_animation_mask_map.b;
	float c = cos(moved.z), s = sin(moved.z);
	rs_uvs[0] = mat2(c, s, -s, c) * (rs_uvs[0] - 0.5) + 0.5 + moved.xy;
#endif
}

// Returns the alpha of the colour's texture.
float rs_texture_alpha()
{
	float alpha = TEXTURE_ALPHA == 1 ? rs_color_map.a : 1.0;
#if FINE_ALPHA
	// Mipmaps fade hair and wires to below the threshold, so a finer level is sampled too.
	alpha = max(alpha, texture2D(rs_textures[0], rs_color_uv, -2.0).a);
#endif
	return alpha;
}

// Returns the unit normal of the side that shows.
vec3 rs_face_normal(vec3 normal)
{
	return normalize(TWO_SIDED == 0 || gl_FrontFacing ? normal : -normal);
}

// As in MikkTSpace, the interpolated tangent frame is used without normalizing it.
vec3 rs_mapped_normal(vec4 texel, float scale)
{
	vec3 tilt = texel.xyz - 0.5;
	tilt.xy *= scale;
	return rs_face_normal(mat3(rs_v_tangent, rs_v_bitangent, rs_v_normal) * tilt);
}
