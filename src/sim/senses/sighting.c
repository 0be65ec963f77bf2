/* Begins and ends sightings. */
#include "sim/senses/sight.h"

#include "sim/senses/senses.h"
#include "sim/state/entity.h"

#include <string.h>

void sighting_adopt(struct sim *sim, struct row *row) {
    struct entity *watcher = entity_named(sim, row->key.entity);
    struct entity *target = entity_named(sim, row->key.name);
    struct sighting sighting = {row, target, target->subject};
    VEC_PUSH(&sim->pool, &watcher->sightings, sighting);
}

/* Returns the route that caused the change, if either entity is moving, or else 0. */
static int64_t cause_of(const struct entity *watcher, const struct entity *target) {
    const struct route_fields *route =
        pose_route(target) ? pose_route(target) : pose_route(watcher);
    return route ? route->op : 0;
}

/* Emits the operation, raises the hook, and returns the gate that a reaction must wait for. */
static struct gate announce(struct sim *sim, struct op op, const struct entity *watcher,
                            const struct entity *target, bool heeded,
                            const struct reaction *reaction) {
    enum hook_kind hook = op.kind == OP_SEE ? HOOK_SEE : HOOK_LOSE;
    int64_t id = emit_next_op(sim);
    struct channel gate = {.op = id, .mask = MASK_WHOLE};
    bool awaited = hook_is_wanted(sim, hook) || reaction;
    op.actor = watcher->name;
    op.source = target->name;
    op.cause = cause_of(watcher, target);
    op.channels = (struct channels){&gate, heeded && awaited};
    emit_op(sim, &op);
    if (heeded)
        hook_raise(sim, &(struct hook_call){.kind = hook,
                                            .actor = watcher->name,
                                            .other = target->name,
                                            .gate = gate,
                                            .cause = id});
    return (struct gate){gate, id};
}

struct op sighting_measure(const struct sim *sim, const struct entity *watcher,
                           const struct entity *target) {
    struct pose pose = pose_of(sim, watcher);
    struct point at = pose_position(sim, target);
    int64_t bearing = point_heading(pose.at, at, pose.facing) - pose.facing;
    return (struct op){.kind = OP_SEE,
                       .distance_mm = point_distance(pose.at, at),
                       .facing =
                           SOME_INT(FULL_TURN / 2 - fixed_wrap_angle(FULL_TURN / 2 - bearing))};
}

void sighting_begin(struct sim *sim, struct entity *watcher, struct entity *target,
                    const struct sight_line *line) {
    const struct sight *sight = watcher->kind->sight;
    struct op op = sighting_measure(sim, watcher, target);
    op.points = (struct points){line->ends, COUNT_OF(line->ends)};
    const struct reaction *reaction =
        senses_find(&sight->notices, target->name, target->kind->name);
    reaction = reaction ? reaction : sight->any;
    bool heeded = !react_ignores(watcher, NULL, target);
    struct gate gate = announce(sim, op, watcher, target, heeded, reaction);
    struct row *row = journal_add(
        &sim->journal, (struct row_key){TABLE_SIGHTINGS, watcher->name, target->name, 0, 0});
    journal_set_int(&sim->journal, row, FIELD_SIGHTING_OP, gate.cause);
    sighting_adopt(sim, row);
    if (heeded)
        react_start(sim, watcher, reaction, (struct binding){.entity = target->name}, gate);
}

static void end(struct sim *sim, struct entity *watcher, size_t index, struct op op, bool heeded) {
    struct sighting *sighting = &watcher->sightings.items[index];
    op.target = ((const struct sighting_fields *)sighting->row->fields)->op;
    announce(sim, op, watcher, sighting->target,
             heeded && !react_ignores(watcher, NULL, sighting->target), NULL);
    journal_remove(&sim->journal, sighting->row);
    memmove(sighting, sighting + 1, (--watcher->sightings.count - index) * sizeof *sighting);
}

void sighting_end(struct sim *sim, struct entity *watcher, size_t index,
                  const struct sight_line *line) {
    struct op op = {.kind = OP_LOSE};
    if (line)
        op.points = (struct points){line->ends, COUNT_OF(line->ends)};
    end(sim, watcher, index, op, true);
}

void sightings_forget(struct sim *sim, struct entity *entity) {
    while (entity->sightings.count)
        end(sim, entity, 0, (struct op){.kind = OP_LOSE}, false);
    for (struct link *link = sim->journal.rows[TABLE_SIGHTINGS].first; link;) {
        const struct row *row = OWNER_OF(link, struct row, in_table);
        link = link->next;
        if (strcmp(row->key.name, entity->name) != 0)
            continue;
        struct entity *watcher = entity_named(sim, row->key.entity);
        size_t index = 0;
        while (watcher->sightings.items[index].row != row)
            index++;
        sighting_end(sim, watcher, index, NULL);
    }
}
