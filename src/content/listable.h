/* The names that hooks may list with `all`, and may give to what they spawn. */
#pragma once

#include "content/content.h"
#include "content/limits.h"

/* Succeeds if the name is a tag or an entry, or if the scenario or its rules can give it to an
 * entity. Otherwise the error suggests the nearest name that is. */
enum status names_check_listable(const struct content *content, const char *name,
                                 struct error *error);
/* Returns whether the rules look as if they could spawn an entity under the name. */
bool names_rules_may_spawn(const struct content *content, const char *name);
/* Returns whether a session with rules might have an entity of that name, though they do not spell
 * it out: it is a template's, or they compute the `name` or the `like` of what they spawn. */
bool names_rules_may_compute(const struct content *content, const char *name);

/* What the general random commands spawn. */
#define EXTRA_NAME "soak_extra"

/* Returns whether the name is EXTRA_NAME, or that of a later copy. */
bool names_is_extra(const char *name);
/* Copies NAME_n without its number, and any other name whole. Returns `stem`. */
const char *names_stem(const char *name, char stem[LIMIT_NAME_BYTES + 1]);
