/* Parses a long run of small JSON texts, each read once and dropped, with no allocation for most of
 * them. It gives what json_parse gives. */
#pragma once

#include "base/json.h"

/* All zeroes is ready for use. */
struct json_scanner {
    struct buf text;
    json *nodes, *parsed;
};

/* The value is lent until the next call. NULL if `text` is not JSON. */
const json *json_scan(struct json_scanner *scanner, struct slice text);
void json_scanner_release(struct json_scanner *scanner);
