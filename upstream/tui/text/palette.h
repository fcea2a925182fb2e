/* For theme.c alone: the colours that themes name, built in or read from a file. */
#pragma once

#include "base/json.h"
#include "tui/text/style.h"

/* A colour is 0xRRGGBB, or this for one that is left to the terminal or to be derived. */
enum { NO_RGB = -1 };

struct palette {
    int32_t roles[ROLE_COUNT];
    int32_t grounds[GROUND_COUNT]; /* GROUND_NONE's is the backdrop */
    bool is_light;
};

void palette_names(struct strv *out);
/* A theme with one side gives that one. False if there is no such theme. */
bool palette_builtin(struct palette *out, const char *name, bool light);
/* From a theme file; what it leaves out comes from the default theme. */
void palette_from_json(struct palette *out, const json *file, bool light);

bool rgb_is_light(int32_t rgb);
/* `percent` of the way from one colour to another. */
int32_t rgb_mix(int32_t from, int32_t to, int percent);
/* The nearest of the 240 colours that terminals agree on. */
int rgb_to_index(int32_t rgb);
