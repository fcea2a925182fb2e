/* Prompt packs: zip files laid out like the library, with core/, tone/ and templates/. */
#pragma once

#include "base/args.h"

extern const struct flag pack_export_flags[], pack_import_flags[];

int pack_export(const struct args *args);
int pack_import(const struct args *args);
