/* The handlers behind the prompt routes; routes.c gives their paths and docs/prompts.md their
 * shapes. */
#pragma once

#include "api/route.h"

void route_list_prompts(struct api_request *request);
void route_read_prompt(struct api_request *request);
void route_check_selection(struct api_request *request);
void route_draft_selection(struct api_request *request);
void route_session_selection(struct api_request *request);
void route_select(struct api_request *request);
