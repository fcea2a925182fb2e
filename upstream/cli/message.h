/* The message of a non-interactive run. */
#pragma once

#include "base/args.h"

/* The words, then whatever is piped in. An input pipe is read to its end, however slow. */
char *message_text(const struct args *args, struct error *err);
/* A file part for each --file. For a server elsewhere, `embed` puts the content in the URL. */
json *message_files(const struct args *args, bool embed, struct error *err);
