#include "base/download.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/http.h"
#include "base/loop.h"
#include "base/text.h"

enum { STALL_MS = 30000, FIRST_PAUSE_MS = 100, MAX_FRUITLESS_TRIES = 4 };

struct download {
    struct download_spec spec;
    char *url, *path;
    json *headers;
    int fd;
    struct http *http;   /* NULL between tries */
    struct timer *timer; /* the end of a pause, or of our patience with a silent server */
    int64_t done, total, furthest;
    int fruitless_tries;
};

static void finish(struct download *download, const char *failure)
{
    http_cancel(download->http);
    timer_free(download->timer);
    close(download->fd);
    download->spec.end(download->spec.arg, failure);
    json_free(download->headers);
    free(download->url);
    free(download->path);
    free(download);
}

static void fail(struct download *download, struct error *err)
{
    finish(download, err->message);
    error_release(err);
}

static void fail_to_write(struct download *download)
{
    struct error err = {0};

    error_fill_errno(&err, "cannot write %s", download->path);
    fail(download, &err);
}

static void try_again(struct download *download, const char *failure)
{
    download->fruitless_tries =
        download->done > download->furthest ? 0 : download->fruitless_tries + 1;
    download->furthest = MAX_OF(download->furthest, download->done);
    if (download->fruitless_tries == MAX_FRUITLESS_TRIES) {
        finish(download, failure);
        return;
    }
    http_cancel(download->http);
    download->http = NULL;
    timer_start(download->timer, FIRST_PAUSE_MS << download->fruitless_tries);
}

static bool start_over(struct download *download)
{
    download->done = 0;
    if (ftruncate(download->fd, 0) == 0)
        return true;
    fail_to_write(download);
    return false;
}

static bool within_limit(struct download *download, int64_t size)
{
    struct error err = {0};

    if (size <= download->spec.max_bytes)
        return true;
    error_fill(&err, ERROR_INVALID, "it is over the limit of %" PRId64 " bytes",
               download->spec.max_bytes);
    fail(download, &err);
    return false;
}

static bool continues_at(const json *headers, int64_t offset)
{
    char *wanted = xasprintf("bytes %" PRId64 "-", offset);
    bool continues = str_starts(json_str(headers, "content-range"), wanted);

    free(wanted);
    return continues;
}

static void on_head(void *arg, int status, const json *headers)
{
    struct download *download = arg;
    char *failure = xasprintf("the server answered %d", status);
    int64_t length;

    if (status == 416 || (status == 206 && !continues_at(headers, download->done))) {
        if (start_over(download))
            try_again(download, failure);
    } else if (status >= 500) {
        try_again(download, failure);
    } else if (status != 200 && status != 206) {
        finish(download, failure);
    } else if (status == 206 || start_over(download)) {
        bool known = str_to_int(json_str_or(headers, "content-length", ""), &length);

        download->total = known ? download->done + MIN_OF(length, INT64_MAX / 2) : -1;
        within_limit(download, download->total);
    }
    free(failure);
}

static void on_data(void *arg, struct slice bytes)
{
    struct download *download = arg;

    if (!within_limit(download, download->done + (int64_t)bytes.len))
        return;
    if (fd_write_all(download->fd, bytes) < 0) {
        fail_to_write(download);
        return;
    }
    download->done += (int64_t)bytes.len;
    timer_start(download->timer, STALL_MS);
    download->spec.progress(download->spec.arg, download->done, download->total);
}

static void on_end(void *arg, const char *failure)
{
    struct download *download = arg;

    if (failure && http_may_recover(download->http))
        try_again(download, failure);
    else
        finish(download, failure);
}

static void send_request(struct download *download)
{
    static const struct http_events events = {.head = on_head, .data = on_data, .end = on_end};
    char *range = download->done ? xasprintf("bytes=%" PRId64 "-", download->done) : NULL;
    struct http_spec spec = {.url = download->url,
                             .headers = download->headers,
                             .follow_redirects = true,
                             .small_reads = true};

    json_set_str(download->headers, "Range", range);
    free(range);
    download->http = http_start(&spec, &events, download);
    timer_start(download->timer, STALL_MS);
}

static void on_timer(void *arg)
{
    struct download *download = arg;

    if (download->http)
        try_again(download, "the server stopped sending");
    else
        send_request(download);
}

int download_start(const struct download_spec *spec, struct error *err)
{
    int fd = open(spec->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);

    if (fd < 0)
        return error_errno(err, "cannot write %s", spec->path);
    struct download *download = xmalloc(sizeof(*download));
    int64_t held = lseek(fd, 0, SEEK_END);

    *download = (struct download){.spec = *spec,
                                  .url = xstrdup(spec->url),
                                  .path = xstrdup(spec->path),
                                  /* Offsets count the file's own bytes. */
                                  .headers = json_build("{'Accept-Encoding':'identity'}"),
                                  .fd = fd,
                                  .timer = timer_new(on_timer, download),
                                  .done = held,
                                  .furthest = held};
    json_update(download->headers, spec->headers);
    send_request(download);
    return 0;
}
