/* `troupe mix`: what the listener heard, as a WAV. */
#include "apps/mixer/mix.h"

#include "apps/cli/cli.h"
#include "apps/recorded/start.h"
#include "apps/text/times.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GAIN_DB = 60 };

static void warn(void *context, const char *message) {
    progress_clear(context);
    terminal_report("%s", message);
}

static void show(void *context, int64_t at_us, int64_t end_us) {
    progress_show(context, "mixing: %" PRId64 " of %" PRId64 " s", at_us / SECOND_US,
                  end_us / SECOND_US);
}

static enum status read_gain(const char *text, int64_t *gain_mdb, struct error *error) {
    char *end = NULL;
    double gain_db = strtod(text, &end);
    if (*end || !(fabs(gain_db) <= MOST_GAIN_DB))
        return error_set(error, STATUS_BAD_INPUT, "--gain takes decibels from -%d to %d, not '%s'",
                         MOST_GAIN_DB, MOST_GAIN_DB, text);
    *gain_mdb = llround(gain_db * FIXED_ONE);
    return STATUS_OK;
}

static enum status read_options(const struct cli *cli, struct mix_def *def, struct error *error) {
    int64_t rate = 0;
    if (cli_require(cli, "-o", error) ||
        cli_integer(cli, "--rate", MIX_LEAST_RATE, MIX_MOST_RATE, &rate, error) ||
        cli_span(cli, &def->from_us, &def->to_us, error) ||
        read_gain(cli_text(cli, "--gain"), &def->gain_mdb, error))
        return error->status;
    def->rate = (int)rate;
    def->dry = cli_has(cli, "--dry");
    def->listener = cli_text(cli, "--listener");
    def->samples = cli_text(cli, "--samples");
    def->solo = cli_text(cli, "--solo");
    def->mute = cli_text(cli, "--mute");
    if (def->samples && file_inspect(def->samples).kind != FILE_FOLDER)
        return error_set(error, STATUS_BAD_INPUT, "--samples: %s is not a folder", def->samples);
    if (stream_is_terminal(cli->out->stream))
        return error_set(error, STATUS_BAD_INPUT, "a WAV is not text; send it to a file or a pipe");
    return STATUS_OK;
}

/* A WAV's size is written last, at its start, so a pipe gets it by way of a temporary file. */
static enum status render(struct output *out, struct mix_def *def, struct mix_result *result,
                          struct error *error) {
    def->stream = out->temporary ? out->stream : stream_open_temporary();
    def->name = out->temporary ? out->path : "a temporary file";
    if (!def->stream)
        return error_set(error, STATUS_IO, "cannot make a temporary file: %s", strerror(errno));
    enum status status = mix_render(def, result, error);
    if (out->temporary)
        return status;
    char buffer[1 << 16];
    bool whole = (!status || status == STATUS_DAMAGED) && stream_seek(def->stream, 0, SEEK_SET);
    while (whole && !output_stopped(out) && !feof(def->stream) && !ferror(def->stream))
        output_write(out, buffer, fread(buffer, 1, sizeof buffer, def->stream));
    if (ferror(def->stream) && !status)
        status = error_set(error, STATUS_IO, "cannot read a temporary file: %s", strerror(errno));
    (void)fclose(def->stream);
    output_flush(out);
    return status;
}

static void write_json(struct writer *json, const struct mix_def *def,
                       const struct mix_result *result) {
    writer_begin_object(json, NULL);
    writer_text(json, "listener", result->listener);
    writer_int(json, "rate", def->rate);
    writer_int(json, "frames", result->frames);
    writer_real(json, "peak_db", isinf(result->peak_db) ? (double)NAN : result->peak_db);
    writer_real(json, "limited_db", result->limited_db);
    writer_int(json, "played", result->played);
    writer_int(json, "dropped", result->dropped);
    writer_int(json, "samples", (int64_t)result->samples);
    writer_int(json, "placeholders", (int64_t)result->stand_ins);
}

static void print_text(struct output *out, const struct mix_def *def,
                       const struct mix_result *result) {
    char length[TIMES_TEXT_SIZE];
    times_format(fixed_scale(result->frames, SECOND_US, def->rate), length);
    if (isinf(result->peak_db))
        output_line(out, "Mixed %s of silence: %s heard nothing.", length, result->listener);
    else
        output_line(out,
                    "Mixed %s as %s heard it, from %zu sample%s and %zu placeholder%s. The peak is "
                    "%.1f dB.",
                    length, result->listener, result->samples, result->samples == 1 ? "" : "s",
                    result->stand_ins, result->stand_ins == 1 ? "" : "s", result->peak_db);
    if (result->limited_db > 0)
        output_line(out, "The limiter took off up to %.1f dB; --gain %.0f would spare it.",
                    result->limited_db,
                    floor((double)def->gain_mdb / FIXED_ONE - result->limited_db));
    if (result->dropped)
        output_line(out, "Too much played at once, so the %" PRId64 " quietest were dropped.",
                    result->dropped);
}

static enum status run(struct cli *cli, struct error *error) {
    struct output *wav = cli->out;
    struct mix_def def = {.warn = warn, .progress = show, .context = &cli->progress};
    if (read_options(cli, &def, error) || cli_read_cache(cli, &def.sectors, error) ||
        cli_open_recording(cli, cli->operands[0], RECORDING_LOG, error))
        return error->status;
    def.reader = cli->recording.reader;
    struct recording_start start = recording_start_of(def.reader, cli->recording.store);
    if (recording_start_check_span(&start, (struct maybe_int){cli_has(cli, "--from"), def.from_us},
                                   (struct maybe_int){def.to_us.set, def.to_us.value - 1}, error))
        return error->status;
    struct mix_result result = {0};
    enum status status = render(wav, &def, &result, error);
    progress_clear(&cli->progress);
    if ((status && (status != STATUS_DAMAGED || !result.frames)) || output_stopped(wav))
        return status;
    struct output summary = {.stream = wav->path ? stdout : stderr};
    if (cli->json) {
        write_json(cli->json, &def, &result);
        output_end_json(&summary, cli->json);
    } else {
        print_text(&summary, &def, &result);
    }
    output_flush(&summary);
    return status;
}

const struct cli_command cli_mix_command = {
    .name = "mix",
    .summary = "render what the listener heard, as a WAV",
    .usage = "RECORDING -o FILE [OPTIONS]",
    .description =
        "Writes 16-bit stereo: ambience, the bed, one-off sounds and the sounds of characters, "
        "each at its level and from its direction, muffled, and with the room's reflection and "
        "tail. A sound with no `file`, or one that cannot be read, gets a synthesised "
        "placeholder.\n"
        "A recording that is cut short is mixed as far as it goes, and the exit status is 3.",
    .examples = {"troupe mix last -o out.wav",
                 "troupe mix last -o pump.wav --solo pump --from 0:05 --to 0:20",
                 "troupe mix bug.trp -o guard.wav --listener guard --samples audio/"},
    .options = {{"-o", "FILE", "the WAV to write; - is standard output", NULL, "--output"},
                {"--from", "TIME", "begin here: 12.5, 12:40 or 1:02:03.5", NULL, NULL},
                {"--to", "TIME", "end here", NULL, NULL},
                {"--rate", "HZ", "frames a second", "48000", NULL},
                {"--gain", "DB", "make it all louder, or quieter", "0", NULL},
                {"--listener", "NAME", "whose ears, if not the scenario's listener's", NULL, NULL},
                {"--samples", "FOLDER", "look here for samples, not beside the scenario", NULL,
                 NULL},
                {"--solo", "NAMES", "play only these sounds and entities: a,b,c", NULL, NULL},
                {"--mute", "NAMES", "leave these out", NULL, NULL},
                {"--dry", NULL, "leave out the reflection and the tail", NULL, NULL},
                CLI_OPTION_JSON,
                CLI_OPTION_DB,
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
