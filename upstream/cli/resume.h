/* What the commands that start or resume a session share: their flags, and what those lead to. */
#pragma once

#include "api/client.h"
#include "extension.h"

// clang-format off
#define MODEL_FLAGS \
    {"model", 'm', "PROVIDER/MODEL", "The model to use"}, \
    {"agent", 0, "NAME", "The agent to use, such as plan"}, \
    {"variant", 0, "NAME", "The reasoning effort, such as high"}
#define RESUME_FLAGS \
    {"continue", 'c', NULL, "Continue this folder's last session"}, \
    {"session", 's', "ID", "Continue that session"}
#define LOGIN_FLAGS \
    {"password", 'p', "TEXT", "The server's password"}, \
    {"username", 'u', "NAME", "The server's user name"}
// clang-format on

/* A client of the server at `url`, with --username and --password; of our own agent if that is
 * NULL. */
NEVER_NULL struct api_client *resume_connect(const json *flags, const char *url,
                                             const char *directory);
/* Prints what loading the config skipped or did not know. */
void resume_show_warnings(struct api_client *client);
/* The session that --continue or --session names; null if neither is given. */
json *resume_find(struct api_client *client, const json *flags, struct error *err);
/* What the extensions' flags set, by metadata key. It checks them and changes nothing. */
json *resume_metadata(struct api_client *client, const json *flags, struct error *err);
/* Forks a session if --fork says so, and sets that metadata and any --title in the result, which it
 * returns. */
json *resume_apply(struct api_client *client, const json *flags, const json *session,
                   const json *metadata, struct error *err);
/* The members of a prompt that --model, --agent and --variant give. */
json *resume_choice(const json *flags, struct error *err);
