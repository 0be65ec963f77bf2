/* Ends an interaction at once, for when its program will not exist after this instant. */
#include "base/decimal.h"
#include "content/limits.h"
#include "sim/coverage.h"
#include "sim/reload/reload.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/timer.h"
#include "sim/steps/effect.h"
#include "sim/steps/refit.h"

#include <stdio.h>

static bool is_flying(const struct sim *sim, const struct entity *entity) {
    const struct route_fields *route = entity_is_alive(entity) ? pose_route(entity) : NULL;
    return route && !route->speed &&
           route->start_us + course_duration_us(&route->course) > sim->now_us;
}

/* A clip of `on_cancel` plays on, because its events may still have something to undo. */
static void stop_step(struct sim *sim, struct lane *lane) {
    const struct program *program = lane->interaction->program;
    if (lane_step_at(program, lane->fields->step)->kind != STEP_PLAY)
        step_stop(sim, lane);
    else if (lane->fields->step <= program->steps.span)
        play_cut(sim, lane);
}

struct entities wind_up_steps(struct sim *sim, struct interaction *interaction,
                              const char *reason) {
    struct lane_list lanes = lanes_list(sim, interaction);
    struct entities flying = {SCRATCH(sim, struct entity *, lanes.count), 0};
    for (size_t i = 0; i < lanes.count; i++)
        if (lanes.items[i]->fields->step)
            stop_step(sim, lanes.items[i]);
    for (size_t i = 0; i < lanes.count; i++) {
        struct lane *lane = lanes.items[i];
        if (lane->fields->until_us > sim->now_us && is_flying(sim, lane->entity))
            flying.items[flying.count++] = lane->entity;
        if (lane->fields->step)
            lane_vacate(sim, lane);
    }
    copies_sweep(sim, interaction);
    cancel_because(sim, interaction, reason);
    return flying;
}

/* A name has no control characters, so only these two need escaping. */
static void quote_name(const char *name, char *quoted) {
    for (; *name; *quoted++ = *name++)
        if (*name == '"' || *name == '\\')
            *quoted++ = '\\';
    *quoted = '\0';
}

/* A spawned entity's name may also read as a door, or as a part of another entity. */
static bool waits_for(struct sim *sim, const char *json, const struct entity *entity) {
    struct pool pool = {0};
    struct command command;
    struct error error;
    enum status status = content_restore_command(sim->content, json, &pool, &command, &error);
    bool waits = !status && text_equal(command.call.program->lanes.items[0].entity, entity->name);
    pool_release(&pool);
    if (status && error_is_no_memory(&error))
        pool_fail_with(&sim->pool, &error);
    return waits;
}

/* A flight cannot be stopped. A `wait` takes the place of its step, ahead of whatever is queued. An
 * entity that no `wait` can name lands at once. */
void wind_up_hold(struct sim *sim, struct entities flying) {
    for (size_t i = 0; i < flying.count; i++) {
        struct entity *entity = flying.items[i];
        if (!is_flying(sim, entity) || entity->busy.first)
            continue;
        const struct route_fields *route = pose_route(entity);
        int64_t lands_us = route->start_us + course_duration_us(&route->course);
        char name[2 * (LIMIT_NAME_BYTES + DECIMAL_TEXT_SIZE)];
        char seconds[DECIMAL_TEXT_SIZE];
        char json[sizeof name + sizeof seconds + sizeof "{'wait':'','for':}"];
        quote_name(entity->name, name);
        (void)snprintf(json, sizeof json, "{\"wait\":\"%s\",\"for\":%s}", name,
                       decimal_format(lands_us - sim->now_us, 6, seconds));
        if (!waits_for(sim, json, entity)) {
            struct point end = course_position(&route->course, NEVER_US);
            effect_emit(
                sim, &(struct timer_fields){
                         .op = {.kind = OP_PLACE, .actor = entity->name, .at = SOME_POINT(end)}});
            continue;
        }
        struct interaction *wait = hook_obey_text(sim, json, NULL);
        interaction_begin(sim, wait);
        lane_occupy(sim, wait->lanes[0], lands_us, 0);
        lanes_pass(sim, wait, 1);
    }
}

/* ---- Runs `on_cancel` in no time. A step that takes time is left out, but what it would have left
 * behind is kept: its handlers run, and a `move` lands. */

static bool holds(struct sim *sim, struct interaction *interaction, const struct step *step) {
    return condition_holds(sim, step->condition, role_bindings(sim, interaction));
}

static void start_instant(struct sim *sim, struct interaction *interaction, struct step step) {
    step.line = recorded_line(sim, step.line);
    struct attempt attempt = {.sim = sim, .interaction = interaction, .step = &step};
    sim->journal.op = 0;
    if (!step_start(&attempt))
        interaction_fail(&attempt);
}

static void run_handler(struct sim *sim, struct interaction *interaction, struct block block) {
    for (const struct step *step = block.steps; block.count--; step++) {
        bool chosen = holds(sim, interaction, step);
        cover_condition(sim, step, chosen);
        if (step->kind == STEP_IF) {
            run_handler(sim, interaction, chosen ? step->body : step->otherwise);
        } else if (chosen) {
            cover(sim, step->sites.own);
            start_instant(sim, interaction, *step);
        }
    }
}

static void run_step(struct sim *sim, struct interaction *interaction, const struct step *step) {
    if (step->kind == STEP_IF || !step_takes_time(step)) {
        start_instant(sim, interaction, *step);
        return;
    }
    if (step->kind == STEP_MOVE) {
        struct step landing = *step;
        landing.kind = STEP_PLACE;
        start_instant(sim, interaction, landing);
    }
    for (size_t i = 0; i < step->events.count; i++) {
        cover(sim, step->handlers[i].site);
        run_handler(sim, interaction, step->handlers[i].steps);
    }
}

static int64_t earliest_position(struct sim *sim, const struct interaction *interaction) {
    struct lane_list lanes = lanes_list(sim, interaction);
    int64_t earliest = 0;
    for (size_t i = 0; i < lanes.count; i++) {
        int64_t next = lanes.items[i]->fields->next;
        earliest = next && (!earliest || next < earliest) ? next : earliest;
    }
    return earliest;
}

/* An `until` loop may be waiting for time to pass, so it gets one lap. */
static void run_on_cancel(struct sim *sim, struct interaction *interaction) {
    for (int steps = 0; steps < SIM_STEPS_A_TICK_LIMIT; steps++) {
        int64_t position = earliest_position(sim, interaction);
        if (!position)
            return;
        const struct step *step = lane_step_at(interaction->program, position);
        lanes_begin_step(sim, interaction, position);
        bool runs = !step->leaves_loop && holds(sim, interaction, step);
        if (!step->leaves_loop)
            cover_step(sim, interaction->program, position, runs);
        if (!runs) {
            lanes_skip(sim, interaction, position);
            continue;
        }
        run_step(sim, interaction, step);
        lanes_pass(sim, interaction, position);
    }
    lanes_drop_steps(sim, interaction);
}

void wind_up_at_once(struct sim *sim, struct interaction *interaction, const char *reason) {
    struct entities flying = wind_up_steps(sim, interaction, reason);
    run_on_cancel(sim, interaction);
    interaction_end(sim, interaction);
    wind_up_hold(sim, flying);
}
