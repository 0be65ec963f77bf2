/* The commands that a scenario's `player` lists: drawing picks for an entry, reading them back from
 * a command, and simplifying them. content/player.h explains the words. Call everything here inside
 * pool_run on `pool`. */
#pragma once

#include "apps/player/ground.h"
#include "content/player.h"

struct listed {
    const struct content *content;
    struct pool *pool;
    struct ground ground;
    struct pick *picks; /* room for those of any entry */
    struct arena names; /* for picks; it is emptied for each command */
};

/* ---- listed.c */

/* Makes one attempt to draw from the entry. Returns false if an entity is lacking at this moment,
 * or the result is no valid command. Otherwise compiles it in `pool`. */
bool listed_try(struct listed *listed, const struct player_entry *entry, struct random *random,
                struct player_moment moment, struct pool *pool, struct command *command);
/* Compiles the command that the picks make. Returns false if it is not valid. */
bool listed_compile(struct listed *listed, const struct player_entry *entry, struct pool *pool,
                    struct command *command);
/* Returns the first actor among the picks. Its name is NULL if there is none. */
struct cast_member listed_actor(const struct listed *listed, const struct player_entry *entry);
/* Returns the greatest speed of a random velocity. */
int64_t listed_top_speed(const struct listed *listed, const struct player_entry *entry);

/* ---- match.c */

/* Returns the first entry that can give the command, and sets the picks; or returns NULL. `json`
 * must be a valid command. */
const struct player_entry *listed_match(struct listed *listed, const char *json);
/* Returns whether each pick in use is one that its hole could be given. */
bool listed_picks_fit(struct listed *listed, const struct player_entry *entry);

/* ---- simplify.c */

/* Lists the commands that differ from the picks' by one simpler pick, in `pool`. */
struct commands listed_simplify(struct listed *listed, const struct player_entry *entry,
                                struct pool *pool);
