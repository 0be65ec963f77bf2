/* The mistakes in record/kinds.inl and record/fields.inl that the compiler cannot catch. */
#include "content/step.h"
#include "record/field.h"
#include "support/scratch.h"
#include "support/test.h"

/* Each row's parts as text, such as "sim.apply sends why ". */
static const struct manifest_row {
    const char *name, *parts;
} step_rows[STEP_KIND_COUNT] = {
#define STEP(NAME, timing, compile, parts, ...) [STEP_##NAME] = {#NAME, #timing " " parts},
#define SIM(slot, function) "sim." #slot " "
#include "record/expand.inl"
};

static const struct manifest_row op_rows[OP_KIND_COUNT] = {
#define OP(number, NAME, name, flags, parts) [number] = {name, "" parts},
#define SIM(slot, function) "sim." #slot " "
#define RENDER(slot, function) "render." #slot " "
#define SENDS(kind) "sends "
#define WHY(verb, path) "why "
#include "record/expand.inl"
};

static bool has(const struct manifest_row *row, const char *part) {
    return strstr(row->parts, part);
}

TEST(every_step_can_be_started_wherever_a_scenario_may_put_it) {
    for (int kind = 0; kind < STEP_KIND_COUNT; kind++) {
        const struct manifest_row *row = &step_rows[kind];
        if (!row->name)
            continue;
        /* Any instant step may be in a handler, except these two, which refuse that themselves. */
        bool starts = has(row, "STEP_TIMED") || kind == STEP_CLAIM || kind == STEP_RELEASE;
        REQUIRE(has(row, "sim.start") == starts && has(row, "sim.prepare") == !starts,
                "the step %s needs SIM(%s, ...), and not the other", row->name,
                starts ? "start" : "prepare");
    }
}

TEST(every_operation_is_rendered_and_explained) {
    for (int kind = 1; kind < OP_KIND_COUNT; kind++) {
        const struct manifest_row *row = &op_rows[kind];
        REQUIRE(row->name, "no operation has the number %d", kind);
        REQUIRE(has(row, "sends") != has(row, "render.start"),
                "%s needs either SENDS(...) or RENDER(start, ...)", row->name);
        REQUIRE(has(row, "why") || kind == OP_ARB, "%s needs WHY(...)", row->name);
        /* A sound's `apply` only tells those who hear it. */
        REQUIRE(!has(row, "sim.apply") || (op_flags[kind] & OP_SETS_STATE) || kind == OP_SOUND,
                "%s has SIM(apply, ...), so it needs OP_SETS_STATE", row->name);
        REQUIRE(!has(row, "sim.complete") || !has(row, "sim.undo") || has(row, "sim.must_wait"),
                "%s could be emitted early, without `complete`; give it `must_wait`", row->name);
    }
}

static const struct {
    const struct type *type;
    const struct cue_traits *traits;
} families[] = {{&type_cue, cue_traits},
                {&type_audio_cue, audio_cue_traits},
                {&type_character_cue, character_cue_traits},
                {&type_op, NULL}};

static size_t count_members_named(const struct type *type, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < type->count; i++)
        count += text_equal(type->members[i].name, name);
    return count;
}

TEST_EACH(members_have_consecutive_keys_and_distinct_names, COUNT_OF(families)) {
    const struct type *type = families[index].type;
    for (size_t i = 0; i < type->count && type->members[i].key < FIRST_NOTE_KEY; i++) {
        const struct member *member = &type->members[i];
        REQUIRE(member->name && member->key == i, "%s needs a member with the key %zu next",
                type->name, i);
        REQUIRE(count_members_named(type, member->name) == 1, "%s has two of %s", type->name,
                member->name);
    }
}

TEST(cues_have_distinct_names_and_promise_only_members_that_exist) {
    const char *names = " ";
    for (size_t i = 0; families[i].traits; i++) {
        const struct type *type = families[i].type;
        for (size_t kind = 1; kind < type->members[0].type->count; kind++) {
            const struct cue_traits *traits = &families[i].traits[kind];
            REQUIRE(traits->name, "no %s has the number %zu", type->name, kind);
            REQUIRE(!strstr(names, scratch_printf(" %s ", traits->name)), "two cues are named %s",
                    traits->name);
            names = scratch_printf("%s%s ", names, traits->name);
            for (const char *const *name = traits->always; *name; name++)
                REQUIRE(count_members_named(type, *name), "the cue %s promises %s, which no %s has",
                        traits->name, *name, type->name);
        }
    }
}

/* Separate rows would compile, but SENDS would not copy the one to the other. */
TEST(a_member_of_both_operations_and_cues_is_one_row) {
    static const char only_in_ops[] = " "
#define MEMBER(...)
#define OP_MEMBER(key, member, ...) #member " "
#include "record/expand.inl"
        ;
#define MEMBER(...)
#define CUE_MEMBER(key, member, ...)                                                               \
    REQUIRE(!strstr(only_in_ops, " " #member " "), "make " #member " one MEMBER row");
#include "record/expand.inl"
}

TEST(each_field_id_is_used_once) {
    int uses[256] = {0};
    size_t count = 0;
    for (const struct table_about *table = tables; table < tables + TABLE_COUNT; table++) {
        for (size_t i = 0; i < table->fields->count; i++, count++) {
            REQUIRE(table->fields->members[i].key < COUNT_OF(uses), "a field's id is too high");
            uses[table->fields->members[i].key]++;
        }
    }
    for (size_t id = 1; id <= count; id++)
        REQUIRE(uses[id] == 1, "%d fields have the id %zu", uses[id], id);
}

/* A member at its default is left out of a cue, which means "keep the field's value". */
TEST(a_cue_can_set_each_of_its_fields_back_to_zero) {
    const struct type *targets[] = {tables[TABLE_ENTITIES].fields, tables[TABLE_DOORS].fields};
    for (size_t i = CUE_FIRST_PAYLOAD_KEY; i < type_cue.count; i++) {
        const struct member *member = &type_cue.members[i];
        enum form form = member->type->form;
        for (size_t k = 0; k < COUNT_OF(targets); k++)
            REQUIRE(!count_members_named(targets[k], member->name) ||
                        (form != FORM_INT && form != FORM_BOOL && form != FORM_POINT),
                    "the member %s sets a field, so it needs a type_maybe_ type", member->name);
    }
}
