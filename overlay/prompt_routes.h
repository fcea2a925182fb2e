/* The handlers behind the prompt routes; routes.c gives their paths and docs/api.md their
 * shapes. */
#pragma once

#include "api/route.h"

/* {system[], tone[], template[], paths} */
json *prompts_library(struct error *err);
/* {system, tone, error?}. `session` and `choice` are as for api_plan_prompts. A choice that cannot
 * be used is still an answer, so that an indicator can show it beside the reason. */
NEVER_NULL json *prompts_effective(const struct api_request *request, const json *session,
                                   const json *choice);

void route_list_prompts(struct api_request *request);
void route_read_prompt(struct api_request *request);
void route_check_selection(struct api_request *request);
void route_draft_selection(struct api_request *request);
void route_session_selection(struct api_request *request);
void route_select(struct api_request *request);
