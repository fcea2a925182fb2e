/* The rows that opencodez.c puts together. */
#pragma once

#include "api/ui.h"
#include "extension.h"

/* The command, the config section and the key in session metadata. */
#define OVERLAY_NAME "opencodez"

extern const struct api_route overlay_routes[];
extern const struct command overlay_commands[];
extern const struct ui_command overlay_ui_commands[];
extern const struct flag overlay_session_flags[];

int overlay_read_flags(struct api_client *client, const json *flags, json *section,
                       struct error *err);
