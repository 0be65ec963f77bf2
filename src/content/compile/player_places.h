/* What each key of a command, a step or a condition holds, as far as `player` must know it. */
#pragma once

#include "content/compile/player.h"

/* It says what `random` becomes there. The items of a list are in the list's place. */
struct command_place {
    enum place_form {
        PLACE_OTHER, /* `random` is only a word */
        PLACE_CONDITION,
        PLACE_VALUE, /* of a variable */
        PLACE_AMOUNT,
        PLACE_TIMES,
        PLACE_BOOLEAN,
        PLACE_VELOCITY,
        PLACE_DOOR,
        PLACE_CLIP,
        PLACE_SOUND,
        PLACE_KIND,
        /* In these, a tag or an entry with copies is one of its entities: */
        PLACE_ENTITY,
        PLACE_CLAIM,  /* an entity, or NAME.any */
        PLACE_TARGET, /* an entity or a point */
        PLACE_FACE,   /* a target or a facing */
        PLACE_VAR,    /* OWNER.NAME */
        PLACE_WHO,    /* of a condition, which takes a tag itself */
        /* Maps whose keys the user names: */
        PLACE_ROLES,
        PLACE_TRACKS,
        PLACE_IK,
        PLACE_VARS,
        PLACE_HANDLERS,
    } form;
    struct entity_need need;
    bool repeats; /* a name that has been drawn before means the same entity again */
    bool group;   /* it is a role that takes a list */
    int64_t within_mm;
    /* Keys are read in this order, so that a subject is drawn before what refers to it. */
    enum { READ_FIRST = -1, READ_IN_TURN, READ_LAST } order;
};

/* Returns the place of one of the map's keys. */
struct command_place place_of_key(const struct content *content, const struct node *map,
                                  const char *key);
/* Returns the place of a key in a `with`, whose own place is `roles`. */
struct command_place place_of_role(const struct content *content, struct command_place roles,
                                   const char *key);
