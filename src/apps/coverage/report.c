/* The words and the JSON of coverage reports. */
#include "apps/coverage/report.h"

#include "apps/text/rows.h"
#include "base/hash.h"

#include <inttypes.h>

static const struct {
    const char *key, *one, *many;
} groups[TALLY_GROUP_COUNT] = {
    [TALLY_INTERACTIONS] = {"interactions", "interaction", "interactions"},
    [TALLY_STEPS] = {"steps", "step", "steps"},
    [TALLY_BRANCHES] = {"branches", "branch", "branches"},
    [TALLY_HANDLERS] = {"handlers", "handler", "handlers"},
    [TALLY_FUNCTIONS] = {"functions", "function", "functions"},
    [TALLY_LINES] = {"lines", "line of Lua", "lines of Lua"},
    [TALLY_ALL] = {"all", NULL, NULL},
};

int64_t coverage_permille(const struct tally_totals *totals) {
    int64_t sites = totals->sites[TALLY_ALL];
    return sites ? totals->ran[TALLY_ALL] * 1000 / sites : 1000;
}

void coverage_print_summary(const struct coverage_tally *tally, struct output *out) {
    struct tally_totals totals = tally_totals(tally, NULL);
    if (!totals.sites[TALLY_ALL])
        return;
    output_printf(out, "coverage %" PRId64 "%%", coverage_permille(&totals) / 10);
    const char *between = ": ";
    for (size_t i = 0; i < TALLY_ALL; i++) {
        if (!totals.sites[i])
            continue;
        output_printf(out, "%s%" PRId64 "/%" PRId64 " %s", between, totals.ran[i], totals.sites[i],
                      totals.sites[i] == 1 ? groups[i].one : groups[i].many);
        between = ", ";
    }
    output_text(out, "\n");
}

static void write_totals(const struct tally_totals *totals, struct writer *json) {
    writer_decimal(json, "percent", coverage_permille(totals), 1);
    for (size_t i = 0; i < TALLY_GROUP_COUNT; i++) {
        writer_begin_object(json, groups[i].key);
        writer_int(json, "ran", totals->ran[i]);
        writer_int(json, "total", totals->sites[i]);
        writer_end_object(json);
    }
}

void coverage_write_summary(const struct coverage_tally *tally, struct writer *json,
                            const char *key) {
    struct tally_totals totals = tally_totals(tally, NULL);
    writer_begin_object(json, key);
    writer_int(json, "sessions", tally->sessions);
    write_totals(&totals, json);
    writer_end_object(json);
}

static void write_site(const struct covered_site *site, struct writer *json) {
    writer_begin_object(json, NULL);
    writer_int(json, "line", site->line);
    writer_int_or_null(json, "column", site->column);
    writer_text(json, "kind", type_site_kind.names[site->kind]);
    writer_text(json, "name", site->name);
    writer_text(json, "within", site->within);
    writer_int(json, "hits", site->hits);
    writer_int(json, "failures", site->failures);
    writer_end_object(json);
}

void coverage_write_files(const struct coverage_tally *tally, struct output *out,
                          struct writer *json, const char *key) {
    writer_begin_array(json, key);
    for (size_t i = 0; i < tally->files.count; i++) {
        const struct tally_file *file = tally->files.items[i];
        struct tally_totals totals = tally_totals(tally, file);
        char version[HASH_TEXT_SIZE];
        writer_begin_object(json, NULL);
        writer_text(json, "file", file->path);
        writer_text(json, "version", hash_format(file->version, version));
        writer_bool(json, "current", file->is_current);
        writer_bool(json, "on_disk", file->is_on_disk);
        writer_int(json, "sessions", file->sessions);
        write_totals(&totals, json);
        writer_begin_array(json, "sites");
        for (size_t k = 0; k < file->sites.count; k++)
            write_site(&file->sites.items[k], json);
        writer_end_array(json);
        writer_end_object(json);
        output_drain(out, json->out);
    }
    writer_end_array(json);
}

/* ---- The terminal */

static void put_branch(struct bytes *line, const char *name) {
    static const char *const words[][2] = {
        {"if true", "`if` was never true"},
        {"if false", "`if` was never false"},
        {"until true", "`until` was never true"},
        {"until false", "`until` was never false, so it never waited"},
        {"another lap", "the loop never repeated"},
        {"last lap", "the loop never reached its last lap"},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_equal(name, words[i][0])) {
            bytes_append_text(line, words[i][1]);
            return;
        }
    }
    bytes_printf(line, "the branch `%s` was never taken", name);
}

/* Appends what the site is, such as "the step `route`". */
static void put_subject(struct bytes *line, const struct covered_site *site) {
    if (site->kind == SITE_LINE)
        bytes_append_text(line, "the line");
    else if (!site->name)
        bytes_printf(line, "a %s", type_site_kind.names[site->kind]);
    else
        bytes_printf(line, "the %s `%s`", type_site_kind.names[site->kind], site->name);
}

/* What one line of the report is about: a site, and those after it that it stands for. */
struct coverage_gap {
    const struct covered_site *site, *last;
    bool was_tested; /* it is a step whose `if` was always false */
};

static bool continues_lines(const struct coverage_gap *gap, const struct covered_site *next) {
    return gap->site->kind == SITE_LINE && next->kind == SITE_LINE && !next->hits &&
           text_equal(next->within, gap->site->within);
}

/* Steps inside one that never ran can have run as an anchor's, or after a load. The fold ends
 * there. */
static struct coverage_gap gap_at(const struct covered_site *site, const struct covered_site *end) {
    struct coverage_gap gap = {site, site, false};
    for (const struct covered_site *next = site + 1; !site->hits && next < end; next++) {
        bool is_inside = tally_site_holds(site, next);
        if (is_inside && next->hits && site->kind == SITE_STEP &&
            text_equal(next->name, "if false"))
            gap.was_tested = true;
        else if (!(is_inside && !next->hits) && !continues_lines(&gap, next))
            break;
        gap.last = next;
    }
    return gap;
}

static void put_gap(struct bytes *line, struct coverage_gap gap) {
    const struct covered_site *site = gap.site;
    if (site->kind == SITE_BRANCH) {
        put_branch(line, site->name ? site->name : "");
        return;
    }
    if (site->kind == SITE_LINE && gap.last->line > site->line)
        bytes_printf(line, "lines %" PRId64 " to %" PRId64, site->line, gap.last->line);
    else
        put_subject(line, site);
    if (site->hits == 1)
        bytes_append_text(line, " ran once, and failed");
    else if (site->hits)
        bytes_printf(line, " ran %" PRId64 " times, and always failed", site->hits);
    else if (site->kind == SITE_INTERACTION)
        bytes_append_text(line, " never started");
    else if (site->kind == SITE_HOOK || site->kind == SITE_FUNCTION)
        bytes_append_text(line, " was never called");
    else
        bytes_append_text(line,
                          gap.was_tested ? " never ran: its `if` was never true" : " never ran");
}

static void print_gaps(const struct tally_file *file, struct output *out) {
    struct bytes line = {0};
    const struct covered_site *end = file->sites.items + file->sites.count;
    for (const struct covered_site *site = file->sites.items; site < end; site++) {
        if (site->hits > site->failures)
            continue;
        struct coverage_gap gap = gap_at(site, end);
        line.size = 0;
        bytes_printf(&line, "%s:%" PRId64 ":", file->path, site->line);
        if (site->column)
            bytes_printf(&line, "%" PRId64 ":", site->column);
        bytes_append_text(&line, " ");
        put_gap(&line, gap);
        bool is_owner = site->kind == SITE_INTERACTION || site->kind == SITE_HOOK ||
                        site->kind == SITE_FUNCTION;
        if (site->within && !is_owner)
            bytes_printf(&line, " (in %s)", site->within);
        output_line(out, "%s", bytes_text(&line));
        site = gap.last;
    }
    bytes_release(&line);
}

static void print_row(struct rows *rows, const struct coverage_tally *tally,
                      const struct tally_file *file) {
    struct tally_totals totals = tally_totals(tally, file);
    bytes_append_text(&rows->value, file->path);
    if (!file->is_on_disk)
        bytes_append_text(&rows->value, file->is_current ? " (as recorded)" : " (other version)");
    rows_built_text(rows);
    rows_integer(rows, file->sessions);
    for (size_t i = 0; i < TALLY_ALL; i++) {
        if (totals.sites[i])
            bytes_printf(&rows->value, "%" PRId64 "/%" PRId64, totals.ran[i], totals.sites[i]);
        rows_built_text(rows);
    }
}

void coverage_print_report(const struct coverage_tally *tally, struct output *out) {
    struct tally_totals totals = tally_totals(tally, NULL);
    if (!tally->files.count) {
        output_text(out, "there is nothing to cover: no step, handler or line of Lua\n");
        return;
    }
    for (size_t i = 0; i < tally->files.count; i++)
        if (tally->files.items[i]->is_current && tally->files.items[i]->sites.count)
            print_gaps(tally->files.items[i], out);
    if (totals.ran[TALLY_ALL] < totals.sites[TALLY_ALL])
        output_text(out, "\n");
    struct rows rows;
    rows_begin(&rows, out, ROWS_TABLE);
    rows_columns(&rows, (const char *[]){"file", "sessions", NULL});
    for (size_t i = 0; i < TALLY_ALL; i++)
        rows_column(&rows, groups[i].key);
    for (size_t i = 0; i < tally->files.count; i++)
        print_row(&rows, tally, tally->files.items[i]);
    rows_end(&rows);
    output_text(out, "\n");
    coverage_print_summary(tally, out);
}
