// Puts a vertex in the world. BONES is the size of the palette, or 0 for a rigid mesh.

attribute vec3 rs_a_position;

#if BONES > 0
attribute vec3 rs_a_bones; // two indices, and the weight of the second out of 255
uniform vec4 rs_rows[3 * BONES];
#else
uniform vec4 rs_rows[3];
#endif

// The top three rows of an affine matrix. VC4 fetches an indexed uniform one float at a time, so
// the fourth would cost a third more.
struct rs_Placement {
	vec4 x, y, z;
};

rs_Placement rs_placement()
{
#if BONES > 0
	int first = 3 * int(rs_a_bones.x);
	rs_Placement rows = rs_Placement(rs_rows[first], rs_rows[first + 1], rs_rows[first + 2]);
#if BLENDS_BONES
	int second = 3 * int(rs_a_bones.y);
	float weight = rs_a_bones.z / 255.0;
	rows.x = mix(rows.x, rs_rows[second], weight);
	rows.y = mix(rows.y, rs_rows[second + 1], weight);
	rows.z = mix(rows.z, rs_rows[second + 2], weight);
#endif
	return rows;
#else
	return rs_Placement(rs_rows[0], rs_rows[1], rs_rows[2]);
#endif
}

vec3 rs_place(rs_Placement rows, vec4 v)
{
	return vec3(dot(rows.x, v), dot(rows.y, v), dot(rows.z, v));
}
