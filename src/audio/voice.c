/* The component that breathes: how hard, with which sounds, and a cue for each half-breath. */
#include "audio/breath.h"
#include "audio/character.h"

enum { LOOK_AHEAD_US = 50000 };

static void exert(struct speaker *speaker, const struct effect_frame *frame) {
    const struct voice *voice = speaker->breath.voice;
    const struct effect_state *was = frame->previous;
    int64_t goal = EXERTION_FINE *
                   voice_exertion(voice, (enum gait)was->gait, was->voice.words[VOICE_ENGAGED]);
    int64_t whole_us = goal > speaker->exertion ? voice->rise_us : voice->fall_us;
    int64_t most = fixed_scale((int64_t)EXERTION_FINE * FIXED_ONE,
                               fixed_min(frame->current->at_us - was->at_us, whole_us), whole_us);
    speaker->exertion += fixed_clamp(goal - speaker->exertion, -most, most);
}

/* Sends the half-breaths that begin by now. `mark` is the action, if neither a direction nor a clip
 * names one. */
static void breathe(struct speaker *speaker, const struct effect_frame *frame, const char *mark) {
    const struct voice *voice = speaker->breath.voice;
    const struct effect_state *state = frame->current;
    struct voice_orders orders = state->voice;
    const char **words = orders.words;
    int64_t intensity =
        fixed_clamp(fixed_scale(speaker->exertion, 1, EXERTION_FINE), orders.min, orders.max);
    if (!words[VOICE_ACTION])
        words[VOICE_ACTION] = state->action ? state->action : mark;
    if (!words[VOICE_EMOTION])
        words[VOICE_EMOTION] = voice->emotion;
    if (!words[VOICE_ENGAGED])
        words[VOICE_ENGAGED] = DIRECTION_DISENGAGED;
    bool engaged = !text_equal(words[VOICE_ENGAGED], DIRECTION_DISENGAGED);
    for (struct half_breath next;
         breath_advance(&speaker->breath, state->at_us, intensity, &next);) {
        const struct sound *sound = voice_sound(voice, next.half, words, intensity);
        effect_play(frame, (struct character_cue){.kind = CHARACTER_BREATH,
                                                  .sound = sound ? sound->name : NULL,
                                                  .phase = breath_half_names[next.half],
                                                  .duration_us = next.expected_us,
                                                  .intensity = SOME_INT(intensity),
                                                  .action = words[VOICE_ACTION],
                                                  .emotion = words[VOICE_EMOTION],
                                                  .engaged = engaged ? words[VOICE_ENGAGED] : NULL,
                                                  .rhythmic = next.rhythmic});
    }
}

/* Runs a copy ahead, so that steering does not cost a frame each time. */
static int64_t next_frame_us(struct breath ahead) {
    int64_t until_us = fixed_max(breath_due_us(&ahead), ahead.now_us + LOOK_AHEAD_US);
    struct half_breath next;
    return breath_advance(&ahead, until_us, 0, &next) ? next.at_us : until_us;
}

static struct random breath_stream(const struct effect_frame *frame) {
    return random_stream(frame->seed, frame->actor, "breath");
}

static int64_t render_voice(const struct effect_frame *frame, void *memory) {
    struct speaker *speaker = memory;
    struct breath *breath = &speaker->breath;
    const struct voice *voice = frame->character->voice;
    const struct effect_state *was = frame->previous;
    const struct effect_state *state = frame->current;
    if (!voice)
        return NEVER_US;
    if (!breath->voice)
        *breath = breath_begin(voice, breath_stream(frame), state->at_us);
    exert(speaker, frame);
    breathe(speaker, frame, gait_names[state->gait]);

    bool landed = state->landings != was->landings;
    if (landed) {
        breath_land(breath);
        breathe(speaker, frame, "land");
    }
    if (state->airborne && (landed || !was->airborne)) {
        speaker->exertion =
            fixed_min(speaker->exertion + EXERTION_FINE * voice->exertion[EFFORT_JUMP],
                      (int64_t)EXERTION_FINE * FIXED_ONE);
        breath_jump(breath);
        breathe(speaker, frame, "jump");
    }
    if (state->steps != was->steps && !state->airborne)
        breath_step(breath, state->step_us, state->foot == FOOT_RIGHT);
    breath_set_gait(breath, (enum gait)state->gait);
    return next_frame_us(*breath);
}

/* The breath carries on in whatever voice the character has. */
static void resume_voice(const struct effect_frame *frame, void *memory) {
    struct speaker *speaker = memory;
    struct breath *breath = &speaker->breath;
    if (!frame->character->voice || !breath->frequency) {
        *speaker = (struct speaker){0};
        return;
    }
    breath->voice = frame->character->voice;
    breath->random.key = breath_stream(frame).key;
    breath->now_us = frame->previous->at_us;
}

const struct effect_component component_voice = {offsetof(struct component_memories, speaker),
                                                 render_voice, resume_voice};
