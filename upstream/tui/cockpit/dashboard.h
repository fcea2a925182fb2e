/* The cockpit's dashboard in the terminal: a client of the server that runs the engine.
 *
 *   board.c     the engine's state, as one list of items with a selection
 *   view.c      that list as rows
 *   dashboard.c the layer, its keys and what they do
 *   issues.c    a project's issues, and a clarifier's draft
 *   attach.c    opening a session beside the dashboard
 *   alerts.c    calling the user
 */
#pragma once

#include "base/json.h"

/* Runs until the user leaves. */
int dashboard_run(const json *flags, const char *url, struct error *err);
