/* Drawing the picks for an entry of `player`. */
#include "apps/player/listed.h"

#include "apps/player/lottery.h"
#include "world/slide.h"

enum { SPEED_WITH_NO_ACTOR = 3000 };

struct cast_member listed_actor(const struct listed *listed, const struct player_entry *entry) {
    for (size_t i = 0; i < entry->holes.count; i++) {
        const struct pattern *hole = entry->holes.items[i];
        struct cast_member entity = hole->form == PATTERN_NAMED
                                        ? (struct cast_member){hole->text, hole->kind}
                                        : listed->picks[i].entity;
        if ((hole->form == PATTERN_NAMED || hole->form == PATTERN_ENTITY) &&
            pattern_is_used(hole, listed->picks) && entity.kind && entity.kind->actor)
            return entity;
    }
    return (struct cast_member){0};
}

int64_t listed_top_speed(const struct listed *listed, const struct player_entry *entry) {
    const struct kind *kind = listed_actor(listed, entry).kind;
    return kind ? fixed_min(kind->speed, SLIDE_VELOCITY_LIMIT) : SPEED_WITH_NO_ACTOR;
}

bool listed_compile(struct listed *listed, const struct player_entry *entry, struct pool *pool,
                    struct command *command) {
    struct error error;
    enum status status =
        player_entry_compile(listed->content, entry, listed->picks, pool, command, &error);
    if (status && status != STATUS_BAD_INPUT)
        pool_fail_with(listed->pool, &error);
    return !status;
}

/* Faults gather at the ends of a range, so in a long one each end is 1 draw in 16. */
static int64_t draw_number(const struct pattern *hole, struct random *random) {
    int64_t steps = (hole->high - hole->low) / hole->step;
    uint64_t share = steps < 16 ? 2 : random_below(random, 16);
    if (share < 2)
        return share ? hole->high : hole->low;
    return hole->low + random_between(random, 0, steps) * hole->step;
}

/* As on a stick: a quarter let go, half are at full speed, and a quarter are in between. */
static struct point draw_velocity(int64_t top_speed, struct random *random) {
    uint64_t share = random_below(random, 4);
    int64_t speed = !share ? 0 : share > 1 ? top_speed : random_between(random, 0, top_speed);
    int64_t x = 0;
    int64_t z = 0;
    fixed_direction(random_between(random, 0, FULL_TURN - 1), &x, &z);
    return point_make(x * speed / UNIT_LENGTH, 0, z * speed / UNIT_LENGTH);
}

static void draw_choice(const struct pattern *hole, struct random *random, struct pick *pick) {
    *pick = (struct pick){0};
    if (hole->form == PATTERN_NUMBER)
        pick->number = draw_number(hole, random);
    else if (hole->form == PATTERN_ONE_OF || hole->form == PATTERN_SOME)
        pick->number = (int64_t)random_below(random, hole->count) + (hole->form == PATTERN_SOME);
}

/* A group that runs out of entities ends early. */
static bool draw_entity(struct listed *listed, const struct player_entry *entry,
                        const struct pattern *hole, struct random *random, const struct sim *sim) {
    if (lottery_fill(listed->content, sim, random, entry, hole, listed->picks))
        return true;
    bool is_spare = hole->parent && hole->parent->form == PATTERN_SOME && hole->option;
    if (is_spare)
        listed->picks[hole->parent->hole].number = (int64_t)hole->option;
    return is_spare;
}

/* Choices come first, since they decide which holes are in use. Points and velocities come last,
 * since they depend on the actor. */
bool listed_try(struct listed *listed, const struct player_entry *entry, struct random *random,
                struct player_moment moment, struct pool *pool, struct command *command) {
    struct pick *picks = listed->picks;
    for (size_t i = 0; i < entry->holes.count; i++)
        draw_choice(entry->holes.items[i], random, &picks[i]);
    for (size_t i = 0; i < entry->holes.count; i++) {
        const struct pattern *hole = entry->holes.items[i];
        if (hole->form == PATTERN_ENTITY && pattern_is_used(hole, picks) &&
            !draw_entity(listed, entry, hole, random, moment.sim))
            return false;
    }
    struct cast_member actor = listed_actor(listed, entry);
    for (size_t i = 0; i < entry->holes.count; i++) {
        const struct pattern *hole = entry->holes.items[i];
        if (hole->form == PATTERN_VELOCITY)
            picks[i].at = draw_velocity(listed_top_speed(listed, entry), random);
        if (hole->form == PATTERN_POINT && pattern_is_used(hole, picks) &&
            !ground_draw(&listed->ground, (struct point_request){actor, hole->zone, hole->high},
                         random, moment, &picks[i].at))
            return false;
    }
    return listed_compile(listed, entry, pool, command);
}
