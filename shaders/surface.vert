attribute vec3 a_normal;
attribute vec3 a_color;  // linear
attribute vec4 a_finish; // tint, skin, gloss, glow

uniform mat4 u_clip_from_world;
uniform vec4 u_depth_from_world;
uniform vec3 u_colors[3]; // front, back and skin; linear
uniform vec3 u_material;  // opacity, gloss, and -1 if clockwise faces are the fronts
uniform mat3 u_normal_matrix;
uniform mat4 u_shadow_from_world;
uniform vec4 u_shadow_light; // a place or, with w = 0, a direction
uniform vec2 u_shadow_lift;  // a fixed distance, and one for each metre from the light

varying vec4 v_world; // and the depth that fog counts
varying vec4 v_front; // and the glow
varying vec4 v_back;  // and the opacity
#if LIT
varying vec4 v_normal; // and the gloss
#endif
#if SHADOW
varying vec4 v_shadow;
#endif

void main()
{
	Placement rows = placement();
	vec4 world = vec4(place(rows, vec4(a_position, 1.0)), 1.0);
	gl_Position = u_clip_from_world * world;

	vec3 color = a_color * mix(vec3(1.0), u_colors[2], a_finish.y);
	v_world = vec4(world.xyz, dot(u_depth_from_world, world));
	v_front = vec4(color * mix(vec3(1.0), u_colors[0], a_finish.x), a_finish.w);
	v_back = vec4(color * mix(vec3(1.0), u_colors[1], a_finish.x), u_material.x);

#if LIT
#if BONES > 0
	vec3 normal = normalize(place(rows, vec4(a_normal, 0.0)));
#else
	vec3 normal = normalize(u_normal_matrix * a_normal);
#endif
	v_normal = vec4(normal * u_material.z, max(a_finish.z, u_material.y));
#endif

#if SHADOW
	// Looked up a little off the surface, on its lit side, so that it does not shadow itself.
	vec3 to_light = u_shadow_light.xyz - world.xyz * u_shadow_light.w;
	float lift = u_shadow_lift.x + u_shadow_lift.y * (u_shadow_from_world * world).w;
	float side = dot(normal, to_light) < 0.0 ? -1.0 : 1.0;
	v_shadow = u_shadow_from_world * vec4(world.xyz + normal * lift * side, 1.0);
#endif
}
