/* The record of what the user has trusted: a file for each project root, in the data root, with a
 * digest of the held-back settings of each of the project's files. */
#pragma once

#include "config/config.h"

/* Whether a variable trusts every project. */
bool trust_is_forced(void);
/* The folder that a project is on record under. */
NEVER_NULL const char *trust_root(const struct project *project);
/* Whether the record has all of the config's digests. Stamps the record. */
bool trust_covers(const struct config *config, const struct project *project);
/* One digest for all that the config holds back. */
NEVER_NULL char *trust_digest(const struct config *config);
int trust_grant(const struct config *config, const struct project *project, struct error *err);
/* Whether the user has let language servers run the project's code. Stamps the record. */
bool trust_allows_servers(const struct config *config, const struct project *project);
int trust_set_servers(const struct project *project, bool allowed, struct error *err);
int trust_revoke(const struct project *project, struct error *err);
/* The records, as {root, time}. */
NEVER_NULL json *trust_list(void);
