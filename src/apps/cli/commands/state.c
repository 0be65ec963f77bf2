/* `troupe state`: the world at a time, or at the end of a tick. */
#include "apps/cli/cli.h"
#include "apps/recorded/start.h"
#include "apps/text/times.h"
#include "record/value.h"
#include "state/recorded_world.h"

#include <string.h>

static struct writer terminal_json(struct bytes *out) {
    struct writer writer = writer_json(out);
    writer.for_terminal = true;
    return writer;
}

static void write_destination_and_claims(struct writer *writer,
                                         const struct entity_sample *entity) {
    writer_value(writer, "to", &type_maybe_point, &entity->destination);
    if (!entity->claims.count)
        return;
    writer_begin_array(writer, "claims");
    for (size_t i = 0; i < entity->claims.count; i++) {
        const struct claim_sample *claim = &entity->claims.items[i];
        writer_begin_object(writer, NULL);
        writer_text(writer, "part", claim->part);
        writer_text(writer, "by", claim->by);
        writer_int(writer, "interaction", claim->interaction);
        writer_end_object(writer);
    }
    writer_end_array(writer);
}

static void write_destination_and_clips(struct writer *writer, const struct entity_sample *entity) {
    writer_value(writer, "to", &type_maybe_point, &entity->destination);
    writer_begin_array(writer, "clips");
    for (size_t i = 0; i < entity->clips.count; i++)
        writer_text(writer, NULL, entity->clips.items[i].clip);
    writer_end_array(writer);
}

static void put_wish(struct bytes *text, const struct waiter_fields *fields) {
    const char *part = fields->any ? "any" : fields->part;
    bytes_printf(text, "%s%s%s", fields->wants ? fields->wants : "", part ? "." : "",
                 part ? part : "");
}

/* `only` is the entity that was asked for, or NULL. */
static bool concerns(const struct waiter_sample *waiter, const char *only) {
    return !only || text_equal(waiter->entity, only) || text_equal(waiter->fields.wants, only);
}

static void write_waiters(struct writer *writer, const struct world_sample *sample,
                          const char *only) {
    struct bytes wish = {0};
    writer_begin_array(writer, "waiters");
    for (size_t i = 0; i < sample->waiters.count; i++) {
        const struct waiter_sample *waiter = &sample->waiters.items[i];
        if (!concerns(waiter, only))
            continue;
        wish.size = 0;
        put_wish(&wish, &waiter->fields);
        writer_begin_object(writer, NULL);
        writer_text(writer, "wants", bytes_text(&wish));
        writer_int(writer, "ahead", (int64_t)waiter->ahead);
        writer_text(writer, "entity", waiter->entity);
        writer_int(writer, "interaction", waiter->interaction);
        writer_value(writer, "since_ms", &type_time, &waiter->fields.since_us);
        writer_value(writer, "place", &type_maybe_point, &waiter->fields.place);
        writer_value(writer, "line", &type_points, &waiter->fields.line);
        writer_end_object(writer);
    }
    writer_end_array(writer);
    bytes_release(&wish);
}

static void print_json(struct output *out, const struct recorded_world *world, bool rendered,
                       const char *only) {
    struct bytes json = {0};
    struct writer writer = terminal_json(&json);
    struct world_json_shape shape = {.writes_defaults = true,
                                     .write_more = rendered ? write_destination_and_clips
                                                            : write_destination_and_claims};
    writer_begin_object(&writer, NULL);
    writer_int(&writer, "tick", world->tick);
    writer_value(&writer, "at_ms", &type_time, &world->sample.at_us);
    world_sample_write(&writer, &world->sample, shape);
    if (world->sample.waiters.count)
        write_waiters(&writer, &world->sample, only);
    output_end_json(out, &writer);
    bytes_release(&json);
}

/* Appends "NAME=VALUE " for each HOST_FIELD that is set and that the tables show nowhere else. */
static void put_other_fields(struct bytes *text, enum table table, const void *fields) {
    const struct type *type = tables[table].fields;
    for (const struct member *field = type->members; field < type->members + type->count; field++) {
        const void *value = (const char *)fields + field->offset;
        bool is_other = field->key != FIELD_ENTITY_PARENT && field->key != FIELD_ENTITY_SOCKET &&
                        field->key != FIELD_DOOR_OPEN && field->key != FIELD_DOOR_LOCKED;
        if (!is_other || !field_is_for_hosts(field->key) || type_is_default(field->type, value))
            continue;
        struct writer writer = terminal_json(text);
        bytes_printf(text, "%s=", field->name);
        writer_value(&writer, NULL, field->type, value);
        bytes_append_text(text, " ");
    }
}

static void add_row(struct rows *rows, const struct entity_sample *entity, bool rendered) {
    struct bytes *text = &rows->value;
    rows_text(rows, entity->name);
    json_put(text, &type_point, &entity->fields.at);
    rows_built_text(rows);
    rows_decimal(rows, entity->fields.facing, type_milli.places);
    if (entity->destination.set)
        json_put(text, &type_maybe_point, &entity->destination);
    rows_built_text(rows);
    rows_text(rows, entity->fields.parent ? entity->fields.parent : "");
    put_other_fields(text, TABLE_ENTITIES, &entity->fields);
    struct writer writer = terminal_json(text);
    if (entity->vars.count)
        world_sample_write_vars(&writer, NULL, entity->vars);
    rows_built_text(rows);
    for (size_t i = 0; i < entity->clips.count; i++)
        bytes_printf(text, "%s%s", i ? ", " : "", entity->clips.items[i].clip);
    if (rendered)
        rows_built_text(rows);
}

static void print_doors(struct output *out, const struct world_sample *sample) {
    struct rows rows;
    output_text(out, "\n");
    rows_begin(&rows, out, ROWS_TABLE);
    rows_columns(&rows, (const char *[]){"door", "state", NULL});
    for (size_t i = 0; i < sample->doors.count; i++) {
        static const char *const states[2][2] = {{"closed", "closed, locked"},
                                                 {"open", "open, locked"}};
        const struct door_sample *door = &sample->doors.items[i];
        rows_text(&rows, door->name);
        put_other_fields(&rows.value, TABLE_DOORS, &door->fields);
        bytes_append_text(&rows.value, states[door->fields.open][door->fields.locked]);
        rows_built_text(&rows);
    }
    rows_end(&rows);
}

static void print_claims(struct output *out, const struct world_sample *sample) {
    struct rows rows;
    bool begun = false;
    for (size_t i = 0; i < sample->entities.count; i++) {
        const struct entity_sample *entity = &sample->entities.items[i];
        for (size_t k = 0; k < entity->claims.count; k++) {
            static const char *const columns[] = {"claimed", "part", "by", "interaction", NULL};
            const struct claim_sample *claim = &entity->claims.items[k];
            if (!begun) {
                output_text(out, "\n");
                rows_begin(&rows, out, ROWS_TABLE);
                rows_columns(&rows, columns);
            }
            begun = true;
            rows_text(&rows, entity->name);
            rows_text(&rows, claim->part ? claim->part : "");
            rows_text(&rows, claim->by ? claim->by : "");
            rows_decimal(&rows, claim->interaction, 0);
        }
    }
    if (begun)
        rows_end(&rows);
}

static void print_vars(struct output *out, struct vars vars) {
    struct rows rows;
    output_text(out, "\n");
    rows_begin(&rows, out, ROWS_TABLE);
    rows_columns(&rows, (const char *[]){"variable", "value", NULL});
    for (size_t i = 0; i < vars.count; i++) {
        rows_text(&rows, vars.items[i].name);
        struct writer writer = terminal_json(&rows.value);
        writer_value(&writer, NULL, &type_value, &vars.items[i].value);
        rows_built_text(&rows);
    }
    rows_end(&rows);
}

static void print_waiters(struct output *out, const struct world_sample *sample, const char *only) {
    static const char *const columns[] = {"queue", "ahead", "waiter", "interaction",
                                          "since", "place", NULL};
    struct rows rows;
    bool begun = false;
    for (size_t i = 0; i < sample->waiters.count; i++) {
        const struct waiter_sample *waiter = &sample->waiters.items[i];
        char time[TIMES_TEXT_SIZE];
        if (!concerns(waiter, only))
            continue;
        if (!begun) {
            output_text(out, "\n");
            rows_begin(&rows, out, ROWS_TABLE);
            rows_columns(&rows, columns);
        }
        begun = true;
        put_wish(&rows.value, &waiter->fields);
        rows_built_text(&rows);
        rows_decimal(&rows, (int64_t)waiter->ahead, 0);
        rows_text(&rows, waiter->entity ? waiter->entity : "");
        rows_decimal(&rows, waiter->interaction, 0);
        rows_text(&rows, times_format(waiter->fields.since_us, time));
        if (waiter->fields.place.set)
            json_put(&rows.value, &type_maybe_point, &waiter->fields.place);
        rows_built_text(&rows);
    }
    if (begun)
        rows_end(&rows);
}

static void print_table(struct output *out, const struct recorded_world *world, bool rendered,
                        const char *only) {
    const struct world_sample *sample = &world->sample;
    const char *const columns[] = {"entity", "at", "facing", "to", "parent", "vars", "clips"};
    char time[TIMES_TEXT_SIZE];
    struct rows rows;
    times_format(sample->at_us, time);
    if (world->is_end_of_tick)
        output_printf(out, "At the end of tick %" PRId64 " (%s):\n", world->tick, time);
    else
        output_printf(out, "At %s, in tick %" PRId64 ":\n", time, world->tick);
    rows_begin(&rows, out, ROWS_TABLE);
    for (size_t i = 0; i < COUNT_OF(columns) - !rendered; i++)
        rows_column(&rows, columns[i]);
    for (size_t i = 0; i < sample->entities.count; i++)
        add_row(&rows, &sample->entities.items[i], rendered);
    rows_end(&rows);
    if (sample->doors.count)
        print_doors(out, sample);
    if (sample->vars.count)
        print_vars(out, sample->vars);
    print_claims(out, sample);
    print_waiters(out, sample, only);
}

static enum status keep_only(struct recorded_world *world, const char *name, struct error *error) {
    struct world_sample *sample = &world->sample;
    struct nearest nearest = {.word = name};
    if (sample->vars.count && strcmp(name, WORLD_NAME) == 0) {
        sample->entities.count = sample->doors.count = 0;
        return STATUS_OK;
    }
    for (size_t i = 0; i < sample->entities.count; i++) {
        if (strcmp(sample->entities.items[i].name, name) == 0) {
            sample->entities.items += i;
            sample->entities.count = 1;
            sample->doors.count = sample->vars.count = 0;
            return STATUS_OK;
        }
        nearest_offer(&nearest, sample->entities.items[i].name);
    }
    return error_set(error, STATUS_BAD_INPUT, "there is no entity `%s` at tick %" PRId64 "%s%s%s",
                     name, world->tick, nearest.best ? "; did you mean `" : "",
                     nearest.best ? nearest.best : "", nearest.best ? "`?" : "");
}

/* Leaves `at_us` alone unless a time was given. */
static enum status choose_time(const struct cli *cli, struct log_reader *reader, int64_t *tick,
                               int64_t *at_us, struct error *error) {
    int64_t rate = log_reader_preamble(reader)->header.tick_rate;
    struct log_extent extent;
    if (log_reader_extent(reader, &extent, error) && error->status != STATUS_DAMAGED)
        return error->status;
    *tick = fixed_max(extent.ticks - 1, 0);
    if (cli_time(cli, "--at", at_us, error))
        return error->status;
    /* No tick contains the moment at which the session ends, so that means the last tick. */
    bool at_end = *at_us == tick_start_us(extent.ticks, rate) && !cli_has(cli, "--tick");
    if (at_end || (!cli_has(cli, "--at") && !cli_has(cli, "--tick")))
        return STATUS_OK;
    if (cli_tick(cli, rate, tick, error))
        return error->status;
    struct recording_start start = recording_start_of(reader, cli->recording.store);
    return recording_start_check_tick(&start, *tick, error);
}

static enum status run(struct cli *cli, struct error *error) {
    bool rendered = cli_has(cli, "--rendered");
    const char *entity = cli_text(cli, "--entity");
    int64_t tick = 0;
    int64_t at_us = -1;
    if (cli_open_recording(cli, cli->operands[0], RECORDING_LOG, error) ||
        choose_time(cli, cli->recording.reader, &tick, &at_us, error))
        return error->status;
    struct recorded_world world;
    struct log_reader *reader = cli->recording.reader;
    enum world_view view = rendered ? WORLD_SHOWN : WORLD_DECIDED;
    enum status status = at_us < 0 ? recorded_world_load(reader, view, tick, &world, error)
                                   : recorded_world_load_at(reader, view, at_us, &world, error);
    if (world.tick >= 0 && entity && keep_only(&world, entity, error))
        status = error->status;
    else if (world.tick >= 0)
        (cli->json ? print_json : print_table)(cli->out, &world, rendered, entity);
    recorded_world_release(&world);
    return status;
}

const struct cli_command cli_state_command = {
    .name = "state",
    .summary = "show the world at a time",
    .usage = "RECORDING [--tick N | --at TIME] [OPTIONS]",
    .description =
        "Shows where every entity is, with its variables and claims, the queues, and every door. "
        "That is at an exact time, after everything that happens at that instant; or at the end of "
        "a tick, by default the last. It reads from the keyframe before, and simulates nothing, so "
        "it is quick anywhere in a long session. RECORDING may also be a save.",
    .examples = {"troupe state last --at 12:40 --entity plate",
                 "troupe state 3 --tick 900 --rendered --json"},
    .options = {CLI_OPTION_TICK,
                {"--at", "TIME", "at exactly this time: 12.5, 12:40 or 1:02:03.5", NULL, NULL},
                {"--rendered", NULL, "as the renderer showed it, not as decided", NULL, NULL},
                {"--entity", "NAME", "only this entity", NULL, NULL},
                CLI_OPTION_DB,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
