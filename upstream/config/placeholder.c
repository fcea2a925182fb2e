#include "config/placeholder.h"

#include "base/file.h"
#include "base/identity.h"
#include "base/jsonc.h"
#include "base/path.h"
#include "base/text.h"

#define FILE_MAX_BYTES ((size_t)1 << 20)

/* One piece of a string: literal text, or what stands between a placeholder's colon and brace. */
struct piece {
    enum { PIECE_TEXT, PIECE_ENV, PIECE_FILE } kind;
    struct slice text;
};

/* Moves the first piece off *rest. A file's path may hold variables. */
static struct piece next_piece(struct slice *rest)
{
    bool is_env = slice_starts(*rest, "{env:"), is_file = slice_starts(*rest, "{file:");
    size_t from = strlen(is_env ? "{env:" : "{file:"), at = from, depth = 1;
    struct slice whole = *rest;

    for (; (is_env || is_file) && depth && at < MIN_OF(whole.len, (size_t)4096); at++) {
        if (whole.data[at] == '{' &&
            (is_env || depth++ > 1 || !slice_starts(slice_part(whole, at, whole.len), "{env:")))
            break;
        depth -= whole.data[at] == '}';
    }
    if (depth == 0 && at > from + 1) {
        *rest = slice_part(whole, at, whole.len);
        return (struct piece){is_env ? PIECE_ENV : PIECE_FILE, slice_part(whole, from, at - 1)};
    }
    const char *brace = memchr(whole.data + 1, '{', whole.len - 1);
    at = brace ? (size_t)(brace - whole.data) : whole.len;
    *rest = slice_part(whole, at, whole.len);
    return (struct piece){PIECE_TEXT, slice_part(whole, 0, at)};
}

bool placeholder_in(const char *text)
{
    for (struct slice rest = slice_of(text); rest.len;)
        if (next_piece(&rest).kind != PIECE_TEXT)
            return true;
    return false;
}

static void add_variable(struct buf *out, struct slice name)
{
    char *key = slice_dup(name);

    buf_add_str(out, env_get(key));
    free(key);
}

static char *file_path(struct slice written, const char *folder)
{
    struct buf path = {0};

    while (written.len) {
        struct piece piece = next_piece(&written);

        if (piece.kind == PIECE_ENV)
            add_variable(&path, piece.text);
        else
            buf_add_slice(&path, piece.text);
    }
    char *resolved = path_resolve(folder, buf_str(&path));
    buf_release(&path);
    return resolved;
}

void placeholder_files(struct strv *out, const char *text, const char *folder)
{
    for (struct slice rest = slice_of(text); rest.len;) {
        struct piece piece = next_piece(&rest);

        if (piece.kind == PIECE_FILE)
            strv_take(out, file_path(piece.text, folder));
    }
}

static int add_file(struct buf *out, const char *path, struct stamps *stamps, struct error *err)
{
    struct buf bytes = {0};

    stamps_take(stamps, path);
    int rc = file_read(&bytes, path, FILE_MAX_BYTES, err);
    if (rc == 0 && out->len > FILE_MAX_BYTES)
        rc = error_set(err, "cannot add %s: the value is already over 1 MiB", path);
    if (rc == 0)
        utf8_repair(out, slice_trim(slice_skip_bom(buf_slice(&bytes))));
    buf_release(&bytes);
    return rc;
}

char *placeholder_expand(const char *text, const char *folder, struct stamps *stamps,
                         struct error *err)
{
    struct buf out = {0};

    for (struct slice rest = slice_of(text); rest.len;) {
        struct piece piece = next_piece(&rest);

        if (piece.kind == PIECE_TEXT) {
            buf_add_slice(&out, piece.text);
        } else if (piece.kind == PIECE_ENV) {
            add_variable(&out, piece.text);
        } else {
            char *path = file_path(piece.text, folder);
            int rc = add_file(&out, path, stamps, err);

            free(path);
            if (rc < 0) {
                buf_release(&out);
                return NULL;
            }
        }
    }
    return buf_detach(&out);
}

/* Anything more than a number or a switch could smuggle keys past the checks on trust. */
static bool add_bare_variable(struct buf *out, struct slice name)
{
    struct buf text = {0};

    add_variable(&text, name);
    json *value = json_parse(buf_slice(&text), NULL);
    bool fits = value && json_kind(value) & (JSON_NUMBER | JSON_BOOL);
    if (fits)
        json_write(out, value);
    json_free(value);
    buf_release(&text);
    return fits;
}

int placeholder_fill_bare(struct buf *out, struct slice text, struct error *err)
{
    struct buf plain = {0};
    bool quoted = false;
    size_t copied = 0;
    int rc = 0;

    jsonc_strip(&plain, text);
    text = buf_slice(&plain);
    for (size_t at = 0; at < text.len && rc == 0; at++) {
        quoted ^= text.data[at] == '"';
        at += quoted && text.data[at] == '\\';
        if (quoted || text.data[at] != '{')
            continue;
        struct slice rest = slice_part(text, at, text.len);
        struct piece piece = next_piece(&rest);
        if (piece.kind == PIECE_TEXT)
            continue;
        buf_add_slice(out, slice_part(text, copied, at));
        if (piece.kind == PIECE_FILE || !add_bare_variable(out, piece.text))
            rc = error_set_kind(err, ERROR_INVALID,
                                "line %zu: a placeholder outside quotes must be a variable that "
                                "holds a number, true or false",
                                slice_count(slice_part(text, 0, at), '\n') + 1);
        copied = text.len - rest.len;
        at = copied - 1;
    }
    buf_add_slice(out, slice_part(text, copied, text.len));
    buf_release(&plain);
    return rc;
}
