/* The steps that only pass something on to the game: `vfx`, `ui` and `voice`. */
#include "content/compile/compiler.h"
#include "sim/steps/effect.h"

void vfx_compile(struct scope *scope, struct node *map, struct step *step) {
    const char *name = node_name(scope->in, step_value(scope, map, step), "vfx");
    step->text = reader_keep_text(scope->in, map->at, name);
    step_read_from(scope, node_get(map, "from"), step, ALLOW_PLACE);
}

bool vfx_prepare(struct attempt *attempt, struct timer_fields *effect) {
    effect->op = (struct op){.kind = OP_VFX, .vfx = attempt->step->text};
    return effect_take_source(attempt, &effect->op);
}

void ui_compile(struct scope *scope, struct node *map, struct step *step) {
    const char *text = node_text(scope->in, step_value(scope, map, step), "ui");
    step->text = reader_keep_text(scope->in, map->at, text);
    step_read_from(scope, node_get(map, "from"), step, ALLOW_PART);
}

bool ui_prepare(struct attempt *attempt, struct timer_fields *effect) {
    effect->op = (struct op){.kind = OP_UI, .ui = attempt->step->text};
    return effect_take_source(attempt, &effect->op);
}

bool voice_prepare(struct attempt *attempt, struct timer_fields *effect) {
    effect->op = (struct op){.kind = OP_VOICE, .direction = *attempt->step->direction};
    return effect_take_source(attempt, &effect->op);
}
