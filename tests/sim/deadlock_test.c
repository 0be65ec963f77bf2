/* Random mixes of late roles, queued claims, priorities and interleaving: every interaction ends,
 * and one is failed as a deadlock only if a model, which reads nothing but the log, finds it in a
 * cycle. TROUPE_TEST_SEED=N moves on to other seeds. */
#include "base/random.h"
#include "base/text.h"
#include "support/take.h"
#include "support/test.h"

#include <stdlib.h>

enum { BATCHES = 6, SEEDS_A_BATCH = 40, MOST_PLANS = 14, MOST_MOVES = 6, ACTORS = 6, THINGS = 2 };

/* Each move emits one operation, so the log tells how far a plan has got. */
struct move {
    enum { PLAY, CLAIM, RELEASE } kind;
    int what; /* the actor with whom the lead plays, who may be the lead itself; or the thing */
};

/* One interaction, which is requested once. Its lead is in every step, so they run in order. */
struct plan {
    int lead, count;
    struct move moves[MOST_MOVES];
    bool late[ACTORS];
    /* From the log: */
    int64_t id;
    int done;
    bool has_outcome, ended;
};

struct mix {
    struct plan plans[MOST_PLANS];
    int count;
    struct bytes text;
};

static int below(struct random *random, int bound) {
    return (int)random_below(random, (uint64_t)bound);
}

/* In a `tame` mix, guests claim things in one order and then share one keeper, who is nobody's
 * lead. So none of them has to fail. */
static struct move draw_move(struct random *random, const struct plan *plan, bool tame,
                             bool held[THINGS]) {
    int thing = tame ? plan->count : below(random, THINGS);
    if (thing >= THINGS || below(random, 5) >= 2)
        return (struct move){PLAY, tame ? below(random, 2) * plan->lead : below(random, ACTORS)};
    held[thing] = !held[thing];
    return (struct move){held[thing] ? CLAIM : RELEASE, thing};
}

static void write_move(struct bytes *text, struct random *random, int lead, struct move move) {
    if (move.kind == CLAIM) {
        bytes_printf(text, "{claim: t%d, queue: true}, {ui: got, now: true}, ", move.what);
    } else if (move.kind == RELEASE) {
        bytes_printf(text, "{release: t%d, after: me}, {ui: gave}, ", move.what);
    } else {
        bytes_printf(text, "{play: {me: %s", PICK(random, "short", "long", "loose"));
        if (move.what != lead)
            bytes_printf(text, ", a%d: short", move.what);
        bytes_printf(text, "}}, ");
    }
}

static void draw_plan(struct mix *mix, struct random *random, bool tame) {
    struct plan *plan = &mix->plans[mix->count];
    struct bytes *text = &mix->text;
    bool held[THINGS] = {0};
    plan->lead = tame ? 1 + below(random, ACTORS - 1) : below(random, ACTORS);
    bytes_printf(text, "  p%d: {roles: [me], if_busy: %s", mix->count++,
                 PICK(random, "queue", "queue", "queue", "queue", "interleave", "drop"));
    bytes_printf(text, ", priority: %d, late: [", below(random, 6) == 0);
    for (int actor = 0; actor < ACTORS; actor++) {
        plan->late[actor] = actor != plan->lead && below(random, 3);
        if (plan->late[actor])
            bytes_printf(text, "a%d, ", actor);
    }
    bytes_printf(text, "], steps: [{wait: me, for: %s}, ", PICK(random, "0", "0.3", "1", "2"));
    for (int count = 1 + below(random, MOST_MOVES); plan->count < count; plan->count++) {
        struct move move = draw_move(random, plan, tame, held);
        /* A tame guest uses the keeper only when all its claims are made. */
        if (tame && move.kind == PLAY && plan->count < THINGS)
            move.what = plan->lead;
        plan->moves[plan->count] = move;
        write_move(text, random, plan->lead, move);
    }
    bytes_printf(text, "{wait: me, for: 0}]%s}\n",
                 PICK(random, "", ", on_cancel: [{play: {me: short}}]"));
}

static void draw_mix(struct mix *mix, uint64_t seed, bool tame) {
    struct random random = random_stream(seed, NULL, "deadlock");
    struct bytes *text = &mix->text;
    bytes_printf(text, "tick_rate: 2\nobjects: {t0: {}, t1: {}}\n"
                       "clips: {short: {length: 0.5}, long: {length: 1.3},\n"
                       "  loose: {length: 1, interruptible: true}}\n"
                       "actors: {a0: {}, a1: {}, a2: {}, a3: {}, a4: {}, a5: {}}\ninteractions:\n");
    for (int count = 2 + below(&random, MOST_PLANS - 1); mix->count < count;)
        draw_plan(mix, &random, tame);
    bytes_printf(text, "script:\n");
    for (int i = 0; i < mix->count; i++)
        bytes_printf(text, "  - {at: %s, do: p%d, with: {me: a%d}}\n",
                     PICK(&random, "0", "0", "0.5", "1", "3"), i, mix->plans[i].lead);
}

/* ---- The model. A resource is an actor, or ACTORS + a thing. */

static bool needs(const struct plan *plan, int resource) {
    const struct move *move = &plan->moves[plan->done];
    if (resource == plan->lead)
        return true;
    return !plan->has_outcome && plan->done < plan->count && move->kind != RELEASE &&
           resource == move->what + (move->kind == CLAIM ? ACTORS : 0);
}

static bool has_thing(const struct plan *plan, int thing) {
    bool held = false;
    for (int i = 0; i < plan->done; i++)
        if (plan->moves[i].kind != PLAY && plan->moves[i].what == thing)
            held = plan->moves[i].kind == CLAIM;
    return held;
}

static bool has(const struct plan *plan, int resource) {
    if (!plan->id || plan->ended || resource >= ACTORS)
        return plan->id && !plan->ended && has_thing(plan, resource - ACTORS);
    bool taken = !plan->late[resource];
    bool wanted = false;
    for (int i = 0; i < plan->count && !plan->has_outcome; i++) {
        bool uses = plan->moves[i].kind == PLAY && plan->moves[i].what == resource;
        taken |= uses && i <= plan->done;
        wanted |= uses && i >= plan->done;
    }
    return resource == plan->lead || (taken && wanted);
}

/* Two that merely want the same resource are no cycle, so each link must be about another. */
static bool leads_back(const struct mix *mix, const struct plan *start, int first,
                       const struct plan *waiter, int resource,
                       bool seen[MOST_PLANS][ACTORS + THINGS]) {
    for (int i = 0; i < mix->count; i++) {
        const struct plan *holder = &mix->plans[i];
        if (holder == waiter || !has(holder, resource) || seen[i][resource])
            continue;
        if (holder == start && resource != first)
            return true;
        seen[i][resource] = true;
        for (int next = 0; next < ACTORS + THINGS; next++)
            if (next != resource && needs(holder, next) &&
                leads_back(mix, start, first, holder, next, seen))
                return true;
    }
    return false;
}

static bool is_in_a_cycle(const struct mix *mix, const struct plan *plan) {
    for (int resource = 0; resource < ACTORS + THINGS; resource++) {
        bool seen[MOST_PLANS][ACTORS + THINGS] = {0};
        if (needs(plan, resource) && leads_back(mix, plan, resource, plan, resource, seen))
            return true;
    }
    return false;
}

static struct plan *plan_with(struct mix *mix, int64_t id) {
    for (int i = 0; i < mix->count; i++)
        if (mix->plans[i].id == id)
            return &mix->plans[i];
    ck_abort_msg("no interaction has the id %d", (int)id);
    return NULL;
}

/* A request may be logged after others have begun to wait for it. Its input is not. */
static void note_request(struct mix *mix, const char *command) {
    int64_t requests = 0;
    for (int i = 0; i < mix->count; i++)
        requests += mix->plans[i].id != 0;
    const char *name = strstr(command, "\"do\":\"p");
    if (name)
        mix->plans[strtol(name + strlen("\"do\":\"p"), NULL, 10)].id = requests + 1;
}

/* Returns whether the record tells of a deadlock. */
static bool follow_record(struct mix *mix, const struct taken *record) {
    const union record_value *is = &record->is;
    if (record->kind == RECORD_INPUT)
        note_request(mix, is->input.command);
    if (record->kind == RECORD_OP && (is->op.kind == OP_ARB || is->op.kind == OP_UI)) {
        struct plan *plan = plan_with(mix, is->op.interaction);
        plan->done += !plan->has_outcome;
    }
    if (record->kind != RECORD_INTERACTION)
        return false;
    struct plan *plan = plan_with(mix, is->interaction_update.id);
    bool deadlock =
        is->interaction_update.reason && strstr(is->interaction_update.reason, "deadlock");
    REQUIRE(!deadlock || is_in_a_cycle(mix, plan), "interaction %d is in no cycle:\n%s",
            (int)plan->id, bytes_text(&mix->text));
    plan->has_outcome |= is->interaction_update.outcome > OUTCOME_DONE;
    plan->ended |= is->interaction_update.end_us.set;
    return deadlock;
}

/* Returns how many interactions were failed as deadlocks. */
static int check_mix(uint64_t seed, bool tame) {
    struct mix mix = {0};
    int deadlocks = 0;
    draw_mix(&mix, seed, tame);
    const char *text = bytes_text(&mix.text);
    struct take *take = take_run(text);
    for (size_t i = 0; i < take->records.count; i++)
        deadlocks += follow_record(&mix, take->records.items[i]);
    for (const struct plan *plan = mix.plans; plan < mix.plans + mix.count; plan++)
        REQUIRE(plan->ended && (plan->has_outcome || plan->done == plan->count),
                "interaction %d does not finish:\n%s", (int)plan->id, text);
    REQUIRE(!tame || !deadlocks, "a guest was turned away:\n%s", text);
    if (seed % 4 == 0) {
        struct take *restored =
            take_try(text, (struct session_def){.mode = SESSION_SINGLE, .restore_every = 1});
        REQUIRE(!restored->error.status && restored->result.hash == take->result.hash,
                "restoring changes the session: %s\n%s", restored->error.message, text);
        take_destroy(restored);
    }
    take_destroy(take);
    bytes_release(&mix.text);
    return deadlocks;
}

static uint64_t first_seed(int batch) {
    const char *text = getenv("TROUPE_TEST_SEED");
    return (text ? (uint64_t)strtoull(text, NULL, 10) : 0) + (uint64_t)batch * SEEDS_A_BATCH;
}

TEST_EACH(everything_ends_and_only_a_true_cycle_is_failed, BATCHES) {
    int deadlocks = 0;
    for (uint64_t i = 0; i < SEEDS_A_BATCH; i++)
        deadlocks += check_mix(first_seed(index) + i, false);
    ck_assert_int_gt(deadlocks, 0);
}

TEST_EACH(guests_who_queue_in_any_order_are_all_served, 2) {
    for (uint64_t i = 0; i < SEEDS_A_BATCH; i++)
        check_mix(first_seed(index) + i, true);
}
