/* The names whose entities a hook may list, with `all`. */
#pragma once

#include "content/content.h"

/* Succeeds if the name is a tag or an entry, or if the scenario or its rules can give it to an
 * entity. Otherwise the error suggests the nearest name that is. */
enum status names_check_listable(const struct content *content, const char *name,
                                 struct error *error);
