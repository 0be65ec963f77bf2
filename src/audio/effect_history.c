/* The component that records changes to the effect state. What changes all through a walk
 * (position, steps, elbow) is not recorded. Wetness is recorded each time it passes a tenth. */
#include "audio/character.h"

static int64_t tenths(int64_t ratio) {
    return fixed_div_ceil(ratio, FIXED_ONE / 10);
}

static bool has_changed(const struct effect_state *was, const struct effect_state *is) {
    return was->speed != is->speed || !text_equal(was->action, is->action) ||
           was->airborne != is->airborne || was->layer != is->layer ||
           !text_equal(was->material, is->material) || !text_equal(was->zone, is->zone) ||
           was->impact != is->impact || tenths(was->wetness) != tenths(is->wetness);
}

static int64_t render_history(const struct effect_frame *frame, void *memory) {
    (void)memory;
    const struct effect_state *state = frame->current;
    if (has_changed(frame->previous, state))
        effect_play(frame, (struct character_cue){
                               .kind = CHARACTER_STATE,
                               .speed = SOME_INT(state->speed),
                               .gait = gait_names[state->gait],
                               .action = state->action,
                               .airborne = state->airborne,
                               .layer = layer_names[state->layer],
                               .material = state->material,
                               .zone = state->zone,
                               .wetness = SOME_INT(state->wetness),
                               .impact = SOME_INT(state->impact),
                               .steps = state->steps,
                           });
    return NEVER_US;
}

const struct effect_component component_history = {.render = render_history};
