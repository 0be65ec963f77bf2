/* The `wait` step, and the `do` step, which starts another interaction. */
#include "content/compile/compiler.h"
#include "sim/schedule/interaction.h"

void wait_compile(struct scope *scope, struct node *map, struct step *step) {
    step_read_subject(scope, map, step, ALLOW_PART);
    const struct node *every = node_get(map, "every");
    if (node_get(map, "until"))
        flow_compile_poll(scope, map, step);
    else if (every)
        reader_fail(scope->in, every->at, "\"every\" is how often \"until\" is tested; add that");
    else
        step->for_us =
            node_number(scope->in, step_require(scope, map, step, "for"), "for", &range_time);
}

bool wait_start(struct attempt *attempt) {
    if (attempt->step->gathers)
        return marks_begin(attempt);
    struct resolved_role role;
    if (!attempt_subject(attempt, &attempt->step->subject, &role))
        return false;
    lane_occupy(attempt->sim, attempt_lane(attempt, attempt->step->subject_lane),
                attempt->sim->now_us + attempt->step->for_us, 0);
    return true;
}

void wait_stop(struct sim *sim, struct lane *lane) {
    lane_cut_short(sim, lane, sim->now_us);
}

void do_compile(struct scope *scope, struct node *map, struct step *step) {
    step->call = call_compile(scope, map);
}

bool do_prepare(struct attempt *attempt, struct timer_fields *effect) {
    effect->kind = TIMER_START;
    effect->request = role_request(attempt->sim, attempt->interaction, &attempt->step->call, NULL);
    return true;
}
