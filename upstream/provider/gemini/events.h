/* Reading a Gemini stream. */
#pragma once

#include "provider/reader.h"

void gemini_read(struct reader *reader, const json *event);
