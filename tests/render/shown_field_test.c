/* Entity fields that the renderer knows only by their cues. `rate` and `clip` stand in for such
 * fields, in a cue of the kind `vars`. */
#include "content/fixture.h"
#include "render/job.h"
#include "render/shown_entity.h"

static void set(struct render *render, int64_t id, int64_t stamp_us, struct cue cue) {
    cue.kind = CUE_VARS;
    shown_entity_set_fields(render, &(struct op){.id = id, .stamp_us = stamp_us, .actor = "ann"},
                            cue);
}

/* Empties the records, and returns them as "spawn; vars 5 -; overrule rate; ". */
static const char *take_text(struct render *render, struct bytes *records) {
    const char *text = "";
    struct span rest = bytes_span(records);
    for (struct record record; !record_take(&rest, &record);) {
        union record_value value;
        struct error error;
        REQUIRE_OK(record_get(&record, &render->scratch, &value, &error), error);
        if (record.kind == RECORD_OVERRULE)
            text = scratch_printf("%soverrule %s; ", text, value.overrule.field);
        else if (value.cue.kind == CUE_VARS)
            text = scratch_printf("%svars %d %s; ", text, (int)value.cue.rate,
                                  value.cue.clip ? value.cue.clip : "-");
        else
            text = scratch_printf("%s%s; ", text, type_cue_kind.names[value.cue.kind]);
    }
    records->size = 0;
    return text;
}

/* A new entity of the same name keeps only what was set after its spawn's stamp. */
static void respawn(void *context) {
    struct render *render = context;
    shown_entity_spawn(
        render, &(struct job){.op = {.id = 4, .stamp_us = 15, .actor = "ann", .like = "ann"}});
    ck_assert_str_eq(take_text(render, render->records), "remove; spawn; vars 5 -; ");
}

static void play(void *context) {
    struct render *render = context;
    struct bytes *records = render->records;
    shown_entities_populate(render);
    set(render, 1, 20, (struct cue){.rate = 5});
    set(render, 2, 10, (struct cue){.rate = 7, .clip = "late"});
    set(render, 3, 15, (struct cue){.rate = 9});
    ck_assert_str_eq(take_text(render, records),
                     "vars 5 -; overrule rate; vars 0 late; overrule rate; ");

    struct shown_entity *ann = shown_entity_named(render, "ann");
    ck_assert_int_eq(shown_entity_introduce(render, ann, 0, RECORD_RECAP, records), 3);
    ck_assert_str_eq(take_text(render, records), "spawn; vars 5 -; vars 0 late; ");

    /* A restored renderer has the fields and their stamps. */
    struct bytes state = {0};
    struct bytes feedback = {0};
    struct render *restored = NULL;
    struct error error;
    render->begun = true;
    render->feedback = &feedback;
    REQUIRE_OK(render_save(render, &state, &error), error);
    REQUIRE_OK(render_restore(&(struct render_def){.content = render->content, .records = records},
                              bytes_span(&state), &restored, &error),
               error);
    REQUIRE_OK(pool_run(&restored->pool, respawn, restored, &error), error);
    respawn(render);
    render_destroy(restored);
    bytes_release(&state);
}

TEST(the_latest_stamp_wins_each_field_and_scenes_repeat_it) {
    struct content *content = fixture_content("troupe: 1\nactors: {ann: {at: [0, 0]}}\n");
    struct bytes records = {0};
    struct render *render = NULL;
    struct error error;
    REQUIRE_OK(render_create(&(struct render_def){.content = content, .records = &records}, &render,
                             &error),
               error);
    REQUIRE_OK(pool_run(&render->pool, play, render, &error), error);
    render_destroy(render);
    bytes_release(&records);
    content_destroy(content);
}
