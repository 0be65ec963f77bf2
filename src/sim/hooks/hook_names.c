/* Reserves names while hooks run, and remembers which postponed commands name each entity. */
#include "sim/hooks/hook_names.h"

#include "sim/schedule/timer.h"
#include "sim/state/entity.h"

#include <stdio.h>
#include <string.h>

/* A postponed command. Its timer cannot fire or be withdrawn before the next tick. */
struct postponed {
    struct timer *timer; /* NULL once it has been dropped */
    const char *name;    /* the command's key, or its interaction */
};

struct mention {
    struct postponed *command;
    struct mention *earlier;
};

struct hook_memory {
    VEC(struct entity *) reserved;
    size_t raised_reserved;
    struct map taken; /* those of `reserved` that spawns have taken, by name */

    int64_t instant_us, births; /* the births before the first spawn at that instant */

    int64_t tick;        /* in which the commands were given */
    struct arena arena;  /* holds what the map points to */
    struct map mentions; /* the latest `struct mention` of each name */
};

static struct hook_memory *memory_of(struct sim *sim) {
    if (!sim->hook_memory) {
        sim->hook_memory = POOL_NEW(&sim->pool, struct hook_memory);
        sim->hook_memory->instant_us = -1;
        sim->hook_memory->arena.pool = &sim->pool;
    }
    return sim->hook_memory;
}

static void reserve(struct sim *sim, struct entity *entity) {
    if (!entity || entity->reserved)
        return;
    VEC_PUSH(&sim->pool, &memory_of(sim)->reserved, entity);
    entity->reserved = true;
}

static void reserve_arguments(struct sim *sim, const struct hook_call *call) {
    reserve(sim, entity_named(sim, call->actor));
    reserve(sim, entity_named(sim, call->other));
    for (size_t i = 0; i < call->roles.count; i++)
        reserve(sim, entity_named(sim, call->roles.items[i].entity));
}

/* Steps and commands that still wait on a name were meant for its last owner, or will spawn it. */
static bool is_awaited(const struct entity *entity) {
    LIST_EACH (timer, &entity->timers, struct timer, in_entity) {
        if (timer->fields->kind == TIMER_START || timer->fields->kind == TIMER_COMMAND)
            return true;
    }
    return entity->lanes.first || entity->interactions.first || entity->door;
}

struct entity *hook_names_take(struct sim *sim, const char *name) {
    struct hook_memory *memory = memory_of(sim);
    reserve_arguments(sim, sim->running_hook);
    if (memory->raised_reserved < sim->raised_next)
        memory->raised_reserved = sim->raised_next;
    while (memory->raised_reserved < sim->raised.count)
        reserve_arguments(sim, &sim->raised.items[memory->raised_reserved++]);
    for (;;) {
        struct entity *entity = entity_free_name(sim, name, NULL);
        reserve(sim, entity);
        if (is_awaited(entity))
            continue;
        map_put_text(&sim->pool, &memory->taken, entity->name, entity);
        return entity;
    }
}

int64_t hook_names_recent_births(struct sim *sim) {
    struct hook_memory *memory = memory_of(sim);
    if (memory->instant_us != sim->now_us) {
        memory->instant_us = sim->now_us;
        memory->births = sim->counts->births;
    }
    return sim->counts->births - memory->births;
}

bool hook_names_was_taken(const struct sim *sim, const struct entity *entity) {
    return entity->reserved && map_get_text(&sim->hook_memory->taken, entity->name);
}

struct reservations hook_names_reservations(const struct sim *sim) {
    const struct hook_memory *memory = sim->hook_memory;
    return memory ? (struct reservations){memory->reserved.count, memory->raised_reserved}
                  : (struct reservations){0};
}

void hook_names_release(struct sim *sim, struct reservations kept) {
    struct hook_memory *memory = sim->hook_memory;
    if (!memory)
        return;
    memory->raised_reserved = kept.raised;
    while (memory->reserved.count > kept.names) {
        struct entity *entity = memory->reserved.items[--memory->reserved.count];
        entity->reserved = false;
        map_put_text(&sim->pool, &memory->taken, entity->name, NULL);
        entity_offer_name(sim, entity);
    }
}

/* ---- Postponed commands */

static const char *keep(struct hook_memory *memory, const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(arena_alloc(&memory->arena, size, 1), text, size);
}

/* A name that nobody has can only mean an entity to come, unless the hook was passed it. */
static void note_name(struct sim *sim, struct postponed *command, const char *name) {
    struct hook_memory *memory = sim->hook_memory;
    const struct entity *entity = name ? map_get_text(&sim->entities, name) : NULL;
    if (!name || !(entity_is_alive(entity) || hook_was_passed(sim->running_hook, name)))
        return;
    struct mention *mention = arena_alloc(&memory->arena, 1, sizeof *mention);
    *mention = (struct mention){command, map_get_text(&memory->mentions, name)};
    map_put_text(&sim->pool, &memory->mentions, keep(memory, name), mention);
}

static void note_targets(struct sim *sim, struct postponed *command, struct block block) {
    for (const struct step *step = block.steps; block.count--; step++) {
        note_name(sim, command, step->to.entity);
        note_name(sim, command, step->face.entity);
        for (size_t i = 0; i < step->call.with.count; i++)
            note_name(sim, command, step->call.with.items[i].entity);
        note_targets(sim, command, step->body);
        note_targets(sim, command, step->otherwise);
    }
}

void hook_names_note(struct sim *sim, struct timer *timer, const struct command *command,
                     const struct request *request) {
    struct hook_memory *memory = memory_of(sim);
    if (memory->tick != sim->summary.ticks) {
        memory->tick = sim->summary.ticks;
        map_release(&sim->pool, &memory->mentions);
        arena_reset(&memory->arena);
    }
    const struct program *program = command->call.program;
    struct postponed *postponed = arena_alloc(&memory->arena, 1, sizeof *postponed);
    *postponed = (struct postponed){timer, program ? keep(memory, program->name) : NULL};
    note_name(sim, postponed, command->entity);
    for (size_t i = 0; i < request->roles.count; i++)
        note_name(sim, postponed, request->roles.items[i].entity);
    if (command->kind != COMMAND_STEP || !program)
        return;
    for (size_t i = 0; i < program->lanes.count; i++)
        note_name(sim, postponed, program->lanes.items[i].entity);
    note_targets(sim, postponed, program->steps);
}

static const char *joined(struct sim *sim, const char *first, const char *second) {
    size_t size = strlen(first) + strlen(second) + 1;
    char *text = SCRATCH(sim, char, size);
    (void)snprintf(text, size, "%s%s", first, second);
    return text;
}

/* The interaction then fails or goes on just as it would have if nobody had taken the name. */
static void rename_roles(struct sim *sim, const struct timer *timer, const char *name) {
    struct request request = timer->fields->request;
    struct binding *roles = SCRATCH(sim, struct binding, request.roles.count);
    for (size_t i = 0; i < request.roles.count; i++) {
        roles[i] = request.roles.items[i];
        if (text_equal(roles[i].entity, name))
            roles[i].entity = joined(sim, "the former ", name);
    }
    request.roles.items = roles;
    journal_set(&sim->journal, timer->row, FIELD_TIMER_REQUEST, &request);
}

static void drop(struct sim *sim, struct postponed *command, const char *name) {
    timer_remove(sim, command->timer);
    command->timer = NULL;
    if (command->name)
        hook_raise(sim, &(struct hook_call){.kind = HOOK_DONE,
                                            .name = command->name,
                                            .outcome = OUTCOME_CANCELLED,
                                            .reason = joined(sim, name, " was removed")});
}

void hook_names_meet_namesake(struct sim *sim, const struct entity *entity) {
    struct hook_memory *memory = sim->hook_memory;
    const struct mention *mention = memory && memory->tick == sim->summary.ticks
                                        ? map_get_text(&memory->mentions, entity->name)
                                        : NULL;
    if (mention)
        map_put_text(&sim->pool, &memory->mentions, entity->name, NULL);
    for (; mention; mention = mention->earlier) {
        const struct timer *timer = mention->command->timer;
        if (timer && timer->fields->kind == TIMER_START)
            rename_roles(sim, timer, entity->name);
        else if (timer)
            drop(sim, mention->command, entity->name);
    }
}
