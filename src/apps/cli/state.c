/* `troupe state`: the world at the end of a tick. */
#include "apps/cli/json.h"
#include "apps/cli/recording.h"
#include "apps/cli/rows.h"
#include "apps/cli/times.h"
#include "base/fixed.h"
#include "base/text.h"
#include "record/json.h"
#include "state/picture.h"

#include <inttypes.h>
#include <string.h>

static void put_key(struct bytes *out, const char *key, bool first) {
    bytes_append_text(out, first ? "" : ",");
    cli_append_json_text(out, key, strlen(key));
    bytes_append_text(out, ":");
}

static void put_text(struct bytes *out, const char *text) {
    if (text)
        cli_append_json_text(out, text, strlen(text));
    else
        bytes_append_text(out, "null");
}

static void put_vars(struct bytes *out, const struct portrait *portrait) {
    bytes_append_text(out, "{");
    for (size_t i = 0; i < portrait->vars.count; i++) {
        const struct var *var = &portrait->vars.items[i];
        put_key(out, var->name, i == 0);
        if (var->value.kind == VALUE_TEXT)
            put_text(out, var->value.text);
        else
            json_put(out, &type_value, &var->value);
    }
    bytes_append_text(out, "}");
}

static void put_claims(struct bytes *out, const struct portrait *portrait) {
    for (size_t i = 0; i < portrait->claims.count; i++) {
        const struct pictured_claim *claim = &portrait->claims.items[i];
        bytes_append_text(out, i ? ",{\"part\":" : ",\"claims\":[{\"part\":");
        put_text(out, claim->part);
        put_key(out, "by", false);
        put_text(out, claim->by);
        bytes_printf(out, ",\"interaction\":%" PRId64 "}", claim->interaction);
    }
    bytes_append_text(out, portrait->claims.count ? "]" : "");
}

static void put_portrait(struct bytes *out, const struct portrait *portrait, bool rendered) {
    bytes_append_text(out, "{\"at\":");
    json_put(out, &type_point, &portrait->at);
    put_key(out, "facing", false);
    json_put(out, &type_milli, &portrait->facing);
    put_key(out, "vars", false);
    put_vars(out, portrait);
    put_key(out, "like", false);
    put_text(out, portrait->like);
    put_key(out, "parent", false);
    put_text(out, portrait->parent);
    put_key(out, "socket", false);
    put_text(out, portrait->socket);
    put_key(out, "to", false);
    json_put(out, &type_maybe_point, &portrait->bound_for);
    put_claims(out, portrait);
    bytes_append_text(out, rendered ? ",\"clips\":[" : "");
    for (size_t i = 0; i < portrait->clips.count; i++) {
        bytes_append_text(out, i ? "," : "");
        put_text(out, portrait->clips.items[i]);
    }
    bytes_append_text(out, rendered ? "]}" : "}");
}

static void print_json(struct output *out, const struct picture *picture, bool rendered) {
    struct bytes json = {0};
    bytes_printf(&json, "{\"tick\":%" PRId64 ",\"at_ms\":", picture->tick);
    json_put(&json, &type_time, &picture->at_us);
    bytes_append_text(&json, ",\"entities\":{");
    for (size_t i = 0; i < picture->portraits.count; i++) {
        put_key(&json, picture->portraits.items[i]->name, i == 0);
        put_portrait(&json, picture->portraits.items[i], rendered);
        output_drain(out, &json);
    }
    bytes_append_text(&json, "},\"doors\":{");
    for (size_t i = 0; i < picture->doors.count; i++) {
        const struct pictured_door *door = picture->doors.items[i];
        put_key(&json, door->name, i == 0);
        bytes_printf(&json, "{\"open\":%s,\"locked\":%s}", door->open ? "true" : "false",
                     door->locked ? "true" : "false");
    }
    bytes_append_text(&json, "}}\n");
    output_drain(out, &json);
    bytes_release(&json);
}

/* Empties the buffer. */
static void add_cell(struct rows *rows, struct bytes *text) {
    rows_text(rows, bytes_text(text));
    text->size = 0;
}

static void add_row(struct rows *rows, const struct portrait *portrait, bool rendered,
                    struct bytes *text) {
    rows_text(rows, portrait->name);
    json_put(text, &type_point, &portrait->at);
    add_cell(rows, text);
    rows_decimal(rows, portrait->facing, type_milli.places);
    if (portrait->bound_for.set)
        json_put(text, &type_maybe_point, &portrait->bound_for);
    add_cell(rows, text);
    rows_text(rows, portrait->parent ? portrait->parent : "");
    if (portrait->vars.count)
        put_vars(text, portrait);
    add_cell(rows, text);
    for (size_t i = 0; i < portrait->clips.count; i++)
        bytes_printf(text, "%s%s", i ? ", " : "", portrait->clips.items[i]);
    if (rendered)
        add_cell(rows, text);
}

static void print_doors(struct output *out, const struct picture *picture) {
    struct rows rows;
    output_text(out, "\n");
    rows_begin(&rows, out, ROWS_TABLE);
    rows_column(&rows, "door");
    rows_column(&rows, "state");
    for (size_t i = 0; i < picture->doors.count; i++) {
        static const char *const states[2][2] = {{"closed", "closed, locked"},
                                                 {"open", "open, locked"}};
        const struct pictured_door *door = picture->doors.items[i];
        rows_text(&rows, door->name);
        rows_text(&rows, states[door->open][door->locked]);
    }
    rows_end(&rows);
}

static void print_claims(struct output *out, const struct picture *picture) {
    struct rows rows;
    bool begun = false;
    for (size_t i = 0; i < picture->portraits.count; i++) {
        const struct portrait *portrait = picture->portraits.items[i];
        for (size_t k = 0; k < portrait->claims.count; k++) {
            static const char *const columns[] = {"claimed", "part", "by", "interaction"};
            const struct pictured_claim *claim = &portrait->claims.items[k];
            if (!begun) {
                output_text(out, "\n");
                rows_begin(&rows, out, ROWS_TABLE);
                for (size_t column = 0; column < COUNT_OF(columns); column++)
                    rows_column(&rows, columns[column]);
            }
            begun = true;
            rows_text(&rows, portrait->name);
            rows_text(&rows, claim->part ? claim->part : "");
            rows_text(&rows, claim->by);
            rows_decimal(&rows, claim->interaction, 0);
        }
    }
    if (begun)
        rows_end(&rows);
}

static void print_table(struct output *out, const struct picture *picture, bool rendered) {
    const char *const columns[] = {"entity", "at", "facing", "to", "parent", "vars", "clips"};
    char time[TIMES_TEXT_SIZE];
    struct bytes text = {0};
    struct rows rows;
    output_printf(out, "At the end of tick %" PRId64 " (%s):\n", picture->tick,
                  times_format(picture->at_us, time));
    rows_begin(&rows, out, ROWS_TABLE);
    for (size_t i = 0; i < COUNT_OF(columns) - !rendered; i++)
        rows_column(&rows, columns[i]);
    for (size_t i = 0; i < picture->portraits.count; i++)
        add_row(&rows, picture->portraits.items[i], rendered, &text);
    rows_end(&rows);
    bytes_release(&text);
    if (picture->doors.count)
        print_doors(out, picture);
    print_claims(out, picture);
}

static enum status keep_only(struct picture *picture, const char *name, struct error *error) {
    struct nearest nearest = {.word = name};
    for (size_t i = 0; i < picture->portraits.count; i++) {
        if (strcmp(picture->portraits.items[i]->name, name) == 0) {
            picture->portraits.items[0] = picture->portraits.items[i];
            picture->portraits.count = 1;
            picture->doors.count = 0;
            return STATUS_OK;
        }
        nearest_offer(&nearest, picture->portraits.items[i]->name);
    }
    return error_set(error, STATUS_BAD_INPUT, "there is no entity `%s` at tick %" PRId64 "%s%s%s",
                     name, picture->tick, nearest.best ? "; did you mean `" : "",
                     nearest.best ? nearest.best : "", nearest.best ? "`?" : "");
}

static enum status choose_tick(const struct cli *cli, struct log_reader *reader, int64_t *tick,
                               struct error *error) {
    int64_t rate = log_reader_preamble(reader)->header.tick_rate;
    struct log_extent extent;
    int64_t at_us = -1;
    if (log_reader_extent(reader, &extent, error) && error->status != STATUS_DAMAGED)
        return error->status;
    *tick = fixed_max(extent.ticks - 1, 0);
    if (cli_time(cli, "--at", &at_us, error))
        return error->status;
    /* The very end of the session is in no tick, but is the end of the last. */
    bool at_end = at_us == tick_start_us(extent.ticks, rate) && !cli_has(cli, "--tick");
    return at_end ? STATUS_OK : cli_tick(cli, rate, tick, error);
}

static enum status show(struct cli *cli, struct log_reader *reader, struct error *error) {
    bool rendered = cli_has(cli, "--rendered");
    const char *entity = cli_text(cli, "--entity");
    int64_t tick = 0;
    if (choose_tick(cli, reader, &tick, error))
        return error->status;
    struct picture picture;
    enum status status =
        (rendered ? picture_shown : picture_decided)(reader, tick, &picture, error);
    if (picture.tick >= 0 && entity && keep_only(&picture, entity, error))
        status = error->status;
    else if (picture.tick >= 0)
        (cli_has(cli, "--json") ? print_json : print_table)(cli->out, &picture, rendered);
    picture_release(&picture);
    return status;
}

static enum status run(struct cli *cli, struct error *error) {
    struct recording recording;
    if (recording_open(cli, cli->operands[0], &recording, error))
        return error->status;
    return recording_close(&recording, show(cli, recording.reader, error), error);
}

const struct cli_command cli_state_command = {
    .name = "state",
    .summary = "show the world at the end of a tick",
    .usage = "RECORDING [--tick N | --at TIME] [OPTIONS]",
    .description =
        "Shows where every entity is at the end of a tick (by default the last), with "
        "its variables and claims, and every door. It reads from the keyframe before that tick and "
        "simulates nothing, so it is quick anywhere in a long session.",
    .examples = {"troupe state last --at 12:40 --entity plate",
                 "troupe state 3 --tick 900 --rendered --json"},
    .options = {CLI_OPTION_TICK,
                CLI_OPTION_AT,
                {"--rendered", NULL, "as the renderer showed it, not as decided", NULL, NULL},
                {"--entity", "NAME", "only this entity", NULL, NULL},
                CLI_OPTION_DB,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
