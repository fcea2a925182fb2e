/* Azure OpenAI, whose address is the customer's own and whose models are named by deployment. */
#pragma once

#include "provider/model.h"

/* Gives an Azure provider its address. `stored` is its credential, or NULL. */
void azure_adjust_spec(json *spec, const json *stored);
/* Applies the options that choose among Azure's forms of address. */
void azure_adjust_model(struct model *model);
/* Fails unless `name` can be the first part of a host's name. */
int azure_check_resource(const char *name, struct error *err);
