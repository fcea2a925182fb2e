/* Where an undo cuts the conversation, and the files, when that may be inside a turn. */
#pragma once

#include "project/snapshot.h"

/* The first message that is set aside; or with `part_id`, the message whose parts are from that one
 * on. All zeroes sets nothing aside. */
struct revert_point {
    const char *message_id, *part_id;
    bool reached;
};

/* Lends from the session. */
struct revert_point revert_point_of(const json *session);
/* For each message in order: whether it stays. Removes the parts, and their notes, that do not. */
bool revert_point_keeps(struct revert_point *point, const json *info, json *parts, json *notes);

/* What some of a turn's calls may have changed. */
struct writes {
    struct strv named; /* resolved paths */
    bool anywhere;
};

void writes_add(struct writes *writes, const json *part);
/* For workers. The files as they were between the calls of `sides`, from a turn's two snapshots. A
 * file that both may have changed is as the turn left it, and is named in `skipped`. */
int revert_split(struct snapshot *out, const struct project *project, const json *undo,
                 const struct writes sides[2], struct error *err);
