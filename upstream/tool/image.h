/* Images on their way to a model. */
#pragma once

#include "base/json.h"

/* The media type of PNG, JPEG, GIF, WebP or PDF bytes, or NULL. */
const char *image_type(struct slice bytes);
/* Fails, naming the limit, if providers would refuse it. `config` is the merged configuration. */
int image_check(struct slice bytes, const json *config, struct error *err);
/* The part of image_check that needs only the type and the length. */
int image_check_size(const char *type, size_t len, const json *config, struct error *err);
