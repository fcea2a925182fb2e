/* What a provider's error means, and when to try again. For provider/ only. */
#pragma once

#include "provider/stream.h"

/* A longer wait is reported as a failure instead. */
enum { MAX_WAIT_MS = 5 * 60 * 1000 };
/* For a fault that a retry seldom mends, or that takes long to show. */
enum { FEW_RETRIES = 2 };

struct provider_error {
    const char *provider;
    int status;          /* 0 for an error inside a stream */
    const json *headers; /* their names in lower case */
    const json *body;    /* if it is not JSON, a string */
    bool sent_files;
};

struct verdict {
    struct failure failure; /* its message is the caller's to free */
    int64_t wait_ms;        /* what the server asked for, or 0 */
    bool few_retries;
};

struct verdict failure_judge(const struct provider_error *error);
/* The wait before retry number `attempt`, counted from 1. */
int64_t failure_backoff_ms(int attempt);
/* Such as "1 h 30 min" or "0.5 s". */
NEVER_NULL char *failure_duration_text(int64_t ms);
