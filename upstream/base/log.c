#include "base/log.h"

#include <fcntl.h>
#include <pthread.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/text.h"

/* Shorter "secrets" are placeholders such as "none", and masking them would garble every line. */
enum { SECRET_MIN_BYTES = 6 };

static const char *const level_names[] = {"DEBUG", "INFO", "WARN", "ERROR"};
static enum log_level threshold = LOG_OFF;
static int log_fd = -1;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct strv secrets;

static void add_time(struct buf *out, const char *format)
{
    time_t now = time(NULL);
    struct tm fields;
    size_t len = strftime(buf_reserve(out, 40), 40, format, gmtime_r(&now, &fields));

    buf_set_len(out, out->len + len);
}

static int open_todays_file(void)
{
    char *folder = root_path(ROOT_DATA, "log");
    struct buf path = {0};

    folder_make(folder, 0700, NULL);
    buf_add_str(&path, folder);
    add_time(&path, "/%Y-%m-%d.log");
    int fd = open(buf_str(&path), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    buf_release(&path);
    free(folder);
    return fd;
}

bool log_start(const char *level, bool to_stderr)
{
    for (size_t i = 0; i < ARRAY_LEN(level_names); i++) {
        if (strcasecmp(level, level_names[i]) != 0)
            continue;
        threshold = (enum log_level)i;
        if (log_fd < 0)
            log_fd = to_stderr ? STDERR_FILENO : open_todays_file();
        return true;
    }
    return false;
}

bool log_wants(enum log_level level)
{
    return level >= threshold;
}

void log_line(enum log_level level, const char *format, ...)
{
    struct buf line = {0};
    va_list args;

    if (!log_wants(level))
        return;
    va_start(args, format);
    char *text = xvasprintf(format, args), *masked = log_mask(text);
    va_end(args);

    add_time(&line, "%Y-%m-%dT%H:%M:%S");
    buf_printf(&line, ".%03dZ %s [%d] ", (int)(clock_now_ms() % 1000), level_names[level],
               getpid());
    text_for_terminal(&line, slice_of(masked));
    buf_add_char(&line, '\n');
    fd_write_all(log_fd, buf_slice(&line));
    buf_release(&line);
    free(masked);
    free(text);
}

void log_add_secret(const char *secret)
{
    if (!secret || strlen(secret) < SECRET_MIN_BYTES)
        return;
    pthread_mutex_lock(&lock);
    strv_add_once(&secrets, secret);
    /* The longest first: masking one that is part of another would leave the rest of that bare. */
    for (size_t i = secrets.len - 1; i && strlen(secrets.at[i]) > strlen(secrets.at[i - 1]); i--) {
        char *longer = secrets.at[i];

        secrets.at[i] = secrets.at[i - 1];
        secrets.at[i - 1] = longer;
    }
    pthread_mutex_unlock(&lock);
}

void log_mask_in(struct buf *text, size_t min_bytes, const char *mask)
{
    pthread_mutex_lock(&lock);
    VEC_EACH (secret, secrets) {
        struct slice rest = buf_slice(text), wanted = slice_of(*secret);
        struct buf out = {0};

        for (const char *at; wanted.len >= min_bytes && (at = slice_find(rest, wanted));) {
            buf_add(&out, rest.data, at - rest.data);
            buf_add_str(&out, mask);
            rest = slice_part(rest, at - rest.data + wanted.len, rest.len);
        }
        if (out.len)
            buf_splice(text, 0, text->len - rest.len, buf_slice(&out));
        buf_release(&out);
    }
    pthread_mutex_unlock(&lock);
}

char *log_mask(const char *text)
{
    struct buf out = {0};

    buf_add_str(&out, text);
    log_mask_in(&out, 0, "***");
    return buf_detach(&out);
}
