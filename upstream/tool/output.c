/* Text gathers in `tail` until it passes a limit. Then its start moves to `head`, everything goes
 * to a file as well, and `tail` keeps only the latest. Past the file's cap, bytes that will not end
 * up in the tail are only counted, which is what makes a gigabyte cheap. */
#include "tool/output.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/codec.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"

enum {
    DEFAULT_MAX_LINES = 2000,
    DEFAULT_MAX_BYTES = 50 * 1024,
    MAX_LINE_BYTES = 64 * 1024, /* a longer line is cleaned in pieces */
    LATEST_BYTES = 16 * 1024,
    MAX_SAVED_MB = 16,
    MAX_SAVED_BYTES = MAX_SAVED_MB << 20,
    MAX_STORE_BYTES = 512 << 20,
    KEEP_SECONDS = 7 * 24 * 60 * 60,
    SWEEP_EVERY_MS = 60 * 60 * 1000,
};

struct output {
    struct call *call;
    size_t max_lines, max_bytes;
    struct buf raw; /* not cleaned yet */
    struct buf head, tail;
    uint64_t bytes;   /* all that was taken in */
    uint64_t skipped; /* of those, never cleaned or saved */
    size_t lines;     /* counted only until the cut */
    bool cut;
    int fd;
    char *path;
    struct error save_error;
};

struct saved_file {
    char *path;
    time_t changed;
    off_t bytes;
};

typedef VEC(struct saved_file) saved_files;

/* A sweep looks at every saved file, so it waits until there may be something to remove. */
static int64_t next_sweep_ms;
static size_t bytes_since_sweep;

static char *session_folder(const char *session_id)
{
    char *store = root_path(ROOT_DATA, "tool-output");
    struct buf path = {0};

    /* An imported session may have any id. */
    buf_printf(&path, "%s/%s", store, !*session_id || *session_id == '.' ? "_" : "");
    url_encode(&path, session_id, "");
    free(store);
    return buf_detach(&path);
}

static int link_or_copy(const char *from, const char *to, struct error *err)
{
    struct buf bytes = {0};
    int rc = 0;

    if (link(from, to) < 0 && (rc = file_read(&bytes, from, SIZE_MAX, err)) == 0)
        rc = file_replace(to, buf_slice(&bytes), 0600, err);
    buf_release(&bytes);
    return rc;
}

char *output_saved_path(const char *path)
{
    char *store = root_path(ROOT_DATA, "tool-output"), *real_store = path_real(store);
    char *real = path ? path_real(path) : NULL;

    if (real && !(path_within(real_store, real) && file_exists(real)))
        str_set(&real, NULL);
    free(real_store);
    free(store);
    return real;
}

char *output_share(const char *session_id, const char *path, struct error *err)
{
    char *folder = session_folder(session_id), *shared = path_join(folder, path_name(path));

    if (folder_make(folder, 0700, err) < 0 || link_or_copy(path, shared, err) < 0)
        str_set(&shared, NULL);
    free(folder);
    return shared;
}

void output_forget(const char *session_id)
{
    char *folder = session_folder(session_id);

    folder_remove(folder, NULL);
    free(folder);
}

/* Also removes the empty folders that it meets. */
static void list_saved(saved_files *out, const char *folder)
{
    struct strv names = {0};
    struct stat info;

    folder_list(&names, folder, NULL);
    for (size_t i = 0; i < names.len; i++) {
        char *path = path_join(folder, names.at[i]);
        bool found = lstat(path, &info) == 0;

        if (found && S_ISREG(info.st_mode))
            *VEC_PUSH(*out) = (struct saved_file){xstrdup(path), info.st_mtime, info.st_size};
        else if (found && S_ISDIR(info.st_mode) && rmdir(path) < 0)
            list_saved(out, path);
        free(path);
    }
    strv_release(&names);
}

static int newest_first(const void *a, const void *b)
{
    const struct saved_file *first = a, *second = b;

    return (first->changed < second->changed) - (first->changed > second->changed);
}

static void remove_old_files(void)
{
    char *store = root_path(ROOT_DATA, "tool-output");
    saved_files files = {0};
    int64_t total = 0;

    list_saved(&files, store);
    if (files.len)
        qsort(files.at, files.len, sizeof(*files.at), newest_first);
    VEC_EACH (file, files) {
        total += file->bytes;
        if (total > MAX_STORE_BYTES || file->changed < clock_now_ms() / 1000 - KEEP_SECONDS)
            unlink(file->path);
        free(file->path);
    }
    free(files.at);
    free(store);
}

static void open_file(struct output *output)
{
    char *folder = session_folder(output->call->session_id);
    struct buf path = {0};

    if (clock_now_ms() >= next_sweep_ms || bytes_since_sweep >= MAX_SAVED_BYTES) {
        remove_old_files();
        next_sweep_ms = clock_now_ms() + SWEEP_EVERY_MS;
        bytes_since_sweep = 0;
    }
    /* A call that was undone may have had the same handle. */
    buf_printf(&path, "%s/%" PRId64 "-", folder, output->call->handle);
    random_word(&path, 6);
    buf_add_str(&path, ".txt");
    output->path = buf_detach(&path);
    if (folder_make(folder, 0700, &output->save_error) == 0) {
        output->fd = open(output->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (output->fd < 0)
            error_fill_errno(&output->save_error, "cannot create %s", output->path);
    }
    free(folder);
}

static void save(struct output *output, struct slice text)
{
    bytes_since_sweep += text.len;
    if (output->fd < 0 || fd_write_all(output->fd, text) == 0)
        return;
    error_fill_errno(&output->save_error, "cannot write %s", output->path);
    close(output->fd);
    unlink(output->path);
    output->fd = -1;
}

/* Whole lines where that gives at least half the room, else a cut between characters. */
static struct slice first_part(struct slice text, size_t max_lines, size_t max_bytes)
{
    size_t room = utf8_boundary(text, max_bytes), end = 0;

    for (size_t at = 0; at < room && max_lines; at++)
        if (text.data[at] == '\n')
            end = at + 1, max_lines--;
    return slice_part(text, 0, !max_lines || end > room / 2 ? end : room);
}

static struct slice last_part(struct slice text, size_t max_lines, size_t max_bytes)
{
    size_t from = text.len > max_bytes ? text.len - max_bytes : 0, start = text.len;

    while (from < text.len && (text.data[from] & 0xC0) == 0x80)
        from++;
    for (size_t at = text.len; at-- > from && max_lines;)
        if (at == 0 || text.data[at - 1] == '\n')
            start = at, max_lines--;
    return slice_part(text, !max_lines || start - from < max_bytes / 2 ? start : from, text.len);
}

static void keep_last(struct buf *buf, size_t len)
{
    buf_splice(buf, 0, buf->len - len, slice_of(""));
}

static void take(struct output *output, struct slice text)
{
    output->bytes += text.len;
    buf_add_slice(&output->tail, text);
    if (!output->cut) {
        output->lines += slice_count(text, '\n');
        text = buf_slice(&output->tail);
        output->cut = output->bytes > output->max_bytes ||
                      output->lines + (text.len && !slice_ends(text, "\n")) > output->max_lines;
        if (!output->cut)
            return;
        buf_add_slice(&output->head,
                      first_part(text, output->max_lines / 2, output->max_bytes / 2));
        open_file(output);
    }
    save(output, text);
    if (output->tail.len > 2 * output->max_bytes)
        keep_last(&output->tail, output->max_bytes);
}

static void take_raw(struct output *output, size_t len)
{
    struct buf clean = {0};

    output_clean(&clean, slice_part(buf_slice(&output->raw), 0, len));
    take(output, buf_slice(&clean));
    keep_last(&output->raw, output->raw.len - len);
    buf_release(&clean);
}

static size_t limit(const struct call *call, const char *key, int64_t otherwise)
{
    int64_t value = json_int(call->config->values, key, otherwise);

    return value > 0 ? MIN_OF(value, MAX_SAVED_BYTES / 2) : otherwise;
}

struct output *output_new(struct call *call)
{
    struct output *output = xmalloc(sizeof(*output));

    *output = (struct output){call, limit(call, "tool_output.max_lines", DEFAULT_MAX_LINES),
                              limit(call, "tool_output.max_bytes", DEFAULT_MAX_BYTES), .fd = -1};
    return output;
}

static void skip_raw(struct output *output)
{
    struct slice raw = buf_slice(&output->raw);

    if (raw.len < 8 * output->max_bytes)
        return;
    size_t len = utf8_boundary(raw, raw.len - output->max_bytes);

    output->skipped += len;
    output->bytes += len;
    keep_last(&output->raw, raw.len - len);
    buf_set_len(&output->tail, 0);
}

void output_add(struct output *output, struct slice bytes)
{
    size_t unfinished = 0;

    buf_add_slice(&output->raw, bytes);
    if (output->bytes >= MAX_SAVED_BYTES) {
        skip_raw(output);
        return;
    }
    while (unfinished < bytes.len && bytes.data[bytes.len - 1 - unfinished] != '\n')
        unfinished++;
    if (unfinished < bytes.len)
        take_raw(output, output->raw.len - unfinished);
    if (output->raw.len > MAX_LINE_BYTES)
        take_raw(output, utf8_boundary(buf_slice(&output->raw), output->raw.len - 1));
}

char *output_latest(const struct output *output)
{
    struct buf text = {0};

    buf_add_slice(&text, last_part(buf_slice(&output->tail), SIZE_MAX, LATEST_BYTES));
    output_clean(&text, last_part(buf_slice(&output->raw), SIZE_MAX, LATEST_BYTES));
    return buf_detach(&text);
}

static void add_note(struct buf *out, const struct output *output, uint64_t left_out)
{
    size_t line = slice_count(buf_slice(out), '\n') + 1;

    if (out->len && !slice_ends(buf_slice(out), "\n"))
        buf_add_char(out, '\n');
    buf_printf(out, "[%" PRIu64 " bytes left out, from line %zu; ", left_out, line);
    if (output->fd < 0)
        buf_printf(out, "not saved: %s]\n", output->save_error.message);
    else if (output->skipped)
        buf_printf(out, "read_tool_result #%" PRId64 " has the first %d MB]\n",
                   output->call->handle, MAX_SAVED_MB);
    else
        buf_printf(out, "read_tool_result #%" PRId64 " has it all]\n", output->call->handle);
}

static char *join_ends(struct output *output)
{
    struct slice tail =
        last_part(buf_slice(&output->tail), output->max_lines - output->max_lines / 2,
                  MIN_OF(output->max_bytes / 2, output->bytes - output->head.len));

    add_note(&output->head, output, output->bytes - output->head.len - tail.len);
    buf_add_slice(&output->head, tail);
    return buf_detach(&output->head);
}

char *output_finish(struct output *output)
{
    struct call *call = output->call;

    if (output->skipped) {
        char *gap = xasprintf("\n[%" PRIu64 " bytes were not saved]\n", output->skipped);

        save(output, slice_of(gap));
        free(gap);
    }
    if (output->raw.len)
        take_raw(output, output->raw.len);
    char *text = output->cut ? join_ends(output) : buf_detach(&output->tail);

    if (!call->metadata)
        call->metadata = json_object();
    /* A tool such as grep may have left matches out itself. */
    json_set_bool(call->metadata, "truncated",
                  output->cut || json_bool(call->metadata, "truncated", false));
    if (output->fd >= 0) {
        json_set_str(call->metadata, "outputPath", output->path);
        close(output->fd);
    }
    buf_release(&output->raw);
    buf_release(&output->tail);
    error_release(&output->save_error);
    free(output->path);
    free(output);
    return text;
}

void output_limit(struct call *call)
{
    struct output *output = output_new(call);

    take(output, slice_of(call->output));
    free(call->output);
    call->output = output_finish(output);
}

const char *output_save(struct call *call)
{
    struct output output = {call, .fd = -1};

    if (!json_bool(call->metadata, "truncated", false)) {
        open_file(&output);
        save(&output, slice_of(call->output));
    }
    if (output.fd >= 0) {
        json_set_str(call->metadata, "outputPath", output.path);
        close(output.fd);
    }
    error_release(&output.save_error);
    free(output.path);
    return json_str(call->metadata, "outputPath");
}
