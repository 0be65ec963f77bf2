/* `troupe mix`: what the listener heard, as a WAV. */
#include "apps/mixer/mix.h"

#include "apps/cli/acoustic_options.h"
#include "apps/cli/json.h"
#include "apps/cli/recording.h"
#include "apps/cli/terminal.h"
#include "apps/text/times.h"
#include "base/fixed.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
        cli_time(cli, "--from", &def->from_us, error) ||
        cli_time(cli, "--to", &def->to_us.value, error) ||
        read_gain(cli_text(cli, "--gain"), &def->gain_mdb, error))
        return error->status;
    def->rate = (int)rate;
    def->to_us.set = cli_has(cli, "--to");
    def->dry = cli_has(cli, "--dry");
    def->listener = cli_text(cli, "--listener");
    def->samples = cli_text(cli, "--samples");
    def->solo = cli_text(cli, "--solo");
    def->mute = cli_text(cli, "--mute");
    struct stat about;
    if (def->samples && (stat(def->samples, &about) || !S_ISDIR(about.st_mode)))
        return error_set(error, STATUS_BAD_INPUT, "--samples: %s is not a folder", def->samples);
    if (def->to_us.set && def->to_us.value <= def->from_us)
        return error_set(error, STATUS_BAD_INPUT, "--to must be later than --from");
    if (isatty(fileno(cli->out->stream)))
        return error_set(error, STATUS_BAD_INPUT, "a WAV is not text; send it to a file or a pipe");
    return STATUS_OK;
}

/* A WAV's size is written last, at its start, so a pipe gets it by way of a temporary file. */
static enum status render(struct output *out, struct mix_def *def, struct mix_result *result,
                          struct error *error) {
    def->stream = out->temporary ? out->stream : tmpfile();
    def->name = out->temporary ? out->path : "a temporary file";
    if (!def->stream)
        return error_set(error, STATUS_IO, "cannot make a temporary file: %s", strerror(errno));
    enum status status = mix_render(def, result, error);
    if (out->temporary)
        return status;
    char buffer[1 << 16];
    bool whole = (!status || status == STATUS_DAMAGED) && !fseeko(def->stream, 0, SEEK_SET);
    while (whole && !output_stopped(out) && !feof(def->stream) && !ferror(def->stream))
        output_write(out, buffer, fread(buffer, 1, sizeof buffer, def->stream));
    if (ferror(def->stream) && !status)
        status = error_set(error, STATUS_IO, "cannot read a temporary file: %s", strerror(errno));
    (void)fclose(def->stream);
    output_flush(out);
    return status;
}

static void summarise(const struct mix_def *def, const struct mix_result *result, bool json,
                      struct output *out) {
    int64_t length_us = fixed_scale(result->frames, SECOND_US, def->rate);
    bool silent = isinf(result->peak_db);
    char length[TIMES_TEXT_SIZE];
    if (json) {
        output_json(out,
                    json_pack("{so si sI so sf sI sI sI sI}", "listener",
                              cli_json_text(result->listener), "rate", def->rate, "frames",
                              (json_int_t)result->frames, "peak_db",
                              silent ? json_null() : json_real(result->peak_db), "limited_db",
                              result->limited_db, "played", (json_int_t)result->played, "dropped",
                              (json_int_t)result->dropped, "samples", (json_int_t)result->samples,
                              "placeholders", (json_int_t)result->stand_ins));
        return;
    }
    times_format(length_us, length);
    if (silent)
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
    struct progress progress = {0};
    struct mix_def def = {.warn = warn, .progress = show, .context = &progress};
    struct bake_cache cache;
    struct recording recording;
    if (read_options(cli, &def, error) || acoustic_options_read(cli, &cache, &def.sectors, error) ||
        recording_open(cli, cli->operands[0], &recording, error))
        return error->status;
    def.reader = recording.reader;
    struct mix_result result = {0};
    enum status status = render(cli->out, &def, &result, error);
    progress_clear(&progress);
    if ((!status || (status == STATUS_DAMAGED && result.frames)) && !output_stopped(cli->out)) {
        struct output summary = {.stream = cli->out->path ? stdout : stderr};
        summarise(&def, &result, cli_has(cli, "--json"), &summary);
        output_flush(&summary);
    }
    return recording_close(&recording, status, error);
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
