/* For routes whose answer takes disk work or a program. */
#pragma once

#include "api/route.h"
#include "project/project.h"

typedef json *(*api_work_fn)(struct api_request *request, struct error *err);

/* Calls `work` on a worker and answers with the body or the error that it returns. It may read the
 * request and set headers, but not answer. */
void api_on_worker(struct api_request *request, api_work_fn work);
/* As api_on_worker, where `finish` answers instead, on the loop. It takes `body` and `err`. */
void api_on_worker_then(struct api_request *request, api_work_fn work,
                        void (*finish)(struct api_request *request, json *body, struct error *err));

NEVER_NULL const struct project *api_project(const struct api_request *request);
/* {directory, project}, as OpenCode's /api/ routes name the request's place. */
NEVER_NULL json *api_location(const struct api_request *request);
/* A query parameter that must be there; NULL with ERROR_INVALID if it is not. */
const char *api_query_required(const struct api_request *request, const char *name,
                               struct error *err);
/* Tells the client, in the X-Partial header, why a list may lack entries. */
void api_mark_partial(struct api_request *request, const char *why);
