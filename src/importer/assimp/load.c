/* Runs assimp with custom I/O callbacks, so that it opens files only through input_open(). */
#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <string.h>

#include "base/file.h"
#include "importer/assimp/conversion.h"

struct assimp_io {
	struct conversion *conversion;
	char *name; /* The name by which assimp knows the main file. */
	GBytes *bytes;
	struct error missing; /* The first failure to open a file; a later success clears it. */
};

struct assimp_stream {
	struct aiFile file;
	GBytes *bytes;
	size_t position;
};

static size_t stream_size(struct aiFile *file)
{
	return g_bytes_get_size(((struct assimp_stream *)file)->bytes);
}

static size_t stream_tell(struct aiFile *file)
{
	return ((struct assimp_stream *)file)->position;
}

static size_t stream_read(struct aiFile *file, char *buffer, size_t size, size_t count)
{
	struct assimp_stream *stream = (struct assimp_stream *)file;

	count = size ? MIN(count, (stream_size(file) - stream->position) / size) : 0;
	if (count)
		memcpy(buffer, (const char *)g_bytes_get_data(stream->bytes, NULL) + stream->position,
		       count * size);
	stream->position += count * size;
	return count;
}

static aiReturn stream_seek(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
	const size_t from[] = {
		[aiOrigin_SET] = 0, [aiOrigin_CUR] = stream_tell(file), [aiOrigin_END] = stream_size(file)};

	if (from[origin] + offset > stream_size(file))
		return aiReturn_FAILURE;
	((struct assimp_stream *)file)->position = from[origin] + offset;
	return aiReturn_SUCCESS;
}

/* Only OBJ has side files, for its materials. assimp tries several spellings of each name. */
static GBytes *open_side_file(struct assimp_io *loading, const char *path)
{
	struct conversion *conversion = loading->conversion;
	struct error error;
	g_autoptr(GBytes) bytes = input_open(conversion->input, path, &error);

	if (!bytes) {
		if (!loading->missing.code)
			loading->missing = error;
		return NULL;
	}
	g_autofree char *spelled = g_strdelimit(g_strdup(path), "\\", '/');
	g_free(conversion->materials_folder);
	conversion->materials_folder = g_path_get_dirname(spelled);
	loading->missing.code = ERROR_NONE;

	g_autoptr(GBytes) text = input_plain_text(bytes);
	return mtl_prepare(text, conversion->dialect->blender_shininess > 0,
	                   conversion->mtl_transforms);
}

static struct aiFile *open_stream(struct aiFileIO *io, const char *path, const char *mode)
{
	struct assimp_io *loading = (struct assimp_io *)io->UserData;
	GBytes *bytes =
		strcmp(path, loading->name) ? open_side_file(loading, path) : g_bytes_ref(loading->bytes);
	if (!bytes)
		return NULL;

	struct assimp_stream *stream = g_new(struct assimp_stream, 1);
	*stream = (struct assimp_stream){
		{.ReadProc = stream_read,
	     .TellProc = stream_tell,
	     .FileSizeProc = stream_size,
	     .SeekProc = stream_seek},
		bytes,
	};
	return &stream->file;
}

static void close_stream(struct aiFileIO *io, struct aiFile *file)
{
	g_bytes_unref(((struct assimp_stream *)file)->bytes);
	g_free(file);
}

static struct aiPropertyStore *create_properties(void)
{
	struct aiPropertyStore *store = aiCreatePropertyStore();

	aiSetImportPropertyInteger(store, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
	aiSetImportPropertyInteger(store, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, true);
	aiSetImportPropertyInteger(store, AI_CONFIG_IMPORT_FBX_OPTIMIZE_EMPTY_ANIMATION_CURVES, false);
	aiSetImportPropertyInteger(store, AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
	aiSetImportPropertyInteger(store, AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
	return store;
}

const struct aiScene *convert_load(struct conversion *conversion, GBytes *bytes,
                                   struct error *error)
{
	/* If an OBJ's material library is missing, assimp tries one named after the OBJ itself. */
	g_autofree char *stem = g_strdelimit(file_stem(conversion->input->path), "\\", '_');
	g_autofree char *name = g_strconcat(stem, ".", conversion->dialect->ending, NULL);
	struct assimp_io loading = {conversion, name, bytes};
	struct aiFileIO io = {open_stream, close_stream, (char *)&loading};
	struct aiPropertyStore *properties = create_properties();

	const struct aiScene *scene = aiImportFileExWithProperties(name, 0, &io, properties);
	aiReleasePropertyStore(properties);
	if (!scene && strstr(aiGetErrorString(), "bad_alloc"))
		return fail_null(error, ERROR_LIMIT,
		                 "it is damaged, or importing it is past the limit of %d MiB of memory",
		                 LIMIT_IMPORT_MEMORY / MIB);
	if (!scene)
		return fail_null(error, ERROR_BAD_FILE, "cannot be read as %s: %.400s",
		                 conversion->dialect->name, aiGetErrorString());
	if (loading.missing.code)
		input_warn(conversion->input, "its materials are left out: %s", loading.missing.message);
	return scene;
}
