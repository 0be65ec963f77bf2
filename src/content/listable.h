/* The names that hooks may list with `all`, and may give to what they spawn. */
#pragma once

#include "content/content.h"

/* Succeeds if the name is a tag or an entry, or if the scenario or its rules can give it to an
 * entity. Otherwise the error suggests the nearest name that is. */
enum status names_check_listable(const struct content *content, const char *name,
                                 struct error *error);
/* Returns whether the rules look as if they could spawn an entity under the name. */
bool names_rules_may_spawn(const struct content *content, const char *name);
