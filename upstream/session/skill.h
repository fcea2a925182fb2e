/* Skills in a session: what the model is told of them, and what it gets when one is loaded. */
#pragma once

#include "config/skills.h"
#include "session/context.h"

extern const struct tool tool_skill;

/* An instance's skills: read on first use, and again when they have changed. Lent until the next
 * call. */
NEVER_NULL const struct skills *skills_of(struct instance *instance);
/* Appends a skill as the model gets it. `arguments`, if given, replace its $ARGUMENTS. */
void skill_render(struct buf *out, const struct skill *skill, const char *arguments,
                  bool with_files);

/* If the context's model has the tool, frees the skills' folders in its policy and puts in
 * `present` the `skills` that it may load, {name: description}, and their `skill_list` as text. */
void skills_offer(struct context *context);
/* Appends a reminder of how the skills `now` differ from the `old`, if they do. */
void skills_add_news(struct buf *out, const json *old, const json *now);
/* Appends the skills that were loaded before the entry `tail`, to outlast a summary. */
void skills_carry(struct buf *out, const struct context *context, size_t tail, size_t max_bytes);
