/* Lists the open zone visits and sightings, in the order of the rows. */
#include "sim/senses/ongoing.h"

#include "sim/senses/sight.h"
#include "sim/state/entity.h"
#include "sim/steps/claim_queue.h"

static void put_visits(struct sim *sim, int64_t at_us, struct bytes *out) {
    LIST_EACH (row, &sim->journal.rows[TABLE_ENTITIES], struct row, in_table) {
        const struct entity *entity = entity_named(sim, row->key.entity);
        for (size_t i = 0; i < entity->zones.count; i++)
            record_put(out, RECORD_ONGOING,
                       &(struct op){.kind = OP_ENTER,
                                    .stamp_us = at_us,
                                    .actor = entity->name,
                                    .zone = entity->zones.items[i]->name});
    }
}

static void put_sightings(struct sim *sim, int64_t at_us, struct bytes *out) {
    LIST_EACH (row, &sim->journal.rows[TABLE_SIGHTINGS], struct row, in_table) {
        struct op op = sighting_measure(sim, entity_named(sim, row->key.entity),
                                        entity_named(sim, row->key.name));
        op.id = ((const struct sighting_fields *)row->fields)->op;
        op.stamp_us = at_us;
        op.actor = row->key.entity;
        op.source = row->key.name;
        record_put(out, RECORD_ONGOING, &op);
    }
}

void ongoing_put(struct sim *sim, struct bytes *out) {
    int64_t now_us = sim->now_us;
    int64_t next_us = tick_start_us(sim->summary.ticks, sim->content->tick_rate);
    /* Between ticks the clock is at the last alarm, which a restored simulation never had. */
    sim->now_us = next_us - 1;
    if (sim->content->zones.count)
        put_visits(sim, next_us, out);
    put_sightings(sim, next_us, out);
    queues_put_ongoing(sim, out);
    sim->now_us = now_us;
}
