/* The `sound` step: its noise, who hears it, and what they do about it. */
#include "content/compile/compiler.h"
#include "sim/senses/senses.h"
#include "sim/steps/effect.h"

void sound_compile(struct scope *scope, struct node *map, struct step *step) {
    step->sound = names_sound(scope->compiler, step_value(scope, map, step));
    step_read_from(scope, step_require(scope, map, step, "from"), step, ALLOW_PLACE);
}

bool sound_prepare(struct attempt *attempt, struct timer_fields *effect) {
    const struct sound *sound = attempt->step->sound;
    effect->op = (struct op){.kind = OP_SOUND, .sound = sound->name};
    if (sound->noise_mm) {
        /* For those who hear it to wait on. A handler's sound has its event's channel instead. */
        struct channel *fresh = SCRATCH(attempt->sim, struct channel, 1);
        *fresh = (struct channel){.op = emit_next_op(attempt->sim), .mask = MASK_WHOLE};
        effect->op.channels = (struct channels){fresh, 1};
    }
    return effect_take_source(attempt, &effect->op);
}

static const struct reaction *reaction_to(const struct entity *listener, const char *sound) {
    for (size_t i = 0; i < listener->kind->reacts.count; i++)
        if (text_equal(listener->kind->reacts.items[i].sound->name, sound))
            return &listener->kind->reacts.items[i];
    return NULL;
}

/* Where a noise comes from. */
struct noise_origin {
    const char *part;
    struct point at;    /* the entity, its part, or the point that the step gave */
    struct point air;   /* where a part's noise starts its path */
    struct point floor; /* the feet of a listener whose ear would be at `air` */
};

static struct noise_origin origin_of(const struct sim *sim, const struct entity *entity,
                                     const struct op *op) {
    const struct part *part = entity ? part_with_place(entity->kind, op->mask) : NULL;
    struct point feet = entity ? pose_position(sim, entity) : op->at.value;
    if (!part)
        return (struct noise_origin){.at = feet, .floor = feet};
    struct point at = point_offset(feet, pose_of(sim, entity).facing, part->at);
    struct point air = source_of_part(sim->world, feet, at);
    return (struct noise_origin){part->name, at, air,
                                 point_make(air.x, (int64_t)air.y - HEARING_EAR_HEIGHT_MM, air.z)};
}

/* The `hear` waits for the sound on one channel, and the reaction for the `hear` on another. */
static void hear(struct sim *sim, struct entity *listener, const struct op *sound,
                 const struct noise_origin *origin) {
    struct channel channels[] = {sound->channels.items[sound->channels.count - 1],
                                 {.op = emit_next_op(sim), .mask = MASK_WHOLE}};
    emit_op(sim, &(struct op){.kind = OP_HEAR,
                              .actor = listener->name,
                              .cause = sound->id,
                              .channels = {channels, COUNT_OF(channels)},
                              .sound = sound->sound,
                              .source = sound->actor,
                              .line = sound->line});
    if (react_ignores(listener, sound->sound, entity_named(sim, sound->actor)))
        return;
    hook_raise(sim, &(struct hook_call){.kind = HOOK_HEAR,
                                        .actor = listener->name,
                                        .other = sound->actor,
                                        .name = sound->sound,
                                        .at = origin->at,
                                        .gate = channels[1],
                                        .cause = sound->id});
    react_start(sim, listener, reaction_to(listener, sound->sound),
                (struct binding){sound->actor, origin->part, .at = sound->at},
                (struct gate){channels[1], sound->id});
}

void sound_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect) {
    const struct op *op = &effect->op;
    const struct sound *sound = map_get_text(&sim->content->sounds, op->sound);
    int64_t noise_mm = op->radius_mm ? op->radius_mm : sound->noise_mm; /* a footstep has its own */
    if (!noise_mm || (!entity && !op->at.set))
        return;
    struct noise_origin origin = origin_of(sim, entity, op);
    struct entities near = nearby_actors(
        sim, origin.floor, fixed_scale(noise_mm, sim->content->keenest_hearing, FIXED_ONE) + 1);
    struct hearing_check *checks = SCRATCH(sim, struct hearing_check, near.count);
    size_t count = 0;
    for (size_t i = 0; i < near.count; i++) {
        struct entity *listener = near.items[i];
        struct point feet = pose_position(sim, listener);
        int64_t range_mm = fixed_scale(noise_mm, listener->kind->hearing, FIXED_ONE);
        if (listener == entity || !range_mm || point_distance(origin.floor, feet) > range_mm)
            continue;
        checks[count] =
            (struct hearing_check){.ear = hearing_ear(sim->world, feet), .range_mm = range_mm};
        near.items[count++] = listener;
    }
    if (!count)
        return;
    struct point air = origin.part ? origin.air : hearing_ear(sim->world, origin.at);
    struct error error;
    if (sim->hearing.hear(sim->hearing.context, air, checks, count, &error))
        pool_fail_with(&sim->pool, &error);
    for (size_t i = 0; i < count; i++) {
        emit_answer(sim, RECORD_HEARING,
                    &(struct hearing_answer){op->sound, op->actor, near.items[i]->name, op->id,
                                             checks[i].heard, checks[i].direct_mm,
                                             checks[i].path_mm});
        if (checks[i].heard)
            hear(sim, near.items[i], op, &origin);
    }
}
