/* Indexes the lanes of earlier copies, so that a step's cost does not grow with their number. */

#include "sim/schedule/lane.h"
#include "sim/state/entity.h"

struct loop_copy *copy_at(const struct interaction *interaction, const struct respawn *respawn,
                          int64_t position) {
    const struct copies *copies = interaction->copies;
    if (!copies || !respawn || !position || !copies->by_end[respawn->role].count)
        return NULL;
    int64_t ends = lane_next_after(interaction->program, respawn->spawn_lane, position);
    return map_get(&copies->by_end[respawn->role], (uint64_t)ends);
}

struct lane *copy_lane(const struct loop_copy *copy, size_t index) {
    LIST_EACH (own, &copy->lanes, struct copy_lane, in_copy) {
        if (lane_index(&own->lane) == index)
            return &own->lane;
    }
    return NULL;
}

bool copies_remain(const struct interaction *interaction, const struct step *step) {
    for (size_t i = 0; interaction->copies && i < step->lanes.count; i++) {
        const struct respawn *respawn =
            respawn_spawned_on(interaction->program, step->lanes.items[i]);
        if (respawn && interaction->copies->by_end[respawn->role].count)
            return true;
    }
    return false;
}

struct lane *copy_add_lane(struct sim *sim, struct interaction *interaction, struct row *row) {
    if (!interaction->copies)
        interaction->copies = pool_alloc(&sim->pool, 1,
                                         sizeof(struct copies) +
                                             interaction->program->role_count * sizeof(struct map));
    struct copies *copies = interaction->copies;
    struct copy_lane *own = POOL_NEW(&sim->pool, struct copy_lane);
    struct lane *lane = &own->lane;
    *lane = (struct lane){.row = row, .fields = row->fields, .interaction = interaction};
    const struct respawn *respawn = respawn_of_lane(interaction->program, lane_index(lane));
    ENSURE(respawn);
    struct map *by_end = &copies->by_end[respawn->role];
    lane->copy = map_get(by_end, (uint64_t)lane->fields->copy_ends);
    if (!lane->copy) {
        lane->copy = POOL_NEW(&sim->pool, struct loop_copy);
        *lane->copy = (struct loop_copy){.respawn = respawn, .ends = lane->fields->copy_ends};
        map_put(&sim->pool, by_end, (uint64_t)lane->copy->ends, lane->copy);
        list_append(&copies->all, &lane->copy->in_all);
    }
    list_append(&lane->copy->lanes, &own->in_copy);
    return lane;
}

static void set_listed(struct list *list, struct link *link, bool listed) {
    if (!listed)
        list_remove(list, link);
    else if (!list_has(list, link))
        list_append(list, link);
}

void copy_wake(struct sim *sim, struct lane *lane) {
    struct copies *copies = lane->interaction->copies;
    struct copy_lane *own = OWNER_OF(lane, struct copy_lane, lane);
    bool waits = lane->fields->next && !lane->fields->step;
    set_listed(&copies->pending, &own->in_pending, lane->fields->next);
    set_listed(&copies->waiting, &own->in_waiting, waits);
    if (waits)
        heap_set(&sim->pool, &copies->candidates, &own->candidate, lane->fields->next,
                 lane->row->key.index);
    else
        heap_remove(&copies->candidates, &own->candidate);
    if (!lane->fields->next && !lane->fields->step)
        set_listed(&copies->spent, &lane->copy->in_spent, true);
}

static bool is_finished(const struct loop_copy *copy) {
    LIST_EACH (own, &copy->lanes, struct copy_lane, in_copy) {
        if (own->lane.fields->next || own->lane.fields->step)
            return false;
    }
    return true;
}

static void free_copy(struct sim *sim, struct copies *copies, struct loop_copy *copy) {
    while (copy->lanes.first) {
        struct copy_lane *own = OWNER_OF(copy->lanes.first, struct copy_lane, in_copy);
        list_remove(&copy->lanes, &own->in_copy);
        lane_remove(sim, &own->lane);
        if (own->lane.entity)
            entity_offer_name(sim, own->lane.entity);
        pool_free(&sim->pool, own);
    }
    list_remove(&copies->all, &copy->in_all);
    map_put(&sim->pool, &copies->by_end[copy->respawn->role], (uint64_t)copy->ends, NULL);
    pool_free(&sim->pool, copy);
}

void copies_sweep(struct sim *sim, struct interaction *interaction) {
    struct copies *copies = interaction->copies;
    while (copies && copies->spent.first) {
        struct loop_copy *copy = OWNER_OF(copies->spent.first, struct loop_copy, in_spent);
        list_remove(&copies->spent, &copy->in_spent);
        if (is_finished(copy))
            free_copy(sim, copies, copy);
    }
}

void copies_destroy(struct sim *sim, struct interaction *interaction) {
    struct copies *copies = interaction->copies;
    if (!copies)
        return;
    ENSURE(!copies->all.first);
    for (size_t role = 0; role < interaction->program->role_count; role++)
        map_release(&sim->pool, &copies->by_end[role]);
    pool_free(&sim->pool, copies->candidates.entries.items);
    pool_free(&sim->pool, copies);
}
