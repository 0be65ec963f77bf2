/* Finding the roles that a block's loops spawn, and the steps that name them. */
#include "content/respawn.h"

#include "base/decimal.h"
#include "content/compile/compiler.h"
#include "content/groups.h"
#include "content/operand.h"

enum { MOST_LAP_BITS = 32 };

struct found_role {
    struct respawn *respawn;
    int64_t loop; /* the number of the outermost loop that spawns it */
    VEC(size_t) lanes;
};

struct respawn_search {
    struct scope *scope;
    struct found_role *by_role;
    int64_t loop; /* the number of the outermost loop that the current step is in, or 0 */
};

static bool goes_round(const struct step *step) {
    return step->kind == STEP_REPEAT && step->times != 1;
}

static bool spawns(struct block block, bool in_loop) {
    for (const struct step *step = block.steps; block.count--; step++) {
        bool found = (in_loop && step->kind == STEP_SPAWN) ||
                     spawns(step->body, in_loop || goes_round(step)) ||
                     spawns(step->otherwise, in_loop);
        for (size_t i = 0; i < step->events.count && !found; i++)
            found = spawns(step->handlers[i].steps, in_loop);
        if (found)
            return true;
    }
    return false;
}

/* Takes a REF_NONE lane that is unique to this role and purpose. */
static size_t take_lane(struct respawn_search *search, const struct step *step, size_t role,
                        const char *purpose) {
    const char *part = reader_keep_text(search->scope->in, step->written, purpose);
    return lanes_take(search->scope, (struct ref){.kind = REF_NONE, .role = role, .part = part});
}

static void note_spawn(struct respawn_search *search, const struct step *spawn) {
    size_t role = spawn->subject.role;
    struct respawn *respawn = reader_keep(search->scope->in, spawn->written, 1, sizeof *respawn);
    *respawn =
        (struct respawn){.role = role, .whole_lane = lanes_take(search->scope, spawn->subject)};
    respawn->spawn_lane = take_lane(search, spawn, role, "spawns");
    search->by_role[role] = (struct found_role){respawn, search->loop, {0}};
}

static bool has_lane_of(const struct scope *scope, const struct step *step, size_t role) {
    for (size_t i = 0; i < step->lanes.count; i++) {
        const struct ref *ref = &scope->lanes.items[step->lanes.items[i]];
        if (ref->kind == REF_ROLE && ref->role == role)
            return true;
    }
    return false;
}

/* Gives `owner` a mention lane if `ref` is a respawned role and `owner` has no lane of that role.
 * `owner` is the step itself, or the step whose handler holds it. A block always gets one, because
 * not all of its tests are on the lanes of its `after`. */
static void note_ref(struct respawn_search *search, const struct step *owner, struct ref ref) {
    for (size_t i = 0; ref.roster && i < ref.roster->count; i++)
        note_ref(search, owner, ref.roster->items[i].ref);
    if (ref.kind == REF_VAR)
        ref = *ref.owner;
    if (ref.kind != REF_ROLE || search->by_role[ref.role].loop != search->loop)
        return;
    bool is_block = owner->kind == STEP_REPEAT || owner->kind == STEP_IF;
    if (!is_block && has_lane_of(search->scope, owner, ref.role))
        return;
    char number[DECIMAL_TEXT_SIZE];
    size_t lane = take_lane(search, owner, ref.role, decimal_format(owner->number, 0, number));
    VEC_PUSH(search->scope->in->pool, &search->by_role[ref.role].lanes, lane);
}

static void note_refs(struct respawn_search *search, const struct step *owner, struct refs refs) {
    for (size_t i = 0; i < refs.count; i++)
        note_ref(search, owner, refs.items[i]);
}

static void note_condition(struct respawn_search *search, const struct step *owner,
                           const struct condition *condition) {
    if (!condition)
        return;
    note_ref(search, owner, condition->owner);
    note_ref(search, owner, condition->other);
    note_refs(search, owner, condition->is.refs);
    note_refs(search, owner, condition->is_not.refs);
    note_refs(search, owner, condition->has.refs);
    for (size_t i = 0; i < condition->terms.count; i++)
        note_condition(search, owner, &condition->terms.items[i]);
}

static void note_handler(struct respawn_search *search, const struct step *owner,
                         struct block block);

static void note_step(struct respawn_search *search, const struct step *owner,
                      const struct step *step) {
    if (step->kind == STEP_SPAWN)
        note_spawn(search, step);
    else
        note_ref(search, owner, step->subject);
    note_ref(search, owner, step->to);
    note_ref(search, owner, step->face);
    note_refs(search, owner, step->call.with);
    note_refs(search, owner, step->also_blocks);
    if (step->kind == STEP_SET)
        note_refs(search, owner, ((const struct set_operands *)step->own)->refs);
    note_condition(search, owner, step->condition);
    note_condition(search, owner, step->until);
    for (size_t i = 0; i < step->tracks.count; i++)
        note_ref(search, owner, step->tracks.items[i].ik);
    for (size_t i = 0; i < step->events.count; i++)
        note_handler(search, owner, step->handlers[i].steps);
}

static void note_handler(struct respawn_search *search, const struct step *owner,
                         struct block block) {
    for (size_t i = 0; i < block.count; i++) {
        note_step(search, owner, &block.steps[i]);
        note_handler(search, owner, block.steps[i].body);
        note_handler(search, owner, block.steps[i].otherwise);
    }
}

static struct block annotate(struct respawn_search *search, struct block written) {
    struct scope *scope = search->scope;
    struct step *steps = arena_alloc(&scope->in->scratch, written.count, sizeof *steps);
    for (size_t i = 0; i < written.count; i++) {
        struct step *step = &steps[i];
        int64_t outer = search->loop;
        *step = written.steps[i];
        if (search->loop) {
            note_step(search, step, step);
            step->renews = lanes_collect(scope, step->written, 0);
        }
        search->loop = !outer && goes_round(step) ? step->number : outer;
        step->body = annotate(search, step->body);
        step->otherwise = annotate(search, step->otherwise);
        search->loop = outer;
    }
    written.steps = written.count ? steps : NULL;
    return written;
}

/* Returns an upper bound on the block's span, counting two laps for each unlimited `until`. Sets
 * `*depth` to the deepest nesting of such loops that spawn. */
static int64_t span_bound(struct block block, int64_t *depth) {
    int64_t span = 0;
    for (const struct step *step = block.steps; block.count--; step++) {
        bool endless = step->kind == STEP_REPEAT && step->times == LAPS_UNLIMITED;
        int64_t laps = endless ? 2 : fixed_max(step->times, 1);
        int64_t inner = 0;
        int64_t lap = 4 + span_bound(step->body, &inner) + span_bound(step->otherwise, &inner);
        *depth = fixed_max(*depth, inner + (endless && spawns(step->body, true)));
        span = lap > (LIMIT_SPAN - span) / laps ? LIMIT_SPAN : span + lap * laps;
    }
    return span;
}

static int64_t distinct_laps(struct block written) {
    int64_t depth = 0;
    int64_t room = LIMIT_SPAN / (1 + span_bound(written, &depth));
    int64_t bits = 0;
    while (bits < MOST_LAP_BITS && depth && room >> depth) {
        room >>= depth;
        bits++;
    }
    return INT64_C(1) << bits;
}

static struct respawn_table grown(struct reader *in, struct position at, struct respawn_table table,
                                  size_t count) {
    const struct respawn **items = reader_keep(in, at, count, sizeof(const struct respawn *));
    for (size_t i = 0; i < count; i++)
        items[i] = i < table.count ? table.items[i] : NULL;
    return (struct respawn_table){items, count};
}

static void list_lanes(struct respawn_search *search, struct position at, struct respawns *all) {
    struct scope *scope = search->scope;
    struct pool *pool = scope->in->pool;
    for (size_t lane = 0; lane < scope->lanes.count; lane++) {
        const struct ref *ref = &scope->lanes.items[lane];
        if (ref->kind == REF_ROLE && search->by_role[ref->role].respawn)
            VEC_PUSH(pool, &search->by_role[ref->role].lanes, lane);
    }
    for (struct found_role *found = search->by_role; found < search->by_role + scope->roles.count;
         found++) {
        struct respawn *respawn = found->respawn;
        if (!respawn)
            continue;
        for (size_t i = 0; i < found->lanes.count; i++) {
            VEC_PUSH(pool, &scope->own, found->lanes.items[i]);
            all->of_lane.items[found->lanes.items[i]] = respawn;
        }
        respawn->lanes = lanes_collect(scope, at, 0);
        all->of_role.items[respawn->role] = all->of_lane.items[respawn->spawn_lane] = respawn;
        pool_free(pool, found->lanes.items);
    }
}

struct block respawns_find(struct scope *scope, struct block written) {
    if (!spawns(written, false))
        return written;
    struct reader *in = scope->in;
    struct position at = written.steps->written;
    struct respawn_search search = {
        scope, arena_alloc(&in->scratch, scope->roles.count, sizeof(struct found_role)), 0};
    written = annotate(&search, written);
    struct respawns *all = reader_keep(in, at, 1, sizeof *all);
    *all = scope->program->respawns ? *scope->program->respawns : (struct respawns){0};
    all->of_role = grown(in, at, all->of_role, scope->roles.count);
    all->of_lane = grown(in, at, all->of_lane, scope->lanes.count);
    all->distinct_laps = distinct_laps(written);
    list_lanes(&search, at, all);
    scope->program->respawns = all;
    return written;
}
