/* The files that shell commands name. This looks at the file system and changes nothing. */
#pragma once

#include "permission/command.h"
#include "permission/program.h"

enum { MAX_LOOKUPS = 10000 }; /* after so many paths, the rest count as unknown */

/* The folders that a command may be running in; empty if that is not known. */
struct place {
    struct strv folders;
};

void place_copy(struct place *to, const struct place *from);
/* Widens `place` to where either may be. */
void place_merge(struct place *place, const struct place *other);

/* Both add what they find to `out`. */
void paths_of_redirect(struct command_effects *out, struct command_context *context,
                       const struct place *place, const struct shell_redirect *redirect);
/* Returns why that makes the program sensitive, or NULL. */
const char *paths_of_program(struct command_effects *out, struct command_context *context,
                             const struct place *place, struct program program);
/* If the program changes folder, moves `place` there and says whether that is sure to succeed. */
bool paths_follow(struct place *place, struct command_context *context, struct program program);
