/* Writing an lcov tracefile. lcov knows functions, lines and branches. So an interaction is a
 * function, and a line that has several steps or handlers gets a branch for each of them. */
#include "apps/coverage/report.h"

#include "apps/text/terminal.h"
#include "base/fixed.h"
#include "platform/file.h"
#include "record/coverage.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct lcov_totals {
    int64_t found, hit;
};

static void note(struct lcov_totals *totals, int64_t hits) {
    totals->found++;
    totals->hit += hits > 0;
}

static void put_totals(struct bytes *out, const char *prefix, struct lcov_totals totals) {
    bytes_printf(out, "%sF:%" PRId64 "\n%sH:%" PRId64 "\n", prefix, totals.found, prefix,
                 totals.hit);
}

static bool is_function(const struct covered_site *site) {
    return site->kind == SITE_INTERACTION || site->kind == SITE_HOOK || site->kind == SITE_FUNCTION;
}

/* A name must be unique in its file, and ends at a comma. One that would not be gets its
 * place. */
static void put_name(struct bytes *out, const struct covered_site *site, bool is_unique) {
    const char *name = site->name ? site->name : "function";
    for (const char *at = name; *at; at++)
        bytes_append(out, *at == ',' || (unsigned char)*at < ' ' ? "_" : at, 1);
    if (!is_unique)
        bytes_printf(out, "@%" PRId64 ":%" PRId64, site->line, site->column);
    bytes_append_text(out, "\n");
}

struct function_listing {
    const struct tally_file *file;
    struct bytes *out;
    struct pool pool;
};

static void put_functions(void *context) {
    struct function_listing *listing = context;
    const struct tally_file *file = listing->file;
    struct map firsts = {0};
    struct lcov_totals totals = {0};
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < file->sites.count; i++) {
            const struct covered_site *site = &file->sites.items[i];
            if (!is_function(site))
                continue;
            if (site->name && !map_get_text(&firsts, site->name))
                map_put_text(&listing->pool, &firsts, site->name, site);
            bytes_printf(listing->out, pass ? "FNDA:%" PRId64 "," : "FN:%" PRId64 ",",
                         pass ? site->hits : site->line);
            put_name(listing->out, site,
                     site->name && !strchr(site->name, ',') &&
                         map_get_text(&firsts, site->name) == site);
            if (pass)
                note(&totals, site->hits);
        }
    }
    put_totals(listing->out, "FN", totals);
}

/* The sites of one line. */
struct lcov_line {
    const struct covered_site *first, *end;
    int64_t hits;
    size_t actions; /* how many are steps or handlers */
};

static bool is_action(const struct covered_site *site) {
    return site->kind == SITE_STEP || site->kind == SITE_HANDLER;
}

static bool same_place(const struct covered_site *a, const struct covered_site *b) {
    return a->line == b->line && a->column == b->column;
}

/* A line has run as often as anything on it. A condition has run as often as its arms together. */
static struct lcov_line line_at(const struct covered_site *first, const struct covered_site *end) {
    struct lcov_line line = {.first = first, .end = first};
    for (int64_t tests = 0; line.end < end && line.end->line == first->line; line.end++) {
        const struct covered_site *site = line.end;
        bool is_other_arm =
            site > first && site[-1].kind == SITE_BRANCH && same_place(site - 1, site);
        tests = coverage_sum(is_other_arm ? tests : 0, site->hits);
        line.hits = fixed_max(line.hits, tests);
        line.actions += is_action(site);
    }
    return line;
}

static void put_branch(struct bytes *out, const struct lcov_line *line, size_t block, size_t arm,
                       int64_t hits) {
    bytes_printf(out, "BRDA:%" PRId64 ",%zu,%zu,", line->first->line, block, arm);
    if (line->hits)
        bytes_printf(out, "%" PRId64 "\n", hits);
    else
        bytes_append_text(out, "-\n");
}

static void put_branches(struct bytes *out, const struct lcov_line *line,
                         struct lcov_totals *totals) {
    size_t blocks = 0;
    size_t arms = 0;
    for (const struct covered_site *site = line->first; site < line->end; site++) {
        if (site->kind != SITE_BRANCH)
            continue;
        if (!blocks || site[-1].kind != SITE_BRANCH || !same_place(site - 1, site)) {
            blocks++;
            arms = 0;
        }
        put_branch(out, line, blocks - 1, arms++, site->hits);
        note(totals, site->hits);
    }
    arms = 0;
    for (const struct covered_site *site = line->first; site < line->end; site++) {
        if (line->actions < 2 || !is_action(site))
            continue;
        put_branch(out, line, blocks, arms++, site->hits);
        note(totals, site->hits);
    }
}

static void put_lines(struct bytes *out, const struct tally_file *file) {
    const struct covered_site *end = file->sites.items + file->sites.count;
    struct lcov_totals branches = {0};
    struct lcov_totals lines = {0};
    for (struct lcov_line line = {.end = file->sites.items}; line.end < end;) {
        line = line_at(line.end, end);
        put_branches(out, &line, &branches);
    }
    put_totals(out, "BR", branches);
    for (struct lcov_line line = {.end = file->sites.items}; line.end < end;) {
        line = line_at(line.end, end);
        bytes_printf(out, "DA:%" PRId64 ",%" PRId64 "\n", line.first->line, line.hits);
        note(&lines, line.hits);
    }
    put_totals(out, "L", lines);
}

/* Writes the file's text under PATH.sources, and appends the copy's absolute path. */
static enum status put_copy(struct bytes *out, const struct tally_file *file, const char *path,
                            struct error *error) {
    char version[HASH_TEXT_SIZE];
    struct bytes copy = {0};
    bytes_printf(&copy, "%s.sources/%s", path, hash_format(file->version, version));
    enum status status = folder_make(bytes_text(&copy), error);
    bytes_append_text(&copy, "/");
    for (const char *at = file_name(file->path); *at; at++)
        bytes_append(&copy, (unsigned char)*at < ' ' ? "_" : at, 1);
    struct span text = {(const uint8_t *)file->text, strlen(file->text)};
    char *real =
        !status && file_write(bytes_text(&copy), text, 0) ? path_real(bytes_text(&copy)) : NULL;
    if (real) {
        bytes_append_text(out, real);
        terminal_report("%s is not on disk as it was run, so %s refers to a copy, %s", file->path,
                        path, bytes_text(&copy));
    } else if (!status) {
        status = error_set(error, STATUS_IO, "%s: cannot write it: %s", bytes_text(&copy),
                           strerror(errno));
    }
    free(real);
    bytes_release(&copy);
    return status;
}

static enum status put_file(struct bytes *out, const struct tally_file *file, const char *path,
                            struct error *error) {
    bytes_append_text(out, "TN:\nSF:");
    /* Standard output and devices have no folder beside them. */
    if (file->is_on_disk || text_equal(path, "-") || file_inspect(path).kind == FILE_SPECIAL)
        bytes_append(out, file->real, strcspn(file->real, "\n"));
    else if (put_copy(out, file, path, error))
        return error->status;
    bytes_append_text(out, "\n");
    struct function_listing listing = {.file = file, .out = out};
    enum status status = pool_run(&listing.pool, put_functions, &listing, error);
    pool_release(&listing.pool);
    put_lines(out, file);
    bytes_append_text(out, "end_of_record\n");
    return status;
}

enum status lcov_write(const struct coverage_tally *tally, const char *path, struct error *error) {
    struct output out;
    struct bytes text = {0};
    if (!path)
        return STATUS_OK;
    for (size_t i = 0; i < tally->files.count; i++)
        if (file_is_same(path, tally->files.items[i]->real))
            return error_set(error, STATUS_BAD_INPUT,
                             "%s: this is a file of the scenario; write to another", path);
    if (output_open(&out, path, error))
        return error->status;
    enum status status = STATUS_OK;
    for (size_t i = 0; !status && i < tally->files.count; i++) {
        const struct tally_file *file = tally->files.items[i];
        if (file->is_current && file->sites.count)
            status = put_file(&text, file, path, error);
        output_drain(&out, &text);
    }
    bytes_release(&text);
    return output_close(&out, status, error);
}
