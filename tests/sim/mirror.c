/* A game that does nothing but obey cues. */
#include "sim/mirror.h"

#include "base/fixed.h"
#include "base/text.h"
#include "record/value.h"
#include "sim/sim.h"
#include "support/test.h"

struct puppet {
    bool exists, moving;
    struct point at;
    const char *parent;
    struct value vars[2]; /* `n` and `m` */
};

static struct value *var_of(struct puppet *puppet, const struct var *var) {
    return &puppet->vars[strcmp(var->name, "m") == 0];
}

static void obey(struct puppet *puppet, const struct cue *cue) {
    bool puts = cue->kind >= CUE_STOP && cue->kind <= CUE_SPAWN;
    if (cue->kind == CUE_SPAWN || cue->kind == CUE_REMOVE)
        *puppet = (struct puppet){.exists = cue->kind == CUE_SPAWN};
    if (cue->kind == CUE_PARENT)
        puppet->parent = cue->parent;
    if (cue->points.count || (puts && cue->at.set) || cue->parent)
        puppet->moving = cue->points.count > 0;
    if (puts && cue->at.set)
        puppet->at = cue->at.value;
    for (size_t i = 0; i < cue->vars.count; i++)
        *var_of(puppet, &cue->vars.items[i]) = cue->vars.items[i].value;
}

static struct puppet puppet_after(const struct take *take, const char *name) {
    struct puppet puppet = {0};
    int scenes = 0;
    for (size_t i = 0; i < take->records.count; i++) {
        const struct taken *record = take->records.items[i];
        scenes += record->kind == RECORD_SCENE;
        if ((record->kind == RECORD_CUE || (record->kind == RECORD_RECAP && scenes == 1)) &&
            text_equal(record->is.cue.actor, name))
            obey(&puppet, &record->is.cue);
    }
    return puppet;
}

static void require_alike(const struct puppet *shown, const struct cue *ending) {
    struct puppet meant = {0};
    obey(&meant, ending);
    REQUIRE(shown->exists == meant.exists, "cues miss the existence of %s", ending->actor);
    if (!meant.exists && ending->kind != CUE_VARS)
        return;
    REQUIRE(text_equal(shown->parent, ending->parent), "cues miss the parent of %s", ending->actor);
    REQUIRE(ending->parent || (!shown->moving && point_equal(shown->at, meant.at)),
            "cues miss the position of %s", ending->actor);
    for (size_t i = 0; i < COUNT_OF(meant.vars); i++)
        REQUIRE(value_equal(shown->vars[i], meant.vars[i]), "cues miss a variable of %s",
                ending->actor);
}

static void simulate(const struct take *take, struct bytes *endings) {
    const struct content *content = take->content;
    struct sim_input inputs[64];
    struct bytes unused[2] = {0};
    struct sim *sim = NULL;
    struct error error;
    ENSURE(content->script.count <= COUNT_OF(inputs));
    REQUIRE_OK(
        sim_create(&(struct sim_def){.content = content, .seed = content->seed}, &sim, &error),
        error);
    for (int64_t number = 0; number < take->result.ticks; number++) {
        struct sim_tick tick = {.inputs = inputs, .log = &unused[0], .feed = &unused[1]};
        for (size_t i = 0; i < content->script.count; i++)
            if (tick_at_or_after(content->script.items[i].at_us, content->tick_rate) == number)
                inputs[tick.input_count++] =
                    (struct sim_input){&content->script.items[i], ORIGIN_SCRIPT, false};
        REQUIRE_OK(sim_tick(sim, &tick, &error), error);
    }
    REQUIRE_OK(sim_finish(sim, endings, &error), error);
    sim_destroy(sim);
    bytes_release(&unused[0]);
    bytes_release(&unused[1]);
}

static void require_door(const struct take *take, const struct cue *ending) {
    const struct cue *last = NULL;
    for (size_t i = 0; i < take->records.count; i++) {
        const struct taken *record = take->records.items[i];
        if ((record->kind == RECORD_CUE || (record->kind == RECORD_RECAP && !last)) &&
            text_equal(record->is.cue.door, ending->door))
            last = &record->is.cue;
    }
    REQUIRE(last && last->open.value == ending->open.value &&
                last->locked.value == ending->locked.value,
            "cues miss the state of %s", ending->door);
}

void mirror_check(struct take *take) {
    struct bytes endings = {0};
    struct arena arena = {.pool = &take->pool};
    simulate(take, &endings);
    struct span rest = bytes_span(&endings);
    for (struct record record; !record_take(&rest, &record);) {
        struct cue ending;
        struct error error;
        REQUIRE_OK(record_get(&record, &arena, &ending, &error), error);
        if (ending.door) {
            require_door(take, &ending);
            continue;
        }
        struct puppet shown = puppet_after(take, ending.actor);
        require_alike(&shown, &ending);
    }
    bytes_release(&endings);
}
