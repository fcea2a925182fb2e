#include "base/error.h"

#include <errno.h>

/* Sets "FORMAT: cause". The arguments may point into the old message. */
PRINTF_LIKE(4, 0)
static void fill(struct error *err, enum error_kind kind, const char *cause, const char *format,
                 va_list args)
{
    if (!err)
        return;
    char *head = xvasprintf(format, args);
    char *message = cause ? xasprintf("%s: %s", head, cause) : xstrdup(head);

    free(head);
    free(err->message);
    *err = (struct error){message, kind};
}

void error_fill(struct error *err, enum error_kind kind, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    fill(err, kind, NULL, format, args);
    va_end(args);
}

void error_fill_errno(struct error *err, const char *format, ...)
{
    int code = errno;
    bool missing = code == ENOENT || code == ENOTDIR;
    va_list args;

    va_start(args, format);
    fill(err, missing ? ERROR_NOT_FOUND : ERROR_FAILED, strerror(code), format, args);
    va_end(args);
    errno = code;
}

void error_fill_prefix(struct error *err, const char *format, ...)
{
    va_list args;

    if (!err)
        return;
    va_start(args, format);
    fill(err, err->kind, err->message, format, args);
    va_end(args);
}

void error_release(struct error *err)
{
    if (!err)
        return;
    free(err->message);
    *err = (struct error){0};
}
