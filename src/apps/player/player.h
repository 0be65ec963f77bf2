/* Drawing random commands one at a time, and finding simpler ones. The commands come from the
 * scenario's `player`. Without that key they are the general commands, which try everything.
 *
 * A player keeps nothing from one call to the next but caches, so each result depends only on the
 * arguments. It serves one thread. */
#pragma once

#include "sim/sim.h"

struct player;

/* What is known of the session at the time of a command. */
struct player_moment {
    uint64_t seed;
    /* The session between two ticks, with the player's content. If it is NULL, the entities are
     * taken to be the cast, where it starts. */
    const struct sim *sim;
    bool has_extra; /* an earlier general command has spawned; needed only if `sim` is NULL */
};

/* Returns false if `player` is empty, or none of its entries can ever be drawn. */
bool player_has_commands(const struct content *content);
/* Gives `notify` a line for each entry that can never be drawn. */
void player_report(const struct content *content, void (*notify)(const char *message));

/* The content must outlive the player. */
enum status player_create(const struct content *content, struct player **player,
                          struct error *error);
void player_destroy(struct player *player);

/* Draws a command and compiles it in `pool`. Its `json` has nothing random left in it, and any
 * inputs file may hold it. `json` is NULL if the player can give no command at this moment. */
enum status player_draw(struct player *player, struct random *random, struct player_moment moment,
                        struct pool *pool, struct command *command, struct error *error);
/* Returns the number of entries in `player`, or of the general commands' patterns. */
size_t player_entry_count(const struct player *player);
/* Like player_draw, from one entry. */
enum status player_draw_entry(struct player *player, size_t entry, struct random *random,
                              struct player_moment moment, struct pool *pool,
                              struct command *command, struct error *error);

/* Finds whether the player could give a command at some moment. `json` has no `at`. Without
 * `player`, it could give any that an inputs file may hold. */
enum status player_allows(struct player *player, const char *json, bool *allowed,
                          struct error *error);
/* Lists commands that the player could give, and that differ from `json` by one simpler value: an
 * earlier choice, a rounder number or point, or a smaller group. The simplest come first, and
 * simplifying again and again comes to an end. The list is in `pool`. It is empty if `json` is from
 * no entry of `player`. */
enum status player_simplify(struct player *player, const char *json, struct pool *pool,
                            struct commands *simpler, struct error *error);
