/* The names that a scenario's sessions can put in the database, by sort: its own, and troupe's.
 * Call everything here inside pool_run on the inspector's pool. */
#pragma once

#include "content/check/checker.h"

enum name_sort {
    NAMES_ANYTHING,
    /* From the scenario. */
    NAMES_ENTITY,  /* doors and `world` too */
    NAMES_LIFE,    /* an entity, perhaps with #N or @TICK */
    NAMES_CLAIMED, /* an entity, entry or tag, perhaps with .PART or .any */
    NAMES_ENTRY,
    NAMES_ZONE,
    NAMES_DOOR,
    NAMES_LINK,
    NAMES_CLIP,
    NAMES_PART,
    NAMES_SOUND,
    NAMES_MATERIAL,
    NAMES_INTERACTION,
    NAMES_VARIABLE,
    NAMES_FIELD,
    /* The same in every scenario. */
    NAMES_OP_KIND,
    NAMES_QUEUE_ENTRY,
    NAMES_COMMAND,
    NAMES_SOUND_KIND,
    NAMES_DESYNC,
    NAMES_EXPECTATION_KIND,
    NAMES_SITE_KIND,
    NAMES_OUTCOME,
    NAMES_WAIT_OUTCOME,
    NAMES_CLIP_OUTCOME,
    NAMES_ORIGIN,
    NAMES_ASKER,
    NAMES_VERDICT,
    NAMES_DRIFT_CAUSE,
    NAMES_RECOVERY,
    NAMES_LAYER,
    NAMES_NEWS,
    NAMES_TAIL,
    NAMES_THREAD,
    NAMES_STATUS,
    NAME_SORTS
};

struct vocabulary;

/* Call it after inspect_rules. */
struct vocabulary *vocabulary_create(struct inspector *inspector);
bool vocabulary_has(const struct vocabulary *vocabulary, enum name_sort sort, const char *name);
/* Returns whether the rules or a client are likely to make up further names of this sort. */
bool vocabulary_is_open(const struct vocabulary *vocabulary, enum name_sort sort);
/* Passes the names to nearest_offer. */
void vocabulary_offer(const struct vocabulary *vocabulary, enum name_sort sort,
                      struct nearest *nearest);
/* Returns "'a', 'b'" for a short set of troupe's own words, or else NULL. */
const char *vocabulary_choices(const struct vocabulary *vocabulary, enum name_sort sort);
/* Returns what one such name is called, such as "zone". */
const char *vocabulary_noun(enum name_sort sort);
