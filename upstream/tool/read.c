#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/locked.h"
#include "base/path.h"
#include "base/text.h"
#include "base/worker.h"
#include "config/instructions.h"
#include "lsp/lsp.h"
#include "tool/image.h"
#include "tool/map.h"
#include "tool/page.h"
#include "tool/textfile.h"
#include "tool/tool.h"

enum {
    DEFAULT_MAX_LINES = 2000,
    DEFAULT_MAX_BYTES = 51200,
    PREVIEW_BYTES = 200,
    MAX_NEAR_NAMES = 3,
    REST_MAP_BYTES = 4000,
    FOLDER_MAP_BYTES = 12000,
};

/* The worker fills this in, and the loop then asks the session what the model has already. */
struct reading {
    char *path;
    const char *name;
    struct page page;
    bool is_text;
    bool counted; /* page.total is all the lines there are */
    uint64_t hash;
    struct buf out;
    struct buf map; /* of the declarations that did not fit */
    json *instructions;
    struct strv warnings;
    struct error err;
};

static int fail_missing(const struct call *call, struct reading *reading)
{
    char *folder = path_parent(reading->path), *list;
    struct strv names = {0}, near = {0};

    folder_list(&names, folder, NULL);
    text_nearest(&near, path_name(reading->path), &names, MAX_NEAR_NAMES);
    for (size_t i = 0; i < near.len; i++) {
        char *path = path_join(folder, near.at[i]);

        str_set(&near.at[i], path_shorten(call->project->directory, path));
        free(path);
    }
    list = strv_join(&near, ", ");
    error_fill(&reading->err, ERROR_NOT_FOUND, "File not found: %s%s%s", reading->name,
               near.len ? ". Near names: " : "", list);
    strv_release(&names);
    strv_release(&near);
    free(list);
    free(folder);
    return -1;
}

static void set_preview(struct call *call, struct slice text)
{
    size_t len = utf8_boundary(text, MIN_OF(text.len, PREVIEW_BYTES));

    json_set(call->metadata, "preview", json_slice(slice_part(text, 0, len)));
}

static void add_folder_map(struct call *call, struct reading *reading)
{
    bool partial;

    map_folder(&reading->map, call, reading->path, FOLDER_MAP_BYTES, &partial, NULL);
    if (reading->map.len)
        buf_printf(&reading->out, "\n<outline>\n%s</outline>", reading->map.data);
}

static int read_folder(struct call *call, struct reading *reading)
{
    const struct page *page = &reading->page;
    struct strv names = {0};
    struct buf rows = {0};
    size_t at = page->first - 1;
    json *entries;

    if (folder_list(&names, reading->path, &reading->err) < 0)
        return -1;
    entries = json_array();
    for (; at < names.len && at + 1 - page->first < page->max_lines && rows.len < page->max_bytes;
         at++) {
        char *path = path_join(reading->path, names.at[at]);
        size_t start = rows.len;

        buf_printf(&rows, "%s%s\n", names.at[at], folder_exists(path) ? "/" : "");
        json_append(entries, json_slice(slice_part(buf_slice(&rows), start, rows.len - 1)));
        free(path);
    }
    buf_printf(&reading->out, "<path>%s</path>\n<type>directory</type>\n<entries>\n%s",
               reading->name, buf_str(&rows));
    if (at < names.len)
        buf_printf(&reading->out, "(%zu entries in all; continue with offset=%zu)\n", names.len,
                   at + 1);
    else if (!rows.len)
        buf_printf(&reading->out, "(%zu entries in all)\n", names.len);
    buf_add_str(&reading->out, "</entries>");
    if (call->for_user)
        add_folder_map(call, reading);
    set_preview(call, buf_slice(&rows));
    json_set_bool(call->metadata, "truncated", at < names.len);
    json_set(call->metadata, "display",
             json_build("{type:'directory', path:s, entries:o, offset:z, totalEntries:z}",
                        reading->path, entries, page->first, names.len));
    strv_release(&names);
    buf_release(&rows);
    return 0;
}

static int read_image(struct call *call, struct reading *reading, const char *type, size_t size)
{
    const json *config = call->config->values;
    struct buf bytes = {0};
    int rc = 0;

    buf_printf(&reading->out, "%s (%s, %zu bytes) ", reading->name, type, size);
    if (!call->sees_images) {
        buf_add_str(&reading->out, "cannot be shown: this model takes only text.");
    } else if (image_check_size(type, size, config, &reading->err) < 0 ||
               file_read(&bytes, reading->path, size, &reading->err) < 0 ||
               image_check(buf_slice(&bytes), config, &reading->err) < 0) {
        rc = -1;
    } else {
        buf_add_str(&reading->out, "is attached.");
        call_attach(call, type, buf_slice(&bytes));
    }
    set_preview(call, buf_slice(&reading->out));
    buf_release(&bytes);
    return rc;
}

/* Replaces `block` with the file's next one, which is short only at the end. */
static int read_block(struct buf *block, int fd, struct error *err)
{
    ssize_t got = 1;

    buf_set_len(block, 0);
    while (got && block->len < TEXTFILE_BLOCK) {
        size_t room = TEXTFILE_BLOCK - block->len;

        got = read(fd, buf_reserve(block, room), room);
        if (got < 0 && errno != EINTR)
            return error_errno(err, "reading failed");
        buf_set_len(block, block->len + (size_t)MAX_OF(got, 0));
    }
    return 0;
}

static int page_decoded(struct reading *reading)
{
    struct textfile file = {0};
    struct buf bytes = {0};
    int rc = file_read(&bytes, reading->path, TEXTFILE_MAX_BYTES, &reading->err);

    if (rc == 0)
        rc = textfile_open(&file, buf_slice(&bytes), &reading->err);
    if (rc == 0)
        page_feed(&reading->page, file.body);
    reading->hash = textfile_hash(0, buf_slice(&bytes));
    reading->counted = true;
    textfile_release(&file);
    buf_release(&bytes);
    return rc;
}

/* A file too large to edit needs no hash of its whole, so it is read only as far as the page. */
static int page_stream(struct call *call, struct reading *reading, int fd, struct buf *block,
                       bool huge)
{
    for (bool first = true; block->len; first = false) {
        if (call->cancelled)
            return error_set(&reading->err, "interrupted");
        reading->hash = textfile_hash(reading->hash, buf_slice(block));
        page_feed(&reading->page, first ? slice_skip_bom(buf_slice(block)) : buf_slice(block));
        if (huge && reading->page.full)
            return 0;
        if (read_block(block, fd, &reading->err) < 0)
            return -1;
    }
    reading->counted = true;
    return 0;
}

static int read_content(struct call *call, struct reading *reading, int fd, struct buf *block,
                        size_t size)
{
    const char *type = image_type(buf_slice(block));
    bool huge = size > TEXTFILE_MAX_BYTES;
    int rc;

    if (type)
        return read_image(call, reading, type, size);
    if (!huge && textfile_needs_decoding(buf_slice(block)))
        rc = page_decoded(reading);
    else if (slice_count(buf_slice(block), '\0'))
        rc = error_set(&reading->err, "it is a binary file");
    else
        rc = page_stream(call, reading, fd, block, huge);
    if (rc < 0)
        return -1;
    page_end(&reading->page);
    reading->is_text = true;
    if (!reading->page.shown && reading->page.first > 1)
        return error_set(&reading->err, "offset %zu is past its end; it has %zu lines",
                         reading->page.first, reading->page.total);
    return 0;
}

/* Only for a read from the top that we cut short: a model that gives a range knows its way. */
static void map_the_rest(const struct call *call, struct reading *reading, int fd)
{
    const struct page *page = &reading->page;
    int64_t limit = json_int(call->input, "limit", 0);
    struct source source;

    if (!reading->is_text || page->first > 1 || page->shown >= page->total ||
        (size_t)limit == page->shown || !language_of(reading->path))
        return;
    if (source_read(&source, fd, language_of(reading->path), SIZE_MAX, NULL) == 0)
        outline_add_map(&reading->map, &source.outline, (uint32_t)page->shown + 1, REST_MAP_BYTES);
    source_release(&source);
}

static int read_file(struct call *call, struct reading *reading, size_t size)
{
    /* Without blocking, in case a FIFO has just taken its place. */
    int fd = guarded_open(reading->path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC), rc;
    struct buf block = {0};

    if (fd < 0)
        return error_errno(&reading->err, "cannot read %s", reading->name);
    rc = read_block(&block, fd, &reading->err);
    if (rc == 0)
        rc = read_content(call, reading, fd, &block, size);
    if (rc == 0)
        map_the_rest(call, reading, fd);
    close(fd);
    buf_release(&block);
    if (rc < 0)
        return error_prefix(&reading->err, "cannot read %s", reading->name);
    reading->instructions = instructions_near(call->project, reading->path, &reading->warnings);
    return 0;
}

static void read_work(void *arg)
{
    struct call *call = arg;
    struct reading *reading = call->state;
    struct stat info;

    if (stat(reading->path, &info) < 0) {
        if (errno == ENOENT)
            fail_missing(call, reading);
        else
            error_fill_errno(&reading->err, "cannot read %s", reading->name);
    } else if (S_ISDIR(info.st_mode)) {
        read_folder(call, reading);
    } else if (S_ISREG(info.st_mode)) {
        read_file(call, reading, (size_t)info.st_size);
    } else {
        error_fill(&reading->err, ERROR_INVALID, "cannot read %s: it is a %s, not a regular file",
                   reading->name, S_ISFIFO(info.st_mode) ? "named pipe" : "device or socket");
    }
}

static void add_page(struct reading *reading, size_t last, bool more)
{
    const struct page *page = &reading->page;
    struct buf *out = &reading->out;

    buf_printf(out, "<path>%s</path>\n<type>file</type>\n<content>\n", reading->name);
    buf_add_slice(out, buf_slice(&page->rows));
    if (!page->total)
        buf_add_str(out, "(empty file)\n");
    if (page->repaired)
        buf_add_str(out, "(Not UTF-8: \uFFFD stands for a byte that cannot be shown.)\n");
    if (more && reading->counted)
        buf_printf(out, "(%zu lines in all; continue with offset=%zu)\n", page->total, last + 1);
    else if (more)
        buf_printf(out, "(A very large file; continue with offset=%zu)\n", last + 1);
    buf_add_str(out, "</content>");
    if (reading->map.len)
        buf_printf(out, "\n<outline of=\"the rest\">\n%s</outline>", reading->map.data);
}

/* The start of the page without its line numbers. */
static void preview_page(struct call *call, const struct page *page)
{
    struct slice rows = buf_slice(&page->rows), row, number;
    struct buf text = {0};

    while (text.len < PREVIEW_BYTES && slice_split(&rows, '\n', &row)) {
        slice_split(&row, ' ', &number);
        buf_printf(&text, "%.*s%s", SLICE_ARGS(row), rows.len ? "\n" : "");
    }
    set_preview(call, buf_slice(&text));
    buf_release(&text);
}

static void show_text(struct call *call, struct reading *reading)
{
    const struct page *page = &reading->page;
    size_t last = page->first + MAX_OF(page->shown, 1) - 1;
    bool more = !reading->counted || last < page->total;
    int64_t earlier =
        call->host->shown(call, reading->path, reading->hash, (int64_t)page->first, (int64_t)last);

    if (earlier && page->shown) {
        buf_printf(&reading->out, "Lines %zu-%zu of %s are unchanged since result #%lld above.",
                   page->first, last, reading->name, (long long)earlier);
    } else {
        add_page(reading, last, more);
        call_saw_file(call, reading->path, reading->hash, (int64_t)page->first, (int64_t)last);
    }
    preview_page(call, page);
    json_set_bool(call->metadata, "truncated", more);
    json_set(call->metadata, "display",
             json_build("{type:'file', path:s, text:s, lineStart:z, lineEnd:z, totalLines:z}",
                        reading->path, json_str(call->metadata, "preview"), page->first,
                        page->shown ? last : 0, page->total));
}

/* As the remark, which stays in context when the read is pruned. */
static void add_instructions(struct call *call, struct reading *reading)
{
    json *loaded = json_array();
    struct buf text = {0};

    JSON_EACH (file, reading->instructions) {
        const char *path = json_str(file, "path");

        if (str_is(path, reading->path) || call->host->instructed(call, path) ||
            policy_decide(call->policy, "read", call_path_pattern(call, path)) == ACTION_DENY)
            continue;
        buf_printf(&text, "%s<system-reminder>\nInstructions from %s:\n%s\n</system-reminder>",
                   text.len ? "\n" : "", path_shorten(call->project->directory, path),
                   json_str(file, "text"));
        json_append(loaded, json_string(path));
    }
    for (size_t i = 0; i < reading->warnings.len; i++)
        buf_printf(&reading->out, "\n(%s)", reading->warnings.at[i]);
    json_set(call->metadata, "loaded", loaded);
    call->remark = text.data;
}

static void read_done(void *arg)
{
    struct call *call = arg;
    struct reading *reading = call->state;

    if (reading->err.message) {
        call_fail(call, "%s", reading->err.message);
        return;
    }
    if (reading->is_text) {
        show_text(call, reading);
        lsp_warm(call->config, call->project, reading->path);
    }
    if (!json_get(call->metadata, "truncated"))
        json_set_bool(call->metadata, "truncated", false);
    add_instructions(call, reading);
    call_succeed(call, buf_detach(&reading->out));
}

static void read_run(struct call *call)
{
    worker_submit(read_work, read_done, call);
}

static size_t positive_or(int64_t value, int64_t otherwise)
{
    return (size_t)(value > 0 ? value : otherwise);
}

static int read_prepare(struct call *call, struct error *err)
{
    const json *limits = json_get(call->config->values, "tool_output");
    const char *given = json_str(call->input, "filePath");
    size_t max_lines = positive_or(json_int(limits, "max_lines", 0), DEFAULT_MAX_LINES);
    size_t limit = positive_or(json_int(call->input, "limit", 0), INT64_MAX);
    struct reading *reading = xcalloc(1, sizeof(*reading));

    call->state = reading;
    reading->path = call_reach_to_read(call, given);
    reading->name = path_shorten(call->project->directory, reading->path);
    reading->page.first = positive_or(json_int(call->input, "offset", 0), 1);
    reading->page.max_lines = MIN_OF(limit, max_lines);
    reading->page.max_bytes = positive_or(json_int(limits, "max_bytes", 0), DEFAULT_MAX_BYTES);
    str_set(&call->title, call_path_pattern(call, reading->path));
    if (json_int(call->input, "offset", 0) < 0 || json_int(call->input, "limit", 0) < 0)
        return error_set(err, "offset and limit cannot be negative.");
    return 0;
}

static void read_release(struct call *call)
{
    struct reading *reading = call->state;

    if (!reading)
        return;
    free(reading->path);
    page_release(&reading->page);
    buf_release(&reading->out);
    buf_release(&reading->map);
    json_free(reading->instructions);
    strv_release(&reading->warnings);
    error_release(&reading->err);
    free(reading);
}

static const struct tool_param read_params[] = {
    {"filePath", "string", true},
    {"offset", "integer", false, "First line, from 1"},
    {"limit", "integer", false, "Line count"},
    {0},
};

const struct tool tool_read = {
    .name = "read",
    .description = "Read a text file as numbered lines (up to 2000), a folder, an image or a PDF. "
                   "Read several files in parallel.",
    .permission = "read",
    .flags = TOOL_READ_ONLY | TOOL_PARALLEL | TOOL_CUTS_OUTPUT,
    .params = read_params,
    .prepare = read_prepare,
    .run = read_run,
    .release = read_release,
};
