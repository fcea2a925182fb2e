#include "tool/search_output.h"

#include "base/path.h"
#include "base/text.h"

const char *search_path_argument(const struct call *call)
{
    const char *path = json_str(call->input, "path");

    return str_blank(path) ? "." : path;
}

void search_add_path(struct buf *out, const struct call *call, const struct hit *hit)
{
    const char *path = path_shorten(call->project->directory, hit->path);

    /* A name could otherwise pass for several results. */
    if (strpbrk(path, "\r\n"))
        json_write_string(out, slice_of(path));
    else
        utf8_repair(out, slice_of(path));
}

char *search_conclude(struct buf *out, struct call *call, struct search_result *result,
                      const char *count_key)
{
    if (!result->hits.len)
        buf_add_str(out, "No files found");
    if (result->more)
        buf_printf(out, "\n\n(Only the first %zu are shown. Narrow the path or pattern.)",
                   result->hits.len);
    if (result->gaps.len) {
        char *gaps = strv_join(&result->gaps, " ");
        buf_add_str(out, "\n\n(Partial results. ");
        utf8_repair(out, slice_of(gaps));
        buf_add_char(out, ')');
        free(gaps);
    } else if (!result->hits.len && result->some_ignored) {
        buf_add_str(out, "\n(Ignored files and folders are searched only when given as path.)");
    }
    json_set_bool(call->metadata, "truncated", result->more || result->gaps.len);
    json_set_num(call->metadata, count_key, (double)result->hits.len);
    search_result_release(result);
    return buf_detach(out);
}
