/* Choosing an entity. */
#include "apps/player/lottery.h"

#include "sim/census.h"

struct lottery {
    uint64_t key;
    const struct part *part; /* of the entities that are being offered */
    struct pick winner;
    uint64_t ticket;

    /* These are NULL if any entity may win. */
    const struct player_entry *entry;
    const struct pattern *hole;
    const struct pick *picks;
};

static void offer(void *context, struct cast_member entity, int64_t order) {
    struct lottery *lottery = context;
    uint64_t ticket = hash_number(lottery->key, (uint64_t)order);
    if (lottery->winner.entity.name && ticket >= lottery->ticket)
        return;
    struct pick pick = {.entity = entity, .part = lottery->part};
    if (lottery->entry &&
        player_entry_has_taken(lottery->entry, lottery->picks, lottery->hole->hole, &pick))
        return;
    lottery->winner = pick;
    lottery->ticket = ticket;
}

struct cast_member lottery_any(const struct content *content, const struct sim *sim,
                               struct random *random) {
    if (!sim && content->cast.count)
        return content->cast.items[random_below(random, content->cast.count)];
    struct lottery lottery = {.key = random_next(random)};
    if (sim)
        census_visit(sim, NULL, offer, &lottery);
    return lottery.winner.entity;
}

bool lottery_fill(const struct content *content, const struct sim *sim, struct random *random,
                  const struct player_entry *entry, const struct pattern *hole,
                  struct pick *picks) {
    struct lottery lottery = {.entry = entry, .hole = hole, .picks = picks};
    for (size_t i = 0; i < hole->candidates.count; i++) {
        const struct candidate *candidate = &hole->candidates.items[i];
        lottery.key = random_next(random);
        lottery.part = candidate->part;
        if (sim)
            census_visit(sim, candidate->kind, offer, &lottery);
        for (size_t k = candidate->first; !sim && k < candidate->first + candidate->count; k++)
            offer(&lottery, content->cast.items[k], (int64_t)k);
    }
    picks[hole->hole] = lottery.winner;
    return lottery.winner.entity.name;
}
