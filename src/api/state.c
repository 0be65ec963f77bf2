/* Entities and doors as the public header has them: as shown, and as decided. */
#include "api/api.h"
#include "base/normal.h"
#include "base/sort.h"
#include "sim/state/state_query.h"

#include <string.h>

struct reading {
    struct arena *arena;
    const char *name; /* of the one entity that is wanted, or NULL for all */
    struct live *live;
    const struct sim *sim;
    int64_t at_us;
    VEC(const troupe_entity *) entities;
    VEC(const troupe_door *) doors;
    const troupe_state *state;
};

static int by_var_name(const void *a, const void *b) {
    return strcmp(((const troupe_var *)a)->name, ((const troupe_var *)b)->name);
}

static int by_entity_name(const void *a, const void *b) {
    return strcmp((*(const troupe_entity *const *)a)->name,
                  (*(const troupe_entity *const *)b)->name);
}

static int by_door_name(const void *a, const void *b) {
    return strcmp((*(const troupe_door *const *)a)->name, (*(const troupe_door *const *)b)->name);
}

static troupe_entity *add_entity(struct reading *reading, const struct state_query_entity *from) {
    struct arena *arena = reading->arena;
    troupe_entity *entity = arena_alloc(arena, 1, sizeof *entity);
    troupe_var *vars = api_vars(arena, from->vars, 0); /* they are up to date */
    sort_items(vars, from->vars.count, sizeof *vars, by_var_name);
    *entity =
        (troupe_entity){.name = api_text(arena, from->is.name),
                        .like = api_text(arena, from->is.like ? from->is.like : from->is.name),
                        .at = api_point(from->is.at),
                        .facing = from->is.facing,
                        .parent = api_text(arena, from->parent),
                        .socket = api_text(arena, from->socket),
                        .vars = vars,
                        .var_count = from->vars.count,
                        .actor = from->is.actor,
                        .busy = from->is.busy};
    VEC_PUSH(arena->pool, &reading->entities, entity);
    return entity;
}

static void add_decided(void *context, const struct state_query_entity *entity) {
    add_entity(context, entity);
}

static void add_door(void *context, const struct state_query_door *from) {
    struct reading *reading = context;
    troupe_door *door = arena_alloc(reading->arena, 1, sizeof *door);
    *door = (troupe_door){api_text(reading->arena, from->name), from->open, from->locked};
    VEC_PUSH(reading->arena->pool, &reading->doors, door);
}

/* The live session keeps it only until the next reading. */
static const troupe_cue *keep_cue(struct arena *arena, const struct cue *cue) {
    struct cue *copy = arena_alloc(arena, 1, sizeof *copy);
    type_copy(arena->pool, &type_cue, copy, cue);
    return api_cue(arena, &(struct live_cue){.kind = RECORD_CUE, .cue = copy});
}

static void add_shown(struct reading *reading, const struct live_entity *from) {
    struct state_query_entity common = {
        {.name = from->name, .like = from->like, .at = from->at, .facing = from->facing},
        from->parent,
        from->socket,
        from->vars};
    troupe_entity *entity = add_entity(reading, &common);
    const troupe_cue **clips = arena_alloc(reading->arena, from->clips.count, sizeof(void *));
    for (size_t i = 0; i < from->clips.count; i++)
        clips[i] = keep_cue(reading->arena, &from->clips.items[i]);
    entity->clips = clips;
    entity->clip_count = from->clips.count;
    entity->move = from->move ? keep_cue(reading->arena, from->move) : NULL;
}

static void conclude(struct reading *reading) {
    troupe_state *state = arena_alloc(reading->arena, 1, sizeof *state);
    sort_items(reading->entities.items, reading->entities.count, sizeof(void *), by_entity_name);
    sort_items(reading->doors.items, reading->doors.count, sizeof(void *), by_door_name);
    *state = (troupe_state){reading->at_us, reading->entities.items, reading->entities.count,
                            reading->doors.items, reading->doors.count};
    reading->state = state;
}

static void read_shown(void *context) {
    struct reading *reading = context;
    struct live_entity entity;
    struct live_state state = {.entities = {&entity, 1}};
    struct error error;
    if (reading->name ? live_entity(reading->live, reading->name, &entity, &error)
                      : live_state(reading->live, &state, &error))
        pool_fail_with(reading->arena->pool, &error);
    for (size_t i = 0; i < state.entities.count; i++)
        add_shown(reading, &state.entities.items[i]);
    for (size_t i = 0; i < state.doors.count; i++) {
        const struct cue *door = &state.doors.items[i];
        add_door(reading, &(struct state_query_door){door->door, door->open.value != 0,
                                                     door->locked.value != 0});
    }
    reading->at_us = state.at_us;
    conclude(reading);
}

static void read_decided(void *context) {
    struct reading *reading = context;
    state_query_visit(reading->sim, reading->name, reading->arena,
                      (struct state_query_visitor){add_decided, add_door, reading});
    reading->at_us = host_now_us(reading->sim);
    conclude(reading);
}

const troupe_entity *api_decided_entity(struct arena *arena, const struct sim *sim,
                                        const char *name) {
    struct reading reading = {.arena = arena, .name = name, .sim = sim};
    read_decided(&reading);
    return reading.entities.count ? reading.entities.items[0] : NULL;
}

static enum status visit_sim(void *context, const struct sim *sim, struct error *error) {
    struct reading *reading = context;
    reading->sim = sim;
    return pool_run(reading->arena->pool, read_decided, reading, error);
}

static troupe_status read_view(troupe_session *session, troupe_view view, const char *name,
                               const troupe_state **state, troupe_error *out) {
    if (view != TROUPE_SHOWN && view != TROUPE_DECIDED)
        return api_refuse(out, "the view must be TROUPE_SHOWN or TROUPE_DECIDED");
    if (api_enter(session, out))
        return TROUPE_BAD_INPUT;
    struct reading reading = {.arena = &session->brief, .name = name, .live = session->live};
    struct error error = session->failure;
    enum status status = error.status;
    if (!status)
        status = view == TROUPE_SHOWN ? pool_run(&session->brief_pool, read_shown, &reading, &error)
                                      : live_visit_sim(session->live, visit_sim, &reading, &error);
    if (!status && name && !reading.entities.count)
        status = error_set(&error, STATUS_BAD_INPUT, "%s does not exist", name);
    *state = status ? NULL : reading.state;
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

troupe_value troupe_entity_var(const troupe_entity *entity, const char *name) {
    struct normal_room room;
    name = normal_name(name, &room);
    for (size_t i = 0; entity && name && i < entity->var_count; i++)
        if (!strcmp(entity->vars[i].name, name))
            return entity->vars[i].value;
    return (troupe_value){TROUPE_NONE, 0, NULL};
}
