/* The two components for the sounds of a body. Foley plays steps, jumps, landings and clips'
 * events, which share the matrix's previous key. Cloth plays the brush of an elbow. */
#include "audio/character.h"

static struct character_cue cue_here(const struct effect_frame *frame, enum character_cue_kind kind,
                                     int64_t op) {
    const struct effect_state *state = frame->current;
    bool on_floor = kind == CHARACTER_FOOTSTEP || kind == CHARACTER_LANDING;
    return (struct character_cue){.kind = kind,
                                  .op = op,
                                  .layer =
                                      layer_names[on_floor ? state->floor_layer : state->layer],
                                  .material = state->material};
}

/* Chooses the cue's sound from the floor's matrix, or else the character's. Returns false if the
 * cell is `none`. */
static bool choose(const struct effect_frame *frame, struct foley *foley, const char *key,
                   struct character_cue *cue) {
    const struct sound *sound = NULL;
    cue->previous_key = foley->key ? foley->key : gait_names[GAIT_IDLE];
    cue->key = foley->key = key;
    bool found = matrix_find(frame->current->floor_matrix, cue->previous_key, key, &sound) ||
                 matrix_find(frame->character->matrix, cue->previous_key, key, &sound);
    cue->sound = sound ? sound->name : NULL;
    return sound || !found;
}

static void add_wet(const struct effect_frame *frame, const struct sound *sound,
                    struct maybe_point part, const struct character_cue *dry) {
    if (!sound || !frame->current->wetness)
        return;
    struct character_cue cue = cue_here(frame, CHARACTER_WET, dry->op);
    cue.sound = sound->name;
    cue.foot = dry->foot;
    cue.event = dry->event;
    cue.wetness = SOME_INT(frame->current->wetness);
    effect_play_from(frame, cue, part);
}

/* A stride that ends with its route belongs to that route, and not to what follows. */
static void play_step(const struct effect_frame *frame, struct foley *foley) {
    struct character_cue cue = cue_here(frame, CHARACTER_FOOTSTEP, frame->previous->op);
    cue.foot = frame->current->foot == FOOT_RIGHT ? "right" : "left";
    cue.speed = SOME_INT(frame->previous->speed);
    if (!choose(frame, foley, gait_names[frame->current->step_gait], &cue))
        return;
    effect_play(frame, cue);
    add_wet(frame, frame->character->wet, (struct maybe_point){0}, &cue);
}

/* By the frame of a landing the fall is over, so the impact is the previous frame's. */
static void play_landing(const struct effect_frame *frame, struct foley *foley) {
    const struct effect_state *fall = frame->previous;
    struct character_cue cue =
        cue_here(frame, CHARACTER_LANDING, fall->airborne ? fall->op : frame->current->op);
    cue.impact = SOME_INT(fall->impact);
    if (!choose(frame, foley, "land", &cue))
        return;
    effect_play(frame, cue);
    add_wet(frame, frame->character->wet, (struct maybe_point){0}, &cue);
}

static void play_jump(const struct effect_frame *frame, struct foley *foley) {
    struct character_cue cue = cue_here(frame, CHARACTER_JUMP, frame->current->op);
    if (choose(frame, foley, "jump", &cue))
        effect_play(frame, cue);
}

static void play_event(const struct effect_frame *frame, struct foley *foley,
                       struct reached_event reached) {
    const struct foley_event *event = reached.event;
    if (!(event->layers & 1U << frame->current->layer))
        return;
    struct character_cue common = cue_here(frame, CHARACTER_EVENT, reached.op);
    common.event = event->name;
    struct character_cue cue = common;
    cue.sound = event->sound;
    if (cue.sound)
        effect_play_from(frame, cue, reached.part);
    if (event->key && choose(frame, foley, event->key, &cue) && cue.sound)
        effect_play_from(frame, cue, reached.part);
    if (event->wet)
        add_wet(frame, event->wet_sound ? event->wet_sound : frame->character->wet, reached.part,
                &common);
    common.kind = CHARACTER_EFFECT;
    common.vfx = event->vfx;
    if (common.vfx)
        effect_play_from(frame, common, reached.part);
}

static int64_t render_foley(const struct effect_frame *frame, void *memory) {
    const struct effect_state *was = frame->previous;
    const struct effect_state *is = frame->current;
    struct foley *foley = memory;
    bool landed = is->landings != was->landings;
    if (is->walking && !was->speed && !was->airborne)
        foley->key = NULL;
    if (is->steps != was->steps)
        play_step(frame, foley);
    if (landed)
        play_landing(frame, foley);
    if (is->airborne && (landed || !was->airborne))
        play_jump(frame, foley);
    for (size_t i = 0; i < is->events.count; i++)
        play_event(frame, foley, is->events.items[i]);
    if (is->still)
        foley->key = NULL;
    return NEVER_US;
}

const struct effect_component component_foley = {
    .memory_offset = offsetof(struct component_memories, foley), .render = render_foley};

static int64_t render_cloth(const struct effect_frame *frame, void *memory) {
    (void)memory;
    const struct effect_state *was = frame->previous;
    const struct effect_state *is = frame->current;
    if (frame->character->cloth && is->elbow_speed && fixed_abs(is->elbow) <= BRUSH_ANGLE &&
        fixed_abs(was->elbow) > BRUSH_ANGLE)
        effect_play(frame, (struct character_cue){.kind = CHARACTER_CLOTH,
                                                  .op = is->op,
                                                  .sound = frame->character->cloth->name,
                                                  .elbow_speed = SOME_INT(is->elbow_speed)});
    return NEVER_US;
}

const struct effect_component component_cloth = {.render = render_cloth};
