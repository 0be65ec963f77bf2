/* troupe.h's entity and door queries. Both views are sampled by state/world_state.h and then copied
 * for the host. The shown view is the live session's world state. For the decided view, the
 * simulation's own rows are lent to the sampler. */
#include "api/api.h"
#include "base/normal.h"
#include "base/sort.h"
#include "record/value.h"
#include "sim/state/door.h"
#include "sim/state/entity.h"

#include <string.h>

struct state_request {
    struct arena *arena;
    const char *name; /* of the one entity that is wanted, or NULL for the whole world */
    struct live *live;
    const struct sim *sim;
    troupe_state *state;
};

static const troupe_cue *copy_cue(struct arena *arena, const struct cue *cue) {
    struct cue *copy = arena_alloc(arena, 1, sizeof *copy);
    type_copy(arena->pool, &type_cue, copy, cue);
    return api_cue(arena, NULL, &(struct live_cue){.kind = RECORD_CUE, .cue = copy});
}

static troupe_entity *copy_entity(struct arena *arena, const struct entity_sample *from) {
    troupe_entity *entity = arena_alloc(arena, 1, sizeof *entity);
    const troupe_cue **clips = arena_alloc(arena, from->clips.count, sizeof(void *));
    for (size_t i = 0; i < from->clips.count; i++)
        clips[i] = copy_cue(arena, &from->clips.items[i]);
    *entity = (troupe_entity){
        .name = api_text(arena, from->name),
        .like = api_text(arena, from->fields.like ? from->fields.like : from->name),
        .at = api_point(from->fields.at),
        .facing = from->fields.facing,
        .vars = api_vars(arena, from->vars, 0), /* their values are of the sample's time already */
        .var_count = from->vars.count,
        .clips = clips,
        .clip_count = from->clips.count,
        .move = from->move ? copy_cue(arena, from->move) : NULL};
    api_copy_host_fields(arena, TABLE_ENTITIES, &from->fields, entity);
    return entity;
}

static const troupe_door *copy_door(struct arena *arena, const struct door_sample *from) {
    troupe_door *door = arena_alloc(arena, 1, sizeof *door);
    door->name = api_text(arena, from->name);
    api_copy_host_fields(arena, TABLE_DOORS, &from->fields, door);
    return door;
}

static void read_shown(void *context) {
    struct state_request *request = context;
    struct arena *arena = request->arena;
    struct entity_sample one;
    struct live_sample sample = {.world.entities = {&one, 1}};
    struct error error;
    if (request->name ? live_sample_entity(request->live, request->name, &one, &error)
                      : live_sample(request->live, &sample, &error))
        pool_fail_with(arena->pool, &error);
    const struct world_sample *world = &sample.world;
    const troupe_entity **entities = arena_alloc(arena, world->entities.count, sizeof(void *));
    for (size_t i = 0; i < world->entities.count; i++)
        entities[i] = copy_entity(arena, &world->entities.items[i]);
    const troupe_door **doors = arena_alloc(arena, world->doors.count, sizeof(void *));
    for (size_t i = 0; i < world->doors.count; i++)
        doors[i] = copy_door(arena, &world->doors.items[i]);
    request->state = arena_alloc(arena, 1, sizeof *request->state);
    *request->state = (troupe_state){.at_us = world->at_us,
                                     .entities = entities,
                                     .entity_count = world->entities.count,
                                     .doors = doors,
                                     .door_count = world->doors.count,
                                     .vars = api_vars(arena, world->vars, 0),
                                     .var_count = world->vars.count};
}

static int by_entity_name(const void *a, const void *b) {
    return strcmp((*(const troupe_entity *const *)a)->name,
                  (*(const troupe_entity *const *)b)->name);
}

static int by_door_name(const void *a, const void *b) {
    return strcmp((*(const troupe_door *const *)a)->name, (*(const troupe_door *const *)b)->name);
}

/* Returns an entity_state, without variables, that points into the simulation's rows. */
static struct entity_state borrow_entity(const struct entity *entity) {
    const struct route_fields *route = pose_route(entity);
    struct entity_state state = {.name = entity->name, .exists = true, .fields = *entity->fields};
    if (route)
        state.motion = (struct entity_motion){.course = route->course, .start_us = route->start_us};
    return state;
}

static const troupe_entity *decided_entity(struct arena *arena, const struct sim *sim,
                                           const struct entity *entity) {
    if (!entity_is_alive(entity))
        return NULL;
    struct entity_state own = borrow_entity(entity);
    struct entity_state carrier = borrow_entity(pose_carrier(entity));
    own.vars.items = arena_alloc(arena, host_var_count(sim, entity->name), sizeof(struct var));
    own.vars.count = host_vars_into(sim, entity->name, own.vars.items).count;
    struct entity_sample sample = entity_state_sample(&own, &carrier, sim->now_us, arena);
    troupe_entity *copy = copy_entity(arena, &sample);
    copy->actor = entity->kind->actor;
    copy->busy = entity->queued.first || entity->busy.first;
    return copy;
}

const troupe_entity *api_decided_entity(struct arena *arena, const struct sim *sim,
                                        const char *name) {
    return decided_entity(arena, sim, host_living(sim, name));
}

static void copy_top_level(struct arena *arena, const struct sim *sim, troupe_state *state) {
    const struct entity *world = variable_owner(sim, WORLD_NAME);
    if (!world || !world->is_world)
        return;
    struct var *vars = arena_alloc(arena, world->vars.count, sizeof *vars);
    state->var_count = entity_vars_into(sim, world, vars).count;
    sort_items(vars, state->var_count, sizeof *vars, sort_by_name);
    state->vars = api_vars(arena, (struct vars){vars, state->var_count}, 0);
}

static void read_decided(void *context) {
    struct state_request *request = context;
    struct arena *arena = request->arena;
    const struct sim *sim = request->sim;
    size_t room = request->name ? 1 : sim->entities.count;
    const troupe_entity **entities = arena_alloc(arena, room, sizeof(void *));
    const troupe_door **doors = arena_alloc(arena, room, sizeof(void *));
    troupe_state *state = request->state = arena_alloc(arena, 1, sizeof *state);
    *state = (troupe_state){.at_us = sim->now_us, .entities = entities, .doors = doors};
    if (request->name) {
        entities[0] = api_decided_entity(arena, sim, request->name);
        state->entity_count = entities[0] != NULL;
        return;
    }
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        if (entity->door)
            doors[state->door_count++] =
                copy_door(arena, &(struct door_sample){entity->name, *door_state(entity)});
        else if (entity_is_alive(entity))
            entities[state->entity_count++] = decided_entity(arena, sim, entity);
    }
    sort_items((void *)entities, state->entity_count, sizeof(void *), by_entity_name);
    sort_items((void *)doors, state->door_count, sizeof(void *), by_door_name);
    copy_top_level(arena, sim, state);
    if (sim->counts)
        api_copy_host_fields(arena, TABLE_SESSION, sim->counts, state);
}

static enum status visit_sim(void *context, const struct sim *sim, struct error *error) {
    struct state_request *request = context;
    request->sim = sim;
    return pool_run(request->arena->pool, read_decided, request, error);
}

static troupe_status read_view(troupe_session *session, troupe_view view, const char *name,
                               const troupe_state **state, troupe_error *out) {
    if (view != TROUPE_SHOWN && view != TROUPE_DECIDED)
        return api_refuse(out, "the view must be TROUPE_SHOWN or TROUPE_DECIDED");
    if (api_enter(session, out))
        return TROUPE_BAD_INPUT;
    struct state_request request = {.arena = &session->brief, .name = name, .live = session->live};
    struct error error = session->failure;
    enum status status = error.status;
    if (!status)
        status = view == TROUPE_SHOWN ? pool_run(&session->brief_pool, read_shown, &request, &error)
                                      : live_visit_sim(session->live, visit_sim, &request, &error);
    if (!status && name && !request.state->entity_count)
        status = error_set(&error, STATUS_BAD_INPUT, "%s does not exist", name);
    *state = status ? NULL : request.state;
    return api_leave(session, status, &error, out);
}

troupe_status troupe_read_state(troupe_session *session, troupe_view view,
                                const troupe_state **state, troupe_error *error) {
    if (!state)
        return api_refuse(error, "it needs a place for the state");
    *state = NULL;
    return read_view(session, view, NULL, state, error);
}

troupe_status troupe_read_entity(troupe_session *session, troupe_view view, const char *name,
                                 const troupe_entity **entity, troupe_error *error) {
    const troupe_state *state = NULL;
    if (entity)
        *entity = NULL;
    if (!name || !entity)
        return api_refuse(error, "it needs a name, and a place for the entity");
    struct normal_room room;
    troupe_status status = read_view(session, view, normal_name(name, &room), &state, error);
    if (state)
        *entity = state->entities[0];
    return status;
}
