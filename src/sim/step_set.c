/* The `set` step: variables, and what an entity does. */
#include "sim/effect.h"
#include "sim/entity.h"
#include "sim/lane.h"

#include <string.h>

/* Sums stop here, so that every number stays exact in a JSON client's double. */
#define NUMBER_LIMIT (INT64_C(1) << 52)

/* In an effect, no request leaves `does` alone, and this one clears it. */
static const char stop_doing[] = "none";

bool set_prepare(struct attempt *attempt, struct timer_fields *effect) {
    const struct step *step = attempt->step;
    struct role role;
    if (!attempt_subject(attempt, &step->subject, &role))
        return false;
    effect->op = (struct op){.kind = OP_VARS, .actor = role.entity->name, .vars = step->vars};
    effect->add = step->add;
    if (step->sets_does)
        effect->request = step->call.program ? role_request(attempt->sim, attempt->interaction,
                                                            &step->call, role.entity->name)
                                             : (struct request){.name = stop_doing};
    return true;
}

/* Turns each `add` into the value that it gives. What is not a number counts as 0. */
void set_complete(struct sim *sim, struct entity *entity, struct timer_fields *effect) {
    struct vars given = effect->op.vars;
    struct var *vars = SCRATCH(sim, struct var, given.count + effect->add.count);
    size_t count = 0;
    for (; count < given.count; count++)
        vars[count] = given.items[count];
    for (size_t i = 0; i < effect->add.count; i++) {
        const struct var *add = &effect->add.items[i];
        size_t k = 0;
        while (k < count && strcmp(vars[k].name, add->name) != 0)
            k++;
        if (k == count)
            vars[count++] = (struct var){add->name, entity_var(entity, add->name)};
        int64_t sum = add->value.number;
        sum += vars[k].value.kind == VALUE_NUMBER ? vars[k].value.number : 0;
        vars[k].value =
            (struct value){VALUE_NUMBER, fixed_clamp(sum, -NUMBER_LIMIT, NUMBER_LIMIT), NULL};
    }
    effect->op.vars = (struct vars){vars, count};
}

void set_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect) {
    entity_set_vars(sim, entity, effect->op.vars);
    if (!effect->request.name)
        return;
    bool stops = strcmp(effect->request.name, stop_doing) == 0;
    journal_set(&sim->journal, entity->row, FIELD_ENTITY_DOES,
                stops ? &(struct request){0} : &effect->request);
    lanes_wake(sim, entity);
}
