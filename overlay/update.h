/* Replaces the installed program with a release. It runs on the loop and knows no terminal: all
 * that it has to say is in its events. Only the environment and the global config steer it. */
#pragma once

#include "base/error.h"

enum update_stage {
    UPDATE_CHECKING,
    UPDATE_DOWNLOADING,
    UPDATE_INSTALLING,
    /* Exactly one of the rest comes, as the last event. */
    UPDATE_AVAILABLE,
    UPDATE_NOT_NEEDED,
    UPDATE_INSTALLED,
    UPDATE_FAILED,
};

struct update_event {
    enum update_stage stage;
    const char *text;    /* one sentence for the user */
    const char *version; /* of the release, once that is known */
    int64_t done, total; /* bytes downloaded; a total of -1 is unknown */
};

struct update_wish {
    const char *version; /* NULL is the latest, if that is newer */
    bool check_only;
    bool force; /* even if updates are off, or the version is the installed one */
};

typedef void (*update_fn)(void *arg, const struct update_event *event);

/* No event comes before this has returned. */
void update_start(const struct update_wish *wish, update_fn on_event, void *arg);

static inline bool update_has_ended(enum update_stage stage)
{
    return stage >= UPDATE_AVAILABLE;
}

/* "1.5 MB / 3.0 MB, 50%", or "1.5 MB" without a total. */
NEVER_NULL char *update_progress_text(const struct update_event *event);

/* Whether `text` is SemVer with "+opencodez.N"; and the order of two such. */
bool update_version_is_valid(const char *text);
int update_version_compare(const char *a, const char *b);
