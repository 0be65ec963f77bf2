/* `troupe log --inputs`, `--cues` and `--records`: the listings with a row for each record. */
#include "apps/listing/walk.h"
#include "log/describe.h"

#include <jansson.h>

static bool kind_is_wanted(const struct listing *listing, const char *kind) {
    return !listing->def.kind || text_equal(listing->def.kind, kind);
}

static enum status print_input(struct listing *listing, const struct record *record, void *context,
                               struct error *error) {
    (void)context;
    struct input input;
    if (record->kind == RECORD_RELOAD) {
        struct reload reload;
        if (record_get(record, &listing->arena, &reload, error))
            return error->status;
        listing->text.size = 0;
        describe_reload(&listing->text, &reload);
    }
    if (record->kind != RECORD_INPUT || listing->tick < listing->from_tick)
        return STATUS_OK;
    if (record_get(record, &listing->arena, &input, error))
        return error->status;
    if (describe_input_is_reload(&input) && listing->text.size)
        input.command = bytes_text(&listing->text);
    if (!kind_is_wanted(listing, input.kind) ||
        (listing->def.entity && !describe_input_names(&input, listing->def.entity)))
        return STATUS_OK;
    listing_put_time(listing, SOME_INT(tick_start_us(listing->tick, listing->tick_rate)));
    rows_integer(&listing->rows, listing->tick);
    rows_text(&listing->rows, type_origin.names[input.origin]);
    rows_text(&listing->rows, input.kind);
    listing_put_line(listing, input.line);
    /* Nothing has yet checked that the recording's text is JSON. */
    json_t *command = input.command ? json_loads(input.command, 0, NULL) : NULL;
    (command ? rows_json : rows_text)(&listing->rows, input.command);
    json_decref(command);
    return STATUS_OK;
}

enum status listing_inputs(struct listing *listing, struct error *error) {
    static const char *const columns[] = {"tick", "origin", "kind", "line", "command", NULL};
    if (listing_find_reloads(listing, error))
        return error->status;
    return listing_walk_rows(listing, "at_ms", columns, listing->from_tick, listing->to_tick,
                             print_input, NULL, error);
}

/* Numbers a cue of any type, and prints it if it passes the filters. `head` has the members that
 * all types of cue share. */
static void print_row(struct listing *listing, int64_t *seq, const char *kind,
                      const struct cue *head, const struct type *type, const void *value) {
    const char *entity = listing->def.entity;
    ++*seq;
    if (head->at_us < listing->def.from_us || head->at_us > listing->def.to_us ||
        !kind_is_wanted(listing, kind) ||
        (entity && !text_equal(entity, head->actor) && !text_equal(entity, head->parent) &&
         !text_equal(entity, head->source)))
        return;
    listing_put_time(listing, SOME_INT(head->at_us));
    rows_integer(&listing->rows, *seq);
    rows_text(&listing->rows, kind);
    rows_id(&listing->rows, head->op);
    rows_text(&listing->rows, head->actor);
    (listing->def.json ? json_put_from : describe_members)(&listing->rows.value, type, value,
                                                           CUE_FIRST_PAYLOAD_KEY);
    rows_built_json(&listing->rows);
}

static enum status print_cue(struct listing *listing, const struct record *record, void *seq,
                             struct error *error) {
    union record_value value;
    const struct audio_cue *audio = &value.audio_cue;
    const struct character_cue *own = &value.character_cue;
    const struct outcome_cue *outcome = &value.outcome_cue;
    if (!record_is_cue(record->kind))
        return STATUS_OK;
    if (record_get(record, &listing->arena, &value, error))
        return error->status;
    if (record->kind == RECORD_CUE)
        print_row(listing, seq, type_cue_kind.names[value.cue.kind], &value.cue, &type_cue, &value);
    else if (record->kind == RECORD_OUTCOME)
        print_row(
            listing, seq, cue_traits_of(&type_outcome_cue, outcome)->name,
            &(struct cue){.at_us = outcome->at_us, .op = outcome->op, .actor = outcome->actor},
            &type_outcome_cue, outcome);
    else if (record->kind == RECORD_CHARACTER)
        print_row(listing, seq, type_character_cue_kind.names[own->kind],
                  &(struct cue){.at_us = own->at_us, .op = own->op, .actor = own->actor},
                  &type_character_cue, own);
    else
        print_row(listing, seq, type_audio_kind.names[audio->kind],
                  &(struct cue){.at_us = audio->at_us,
                                .op = audio->op,
                                .actor = audio->actor,
                                .source = audio->source},
                  &type_audio_cue, audio);
    return STATUS_OK;
}

static enum status check_cue_kind(struct listing *listing, struct error *error) {
    const struct type *const sorts[] = {&type_cue_kind, &type_audio_kind, &type_character_cue_kind,
                                        &type_outcome_cue_kind};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(sorts); i++)
        count += sorts[i]->count;
    const char **names = arena_try_alloc(&listing->arena, count, sizeof *names);
    if (!names)
        return error_no_memory(error);
    for (size_t i = 0, filled = 0; i < COUNT_OF(sorts); i++)
        for (size_t k = 0; k < sorts[i]->count; k++)
            names[filled++] = sorts[i]->names[k];
    return listing_check_kind(listing, names, count, error);
}

enum status listing_cues(struct listing *listing, struct error *error) {
    static const char *const columns[] = {"seq", "cue", "op", "actor", "detail", NULL};
    if (check_cue_kind(listing, error))
        return error->status;
    /* All of the log: `seq` counts from its start, and a cue may lie any way after its time. */
    int64_t seq = 0;
    return listing_walk_rows(listing, "at_ms", columns, 0, INT64_MAX, print_cue, &seq, error);
}

/* Writes the line up to its value. `tick` is -1 in the preamble. */
static struct writer begin_line(struct listing *listing, const char *kind, int64_t tick) {
    struct writer json = writer_json(&listing->text);
    writer_begin_object(&json, NULL);
    writer_text(&json, "record", kind);
    if (tick >= 0)
        writer_int(&json, "tick", tick);
    return json;
}

static void print_preamble(struct listing *listing, enum record_kind kind, const void *values,
                           size_t count) {
    const struct record_about *about = &record_kinds[kind];
    for (size_t i = 0; i < count && kind_is_wanted(listing, about->name); i++) {
        struct writer json = begin_line(listing, about->name, -1);
        writer_value(&json, "value", about->type, (const char *)values + i * about->type->size);
        output_end_json(listing->def.out, &json);
    }
}

/* Writes a change with its cells by name. The replica has already validated them. */
static void write_change(struct listing *listing, struct writer *json, const struct type *type,
                         struct change change) {
    struct span cells = change.cells;
    struct bytes part = {0};
    change.cells = (struct span){0};
    writer_begin_object(json, "value");
    json_put(&part, type, &change);
    writer_merge(json, &part);
    if (!codec_enter_map(&cells)) {
        uint64_t field = 0;
        struct span value;
        writer_begin_object(json, "cells");
        while (!part.failed && !codec_take_entry(&cells, &field, &value)) {
            part.size = 0;
            state_replica_put_value(listing->replica, &part, (int64_t)field, value);
            writer_encoded(json, state_replica_field_name(listing->replica, (int64_t)field),
                           bytes_span(&part));
        }
        writer_end_object(json);
    }
    writer_end_object(json);
    listing->text.failed |= part.failed;
    bytes_release(&part);
}

static enum status print_record(struct listing *listing, const struct record *record, void *context,
                                struct error *error) {
    (void)context;
    bool known = record->kind < RECORD_KIND_COUNT;
    const char *kind = known ? record_kinds[record->kind].name : "unknown";
    if (listing->tick < listing->from_tick || !kind_is_wanted(listing, kind))
        return STATUS_OK;
    const struct type *type = known ? record_kinds[record->kind].type : &type_cbor;
    void *value = NULL;
    if (state_replica_apply(listing->replica, record, NULL, error) ||
        codec_get_new(known ? record->body : record->whole, type, &listing->arena, &value, error))
        return error->status;
    struct writer json = begin_line(listing, kind, listing->tick);
    if (record->kind == RECORD_CHANGE || record->kind == RECORD_SAVED)
        write_change(listing, &json, type, *(const struct change *)value);
    else
        writer_value(&json, "value", type, value);
    output_end_json(listing->def.out, &json);
    return STATUS_OK;
}

enum status listing_records(struct listing *listing, struct error *error) {
    const char *names[RECORD_KIND_COUNT];
    for (size_t i = 0; i < RECORD_KIND_COUNT; i++)
        names[i] = record_kinds[i].name;
    if (listing_check_kind(listing, names, RECORD_KIND_COUNT, error))
        return error->status;
    const struct log_preamble *preamble = log_reader_preamble(listing->def.reader);
    if (!listing->def.from_us) {
        print_preamble(listing, RECORD_HEADER, &preamble->header, 1);
        print_preamble(listing, RECORD_FIELD, preamble->fields.items, preamble->fields.count);
        print_preamble(listing, RECORD_SOURCE, preamble->sources.items, preamble->sources.count);
        print_preamble(listing, RECORD_LEVEL, &(struct level_record){preamble->level}, 1);
    }
    return listing_walk(listing, listing->from_tick, &listing->to_tick, print_record, NULL, error);
}
