/* Reading a Responses stream. */
#pragma once

#include "provider/reader.h"

void responses_read(struct reader *reader, const json *event);
