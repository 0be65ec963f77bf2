/* Moves a simulation to other content, by restoring its own snapshot in place. So a simulation that
 * has reloaded cannot differ from one that is restored from it. */
#include "sim/schedule/interaction.h"
#include "sim/senses/senses.h"
#include "sim/snapshot/snapshot.h"
#include "sim/steps/follow.h"

#include <string.h>

struct rebuild {
    struct sim *sim;
    struct sim old;
    struct bytes bytes; /* the snapshot */
};

static void keep_entity(struct sim *sim, const struct entity *old) {
    struct entity *entity = entity_named(sim, old->name);
    entity->steer_stale = old->steer_stale;
    entity->steer_gate = old->steer_gate;
    if (old->steer_gate.channel.entity)
        entity->steer_gate.channel.entity = entity_named(sim, old->steer_gate.channel.entity)->name;
    /* Reading the snapshot has scheduled a footstep at this instant again. */
    heap_remove(&sim->alarms, &entity->footstep.node);
    footsteps_resume(sim, entity);
    if (old->idle.place && entity->row)
        heap_set(&sim->pool, &sim->idle, &entity->idle, entity->order, 0);
}

static void keep_zones(struct sim *sim, const struct sim *old) {
    const struct zones *zones = &sim->content->zones;
    LIST_EACH (former, &old->entity_list, struct entity, in_sim) {
        struct entity *entity = entity_named(sim, former->name);
        struct zone_set kept = {0};
        for (size_t i = 0; i < former->zones.count; i++) {
            const struct zone *zone = map_get_text(&zones->by_name, former->zones.items[i]->name);
            if (zone)
                VEC_PUSH(&sim->pool, &kept, zone);
        }
        entity->moved_by = former->moved_by;
        visits_resume(sim, entity);
        visits_set(sim, entity, kept);
    }
}

static struct interaction *successor(const struct sim *sim, const struct interaction *old) {
    return map_get(&sim->interactions, (uint64_t)old->id);
}

static void keep_pending(struct sim *sim, const struct sim *old) {
    LIST_EACH (entity, &old->entity_list, struct entity, in_sim) {
        keep_entity(sim, entity);
        follow_keep_looks(sim, old, entity);
    }
    for (size_t i = 0; i < old->ready.entries.count; i++)
        interaction_wake(sim, successor(sim, OWNER_OF(old->ready.entries.items[i].node,
                                                      struct interaction, ready)));
    LIST_EACH (interaction, &old->unlogged, struct interaction, in_unlogged) {
        list_append(&sim->unlogged, &successor(sim, interaction)->in_unlogged);
    }
    for (size_t i = old->raised_next; i < old->raised.count; i++) {
        struct hook_call call = old->raised.items[i];
        /* Only a bare step's program is in the old pool, and that has no declared roles. */
        call.role_names = call.roles.count ? call.role_names : NULL;
        hook_raise(sim, &call);
    }
}

static void fill(void *context) {
    struct rebuild *rebuild = context;
    struct sim *sim = rebuild->sim;
    const struct sim *old = &rebuild->old;
    snapshot_read(sim, bytes_span(&rebuild->bytes), true);
    sim->now_us = old->now_us;
    sim->tick = old->tick;
    sim->digest = old->digest;
    sim->inputs_emitted = old->inputs_emitted;
    sim->inputs = old->inputs;
    sim->asker = old->asker;
    sim->mistake = old->mistake;
    sim->mistake_site = old->mistake_site;
    sim->journal.out = old->journal.out;
    sim->journal.op = old->journal.op;
    memcpy(sim->journal.writes, old->journal.writes, sizeof sim->journal.writes);
    keep_pending(sim, old);
    keep_zones(sim, old);
}

static void save(void *context) {
    struct rebuild *rebuild = context;
    snapshot_write(rebuild->sim, &rebuild->bytes);
}

void snapshot_rebuild(struct sim *sim, const struct sim_def *def) {
    struct rebuild rebuild = {.sim = sim};
    struct error error;
    journal_flush(&sim->journal);
    enum status status = pool_run(&sim->pool, save, &rebuild, &error);
    if (!status) {
        rebuild.old = *sim;
        *sim = (struct sim){.pool.guard = rebuild.old.pool.guard, .summary = rebuild.old.summary};
        status = sim_init(sim, def, &error);
        sim->seed = rebuild.old.seed;
        status = status ? status : pool_run(&sim->pool, fill, &rebuild, &error);
        sim_release(&rebuild.old);
    }
    bytes_release(&rebuild.bytes);
    if (status)
        pool_fail_with(&sim->pool, &error);
}
