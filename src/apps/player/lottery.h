/* Choosing one of the entities that exist, each with the same chance. The simulation lists them in
 * an order that depends on its history, so each gets a ticket from a hash, and the lowest wins. */
#pragma once

#include "content/player.h"
#include "sim/sim.h"

/* Returns any entity. Without `sim`, it is one of the cast. Its name is NULL if there is none. */
struct cast_member lottery_any(const struct content *content, const struct sim *sim,
                               struct random *random);
/* Sets the pick of an ENTITY hole to one that the entry's other holes have not taken. Returns false
 * if there is none. Without `sim`, it is one of the cast. */
bool lottery_fill(const struct content *content, const struct sim *sim, struct random *random,
                  const struct player_entry *entry, const struct pattern *hole, struct pick *picks);
