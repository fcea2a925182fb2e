#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tool/map.h"
#include "tool/search_output.h"

enum { MAX_MAP_BYTES = 24000 };

static int map_file(struct buf *out, const struct call *call, bool *partial, struct error *err)
{
    const char *path = call->state;
    struct source source;
    int rc = source_load(&source, path, SIZE_MAX, err);

    if (rc == 0 && !language_of(path))
        rc = error_set(err, "it is not Rust, TypeScript, JavaScript, Python, Go, C, C++, Java or "
                            "C#. Read it instead");
    if (rc == 0)
        *partial = !outline_add_map(out, &source.outline,
                                    (uint32_t)json_int(call->input, "offset", 0), MAX_MAP_BYTES);
    source_release(&source);
    return rc;
}

static char *outline_work(struct call *call, struct error *err)
{
    const char *path = call->state;
    struct buf out = {0};
    bool partial = false;
    int rc = folder_exists(path) ? map_folder(&out, call, path, MAX_MAP_BYTES, &partial, err)
                                 : map_file(&out, call, &partial, err);

    if (rc < 0) {
        error_fill_prefix(err, "cannot outline %s", path_shorten(call->project->directory, path));
        buf_release(&out);
        return NULL;
    }
    json_set_bool(call->metadata, "truncated", partial);
    if (!out.len)
        return xstrdup("No declarations found");
    buf_set_len(&out, out.len - 1);
    return buf_detach(&out);
}

static int outline_prepare(struct call *call, struct error *err)
{
    (void)err;
    call->state = call_reach_to_read(call, search_path_argument(call));
    str_set(&call->title, call_path_pattern(call, call->state));
    return 0;
}

static void outline_run(struct call *call)
{
    call_on_worker(call, outline_work);
}

static void outline_release(struct call *call)
{
    free(call->state);
}

const struct tool tool_outline = {
    .name = "outline",
    .description = "Map the functions, types and constants of a source file or a folder, with "
                   "their lines, to read only the part you need.",
    .permission = "read",
    .flags = TOOL_READ_ONLY | TOOL_PARALLEL | TOOL_RARE,
    .params = (const struct tool_param[]){{"path", "string", true, "File or folder"},
                                          {"offset", "integer", false, "In a file: first line"},
                                          {0}},
    .prepare = outline_prepare,
    .run = outline_run,
    .release = outline_release,
};
