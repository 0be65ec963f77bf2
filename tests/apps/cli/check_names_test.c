/* Finding misspelt names: in `expect` queries, in invariants and in inputs. */
#include "support/program.h"
#include "support/test.h"

/* The query is on line 13, from column 7. */
static const char *const bank =
    "troupe: 1\n"
    "level: {text: \"#######\\n#..+..#\\n#######\\n\"}\n"
    "doors: {gate: {at: [3.5, 1.5]}}\n"
    "vars: {alarm: false}\n"
    "zones: {vault: {box: [[4, 0, 1], [6, 2, 2]]}}\n"
    "clips: {wave: {length: 1}}\n"
    "sounds: {bell: {noise: 3}}\n"
    "actors: {thief: {at: [1.5, 1.5], vars: {mood: 1}}, guard: {at: [2.5, 1.5], count: 2}}\n"
    "objects: {coin: {at: [1.5, 1.5], count: 0}}\n"
    "interactions: {greet: {roles: [a], steps: [{play: {a: wave}}, {sound: bell, from: a}]}}\n"
    "script: [{at: 0, do: greet, with: {a: thief}}, {at: 0, spawn: penny, like: coin}]\n"
    "expect:\n  it: ";

static struct process check(const char *query, const char *rules) {
    if (rules)
        scratch_write("r.lua", rules);
    scratch_write("s.yaml", scratch_printf("%s%s\n%s", bank, query, rules ? "rules: r.lua\n" : ""));
    return TROUPE("check", "s.yaml", "--strict");
}

/* Each has one name in place of %s. */
static const char *const shapes[] = {
    "SELECT count(*) = 0 FROM zone_visits WHERE zone = %s",
    "SELECT count(*) FROM zone_visits WHERE %s == zone",
    "SELECT count(*) FROM zone_visits WHERE zone <> %s",
    "SELECT count(*) FROM zone_visits WHERE zone IS NOT %s OR op > 3",
    "SELECT count(*) FROM zone_visits WHERE zone IN (%s)",
    "SELECT count(*) FROM zone_visits WHERE zone IN ('vault', %s)",
    "SELECT count(*) FROM zone_visits WHERE zone NOT IN ('vault', 'vault', %s, 'vault')",
    "SELECT total(zone = %s) FROM main.zone_visits",
    "SELECT CASE zone WHEN %s THEN 'valt' END FROM zone_visits",
    "SELECT 1 FROM zone_visits v JOIN ops o ON v.op = o.op AND v.\"zone\" = %s",
    "SELECT 1 FROM (SELECT zone AS z, count(*) FROM zone_visits GROUP BY 1 LIMIT 9) WHERE z = %s",
    "WITH w(z) AS MATERIALIZED (SELECT zone FROM zone_visits) SELECT z = %s FROM w",
    "SELECT 1 FROM zone_visits GROUP BY entity HAVING zone = %s",
    "SELECT NOT EXISTS (SELECT 1 FROM zone_visits WHERE (entity, zone) = ('thief', %s))",
    "SELECT %s IN (SELECT zone FROM zone_visits)",
    "SELECT count(*) FILTER (WHERE zone = %s) AS 'n' FROM zone_visits /* zone = 'x' */",
    "SELECT 1 FROM zone_visits WHERE zone = %s UNION ALL SELECT 1",
};

TEST_EACH(a_misspelt_name_is_found_at_its_place_however_it_is_compared, COUNT_OF(shapes)) {
    const char *shape = shapes[index];
    int before = (int)(strstr(shape, "%s") - shape);
    struct process wrong =
        check(scratch_printf("%.*s'vaalt'%s", before, shape, shape + before + 2), NULL);
    REQUIRE_EXIT(wrong, 1);
    REQUIRE_CONTAINS(wrong.out, scratch_printf("s.yaml:13:%d: warning: 'vaalt' matches no zone in "
                                               "zone_visits.zone; did you mean 'vault'?",
                                               7 + before));
    struct process right =
        check(scratch_printf("%.*s'vault'%s", before, shape, shape + before + 2), NULL);
    REQUIRE(!right.status, "%s%s", right.out, right.err);
}

#define SPAWNS(name) "function on_start() spawn{like = 'coin', name = " name "} end"

static const struct {
    const char *rows, *said; /* NULL if it is right */
    const char *rules;
} names[] = {
    {"ops WHERE actor = 'theif'", "did you mean 'thief'?", NULL},
    {"ops WHERE actor = 'somebody'", "matches no entity", NULL},
    {"ops WHERE actor = 'guard'", "did you mean 'guard_1'?", NULL},
    {"ops WHERE actor = 'guard_3'", "matches no entity", NULL},
    {"ops WHERE actor = 'vault' AND 'vault' <> ''", "matches no entity", NULL},
    {"ops WHERE actor IN ('guard_2', 'penny', 'penny_7', 'gate', 'world', '')", NULL, NULL},
    {"ops WHERE actor IN ('gem', 'gem_2')", NULL, SPAWNS("'gem'")},
    {"ops WHERE actor = 'ruby'", "matches no entity", SPAWNS("'gem'")},
    {"ops WHERE actor = 'gem7'", NULL, SPAWNS("'gem' .. 7")},
    {"ops WHERE actor = 'theif'", "did you mean 'thief'?", SPAWNS("'gem' .. 7")},
    {"op_lives WHERE life = 'peny#1'", "matches no entity", NULL},
    {"op_lives WHERE life = 'penny#1'", NULL, NULL},
    {"desyncs WHERE entity = 'theif'", "did you mean 'thief'?", NULL},
    {"lives WHERE like = 'gaurd'", "did you mean 'guard'?", NULL},
    {"captions WHERE door = 'gait'", "did you mean 'gate'?", NULL},
    {"clips WHERE clip = 'Wave'", "did you mean 'wave'?", NULL},
    {"hearing WHERE sound = 'bel'", "did you mean 'bell'?", NULL},
    {"hearing WHERE sound = 'footstep'", NULL, NULL},
    {"interactions WHERE name = 'gret'", "did you mean 'greet'?", NULL},
    {"interactions WHERE name = 'route' AND asked_by = 'client' AND reason = 'x'", NULL, NULL},
    {"interactions WHERE outcome = 'canceled'", "did you mean 'cancelled'?", NULL},
    {"clips WHERE outcome = 'done'", "there are 'played', 'cut', 'skipped'", NULL},
    {"ops WHERE kind = 'rout'", "did you mean 'route'?", NULL},
    {"inputs WHERE kind IN ('steer', 'play', 'do') AND origin = 'client'", NULL, NULL},
    {"changes WHERE field = 'vars.alram'", "did you mean 'vars.alarm'?", NULL},
    {"changes WHERE field = 'mood'", "did you mean 'vars.mood'?", NULL},
    {"changes WHERE field = 'open'", "did you mean 'door.open'?", NULL},
    {"changes WHERE field IN ('vars.mood.trend', 'at', 'exists', 'claim.left[7].by')", NULL, NULL},
    {"changes WHERE field = 'vars.loot' AND new = 'anything'", NULL,
     "function on_start() vars.loot = 1 end"},
    {"state_at(1000) WHERE entity = 'theif'", "did you mean 'thief'?", NULL},
    {"ops, state_at(sim_ms) s WHERE s.vars ->> 'mod' > 1", "did you mean 'mood'?", NULL},
    {"state_at(0) WHERE json_extract(world_vars, '$.alram')", "did you mean 'alarm'?", NULL},
    {"state_at(0) WHERE vars ->> '$.mood' = 'x' AND vars -> '$' <> '{}'", NULL, NULL},
    {"coverage WHERE kind = 'stpe'", "did you mean 'step'?", NULL},
    {"ops WHERE upper(actor) = 'THIEF' OR actor = 'THIEF' COLLATE NOCASE", NULL, NULL},
    {"ops WHERE actor LIKE 'thie%' OR actor > 'm' OR coalesce(actor, 'x') = 'x'", NULL, NULL},
    {"ops WHERE actor || 's' = 'thiefs' OR detail ->> 'text' = 'it''s'", NULL, NULL},
    {"(SELECT zone AS n FROM zone_visits UNION SELECT actor FROM ops UNION SELECT 'vaults') "
     "WHERE n IN ('thief', 'vault', 'vaults')",
     NULL, NULL},
};

TEST_EACH(each_sort_of_name_is_checked_against_what_a_session_can_have, COUNT_OF(names)) {
    struct process checked =
        check(scratch_printf("SELECT count(*) FROM %s", names[index].rows), names[index].rules);
    REQUIRE(checked.status == (names[index].said != NULL), "%s%s", checked.out, checked.err);
    if (names[index].said)
        REQUIRE_CONTAINS(checked.out, names[index].said);
}

TEST(an_entry_that_only_clients_spawn_may_get_any_name) {
    const char *scenario =
        "troupe: 1\nactors: {avatar: {at: [0, 0], count: 0}, ann: {at: [0, 0]}}\n"
        "expect:\n  it: SELECT 1 FROM ops WHERE actor IN ('player1', 'anne')\n";
    struct process checked = TROUPE("check", scratch_write("s.yaml", scenario));
    REQUIRE_CONTAINS(checked.out, "did you mean 'ann'?");
    ck_assert(!strstr(checked.out, "player1"));
}

static const struct {
    const char *condition, *rules, *misspelt; /* that is NULL if all is well */
} awaited[] = {
    {"{var: ann.state, is: idel}", "", "idel"},
    {"{not: {any: [{var: ann.state, not: bsy}, {var: ann.state, is: bsy}]}}", "", "bsy"},
    {"{var: ann.bag, has: [key, gme]}", "", "gme"},
    {"{var: ann.state, is: open}", "function on_start() entity('ann').vars.state = 'opn' end",
     "open"},
    {"[{var: ann.state, is: idle}, {var: ann.state, not: busy}, {var: ann.bag, has: key}]", "",
     NULL},
    {"[{var: ann.state, is: null}, {var: ann.state, is: ''}, {var: ann.state, not: 3}]", "", NULL},
    {"[{var: ann.state, is: {var: ann.bag}}, {var: ann.bag, has: {entity: ann}}]", "", NULL},
    {"{var: ann.state, is: open}", "function on_start() entity('ann').vars.state = 'open' end",
     NULL},
    {"{var: ann.state, is: s3}", "function on_start() entity('ann').vars.state = 's' .. 3 end",
     NULL},
};

TEST_EACH(an_invariant_that_awaits_a_text_that_nothing_gives_is_found, COUNT_OF(awaited)) {
    scratch_write("r.lua", awaited[index].rules);
    scratch_write("s.yaml", scratch_printf("never: {a: %s}\ntroupe: 1\nrules: r.lua\n"
                                           "actors: {ann: {vars: {state: idle, bag: [key]}}}\n"
                                           "script: [{set: ann, vars: {state: busy}}]\n",
                                           awaited[index].condition));
    struct process checked = TROUPE("check", "s.yaml", "--strict");
    REQUIRE_EXIT(checked, awaited[index].misspelt ? 1 : 0);
    if (awaited[index].misspelt)
        REQUIRE_CONTAINS(checked.out, scratch_printf("nothing gives a variable the text \"%s\"",
                                                     awaited[index].misspelt));
}

TEST(inputs_may_name_what_the_rules_compute_but_not_misspell_the_cast) {
    scratch_write("r.lua",
                  "function on_start() spawn{like = 'thief', name = ('BOSS'):lower()} end");
    scratch_write("s.yaml", "troupe: 1\nrules: r.lua\nactors: {thief: {}}\n");
    scratch_write("right.jsonl",
                  "{\"at\":1,\"remove\":\"boss\"}\n{\"at\":1,\"remove\":\"thief2\"}\n");
    scratch_write("wrong.jsonl", "{\"at\":1,\"remove\":\"theif\"}\n");
    struct process right = TROUPE("run", "s.yaml", "--no-db", "--inputs", "right.jsonl");
    REQUIRE_EXIT(right, 0);
    struct process wrong = TROUPE("run", "s.yaml", "--no-db", "--inputs", "wrong.jsonl");
    REQUIRE_EXIT(wrong, 2);
    REQUIRE_CONTAINS(wrong.err, "did you mean \"thief\"?");
}
