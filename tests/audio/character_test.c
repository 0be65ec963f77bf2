/* Character audio: each mechanism, with values worked out by hand. */
#include "base/text.h"
#include "content/fixture.h"
#include "runtime/sessions.h"

/* At 1.5 m/s the boy walks, and makes a step every 500 ms. */
static const char *scenario(const char *rest) {
    return scratch_printf(
        "troupe: 1\n"
        "tick_rate: 10\n"
        "duration: 5\n"
        "sounds: {step: , start: , clank: , splash: , drip: , swish: , thud: , hup: , brake: ,"
        " tap: }\n"
        "characters:\n"
        "  boy:\n"
        "    wet: drip\n"
        "    dry_time: 2\n"
        "    cloth: swish\n"
        "    matrix:\n"
        "      any: {walk: step, sprint: none, land: thud, jump: hup, halt: tap}\n"
        "      idle: {walk: start}\n"
        "      walk: {halt: brake, walk: '', land: }\n"
        "materials: {metal: {matrix: {walk: {walk: clank}}}}\n"
        "clips:\n"
        "  skid: {length: 0.5, events: {e: {at: 0.125, matrix: halt}}}\n"
        "  wave: {length: 1, action: waving, elbow: [[0, 40], [0.5, -40], [0.75, 20]]}\n"
        "  flap: {length: 0.5, loop: true, elbow: [[0, 30], [0.25, 5], [0.5, 30]]}\n"
        "  drop: {length: 1, moves: [0, -2, 1], jump: 0.25, land: 0.825}\n"
        "  hop: {length: 1, interruptible: true, jump: 0.125, land: 0.9}\n"
        "  crouch: {length: 0.5, land: true}\n"
        "  kick:\n"
        "    length: 1\n"
        "    events:\n"
        "      dry: {at: 0.25, sound: tap, layer: [ground, air]}\n"
        "      deep: {at: 0.5, sound: splash, vfx: spray, layer: water}\n"
        "      shake: {at: 0.75, sound: swish, wet: splash}\n"
        "objects: {doll: {at: [9, 9]}}\n"
        "actors: {boy: {at: [0, 0], speed: 1.5, character: boy}}\n"
        "%s\n",
        rest);
}

#define OF(kind, more) "SELECT at_ms, " more " FROM sounds WHERE kind IN (" kind ") ORDER BY at_ms"
#define STEPS OF("'footstep'", "sound, params ->> 'foot'")
#define KEYS OF("'footstep'", "params ->> 'key'")
#define EVENTS OF("'event', 'wet'", "actor, sound")
#define LEAPS OF("'jump', 'landing'", "sound, params ->> 'impact'")
#define CLOTH OF("'cloth'", "params ->> 'elbow_speed'")
#define FLIGHT "{at: 1, move: boy, to: [4, 0], for: 1, arc: 1}"
#define POOL "zones: {pool: {box: [[-1, -1], [1, 1]], layer: water}}\n"

static const struct {
    const char *rule, *rest, *query, *rows;
} rules[] = {
    {"a step follows each stride, right foot first, the last as he arrives",
     "script: [{route: boy, to: [2.25, 0]}]", STEPS,
     "500,start,right\n1000,step,left\n1500,step,right"},
    {"a route whose time is rounded down still ends with its step",
     "script: [{route: boy, to: [0.75, 0], speed: 1.4}]", STEPS, "535.714,start,right"},
    {"routes without a gap are one walk, and a pause begins another",
     "script: [{route: boy, to: [0.9, 0]}, {route: boy, to: [1.8, 0]},"
     " {at: 2, route: boy, to: [2.7, 0]}]",
     STEPS, "500,start,right\n1000,step,left\n2500,start,right"},
    {"a walk goes on through a change of route",
     "script: [{route: boy, to: [3, 0]}, {at: 0.7, cancel: boy},"
     " {at: 0.7, route: boy, to: [1.8, 0], speed: 3}]",
     KEYS, "500,walk\n850,run"},
    {"he is 300 ms late, and jogs at 2.25 m/s until 900 ms",
     "catch_up: {route_rate: 1.5}\nstalls: [{at: 0, for: 0.3}]\n"
     "script: [{route: boy, to: [1.6, 0]}]",
     KEYS, "633.333,jog\n1000,walk"},
    {"a sidestep is walked like the rest: off the line, at the same pace",
     "avoidance: true\ncatch_up: false\nscript: [{spawn: twin, like: boy, to: [6, 0]},"
     " {at: 0.5, route: twin, to: [0, 0]}, {at: 0.5, route: boy, to: [6, 0]}]",
     "SELECT max(abs(params ->> '$.at[2]')) > 0.1, max(abs(at_ms - 500 * round(at_ms / 500))) < 2,"
     " count(*) FROM sounds WHERE kind = 'footstep'",
     "1,1,16"},
    {"none is silence, and a key with no cell is a step with no sound",
     "script: [{route: boy, to: [0.75, 0], speed: 5}, {route: boy, to: [1.5, 0], speed: 3}]", STEPS,
     "400,,left"},
    {"the floor's matrix comes first, where it has a cell",
     "zones: {deck: {box: [[0, -1], [2, 1]], material: metal}}\n"
     "script: [{route: boy, to: [2.25, 0]}]",
     STEPS, "500,start,right\n1000,clank,left\n1500,step,right"},
    {"he leaves the wet floor at 666 ms, and dries by a half each second",
     "zones: {puddle: {box: [[0.5, -1], [1, 1]], wet: 0.8}}\nscript: [{route: boy, to: [4, 0]}]",
     OF("'wet'", "params ->> 'wetness'"), "500,0.8\n1000,0.633\n1500,0.383\n2000,0.133"},
    {"a zone is entered between ticks, half a millimetre from its face",
     "zones: {hall: {box: [[0.251, -1], [0.401, 1]]}}\nscript: [{route: boy, to: [0.7, 0]}]",
     "SELECT round(at_ms, 1), zone FROM effect_states WHERE speed AND at_ms", "167,hall\n267,"},
    {"standing in water does not dry him",
     POOL "script: [{at: 3, place: boy, to: [5, 0]}, {at: 3, play: {boy: kick}}]",
     OF("'wet'", "sound, params ->> 'wetness'"), "3750,splash,0.625"},
    {"on dry ground", "script: [{play: {boy: kick}}]", EVENTS, "250,boy,tap\n750,boy,swish"},
    {"in water", POOL "script: [{play: {boy: kick}}]", EVENTS,
     "500,boy,splash\n750,boy,swish\n750,boy,splash"},
    {"without a character nothing is filtered", "script: [{play: {doll: kick}}]", EVENTS,
     "250,doll,tap\n500,doll,splash\n750,doll,swish"},
    {"a handler takes the place of an event",
     "script: [{play: {boy: kick}, events: {dry: {ui: hello}}}]", EVENTS, "750,boy,swish"},
    {"a matrix event follows the walk's key, and then idle",
     "script: [{route: boy, to: [0.75, 0]}, {play: {boy: skid}}, {at: 2, play: {boy: skid}}]",
     OF("'event'", "sound, params ->> 'previous_key'"), "625,brake,walk\n2125,tap,idle"},
    {"a landing has the impact of the frame before: 4 * arc * (2 * 0.9 - 1) a second",
     "script: [" FLIGHT "]", LEAPS, "1000,hup,\n2000,thud,3.2"},
    {"by the frame of the landing, the impact is gone", "script: [" FLIGHT "]",
     "SELECT at_ms, layer, impact FROM effect_states WHERE at_ms > 1850",
     "1900,air,3.2\n2000,ground,0"},
    {"a clip that lands after a flight is the same landing",
     "script: [" FLIGHT ", {at: 1, play: {boy: crouch}}]", LEAPS, "1000,hup,\n2000,thud,3.2"},
    {"one flight straight after another is a bounce", "script: [" FLIGHT ", " FLIGHT "]",
     "SELECT at_ms, kind FROM sounds ORDER BY at_ms, kind DESC",
     "1000,jump\n2000,landing\n2000,jump\n3000,landing"},
    {"a bounce is on the ground, and picks up its wetness",
     "zones: {z: {box: [[3, -1], [5, 1]], wet: 0.8}}\nscript: [" FLIGHT ", " FLIGHT "]",
     "SELECT kind, coalesce(params ->> 'wetness', params ->> 'layer') FROM sounds WHERE at_ms = "
     "2000 ORDER BY kind",
     "jump,air\nlanding,ground\nwet,0.8"},
    {"a frozen picture keeps the stride",
     "catch_up: false\nscript: [{route: boy, to: [2.25, 0]}]\nstalls: [{at: 0.7, for: 0.1, thread: "
     "render}]",
     OF("'footstep'", "params ->> 'foot'"), "500,right\n1100,left\n1600,right"},
    {"a step at the session's last instant is heard",
     "script: [{at: 4.5, route: boy, to: [0.75, 0]}]", STEPS, "5000,start,right"},
    {"so is a landing after it", "script: [{at: 4.5, move: boy, to: [4, 0], for: 1, arc: 1}]",
     LEAPS, "4500,hup,\n5500,thud,3.2"},
    {"a clip may land by itself", "script: [{at: 1, play: {boy: crouch}}]", LEAPS, "1000,thud,0"},
    {"root motion falls 2 m in a second", "script: [{play: {boy: drop}}]", LEAPS,
     "250,hup,\n825,thud,2"},
    {"a jump that is cut comes down",
     "script: [{play: {boy: hop}}, {at: 0.5, cancel: boy}, {at: 0.5, play: {boy: wave}}]", LEAPS,
     "125,hup,\n500,thud,0"},
    {"a walker's elbow sweeps 60 degrees a step, and brushes after 20",
     "script: [{route: boy, to: [1.5, 0]}]", CLOTH, "166.667,120\n666.667,120"},
    {"a clip's elbow brushes from either side", "script: [{play: {boy: wave}}]", CLOTH,
     "187.5,160\n625,240"},
    {"a loop's elbow brushes on every lap", "script: [{play: {boy: flap}}]", CLOTH " LIMIT 2",
     "200,100\n700,100"},
    {"the history has changes alone",
     "script: [{at: 1, route: boy, to: [3, 0]}, {at: 1, play: {boy: wave}}]",
     "SELECT at_ms, gait, action, steps FROM effect_states",
     "1000,walk,,0\n3000,idle,waving,4\n4000,idle,,4"},
    {"one who is spawned is heard until removed",
     "script: [{spawn: twin, like: boy, to: [0, 5]}, {at: 1, route: twin, to: [0.75, 5]},"
     " {at: 1, remove: twin}]",
     OF("'footstep'", "actor"), "1500,twin"},
    {"a listener has a muffling cue for a step",
     "listener: doll\nscript: [{place: doll, to: [0.75, 4]}, {route: boy, to: [0.75, 0]}]",
     "SELECT at_ms, source, direct_m FROM muffling WHERE sound = 'start'", "500,boy,4"},
};

TEST_EACH(a_rule_holds, COUNT_OF(rules)) {
    REQUIRE_EXIT(TROUPE("run", scratch_write("s.yaml", scenario(rules[index].rest))), 0);
    const char *rows = sessions_sql(rules[index].query);
    ck_assert_msg(text_equal(rows, rules[index].rows), "%s:\n%s", rules[index].rule, rows);
}

static const char busy[] = POOL "script: [{route: boy, to: [1.2, 0]}, {play: {boy: kick}}, " FLIGHT
                                ", {at: 1, play: {boy: wave}}]\n";

static struct bytes cues_of(const char *settings, enum session_mode mode) {
    struct content *content = sessions_compile(scenario(scratch_printf("%s%s", busy, settings)));
    struct bytes log = sessions_record(content, (struct session_def){.mode = mode});
    struct bytes all = sessions_decompress(&log);
    struct bytes kept = {0};
    struct span rest = bytes_span(&all);
    for (struct record record; !record_take(&rest, &record);)
        if (record.kind == RECORD_CHARACTER)
            bytes_append(&kept, record.whole.data, record.whole.size);
    bytes_release(&all);
    bytes_release(&log);
    content_destroy(content);
    return kept;
}

TEST_EACH(neither_threads_nor_frames_nor_a_listener_change_the_cues, 3) {
    static const char *const settings[] = {"", "frame_rate: 7", "listener: doll"};
    struct bytes usual = cues_of("", SESSION_SINGLE);
    struct bytes other = cues_of(settings[index], index ? SESSION_SINGLE : SESSION_THREADED);
    ck_assert(usual.size > 500 && span_equal(bytes_span(&usual), bytes_span(&other)));
    bytes_release(&usual);
    bytes_release(&other);
}

TEST(the_cues_are_listed_and_replayed_past) {
    const char *path = scratch_write("s.yaml", scenario(POOL "script: [{play: {boy: kick}}]"));
    REQUIRE_EXIT(TROUPE("run", path), 0);
    struct process log = TROUPE("log", "1", "--cues", "--kind", "effect");
    REQUIRE_EXIT(log, 0);
    REQUIRE_CONTAINS(log.out, "spray");
    ck_assert(!strstr(log.out, "splash"));
    REQUIRE_EXIT(TROUPE("replay", "1"), 0);
}

static const struct {
    const char *line, *words;
} mistakes[] = {
    {"characters: {a: {matrix: {any: {wlak: tap}}}}", "did you mean \"walk\""},
    {"characters: {a: {matrix: {any: {walk: tpa}}}}", "sound \"tpa\""},
    {"characters: {a: {cloth: tpa}}", "sound \"tpa\""},
    {"characters: {a: {dry_time: 0}}", "dry_time"},
    {"clips: {a: {length: 1, events: {e: {at: 0, layer: watr}}}}", "did you mean \"water\""},
    {"clips: {a: {length: 1, events: {e: {at: 0, wet: tpa}}}}", "sound \"tpa\""},
    {"clips: {a: {length: 1, jump: 2}}", "the clip's length"},
    {"clips: {a: {length: 1, jump: 0.5, land: 0.5}}", "at the same time"},
    {"clips: {a: {length: 1, elbow: [[0.5, 0], [0.5, 9]]}}", "must rise"},
    {"clips: {a: {length: 1, elbow: [0, 9]}}", "[seconds, degrees]"},
};

TEST_EACH(a_mistake_is_named_with_its_line, COUNT_OF(mistakes)) {
    const char *refusal =
        fixture_refusal(scratch_printf("troupe: 1\nsounds: {tap: }\n%s", mistakes[index].line));
    REQUIRE_CONTAINS(refusal, ":3:");
    REQUIRE_CONTAINS(refusal, mistakes[index].words);
}
