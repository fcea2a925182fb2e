/* A history in the Chat Completions format. These fill the rows of struct wire that they are named
 * for. */
#pragma once

#include "provider/wire.h"

void chat_message(const struct encoder *encoder, const struct message *message, json *items);
char *chat_before(const struct encoder *encoder, const struct message *previous,
                  const struct message *next);
bool chat_takes_marks(const struct encoder *encoder);
enum reasoning_rule chat_reasoning_rule(const struct model *model, const struct quirks *quirks);
