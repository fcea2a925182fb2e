#include "review/report.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "review/lines.h"

enum { EARLIER_MAX_CHARS = 160, LINE_MAX_BYTES = 1000 };

static void add_place(struct buf *out, const json *comment, const char *path)
{
    struct buf place = {0};

    for (const char *at = path; *at; at++)
        buf_add_char(&place, (char)(*at == '\n' ? ' ' : *at));
    if (json_get(comment, "line"))
        buf_printf(&place, ":%" PRId64, json_int(comment, "line", 0));
    if (json_get(comment, "endLine"))
        buf_printf(&place, "-%" PRId64, json_int(comment, "endLine", 0));
    text_fence(out, path, 1);
    buf_printf(out, strchr(path, '`') ? " %s " : "%s", buf_str(&place));
    text_fence(out, path, 1);
    if (json_get(comment, "line") && json_is(comment, "side", "old"))
        buf_add_str(out, " (before the change)");
    if (json_bool(comment, "outdated", false))
        buf_add_str(out, " (outdated)");
    buf_release(&place);
}

static void add_comment(struct buf *out, const json *comment, const char *path)
{
    const char *code = json_str(comment, "code");

    buf_add_str(out, "\n### ");
    add_place(out, comment, path);
    if (json_str(comment, "severity"))
        buf_printf(out, " · %s", json_str(comment, "severity"));
    buf_add_str(out, "\n\n");
    if (!str_blank(code)) {
        text_fence(out, code, 3);
        buf_printf(out, "\n%s\n", code);
        text_fence(out, code, 3);
        buf_add_str(out, "\n\n");
    }
    buf_printf(out, "%.*s\n", SLICE_ARGS(slice_trim(slice_of(json_str(comment, "text")))));
}

/* One that was sent counts as agreed until its lines have been changed. */
static const char *section_of(const json *comment)
{
    if (json_is(comment, "status", "open"))
        return "Open";
    if (json_is(comment, "status", "sent"))
        return json_bool(comment, "outdated", false) ? NULL : "Agreed";
    return json_is(comment, "status", "agreed") ? "Agreed" : NULL;
}

char *report_markdown(const json *state)
{
    static const char *const sections[] = {"Agreed", "Open"};
    struct buf out = {0};
    size_t total = 0;

    buf_printf(&out, "# Review: %s\n", json_str(state, "title"));
    if (json_str(state, "summary"))
        buf_printf(&out, "\n%s\n", json_str(state, "summary"));
    for (size_t i = 0; i < ARRAY_LEN(sections); i++) {
        size_t count = 0;

        JSON_EACH (comment, json_get(state, "comments")) {
            if (!str_is(section_of(comment), sections[i]))
                continue;
            if (!count++)
                buf_printf(&out, "\n## %s\n", sections[i]);
            add_comment(&out, comment, json_str_or(comment, "path", ""));
        }
        total += count;
    }
    buf_add_str(&out, total ? "" : "\nNo comments.\n");
    return buf_detach(&out);
}

char *report_request(const json *state, const char *note, const char *directory)
{
    struct buf comments = {0}, out = {0};

    JSON_EACH (comment, json_get(state, "comments")) {
        char *path = path_join(json_str(state, "root"), json_str_or(comment, "path", ""));

        if (json_is(comment, "status", "agreed"))
            add_comment(&comments, comment, path_shorten(directory, path));
        free(path);
    }
    if (!comments.len && str_blank(note))
        return NULL;
    buf_printf(&out, "My review (%s).", json_str(state, "title"));
    if (comments.len)
        buf_add_str(&out, " Fix what each comment raises, or tell me why not.");
    if (!str_blank(note))
        buf_printf(&out, "\n\n%s", note);
    buf_printf(&out, "\n%s", buf_str(&comments));
    buf_release(&comments);
    return buf_detach(&out);
}

void report_file_name(struct buf *out, const struct change *change)
{
    json *file = review_file(change);

    buf_printf(out, "%s (%s", change->file, change->old_file ? "renamed from " : change->status);
    buf_add_str(out, change->old_file);
    if (json_get(file, "mode"))
        buf_printf(out, ", mode %s", json_str(file, "mode"));
    if (json_get(file, "binary"))
        buf_add_str(out, ", binary)\n");
    else
        buf_printf(out, ", +%zu -%zu)\n", change->additions, change->deletions);
    json_free(file);
}

void report_hunks(struct buf *out, const struct change *change)
{
    struct patch_lines lines = lines_of(change);

    VEC_EACH (line, lines.list) {
        size_t len = line->text.len - slice_ends(line->text, "\r");
        size_t shown = len > LINE_MAX_BYTES ? utf8_boundary(line->text, LINE_MAX_BYTES) : len;
        bool numbered = line->old || line->new;

        if (numbered)
            buf_printf(out, "%c%" PRId64 " ", line->text.data[0],
                       line->new ? line->new : line->old);
        utf8_repair(out, slice_part(line->text, numbered, shown));
        buf_add_str(out, shown < len ? "…\n" : "\n");
    }
    free(lines.list.at);
}

void report_earlier(struct buf *out, const json *state)
{
    JSON_EACH (comment, json_get(state, "comments")) {
        char *text = text_one_line(json_str_or(comment, "text", ""), EARLIER_MAX_CHARS);

        if (!json_bool(comment, "outdated", false)) {
            buf_add_str(out, "- ");
            add_place(out, comment, json_str_or(comment, "path", ""));
            buf_printf(out, " [%s] %s\n", json_str_or(comment, "status", ""), text);
        }
        free(text);
    }
}
