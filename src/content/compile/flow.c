/* Compiling the steps that contain other steps: `repeat`, `until` and `if`. lanes.c later turns
 * their conditions into jumps. */
#include "content/compile/members.h"
#include "content/compile/sites.h"

enum { DEFAULT_POLL_US = 250000 };

static const struct range range_times = {0, 0, LIMIT_SPAN, ""};

/* Compiles a block that has a condition. Its `now` steps get a separate lane, so that `now` steps
 * outside the block never wait for its test. */
static struct block compile_guarded(struct scope *scope, const struct step *step,
                                    struct nodes steps) {
    int64_t outer = scope->guard;
    scope->guard = step->number;
    struct block block = block_compile(scope, steps);
    scope->guard = outer;
    return block;
}

static bool has_timed_step(struct block block) {
    for (const struct step *step = block.steps; block.count--; step++)
        if ((step->kind != STEP_REPEAT && step_takes_time(step)) || has_timed_step(step->body) ||
            has_timed_step(step->otherwise))
            return true;
    return false;
}

void flow_compile_loop(struct scope *scope, struct node *map, struct step *step) {
    struct reader *in = scope->in;
    const char *owner = step_forms[step->kind].keys.owner;
    step->times = LAPS_UNLIMITED;
    if (step->kind == STEP_REPEAT)
        step->times = node_number_or(in, map, "repeat", &range_times, 1); /* 1 for an `each` */
    step->kind = STEP_REPEAT;
    step->until = condition_compile(scope, node_get(map, "until"));
    bool repeats = step->times > 1 || step->times == LAPS_UNLIMITED;
    sites_add_loop(scope, map, repeats ? "another lap" : NULL, &step->sites);
    if (++scope->loop_depth > LIMIT_LOOP_DEPTH)
        reader_fail(in, map->at, "loops are nested more than %d deep", LIMIT_LOOP_DEPTH);
    struct nodes steps = node_list(in, node_require(in, map, "steps", owner), "steps");
    size_t skipped = members_skipped(scope);
    step->body = step->until || step->condition ? compile_guarded(scope, step, steps)
                                                : block_compile(scope, steps);
    scope->loop_depth--;
    /* If only an empty group would have taken time in it, the loop would spin. */
    bool may_spin = step->times == LAPS_UNLIMITED ||
                    step->times > LIMIT_INSTANT_SPAN / fixed_max((int64_t)step->body.count, 1);
    if (may_spin && members_skipped(scope) > skipped && !has_timed_step(step->body))
        step->body = (struct block){0};
    if (step->until && !step->body.count && !members_are_resized(scope))
        reader_fail(
            in, map->at,
            "this loop has no steps; to do nothing meanwhile, write {wait: ROLE, until: ...}");
}

void flow_compile_if(struct scope *scope, struct node *map, struct step *step) {
    struct reader *in = scope->in;
    step->body = compile_guarded(scope, step, node_one_or_list(node_get(map, "steps")));
    step->otherwise = compile_guarded(scope, step, node_one_or_list(node_get(map, "else")));
    if (!node_get(map, "steps"))
        node_require(in, map, "else", "an if step without \"steps\"");
}

void flow_compile_poll(struct scope *scope, struct node *map, struct step *step) {
    struct reader *in = scope->in;
    const struct condition *until = condition_compile(scope, node_get(map, "until"));
    int64_t every_us = node_number_or(in, map, "every", &range_duration, DEFAULT_POLL_US);
    int64_t most_us = node_number_or(in, map, "for", &range_time, -1);
    struct step_sites arms = {0};
    sites_add_loop(scope, map, "until false", &arms);
    struct step wait = *step;
    wait.sites = (struct step_sites){0};
    wait.lanes = lanes_collect(scope, map->at, scope->own.count - 1);
    wait.condition = NULL;
    wait.position = 0;
    wait.for_us = every_us;

    /* Whole intervals, and then what is left of `for`. */
    struct step *steps = reader_keep(in, map->at, 3, sizeof *steps);
    size_t count = 0;
    steps[2] = wait;
    struct step loop = {.kind = STEP_REPEAT,
                        .line = step->line,
                        .number = step->number,
                        .written = step->written,
                        .until = until,
                        .times = most_us < 0 ? LAPS_UNLIMITED : most_us / every_us,
                        .body = {&steps[2], 1, 1},
                        .sites = {.held = arms.again, .again = arms.again, .end = arms.end}};
    if (loop.times)
        steps[count++] = loop;
    if (!loop.times || (most_us > 0 && most_us % every_us)) {
        steps[0].sites.end = 0; /* this wait tests the condition again */
        wait.sites = (struct step_sites){.held = arms.again, .unmet = arms.end};
        wait.for_us = most_us % every_us;
        wait.condition = condition_negate(in, map->at, until);
        steps[count++] = wait;
    }
    step->kind = STEP_REPEAT;
    step->times = 1;
    step->body = (struct block){steps, count, (int64_t)count};
}
