/* Lanes, loops, the timing of clips and the order of events, against values worked out by hand. */
#include "content/fixture.h"

static const struct program *program_of(struct content **content, const char *steps) {
    *content = fixture_content(fixture_with_cast(
        scratch_printf("interactions: {i: {roles: [a, b], steps: [%s]}}", steps)));
    return map_get_text(&(*content)->programs, "i");
}

#define WAIT(role) "{wait: " role ", for: 1}, "

static const struct {
    const char *steps, *lanes;
} orders[] = {
    {WAIT("a") WAIT("b") "{play: {b: hug, a: hug}}", "wait(a) wait(b) play(a,b)"},
    {"{route: a, to: b, face: cup}, {route: b, to: a, after: a}", "route(a) route(a,b)"},
    {WAIT("a") "{sound: oof, from: b}, {ui: x}, " WAIT("b"), "wait(a) sound(a,b) ui(a,b) wait(b)"},
    {WAIT("a") "{sound: oof, from: b, now: true}, {ui: x}", "wait(a) sound(-) ui(a)"},
    {"{ui: x}, {sound: oof, from: [1, 2]}, {vfx: y, from: a}", "ui(-) sound(-) vfx(a)"},
    {WAIT("sofa.left") WAIT("sofa") WAIT("a.left"), "wait(sofa/left) wait(sofa) wait(a/left)"},
    {WAIT("a") "{repeat: 0, steps: [" WAIT("b") "]}, {ui: x}", "wait(a) ui(a)"},
    {"{repeat: 3, steps: [" WAIT("a") WAIT("b") "]}, {ui: x}", "3x(a,b)[wait(a) wait(b)] ui(b)"},
    {WAIT("a") "{repeat: 3, steps: [{ui: x}, " WAIT("a") "]}", "wait(a) 3x(a)[ui(a) wait(a)]"},
    {WAIT("a") "{repeat: 3, steps: [{ui: x}, " WAIT("b") "]}",
     "wait(a) 1x(a,b)[ui(a) wait(b)] 2x(b)[ui(b) wait(b)]"},
    {"{repeat: 2, steps: [{repeat: 2, steps: [{ui: x}]}, " WAIT("a") "]}",
     "1x(a,-)[2x(-)[ui(-)] wait(a)] 1x(a)[2x(a)[ui(a)] wait(a)]"},
    {"{repeat: 2, after: b, steps: [" WAIT("a") "]}", "wait(a,b) 2x(a)[wait(a)]"},
    {WAIT("a") "{spawn: ball, like: ball, as: c}, " WAIT("ball") WAIT("c"),
     "wait(a) spawn(a,c) wait(c) wait(c)"},
    {"{play: {a: hug}, events: {pat: [{spawn: c, like: cup}, {remove: b}]}}, " WAIT("c"),
     "play(a,c) wait(c)"},
    {"{parent: a, to: b}, {place: a, to: b}, {parent: b, to: a}", "parent(a) place(a) parent(a,b)"},
};

TEST_EACH(steps_have_the_lanes_that_the_text_gives_them, COUNT_OF(orders)) {
    struct content *content = NULL;
    const struct program *program = program_of(&content, orders[index].steps);
    ck_assert_str_eq(fixture_describe(program, program->steps), orders[index].lanes);
    content_destroy(content);
}

TEST(only_those_who_are_waited_for_have_a_lane) {
    struct content *content = NULL;
    const struct program *program = program_of(
        &content, "{play: {a: hug}, also_blocks: cup, ik: {a: b}, events: {pat: {remove: tray}}},"
                  "{repeat: 0, steps: [" WAIT("b") "]}, {remove: cat, now: true}");
    ck_assert_uint_eq(program->lanes.count, 2);
    ck_assert_int_eq(program->lanes.items[1].kind, REF_NONE);
    ck_assert_int_eq(program->steps.steps[1].number, 5);
    content_destroy(content);
}

/* Each track is "clip@start_ms" with "#group" and "~" if it loops, then "=release_ms". */
static const struct {
    const char *step, *plan;
} plans[] = {
    {"play: {a: [turn, hug]}", "turn@0 hug@750 =2750 "},
    {"play: {a: [turn, hug], b: [hug, turn]}, sync: [[hug]]",
     "turn@0 hug@750#1 =2750 hug@750#1 turn@2750 =3500 "},
    {"play: {a: [hug, turn, hug], b: [hug, hug]}, sync: [[hug, hug], [hug]]",
     "hug@0#1 turn@2000 hug@2750#2 =4750 hug@0#1 hug@2750#2 =4750 "},
    {"play: {a: [hop, hug], b: [turn, turn, sit], cat: [hug]}, sync: [[sit, hug]]",
     "hop@0 hug@1500#1 =3500 turn@0 turn@750 sit@1500#1~ =5500 hug@1500#1 =3500 "},
    {"play: {a: [sit, sit]}, for: 1.5, skippable: {a: [sit, sit], b: turn}",
     "sit@0 sit@4000~ sit@5500 sit@9500~ =5500 turn@0 =0 "},
};

static void put_controller(struct bytes *out, const struct controller *controller) {
    bytes_printf(out, "%s@%d", controller->clip, (int)(controller->start_us / 1000));
    if (controller->sync)
        bytes_printf(out, "#%d", (int)controller->sync);
    bytes_append_text(out, controller->loop ? "~ " : " ");
    REQUIRE(!controller->skippable || !(controller->max_rate || controller->branches_us.count),
            "a skippable clip neither hurries nor branches");
}

TEST_EACH(clips_are_timed_by_blend_and_sync_group, COUNT_OF(plans)) {
    struct content *content = NULL;
    const struct step *step =
        program_of(&content, scratch_printf("{%s}", plans[index].step))->steps.steps;
    struct bytes out = {0};
    for (size_t i = 0; i < step->tracks.count; i++) {
        const struct track *track = &step->tracks.items[i];
        for (size_t j = 0; j < track->count; j++)
            put_controller(&out, &step->controllers.items[track->first + j]);
        bytes_printf(&out, "=%d ", (int)(track->release_us / 1000));
    }
    ck_assert_str_eq(bytes_text(&out), plans[index].plan);
    bytes_release(&out);
    content_destroy(content);
}

/* Each event is "controller:name@expected_ms", then "#slot" and its first step's text, or its
 * sound. */
static const struct {
    const char *step, *events;
} moments[] = {
    {"play: {a: [turn, hug], b: hug}, events: {squeeze: {ui: x}}",
     "2:pat@50 tap 1:pat@800 tap 2:squeeze@800#1 x 1:squeeze@1550#2 x "},
    {"play: {a: hug, b: hug}, events: {b.pat: [{ui: y}], pat: [{ui: x}]}",
     "0:pat@50#1 x 1:pat@50#2 y "},
    {"play: {a: turn}, skippable: {a: hug}, events: {a.idle: {ui: x}}",
     "1:pat@800 tap 1:idle@1750#1 x "},
    {"move: cup, to: a, for: 3, events: {land: {ui: y}, apex: {ui: x}}",
     "0:apex@1500#1 x 0:land@3000#2 y "},
};

TEST_EACH(events_are_in_order_of_expected_time, COUNT_OF(moments)) {
    struct content *content = NULL;
    const struct step *step =
        program_of(&content, scratch_printf("{%s}", moments[index].step))->steps.steps;
    struct bytes out = {0};
    for (size_t i = 0; i < step->events.count; i++) {
        const struct event *event = &step->events.items[i];
        const struct handler *handler = &step->handlers[i];
        bytes_printf(&out, "%d:%s@%d", (int)event->controller, event->name,
                     (int)(handler->expected_us / 1000));
        if (event->slot)
            bytes_printf(&out, "#%d %s ", (int)event->slot, handler->steps.steps->text);
        if (event->sound)
            bytes_printf(&out, " %s ", event->sound);
    }
    ck_assert_str_eq(bytes_text(&out), moments[index].events);
    bytes_release(&out);
    content_destroy(content);
}

TEST(a_face_is_an_angle_a_point_or_a_name) {
    struct content *content = NULL;
    const struct step *steps =
        program_of(&content,
                   "{turn: a, to: -90}, {turn: a, to: [1, 2, 3]}, {turn: a, to: sofa.left}")
            ->steps.steps;
    ck_assert(steps[0].facing.set && steps[0].facing.value == 270000);
    ck_assert(point_equal(steps[1].face.at, (struct point){1000, 2000, 3000}));
    ck_assert(!strcmp(steps[2].face.entity, "sofa") && !strcmp(steps[2].face.part, "left"));
    content_destroy(content);
}
