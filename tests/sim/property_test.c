/* What must hold of every session, checked on random scenarios. TROUPE_TEST_SEED=N moves on to
 * other seeds. */
#include "runtime/replay/replay.h"
#include "sim/mirror.h"
#include "sim/random_scenario.h"
#include "support/take.h"
#include "support/test.h"

#include "base/fixed.h"
#include "base/text.h"

#include <stdlib.h>

enum { BATCHES = 8, CROWDED_BATCHES = 4, SEEDS_A_BATCH = 20 };

struct showing {
    struct maybe_int start_us;
    const struct cue *last; /* of those that started it or changed its rate */
    int fates;              /* ends and skips */
};

/* What became of an operation. */
struct fate {
    const struct op *op;
    int handlings;
    size_t order; /* of its start, from 1; 0 if it was withdrawn */
    int64_t start_us;
    bool ended;
    struct showing *clips;
};

struct audit {
    struct take *take;
    struct fate *fates; /* by id */
    size_t count;
    int64_t now_us;
    bool resynced, drifted;
};

#define HOLD(condition, op) REQUIRE(condition, "%s: operation %d", __func__, (int)(op)->id)

static bool is_branch_point(const struct controller *clip, int64_t played_us) {
    for (size_t i = 0; i < clip->branches_us.count; i++)
        if (fixed_abs(clip->branches_us.items[i] - played_us) <= 2)
            return true;
    return false;
}

static void clip_is_cut_only_as_it_allows(const struct fate *fate, const struct cue *end) {
    const struct controller *clip = &fate->op->controllers.items[end->controller];
    const struct cue *last = fate->clips[end->controller].last;
    HOLD(last, fate->op);
    int64_t played_us = last->offset_us + (end->at_us - last->at_us) * last->rate / FIXED_ONE;
    if (played_us >= clip->length_us - clip->blend_out_us || clip->skippable || clip->loop)
        return;
    HOLD(clip->branches_us.count ? is_branch_point(clip, played_us) : clip->interruptible,
         fate->op);
}

static void cue_is_in_order(struct audit *audit, const struct cue *cue) {
    struct fate *fate = &audit->fates[cue->op];
    HOLD(cue->at_us >= audit->now_us, fate->op);
    audit->now_us = cue->at_us;
    if (cue->kind != CUE_CLIP && cue->kind != CUE_CLIP_END)
        return;
    struct showing *showing = &fate->clips[cue->controller];
    const struct controller *clip = &fate->op->controllers.items[cue->controller];
    HOLD(!showing->fates, fate->op);
    if (cue->kind == CUE_CLIP_END) {
        showing->fates++;
        clip_is_cut_only_as_it_allows(fate, cue);
        return;
    }
    HOLD(cue->offset_us >= 0, fate->op);
    HOLD(cue->rate <= fixed_max(clip->max_rate, FIXED_ONE), fate->op);
    HOLD(cue->at_us - cue->offset_us >= fate->op->stamp_us + clip->start_us, fate->op);
    if (!showing->last)
        showing->start_us = SOME_INT(cue->at_us);
    showing->last = cue;
}

static void note_timing(struct fate *fate, const struct timing *timing, size_t order) {
    fate->handlings += timing->start_us.set + timing->withdrawn;
    fate->ended |= timing->end_us.set || timing->withdrawn;
    if (timing->start_us.set) {
        fate->order = order;
        fate->start_us = timing->start_us.value;
    }
}

static void gather(struct audit *audit) {
    struct take *take = audit->take;
    audit->count = (size_t)take->result.ops + 1;
    audit->fates = pool_try_alloc(&take->pool, audit->count * sizeof *audit->fates);
    for (size_t i = 0; i < take->records.count; i++) {
        const union record_value *is = &take->records.items[i]->is;
        uint64_t kind = take->records.items[i]->kind;
        if (kind == RECORD_OP) {
            size_t size = is->op.controllers.count * sizeof(struct showing);
            audit->fates[is->op.id] =
                (struct fate){.op = &is->op, .clips = pool_try_alloc(&take->pool, size)};
        } else if (kind == RECORD_TIMING) {
            note_timing(&audit->fates[is->timing.op], &is->timing, i + 1);
        } else if (kind == RECORD_CUE) {
            cue_is_in_order(audit, &is->cue);
        } else if (kind == RECORD_SKIP) {
            audit->fates[is->skip.op].clips[is->skip.controller].fates++;
        }
        audit->resynced |= kind == RECORD_INPUT && is->input.origin == ORIGIN_RENDERER;
        audit->drifted |= kind == RECORD_EPISODE;
    }
}

static bool overlap(struct channels a, struct channels b) {
    for (const struct channel *x = a.items; x < a.items + a.count; x++)
        for (const struct channel *y = b.items; y < b.items + b.count; y++)
            if ((x->mask & y->mask) && x->op == y->op && x->slot == y->slot &&
                text_equal(x->entity, y->entity))
                return true;
    return false;
}

static void channels_keep_their_order(const struct audit *audit, const struct fate *fate) {
    for (const struct fate *earlier = audit->fates + 1; earlier < fate; earlier++)
        if (earlier->order > fate->order && earlier->op->channels.count && fate->op->channels.count)
            HOLD(!overlap(earlier->op->channels, fate->op->channels), fate->op);
}

static void clips_end_once_and_sync(const struct fate *fate) {
    const struct controller *clips = fate->op->controllers.items;
    for (size_t i = 0; i < fate->op->controllers.count; i++) {
        HOLD(fate->clips[i].fates == 1, fate->op);
        for (size_t k = 0; clips[i].sync && k < i; k++)
            if (clips[k].sync == clips[i].sync && fate->clips[i].last && fate->clips[k].last)
                HOLD(fate->clips[i].start_us.value == fate->clips[k].start_us.value, fate->op);
    }
}

/* The clip, or the flight, whose event a handler's operation belongs to. */
static int64_t source_of(const struct audit *audit, const struct op *op) {
    const struct op *source = audit->fates[op->cause].op;
    size_t i = 0;
    while (source->events.items[i].slot != op->channels.items[0].slot)
        i++;
    return source->events.items[i].controller;
}

static void events_fire_in_order(const struct audit *audit, const struct fate *fate) {
    const struct op *op = fate->op;
    for (const struct fate *earlier = fate - 1; op->early && earlier->op->early; earlier--)
        if (earlier->op->cause == op->cause &&
            source_of(audit, earlier->op) == source_of(audit, op))
            HOLD(earlier->order < fate->order, op);
}

static void operation_is_sound(const struct audit *audit, const struct fate *fate, bool calm) {
    const struct op *op = fate->op;
    HOLD(fate->handlings == 1 && fate->ended, op);
    if (!fate->order)
        return;
    REQUIRE(fate->start_us >= op->stamp_us, "before its stamp: operation %d", (int)op->id);
    REQUIRE(!calm || fate->start_us == op->stamp_us, "late for nothing: operation %d", (int)op->id);
    REQUIRE(audit->fates[op->cause].order < fate->order, "before its cause: operation %d",
            (int)op->id);
    channels_keep_their_order(audit, fate);
    clips_end_once_and_sync(fate);
    events_fire_in_order(audit, fate);
}

/* Returns whether there was a resync. */
static bool audit_take(struct take *take, bool calm) {
    struct audit audit = {.take = take};
    REQUIRE(!take->error.status, "%s", take->error.message);
    gather(&audit);
    for (size_t id = 1; id < audit.count; id++)
        operation_is_sound(&audit, &audit.fates[id], calm);
    REQUIRE(!calm || !audit.drifted, "drift for nothing");
    if (!audit.resynced)
        mirror_check(take);
    return audit.resynced;
}

static void require_replay(const struct take *take) {
    struct replay_def def = {.reader = take_open_log(take)};
    struct replay_result result;
    struct error error;
    REQUIRE_OK(replay_run(&def, &result, &error), error);
    REQUIRE(!result.divergence && result.drift_compared && result.hash == take->result.hash,
            "it does not replay");
    log_reader_destroy(def.reader);
}

static void require_same(const struct take *take, const char *text, struct session_def def,
                         const char *despite) {
    struct take *again = take_try(text, def);
    REQUIRE(!again->error.status, "with %s: %s", despite, again->error.message);
    REQUIRE(again->result.hash == take->result.hash, "the hash changes with %s", despite);
    if (def.mode == SESSION_THREADED)
        REQUIRE(span_equal(bytes_span(&again->plain), bytes_span(&take->plain)),
                "the log changes with %s", despite);
    take_destroy(again);
}

static void check_scenario(const char *text) {
    const struct session_def single = {.mode = SESSION_SINGLE};
    struct take *take = take_try(text, single);
    if (!take->content && strstr(take->error.message, "cycle")) {
        take_destroy(take);
        return;
    }
    bool resynced = audit_take(take, false);
    require_replay(take);
    require_same(take, text, (struct session_def){0}, "three threads");
    require_same(
        take, text,
        (struct session_def){.mode = SESSION_SINGLE, .restore_every = 1, .drop_caches_every = 3},
        "snapshots");

    struct bytes other = {0};
    const char *stalls = strstr(text, "stalls:");
    bytes_append(&other, text, (size_t)(stalls - text));
    size_t script_end = other.size;
    bytes_printf(&other, "  - {at: 1, dump: look}\n  - {at: 2.5, dump: again}\n%s", stalls);
    require_same(take, bytes_text(&other), single, "dumps");

    other.size = script_end;
    bytes_append_text(&other, "frame_rate: 17\n");
    struct take *smooth = take_try(bytes_text(&other), single);
    resynced |= audit_take(smooth, !strstr(text, "branch_at") && !strstr(text, "also_blocks") &&
                                       !strstr(text, "avoidance"));
    REQUIRE(resynced || smooth->result.hash == take->result.hash, "stalls change the hash");
    take_destroy(smooth);
    take_destroy(take);
    bytes_release(&other);
}

static uint64_t first_seed(size_t batch) {
    const char *first = getenv("TROUPE_TEST_SEED");
    return (first ? strtoull(first, NULL, 10) : 0) + (uint64_t)batch * SEEDS_A_BATCH;
}

TEST_EACH(random_scenarios_keep_every_promise, BATCHES) {
    uint64_t seed = first_seed((size_t)index);
    for (int i = 0; i < SEEDS_A_BATCH; i++) {
        struct bytes text = {0};
        random_scenario(seed++, &text);
        check_scenario(bytes_text(&text));
        bytes_release(&text);
    }
}

TEST_EACH(crowded_scenarios_keep_every_promise, CROWDED_BATCHES) {
    uint64_t seed = first_seed((size_t)index);
    for (int i = 0; i < SEEDS_A_BATCH; i++) {
        struct bytes text = {0};
        random_crowded_scenario(seed++, false, &text);
        check_scenario(bytes_text(&text));
        bytes_release(&text);
    }
}

/* Who has each chair, going by the effects alone; and how many interactions have not ended. */
struct seating {
    int64_t holders[2];
    int64_t asked, ended, seated, refused;
};

static void note_seat(struct seating *seating, const struct op *op, uint64_t seed) {
    bool takes = text_equal(op->vfx, "take");
    if (!takes && !text_equal(op->vfx, "give"))
        return;
    int64_t *holder = &seating->holders[text_equal(op->actor, "chair_2")];
    REQUIRE(!takes || !*holder || *holder == op->interaction, "seed %d: two have %s", (int)seed,
            op->actor);
    if (takes || *holder == op->interaction)
        *holder = takes ? op->interaction : 0;
    seating->seated += takes;
}

static void note_news(struct seating *seating, const struct interaction_update *news) {
    seating->asked += news->name != NULL;
    seating->ended += news->end_us.set;
    seating->refused += news->outcome == OUTCOME_BUSY;
    for (size_t i = 0; news->end_us.set && i < COUNT_OF(seating->holders); i++)
        if (seating->holders[i] == news->id)
            seating->holders[i] = 0;
}

TEST_EACH(every_interaction_ends_and_no_chair_is_shared, BATCHES) {
    struct seating seating = {0};
    uint64_t seed = first_seed((size_t)index);
    for (int i = 0; i < SEEDS_A_BATCH; i++, seed++) {
        struct bytes text = {0};
        random_crowded_scenario(seed, true, &text);
        bytes_append_text(&text, "frame_rate: 1\n");
        struct take *take =
            take_try(bytes_text(&text), (struct session_def){.mode = SESSION_SINGLE});
        REQUIRE(!take->error.status || strstr(take->error.message, "cycle"), "seed %d: %s",
                (int)seed, take->error.message);
        for (size_t k = 0; k < take->records.count; k++) {
            const struct taken *record = take->records.items[k];
            if (record->kind == RECORD_OP)
                note_seat(&seating, &record->is.op, seed);
            else if (record->kind == RECORD_INTERACTION)
                note_news(&seating, &record->is.interaction_update);
        }
        REQUIRE(seating.asked == seating.ended, "seed %d: an interaction is stuck", (int)seed);
        take_destroy(take);
        bytes_release(&text);
    }
    ck_assert(seating.seated > 0 && seating.refused > 0);
}
