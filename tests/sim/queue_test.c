/* Claims that wait their turn: each rule with values worked by hand, and random days at a sofa
 * against a model. */
#include "support/program.h"
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"

static const char setting[] =
    "tick_rate: 10\n"
    "objects:\n"
    "  till: {at: [0, 0]}\n"
    "  sofa: {at: [0, 5], parts: {left: {tags: [seat]}, right: {at: [1, 0], tags: [seat]}}}\n"
    "  stool: {count: 0, tags: [seat]}\n"
    "actors:\n"
    "  ann: {at: [1, 0], speed: 1}\n"
    "  bob: {at: [2, 0], speed: 1}\n"
    "  cy: {at: [3, 0], speed: 1}\n"
    "  di: {at: [4, 0], speed: 1}\n"
    "  keep: {at: [0, -1], speed: 1}\n"
    "interactions:\n"
    "  buy: {roles: [a], steps: [{claim: till, queue: true}, {wait: a, for: 2}],\n"
    "    on_cancel: [{ui: sigh}]}\n"
    "  grab: {roles: [a], steps: [{claim: till}, {wait: a, for: 2}]}\n"
    "  nap: {roles: [a], steps: [{claim: sofa, queue: true}, {wait: a, for: 2}]}\n"
    "  sit: {roles: [a], steps: [{claim: sofa.any, queue: true}, {wait: a, for: 2}]}\n"
    "  rest: {roles: [a], steps: [{claim: seat.any, queue: true}, {wait: a, for: 2}]}\n"
    "  perch: {roles: [a], steps: [{claim: stool.any, queue: true}, {wait: a, for: 2}]}\n";

#define DO(at, name, who) "{at: " #at ", do: " #name ", with: {a: " #who "}}"
#define WAITS "SELECT entity, join_ms, leave_ms, outcome FROM queue_waits ORDER BY ticket"
#define GOT "SELECT entity, leave_ms, got FROM queue_waits ORDER BY ticket"
#define ENDS                                                                                       \
    "SELECT actor, outcome, end_ms FROM interactions WHERE actor IN ('ann', 'bob', 'cy', 'di') "   \
    "ORDER BY interaction"
#define THREE_BUY DO(0, buy, ann) ", " DO(0, buy, bob) ", " DO(0, buy, cy)

static const struct rule rules[] = {
    {"waiters are served in turn, and stay where they are",
     "script: [" THREE_BUY "]",
     {WAITS, "bob 0 2000 served; cy 0 4000 served", "SELECT ahead, holder, wants FROM queue_waits",
      "0 1 till; 1 1 till", "SELECT count(*) FROM ops", "0"}},
    {"the order is that of reaching the claim",
     "  come: {roles: [a], steps: [{route: a, to: [0, 0]}, {claim: till, queue: true},\n"
     "    {wait: a, for: 5}]}\n"
     "script: [" DO(0, come, cy) ", " DO(0, come, bob) ", " DO(0, come, ann) "]",
     {WAITS, "bob 2000 6000 served; cy 3000 11000 served"}},
    {"a claim without `queue` cannot snatch the thing as it is freed",
     "  lurk: {roles: [a], steps: [{wait: a, for: 2}, {claim: till}, {wait: a, for: 1}]}\n"
     "script: [" DO(0, lurk, di) ", " DO(0, buy, ann) ", " DO(0, buy, bob) ", " DO(2, grab, cy) "]",
     {ENDS, "di busy 2000; ann done 2000; bob done 4000; cy busy 2000"}},
    {"a loop that releases and claims again goes to the back",
     "  hog: {roles: [a], steps: [{repeat: 2, steps: [{claim: till, queue: true},\n"
     "    {wait: a, for: 1}, {release: till}]}]}\n"
     "script: [" DO(0, hog, ann) ", " DO(0, buy, bob) "]",
     {WAITS, "bob 0 1000 served; ann 1000 3000 served"}},
    {"a waiter that is cancelled leaves, and runs its `on_cancel`",
     "script: [" THREE_BUY ", {at: 1, cancel: bob}]",
     {WAITS, "bob 0 1000 cancelled; cy 0 2000 served", "SELECT sim_ms FROM ops WHERE kind = 'ui'",
      "1000"}},
    {"so does one that is pre-empted, or removed",
     "  flee: {roles: [a], priority: 1, steps: [{wait: a, for: 1}]}\n"
     "script: [" THREE_BUY
     ", " DO(0, buy, di) ", " DO(1, flee, bob) ",\n"
                                               "  {at: 1.5, remove: cy, now: true}]",
     {WAITS, "bob 0 1000 preempted; cy 0 1500 cancelled; di 0 2000 served"}},
    {"a holder that is cancelled hands the thing on",
     "script: [" THREE_BUY ", {at: 1, cancel: ann}]",
     {WAITS, "bob 0 1000 served; cy 0 3000 served"}},
    {"removing the thing cancels its waiters",
     "script: [" THREE_BUY ", {at: 1, remove: till}]",
     {"SELECT actor, outcome, reason FROM interactions WHERE actor IN ('bob', 'cy')",
      "bob cancelled till was removed; cy cancelled till was removed"}},
    {"a thing that does not exist is not waited for",
     "script: [{remove: till}, " DO(1, buy, ann) "]",
     {ENDS, "ann unreachable 1000"}},
    {"`for` gives up as busy, but takes what is freed at its last instant",
     "  try: {roles: [a], steps: [{claim: till, queue: true, for: 2}, {wait: a, for: 1}]}\n"
     "script: [" DO(0, buy, ann) ", " DO(0, try, bob) ", " DO(0, try, cy) "]",
     {WAITS, "bob 0 2000 served; cy 0 2000 busy", "SELECT reason FROM failed_steps",
      "till did not become free in time"}},
    {"forms that overlap share one order",
     "script: [" DO(0, sit, ann) ", " DO(0.5, sit, bob) ", " DO(1, rest, cy) ", " DO(1, sit,
                                                                                     di) "]",
     {GOT, "cy 2000 sofa.right; di 2500 sofa.left"}},
    {"the parts of a thing are kept for one who waits for the whole",
     "script: [" DO(0, sit, ann) ", " DO(1, nap, bob) ", " DO(1.5, sit,
                                                              cy) ",\n"
                                                                  "  {at: 1.5, claim: sofa.left}]",
     {GOT, "bob 2000 sofa; cy 4000 sofa.right", "SELECT reason FROM failed_steps",
      "sofa.left is kept for bob (nap)"}},
    {"until that one leaves",
     "script: [" DO(0, sit, ann) ", " DO(1, nap, bob) ", " DO(1, sit,
                                                              cy) ",\n"
                                                                  "  {at: 1.5, cancel: bob}]",
     {GOT, "bob 1500 null; cy 1500 sofa.left"}},
    {"and they are not kept from one who has a part already",
     "  sprawl: {roles: [a], steps: [{claim: sofa.left}, {wait: a, for: 2},\n"
     "    {claim: sofa, queue: true}, {wait: a, for: 1}]}\n"
     "script: [" DO(0, sprawl, ann) ", " DO(0.5, sit, cy) ", " DO(1, nap, bob) "]",
     {GOT, "bob 3500 sofa; ann 2500 sofa"}},
    {"what is spawned goes to the longest waiter that can use it",
     "script: [" DO(0, nap, ann) ", " DO(0, sit, bob) ", " DO(0, rest, cy) ", " DO(
         0, perch, di) ",\n"
                       "  {at: 1, spawn: stool, like: stool, to: [9, 9]}]",
     {GOT, "bob 2000 sofa.right; cy 1000 stool; di 3000 stool"}},
    {"a waiter for any of a kind outlasts the last one",
     "script: [{spawn: stool, like: stool}, " DO(0, perch, ann) ", " DO(
         0, perch, bob) ",\n"
                        "  {at: 1, remove: stool}, {at: 3, spawn: other, like: stool}]",
     {GOT, "bob 3000 other"}},
    {"a session ends when only hopeless waiters are left",
     "script: [" DO(0, perch, ann) ", {wait: bob, for: 1}]",
     {WAITS, "ann 0 null null", "SELECT ticks < 15 FROM sessions", "1"}},
    {"a waiter holds up nobody from the step before",
     "  order: {roles: [a], steps: [{wait: keep, for: 0.5, after: a}, {claim: till, queue: true},\n"
     "    {wait: a, for: 1}]}\n"
     "script: [" DO(0, buy, ann) ", " DO(0, order, bob) ", {wait: keep, for: 1}]",
     {WAITS, "bob 500 2000 served", "SELECT end_ms FROM interactions WHERE actor = 'keep'",
      "1500"}},
    {"staff whom everyone uses after the claim serve them in the queue's order",
     "  visit: {roles: [a], steps: [{route: a, to: [0, 0]}, {claim: till, queue: true},\n"
     "    {wait: keep, for: 5}]}\n"
     "script: [" DO(0, visit, cy) ", " DO(0, visit, bob) ", " DO(0, visit, ann) "]",
     {ENDS, "cy done 16000; bob done 11000; ann done 6000"}},
    {"with `now`, the actor's turn is kept while it is still busy",
     "  book: {roles: [a], steps: [{claim: till, queue: true, now: true}, {wait: a, for: 1}]}\n"
     "script: [" DO(0, buy, ann) ", {wait: bob, for: 3}, " DO(0, book, bob) ", " DO(1, buy, cy) "]",
     {WAITS, "bob 0 2000 served; cy 1000 4000 served"}},
};

TEST_EACH(queues_follow_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

TEST_EACH(a_restore_at_any_tick_changes_nothing, COUNT_OF(rules)) {
    take_check_restores(setting, &rules[index]);
}

TEST(state_and_why_say_who_is_ahead_and_who_has_the_thing) {
    scratch_write(
        "q.yaml",
        scratch_printf("troupe: 1\n%sscript: [" THREE_BUY ", " DO(0, perch, di) "]\n", setting));
    REQUIRE_EXIT(TROUPE("run", "q.yaml"), 0);
    REQUIRE_CONTAINS(TROUPE("state", "last", "--at", "1", "--json").out,
                     "{\"wants\":\"till\",\"ahead\":1,\"entity\":\"cy\",\"interaction\":3");
    const char *why = TROUPE("why", "last", "--entity", "cy", "--at", "1").out;
    REQUIRE_CONTAINS(why, "joins the queue for till at 0 s, and gets till at 4 s");
    REQUIRE_CONTAINS(why, "claimed  till by ann");
    REQUIRE_CONTAINS(why, "ahead    bob\n");
    REQUIRE_CONTAINS(TROUPE("why", "last").out, "ends with 1 waiter for stool.any");
}

static const struct {
    const char *interaction, *said;
} mistakes[] = {
    {"steps: [{claim: till, queue: 3}]", "queue must be true or false"},
    {"steps: [{claim: till, line: [[1, 1]], after: ann}]", "add \"queue: true\""},
    {"steps: [{claim: till, queue: false, for: 1}]", "add \"queue: true\""},
    {"steps: [{claim: till, queue: true, line: [1, 2], after: ann}]", "must be a list of points"},
    {"steps: [{claim: till, queue: true, line: [], after: ann}]", "must be a list of points"},
    {"steps: [{claim: till, queue: true, line: [sofa.lef], after: ann}]", "did you mean \"left\""},
    {"steps: [{claim: till, queue: true, line: [[1, 1]], now: true}]", "nobody can stand"},
    {"steps: [{claim: till, queue: true, line: [[1, 1]]}]", "nobody can stand"},
    {"steps: [], on_cancel: [{claim: till, queue: true}]", "cannot wait in a queue"},
};

TEST_EACH(a_mistake_is_refused_with_its_line, COUNT_OF(mistakes)) {
    struct take *take =
        take_try(scratch_printf("%s  wrong: {%s}\n", setting, mistakes[index].interaction),
                 (struct session_def){0});
    REQUIRE_CONTAINS(take->error.message, mistakes[index].said);
    REQUIRE_CONTAINS(take->error.message, ":20:");
    take_destroy(take);
}

/* ---- The model goes a tenth of a second at a time, and looks at every guest in order of arrival.
 */

enum { GUESTS = 24, LEFT = 1, RIGHT = 2, WHOLE = LEFT | RIGHT, ANY = 0 };

struct guest {
    int wants, arrives, stays, patience;
    int has, leaves; /* `leaves` is 0 until it is known */
};

static void serve_in_order(struct guest *guests, int now) {
    int taken = 0;
    for (int i = 0; i < GUESTS; i++)
        taken |= guests[i].leaves > now ? guests[i].has : 0;
    for (struct guest *own = guests; own < guests + GUESTS && own->arrives <= now; own++) {
        if (own->leaves)
            continue;
        int choice = taken & LEFT ? RIGHT : LEFT;
        int wanted = own->wants == ANY ? choice : own->wants;
        if (!(wanted & taken)) {
            own->has = wanted;
            own->leaves = now + own->stays;
            taken |= wanted;
        } else if (own->wants == WHOLE) {
            return;
        }
    }
}

static void run_model(struct guest *guests) {
    for (int now = 0; now < 100 * GUESTS; now++) {
        serve_in_order(guests, now);
        for (int i = 0; i < GUESTS; i++) {
            if (!guests[i].leaves && guests[i].arrives + guests[i].patience == now) {
                guests[i].leaves = now;
                serve_in_order(guests, now);
            }
        }
    }
}

/* Things that are freed at one instant are handed over one at a time, which the model ignores. */
static bool has_tie(const struct guest *guests) {
    for (int i = 0; i < GUESTS; i++)
        for (int k = 0; k < i; k++)
            if (guests[i].leaves == guests[k].leaves)
                return true;
    return false;
}

static void draw_guests(struct random *random, struct guest *guests) {
    for (int i = 0; i < GUESTS; i++) {
        guests[i] = (struct guest){.wants = (int)random_between(random, ANY, WHOLE)};
        guests[i].arrives = (i ? guests[i - 1].arrives : 0) + (int)random_between(random, 1, 30);
        guests[i].stays = (int)random_between(random, 1, 60);
        guests[i].patience = (int)random_between(random, 1, 300);
    }
    run_model(guests);
}

TEST_EACH(random_guests_leave_when_the_model_says, 20) {
    static const char *const forms[] = {"sofa.any", "sofa.left", "sofa.right", "sofa"};
    struct random random = random_stream((uint64_t)index, "guests", "queue");
    struct guest guests[GUESTS];
    do
        draw_guests(&random, guests);
    while (has_tie(guests));
    struct bytes text = {0};
    struct bytes script = {0};
    struct bytes expected = {0};
    for (int i = 0; i < GUESTS; i++) {
        const struct guest *own = &guests[i];
        bytes_printf(&text,
                     "  use_%d: {steps: [{claim: %s, queue: true, for: %d.%d}, "
                     "{wait: g_%d, for: %d.%d}]}\n",
                     i, own->wants == ANY && i % 2 ? "seat.any" : forms[own->wants],
                     own->patience / 10, own->patience % 10, i + 1, own->stays / 10,
                     own->stays % 10);
        bytes_printf(&script, "  - {at: %d.%d, do: use_%d}\n", own->arrives / 10, own->arrives % 10,
                     i);
        bytes_printf(&expected, "%s%s %d00", i ? "; " : "", own->has ? "done" : "busy",
                     own->leaves);
    }
    struct take *take = take_run(scratch_printf(
        "tick_rate: 10\nobjects: {sofa: {parts: {left: {tags: [seat]}, right: {tags: [seat]}}}}\n"
        "actors: {g: {count: %d, at: [1, 1]}}\ninteractions:\n%sscript:\n%s",
        GUESTS, bytes_text(&text), bytes_text(&script)));
    struct bytes ends = {0};
    int64_t end_us[GUESTS] = {0};
    int64_t outcomes[GUESTS] = {0};
    for (size_t i = 0; i < take->records.count; i++) {
        const struct interaction_update *update = &take->records.items[i]->is.interaction_update;
        if (take->records.items[i]->kind != RECORD_INTERACTION)
            continue;
        end_us[update->id - 1] += update->end_us.value;
        outcomes[update->id - 1] += update->outcome;
    }
    for (int i = 0; i < GUESTS; i++)
        bytes_printf(&ends, "%s%s %d", i ? "; " : "", type_outcome.names[outcomes[i]],
                     (int)(end_us[i] / 1000));
    ck_assert_str_eq(bytes_text(&ends), bytes_text(&expected));
    struct bytes *all[] = {&text, &script, &expected, &ends};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        bytes_release(all[i]);
    take_destroy(take);
}
