ringside-import(1)

# NAME

ringside-import - read one model or picture file for Ringside

# DESCRIPTION

*ringside*(1) and *ringctl*(1) run this program to read every picture, and every
model but a BVH file, so that a damaged one cannot harm them. It is not run by hand: to see what
a file holds, use *ringside inspect* _FILE_.

It limits itself to 1024 MiB of memory and 60 seconds of processor time. It gets
the model, and each file that the model refers to, through a pipe.

# ENVIRONMENT

*ringside* and *ringctl* read these variables.

*RINGSIDE_IMPORTER*
	The program to run, in place of the *ringside-import* beside them.

*CACHE_DIRECTORY*
	Imported models and pictures are kept in its folder _models_. The service's is
	_/var/cache/ringside_; otherwise it is _$XDG_CACHE_HOME/ringside_ or
	_~/.cache/ringside_. It may be deleted at any time. _/dev/null_ keeps nothing.

*TMPDIR*
	Decoded pixels and clients' files are kept in unnamed files in this folder, so
	that they take no memory. It is _/var/tmp_ by default.

# SEE ALSO

*ringside*(1), *ringctl*(1)
