/* Finds a shown entity's kind in content that may have been edited since it was spawned. Private to
 * src/audio/. */
#pragma once

#include "content/content.h"
#include "state/world_state.h"

/* Returns the kind that `like` names, or else that of the cast member `name`, or else NULL. */
static inline const struct kind *shown_kind(const struct content *content, const char *name,
                                            const char *like) {
    const struct kind *kind = like ? map_get_text(&content->kinds, like) : NULL;
    const struct cast_member *member = kind ? NULL : map_get_text(&content->members, name);
    return member ? member->kind : kind;
}
