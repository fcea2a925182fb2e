/* The message being written. */
#pragma once

#include "tui/dialog/layer.h"
#include "tui/edit/editor.h"
#include "tui/state/chat.h"

void composer_init(void);
void composer_release(void);

NEVER_NULL struct editor *composer_editor(void);
bool composer_is_empty(void);
/* NULL empties it. */
void composer_set(const char *text);
/* Fills it from a prompt's parts, ahead of what it holds. */
void composer_restore(const json *parts);
/* Empties it; the draft stays in the history. */
void composer_discard(void);
/* Moves an item of app.queue back here. */
void composer_take_back(const json *queued);
/* Whether the last key brought back an earlier prompt. */
bool composer_is_recalled(void);
/* When a key last changed the draft, on the steady clock. */
int64_t composer_typed_ms(void);

/* False if the key is not the composer's. */
bool composer_key(struct key key);
/* Text, or the path of an image, which is attached. */
void composer_paste(struct slice text);
void composer_paste_clipboard(void);
/* Sends the draft, or carries out its /command, !command or #note. */
void composer_submit(void);

/* Puts an earlier message up for editing; sending it first undoes that message and all after it. */
void composer_rewind(const struct card *message);
void composer_rewind_last(void);
bool composer_is_rewinding(void);
void composer_stop_rewinding(void);
