/* For http.c alone: curl's transfers and their shared connections, driven by the loop. */
#pragma once

#include <curl/curl.h>

#include "base/alloc.h"

/* A new handle; the first call starts curl. `on_turn` is called each time curl has done some work,
 * outside curl, so it may add and drop transfers. */
NEVER_NULL CURL *pool_new_transfer(void (*on_turn)(void));
void pool_add(CURL *transfer);
/* Stops and frees a transfer. NULL is fine. */
void pool_drop(CURL *transfer);
/* The next transfer that has ended, or NULL. */
CURL *pool_next_ended(CURLcode *result);
