/* Counts the sites of steps, branches and loops. */
#include "sim/coverage.h"

#include "sim/schedule/lane.h"

void cover_condition(struct sim *sim, const struct step *step, bool holds) {
    cover(sim, holds ? step->sites.held : step->sites.unmet);
    if (step->kind == STEP_IF)
        cover(sim, step->sites.own);
}

static void cover_lap(struct sim *sim, const struct step *loop, int64_t lap) {
    cover(sim, lap ? loop->sites.again : loop->sites.own);
    if (lap == loop->times - 1)
        cover(sim, loop->sites.end);
}

void cover_step(struct sim *sim, const struct program *program, int64_t position, bool holds) {
    if (!sim->coverage)
        return;
    bool cancelled = position > program->steps.span;
    const struct block *block = cancelled ? &program->on_cancel : &program->steps;
    int64_t offset = position - 1 - (cancelled ? program->steps.span : 0);
    const struct step *step = lane_step_covering(block, offset);
    for (; step->kind == STEP_REPEAT; step = lane_step_covering(&step->body, offset)) {
        int64_t lap = (offset - step->position) / step->body.span;
        offset = (offset - step->position) % step->body.span;
        if (!offset)
            cover_lap(sim, step, lap);
    }
    cover_condition(sim, step, holds);
    if (holds && step->kind != STEP_IF)
        cover(sim, step->sites.own);
}

static uint32_t written_site(const struct sim *sim, const struct step *step) {
    if (step->kind != STEP_IF && step->sites.own)
        return step->sites.own;
    return step->line && !step->gathers
               ? site_find(sim->content->sites, site_key(SITE_STEP, 0, step->written))
               : 0;
}

void cover_failed_step(struct sim *sim, const struct step *step) {
    cover_failure(sim, written_site(sim, step));
}

void cover_refused_step(struct sim *sim, const struct step *step) {
    cover(sim, written_site(sim, step));
}
