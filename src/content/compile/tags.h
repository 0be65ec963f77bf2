/* Compiling `tags`, and resolving their names. The rules of compiler.h apply. */
#pragma once

#include "content/compile/compiler.h"
#include "content/tags.h"

/* Reads the `tags` of an entity's or a part's map, which may be NULL. */
struct tags tags_read(struct reader *in, struct content *content, const struct node *map);
/* Lists the bearers of each tag, and refuses ambiguous names. Call it once the cast is known. */
void tags_finish(struct reader *in, struct content *content);
/* Returns what NAME.any chooses from, or NULL if the name is a role's, an entity's or unknown. */
const struct tag *tags_for_any(const struct scope *scope, const char *name);
