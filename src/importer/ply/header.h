/* Parses a PLY file's header, which describes the layout of the rows that follow it. */
#pragma once

#include "base/array.h"
#include "base/error.h"

enum ply_encoding { PLY_TEXT, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN };
enum ply_type { PLY_I8, PLY_U8, PLY_I16, PLY_U16, PLY_I32, PLY_U32, PLY_F32, PLY_F64, PLY_NONE };
enum ply_subject { PLY_VERTICES, PLY_FACES, PLY_EDGES, PLY_OTHERS };

enum ply_role {
	PLY_X,
	PLY_Y,
	PLY_Z,
	PLY_NORMAL_X,
	PLY_NORMAL_Y,
	PLY_NORMAL_Z,
	PLY_RED,
	PLY_GREEN,
	PLY_BLUE,
	PLY_U,
	PLY_V,
	PLY_FROM,
	PLY_TO,
	PLY_RING,
	PLY_RING_UVS, /* This and PLY_RING, a face's vertex indices, are lists. */
	PLY_UNUSED,
};

struct ply_property {
	enum ply_role role;
	enum ply_type type;
	enum ply_type length_type; /* PLY_NONE unless the property is a list. */
};

struct ply_element {
	enum ply_subject subject;
	int count;
	bool has[PLY_UNUSED + 1];
	ARRAY(struct ply_property) properties;
};

struct ply_layout {
	enum ply_encoding encoding;
	ARRAY(struct ply_element) elements;
	char *texture; /* The texture's file name, or NULL. */
	size_t size;   /* The header's size in bytes. */
};

/* `layout` must start zeroed. The caller finishes it even on failure. */
bool ply_layout_read(struct ply_layout *layout, GBytes *bytes, struct error *error);
void ply_layout_finish(struct ply_layout *layout);
