/* The `tune` step, which changes how ambient sounds play. */
#include "content/compile/compiler.h"
#include "sim/steps/effect.h"

/* Reads what is tuned. A sound that is named `all` or `bed` wins over those keywords. */
static void read_tuned(struct compiler *compiler, const struct node *name, struct step *step,
                       struct tuning *tuning) {
    struct reader *in = &compiler->in;
    const struct content *content = compiler->content;
    struct nearest nearest = {.word = node_name(in, name, "tune")};
    if (map_get_text(&content->sounds, nearest.word)) {
        step->sound = names_sound(compiler, name);
        if (!step->sound->ambient)
            reader_fail(in, name->at,
                        "%s is neither the bed nor anything's hum, so it cannot be tuned",
                        step->sound->name);
    } else if (node_is_word(name, "bed")) {
        if (!content->bed)
            reader_fail(in, name->at, "the scenario has no bed to tune; add \"bed: SOUND\"");
        tuning->bed = true;
    } else if (!node_is_word(name, "all")) {
        names_offer(&nearest, &content->names->sounds);
        nearest_offer(&nearest, "all");
        nearest_offer(&nearest, "bed");
        reader_fail_unknown(in, name, "sound", &nearest);
    }
}

static void check_source(struct compiler *compiler, const struct node *from,
                         const struct step *step, const struct tuning *tuning) {
    const char *entity = step->subject.entity;
    const struct kind *kind = entity ? names_known_kind(compiler, entity) : NULL;
    if (tuning->bed)
        reader_fail(&compiler->in, from->at, "the bed comes from nowhere; leave out \"from\"");
    if (!kind || compiler->origin == FROM_RECORDING)
        return;
    if (!kind->hum)
        reader_fail(&compiler->in, from->at, "%s has no hum to tune", entity);
    if (step->sound && step->sound != kind->hum)
        reader_fail(&compiler->in, from->at, "%s hums %s, not %s", entity, kind->hum->name,
                    step->sound->name);
}

void tune_compile(struct scope *scope, struct node *map, struct step *step) {
    struct reader *in = scope->in;
    struct node *from = node_get(map, "from");
    step_read_from(scope, from, step, 0);
    struct tuning *tuning = reader_keep(in, map->at, 1, sizeof *tuning);
    *tuning = sounds_read_tuning(in, map);
    if (node_get(map, "on"))
        tuning->on = SOME_INT(node_boolean_or(in, map, "on", false));
    bool changes_nothing = type_is_default(&type_tuning, tuning);
    read_tuned(scope->compiler, step_value(scope, map, step), step, tuning);
    if (changes_nothing)
        reader_fail(in, map->at,
                    "a tune step needs \"on\", \"min\", \"max\", \"falloff\" or \"volume\"");
    if (from)
        check_source(scope->compiler, from, step, tuning);
    step->own = tuning;
}

bool tune_prepare(struct attempt *attempt, struct timer_fields *effect) {
    const struct step *step = attempt->step;
    const struct tuning *tuning = step->own;
    effect->op = (struct op){
        .kind = OP_TUNE, .sound = step->sound ? step->sound->name : NULL, .tuning = *tuning};
    return effect_take_source(attempt, &effect->op);
}
