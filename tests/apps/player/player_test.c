/* Compiling `player`, and drawing, recognising and simplifying its commands. */
#include "apps/player/player.h"
#include "base/sort.h"
#include "content/fixture.h"
#include "content/inputs.h"

#include <stdlib.h>

/* The vault is behind a locked door, the loft is reached by a link, and the cell is sealed. The
 * entries begin on line 2. */
static const char *inn(const char *entries) {
    return scratch_printf(
        "troupe: 1\nplayer: [%s]\n"
        "level:\n  text: |\n"
        "    #############\n    #....#....#.#\n    #....+....#.#\n    #....########\n"
        "    #....#..#####\n    #############\n"
        "doors: {gate: {at: [5.5, 2.5], locked: true}}\n"
        "links: {ladder: {from: [4.5, 4.5], to: [6.5, 4.5]}}\n"
        "zones: {safe: {box: [[9, 1], [9.1, 1.5]]}, cell: {box: [[11, 1], [12, 3]]}}\n"
        "clips: {wave: {length: 1}, watch: {length: 2, interruptible: true}}\n"
        "objects:\n  lever: {count: 3, at: [1.5, 1.5], vars: {pulls: 0}}\n"
        "  sofa: {at: [2.5, 2.5], tags: furniture, parts: {left: {tags: seat}, right: {tags: "
        "seat}}}\n"
        "  lamp: {at: [11.5, 1.5], tags: furniture}\n  ghost: {count: 0}\n"
        "actors:\n  thief: {at: [2.5, 1.5], speed: 2, vars: {gold: 0}}\n"
        "  guest: {count: 2, at: [3.5, 3.5], vars: {hunger: 0}}\n"
        "interactions:\n  pull: {roles: [it], steps: [{set: it, add: {pulls: 1}}]}\n"
        "  visit: {roles: [who, where], steps: [{route: who, to: where}]}\n"
        "  lounge: {roles: [on], steps: [{route: thief, to: on.left}]}\n"
        "  eye: {roles: [lever], steps: [{route: thief, to: lever}]}\n"
        "  mark: {roles: [spot], steps: [{vfx: x, from: spot}]}\n"
        "  dance: {roles: [all], groups: [all], steps: [{play: {all: wave}}]}\n",
        entries);
}

struct table {
    struct content *content;
    struct player *player;
    struct random random;
    struct pool pool;
};

static struct table sit_down(const char *scenario) {
    struct table table = {fixture_content(scenario), .random = random_stream(1, "test", "player")};
    struct error error;
    REQUIRE_OK(player_create(table.content, &table.player, &error), error);
    return table;
}

static void get_up(struct table *table) {
    pool_release(&table->pool);
    player_destroy(table->player);
    content_destroy(table->content);
}

static struct command draw(struct table *table) {
    struct command command;
    struct error error;
    REQUIRE_OK(player_draw(table->player, &table->random, (struct player_moment){.seed = 1},
                           &table->pool, &command, &error),
               error);
    return command;
}

static const char *requote(const char *text, char from, char to) {
    char *copy = (char *)scratch_printf("%s", text);
    for (char *at = copy; (at = strchr(at, from));)
        *at = to;
    return copy;
}

static bool allows(struct table *table, const char *json) {
    bool allowed = false;
    struct error error;
    REQUIRE_OK(player_allows(table->player, requote(json, '\'', '"'), &allowed, &error), error);
    return allowed;
}

static struct commands simplify(struct table *table, const char *json) {
    struct commands simpler;
    struct error error;
    REQUIRE_OK(
        player_simplify(table->player, requote(json, '\'', '"'), &table->pool, &simpler, &error),
        error);
    return simpler;
}

/* Every command that each entry can give, sorted. */
static const struct {
    const char *entry, *commands;
} finite[] = {
    {"{cancel: guest}", "{'cancel':'guest_1'}{'cancel':'guest_2'}"},
    {"{remove: furniture.any}", "{'remove':'lamp'}{'remove':'sofa'}"},
    {"{cancel: random}", "{'cancel':'guest_1'}{'cancel':'guest_2'}{'cancel':'thief'}"},
    {"{do: pull, with: {it: random}}", "{'do':'pull','with':{'it':'lever_1'}}{'do':'pull','with':{'"
                                       "it':'lever_2'}}{'do':'pull','with':{'it':'lever_3'}}"},
    {"{do: eye, with: {lever: random}}",
     "{'do':'eye','with':{'lever':'lever_1'}}{'do':'eye','with':{'lever':'lever_2'}}{'do':'eye','"
     "with':{'lever':'lever_3'}}"},
    {"{do: lounge, with: {on: furniture}}", "{'do':'lounge','with':{'on':'sofa'}}"},
    {"{route: thief, to: seat}",
     "{'route':'thief','to':'sofa.left'}{'route':'thief','to':'sofa.right'}"},
    {"{route: thief, to: furniture.right}", "{'route':'thief','to':'sofa.right'}"},
    {"{do: visit, with: {who: guest, where: guest}}",
     "{'do':'visit','with':{'who':'guest_1','where':'guest_2'}}{'do':'visit','with':{'who':'guest_"
     "2','where':'guest_1'}}"},
    {"{do: visit, with: {who: random, where: thief}}",
     "{'do':'visit','with':{'who':'guest_1','where':'thief'}}{'do':'visit','with':{'who':'guest_2',"
     "'where':'thief'}}"},
    {"{if: {var: guest.hunger}, cancel: guest}",
     "{'cancel':'guest_1','if':{'var':'guest_1.hunger'}}{'cancel':'guest_2','if':{'var':'guest_2."
     "hunger'}}"},
    {"{cancel: thief, if: {who: guest, in: safe}}",
     "{'cancel':'thief','if':{'who':'guest','in':'safe'}}"},
    {"{play: {guest: random}, for: 1}",
     "{'play':{'guest_1':'watch'},'for':1}{'play':{'guest_2':'watch'},'for':1}"},
    {"{door: random, open: random}", "{'door':'gate','open':false}{'door':'gate','open':true}"},
    {"{set: thief, add: {gold: {between: [-1, 1]}}}",
     "{'set':'thief','add':{'gold':-1}}{'set':'thief','add':{'gold':0}}{'set':'thief','add':{'gold'"
     ":1}}"},
    {"{wait: thief, for: {between: [0.5, 1.2], step: 0.5}}",
     "{'wait':'thief','for':0.5}{'wait':'thief','for':1}"},
    {"{steer: thief, velocity: {one_of: [[0, 0], [1.0, 0]]}}",
     "{'steer':'thief','velocity':[0,0]}{'steer':'thief','velocity':[1,0]}"},
    {"{do: dance, with: {all: guest}}", "{'do':'dance','with':{'all':'guest.all'}}"},
    {"{do: dance, with: {all: {some: guest}}}",
     "{'do':'dance','with':{'all':['guest_1','guest_2']}}{'do':'dance','with':{'all':['guest_1']}}{"
     "'do':'dance','with':{'all':['guest_2','guest_1']}}{'do':'dance','with':{'all':['guest_2']}}"},
    {"{claim: seat.any}", "{'claim':'seat.any'}"},
    {"{spawn: new, like: furniture}", "{'spawn':'new','like':'lamp'}{'spawn':'new','like':'sofa'}"},
    {"{one_of: [{dump: random}, {cancel: thief}]}", "{'cancel':'thief'}{'dump':'random'}"},
    {"{remove: ghost}, {cancel: guest, weight: 0}, {cancel: thief}", "{'cancel':'thief'}"},
};

TEST_EACH(an_entry_gives_just_the_commands_that_it_describes, COUNT_OF(finite)) {
    struct table table = sit_down(inn(finite[index].entry));
    const char *drawn[200];
    const char *all = "";
    for (size_t i = 0; i < COUNT_OF(drawn); i++)
        drawn[i] = draw(&table).json;
    sort_items((void *)drawn, COUNT_OF(drawn), sizeof *drawn, sort_by_name);
    for (size_t i = 0; i < COUNT_OF(drawn); i++) {
        if (i && text_equal(drawn[i], drawn[i - 1]))
            continue;
        all = scratch_printf("%s%s", all, drawn[i]);
        REQUIRE(allows(&table, drawn[i]), "%s is not allowed", drawn[i]);
    }
    ck_assert_str_eq(requote(all, '"', '\''), finite[index].commands);
    get_up(&table);
}

TEST(entries_are_drawn_by_weight) {
    struct table table = sit_down(inn("{dump: a, weight: 3}, {cancel: thief}"));
    int dumps = 0;
    for (int i = 0; i < 1000; i++)
        dumps += draw(&table).kind == COMMAND_DUMP;
    ck_assert(dumps > 700 && dumps < 800);
    get_up(&table);
}

TEST_EACH(an_empty_list_gives_no_commands, 2) {
    struct table table = sit_down(inn(index ? "{remove: ghost}" : ""));
    ck_assert(!player_has_commands(table.content));
    ck_assert_ptr_null(draw(&table).json);
    get_up(&table);
}

TEST_EACH(points_cover_all_that_can_be_reached_and_nothing_else, 2) {
    struct table table = sit_down(inn(index ? "{do: mark, with: {spot: random}}"
                                            : "{do: visit, with: {who: thief, where: random}}"));
    char map[] = "#############\n#############\n#############\n#############\n#############\n";
    int in_safe = 0;
    for (int i = 0; i < 1500; i++) {
        struct refs with = draw(&table).call.with;
        struct point at = with.items[with.count - 1].at;
        in_safe += at.x >= 9000 && at.x < 9100 && at.z < 1500;
        if (at.x % 1000 > 2 && at.x % 1000 < 998 && at.z % 1000 > 2 && at.z % 1000 < 998)
            map[at.z / 1000 * 14 + at.x / 1000] = '.';
    }
    ck_assert_str_eq(map,
                     "#############\n#....#....###\n#.........###\n#....########\n#....#..#####\n");
    ck_assert_int_gt(in_safe, 50); /* an even spread would give 3 */
    get_up(&table);
}

TEST(points_on_open_ground_cover_the_cast) {
    struct table table = sit_down("troupe: 1\nobjects: {a: {at: [500, 0]}, b: {at: [600, 0]}}\n"
                                  "interactions: {it: {roles: [p], steps: [{vfx: x, from: p}]}}\n"
                                  "player: [{do: it, with: {p: random}}]\n");
    int midway = 0;
    for (int i = 0; i < 200; i++) {
        struct point at = draw(&table).call.with.items->at;
        midway += at.x > 520000 && at.x < 580000;
        REQUIRE(at.x >= 480000 && at.x <= 620000 && abs(at.z) <= 20000, "%d %d", at.x, at.z);
    }
    ck_assert_int_gt(midway, 50);
    get_up(&table);
}

TEST_EACH(a_point_keeps_to_its_zone_or_its_distance, 2) {
    struct table table = sit_down(
        inn(index ? "{route: thief, to: {in: safe}}" : "{route: thief, to: random, within: 1}"));
    for (int i = 0; i < 100; i++) {
        struct point at = draw(&table).call.program->steps.steps->to.at;
        REQUIRE(index ? at.x >= 9000 && at.x < 9100 && at.z >= 1000 && at.z < 1500
                      : point_distance(at, (struct point){2500, 0, 1500}) <= 1000,
                "%d %d", at.x, at.z);
    }
    get_up(&table);
}

static const char varied[] =
    "{route: guest, to: random, speed: {between: [1.2, 3]}, face: random},"
    "{steer: thief, velocity: random}, {place: thief, to: {in: safe}},"
    "{do: dance, with: {all: {some: lever}}}, {play: {guest: random}, skippable: {guest: wave}},"
    "{ui: {one_of: [a, b, c]}, from: {one_of: [lever, seat]}}";

static const char *const never_given[] = {
    "{'cancel':'thief'}",
    "{'route':'thief','to':[2,2],'speed':2,'face':0}",
    "{'route':'guest_1','to':[2,2],'speed':1,'face':0}",
    "{'route':'guest_1','to':[2,2],'speed':2}",
    "{'route':'guest_1','to':[0.5,0.5],'speed':2,'face':0}",
    "{'steer':'thief','velocity':[2,1]}",
    "{'place':'thief','to':[2,2]}",
    "{'do':'dance','with':{'all':['lever_1','lever_1']}}",
    "{'do':'dance','with':{'all':[]}}",
    "{'play':{'guest_1':'wave'},'skippable':{'guest_2':'wave'}}",
    "{'ui':'a','from':'sofa'}",
    "not a command",
};

TEST_EACH(other_commands_are_not_allowed, COUNT_OF(never_given)) {
    struct table table = sit_down(inn(varied));
    ck_assert(allows(&table, "{'face':0,'speed':2.0,'to':[2,2],'route':'guest_1'}"));
    ck_assert(!allows(&table, never_given[index]));
    ck_assert_uint_eq(simplify(&table, never_given[index]).count, 0);
    get_up(&table);
}

static const struct {
    const char *given, *simpler;
} simplified[] = {
    {"{'ui':'c','from':'lever_2'}",
     "{'ui':'c','from':'lever_1'}{'ui':'a','from':'lever_2'}{'ui':'b','from':'lever_2'}"},
    {"{'route':'guest_1','to':[2,0,2],'speed':2.5,'face':0}",
     "{'route':'guest_1','to':[2,0,2],'speed':1.2,'face':0}{'route':'guest_1','to':[2,0,2],'speed':"
     "2,'face':0}{'route':'guest_1','to':[2,0,2],'speed':3,'face':0}"},
    {"{'steer':'thief','velocity':[-1.5,0]}",
     "{'steer':'thief','velocity':[0,0]}{'steer':'thief','velocity':[-1,0]}"},
    {"{'do':'dance','with':{'all':['lever_1','lever_2','lever_3']}}",
     "{'do':'dance','with':{'all':['lever_1','lever_2']}}{'do':'dance','with':{'all':['lever_1','"
     "lever_3']}}{'do':'dance','with':{'all':['lever_2','lever_3']}}"},
    {"{'play':{'guest_2':'watch'},'skippable':{'guest_2':'wave'}}",
     "{'play':{'guest_1':'watch'},'skippable':{'guest_1':'wave'}}"},
};

TEST_EACH(a_command_has_simpler_ones, COUNT_OF(simplified)) {
    struct table table = sit_down(inn(varied));
    struct commands simpler = simplify(&table, simplified[index].given);
    const char *all = "";
    for (size_t i = 0; i < simpler.count; i++)
        all = scratch_printf("%s%s", all, simpler.items[i].json);
    ck_assert_str_eq(requote(all, '"', '\''), simplified[index].simpler);
    get_up(&table);
}

TEST(simplifying_keeps_to_the_player_and_comes_to_an_end) {
    struct table table = sit_down(inn(varied));
    int steps = 0;
    for (int i = 0; i < 60; i++) {
        const char *json = draw(&table).json;
        for (int depth = 0; json; depth++, steps++) {
            REQUIRE(depth < 50 && allows(&table, json), "%s after %d", json, depth);
            struct commands simpler = simplify(&table, json);
            json = simpler.count ? simpler.items[random_below(&table.random, simpler.count)].json
                                 : NULL;
        }
    }
    ck_assert_int_gt(steps, 150);
    get_up(&table);
}

TEST(an_inputs_file_takes_any_general_command_by_itself) {
    struct table table =
        sit_down(fixture_with_cast("interactions: {it: {roles: [a], steps: [{remove: a}]}}\n"));
    int extras = 0;
    for (int i = 0; i < 1000; i++) {
        struct command command;
        struct inputs inputs;
        struct error error;
        REQUIRE_OK(player_draw(table.player, &table.random,
                               (struct player_moment){.has_extra = true}, &table.pool, &command,
                               &error),
                   error);
        extras += strstr(command.json, "soak_extra") && !text_equal(command.name, "spawn");
        REQUIRE_OK(inputs_read(table.content, "in",
                               scratch_printf("{\"at\":1,%s", command.json + 1), &table.pool,
                               &inputs, &error),
                   error);
    }
    ck_assert_int_gt(extras, 20);
    get_up(&table);
}

static const struct {
    const char *entry, *message;
} mistakes[] = {
    {"pull", "2:10: an entry of \"player\" must be a command"},
    {"{at: 1, cancel: thief}", "2:15: an entry of \"player\" has no \"at\""},
    {"{cancel: theif}", "2:19: unknown entity \"theif\"; did you mean \"thief\"?"},
    {"{remove: furnature}", "2:19: unknown entity \"furnature\"; did you mean \"furniture\"?"},
    {"{cancel: thief, wieght: 2}", "2:26: unknown key \"wieght\"; did you mean \"weight\"?"},
    {"{cancel: thief, weight: -1}", "2:34: weight must be from 0"},
    {"{do: pull}", "2:15: nobody plays the role \"it\""},
    {"{do: pull, with: {it: furniture}}", "2:32: pull cannot add to its role \"it\""},
    {"{do: lounge, with: {on: lever}}", "2:34: lounge uses on.left, but nothing that \"lever\""},
    {"{steer: lever, velocity: random}",
     "2:18: this takes an actor, and \"lever\" stands for none"},
    {"{remove: seat}", "2:19: this takes a whole entity"},
    {"{sound: random, from: thief}", "2:18: there is no sound to choose from"},
    {"{play: {thief: {one_of: [wave, wav]}}}", "2:41: unknown clip \"wav\""},
    {"{route: thief, to: random, speed: {between: [0, 1]}}", "2:44: speed must be from"},
    {"{steer: thief, velocity: [0, {between: [0, 1e6]}]}", "2:39: velocity must be from"},
    {"{wait: thief, for: {between: 3}}", "2:39: between takes two numbers"},
    {"{cancel: {one_of: []}}", "2:28: one_of takes a list that is not empty"},
    {"{route: thief, to: {in: save}}", "2:34: unknown zone \"save\"; did you mean \"safe\"?"},
    {"{set: thief, vars: {gold: random}}", "2:36: say what the variable may be"},
    {"{cancel: {some: guest}}", "2:19: \"some\" is only for a role"},
    {"{cancel: guest, if: {var: guest.hungry}}", "2:36: guest_1 has no variable \"hungry\""},
};

TEST_EACH(a_mistake_is_refused_with_its_place, COUNT_OF(mistakes)) {
    REQUIRE_CONTAINS(fixture_refusal(inn(mistakes[index].entry)), mistakes[index].message);
}

static uint64_t hash_of(const char *scenario) {
    struct content *content = fixture_content(scenario);
    uint64_t hash = content->hash;
    content_destroy(content);
    return hash;
}

TEST(the_content_hash_has_what_the_player_means) {
    uint64_t hash = hash_of(inn("{wait: guest, for: 1, weight: 2}"));
    ck_assert(hash == hash_of(inn("{weight: 2.0, for: 1.00, wait: \"guest\"}")));
    ck_assert(hash != hash_of(inn("{wait: guest, for: 1, weight: 3}")));
    ck_assert(hash_of("troupe: 1\n") != hash_of("troupe: 1\nplayer: []\n"));
}

TEST(a_role_that_the_rules_read_as_an_entity_is_no_point) {
    const struct source sources[] = {
        {"s.yaml", "troupe: 1\nrules: r.lua\nobjects: {bell: {}}\n"
                   "interactions: {ring: {roles: [it, spot], steps: [{ui: ding}]}}\n"
                   "player: [{do: ring, with: {it: random, spot: random}}]\n"},
        {"r.lua", "function on_done(_, _, _, roles) print(roles.it.name, roles.spot) end"}};
    struct table table = {.random = random_stream(1, "test", "player")};
    struct error error;
    REQUIRE_OK(content_restore_sources(sources, 2, (struct span){0}, &table.content, &error),
               error);
    REQUIRE_OK(player_create(table.content, &table.player, &error), error);
    REQUIRE_CONTAINS(draw(&table).json, "\"it\":\"bell\",\"spot\":[");
    get_up(&table);
}
