/* A scenario's doors, and the steps that change a level. */
#include "acoustics/hearing.h"
#include "content/fixture.h"
#include "content/limits.h"
#include "world/world.h"

_Static_assert((int)LIMIT_LEAST_HEIGHT_MM == (int)HEARING_EAR_HEIGHT_MM, "ears fit in any grid");

/* `rest` begins on line 4. */
static const char *with_three_doors(const char *rest) {
    return scratch_printf("troupe: 1\nlevel: {text: \".+.//.+.\"}\n"
                          "actors: {ann: {at: [0.5, 0.5]}}\n%s",
                          rest);
}

TEST(doors_are_named_and_start_as_written) {
    struct content *content = fixture_content(with_three_doors(
        "listener: ann\ndoors: {front: {at: [2, 1.2, 0.5], locked: true, transmission: 0}}"));
    ck_assert_str_eq(content->listener, "ann");
    ck_assert_uint_eq(content->doors.count, 3);
    const struct door_def *doors = content->doors.items;
    ck_assert_ptr_eq(map_get_text(&content->door_names, "front"), &doors[0]);
    ck_assert_ptr_eq(map_get_text(&content->door_names, "door_1"), &doors[1]);
    ck_assert_ptr_eq(map_get_text(&content->door_names, "door_2"), &doors[2]);
    ck_assert(point_equal(doors[0].at, (struct point){2000, 0, 500}));
    ck_assert(point_equal(doors[1].at, (struct point){4000, 0, 500}));
    struct world *world = NULL;
    struct error error;
    REQUIRE_OK(content_make_world(content, &world, &error), error);
    ck_assert(world_door_is_wall(world, 1) && world_door(world, 1)->transmission == 0);
    ck_assert(world_door(world, 2)->open && !world_door(world, 3)->open);
    ck_assert_int_eq(world_door(world, 3)->transmission, 500);
    world_destroy(world);
    content_destroy(content);
}

TEST(a_door_is_a_lane_to_its_step_and_a_point_to_others) {
    struct content *content = fixture_content(with_three_doors(
        "interactions: {go: {steps: [{route: ann, to: door_3}, {door: door_3, open: false},"
        " {demolish: ann, radius: 2}, {demolish: [1, 2]}]}}"));
    const struct program *program = map_get_text(&content->programs, "go");
    ck_assert_str_eq(fixture_describe(program, program->steps),
                     "route(ann) door(ann,door_3) demolish(ann,door_3) demolish(ann,door_3)");
    const struct step *steps = program->steps.steps;
    ck_assert(steps[0].to.kind == REF_POINT && steps[0].to.at.x == 6500);
    ck_assert(steps[1].door->number == 3 && steps[1].open.set && !steps[1].open.value);
    ck_assert(!steps[1].locked.set);
    ck_assert(steps[2].to.kind == REF_ENTITY && steps[2].radius_mm == 2000);
    ck_assert(steps[3].to.kind == REF_POINT && steps[3].radius_mm == 0);
    content_destroy(content);
}

static const struct {
    const char *rest, *words;
} mistakes[] = {
    {"doors: {a: {at: [5.6, 0.5]}}", "4:17: [5.6, 0.5] is not in a door's cell; the nearest door "
                                     "is at [6.5, 0.5]"},
    {"doors: {a: {at: [3.5, 0.5]}, b: {at: [4.5, 0.5]}}", "already named \"a\""},
    {"doors: {a: }", "a door needs \"at\""},
    {"doors: {ann: {at: [1.5, 0.5]}}", "4:9: \"ann\" names both a door and an entity"},
    {"objects: {door: {count: 2}}", "\"door_1\" names both"},
    {"script: [{spawn: door, like: ann}]", "\"door_2\", which is a door"},
    {"doors: {a: {at: [1.5, 0.5], transmission: 2}}", "from 0 to 1"},
    {"doors: {a: {at: [1.5, 0.5], size: 1}}", "are for meshes"},
    {"script: [{door: door_1}]", "needs \"open\" or \"locked\""},
    {"script: [{door: dor_1, open: true}]", "did you mean \"door_1\""},
    {"script: [{remove: door_1}]", "\"door_1\" is a door"},
    {"interactions: {i: {roles: [d], steps: [{door: d, open: true}]}}", "not a role"},
    {"listener: an", "did you mean \"ann\""},
};

TEST_EACH(a_mistake_about_a_door_is_named, COUNT_OF(mistakes)) {
    const char *refusal = fixture_refusal(with_three_doors(mistakes[index].rest));
    REQUIRE_CONTAINS(refusal, mistakes[index].words);
}

TEST(doors_and_ears_need_room) {
    REQUIRE_CONTAINS(fixture_refusal("troupe: 1\ndoors: {a: {at: [1, 1]}}"), "need a level");
    REQUIRE_CONTAINS(fixture_refusal("troupe: 1\nlevel: {text: ., height: 1.5}"), "at least 1.6");
}
