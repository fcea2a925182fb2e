#pragma once

#include <stdint.h>

/* Unix time. */
int64_t clock_now_ms(void);
/* For durations; never goes back. */
int64_t clock_steady_ms(void);
