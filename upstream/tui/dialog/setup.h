/* What may have to be settled before work can start: trust, and a provider. */
#pragma once

#include "tui/app.h"

/* Asks the user if the project has settings that are held back. */
void setup_check_trust(void);
/* Whether it is known that there is nothing more to ask about trust. */
bool setup_is_over(void);
/* Offers the ways to get a model. */
void setup_welcome(void);
/* Asks for a provider's key; for "", first which provider. */
void setup_connect(const char *provider);
