/* Tags: names for sets of entities and parts, whatever entries they come from. */
#pragma once

#include "content/content.h"

/* Every entity of a kind, or one part of each. */
struct tag_bearer {
    const struct kind *kind;
    const struct part *part; /* NULL for the whole entity */
};

/* What NAME.any chooses from. That is a tag that was written, or the copies of an entry. */
struct tag {
    const char *name;
    LIST_OF(struct tag_bearer) bearers; /* as written; a kind's are adjacent, the whole first */
    bool written;                       /* false for an entry's copies */
    /* An invariant's name for what is spawned as it or like it. No kind lists such a tag. */
    bool is_of_spawns;
};

/* Returns the tag that is written under that name, or NULL. */
static inline const struct tag *tag_named(const struct content *content, const char *name) {
    return map_get_text(&content->tags, name);
}

/* Returns whether the kind's part has the tag; or if `part` is NULL, the whole entity. */
bool tag_is_on(const struct tag *tag, const struct kind *kind, const struct part *part);
/* The same for one entity, and so also for a tag that `is_of_spawns`. */
bool tag_is_on_entity(const struct tag *tag, const char *entity, const struct kind *kind,
                      const struct part *part);
