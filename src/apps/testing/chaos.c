/* Spreading random commands and stalls over a session. */
#include "apps/testing/chaos.h"

#include "apps/player/player.h"
#include "base/sort.h"
#include "record/writer.h"

#include <errno.h>
#include <string.h>

enum { LONGEST_STALL_MS = 4000 };

/* Whole milliseconds, ascending. One in four is the same as another, since faults gather where
 * things happen in one tick. */
static const int64_t *draw_times(struct chaos *chaos, struct random *random, size_t count) {
    int64_t *times_us = pool_alloc(&chaos->pool, count + 1, sizeof *times_us);
    int64_t tick_us = fixed_div_ceil(SECOND_US, chaos->session->content->tick_rate);
    int64_t last_ms = fixed_max(chaos->def.span_us - tick_us, 0) / 1000; /* the last tick's */
    for (size_t i = 0; i < count; i++)
        times_us[i] = i && !random_below(random, 4) ? times_us[i - 1]
                                                    : random_between(random, 0, last_ms) * 1000;
    sort_items(times_us, count, sizeof *times_us, sort_by_number);
    return times_us;
}

/* ---- The inputs file */

static void note_command(struct chaos *chaos, const char *json, int64_t at_us) {
    if (!chaos->def.inputs_path)
        return;
    bytes_append_text(&chaos->lines, "{\"at\":");
    json_put_decimal(&chaos->lines, at_us, 6);
    bytes_printf(&chaos->lines, ",%s\n", json + 1);
}

static void note_stall(struct chaos *chaos, struct stall stall) {
    if (!chaos->def.inputs_path)
        return;
    struct writer json = writer_json(&chaos->lines);
    writer_begin_object(&json, NULL);
    writer_decimal(&json, "at", stall.at_us, 6);
    writer_decimal(&json, "stall", stall.for_us, 6);
    writer_text(&json, "thread", stall.render ? "render" : "sim");
    writer_end_object(&json);
    writer_end_line(&json);
}

static enum status fail_to_write(const struct chaos *chaos, struct error *error) {
    return error_set(error, STATUS_IO, "cannot write %s: %s", chaos->def.inputs_path,
                     strerror(errno));
}

static enum status write_lines(struct chaos *chaos, struct error *error) {
    size_t size = chaos->lines.size;
    chaos->lines.size = 0;
    if (chaos->lines.failed)
        return error_no_memory(error);
    return !size || file_append(chaos->file, chaos->lines.data, size) ? STATUS_OK
                                                                      : fail_to_write(chaos, error);
}

/* ---- Drawing */

static enum status draw_due(void *context, const struct sim *sim, int64_t start_us,
                            const char **json, struct error *error) {
    struct chaos *chaos = context;
    struct player_moment moment = {.seed = chaos->session->seed, .sim = sim};
    *json = NULL;
    while (!*json && chaos->given < (size_t)chaos->def.commands &&
           chaos->times_us[chaos->given] <= start_us) {
        struct command command;
        pool_release(&chaos->command_pool);
        if (player_draw(chaos->player, &chaos->random, moment, &chaos->command_pool, &command,
                        error))
            return error->status;
        if ((*json = command.json))
            note_command(chaos, *json, chaos->times_us[chaos->given]);
        chaos->given++;
    }
    return write_lines(chaos, error);
}

static struct commands draw_in_advance(struct chaos *chaos) {
    struct player_moment moment = {.seed = chaos->session->seed};
    VEC(struct command) commands = {0};
    for (size_t i = 0; i < (size_t)chaos->def.commands; i++) {
        struct command command;
        struct error error;
        if (player_draw(chaos->player, &chaos->random, moment, &chaos->pool, &command, &error))
            pool_fail_with(&chaos->pool, &error);
        if (!command.json)
            continue;
        command.at_us = chaos->times_us[i];
        moment.has_extra |= text_equal(command.name, "spawn");
        note_command(chaos, command.json, command.at_us);
        VEC_PUSH(&chaos->pool, &commands, command);
    }
    return (struct commands){commands.items, commands.count};
}

static void draw_commands(struct chaos *chaos) {
    struct session_def *session = chaos->session;
    size_t count = (size_t)chaos->def.commands;
    struct error error;
    if (!count || !player_has_commands(session->content))
        return;
    if (player_create(session->content, &chaos->player, &error))
        pool_fail_with(&chaos->pool, &error);
    chaos->random = random_stream(session->seed, "soak", "commands");
    chaos->times_us = draw_times(chaos, &chaos->random, count);
    if (session->content->player)
        session->source = (struct input_source){draw_due, chaos, chaos->times_us[count - 1]};
    else
        session->inputs = draw_in_advance(chaos);
}

/* Most are hitches of a few frames; one in four may be long enough for a resync. */
struct stall chaos_draw_stall(struct random *random, int64_t at_us) {
    int64_t most_ms = random_below(random, 4) ? LONGEST_STALL_MS / 10 : LONGEST_STALL_MS;
    int64_t for_us = random_between(random, 1, most_ms) * 1000;
    return (struct stall){at_us, for_us, random_below(random, 2) == 1};
}

static void draw_stalls(struct chaos *chaos) {
    size_t count = (size_t)chaos->def.stalls;
    struct random random = random_stream(chaos->session->seed, "soak", "stalls");
    const int64_t *times_us = draw_times(chaos, &random, count);
    struct stall *stalls = pool_alloc(&chaos->pool, count + 1, sizeof *stalls);
    for (size_t i = 0; i < count; i++) {
        stalls[i] = chaos_draw_stall(&random, times_us[i]);
        note_stall(chaos, stalls[i]);
    }
    chaos->session->stalls = (struct stalls){stalls, count};
}

static void draw(void *context) {
    draw_stalls(context);
    draw_commands(context);
}

enum status chaos_start(struct chaos *chaos, struct chaos_def def, struct session_def *session,
                        struct error *error) {
    *chaos = (struct chaos){.def = def, .session = session};
    if (def.inputs_path &&
        !(file_open(&chaos->file, def.inputs_path, FILE_UPDATE) && file_truncate(chaos->file)))
        return fail_to_write(chaos, error);
    return pool_run(&chaos->pool, draw, chaos, error) ? error->status : write_lines(chaos, error);
}

void chaos_release(struct chaos *chaos) {
    player_destroy(chaos->player);
    file_close(&chaos->file);
    bytes_release(&chaos->lines);
    pool_release(&chaos->command_pool);
    pool_release(&chaos->pool);
}
