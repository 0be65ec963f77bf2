/* Random scenarios. Each leaves out some kinds of step and some features, so that those which
 * remain meet one another often. */
#include "sim/random_scenario.h"

#include "base/random.h"

#include <string.h>

enum { CLIPS = 6, INTERACTIONS = 4 };

struct author {
    struct random random;
    struct bytes *out;
    uint64_t steps; /* a bit for each row of `writers` that it uses */
    bool crowded, finite, bodies;
    bool groups; /* the role `b` is a group */
    bool queues; /* claims may queue, except in `on_cancel` */
    bool in_on_cancel;
    struct random queue_random;
    bool seated; /* the interaction being written has the roles `seat` and `spot` by now */
    bool branches, also_blocks, parts, conditions, steers;
    bool interruptible[CLIPS];
    int interaction; /* the one being written; INTERACTIONS in the script */
};

static int below(struct author *author, int bound) {
    return (int)random_below(&author->random, (uint64_t)bound);
}

static bool one_in(struct author *author, int odds) {
    return below(author, odds) == 0;
}

/* Writes the text, with one of the choices drawn for each "<this|that>". */
static void say(struct author *author, const char *text) {
    for (; *text; text++) {
        if (*text != '<') {
            bytes_append(author->out, text, 1);
            continue;
        }
        int choices = 1;
        for (const char *at = text; *at != '>'; at++)
            choices += *at == '|';
        for (int skip = below(author, choices); *++text != '>';) {
            if (*text == '|')
                skip--;
            else if (!skip)
                bytes_append(author->out, text, 1);
        }
    }
}

#define TIME "<0.1|0.25|0.5|0.5|1|1|1.5|0.333>"
#define POINT "[<0.5|1.5|2.5|5.5|6.5>, <0.5|1.5|2.5|3.5>]"

static void say_actor(struct author *author) {
    say(author, author->interaction < INTERACTIONS ? "<a|a|a|b|b|cy>" : "<ann|bob|cy>");
}

static void say_entity(struct author *author) {
    if (one_in(author, 2))
        say_actor(author);
    else
        say(author, "<cup|cup|box|imp>");
}

static void say_target(struct author *author) {
    if (one_in(author, 3))
        say_entity(author);
    else
        say(author, one_in(author, 8) ? "<box.left|[3.5, 0.5]>" : POINT);
}

/* As `say`, where @ is an actor, & any entity, and ^ a target. */
static void say_with_roles(struct author *author, const char *text) {
    for (struct bytes piece = {0};; text++) {
        if (*text && *text != '@' && *text != '&' && *text != '^') {
            bytes_append(&piece, text, 1);
            continue;
        }
        say(author, bytes_text(&piece));
        bytes_release(&piece);
        if (!*text)
            return;
        if (*text == '@')
            say_actor(author);
        else
            (*text == '&' ? say_entity : say_target)(author);
    }
}

static void say_step(struct author *author, bool in_handler);

/* These draw from a stream of their own, so that they change nothing else in the scenario. */
static void say_queueing(struct author *author, const char *choices) {
    struct author queuer = {.random = author->queue_random, .out = author->out};
    if (author->queues && !author->in_on_cancel)
        say(&queuer, choices);
    author->queue_random = queuer.random;
}

static void say_claim(struct author *author) {
    if (!author->seated || one_in(author, 4)) {
        say(author, "      {claim: chair.any, as: seat<||||, now: true|, after: b>");
        say_queueing(author, ", queue: true, for: <0.5|2|5>");
        say(author, "},\n      {vfx: take, from: seat},\n"
                    "      {claim: <box.any|perch.any|box.left|box|b.any|a.arm|imp>, as: spot");
        say_queueing(author,
                     ", queue: true, after: a<||, for: 1.5>, line: [<box|box.left|cy|[0.5, 0.5]>"
                     "<|, [2.5, 3.5]|, cup>]");
        say(author, "},\n");
        author->seated = true;
    } else if (author->groups) {
        say(author, "      {<route: b, to: spot|place: b, to: seat|play: {b: c0, seat: "
                    "c1}|release: spot>},\n");
    } else if (one_in(author, 3)) {
        say(author, "      {vfx: give, from: seat},\n      {release: seat},\n");
    } else {
        say(author, "      {<route: a, to: seat|route: b, to: spot|play: {a: c0, seat: c1}|"
                    "play: {spot: c2}|place: a, to: spot|parent: cup, to: seat|release: spot|"
                    "claim: cup|release: box>},\n");
    }
}

static void say_steps(struct author *author, int most, bool in_handler) {
    say(author, "[\n");
    for (int i = below(author, most); i >= 0; i--) {
        if (author->crowded && !in_handler && author->interaction < INTERACTIONS &&
            one_in(author, 2))
            say_claim(author);
        say(author, in_handler ? "        {" : "      {");
        say_step(author, in_handler);
        say(author, "},\n");
    }
    say(author, "      ]");
}

static void say_handlers(struct author *author, const char *const events[3]) {
    say(author, ", events: {");
    for (size_t i = 0; i < 3; i++) {
        if (one_in(author, 2))
            continue;
        bytes_printf(author->out, "%s: ", events[i]);
        say_steps(author, 3, true);
        say(author, ", ");
    }
    say(author, "}");
}

static void say_move(struct author *author) {
    say_with_roles(author, "move: &, to: ^, for: " TIME "<|, arc: 1>");
    say_handlers(author, (const char *const[]){"launch", "apex", "land"});
}

static const char *player(struct author *author, int track) {
    static const char *const players[2][2][4] = {
        {{"a", "a", "a.arm", "a.legs"}, {"b", "box", "b.arm", "box.left"}},
        {{"ann", "bob", "ann.arm", "bob.legs"}, {"cy", "imp", "cy.arm", "box.right"}}};
    return players[author->interaction == INTERACTIONS][track]
                  [below(author, author->parts ? 4 : 2)];
}

static void say_play(struct author *author) {
    int tracks = 1 + below(author, 2);
    int shared = one_in(author, 2) && tracks > 1 ? below(author, CLIPS) : -1;
    const char *who = NULL;
    bool may_cut = true;
    say(author, "play: {");
    for (int track = 0; track < tracks; track++) {
        int count = 1 + below(author, 5) / 2;
        int shared_at = shared < 0 ? -1 : below(author, count);
        who = player(author, track);
        bytes_printf(author->out, "%s: [", who);
        for (int i = 0; i < count; i++) {
            int clip = i == shared_at ? shared : below(author, CLIPS);
            bytes_printf(author->out, "c%d, ", clip);
            may_cut &= i + 1 < count || author->interruptible[clip];
        }
        say(author, "], ");
    }
    say(author, "}");
    if (shared >= 0)
        bytes_printf(author->out, ", sync: [[c%d]]", shared);
    if (may_cut)
        say(author, one_in(author, 2) ? ", for: " TIME : "");
    if (one_in(author, 4)) {
        bytes_printf(author->out, ", skippable: {%s: ", who);
        say(author, "[<fidget|sway|fidget, sway>]}");
    }
    if (one_in(author, 8))
        bytes_printf(author->out, ", ik: {%s: cup}", who);
    if (author->also_blocks)
        say(author, "<|, also_blocks: [box]|, also_blocks: [box.left]|, also_blocks: [cy]>");
    say_handlers(author, (const char *const[]){"x", "y", "z"});
}

/* Only of an earlier interaction, so that nothing multiplies for ever. */
static void say_do(struct author *author) {
    if (!author->interaction) {
        say(author, "ui: idle");
        return;
    }
    bytes_printf(author->out, "do: i%d", below(author, author->interaction));
    if (author->groups && !one_in(author, 3))
        say_with_roles(author, one_in(author, 4) ? ", with: {a: @, b: []}"
                                                 : ", with: {a: @, b: [@, @, @]}");
    else
        say_with_roles(author, ", with: {a: @, b: @}");
}

#define CONDITION "{var: &.n, <above: 2|below: 3|is: 1|not: red>}"

/* Only a counted loop may take no time, and none of those can hold a session up for long. */
static void say_block(struct author *author) {
    int form = below(author, 4);
    if (form == 0) {
        say_with_roles(author, "wait: @, until: " CONDITION "<|, for: 0.6|, every: 0.4>");
    } else if (form == 1) {
        say_with_roles(author, "until: " CONDITION ", steps: [{wait: @, for: 0.7}, {");
        say_step(author, false);
        say(author, "}]");
    } else if (form == 2) {
        say_with_roles(author, "repeat: <1|2|3>, until: " CONDITION ", steps: ");
        say_steps(author, 2, false);
    } else {
        say_with_roles(author, "repeat: <1|2>, steps: [{if: " CONDITION ", steps: ");
        say_steps(author, 2, false);
        say(author, ", else: ");
        say_steps(author, 2, false);
        say(author, "}]");
    }
}

/* The steps after the spawn that name `imp` mean their own lap's copy. */
static void say_spawning_loop(struct author *author) {
    say_with_roles(author,
                   author->finite || one_in(author, 2) ? "repeat: <2|3|4>" : "until: " CONDITION);
    say_with_roles(author,
                   ", steps: [{wait: @, for: <0.25|0.5|1>}, {spawn: imp, like: sprite, to: ^},"
                   " {<wait: imp|move: imp, to: [1.5, 2.5]>, for: <0.4|1.5>}");
    for (int more = below(author, 4); more; more--) {
        say(author, ", {");
        say_step(author, false);
        say(author, "}");
    }
    say(author, "]");
}

static void say_repeat(struct author *author) {
    uint64_t steps = author->steps;
    author->steps &= ~UINT64_C(1);
    if (one_in(author, 2)) {
        say_spawning_loop(author);
    } else if (author->conditions) {
        say_block(author);
    } else {
        say(author, "repeat: <0|2|2|3>, steps: ");
        say_steps(author, 2, false);
    }
    author->steps = steps;
}

/* The loop comes first, and those that take no time last. */
static const struct {
    const char *text;
    void (*write)(struct author *author);
} writers[] = {
    {NULL, say_repeat},
    {NULL, say_play},
    {NULL, say_play},
    {NULL, say_play},
    {NULL, say_move},
    {"route: @, to: ^<||, near: 0.5|, speed: 4|, face: 90>", NULL},
    {"route: <ann, to: bob|bob, to: ann|bob, to: cy|cy, to: ann|ann, to: cup|cy, to: imp>"
     "<|, follow: true|, follow: true|, follow: false><|, near: 0.6>, for: <1|3|9>",
     NULL},
    {"route: <ann|bob.legs|cy.legs|imp>, to: <random|random, within: 2|cup>", NULL},
    {"wait: @, for: " TIME, NULL},
    {NULL, say_do},
    {"sound: <bang|bang|tap|hum>, from: ^", NULL},
    {"<vfx|ui>: flash, from: &", NULL},
    {"place: &, to: ^<|, face: 45>", NULL},
    {"turn: &, to: ^", NULL},
    {"parent: <cup|cup|imp|bob>, to: <ann|cy|box|box.left><|, socket: hand>", NULL},
    {"parent: <cup|box>, to: <imp|bob>", NULL},
    {"parent: <cup|cup|imp|bob>, to: none", NULL},
    {"spawn: imp, like: <sprite|cup>, to: ^", NULL},
    {"remove: <imp|imp|cup|box|bob>", NULL},
    {"set: &, vars: {<n|m>: <1|2|3|true|red|{entity: cup}|{entity: imp}|[{entity: bob}, {entity: "
     "imp}]|{var: world.m}>}",
     NULL},
    {"set: &, add: {n: <1|10>}", NULL},
    {"set: world, <append|append|take>: {m: {entity: &}}<|, add: {n: 1}>", NULL},
    {"set: @, does: <none|roam>", NULL},
    {"door: door_<1|2>, <open: true|open: false|locked: true|locked: false>", NULL},
    {"door: door_<1|2>, open: false, locked: <true|true|false>", NULL},
    {"demolish: <[3.5, 1.5]|[3.5, 2.5]|cup, radius: 1.6>", NULL},
};
enum { DOOR_STEPS = 7 << (COUNT_OF(writers) - 3), FIRST_INSTANT = 9, ALWAYS = 1 << 1 | 1 << 11 };

/* One thing cannot be given to every member of a group, or to what each has spawned. */
static bool may_give_to_group(const struct author *author, const char *step) {
    return author->groups && author->interaction < INTERACTIONS &&
           (strstr(step, "place:") || strstr(step, "to: <imp"));
}

static void say_step(struct author *author, bool in_handler) {
    int first = in_handler ? FIRST_INSTANT : 0;
    int row = 0;
    do {
        row = first + below(author, (int)COUNT_OF(writers) - first);
        if (!in_handler && row >= FIRST_INSTANT && one_in(author, 2))
            row = below(author, FIRST_INSTANT);
    } while (!(author->steps >> row & 1));
    if (writers[row].write)
        writers[row].write(author);
    else if (author->finite && strstr(writers[row].text, "does:"))
        say(author, "ui: idle");
    else if (may_give_to_group(author, writers[row].text))
        say_with_roles(author, "place: b, to: ^");
    else
        say_with_roles(author, writers[row].text);
    if (author->conditions && one_in(author, 4))
        say_with_roles(author, ", if: " CONDITION);
    if (!in_handler && one_in(author, 5))
        say_with_roles(author,
                       row > FIRST_INSTANT && one_in(author, 2) ? ", now: true" : ", after: @");
}

static void say_clips(struct author *author) {
    say(author, "clips:\n  fidget: {length: 0.5, events: {x: 0.25, f: {at: 0.1, vfx: dust}}}\n"
                "  sway: {length: 1, loop: true}\n");
    for (int i = 0; i < CLIPS; i++) {
        author->interruptible[i] = one_in(author, 2);
        bytes_printf(author->out, "  c%d: {interruptible: %s", i,
                     author->interruptible[i] ? "true" : "false");
        say(author, ", length: <0.5|1|1|2><||, blend_out: 0.25><|||, loop: true><||, max_rate: 1.5>"
                    "<|||, moves: [0, 1]|, moves: [1, -0.5]>");
        if (author->branches)
            say(author, "<|, branch_at: [0.4]|, branch_at: [0.25, 0.5]>");
        say(author,
            ", events: {x: <0|0.1|0.25>, y: <0.25|0.4>, z: {at: <0.4|0.5>, sound: hum}}}\n");
    }
}

static void say_cast(struct author *author) {
    say(author, "vars: {n: 0, m: [{entity: box}]}\n"
                "sounds: {bang: {noise: 20}, tap: {noise: 3}, hum: {}}\n"
                "objects:\n  cup: {at: [1.5, 1.5], vars: {n: 5}");
    say(author, author->bodies ? ", solid: <[0.3, 0.3, 0.3]|[0.6, 2, 0.2]>" : "");
    say(author,
        "}\n  box: {at: [5.5, 2.5], parts: {left: {at: [0, 1], facing: 90}, right: {tags: perch}}");
    say(author, author->bodies
                    ? ", solid: {size: [0.9, <1|3>, 0.5]<|, blocks: [walkers, sight, sound]>}}\n"
                    : "}\n");
    say(author, author->crowded ? "  chair: {at: [2.5, 0.5], count: 2, tags: perch}\n" : "");
    say(author, "actors:\n  sprite: {count: 0, at: [0.5, 0.5]");
    say(author, author->finite ? "}\n" : "<|, does: roam>}\n");
    static const char *const names[] = {"ann", "bob", "cy"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        bytes_printf(author->out, "  %s: {character: walker, parts: [arm, legs], ", names[i]);
        say(author, author->bodies ? "<||radius: 0.1, |radius: 0.6, >" : "");
        say(author, "at: " POINT ", speed: <1|2|2.7>");
        say(author,
            author->finite
                ? "}\n"
                : "<||||, does: roam|, does: {do: i0, with: {b: cy}}>"
                  "<|||, sight: {range: 3}, notices: {any: startle}|, sight: {fov: 100, every: 0.3}"
                  "|, sight: {for: [cup, sprite]}, notices: {bob: startle}><||||, ignores: [tap, "
                  "cy]>"
                  "<||, reacts: {bang: startle}|, reacts: {tap: startle, footstep: startle}>"
                  "<||||, catch_up: false>}\n");
    }
}

static void say_manners(struct author *author) {
    if (one_in(author, 3))
        say_with_roles(author,
                       "<|if_busy: drop, >marks: {a: ^, <b|b.legs|cy>: {to: ^, face: 90}}, ");
    else
        say(author, "if_busy: <queue|drop|interleave|interleave|interleave>, ");
}

static void say_interactions(struct author *author, uint64_t seed) {
    struct author latecomers = {.random = random_stream(seed, NULL, "late"), .out = author->out};
    say(author, "interactions:\n  roam: {roles: [a], steps: [{route: a, to: random}]}\n"
                "  startle: {roles: [a, b], priority: <0|1|3>, steps: [\n"
                "      {turn: a, to: b},\n      {play: {a: c0}},\n"
                "      {<route: a, to: b, near: 1|sound: tap, from: a>},\n      ]}\n");
    for (; author->interaction < INTERACTIONS; author->interaction++) {
        bytes_printf(author->out, "  i%d: {roles: [a, b], ", author->interaction);
        say(author, author->groups ? "groups: b, " : "");
        author->seated = false;
        if (author->crowded)
            say_manners(author);
        say(&latecomers, "<|||late: b, |late: [b, cy], |late: [a, box], >");
        say(author, "priority: <0|0|1|2>, steps: ");
        say_steps(author, 4, false);
        if (one_in(author, 2)) {
            say(author, ", on_cancel: ");
            author->in_on_cancel = true;
            say_steps(author, 2, false);
            author->in_on_cancel = false;
        }
        say(author, "}\n");
    }
}

static void say_steers(struct author *author) {
    for (int i = author->steers ? 2 + below(author, 10) : 0; i > 0; i--)
        say(author, "  - {at: <0|0|1|2|3|4>.<0|0|1|25|5|77>, steer: <ann|bob|cy|imp>, "
                    "velocity: [<0|1|2|-1|0.37>, <0|0|1|-2|0.05>]}\n");
}

static void say_script(struct author *author) {
    say(author, "script:\n  - {at: <0|0|2>, spawn: imp, like: sprite}\n");
    for (int i = 3 + below(author, 10); i > 0; i--) {
        say(author, "  - {at: <0|0|1|1|2|3|4>.<0|0|0|1|25|5|5|77>, ");
        if (one_in(author, author->crowded ? 6 : 3))
            say(author, "cancel: <ann|bob|cy|ann|bob|cy|box|imp><|||, only: i1>");
        else if (one_in(author, 2) || (author->crowded && !one_in(author, 3)))
            say_do(author);
        else
            say_step(author, false);
        say(author, "}\n");
    }
    say(author, "  - {at: 2, set: cy, vars: {n: 3}, now: true}\n");
    say_steers(author);
    say(author, "stalls:\n");
    for (int i = below(author, 4); i > 0; i--)
        say(author, "  - {at: <0|1|2|3|4>.<0|0|1|25|5>, for: <0.05|0.25|0.5|1|1|2.5>"
                    "<||, thread: render>}\n");
}

static void say_ground(struct author *author) {
    say(author,
        "characters: {walker: {stride: <0.5|0.75|0.333>"
        "<||, step_noise: {walk: 3, jog: 9}|, step_noise: {sneak: 2, walk: 2, sprint: 5}>}}\n");
    if (!author->finite && one_in(author, 2))
        say(author,
            "materials: {tin: {noise: <0|2>}}\nzones:\n"
            "  west: {box: [[0, 0], [2.5, 2.5]], material: tin}\n"
            "  low: {box: [[1.5, 0, 1], [6, 0.5, 3]]<|, on_enter: roam|, on_leave: roam>}\n");
}

static void say_links(struct author *author) {
    say(author,
        "links:\n"
        "  over: {from: [2.5, 2.5], to: [4.5, <1.5|2.5>], cost: <0|1|2><|, play: c0|, play: c1>}\n"
        "  back: {from: [<4.5|6.5>, <1.5|2.5>], to: [0.5, 0.5], cost: <0.5|3><|, play: c2>"
        "<|, one_way: true>}\n");
}

static void say_scenario(uint64_t seed, bool crowded, bool finite, struct bytes *text) {
    struct author author = {.random = random_stream(seed, NULL, "scenario"),
                            .out = text,
                            .crowded = crowded,
                            .finite = finite,
                            .bodies = seed % 3 == 1,
                            .queues = seed % 5 < 2,
                            .queue_random = random_stream(seed, NULL, "queue"),
                            .groups = seed % 7 >= 5};
    author.steps = random_next(&author.random) | ALWAYS;
    author.branches = one_in(&author, 3);
    author.also_blocks = one_in(&author, 4);
    author.parts = one_in(&author, 2);
    author.conditions = !finite && one_in(&author, 2);
    author.steps |= author.conditions;
    author.steers = !finite && one_in(&author, 2);
    say(&author, finite ? "duration: 900\n" : "duration: <3|5|8|12>\n");
    say(&author, "tick_rate: <4|10|10|20|7|30>\n<|||avoidance: true>\n"
                 "<||catch_up: false|catch_up: {resync_after: 0.4, route_rate: 2}>\n");
    bool doors = one_in(&author, 2);
    author.steps &= doors ? UINT64_MAX : ~(uint64_t)DOOR_STEPS;
    say(&author, doors ? "level: {text: \".../...\\n...#...\\n...#...\\n...+...\\n\"}\n"
                       : "<|level: {text: \"...#...\\n.......\\n...#...\\n...#...\\n\"}>\n");
    say_clips(&author);
    say_cast(&author);
    say_interactions(&author, seed);
    say_ground(&(struct author){
        .random = random_stream(seed, NULL, "ground"), .out = text, .finite = finite});
    if (seed % 5 < 2)
        say_links(&(struct author){.random = random_stream(seed, NULL, "links"), .out = text});
    say_script(&author);
}

void random_scenario(uint64_t seed, struct bytes *text) {
    say_scenario(seed, false, false, text);
}

void random_crowded_scenario(uint64_t seed, bool finite, struct bytes *text) {
    say_scenario(seed, true, finite, text);
}
