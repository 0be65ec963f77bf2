/* Starts reactions to what is heard and seen. */
#include "sim/senses/senses.h"

#include "sim/coverage.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/timer.h"

bool react_ignores(const struct entity *entity, const char *sound, const struct entity *other) {
    const struct map *names = &entity->kind->ignores;
    return (sound && names->count && map_get_text(names, sound)) ||
           (other && other->row && senses_find(names, other->name, other->kind->name));
}

static bool is_about_to(const struct entity *entity, const char *reaction) {
    LIST_EACH (timer, &entity->timers, struct timer, in_entity) {
        if (timer->fields->kind == TIMER_REACT && text_equal(timer->fields->request.name, reaction))
            return true;
    }
    return false;
}

void react_start(struct sim *sim, struct entity *entity, const struct reaction *reaction,
                 struct binding other, struct gate gate) {
    const struct program *program = reaction ? reaction->program : NULL;
    if (!program || is_about_to(entity, program->name) ||
        interaction_is_pending(entity, program->name))
        return;
    cover(sim, reaction->site);
    struct binding roles[] = {{.entity = entity->name}, other};
    ENSURE(program->declared_roles <= COUNT_OF(roles));
    timer_add(sim, entity,
              &(struct timer_fields){.kind = TIMER_REACT,
                                     .due_us = next_tick_us(sim, sim->now_us),
                                     .request = {program->name, {roles, program->declared_roles}},
                                     .gate = gate.channel,
                                     .cause = gate.cause});
}

void react_forget(struct sim *sim, const struct entity *other) {
    LIST_EACH (timer, &sim->reactions, struct timer, in_reactions) {
        struct request request = timer->fields->request;
        if (request.roles.count < 2 || !text_equal(request.roles.items[1].entity, other->name))
            continue;
        struct spot spot;
        role_spot(sim,
                  (struct resolved_role){
                      entity_named(sim, other->name), request.roles.items[1].part, {0}},
                  &spot);
        struct binding roles[] = {request.roles.items[0], {.at = SOME_POINT(spot.at)}};
        request.roles.items = roles;
        journal_set(&sim->journal, timer->row, FIELD_TIMER_REQUEST, &request);
    }
}
