uniform mat4 u_clip_from_world;

void main()
{
	gl_Position = u_clip_from_world * vec4(place(placement(), vec4(a_position, 1.0)), 1.0);
}
