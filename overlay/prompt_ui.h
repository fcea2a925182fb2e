/* /system, /tone, /template, /prompts, the flags of /new, and the composer's indicator. */
#pragma once

#include "api/ui.h"

json *ui_system(const struct ui_scope *scope, const char *arguments, struct error *err);
json *ui_tone(const struct ui_scope *scope, const char *arguments, struct error *err);
json *ui_template(const struct ui_scope *scope, const char *arguments, struct error *err);
json *ui_prompts(const struct ui_scope *scope, const char *arguments, struct error *err);
json *ui_new(const struct ui_scope *scope, const char *arguments, struct error *err);
void ui_prompt_controls(const struct ui_scope *scope, json *controls);
