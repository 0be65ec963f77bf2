/* Ordering a program's steps by assigning them to lanes. step.h explains lanes.
 *
 * Each step is first compiled with only the lanes that it names. A step with `now` has just the
 * REF_NONE lane. lanes_order then adds the lanes that a step inherits from the step before it. A
 * loop's body passes on the same lanes after every lap, so only the first lap can differ.
 *
 * A block's condition becomes a test step in front of the block, on all of the block's lanes. Every
 * one of those lanes is at the test when it runs, so one decision moves all their cursors, and no
 * other state is needed. */
#include "content/compile/members.h"

#include "base/decimal.h"
#include "content/compile/claim_queue.h"
#include "content/respawn.h"

#include <string.h>

/* No name has a control character, so different refs have different keys. */
static const char *key_of(struct reader *in, struct ref ref) {
    char number[DECIMAL_TEXT_SIZE];
    const char *owner = decimal_format((int64_t)ref.role, 0, number);
    return reader_join(in, ref.entity ? ref.entity : owner, (char)(1 + ref.kind),
                       ref.part ? ref.part : "");
}

size_t lanes_take(struct scope *scope, struct ref ref) {
    struct pool *pool = scope->in->pool;
    const char *key = key_of(scope->in, ref);
    size_t *lane = map_get_text(&scope->lane_keys, key);
    if (!lane) {
        lane = arena_alloc(&scope->in->scratch, 1, sizeof *lane);
        *lane = scope->lanes.count;
        VEC_PUSH(pool, &scope->lanes, ref);
        map_put_text(pool, &scope->lane_keys, key, lane);
    }
    VEC_PUSH(pool, &scope->own, *lane);
    return *lane;
}

/* Each member's copy of a block has the same number, but must not wait for the others' tests. */
void lanes_take_none(struct scope *scope) {
    const char *member = scope->guard ? members_lap_name(scope) : NULL;
    lanes_take(scope, (struct ref){.kind = REF_NONE, .role = (size_t)scope->guard, .part = member});
}

void lanes_forget(struct scope *scope, size_t first) {
    while (scope->lanes.count > first) {
        const char *key = key_of(scope->in, scope->lanes.items[--scope->lanes.count]);
        map_put_text(scope->in->pool, &scope->lane_keys, key, NULL);
    }
}

static int compare_lanes(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

struct indexes lanes_collect(struct scope *scope, struct position at, size_t first) {
    size_t taken = scope->own.count - first;
    if (!taken)
        return (struct indexes){0};
    size_t *own = scope->own.items + first;
    reader_spend(scope->in, at, taken * 4 * sizeof(int64_t));
    sort_items(own, taken, sizeof *own, compare_lanes);
    size_t count = 1;
    for (size_t i = 1; i < taken; i++)
        if (own[i] != own[count - 1])
            own[count++] = own[i];
    scope->own.count = first;
    return (struct indexes){reader_keep_copy(scope->in, at, own, count, sizeof *own), count};
}

static void take_all(struct scope *scope, struct indexes lanes, bool with_none) {
    for (size_t i = 0; i < lanes.count; i++)
        if (with_none || scope->lanes.items[lanes.items[i]].kind != REF_NONE)
            VEC_PUSH(scope->in->pool, &scope->own, lanes.items[i]);
}

/* Returns the union of the lanes, without REF_NONE lanes. */
static struct indexes unite(struct scope *scope, struct position at, struct indexes a,
                            struct indexes b) {
    take_all(scope, a, false);
    take_all(scope, b, false);
    return lanes_collect(scope, at, 0);
}

static bool same_lanes(struct indexes a, struct indexes b) {
    return a.count == b.count && (!a.count || !memcmp(a.items, b.items, a.count * sizeof *a.items));
}

static bool same_order(struct block a, struct block b) {
    if (a.count != b.count)
        return false;
    for (size_t i = 0; i < a.count; i++)
        if (a.steps[i].times != b.steps[i].times ||
            !same_lanes(a.steps[i].lanes, b.steps[i].lanes) ||
            !same_lanes(a.steps[i].renews, b.steps[i].renews) ||
            !same_order(a.steps[i].body, b.steps[i].body))
            return false;
    return true;
}

static bool is_unordered(const struct scope *scope, const struct step *step) {
    return step->lanes.count == 1 && scope->lanes.items[step->lanes.items[0]].kind == REF_NONE;
}

/* Adds the lanes `more` to the step. For each spawn lane that the step then has, it also adds that
 * role's other lanes, and lists those that are not `awaited` in `renews`. See respawn.h. */
static void renew(struct scope *scope, struct step *step, struct indexes more,
                  struct indexes awaited) {
    if (!scope->program->respawns)
        return;
    take_all(scope, step->lanes, true);
    take_all(scope, more, true);
    struct indexes lanes = lanes_collect(scope, step->written, 0);
    for (size_t i = 0; i < lanes.count; i++) {
        const struct respawn *respawn = respawn_spawned_on(scope->program, lanes.items[i]);
        for (size_t k = 0; respawn && k < respawn->lanes.count; k++)
            if (!indexes_have(awaited, respawn->lanes.items[k]))
                VEC_PUSH(scope->in->pool, &scope->own, respawn->lanes.items[k]);
    }
    step->renews = lanes_collect(scope, step->written, 0);
    take_all(scope, lanes, true);
    take_all(scope, step->renews, true);
    step->lanes = lanes_collect(scope, step->written, 0);
}

/* Returns whether `lane` belongs to a role whose spawn lane is among `lanes`. */
static bool is_respawned_on(const struct scope *scope, size_t lane, struct indexes lanes) {
    const struct respawn *respawn = respawn_of_lane(scope->program, lane);
    return respawn && indexes_have(lanes, respawn->spawn_lane);
}

/* A block being put in order. */
struct sequence {
    VEC(struct step) steps;
    int64_t span;
    struct indexes follows;
};

static struct block order(struct scope *scope, struct block written, struct indexes *follows);

static void append(struct scope *scope, struct sequence *sequence, struct step step) {
    int64_t span = 1;
    if ((step.kind == STEP_REPEAT && __builtin_mul_overflow(step.times, step.body.span, &span)) ||
        span > LIMIT_SPAN - sequence->span)
        reader_fail(scope->in, step.written, "written out, these loops come to 2^50 steps or more");
    step.position = sequence->span;
    sequence->span += span;
    VEC_PUSH(scope->in->pool, &sequence->steps, step);
}

static struct step loop_of(struct scope *scope, struct step loop, int64_t times,
                           struct block body) {
    for (size_t i = 0; i < body.count; i++)
        take_all(scope, body.steps[i].lanes, true);
    loop.lanes = lanes_collect(scope, loop.written, 0);
    loop.renews = (struct indexes){0};
    loop.times = times;
    loop.body = body;
    return loop;
}

/* Returns a zero-length wait that makes a loop's whole body wait for the loop's `after`. It leaves
 * out the roles that the body spawns, since those already wait for their spawn step. */
static struct step gate_of(struct scope *scope, const struct step *written, struct indexes body) {
    for (size_t i = 0; i < body.count; i++)
        if (!is_respawned_on(scope, body.items[i], body))
            VEC_PUSH(scope->in->pool, &scope->own, body.items[i]);
    body = lanes_collect(scope, written->written, 0);
    return (struct step){
        .kind = STEP_WAIT,
        .line = written->line,
        .number = written->number,
        .written = written->written,
        .lanes = unite(scope, written->written, written->lanes, body),
        .named = written->named,
        .subject_lane = written->lanes.items[0],
        .subject = scope->lanes.items[written->lanes.items[0]],
    };
}

static void append_loop(struct scope *scope, struct sequence *sequence,
                        const struct step *written) {
    struct indexes before = unite(scope, written->written, sequence->follows, written->lanes);
    sequence->follows = before;
    struct block first = order(scope, written->body, &sequence->follows);
    struct block later = first;
    if (written->times > 1 && !same_lanes(before, sequence->follows))
        later = order(scope, written->body, &sequence->follows);
    bool apart = !same_order(first, later);
    struct step loop = loop_of(scope, *written, apart ? 1 : written->times, first);
    if (written->lanes.count)
        append(scope, sequence, gate_of(scope, written, loop.lanes));
    if (apart)
        loop.sites.end = 0;
    append(scope, sequence, loop);
    if (!apart)
        return;
    loop = loop_of(scope, *written, written->times - 1, later);
    loop.sites.own = loop.sites.again;
    append(scope, sequence, loop);
}

static void append_step(struct scope *scope, struct sequence *sequence, struct step step) {
    struct indexes awaited = {0};
    if (!is_unordered(scope, &step)) {
        if (!step_forms[step.kind].takes_time && sequence->follows.count) {
            step.lanes = unite(scope, step.written, step.lanes, sequence->follows);
            awaited = sequence->follows;
        }
        sequence->follows = step.lanes;
    }
    if (step.kind == STEP_CLAIM)
        step.lanes = claim_add_lane(scope, &step);
    if (!step.lanes.count) {
        lanes_take_none(scope);
        step.lanes = lanes_collect(scope, step.written, 0);
    }
    renew(scope, &step, step.renews, step.after_copy ? step.lanes : awaited);
    append(scope, sequence, step);
}

static struct block keep(struct scope *scope, struct position at, struct sequence *sequence) {
    size_t count = sequence->steps.count;
    struct step *steps =
        reader_keep_copy(scope->in, at, sequence->steps.items, count, sizeof *steps);
    pool_free(scope->in->pool, sequence->steps.items);
    return (struct block){steps, count, sequence->span};
}

static struct step made_for(const struct step *written, enum step_kind kind) {
    return (struct step){.kind = kind,
                         .line = written->line,
                         .number = written->number,
                         .written = written->written};
}

static struct step guarded(struct scope *scope, const struct step *written, int64_t times,
                           struct block body) {
    struct step loop = loop_of(scope, made_for(written, STEP_REPEAT), times, body);
    loop.guarded = true;
    return loop;
}

/* Returns a test step on the lanes of both `a` and `b`. */
static struct step test_of(struct scope *scope, const struct step *written,
                           const struct condition *condition, struct indexes a, struct indexes b) {
    struct step test = made_for(written, STEP_IF);
    take_all(scope, a, true);
    take_all(scope, b, true);
    test.lanes = lanes_collect(scope, written->written, 0);
    test.named = written->named;
    test.condition = condition;
    return test;
}

/* Appends [test, steps, else]. A plain `if` takes no time, so it follows the step before it. A loop
 * with an `if` starts when it would have without one. */
static void append_branch(struct scope *scope, struct sequence *sequence,
                          const struct step *written) {
    struct position at = written->written;
    bool plain = written->kind == STEP_IF;
    struct step loop = *written;
    loop.condition = NULL;
    loop.sites.held = loop.sites.unmet = 0;
    loop.member = (struct group_member){0};
    loop.lanes = (struct indexes){0};
    struct indexes before = unite(scope, at, sequence->follows, written->lanes);
    struct indexes ends[] = {before, before};
    struct block taken = order(scope, plain ? written->body : (struct block){&loop, 1, 1}, ends);
    struct block other = order(scope, written->otherwise, ends + 1);
    sequence->follows = unite(scope, at, ends[0], ends[1]);

    struct sequence aside = {0};
    append(scope, &aside, made_for(written, STEP_IF));
    if (other.count)
        append(scope, &aside, guarded(scope, written, 1, other));
    struct step yes = guarded(scope, written, 1, taken);
    struct step no = guarded(scope, written, 1, keep(scope, at, &aside));
    no.aside = true;
    struct step test = test_of(scope, written, NULL, yes.lanes, no.lanes);
    test = test_of(scope, written, written->condition, test.lanes, plain ? before : written->lanes);
    renew(scope, &test, written->renews, plain ? before : written->lanes);
    test.skips = taken.span + (other.count > 0);
    test.sites = written->sites;
    test.sites.own = plain ? test.sites.own : 0;
    append(scope, sequence, test);
    if (taken.count)
        append(scope, sequence, yes);
    if (other.count)
        append(scope, sequence, no);
}

/* Returns whether the lap takes time on some role other than those spawned on `lanes`. */
static bool is_paced(const struct scope *scope, struct block lap, struct indexes lanes) {
    for (const struct step *step = lap.steps; lap.count--; step++) {
        bool timed = step->kind == STEP_ROUTE || (step->for_us && step->kind != STEP_PLAY);
        bool paced = (timed && !is_respawned_on(scope, step->subject_lane, lanes)) ||
                     is_paced(scope, step->body, lanes);
        for (const struct track *track = step->tracks.items;
             !paced && step->tracks.count && track < step->tracks.items + step->tracks.count;
             track++)
            paced = track->release_us > 0 && !is_respawned_on(scope, track->lane, lanes);
        if (paced)
            return true;
    }
    return false;
}

/* Takes the lanes on which the lap waits for the previous lap's copies. `met` marks each role whose
 * spawn step has been passed. */
static void take_awaited(struct scope *scope, struct block lap, bool *met) {
    for (const struct step *step = lap.steps; lap.count--; step++) {
        take_awaited(scope, step->body, met);
        for (size_t i = 0; step->kind != STEP_REPEAT && i < step->lanes.count; i++) {
            size_t lane = step->lanes.items[i];
            const struct respawn *respawn = respawn_of_lane(scope->program, lane);
            if (respawn && !met[respawn->role] && !indexes_have(step->renews, lane))
                VEC_PUSH(scope->in->pool, &scope->own, lane);
        }
        for (size_t i = 0; step->kind != STEP_REPEAT && i < step->lanes.count; i++) {
            const struct respawn *respawn =
                respawn_spawned_on(scope->program, step->lanes.items[i]);
            if (respawn && step->kind != STEP_IF)
                met[respawn->role] = true;
        }
    }
}

/* Returns the lanes that a lap's test waits for. It waits for the previous lap's copies in two
 * cases: if the lap itself would, so that the test does not run early; and if nothing else in the
 * lap takes time, so that the loop does not spin. */
static struct indexes awaited_by(struct scope *scope, const struct step *lap) {
    if (!scope->program->respawns || !is_paced(scope, lap->body, lap->lanes))
        return lap->lanes;
    take_awaited(scope, lap->body, arena_alloc(&scope->in->scratch, scope->roles.count, 1));
    return lanes_collect(scope, lap->written, 0);
}

/* Returns the laps after the first, as a loop over [test, lap]. An unlimited loop ends with a jump
 * back to its test. Laps that can overlap in time need distinct positions, so they repeat
 * `distinct_laps` times before that jump. */
static struct step later_laps(struct scope *scope, const struct step *written,
                              const struct condition *goes_on, struct block body) {
    static const struct condition never = {.kind = CONDITION_ANY};
    bool unlimited = written->times == LAPS_UNLIMITED;
    struct step lap = guarded(scope, written, 1, body);
    struct step test = test_of(scope, written, goes_on, lap.lanes, lap.lanes);
    renew(scope, &test, written->renews, awaited_by(scope, &lap));
    struct step back = test;
    bool overlaps = false;
    for (size_t i = 0; i < lap.lanes.count; i++)
        overlaps |= respawn_spawned_on(scope->program, lap.lanes.items[i]) != NULL;
    test.sites = (struct step_sites){.held = written->sites.again, .unmet = written->sites.end};
    test.leaves_loop = true;
    test.skips = unlimited && overlaps;
    struct sequence laps = {0};
    append(scope, &laps, test);
    append(scope, &laps, lap);
    if (unlimited && overlaps) {
        struct block pair = keep(scope, written->written, &laps);
        laps = (struct sequence){0};
        append(scope, &laps,
               guarded(scope, written, scope->program->respawns->distinct_laps, pair));
    }
    back.condition = &never;
    back.renews = (struct indexes){0};
    back.skips = -(laps.span + 1);
    if (unlimited)
        append(scope, &laps, back);
    return guarded(scope, written, unlimited ? 1 : written->times - 1,
                   keep(scope, written->written, &laps));
}

/* Appends [test, first lap, later laps]. The next step waits for the last test. */
static void append_until(struct scope *scope, struct sequence *sequence,
                         const struct step *written) {
    struct position at = written->written;
    const struct condition *goes_on = condition_negate(scope->in, at, written->until);
    struct indexes before = unite(scope, at, sequence->follows, written->lanes);
    struct indexes follows = before;
    struct block first = order(scope, written->body, &follows);
    struct block later =
        same_lanes(before, follows) ? first : order(scope, written->body, &follows);

    struct sequence laps = {0};
    append(scope, &laps, guarded(scope, written, 1, first));
    struct indexes last = laps.steps.items[0].lanes;
    if (written->times != 1) {
        append(scope, &laps, later_laps(scope, written, goes_on, later));
        last = laps.steps.items[1].lanes;
    }
    struct step all = guarded(scope, written, 1, keep(scope, at, &laps));
    struct step test = test_of(scope, written, goes_on, all.lanes, written->lanes);
    renew(scope, &test, written->renews, written->lanes);
    test.skips = all.body.span;
    test.sites = written->sites;
    test.sites.unmet = written->sites.end;
    append(scope, sequence, test);
    append(scope, sequence, all);
    sequence->follows = unite(scope, at, last, written->lanes);
}

static void append_any(struct scope *scope, struct sequence *sequence, const struct step *written) {
    bool loop = written->kind == STEP_REPEAT;
    bool branch = written->kind == STEP_IF || (loop && written->condition);
    int64_t outer = scope->guard;
    if (branch || written->until)
        scope->guard = written->number;
    if (branch)
        append_branch(scope, sequence, written);
    else if (written->until)
        append_until(scope, sequence, written);
    else if (loop)
        append_loop(scope, sequence, written);
    else
        append_step(scope, sequence, *written);
    scope->guard = outer;
}

/* A queued claim may wait long, and must hold only its waiter meanwhile. So a test in front of it
 * does the waiting for any other lanes. */
static void append_queued(struct scope *scope, struct sequence *sequence, struct block rest) {
    struct step claim = *rest.steps;
    struct indexes waiter = claim_queue_waiter(scope, rest, sequence->follows);
    struct indexes awaited = unite(scope, claim.written, claim.lanes, sequence->follows);
    claim.named = claim.lanes;
    if (awaited.count && !same_lanes(awaited, waiter))
        append_step(scope, sequence, test_of(scope, &claim, NULL, awaited, waiter));
    sequence->follows = claim.named = claim.lanes = waiter;
    append_step(scope, sequence, claim);
    struct step *added = &sequence->steps.items[sequence->steps.count - 1];
    added->subject_lane = waiter.count ? waiter.items[0] : added->lanes.items[0];
}

/* Appends the first of the steps that are left of a block. */
static void append_first(struct scope *scope, struct sequence *sequence, struct block rest) {
    struct step step = *rest.steps;
    if (step.queues && !is_unordered(scope, &step)) {
        append_queued(scope, sequence, rest);
        return;
    }
    step.named = step.lanes;
    if (step.queues)
        step.subject_lane = step.lanes.items[0];
    if (step.kind == STEP_CLAIM && !step.lanes.count && !sequence->follows.count)
        step.lanes = claim_first_lanes(scope, &step, rest);
    append_any(scope, sequence, &step);
}

/* Appends the first step, and its copies for the group's other members. These do not follow one
 * another, and the next step follows them all. Returns their number. */
static size_t append_members(struct scope *scope, struct sequence *sequence, struct block rest) {
    const struct group *group = group_named(scope->program, rest.steps->member.group);
    struct indexes *follows =
        member_lanes_divide(scope, rest.steps, group->size, sequence->follows);
    struct member_loop loop;
    for (members_begin_of(scope, &loop, group->name); members_next(&loop);) {
        size_t i = loop.index;
        sequence->follows = follows[i];
        append_first(scope, sequence, (struct block){rest.steps + i, rest.count - i, 0});
        follows[i] = sequence->follows;
    }
    for (size_t i = 0; i < group->size; i++)
        take_all(scope, follows[i], true);
    sequence->follows = lanes_collect(scope, rest.steps->written, 0);
    return group->size;
}

static struct block order(struct scope *scope, struct block written, struct indexes *follows) {
    if (!written.count)
        return written;
    struct sequence sequence = {.follows = *follows};
    for (size_t i = 0; i < written.count;) {
        struct block rest = {.steps = written.steps + i, .count = written.count - i};
        if (rest.steps->member.group) {
            i += append_members(scope, &sequence, rest);
        } else {
            append_first(scope, &sequence, rest);
            i++;
        }
    }
    *follows = sequence.follows;
    return keep(scope, written.steps->written, &sequence);
}

static bool lasts(const struct step *step) {
    bool found = step->kind == STEP_ROUTE || step->for_us;
    for (size_t i = 0; i < step->tracks.count; i++)
        found |= step->tracks.items[i].release_us > 0;
    for (size_t i = 0; i < step->body.count && !found; i++)
        found = lasts(&step->body.steps[i]);
    for (size_t i = 0; i < step->otherwise.count && !found; i++)
        found = lasts(&step->otherwise.steps[i]);
    return found;
}

/* Counts the block's unrolled steps that can run with no time passing. Refuses a loop with too
 * many, since it would stall the simulation within one tick. */
static int64_t count_instant(struct scope *scope, struct block block, bool all) {
    int64_t total = 0;
    for (size_t i = 0; i < block.count; i++) {
        const struct step *step = &block.steps[i];
        if (step->kind == STEP_IF || step->until) { /* the simulation counts the laps of these */
            total += fixed_max(count_instant(scope, step->body, all),
                               count_instant(scope, step->otherwise, all));
            continue;
        }
        if (step->kind != STEP_REPEAT) {
            total += all || is_unordered(scope, step);
            continue;
        }
        int64_t lap = count_instant(scope, step->body, all || !lasts(step));
        if (lap > LIMIT_INSTANT_SPAN / step->times)
            reader_fail(scope->in, step->written,
                        "this loop runs more than %d steps at one moment; repeat it less often, or "
                        "give it a step that takes time and none with \"now\"",
                        LIMIT_INSTANT_SPAN);
        total += lap * step->times;
    }
    return total;
}

struct block lanes_order(struct scope *scope, struct block written) {
    count_instant(scope, written, false);
    struct indexes follows = {0};
    return order(scope, respawns_find(scope, written), &follows);
}
