/* What is found in a project or downloaded. */
#include <zlib.h>

#include "base/archive.h"
#include "base/text.h"
#include "fuzz.h"
#include "project/git_index.h"
#include "project/glob.h"
#include "project/ignore.h"
#include "project/outline.h"

/* A path, then the rules. */
void fuzz_ignore(struct slice input)
{
    char *name = fuzz_field(&input), *path = xasprintf("%s/%s", fuzz_folder(), name);

    fuzz_file(".gitignore", input);
    struct ignore *rules = ignore_enter(NULL, fuzz_folder(), HAS_GITIGNORE);

    /* A rule may be for folders alone, but none is for files alone. */
    if (*name && !str_ends(name, "/") && ignore_matches(rules, path, false))
        CHECK(ignore_matches(rules, path, true) || slice_count(input, '!'));
    ignore_drop(rules);
    free(path);
    free(name);
}

/* A path, then the pattern. A walk skips a folder that holds a match only if told to by "!". */
void fuzz_glob(struct slice input)
{
    char *path = fuzz_field(&input), *pattern = fuzz_field(&input);
    bool clean = *path && *path != '/' && !str_ends(path, "/") && !strstr(path, "//");
    struct glob glob = {0};

    CHECK(glob_folder_len(pattern) <= strlen(pattern));
    if (glob_parse(&glob, pattern, NULL) == 0 && clean && !glob.negated &&
        glob_picks(&glob, path)) {
        for (char *slash; (slash = strrchr(path, '/'));) {
            *slash = '\0';
            CHECK(glob_may_pick_below(&glob, path));
        }
    }
    glob_release(&glob);
    free(pattern);
    free(path);
}

static bool lies_in(struct slice part, struct slice whole)
{
    return !part.len || (part.data >= whole.data && part.len <= whole.len &&
                         part.data + part.len <= whole.data + whole.len);
}

void fuzz_outline(struct slice input)
{
    size_t lines = slice_count(input, '\n') + 1;

    for (enum language language = LANGUAGE_C; language <= LANGUAGE_RUST; language++) {
        struct outline outline = outline_scan(language, input);
        struct buf text = {0};

        VEC_EACH (each, outline.list) {
            CHECK(lies_in(each->name, input) && lies_in(each->signature, input));
            CHECK(lies_in(each->doc, input));
            CHECK(each->first_line >= 1 && each->first_line <= each->last_line);
            CHECK(each->last_line <= lines);
            CHECK(each->parent <= (size_t)(each - outline.list.at));
            outline_add_name(&text, &outline, each);
        }
        outline_enclosing(&outline, 3);
        outline_add_map(&text, &outline, 1, 300);
        buf_release(&text);
        free(outline.list.at);
    }
}

static void see_indexed(void *log, const struct indexed *file)
{
    CHECK(*file->path);
    buf_add(log, file->id, 20);
}

void fuzz_index(struct slice input)
{
    char *folder = (char *)fuzz_folder();
    struct buf log = {0};

    fuzz_file("index", input);
    git_index_each(&(struct repo){folder, folder, folder}, see_indexed, &log);
    buf_release(&log);
}

/* The input is a zip file, or a tar file that is packed here, since mutations would break gzip. */
void fuzz_archive(struct slice input)
{
    const char *path = fuzz_file("archive", input);
    struct archive_entry entry;
    char piece[700];

    if (!slice_starts(input, "PK")) {
        gzFile packed = gzopen(path, "w0");

        gzwrite(packed, input.data, (unsigned)input.len);
        gzclose(packed);
    }
    struct archive *archive = archive_open(path, NULL);

    while (archive && archive_next(archive, &entry, NULL) > 0) {
        bool skipped = strlen(entry.name) % 2;
        uint64_t total = 0;

        for (ssize_t len;
             !skipped && (len = archive_read(archive, piece, sizeof(piece), NULL)) > 0;)
            total += (uint64_t)len;
        CHECK(total <= entry.size);
    }
    archive_close(archive);
}
