#include "tool/map.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/locked.h"
#include "tool/search_output.h"

enum { MAX_FILES = 200, MIN_BYTES_A_FILE = 400 };

int source_read(struct source *out, int fd, enum language language, size_t max_bytes,
                struct error *err)
{
    struct stat info;

    *out = (struct source){0};
    if (fstat(fd, &info) < 0 || !S_ISREG(info.st_mode))
        return error_set(err, "it is not a regular file");
    size_t size = MIN_OF((size_t)info.st_size, max_bytes);

    if (size > OUTLINE_MAX_BYTES)
        return error_set(err, "it is over %d MB", OUTLINE_MAX_BYTES >> 20);
    ssize_t got = pread(fd, buf_reserve(&out->bytes, size), size, 0);

    if (got < 0)
        return error_errno(err, "reading failed");
    buf_set_len(&out->bytes, (size_t)got);
    if (memchr(out->bytes.data, 0, out->bytes.len))
        return error_set(err, "it is binary, or not in UTF-8");
    out->outline = outline_scan(language, buf_slice(&out->bytes));
    return 0;
}

int source_load(struct source *out, const char *path, size_t max_bytes, struct error *err)
{
    int fd = guarded_open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);

    *out = (struct source){0};
    if (fd < 0)
        return error_errno(err, "opening failed");
    int rc = source_read(out, fd, language_of(path), max_bytes, err);

    close(fd);
    return rc;
}

void source_release(struct source *source)
{
    buf_release(&source->bytes);
    free(source->outline.list.at);
}

static bool add_file(struct buf *out, const struct call *call, const struct hit *file,
                     size_t max_bytes)
{
    struct source source = {0};
    bool whole = false;

    search_add_path(out, call, file);
    if (!call_may_read(call, file->path)) {
        buf_add_str(out, " (reading needs permission)\n");
    } else if (source_load(&source, file->path, SIZE_MAX, NULL) < 0) {
        buf_add_str(out, " (not scanned)\n");
    } else {
        buf_add_str(out, source.outline.list.len ? ":\n" : "\n");
        whole = outline_add_map(out, &source.outline, 0, max_bytes);
    }
    source_release(&source);
    return whole;
}

static bool add_files(struct buf *out, const struct call *call, const struct search_result *files,
                      size_t max_bytes)
{
    size_t limit = out->len + max_bytes, done = 0;
    bool whole = !files->more && !files->gaps.len;

    /* What a small file leaves of its share goes to the later ones. */
    for (; done < files->hits.len && out->len < limit && !call->cancelled; done++) {
        size_t share = (limit - out->len) / (files->hits.len - done);

        whole &= add_file(out, call, &files->hits.at[done], MAX_OF(share, MIN_BYTES_A_FILE));
    }
    if (done < files->hits.len || files->more)
        buf_printf(out, "(Only the first %zu files are shown. Outline a subfolder for more.)\n",
                   done);
    for (size_t i = 0; i < files->gaps.len; i++)
        buf_printf(out, "(%s)\n", files->gaps.at[i]);
    return whole && done == files->hits.len;
}

int map_folder(struct buf *out, const struct call *call, const char *folder, size_t max_bytes,
               bool *partial, struct error *err)
{
    char *pattern = language_glob();
    struct glob sources = {0};
    struct search_spec spec = {call->project, folder, &sources, .max_hits = MAX_FILES,
                               .cancelled = &call->cancelled};
    struct search_result files = {0};
    int rc = glob_parse(&sources, pattern, err);

    if (rc == 0)
        rc = search_run(&files, &spec, err);
    if (rc == 0)
        *partial = !add_files(out, call, &files, max_bytes);
    search_result_release(&files);
    glob_release(&sources);
    free(pattern);
    return rc;
}
