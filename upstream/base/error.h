/* Why something failed. A function returns -1 or NULL and fills the error its caller passed; the
 * caller releases it. A NULL error means that the caller does not want to know. */
#pragma once

#include "base/alloc.h"

enum error_kind {
    ERROR_FAILED,    /* anything that no caller branches on */
    ERROR_NOT_FOUND, /* no such file, session, model, ... */
    ERROR_INVALID,   /* the input is at fault */
    ERROR_BUSY,      /* someone else is using it */
};

struct error {
    char *message; /* names the action, the object and the cause */
    enum error_kind kind;
};

void error_fill(struct error *err, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);
void error_fill_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_fill_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_release(struct error *err);

static inline int error_result(void)
{
    return -1;
}

/* Each gives -1, for `return error_set(err, "...")`. */
#define error_set(err, ...) (error_fill(err, ERROR_FAILED, __VA_ARGS__), error_result())
#define error_set_kind(err, kind, ...) (error_fill(err, kind, __VA_ARGS__), error_result())
/* Appends errno's text; ENOENT and ENOTDIR give ERROR_NOT_FOUND. */
#define error_errno(err, ...) (error_fill_errno(err, __VA_ARGS__), error_result())
/* Puts "PREFIX: " before the message and keeps the kind. */
#define error_prefix(err, ...) (error_fill_prefix(err, __VA_ARGS__), error_result())
