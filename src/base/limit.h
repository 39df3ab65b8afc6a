/* Every limit that a user can meet. docs/limits.md lists them. */
#pragma once

enum {
	MIB = 1 << 20,
	LIMIT_LINE_BYTES = 4 * MIB,
	LIMIT_FILE_BYTES = 64 * MIB,
	LIMIT_STORED_BYTES =
		512 * MIB, /* a line or its bytes in a recording, which may hold a whole state */
	LIMIT_MODEL_BYTES = 256 * MIB, /* with all the files that it refers to */
	LIMIT_REFERRED_FILES = 1024,
	LIMIT_IMPORT_MEMORY = 1024 * MIB,
	LIMIT_IMPORT_SECONDS = 60,
	LIMIT_IMPORT_WARNINGS = 32,
	LIMIT_IMPORTS = 2, /* at once */
	LIMIT_CACHE_BYTES = 512 * MIB,
	LIMIT_CACHE_ENTRIES = 1024,
	LIMIT_CLIPS = 1024, /* in one model */
	LIMIT_HISTORY_BYTES = 16 * MIB,
	LIMIT_HISTORY_FILE_BYTES = 256 * MIB, /* of large uploads, which are not in memory */
	LIMIT_DUMPED_FILE_BYTES = 1024 * MIB, /* the same, with every repeat */
	LIMIT_UNREAD_BYTES = 512 * MIB,       /* of all clients' spooled replies */
	LIMIT_UNREAD_MEMORY_BYTES = 64 * MIB, /* the same, where the spool has no disk */
	LIMIT_UNREAD_RECORDING_BYTES = 128 * MIB,
	LIMIT_CLIENTS = 256,
	LIMIT_NODES = 100000,
	LIMIT_LAYOUTS = 4096,                 /* of one connection */
	LIMIT_BOUND_JOINTS = 2 * LIMIT_NODES, /* in all of them */
	LIMIT_TREE_DEPTH = 512,
	LIMIT_JOINTS = 2048,
	LIMIT_LIGHTS = 8,
	LIMIT_CLIP_PLANES = 4,
	LIMIT_UNIFORMS = 16,
	LIMIT_POINTS = 4096,
	LIMIT_PEOPLE = 64, /* in one frame of landmarks */
	LIMIT_TEXT_BYTES = 4096,
	LIMIT_CONTACT_NODES = 32,
	LIMIT_TEXTURE_SIDE = 4096, /* the most that [assets] max_texture may be */
	AUTO_TEXTURE_SIDE = 2048,  /* which every Pi can draw */
	LIMIT_NAME_BYTES = 128,
	LIMIT_INCLUDES = 256,
	LIMIT_PICTURE_SIDE = 4096,
	LIMIT_IMAGE_SIDE = 16384, /* of a file that is read */
	LIMIT_IMAGE_PIXELS = 8192 * 8192,
	LIMIT_SEQUENCE_FRAMES = 1000000,
};

/* Keeps lengths, angles and times far from the range where their products overflow. */
#define LIMIT_MAGNITUDE 1e9
