/* Changing a config file for the user. Comments, placeholders and layout stay as they are.
 *
 * A patch is an object whose leaves are set, or removed if null. A leaf that equals what `config`
 * holds or shows is left alone, so a client may send back all that it was given: no mask and no
 * resolved secret reaches the file. Nothing is written if the patch has a bad key or value. */
#pragma once

#include "config/config.h"

/* `config` is from config_load_global. */
int config_save_global(const struct config *config, const json *patch, struct error *err);
/* Edits the project's file that has the last word, or makes one in its root. A project that was
 * trusted stays so, since the change is the user's own. */
int config_save_project(const struct config *config, const struct project *project,
                        const json *patch, struct error *err);
