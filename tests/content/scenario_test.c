/* What a good scenario compiles to, however it was written or saved. */
#include "content/fixture.h"

static const struct kind *kind_of(const struct content *content, const char *name) {
    const struct kind *kind = map_get_text(&content->kinds, name);
    REQUIRE(kind, "there is no %s", name);
    return kind;
}

static struct content *load(const char *path) {
    struct content *content = NULL;
    struct error error;
    REQUIRE_OK(content_load(path, NULL, &content, &error), error);
    return content;
}

TEST(empty_sections_and_entries_give_the_defaults) {
    struct content *content =
        fixture_content("troupe: 1\nlevel:\nclips:\nscript:\nactors:\n  ann:\n");
    const struct kind *ann = kind_of(content, "ann");
    ck_assert(!content->duration_us.set && content->seed == 1);
    ck_assert(content->tick_rate == 30 && content->frame_rate == 60);
    ck_assert(ann->actor && ann->speed == 1400 && ann->hearing == 1000 && !ann->avoidance);
    ck_assert(ann->catch_up.route_rate == 1500 && ann->catch_up.resync_after_us == 2000000);
    content_destroy(content);
}

TEST(the_cast_is_in_the_order_written_and_names_are_text) {
    struct content *content = fixture_content("troupe: 1\nactors: {no: , 12: {count: 2}, ghost: "
                                              "{count: 0, hearing: 3}}\nobjects: {null: , 猫: }");
    static const char *const names[] = {"no", "12_1", "12_2", "null", "猫"};
    ck_assert_uint_eq(content->cast.count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ck_assert_str_eq(content->cast.items[i].name, names[i]);
    ck_assert_int_eq(content->keenest_hearing, 3000);
    content_destroy(content);
}

TEST(a_variable_is_a_number_a_boolean_or_text) {
    struct content *content = fixture_content(
        "troupe: 1\nactors: {a: {vars: {n: -1.2345, b: true, t: no, q: '1', s: !!str true}}}");
    const struct var *vars = kind_of(content, "a")->vars.items;
    ck_assert(vars[0].value.kind == VALUE_NUMBER && vars[0].value.number == -1235);
    ck_assert(vars[1].value.kind == VALUE_BOOL && vars[1].value.number == 1);
    for (size_t i = 2; i < 5; i++)
        ck_assert_int_eq(vars[i].value.kind, VALUE_TEXT);
    content_destroy(content);
}

TEST(a_map_overrides_what_it_merges_and_earlier_merges_win) {
    struct content *content = fixture_content("troupe: 1\nactors:\n"
                                              "  a: &a {speed: 2, hearing: 2}\n"
                                              "  b: &b {hearing: 3, facing: 3}\n"
                                              "  c: {<<: [*a, *b], speed: 4}\n");
    const struct kind *merged = kind_of(content, "c");
    ck_assert(merged->speed == 4000 && merged->hearing == 2000 && merged->facing == 3000);
    content_destroy(content);
}

TEST(an_entity_catches_up_as_the_scenario_does_unless_it_says_otherwise) {
    struct content *content =
        fixture_content("troupe: 1\ncatch_up: {route_rate: 2}\n"
                        "actors: {a: {catch_up: {resync_after: 5}}, b: {catch_up: false}}");
    struct catch_up own = kind_of(content, "a")->catch_up;
    struct catch_up off = kind_of(content, "b")->catch_up;
    ck_assert(own.enabled && own.route_rate == 2000 && own.resync_after_us == 5000000);
    ck_assert(!off.enabled && off.route_rate == 1000 && off.resync_after_us == INT64_MAX);
    content_destroy(content);
}

TEST(an_entity_plays_the_first_role_left_open) {
    struct content *content =
        fixture_content("troupe: 1\ninteractions: {i: {roles: [goal, self]}}\n"
                        "actors: {a: {does: {do: i, with: {goal: [1, 2]}}}}");
    const struct ref *with = kind_of(content, "a")->does.with.items;
    ck_assert(with[0].kind == REF_POINT && with[1].kind == REF_NONE);
    content_destroy(content);
}

TEST(a_whole_name_is_tried_before_a_part_and_a_role_before_an_entity) {
    struct content *content = fixture_content(
        "troupe: 1\nobjects: {a: {parts: [b]}, a.b: {parts: [c]}}\n"
        "interactions: {i: {roles: [a], steps: [{route: a, to: a.b, face: a.b.c}]}}");
    const struct program *program = map_get_text(&content->programs, "i");
    const struct step *step = program->steps.steps;
    ck_assert_int_eq(step->subject.kind, REF_ROLE);
    ck_assert(!strcmp(step->to.entity, "a.b") && !step->to.part);
    ck_assert(!strcmp(step->face.entity, "a.b") && !strcmp(step->face.part, "c"));
    content_destroy(content);
}

TEST(json_may_have_tabs_surrogate_pairs_and_exact_decimals) {
    struct content *content = fixture_content(
        "{\n\t\"troupe\"\n\t: 1, \"seed\": 9007199254740993,\n"
        "\t\"actors\": {\"\\ud83d\\ude00\\/\": {\"speed\": 1.0005, \"at\": [1e1, -0.0005]}}\n}");
    const struct kind *kind = kind_of(content, "😀/");
    ck_assert(content->seed == UINT64_C(9007199254740993) && kind->speed == 1001);
    ck_assert(point_equal(kind->at, (struct point){10000, 0, -1}));
    content_destroy(content);
}

static const char room[] = "troupe: 1\nlevel:\n  text: |\n    ####\n    #..#\n    ####\n"
                           "actors:\n  a: {at: random, count: 20}";

static const struct {
    const char *start, *line_end;
    bool utf16;
} savings[] = {
    {"\xef\xbb\xbf", "\n", false}, {"", "\r\n", false},        {"", "\r", false},
    {"\n \t\n", " \t\n", false},   {"\xff\xfe", "\r\n", true},
};

TEST_EACH(how_a_file_was_saved_does_not_matter, COUNT_OF(savings)) {
    struct bytes saved = {0};
    bytes_append_text(&saved, savings[index].start);
    for (const char *at = room; *at; at++) {
        const char plain[] = {*at, '\0'};
        for (const char *out = *at == '\n' ? savings[index].line_end : plain; *out; out++)
            bytes_append(&saved, (char[]){*out, '\0'}, savings[index].utf16 ? 2 : 1);
    }
    struct content *content = load(scratch_write_bytes("s.yaml", saved.data, saved.size));
    struct content *clean = fixture_content(room);
    ck_assert(content->hash == clean->hash && content->cast.count == 20);
    bytes_release(&saved);
    content_destroy(content);
    content_destroy(clean);
}

TEST(a_random_start_is_on_the_floor_and_depends_on_name_and_seed) {
    struct content *content = fixture_content(room);
    const struct cast_member *cast = content->cast.items;
    for (size_t i = 1; i < content->cast.count; i++) {
        struct point at = content_start(content, &cast[i], 7);
        ck_assert(at.x >= 1000 && at.x <= 3000 && at.z >= 1000 && at.z <= 2000);
        ck_assert(!point_equal(at, content_start(content, &cast[i - 1], 7)));
        ck_assert(!point_equal(at, content_start(content, &cast[i], 8)));
    }
    content_destroy(content);
}

TEST(a_level_file_is_found_beside_the_scenario_and_is_not_needed_again) {
    const char *path = scratch_write("game/s.yaml", "troupe: 1\nlevel: {file: maps/room.txt}\n");
    struct content *restored = NULL;
    struct error error;
    ck_assert_int_eq(content_load(path, NULL, &restored, &error), STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "game/s.yaml:2:15: cannot load the level");

    scratch_write("game/maps/room.txt", "#.\n");
    struct content *content = load(path);
    scratch_write("game/maps/room.txt", ".#\n");
    struct content *edited = load(path);
    struct bytes level = {0};
    level_encode(content->level, &level);
    REQUIRE_OK(content_restore_sources(&content->source, 1, bytes_span(&level), &restored, &error),
               error);
    ck_assert_str_eq(content->source.name, "s.yaml");
    ck_assert(restored->hash == content->hash && edited->hash != content->hash);
    bytes_release(&level);
    content_destroy(content);
    content_destroy(edited);
    content_destroy(restored);
}
