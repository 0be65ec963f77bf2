/* Outcome cues, against the simulation's own records and the renderer's timings. */
#include "render/reel.h"
#include "sim/random_scenario.h"
#include "support/take.h"
#include "support/test.h"

#include <inttypes.h>

static const union record_value *record_of(const struct take *take, size_t index,
                                           enum record_kind kind) {
    return take->records.items[index]->kind == kind ? &take->records.items[index]->is : NULL;
}

struct expected {
    const char *name, *actor, *outcome;
    int64_t decided_us, failed_step;
    int64_t cues, passed_over; /* that have yet to be met */
};

static struct expected *expected_of(struct take *take, struct map *all, int64_t id) {
    struct expected *expected = map_get(all, (uint64_t)id);
    if (!expected)
        map_put(&take->pool, all, (uint64_t)id, expected = POOL_NEW(&take->pool, struct expected));
    return expected;
}

static void note_update(struct expected *expected, const struct interaction_update *update) {
    if (update->name) {
        expected->name = update->name;
        expected->actor = update->actor;
    }
    if (!update->outcome)
        return;
    expected->outcome = type_outcome.names[update->outcome];
    expected->decided_us = update->end_us.set ? update->end_us.value : update->cancelled_us;
    expected->failed_step = update->failed_step;
    expected->cues++;
}

static void meet(struct expected *expected, const struct outcome_cue *cue) {
    if (cue->passed_over) {
        REQUIRE(expected->passed_over-- > 0 && cue->reason, "%" PRId64, cue->interaction);
        return;
    }
    bool is_skipped = text_equal(cue->outcome, "skipped");
    REQUIRE(expected->cues-- == 1, "interaction %" PRId64 " has a cue too many", cue->interaction);
    REQUIRE(text_equal(expected->outcome, is_skipped ? "done" : cue->outcome) &&
                text_equal(expected->name, cue->name) && text_equal(expected->actor, cue->actor) &&
                expected->failed_step == cue->failed_step && cue->at_us >= expected->decided_us &&
                cue->asked_by && !cue->reason == text_equal(cue->outcome, "done"),
            "the cue of interaction %" PRId64 " is wrong", cue->interaction);
}

/* Requires that none of a done interaction's operations starts after its cue. */
static void require_shown_first(struct take *take, struct map *all) {
    struct map ops = {0};
    struct map cues = {0};
    for (size_t i = 0; i < take->records.count; i++) {
        const union record_value *is = &take->records.items[i]->is;
        if (record_of(take, i, RECORD_OP))
            map_put(&take->pool, &ops, (uint64_t)is->op.id, &is->op);
        if (record_of(take, i, RECORD_OUTCOME) && text_equal(is->outcome_cue.outcome, "done"))
            map_put(&take->pool, &cues, (uint64_t)is->outcome_cue.interaction, is);
        const struct op *op =
            record_of(take, i, RECORD_TIMING) ? map_get(&ops, (uint64_t)is->timing.op) : NULL;
        if (!op || !map_get(&cues, (uint64_t)op->interaction) ||
            op->stamp_us >= expected_of(take, all, op->interaction)->decided_us)
            continue;
        REQUIRE(!is->timing.start_us.set, "operation %" PRId64 " starts after `done`", op->id);
    }
}

static void check_session(const char *scenario) {
    struct take *take =
        take_try(scenario + strlen("troupe: 1\n"), (struct session_def){.mode = SESSION_SINGLE});
    struct map all = {0};
    int64_t last = 0;
    for (size_t i = 0; i < take->records.count; i++) {
        const union record_value *is = &take->records.items[i]->is;
        if (record_of(take, i, RECORD_INTERACTION)) {
            note_update(expected_of(take, &all, is->interaction_update.id),
                        &is->interaction_update);
            last = fixed_max(last, is->interaction_update.id);
        } else if (record_of(take, i, RECORD_FAILED_STEP)) {
            expected_of(take, &all, is->failed_step.interaction)->passed_over +=
                is->failed_step.passed_over;
        } else if (record_of(take, i, RECORD_OUTCOME) && is->outcome_cue.interaction) {
            meet(expected_of(take, &all, is->outcome_cue.interaction), &is->outcome_cue);
        }
    }
    REQUIRE(last || take->error.status, "nothing happened");
    for (int64_t id = 1; id <= last && !take->error.status; id++) {
        const struct expected *expected = expected_of(take, &all, id);
        REQUIRE(!expected->cues && !expected->passed_over, "interaction %" PRId64 " lacks a cue",
                id);
    }
    require_shown_first(take, &all);
    take_destroy(take);
}

TEST_EACH(each_outcome_has_one_cue_through_stalls, 12) {
    check_session(reel_random_scenario((uint64_t)index, NULL));
}

TEST_EACH(each_outcome_has_one_cue_whatever_the_steps, 20) {
    struct bytes text = {0};
    if (index % 2)
        random_scenario((uint64_t)index, &text);
    else
        random_crowded_scenario((uint64_t)index, true, &text);
    check_session(bytes_text(&text));
    bytes_release(&text);
}

static const char setting[] = "level: {text: \"......#.\\n......#.\"}\n"
                              "catch_up: false\n"
                              "clips: {nod: {length: 1, events: {dip: 0.5}}}\n"
                              "sounds: {bang: {noise: 9}}\n"
                              "objects: {cup: {}}\n"
                              "actors:\n"
                              "  ann: {at: [0.5, 0.5], speed: 1, vars: {n: 0}}\n"
                              "  bob: {at: [0.5, 1.5], reacts: {bang: duck}}\n"
                              "interactions:\n"
                              "  duck: {roles: [a], steps: [{play: {a: nod}}]}\n"
                              "  rush: {roles: [a], priority: 1, steps: [{wait: a, for: 1}]}\n"
                              "  leave: {roles: [a], steps: [{wait: a, for: 1}, "
                              "{route: a, to: [7.5, 0.5]}]}\n"
                              "  order: {roles: [a], steps: [{do: leave, with: {a: a}}]}\n"
                              "  hold: {roles: [a], steps: [{wait: a, for: 5}],\n"
                              "    on_cancel: [{route: a, to: [7.5, 0.5]}, {wait: a, for: 1}]}\n";

/* Each cue is "SECONDS ACTOR NAME OUTCOME[ at STEP][, passed over][: REASON] <ASKER COMMAND". */
static const struct {
    const char *scenario, *cues;
} cases[] = {
    {"script: [{route: ann, to: [2.5, 0.5]}]", "2 ann route done <script 1; "},
    /* The picture freezes for a second, and she does not catch up. */
    {"stalls: [{at: 1, for: 1, thread: render}]\nduration: 5\n"
     "script: [{route: ann, to: [2.5, 0.5]}, {route: ann, to: [7.5, 0.5]}, {wait: bob, for: 2.5}]",
     "2.5 bob wait done <script 3; 3 ann route done <script 1; "
     "3 ann route unreachable at 1: ann has no way there <script 2; "},
    /* The tick comes a second late, so the clip is shown from 1 s to 2 s. */
    {"stalls: [{at: 0, for: 1}]\nduration: 5\nscript: [{play: {ann: nod}}]",
     "2 ann play done <script 1; "},
    {"tick_rate: 10\nscript: [{dump: x}, {do: order, with: {a: ann}}]",
     "0 ann order done <script 2; 1.1 ann leave unreachable at 2: ann has no way there <step 2; "},
    {"script: [{do: hold, with: {a: ann}}, {at: 1, cancel: ann}]",
     "1 ann hold cancelled: cancelled by a command <script 1; "
     "1 ann hold unreachable at 2, passed over: ann has no way there <script 1; "},
    {"script: [{wait: ann, for: 3}, {at: 1, do: rush, with: {a: ann}}]",
     "1 ann wait preempted: pre-empted by ann (rush) <script 1; 2 ann rush done <script 2; "},
    {"script: [{wait: cup, for: 3}, {at: 1, remove: cup, now: true}]",
     "1 cup wait cancelled: cup was removed <script 1; 1 cup remove done <script 2; "},
    {"script: [{do: duck, with: {a: ann}, if: {var: ann.n, is: 1}},\n"
     "  {wait: ann, for: 1, if: {var: ann.n, is: 1}}, {cancel: bob, if: {var: ann.n, is: 1}},\n"
     "  {wait: ann, until: {var: ann.n, is: 0}}]",
     "0 ann duck skipped: its \"if\" is false <script 1; "
     "0 ann wait skipped: its \"if\" is false <script 2; "
     "0 bob cancel skipped: its \"if\" is false <script 3; 0 ann wait done <script 4; "},
    {"script: [{remove: cup}, {play: {ann: nod}, events: {dip: [{parent: cup, to: ann}]}}]",
     "0 cup remove done <script 1; "
     "0 ann play cancelled at 2, passed over: cup does not exist <script 2; "
     "1 ann play done <script 2; "},
    {"tick_rate: 10\nscript: [{sound: bang, from: ann}]",
     "0 ann sound done <script 1; 1.1 bob duck done <reaction 0; "},
};

static void put_cue(struct bytes *text, const struct outcome_cue *cue) {
    bytes_printf(text, "%g %s %s %s", (double)cue->at_us / 1e6, cue->actor, cue->name,
                 cue->outcome);
    if (cue->failed_step)
        bytes_printf(text, " at %" PRId64, cue->failed_step);
    bytes_printf(text, "%s%s%s <%s %" PRId64 "; ", cue->passed_over ? ", passed over" : "",
                 cue->reason ? ": " : "", cue->reason ? cue->reason : "",
                 type_asker_kind.names[cue->asked_by], cue->command);
}

/* The second of each pair is restored from a snapshot at every tick. */
TEST_EACH(a_cue_says_what_happened_when_it_is_seen, 2 * COUNT_OF(cases)) {
    struct bytes text = {0};
    bytes_printf(&text, "%s%s\n", setting, cases[index / 2].scenario);
    struct take *take =
        take_try(bytes_text(&text),
                 (struct session_def){.mode = SESSION_SINGLE, .restore_every = index % 2});
    REQUIRE(!take->error.status, "%s", take->error.message);
    text.size = 0;
    for (size_t i = 0; i < take->records.count; i++)
        if (record_of(take, i, RECORD_OUTCOME))
            put_cue(&text, &take->records.items[i]->is.outcome_cue);
    ck_assert_str_eq(bytes_text(&text), cases[index / 2].cues);
    bytes_release(&text);
    take_destroy(take);
}
