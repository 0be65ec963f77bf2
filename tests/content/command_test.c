/* Commands from a script, from JSON Lines and from a recording, and their canonical JSON. */
#include "content/fixture.h"
#include "content/inputs.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>

#define MEET "interactions: {meet: {roles: [a, b], steps: [{route: a, to: b}]}}\n"

/* The JSON has ' for ". */
static const struct {
    const char *yaml, *json;
} spellings[] = {
    {"{speed: +1.50, to: [1e1, .5], at: 3, route: ann}",
     "{'route':'ann','to':[10,0.5],'speed':1.5}"},
    {"{with: {b: [1, 2.0], a: bob}, do: meet}", "{'do':'meet','with':{'a':'bob','b':[1,2]}}"},
    {"{only: meet, cancel: ann}", "{'cancel':'ann','only':'meet'}"},
    {"{dump: 1.50}", "{'dump':'1.50'}"},
    {"{now: True, ui: \"a\\tb\"}", "{'ui':'a\\u0009b','now':true}"},
    {"{vars: {z: 01, a: '1', m: no}, set: cup, add: }",
     "{'set':'cup','vars':{'z':1,'a':'1','m':'no'},'add':null}"},
    {"{events: {pat: {from: sofa.left, sound: oof}}, play: {bob: hug, ann: [sit]}}",
     "{'play':{'bob':'hug','ann':['sit']},'events':{'pat':{'sound':'oof','from':'sofa.left'}}}"},
    {"{steps: [{like: ball, spawn: b}, {for: 0.0000014, wait: b}], repeat: 2e0}",
     "{'repeat':2,'steps':[{'spawn':'b','like':'ball'},{'wait':'b','for':0.000001}]}"},
};

static const char *double_quoted(const char *text) {
    char quoted[512] = "";
    for (size_t i = 0; text[i] && i + 1 < sizeof quoted; i++)
        quoted[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    return scratch_printf("%s", quoted);
}

static const char *steps_of(const struct command *command) {
    const struct program *program = command->call.program;
    return program ? fixture_describe(program, program->steps) : "";
}

TEST_EACH(canonical_json_compiles_to_the_same_command, COUNT_OF(spellings)) {
    struct content *content = fixture_content(
        fixture_with_cast(scratch_printf(MEET "script: [%s]", spellings[index].yaml)));
    const struct command *written = content->script.items;
    ck_assert_str_eq(written->json, double_quoted(spellings[index].json));
    struct pool pool = {0};
    struct command again;
    struct error error;
    REQUIRE_OK(content_restore_command(content, written->json, &pool, &again, &error), error);
    ck_assert_str_eq(again.json, written->json);
    ck_assert_str_eq(steps_of(&again), steps_of(written));
    ck_assert(again.kind == written->kind && written->line == 3 && again.line == 0);
    pool_release(&pool);
    content_destroy(content);
}

static enum status load_inputs(const struct content *content, const char *text, struct pool *pool,
                               struct commands *commands, struct error *error) {
    const char *path = scratch_write("in.jsonl", double_quoted(text));
    struct inputs inputs;
    enum status status = inputs_load(content, path, pool, &inputs, error);
    *commands = inputs.commands;
    return status;
}

TEST(inputs_are_sorted_by_time_and_may_name_what_they_spawn) {
    struct content *content = fixture_content(fixture_with_cast(""));
    struct pool pool = {0};
    struct commands commands;
    struct error error;
    const char *text = "\xef\xbb\xbf{'at': 2, 'remove': 'b_2'} \r\n\r\n \t\r\n"
                       "{'at': 0.0000005, 'spawn': 'b', 'like': 'ball'}\r\n{'at': 2, 'dump': 'x'}";
    REQUIRE_OK(load_inputs(content, text, &pool, &commands, &error), error);
    ck_assert_uint_eq(commands.count, 3);
    ck_assert(!strcmp(commands.items[0].name, "spawn") && commands.items[0].at_us == 1);
    ck_assert(!strcmp(commands.items[1].name, "remove") && commands.items[2].kind == COMMAND_DUMP);
    pool_release(&pool);
    content_destroy(content);
}

static const struct {
    const char *text, *message;
} bad_inputs[] = {
    {"\n{'dump': 'x'}", "in.jsonl:2:1: an input needs \"at\""},
    {"{'at': 1, 'dump': 'é', 'onyl': 1}", "in.jsonl:1:24: unknown key \"onyl\""},
    {"{'at': 1, 'cancel': 'bobb'}", "in.jsonl:1:21: unknown entity \"bobb\"; did you mean \"bob\""},
    {"{'at': 1, 'dump': 'x'}\n{'at': 1,\n'dump': 'x'}", "in.jsonl:2:9: bad JSON"},
    {"{'at': 1, 'at': 2}", "duplicate object key"},
    {"[{'at': 1, 'dump': 'x'}]", "in.jsonl:1:1: a command must be a map"},
    {"{'at': -1, 'dump': 'x'}", "in.jsonl:1:8: at must be from 0"},
    {"{'at': 1, 'resync': 'ann', 'hold': true}", "only the renderer"},
    {"{'at': 1, 'spawn': 'new.left', 'like': 'cup'}", "reads as the part"},
};

TEST_EACH(a_bad_input_is_refused_at_its_mistake, COUNT_OF(bad_inputs)) {
    struct content *content = fixture_content(fixture_with_cast(""));
    struct pool pool = {0};
    struct commands commands;
    struct error error;
    enum status status = load_inputs(content, bad_inputs[index].text, &pool, &commands, &error);
    ck_assert_int_eq(status, STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, bad_inputs[index].message);
    pool_release(&pool);
    content_destroy(content);
}

TEST(a_recorded_command_may_name_anyone_and_may_be_a_resync) {
    struct content *content = fixture_content(fixture_with_cast(""));
    struct pool pool = {0};
    struct command command;
    struct error error;
    const char *json = double_quoted("{'route':'mr.new','to':'couch.left'}");
    REQUIRE_OK(content_restore_command(content, json, &pool, &command, &error), error);
    const struct step *step = command.call.program->steps.steps;
    ck_assert(!strcmp(step->subject.entity, "mr.new") && !strcmp(step->to.entity, "couch"));
    json = double_quoted("{'resync':'b_7','hold':true}");
    REQUIRE_OK(content_restore_command(content, json, &pool, &command, &error), error);
    ck_assert(command.kind == COMMAND_RESYNC && command.hold && !strcmp(command.entity, "b_7"));
    pool_release(&pool);
    content_destroy(content);
}

static const char *const interruptions[] = {"{cancel: ann}", "{do: urgent, with: {a: ann}}"};

TEST_EACH(parenting_that_may_have_been_undone_is_not_a_cycle, COUNT_OF(interruptions)) {
    struct content *content = fixture_content(fixture_with_cast(scratch_printf(
        "interactions: {urgent: {roles: [a], priority: 1}, carry: {steps: [{parent: cup, to: ann}, "
        "{wait: ann, for: 9}], on_cancel: [{parent: cup, to: none}]}}\n"
        "script: [{do: carry}, %s, {parent: ann, to: cup}]",
        interruptions[index])));
    ck_assert_uint_eq(content->script.count, 3);
    content_destroy(content);
}

/* As glibc's malloc does when brk fails and mmap then succeeds. */
static void *allocate_and_set_errno(size_t size) {
    void *memory = malloc(size);
    errno = ENOMEM;
    return memory;
}

TEST(an_allocation_that_succeeds_may_leave_errno_set) {
    struct content *content = fixture_content("troupe: 1\n");
    struct pool pool = {0};
    struct command command;
    struct error error;
    json_set_alloc_funcs(allocate_and_set_errno, free);
    enum status status =
        content_restore_command(content, "{\"dump\": \"why\"}", &pool, &command, &error);
    json_set_alloc_funcs(malloc, free);
    REQUIRE_OK(status, error);
    ck_assert_str_eq(command.text, "why");
    pool_release(&pool);
    content_destroy(content);
}
