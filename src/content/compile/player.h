/* What the files that compile `player` share. content/player.h describes the result. */
#pragma once

#include "content/compile/command.h"
#include "content/player.h"

extern const struct keys keys_between, keys_one_of, keys_some, keys_in_zone;

/* Compiles the section, which may be NULL. Call it after all that a command can name. */
void player_compile(struct compiler *compiler, struct content *content, struct node *section);

/* Does for the section what variables_find does for the rest of the scenario. Call it after that.
 */
void variables_find_in_player(struct reader *in, struct variable_names *names,
                              const struct node *section);

/* ---- player_entities.c: which entities can fill a hole. */

/* What a place in a command asks of the entity that is named there. */
struct entity_need {
    bool whole;                    /* it cannot be a part */
    bool actor;                    /* it cannot be an object */
    bool acts;                     /* `random` should be an actor */
    const struct program *program; /* if it plays a role, which is `role` */
    size_t role;
    const struct node *adds; /* the map of variables that its `set` adds to, or NULL */
};

/* Has a candidate for the whole entities of each kind. */
struct candidates {
    struct candidate *items; /* in the order written */
    size_t count;
    struct map by_kind; /* the kind's name -> its item */
};

struct candidates candidates_list(struct compiler *compiler);
/* Returns whether `name` stands for several entities: it is `random`, a tag, or an entry with a
 * `count`. */
bool candidates_are_named(const struct content *content, const char *name);
/* Sets the candidates of a hole that has such a name as its `word`. `part` is the name of a part of
 * each, or NULL. Fails if none meets the need. */
void candidates_choose(struct compiler *compiler, const struct candidates *all,
                       struct entity_need need, const char *part, struct pattern *hole);

/* ---- player_pattern.c */

/* Reads the entry's `pattern` and `holes` from a command. */
void pattern_compile(struct compiler *compiler, const struct candidates *all, struct node *command,
                     struct player_entry *entry);

/* ---- player_command.c */

/* Does what player_entry_compile does, while the scenario is being read. An error has its place in
 * the scenario. Any name in the picks counts as known. */
enum status player_entry_try(const struct compiler *scenario, const struct player_entry *entry,
                             const struct pick *picks, struct error *error);
