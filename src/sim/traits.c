/* Reads traits from the rows of the state. It goes by the journal's lists, whose order a restore
 * keeps. */
#include "sim/traits.h"

#include "sim/state/entity.h"

struct trait_walk {
    const struct sim *sim;
    void (*visit)(void *context, const struct trait *trait);
    void *context;
};

static const char *lasting_name(const struct entity *entity) {
    return entity->row && entity->fields->born ? entity->fields->like : entity->name;
}

static const char *lasting_name_of(const struct sim *sim, const char *name) {
    const struct entity *entity = name ? map_get_text(&sim->entities, name) : NULL;
    return entity ? lasting_name(entity) : name;
}

static void tell(const struct trait_walk *walk, const struct entity *entity, struct trait trait) {
    if (entity) {
        trait.entity = lasting_name(entity);
        trait.like = entity->row ? entity->fields->like : entity->name;
    }
    walk->visit(walk->context, &trait);
}

static const struct entity *owner_of(const struct sim *sim, const struct row *row) {
    return row->key.entity ? map_get_text(&sim->entities, row->key.entity) : NULL;
}

static void tell_named(const struct trait_walk *walk, const struct entity *entity,
                       enum trait_kind kind, const char *name) {
    tell(walk, entity, (struct trait){.kind = kind, .name = name});
}

static void visit_entity(const struct trait_walk *walk, const struct entity *entity) {
    if (entity->fields->born)
        tell_named(walk, entity, TRAIT_LIFE, "spawned");
    if (entity->parent)
        tell_named(walk, entity, TRAIT_CARRIED, lasting_name(entity->parent));
    if (entity->fields->held)
        tell_named(walk, entity, TRAIT_HELD, NULL);
    for (size_t i = 0; i < entity->zones.count; i++)
        tell_named(walk, entity, TRAIT_ZONE, entity->zones.items[i]->name);
    for (size_t i = 0; i < entity->sightings.count; i++)
        tell_named(walk, entity, TRAIT_SEES, lasting_name(entity->sightings.items[i].target));
    if (entity->kind->actor)
        tell(walk, entity,
             (struct trait){.kind = TRAIT_PLACE, .at = pose_position(walk->sim, entity)});
}

static void visit_entities(const struct trait_walk *walk) {
    const struct sim *sim = walk->sim;
    size_t members = 0;
    LIST_EACH (row, &sim->journal.rows[TABLE_ENTITIES], struct row, in_table) {
        const struct entity *entity = owner_of(sim, row);
        if (entity_is_alive(entity)) {
            members += !entity->fields->born;
            visit_entity(walk, entity);
        }
    }
    for (size_t i = 0; members < sim->content->cast.count && i < sim->content->cast.count; i++) {
        const struct cast_member *member = &sim->content->cast.items[i];
        if (!entity_is_alive(map_get_text(&sim->entities, member->name)))
            tell(walk, NULL,
                 (struct trait){.kind = TRAIT_LIFE,
                                .entity = member->name,
                                .like = member->kind->name,
                                .name = "gone"});
    }
}

static void visit_variable(const struct trait_walk *walk, const struct row *row) {
    const struct var_fields *fields = row->fields;
    const struct entity *entity = owner_of(walk->sim, row);
    struct trait trait = {.kind = TRAIT_VARIABLE, .name = row->key.name, .value = fields->value};
    trait.owner_kind = entity->is_world ? walk->sim->content->world : entity->kind;
    if (fields->trend.rate.value) {
        trait.value = entity_var(walk->sim, entity, row->key.name);
        trait.trend = &fields->trend;
    }
    tell(walk, entity, trait);
}

static void visit_door(const struct trait_walk *walk, const struct row *row) {
    static const char *const states[2][2] = {{"closed", "open"}, {"locked", "locked open"}};
    const struct door_fields *fields = row->fields;
    tell_named(walk, owner_of(walk->sim, row), TRAIT_DOOR, states[fields->locked][fields->open]);
}

static void visit_claim(const struct trait_walk *walk, const struct row *row) {
    const struct claim_fields *fields = row->fields;
    tell_named(walk, owner_of(walk->sim, row), TRAIT_CLAIMED,
               lasting_name_of(walk->sim, fields->by));
}

static void visit_waiter(const struct trait_walk *walk, const struct row *row) {
    const struct waiter_fields *fields = row->fields;
    tell_named(walk, owner_of(walk->sim, row), TRAIT_QUEUES,
               lasting_name_of(walk->sim, fields->wants));
}

static const struct interaction *interaction_of(const struct sim *sim, const struct row *row) {
    return map_get(&sim->interactions, (uint64_t)row->key.id);
}

static void visit_interaction(const struct trait_walk *walk, const struct row *row) {
    const struct interaction *interaction = interaction_of(walk->sim, row);
    if (interaction)
        tell_named(walk, interaction->actor,
                   interaction->fields->start_us.set ? TRAIT_RUNS : TRAIT_AWAITS,
                   interaction->program->name);
}

static const struct {
    enum table table;
    void (*visit)(const struct trait_walk *walk, const struct row *row);
} row_visitors[] = {
    {TABLE_VARS, visit_variable},
    {TABLE_DOORS, visit_door},
    {TABLE_CLAIMS, visit_claim},
    {TABLE_WAITERS, visit_waiter},
    {TABLE_INTERACTIONS, visit_interaction},
};

void sim_visit_traits(const struct sim *sim,
                      void (*visit)(void *context, const struct trait *trait), void *context) {
    const struct trait_walk walk = {sim, visit, context};
    for (size_t i = 0; i < COUNT_OF(row_visitors); i++) {
        LIST_EACH (row, &sim->journal.rows[row_visitors[i].table], struct row, in_table) {
            row_visitors[i].visit(&walk, row);
        }
    }
    if (sim->session)
        visit_entities(&walk);
}

int64_t sim_client_interactions(const struct sim *sim) {
    int64_t count = 0;
    LIST_EACH (row, &sim->journal.rows[TABLE_INTERACTIONS], struct row, in_table) {
        const struct interaction *interaction = interaction_of(sim, row);
        count += interaction && interaction->asker.kind == ASKER_CLIENT;
    }
    return count;
}

int64_t sim_row_count(const struct sim *sim) {
    return sim->journal.row_count;
}
