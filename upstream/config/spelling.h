/* One shape for what OpenCode lets people write in several ways, and how such trees merge. */
#pragma once

#include "base/json.h"

/* Translates the old and version 2 spellings in a tree that has passed the schema. */
void spelling_translate(json *tree);
/* Lays one translated tree over another. Takes `from`. */
void spelling_merge(json *into, json *from);
