/* The suffixes of compressed files, archives and text. */
#include "postgres.h"

#include "input/suffixes.h"

#define WithoutAny(path, ...) WithoutSuffix(path, (const char *const[]){__VA_ARGS__, NULL})

static Slice
WithoutSuffix(Slice path, const char *const *suffixes)
{
	for (; *suffixes; suffixes++)
	{
		if (SliceEndsWith(path, *suffixes))
			return (Slice){path.data, path.len - (int) strlen(*suffixes)};
	}
	return path;
}

Slice
WithoutCompressionSuffix(Slice path)
{
	return WithoutAny(path, ".gz", ".zst", ".xz", ".bz2");
}

/* "nightly.tar.gz" gives "nightly", and "nightly.gz" stays as it is. */
Slice
WithoutArchiveSuffix(Slice path)
{
	Slice packed = WithoutCompressionSuffix(path);
	Slice bare = WithoutAny(packed, ".tar", ".zip", ".tgz", ".tzst", ".txz", ".tbz2", ".tbz");

	return bare.len < packed.len ? bare : path;
}

bool
IsNamedAsArchive(const char *path)
{
	return WithoutArchiveSuffix(SliceOf(path)).len < SliceOf(path).len;
}

/* Checkpoints, arrays, libraries and documents that are archives inside, but never of logs. */
bool
IsNamedAsPackage(const char *path)
{
	Slice name = SliceOf(path);

	return WithoutAny(name, ".pt", ".pth", ".ckpt", ".keras", ".nemo", ".npz", ".jar", ".whl",
					  ".apk", ".xlsx", ".docx", ".pptx", ".ods", ".odt")
			   .len < name.len;
}

bool
IsNamedAsText(const char *path)
{
	Slice name = WithoutCompressionSuffix(SliceOf(path));

	return WithoutAny(name, ".log", ".txt", ".json", ".jsonl", ".out", ".err", ".md", ".csv",
					  ".tsv", ".js")
			   .len < name.len;
}
