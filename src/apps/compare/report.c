/* The kinds of measure, and the wording of changes as text and JSON. */
#include "apps/compare/compare.h"

#include <inttypes.h>
#include <math.h>

#define FLAG(name, fills) name, SCALE_FLAG, fills, 0, 0.25, 0
#define TIME(name, fills, least_ms, least_share, spread)                                           \
    name, SCALE_TIME, fills, least_ms, least_share, spread
#define COUNT(name, least_share) name, SCALE_COUNT, true, 0.05, least_share, 0

/* clang-format off */
const struct measure_type measure_types[MEASURE_KINDS] = {
    [MEASURE_ERROR] = {FLAG("error", true),
        "more sessions fail with $1", "fewer sessions fail with $1",
        "a new failure: $1", "a failure has gone: $1"},
    [MEASURE_DEATH] = {FLAG("crash", true),
        "more sessions fail: $1", "fewer sessions fail: $1",
        "a new failure: $1", "a failure has gone: $1"},
    [MEASURE_NEVER] = {FLAG("never", false),
        "never \"$1\" is broken more often", "never \"$1\" is broken less often",
        "never \"$1\" is now broken", "never \"$1\" is no longer broken"},
    [MEASURE_EXPECT] = {FLAG("expect", false),
        "expect \"$1\" fails more often", "expect \"$1\" fails less often",
        "expect \"$1\" now fails", "expect \"$1\" no longer fails"},
    [MEASURE_SOMETIMES] = {FLAG("sometimes", false),
        "sometimes \"$1\" holds more often", "sometimes \"$1\" holds less often",
        "sometimes \"$1\" now holds", "sometimes \"$1\" no longer holds"},
    [MEASURE_SKIPPED_ERROR] = {FLAG("rule_error", true),
        "more sessions skip the error $1", "fewer sessions skip the error $1",
        "a new error is skipped: $1", "a skipped error has gone: $1"},
    [MEASURE_DURATION] = {TIME("duration", false, 100, 0.1, 0),
        "$1 takes longer", "$1 takes less time", NULL, NULL},
    [MEASURE_WAIT] = {TIME("wait", false, 250, 0.2, 0.6),
        "$1 waits longer to start", "$1 waits less to start", NULL, NULL},
    [MEASURE_QUEUE] = {TIME("queue", true, 250, 0.2, 0.6),
        "$1 queues for longer", "$1 queues for less time", NULL, NULL},
    [MEASURE_COUNT] = {COUNT("count", 0.1),
        "$1 happens more often", "$1 happens less often", "$1 has appeared", "$1 has vanished"},
    [MEASURE_OUTCOME] = {"outcome", SCALE_SHARE, true, 0.02, 0.25, 0,
        "$1 ends as $2 more often", "$1 ends as $2 less often",
        "$1 now ends as $2", "$1 no longer ends as $2"},
    [MEASURE_LENGTH] = {TIME("length", false, 100, 0.1, 0.1),
        "a session lasts longer", "a session ends sooner", NULL, NULL},
    [MEASURE_LAG] = {TIME("lag", false, 50, 0.2, 0.6),
        "a session's worst lag is higher", "a session's worst lag is lower", NULL, NULL},
    [MEASURE_EPISODES] = {COUNT("drift", 0.2),
        "there is more drift caused by $1$2", "there is less drift caused by $1$2",
        "there is now drift caused by $1$2", "there is no more drift caused by $1$2"},
    [MEASURE_PERSISTENT] = {COUNT("persistent_drift", 0.2),
        "there is more persistent drift", "there is less persistent drift",
        "there is now persistent drift", "there is no more persistent drift"},
    [MEASURE_RECOVERY] = {TIME("drift_length", false, 100, 0.2, 0.4),
        "drift lasts longer", "drift ends sooner", NULL, NULL},
};
/* clang-format on */

static void put_sentence(struct bytes *text, const struct measure_change *change) {
    const struct measure *measure = change->measure;
    const struct measure_type *type = &measure_types[measure->kind];
    const char *form = change->means[AFTER] > change->means[BEFORE] ? type->rose : type->fell;
    if (type->appeared && change->means[BEFORE] <= 0)
        form = type->appeared;
    else if (type->vanished && change->means[AFTER] <= 0)
        form = type->vanished;
    for (; *form; form++)
        if (*form == '$')
            bytes_append_text(text, *++form == '1' ? measure->name : measure->detail);
        else
            bytes_append(text, form, 1);
}

/* Three digits are enough to read, and more would be noise. */
static void put_number(struct bytes *text, double value) {
    bytes_printf(text, value < 99.95 ? "%.3g" : "%.0f", value);
}

static void put_value(struct bytes *text, const struct measure_change *change,
                      enum night_side side) {
    double mean = change->means[side];
    size_t sessions = change->sessions[side];
    switch (measure_types[change->measure->kind].scale) {
    case SCALE_FLAG:
        bytes_printf(text, "in %.0f of %zu session%s", mean * (double)sessions, sessions,
                     plural((int64_t)sessions));
        break;
    case SCALE_TIME:
        bytes_append_text(text, change->is_bound[side] ? "still running after " : "");
        put_number(text, mean < 1000 ? round(mean) : mean / 1000);
        bytes_append_text(text, mean < 1000 ? " ms" : " s");
        break;
    case SCALE_COUNT:
        put_number(text, mean);
        bytes_append_text(text, " a session");
        break;
    case SCALE_SHARE:
        put_number(text, mean * 100);
        bytes_append_text(text, "% of the time");
        break;
    }
}

/* Appends nothing if the example has no recording. */
static void put_command(struct bytes *text, const struct night_comparison *comparison,
                        const struct sample *example) {
    const struct night_session *session = example->session;
    if (!night_session_is_recorded(session))
        return;
    bytes_append_text(text, "troupe why ");
    if (session->log)
        terminal_append_shell_word(text, session->log);
    else
        bytes_printf(text, "%" PRId64, session->number);
    if (example->interaction)
        bytes_printf(text, " --interaction %" PRId64, example->interaction);
    if (!session->log && comparison->names_database) {
        bytes_append_text(text, " --db ");
        terminal_append_shell_word(text, comparison->database);
    }
}

static const char *scenario_of(const struct match *match) {
    const char *later = match->sessions[AFTER].items[0]->scenario;
    return *later ? later : match->sessions[BEFORE].items[0]->scenario;
}

static void print_match(const struct night_comparison *comparison, const struct match *match,
                        struct output *out) {
    size_t before = match->sessions[BEFORE].count;
    size_t after = match->sessions[AFTER].count;
    const char *seeds = match->pairs ? "some seeds are the same" : "the seeds differ";
    if (match->pairs == before && match->pairs == after)
        seeds = "the seeds are the same";
    const char *scenario = scenario_of(match);
    output_line(out, "%s%s%zu session%s in %s, %zu in %s; %s, and %s.", scenario,
                *scenario ? ": " : "", before, plural((int64_t)before),
                comparison->nights[BEFORE].name, after, comparison->nights[AFTER].name, seeds,
                match->reason ? match->reason : "the content is the same");
}

static void print_change(const struct night_comparison *comparison, size_t index,
                         struct output *out) {
    const struct measure_change *change = &comparison->changes.items[index];
    struct bytes text = {0};
    if (comparison->matches.count > 1)
        bytes_printf(&text, "%s: ", scenario_of(change->match));
    put_sentence(&text, change);
    bytes_append_text(&text, ": ");
    put_value(&text, change, BEFORE);
    bytes_append_text(&text, " before, ");
    put_value(&text, change, AFTER);
    output_line(out, "%2zu. %s after%s", index + 1, bytes_text(&text),
                change->is_certain ? "" : " *");
    text.size = 0;
    if (measure_types[change->measure->kind].scale != SCALE_FLAG)
        bytes_printf(&text, "over %zu and %zu sessions; ", change->sessions[BEFORE],
                     change->sessions[AFTER]);
    bytes_printf(&text, "see seed %" PRIu64 "%s", change->example.session->seed,
                 night_session_is_recorded(change->example.session) ? ": " : "");
    put_command(&text, comparison, &change->example);
    output_line(out, "    %s", bytes_text(&text));
    bytes_release(&text);
}

void nights_print(const struct night_comparison *comparison, int64_t limit, struct output *out) {
    size_t count = comparison->changes.count;
    size_t shown = (uint64_t)limit < count ? (size_t)limit : count;
    bool has_doubt = false;
    for (size_t i = 0; i < comparison->matches.count; i++)
        print_match(comparison, comparison->matches.items[i], out);
    for (size_t i = 0; i < comparison->notes.count; i++)
        output_line(out, "%s", comparison->notes.items[i]);
    output_text(out, count ? "\n" : "");
    for (size_t i = 0; i < shown; i++) {
        print_change(comparison, i, out);
        has_doubt |= !comparison->changes.items[i].is_certain;
    }
    output_text(out, count ? "\n" : "");
    if (has_doubt)
        output_text(out, "* Too few sessions show this to rule out chance.\n");
    if (!count)
        output_printf(out, "No change in %" PRId64 " measure%s.\n", comparison->measures,
                      plural(comparison->measures));
    else
        output_printf(out, "%zu of %" PRId64 " measure%s changed%s.\n", count, comparison->measures,
                      plural(comparison->measures), shown < count ? "; --limit shows more" : "");
}

static void write_change(const struct night_comparison *comparison,
                         const struct measure_change *change, struct writer *json) {
    static const char *const units[] = {[SCALE_FLAG] = "share_of_sessions",
                                        [SCALE_TIME] = "ms",
                                        [SCALE_COUNT] = "per_session",
                                        [SCALE_SHARE] = "share"};
    const struct measure *measure = change->measure;
    const struct night_session *session = change->example.session;
    struct bytes text = {0};
    writer_begin_object(json, NULL);
    writer_text(json, "kind", measure_types[measure->kind].name);
    writer_text(json, "name", *measure->name ? measure->name : NULL);
    writer_text(json, "outcome", measure->kind == MEASURE_OUTCOME ? measure->detail : NULL);
    put_sentence(&text, change);
    writer_text(json, "what", bytes_text(&text));
    writer_text(json, "scenario", scenario_of(change->match));
    writer_text(json, "unit", units[measure_types[measure->kind].scale]);
    writer_real(json, "before", round(change->means[BEFORE] * 1e4) / 1e4);
    writer_real(json, "after", round(change->means[AFTER] * 1e4) / 1e4);
    writer_int(json, "sessions_before", (int64_t)change->sessions[BEFORE]);
    writer_int(json, "sessions_after", (int64_t)change->sessions[AFTER]);
    writer_bool(json, "still_running", change->is_bound[BEFORE] || change->is_bound[AFTER]);
    writer_bool(json, "certain", change->is_certain);
    writer_real(json, "p", change->p);
    writer_int(json, "seed", (int64_t)session->seed);
    writer_int_or_null(json, "session", session->number);
    writer_text(json, "log", session->log);
    text.size = 0;
    put_command(&text, comparison, &change->example);
    writer_text(json, "command", text.size ? bytes_text(&text) : NULL);
    writer_end_object(json);
    bytes_release(&text);
}

void nights_write(const struct night_comparison *comparison, struct writer *json) {
    writer_bool(json, "changed", comparison->changes.count > 0);
    for (enum night_side side = BEFORE; side < NIGHTS; side++) {
        const struct night *night = &comparison->nights[side];
        writer_begin_object(json, side == BEFORE ? "before" : "after");
        writer_text(json, "name", night->name);
        writer_text(json, "folder", night->folder);
        writer_int(json, "sessions", (int64_t)night->sessions.count);
        writer_end_object(json);
    }
    writer_int(json, "measures", comparison->measures);
    writer_begin_array(json, "changes");
    for (size_t i = 0; i < comparison->changes.count; i++)
        write_change(comparison, &comparison->changes.items[i], json);
    writer_end_array(json);
    writer_begin_array(json, "notes");
    for (size_t i = 0; i < comparison->notes.count; i++)
        writer_text(json, NULL, comparison->notes.items[i]);
    writer_end_array(json);
}
