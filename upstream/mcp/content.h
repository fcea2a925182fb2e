/* What a server returns, as text and files. */
#pragma once

#include "base/json.h"

/* All zeroes is empty. */
struct mcp_content {
    struct buf text;
    VEC(struct buf) files; /* decoded; for the caller to judge */
};

/* Adds the result of tools/call, resources/read or prompts/get. */
void mcp_content_add(struct mcp_content *content, const json *result);
void mcp_content_release(struct mcp_content *content);
