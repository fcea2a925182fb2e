/* The prompts of a login method, as GET /provider/auth gives them. */
#pragma once

#include "base/json.h"

/* The first that applies and has no member in `answers` yet, or NULL. */
const json *questions_next(const json *method, const json *answers);
