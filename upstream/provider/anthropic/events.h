/* Reading a Messages stream. */
#pragma once

#include "provider/reader.h"

void anthropic_read(struct reader *reader, const json *event);
