/* The names that a scenario defines, as `content->names`. The compiler resolves later commands
 * against them, `troupe check` suggests from them, and a soak draws random commands from them. */
#pragma once

#include "content/content.h"
#include "content/parse/node.h"

/* The types of value that a document assigns to one variable, anywhere in it. Conditions and `add`
 * are checked against these. */
struct assigned_types {
    bool number, text, boolean, list, entity;
    bool null;           /* which `add` counts as 0 */
    bool unknown;        /* it is copied from another variable */
    bool only_in_player; /* so a session must not know of it, as `player` changes no hash */
    /* The first unquoted `yes` or `on`, and `no` or `off`. They are text, but look like booleans.
     */
    struct yes_or_no {
        const char *word; /* NULL if there is none */
        struct position at;
        const char *entry; /* the kind that declares the word, if it appears nowhere else */
    } yes, no;
};

/* Return whether `add` may find a number or null, and whether it may find anything else. */
static inline bool assigned_may_add(struct assigned_types types) {
    return types.number || types.null || types.unknown;
}

static inline bool assigned_may_not_add(struct assigned_types types) {
    return types.text || types.boolean || types.list || types.entity || types.unknown;
}

struct variables {
    struct map map; /* name -> struct assigned_types */
    struct name_list names;
};

struct variable_names {
    struct variables all, set; /* `set` has only what `set` steps assign */
    const char *rules;         /* the Lua source, which may create other variables; or NULL */
    size_t rules_size;
    bool computed; /* the Lua may compute variables' names */
};

/* The names that spawn steps give. */
struct spawnables {
    struct map map; /* name -> struct spawnable */
    struct name_list names;
    struct map models; /* the set of names in their `like`; in `player`, tags and `random` too */
};

struct content_names {
    struct variable_names variables;
    struct name_list clips, sounds, kinds, programs, parts, doors, tags;
    struct map any_part; /* the set of every kind's part names */
    struct name_list needs;
    struct map any_need; /* name -> the interned name */
    struct name_list characters, materials, matrix_keys;
    struct map matrix_key_map;
    struct spawnables spawnables;
};

/* Passes the names to nearest_offer. */
void names_offer(struct nearest *nearest, const struct name_list *names);
