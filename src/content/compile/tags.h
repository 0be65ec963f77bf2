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
/* Fails unless NAME.any can mean something, and suggests a tag or an entry. */
void tags_check_any(struct scope *scope, const struct node *owner);
/* Fails if a name that is no entity's is a tag, or is TAG.any. */
void tags_refuse_as_entity(struct scope *scope, const struct node *node);
/* Returns the tag that the node names, if whole entities have it; or NULL. If only parts do, it
 * fails unless `has_other_meaning`. */
const struct tag *tags_of_entities(struct compiler *compiler, const struct node *node,
                                   bool has_other_meaning);
