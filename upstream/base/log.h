/* The debug log, in the data root's log/ folder or on stderr. Safe on any thread. Nothing is
 * written, and no file is made, until a level is chosen. */
#pragma once

#include "base/buf.h"

enum log_level { LOG_DEBUG, LOG_INFO, LOG_WARN, LOG_ERROR, LOG_OFF };

/* `level` is DEBUG, INFO, WARN or ERROR in either case; false for anything else. */
bool log_start(const char *level, bool to_stderr);
bool log_wants(enum log_level level);
void log_line(enum log_level level, const char *format, ...) PRINTF_LIKE(2, 3);

/* From now on `secret` is masked in the log and by log_mask. Call it for each credential read. */
void log_add_secret(const char *secret);
/* A copy of `text` without the known secrets, for errors that echo a request. */
NEVER_NULL char *log_mask(const char *text);
/* The same in place, with `mask`, for the secrets of at least `min_bytes`. */
void log_mask_in(struct buf *text, size_t min_bytes, const char *mask);
