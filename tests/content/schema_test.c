/* The schema for editors and the manual know the same keys as the loader. */
#include "content/compile/values.h"
#include "content/fixture.h"
#include "content/inputs.h"

#include <jansson.h>

static const struct {
    const char *definition; /* NULL for the top level */
    const struct keys *keys;
} maps[] = {
    {NULL, &keys_scenario},
    {"level", &keys_level},
    {"walker", &keys_walker},
    {"door", &keys_door},
    {"character", &keys_character},
    {"step_noise", &keys_step_noise},
    {"material", &keys_material},
    {"zone", &keys_zone},
    {"link", &keys_link},
    {"voice", &keys_voice},
    {"voice_set", &keys_voice_set},
    {"exertion", &keys_exertion},
    {"rhythm", &keys_rhythm},
    {"direction", &keys_direction},
    {"clip", &keys_clip},
    {"event", &keys_clip_event},
    {"sound", &keys_sound},
    {"entity", &keys_entity},
    {"part", &keys_part},
    {"solid", &keys_solid},
    {"sight", &keys_sight},
    {"variable", &keys_variable},
    {"entity_value", &keys_entity_value},
    {"var_value", &keys_var_value},
    {"need", &keys_need},
    {"offer", &keys_offer},
    {"catch_up", &keys_catch_up},
    {"stall", &keys_stall},
    {"does", &keys_does},
    {"condition", &keys_condition},
    {"cancel_command", &keys_cancel},
    {"steer_command", &keys_steer},
    {"dump_command", &keys_dump},
    {"interaction", &keys_interaction},
    {"mark", &keys_mark},
};

/* A step or a command has `at` too, for when it is in a script. */
static void require_same_keys(const char *definition, const struct keys *keys, bool timed) {
    json_error_t why;
    json_t *schema =
        json_load_file(source_path("schema/scenario.schema.json"), JSON_REJECT_DUPLICATES, &why);
    REQUIRE(schema, "%s", why.text);
    const char *manual = scratch_read(source_path("docs/scenario.md"));
    const json_t *map =
        definition ? json_object_get(json_object_get(schema, "definitions"), definition) : schema;
    const json_t *properties = json_object_get(map, "properties");
    size_t count = timed;
    for (; keys; keys = keys->more) {
        for (const char *const *word = keys->words; *word; word++, count++) {
            REQUIRE(json_object_get(properties, *word), "the schema lacks %s", *word);
            REQUIRE_CONTAINS(manual, scratch_printf("`%s`", *word));
        }
    }
    ck_assert_uint_eq(json_object_size(properties), count);
    ck_assert(json_is_false(json_object_get(map, "additionalProperties")));
    json_decref(schema);
}

TEST_EACH(each_map_has_the_keys_that_the_loader_takes, COUNT_OF(maps)) {
    const char *definition = maps[index].definition;
    require_same_keys(definition, maps[index].keys, definition && strstr(definition, "_command"));
}

TEST_EACH(each_step_has_the_keys_that_the_loader_takes, STEP_KIND_COUNT) {
    const struct keys *keys = &step_forms[index].keys;
    require_same_keys(scratch_printf("%s_step", keys->words[0]), keys, true);
    REQUIRE(strstr(scratch_read(source_path("schema/scenario.schema.json")),
                   scratch_printf("\"#/definitions/%s_step\"", keys->words[0])),
            "any_step lacks %s_step", keys->words[0]);
}

TEST(the_schema_asks_nothing_of_an_included_file) {
    json_t *schema = json_load_file(source_path("schema/scenario.schema.json"), 0, NULL);
    ck_assert(json_object_get(json_object_get(schema, "properties"), "troupe"));
    ck_assert_ptr_null(json_object_get(schema, "required"));
    json_decref(schema);
}

static const char *example_in_manual(const char *fence) {
    const char *start = strstr(scratch_read(source_path("docs/scenario.md")), fence);
    REQUIRE(start, "the manual has no %s", fence);
    start += strlen(fence);
    return scratch_printf("%.*s", (int)strcspn(start, "`"), start);
}

TEST(the_examples_in_the_manual_load) {
    struct content *content = fixture_content(example_in_manual("```yaml"));
    const char *path = scratch_write("in.jsonl", example_in_manual("```json"));
    struct pool pool = {0};
    struct inputs inputs;
    struct error error;
    REQUIRE_OK(inputs_load(content, path, &pool, &inputs, &error), error);
    ck_assert(content->script.count == 1 && inputs.commands.count == 2);
    pool_release(&pool);
    content_destroy(content);
}
