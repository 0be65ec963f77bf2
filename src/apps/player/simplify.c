/* Finding the simpler picks of each hole. Each kind of pick has an order of simplicity with no
 * endless descent, so a shrinker may take any of them again and again. */
#include "apps/player/listed.h"
#include "content/listable.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EARLIER = 8, MOST_EARLIER_ENTITIES = 3 };

/* From the roundest down, in thousandths. */
static const int64_t units[] = {1000000, 100000, 10000, 5000, 1000, 500, 100, 10};

struct simplifying {
    struct listed *listed;
    const struct player_entry *entry;
    struct pool *pool;
    VEC(struct command) found; /* in the player's pool */
};

/* Adds the command that the picks now make. Returns false if the player could not give it. */
static bool offer(struct simplifying *work) {
    struct command command;
    if (!listed_picks_fit(work->listed, work->entry) ||
        !listed_compile(work->listed, work->entry, work->pool, &command))
        return false;
    for (size_t i = 0; i < work->found.count; i++)
        if (text_equal(work->found.items[i].json, command.json))
            return true;
    VEC_PUSH(work->listed->pool, &work->found, command);
    return true;
}

/* Returns the number in the range that is nearest to 0. */
static int64_t plainest(const struct pattern *hole) {
    return hole->low +
           (fixed_clamp(0, hole->low, hole->high) - hole->low) / hole->step * hole->step;
}

static void simplify_number(struct simplifying *work, const struct pattern *hole,
                            struct pick *pick) {
    int64_t number = pick->number;
    if (number == plainest(hole))
        return;
    pick->number = plainest(hole);
    offer(work);
    for (size_t i = 0; i < COUNT_OF(units) && number % units[i]; i++) {
        pick->number = fixed_div_floor(number, units[i]) * units[i];
        offer(work);
        pick->number += units[i];
        offer(work);
    }
}

static int64_t nearest_multiple(int64_t number, int64_t unit) {
    return fixed_div_floor(number + unit / 2, unit) * unit;
}

/* A point stays on its floor, and on the same side of any wall that has no way round. */
static void simplify_point(struct simplifying *work, struct pick *pick) {
    enum { FARTHEST_MM = 1000 };
    struct ground *ground = &work->listed->ground;
    struct point at = pick->at;
    for (size_t i = 0; i < COUNT_OF(units) && (at.x % units[i] || at.z % units[i]); i++) {
        if (units[i] > FARTHEST_MM)
            continue;
        pick->at = ground_settle(ground, point_make(nearest_multiple(at.x, units[i]), at.y,
                                                    nearest_multiple(at.z, units[i])));
        if (fixed_abs((int64_t)pick->at.y - at.y) <= FARTHEST_MM &&
            ground_joins(ground, at, pick->at))
            offer(work);
    }
}

/* Rounding is towards 0, which keeps the speed within its limit. */
static void simplify_velocity(struct simplifying *work, struct pick *pick) {
    struct point velocity = pick->at;
    for (size_t i = 0; i < COUNT_OF(units) && (velocity.x % units[i] || velocity.z % units[i]);
         i++) {
        pick->at =
            point_make(velocity.x / units[i] * units[i], 0, velocity.z / units[i] * units[i]);
        offer(work);
    }
    if (!velocity.x || !velocity.z)
        return;
    pick->at = fixed_abs(velocity.x) > fixed_abs(velocity.z) ? point_make(velocity.x, 0, 0)
                                                             : point_make(0, 0, velocity.z);
    offer(work);
}

/* NAME is simpler than NAME_2, and that than NAME_3. */
static void offer_earlier_copies(struct simplifying *work, struct pick given, struct pick *pick) {
    char stem[LIMIT_NAME_BYTES + 1];
    const char *ending = given.entity.name + strlen(names_stem(given.entity.name, stem));
    long number = *ending ? strtol(ending + 1, NULL, 10) : 1;
    for (long copy = 1; copy < number && copy <= MOST_EARLIER_ENTITIES; copy++) {
        char name[sizeof stem + sizeof "_9"];
        (void)snprintf(name, sizeof name, copy > 1 ? "%s_%c" : "%s", stem, (char)('0' + copy));
        *pick = given;
        pick->entity.name = name;
        if (!map_get_text(&work->listed->content->members, name))
            offer(work);
    }
    *pick = given;
}

/* The cast, in the order written, is simpler than what is spawned. */
static void simplify_entity(struct simplifying *work, const struct pattern *hole,
                            struct pick *pick) {
    const struct content *content = work->listed->content;
    struct pick given = *pick;
    size_t offered = 0;
    for (size_t i = 0; i < hole->candidates.count; i++) {
        const struct candidate *candidate = &hole->candidates.items[i];
        for (size_t k = 0; k < candidate->count; k++) {
            *pick = (struct pick){.entity = content->cast.items[candidate->first + k],
                                  .part = candidate->part};
            if (pick->part == given.part && text_equal(pick->entity.name, given.entity.name))
                return;
            if (offered < MOST_EARLIER_ENTITIES)
                offered += offer(work);
        }
    }
    offer_earlier_copies(work, given, pick);
}

/* Gives the holes inside another option their simplest picks. An option with a point or a spawned
 * entity in it has none. */
static bool fill_option(const struct simplifying *work, const struct pattern *pattern) {
    struct pick *pick = &work->listed->picks[pattern->hole];
    if (pattern->form == PATTERN_POINT ||
        (pattern->form == PATTERN_ENTITY && !pattern->candidates.items->count))
        return false;
    if (pattern->form >= PATTERN_NAMED)
        *pick = (struct pick){.number = pattern->form == PATTERN_NUMBER
                                            ? plainest(pattern)
                                            : pattern->form == PATTERN_SOME};
    if (pattern->form == PATTERN_ENTITY) {
        pick->entity = work->listed->content->cast.items[pattern->candidates.items->first];
        pick->part = pattern->candidates.items->part;
    }
    size_t used =
        pattern->form == PATTERN_ONE_OF || pattern->form == PATTERN_SOME ? 1 : pattern->count;
    for (size_t i = 0; i < used; i++)
        if (!fill_option(work, &pattern->items[i]))
            return false;
    return true;
}

static void simplify_choice(struct simplifying *work, const struct pattern *hole,
                            struct pick *pick) {
    int64_t earlier = fixed_min(pick->number, MOST_EARLIER);
    for (pick->number = 0; pick->number < earlier; pick->number++)
        if (fill_option(work, &hole->items[pick->number]))
            offer(work);
}

/* Leaves out each member in turn. The members' holes are adjacent. */
static void simplify_group(struct simplifying *work, const struct pattern *hole,
                           struct pick *pick) {
    struct pick *members = &work->listed->picks[hole->items->hole];
    size_t count = (size_t)pick->number--;
    if (count == 1)
        return;
    offer(work);
    for (size_t i = count - 1; i--;) { /* the last place holds the member that is left out */
        struct pick left_out = members[i];
        members[i] = members[count - 1];
        members[count - 1] = left_out;
        offer(work);
    }
    struct pick first = members[count - 1];
    memmove(members + 1, members, (count - 1) * sizeof *members);
    members[0] = first;
}

static void simplify_hole(struct simplifying *work, const struct pattern *hole) {
    struct pick *pick = &work->listed->picks[hole->hole];
    struct pick given = *pick;
    if (hole->form == PATTERN_ONE_OF)
        simplify_choice(work, hole, pick);
    else if (hole->form == PATTERN_SOME)
        simplify_group(work, hole, pick);
    else if (hole->form == PATTERN_ENTITY)
        simplify_entity(work, hole, pick);
    else if (hole->form == PATTERN_NUMBER)
        simplify_number(work, hole, pick);
    else if (hole->form == PATTERN_POINT)
        simplify_point(work, pick);
    else if (hole->form == PATTERN_VELOCITY)
        simplify_velocity(work, pick);
    *pick = given;
}

struct commands listed_simplify(struct listed *listed, const struct player_entry *entry,
                                struct pool *pool) {
    struct simplifying work = {.listed = listed, .entry = entry, .pool = pool};
    for (size_t i = 0; i < entry->holes.count; i++)
        if (pattern_is_used(entry->holes.items[i], listed->picks))
            simplify_hole(&work, entry->holes.items[i]);
    size_t count = work.found.count;
    struct command *commands = pool_try_alloc(pool, (count + 1) * sizeof *commands);
    if (!commands)
        pool_fail_no_memory(listed->pool);
    for (size_t i = 0; i < count; i++)
        commands[i] = work.found.items[i];
    VEC_RELEASE(listed->pool, &work.found);
    return (struct commands){commands, count};
}
