/* A loop that spawns: rules worked by hand, and random loops against the same steps written out,
 * where each copy has a role of its own. */
#include "base/random.h"
#include "base/sort.h"
#include "base/text.h"
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"

#include <string.h>

static const char setting[] =
    "tick_rate: 10\n"
    "clips: {toss: {length: 1, events: {go: 0.5}}, spin: {length: 3, interruptible: true}}\n"
    "actors: {ann: {vars: {n: 0}}, dog: {speed: 1}}\n"
    "objects: {ball: {count: 0, vars: {hits: 0}, parts: [skin, core]}, board: {vars: {n: 0}}}\n";

#define THROW                                                                                      \
    "{wait: ann, for: 0.5}, {spawn: b, like: ball, to: ann}, {move: b, to: [5, 0], for: 10}"
#define JUGGLE(steps, more)                                                                        \
    "interactions: {juggle: {steps: [" steps "]}" more "}\nscript: [{do: juggle}"
#define OPS(kind) "SELECT actor, sim_ms FROM ops WHERE kind = '" kind "'"
#define ENDING "SELECT outcome, end_ms FROM interactions WHERE name = 'juggle'"

static const struct rule rules[] = {
    {"a spawn does not wait for the last copy, and the interaction ends with the last flight",
     JUGGLE("{repeat: 3, steps: [" THROW ", {remove: b}]}", "") "]",
     {OPS("move"), "b 500; b_2 1000; b_3 1500", OPS("remove"), "b 10500; b_2 11000; b_3 11500",
      ENDING, "done 11500"}},
    {"with no loop too, a part of the copy waits for its spawn when the name is taken",
     JUGGLE("{wait: ann, for: 1}, {spawn: b, like: ball}, {play: {b.skin: toss}}",
            "") ", {at: 5, do: juggle}]",
     {OPS("arb"), "b 1000; b_2 6000", ENDING, "done 2000; done 7000"}},
    {"the laps of an until loop overlap, until the first ball has landed",
     JUGGLE(
         "{until: {var: board.n, above: 0}, steps: [{wait: ann, for: 3}, {spawn: b, like: ball},\n"
         "  {move: b, to: [5, 0], for: 5, events: {land: [{set: board, add: {n: 1}}]}}]}",
         "") "]",
     {OPS("move"), "b 3000; b_2 6000; b_3 9000", ENDING, "done 14000"}},
    {"an until loop in which only the copy takes time goes round as each lands",
     JUGGLE(
         "{until: {var: board.n, above: 1}, steps: [{wait: ann, for: 0}, {spawn: b, like: ball},\n"
         "  {move: b, to: [5, 0], for: 5, events: {land: [{set: board, add: {n: 1}}]}}]}",
         "") "]",
     {OPS("move"), "b 0; b_2 5000"}},
    {"a spawn straight after the last copy's flight follows it, as it would any step",
     JUGGLE("{repeat: 2, steps: [{spawn: b, like: ball}, {move: b, to: [5, 0], for: 5}]}", "") "]",
     {OPS("spawn"), "b 0; b_2 5000"}},
    {"after makes it wait for the last copy",
     JUGGLE("{repeat: 2, steps: [{wait: ann, for: 1}, {spawn: b, like: ball, after: b},\n"
            "  {move: b, to: [5, 0], for: 5}]}",
            "") "]",
     {OPS("spawn"), "b 1000; b_2 6000"}},
    {"a target means the copy of its own lap, whether its step is late or could be early",
     JUGGLE("{wait: dog, for: 2.5}, {repeat: 6, steps: [{wait: ann, for: 1},\n"
            "  {spawn: b, like: ball}, {play: {dog: spin}, for: 0.1, ik: {dog: b}}]}",
            "") "]",
     {"SELECT detail ->> '$.controllers[0].ik', sim_ms FROM ops WHERE kind = 'arb'",
      "b 2500; b_2 2600; b_3 3000; b_4 4000; b_5 5000; b_6 6000"}},
    {"a cancel stops every copy's steps, and on_cancel means the last copy",
     "interactions: {juggle: {on_cancel: {remove: b}, steps: [{repeat: 9, steps: [\n"
     "  {wait: ann, for: 0.5}, {spawn: b, like: ball}, {play: {b: spin}}, {ui: never}]}]}}\n"
     "script: [{do: juggle}, {at: 1.7, cancel: ann}]",
     {OPS("stop"), "b_3 1700; b 1700; b_2 1700", OPS("remove"), "b_3 1700", OPS("ui"), "", ENDING,
      "cancelled 1700"}},
    {"pre-empting an earlier copy ends the loop, and the flights finish",
     JUGGLE("{repeat: 9, steps: [" THROW ", {remove: b}]}",
            ", grab: {priority: 1, steps: [{wait: b, for: 1}]}") ", {at: 1.2, do: grab}]",
     {OPS("move"), "b 500; b_2 1000", OPS("remove"), "", ENDING, "preempted 11000"}},
    {"a copy that is removed in flight keeps its name until its steps are over",
     JUGGLE("{repeat: 3, steps: [{wait: ann, for: 3}, {spawn: b, like: ball},\n"
            "  {move: b, to: [5, 0], for: 4, events: {apex: [{remove: b}]}}]}",
            "") "]",
     {OPS("move"), "b 3000; b_2 6000; b 9000"}},
    {"a copy that a late handler spawns is shown before it flies",
     JUGGLE("{repeat: 2, steps: [{play: {ann: toss}, events: {go: [{spawn: b, like: ball}]}},\n"
            "  {move: b, to: [5, 0], for: 9}]}",
            "") "]\ncatch_up: false\nstalls: [{at: 0, for: 0.2}]",
     {"SELECT at_ms, cue, actor FROM cues WHERE cue IN ('spawn', 'move')",
      "700 spawn b; 700 move b; 1700 spawn b_2; 1700 move b_2"}},
    /* The outer loop leaves the inner one room for few positions, so that goes back often. */
    {"an until loop that runs out of positions waits for its copies, and goes on",
     JUGGLE("{repeat: 5000000000000, steps: [{until: {var: ann.n, above: 99}, steps: [" THROW
            ", {remove: b}]}]}",
            "") "]\nduration: 60",
     {"SELECT count(*) > 10 AND count(*) < 100 FROM ops WHERE kind = 'move'", "1",
      "SELECT count(*) FROM ops r WHERE kind = 'remove' AND NOT EXISTS (SELECT 1 FROM ops m WHERE "
      "m.kind = 'move' AND m.actor = r.actor AND m.sim_ms = r.sim_ms - 10000)",
      "0"}},
};

TEST_EACH(a_loop_that_spawns_follows_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
    take_check_restores(setting, &rules[index]);
}

/* B and C stand for the roles of two copies, and P and Q for their names. */
static const char *const spawns[] = {
    "{spawn: P, like: ball, to: ann, as: B}",
    "{spawn: P, like: ball, as: B}, {spawn: Q, like: ball, as: C}, {move: C, to: [1, 2], for: "
    "2.3}, "
    "{play: {B: toss, C: spin}}",
    "{play: {ann: toss}, events: {go: [{spawn: P, like: ball, to: ann, as: B}]}}",
};

static const char *const later_steps[] = {
    "{move: B, to: [5, 0], for: 3.1}",
    "{move: B, to: [0, 5], for: 1.7, events: {land: [{set: B, add: {hits: 1}}]}}",
    "{play: {B.skin: spin}}",
    "{play: {B.core: toss}}",
    "{play: {B: toss, dog: toss}}",
    "{route: dog, to: B, speed: 9, after: B}",
    "{set: board, add: {n: 1}}",
    "{vfx: dust, from: B}",
    "{if: {var: B.hits, is: 1}, after: B, steps: {wait: B, for: 1}, else: {wait: dog, for: 2}}",
    "{repeat: 2, steps: [{wait: B, for: 0.7}, {vfx: spark, from: B}]}",
    "{until: {var: B.hits, above: 1}, steps: [{wait: B, for: 0.3}, {set: B, add: {hits: 1}}]}",
    "{wait: ann, for: 0.2}",
    "{wait: dog, for: 1.1}",
};

/* Written out, a lap asks for the name that the loop's copy is given: p, p_2, p_3 and so on. */
static void put_lap(struct bytes *out, const char *lap, int number) {
    for (const char *at = lap; *at; at++) {
        if (*at == 'B' || *at == 'C')
            bytes_printf(out, "%s%d", *at == 'B' ? "one" : "other", number);
        else if (*at == 'P' || *at == 'Q')
            bytes_printf(out, "%c%s", *at == 'P' ? 'p' : 'q',
                         number ? scratch_printf("_%d", number + 1) : "");
        else
            bytes_append(out, at, 1);
    }
}

static const char *random_lap(struct random *random, size_t kinds_of_spawn) {
    const char *lap = random_below(random, 4) ? "{wait: ann, for: 0.5}, " : "";
    lap = scratch_printf("%s%s", lap, spawns[random_below(random, kinds_of_spawn)]);
    for (int64_t more = random_between(random, 1, 5); more; more--)
        lap =
            scratch_printf("%s, %s", lap, later_steps[random_below(random, COUNT_OF(later_steps))]);
    return lap;
}

static const char *session_of(const char *lap, bool written_out, const char *ending) {
    struct bytes text = {0};
    bytes_printf(&text, "%sinteractions: {juggle: {steps: [%s", setting,
                 written_out ? "" : "{repeat: 2, steps: [{repeat: 3, steps: [");
    for (int i = 0; i < (written_out ? 2 * 3 : 1); i++) {
        put_lap(&text, lap, i);
        bytes_append_text(&text, written_out ? ", " : "]}]}");
    }
    bytes_printf(&text, "]}}\nscript: [{do: juggle}%s", ending);
    const char *session = scratch_printf("%s", bytes_text(&text));
    bytes_release(&text);
    return session;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* What was done to whom, when it was decided and when it was shown, in no order of emission. A
 * cue that is sent twice at one instant shows the same. */
static const char *story_of(const struct take *take) {
    const char **lines =
        pool_try_alloc((struct pool *)&take->pool, take->records.count * sizeof *lines);
    size_t count = 0;
    for (size_t i = 0; i < take->records.count; i++) {
        const union record_value *is = &take->records.items[i]->is;
        uint64_t kind = take->records.items[i]->kind;
        if (kind == RECORD_OP)
            lines[count++] = scratch_printf(
                "%09d %s %s %d", (int)is->op.stamp_us, op_kind_name(is->op.kind), is->op.actor,
                is->op.points.count ? is->op.points.items[is->op.points.count - 1].x : 0);
        else if (kind == RECORD_CUE)
            lines[count++] = scratch_printf("%09d cue %s %s", (int)is->cue.at_us,
                                            type_cue_kind.names[is->cue.kind], is->cue.actor);
        else if (kind == RECORD_INTERACTION && is->interaction_update.end_us.set)
            lines[count++] = scratch_printf("%09d end", (int)is->interaction_update.end_us.value);
    }
    sort_items((void *)lines, count, sizeof *lines, by_text);
    struct bytes text = {0};
    for (size_t i = 0; i < count; i++)
        if (!i || !text_equal(lines[i], lines[i - 1]))
            bytes_printf(&text, "%s\n", lines[i]);
    const char *story = scratch_printf("%s", bytes_text(&text));
    bytes_release(&text);
    return story;
}

TEST_EACH(a_loop_does_what_its_steps_written_out_do, 3) {
    static const char *const endings[] = {"]", ", {at: 2.6, cancel: ann}]",
                                          "]\nstalls: [{at: 1, for: 1.5}]\ncatch_up: false"};
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct random random = random_stream(seed, endings[index], "laps");
        /* Only in a loop do a copy's steps wait on screen for a late handler to spawn it. */
        const char *lap = random_lap(&random, COUNT_OF(spawns) - (index == 2));
        const char *loop = session_of(lap, false, endings[index]);
        struct take *looped = take_run(loop);
        struct take *written = take_run(session_of(lap, true, endings[index]));
        struct take *restored =
            take_try(loop, (struct session_def){.mode = SESSION_SINGLE, .restore_every = 3});
        const char *story = story_of(looped);
        const char *expected = story_of(written);
        size_t same = 0;
        while (story[same] && story[same] == expected[same])
            same++;
        same -= same < 40 ? same : 40;
        REQUIRE(text_equal(story, expected), "%s\ngives\n%.200s\nnot\n%.200s", lap, story + same,
                expected + same);
        REQUIRE(!restored->error.status && restored->result.hash == looped->result.hash,
                "%s\nchanges when it is restored", lap);
        take_destroy(looped);
        take_destroy(written);
        take_destroy(restored);
    }
}
