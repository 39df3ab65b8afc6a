/* Defines every limit that a user can meet. docs/limits.md lists them. */
#pragma once

enum {
	MIB = 1 << 20,
	LIMIT_LINE_BYTES = 4 * MIB,
	LIMIT_FILE_BYTES = 64 * MIB,
	LIMIT_RADIANCE_BYTES = 512 * MIB, /* This applies to an .hdr file that the config names. */
	/* This limits one line or payload of a recording, which may hold a whole saved state. */
	LIMIT_STORED_BYTES = 512 * MIB,
	LIMIT_MODEL_BYTES = 256 * MIB, /* This includes the files that the model refers to. */
	LIMIT_REFERRED_FILES = 1024,
	LIMIT_IMPORT_MEMORY = 1024 * MIB,
	LIMIT_IMPORT_SECONDS = 60,
	LIMIT_IMPORT_WARNINGS = 32,
	LIMIT_IMPORTS = 2, /* This many models may be imported at once. */
	LIMIT_CACHE_BYTES = 512 * MIB,
	LIMIT_CACHE_ENTRIES = 1024,
	LIMIT_CLIPS = 1024, /* One model may have this many animation clips. */
	LIMIT_HISTORY_BYTES = 16 * MIB,
	LIMIT_HISTORY_FILE_BYTES = 256 * MIB, /* Large uploads in the history, which are on disk. */
	LIMIT_DUMPED_FILE_BYTES = 1024 * MIB, /* Large uploads in a dump, counting every repeat. */
	LIMIT_UNREAD_BYTES = 512 * MIB,       /* The spooled replies of all clients together. */
	LIMIT_UNREAD_MEMORY_BYTES = 64 * MIB, /* Those replies when the spool has no disk. */
	LIMIT_UNREAD_RECORDING_BYTES = 128 * MIB,
	LIMIT_CLIENTS = 256,
	LIMIT_NODES = 100000,
	LIMIT_LAYOUTS = 4096,                 /* The layouts that one connection has bound. */
	LIMIT_BOUND_JOINTS = 2 * LIMIT_NODES, /* The joints in all of one connection's layouts. */
	LIMIT_TREE_DEPTH = 512,
	LIMIT_JOINTS = 2048,
	LIMIT_LIGHTS = 8,
	LIMIT_CLIP_PLANES = 4,
	LIMIT_UNIFORMS = 16,
	LIMIT_POINTS = 4096,
	LIMIT_PEOPLE = 64, /* One frame of landmarks may hold this many people. */
	LIMIT_TEXT_BYTES = 4096,
	LIMIT_LETTERING_CHARACTERS = 100,
	LIMIT_CONTACT_NODES = 32,
	LIMIT_TEXTURE_SIDE = 4096, /* This is the highest [assets] max_texture. */
	AUTO_TEXTURE_SIDE = 2048,  /* Every Pi can draw a texture of this size. */
	LIMIT_NAME_BYTES = 128,
	LIMIT_INCLUDES = 256,
	LIMIT_PICTURE_SIDE = 4096,
	LIMIT_IMAGE_SIDE = 16384, /* This applies to an image file that is read. */
	LIMIT_IMAGE_PIXELS = 8192 * 8192,
	LIMIT_LOSSLESS_WEBP_PIXELS = 4096 * 4096, /* It also applies to a lossy WebP with alpha. */
	LIMIT_SEQUENCE_FRAMES = 1000000,
};

/* Keeps lengths, angles and times far from the range where their products overflow. */
#define LIMIT_MAGNITUDE 1e9
