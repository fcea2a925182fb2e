#include "cli/message.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/codec.h"
#include "base/console.h"
#include "base/file.h"
#include "base/path.h"
#include "base/prose.h"
#include "base/text.h"

enum {
    SILENCE_MS = 2000,
    MAX_INPUT_BYTES = 16 << 20,
    MAX_EMBEDDED_BYTES = 10 << 20,
    READ_BYTES = 65536
};

static int read_stdin(struct buf *out, struct error *err)
{
    for (bool told = false; out->len <= MAX_INPUT_BYTES;) {
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, told ? -1 : SILENCE_MS) == 0) {
            console_say("Waiting for the end of standard input; pass --no-stdin if there is none.");
            told = true;
            continue;
        }
        ssize_t len = read(STDIN_FILENO, buf_reserve(out, READ_BYTES), READ_BYTES);

        if (len < 0 && errno != EINTR && errno != EAGAIN)
            return error_errno(err, "cannot read standard input");
        buf_set_len(out, out->len + MAX_OF(len, 0));
        if (len == 0)
            return 0;
    }
    return error_set(err, "standard input is over the limit of %d MiB", MAX_INPUT_BYTES >> 20);
}

char *message_text(const struct args *args, struct error *err)
{
    char *words = strv_join(&args->words, " ");
    struct buf piped = {0}, text = {0};
    int rc =
        json_get(args->flags, "no-stdin") || isatty(STDIN_FILENO) ? 0 : read_stdin(&piped, err);

    if (rc == 0 && prose_is_utf16(buf_slice(&piped)))
        rc = error_set(err, "standard input is UTF-16; convert it to UTF-8");
    utf8_repair(&text, slice_of(words));
    if (slice_trim(buf_slice(&piped)).len) {
        buf_add_str(&text, text.len ? "\n" : "");
        utf8_repair(&text, slice_skip_bom(buf_slice(&piped)));
    }
    buf_release(&piped);
    free(words);
    if (rc < 0)
        buf_release(&text);
    return rc < 0 ? NULL : buf_detach(&text);
}

static int add_url(struct buf *url, const char *path, bool embed, struct error *err)
{
    struct buf bytes = {0};
    int rc = 0;

    if (access(path, R_OK) < 0)
        return error_errno(err, "cannot attach %s", path);
    if (!embed) {
        buf_add_str(url, "file://");
        url_encode(url, path, "/");
    } else if ((rc = file_read(&bytes, path, MAX_EMBEDDED_BYTES, err)) == 0) {
        buf_add_str(url, "data:text/plain;base64,");
        base64_encode(url, buf_slice(&bytes));
    }
    buf_release(&bytes);
    return rc;
}

json *message_files(const struct args *args, bool embed, struct error *err)
{
    char *cwd = path_cwd(err);
    json *parts = json_array();
    int rc = cwd ? 0 : -1;

    JSON_EACH (name, cwd ? json_get(args->flags, "file") : NULL) {
        char *path = path_resolve(cwd, json_str(name, NULL));
        struct buf url = {0};

        rc = rc < 0 ? rc : add_url(&url, path, embed, err);
        json_append(parts,
                    json_build("{type:'file', mime:s, filename:s, url:s}",
                               folder_exists(path) ? "application/x-directory" : "text/plain",
                               path_name(path), url.data));
        buf_release(&url);
        free(path);
    }
    free(cwd);
    if (rc == 0)
        return parts;
    json_free(parts);
    return NULL;
}
