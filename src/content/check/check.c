/* Loading a scenario, running each check on it, and sorting the findings. */
#include "content/check/checker.h"

#include "content/parse/node.h"
#include "store/expect.h"

#include <stdlib.h>
#include <string.h>

void inspector_add(struct inspector *inspector, struct finding finding) {
    finding.place.file = pool_copy_text(inspector->pool, finding.place.file);
    finding.message = pool_copy_text(inspector->pool, finding.message);
    VEC_PUSH(inspector->pool, &inspector->inspection->findings, finding);
}

void inspector_report(struct inspector *inspector, bool error, const char *check,
                      struct position at, const char *format, ...) {
    struct error text;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&text, STATUS_BAD_INPUT, format, arguments);
    va_end(arguments);
    inspector_add(inspector, (struct finding){error, check, content_place(inspector->content, at),
                                              text.message, false});
}

/* Consumes a leading ":12" and returns the number, or returns 0. */
static uint32_t take_number(char **text) {
    bool there = (*text)[0] == ':' && (*text)[1] >= '0' && (*text)[1] <= '9';
    return there ? (uint32_t)strtoul(*text + 1, text, 10) : 0;
}

/* A message that has a place begins with FILE:LINE: or FILE:LINE:COLUMN:. */
void inspector_add_refusal(struct inspector *inspector, const char *check, struct error refusal) {
    if (refusal.status != STATUS_BAD_INPUT)
        pool_fail_with(inspector->pool, &refusal);
    struct finding finding = {true, check, {inspector->path, 1, 1}, refusal.message, true};
    for (char *colon = refusal.message; (colon = strchr(colon, ':')); colon++) {
        char *rest = colon;
        uint32_t line = take_number(&rest);
        uint32_t column = take_number(&rest);
        if (line && rest[0] == ':' && rest[1] == ' ') {
            *colon = '\0';
            finding.place = (struct place){refusal.message, line, column ? column : 1};
            finding.message = rest + 2;
            break;
        }
    }
    inspector_add(inspector, finding);
}

static void inspect_queries(struct inspector *inspector) {
    const struct content *content = inspector->content;
    struct error error;
    if (!content->expectations.count)
        return;
    if (store_open_temporary(&inspector->store, &error) ||
        query_restrict(inspector->store, 1, &error))
        pool_fail_with(inspector->pool, &error);
    bool *is_valid = pool_alloc(inspector->pool, content->expectations.count, sizeof *is_valid);
    for (size_t i = 0; i < content->expectations.count; i++) {
        struct query query = {.name = content_place(content, content->queries_written[i]).file,
                              .text = content->expectations.items[i].query,
                              .locate = content_locate_query,
                              .context = &(struct content_query){content, i}};
        is_valid[i] = !expect_check(inspector->store, query, &error);
        if (!is_valid[i])
            inspector_add_refusal(inspector, "expect", error);
    }
    inspect_query_names(inspector, is_valid);
}

static void inspect_unused(struct inspector *inspector) {
    for (size_t i = 0; i < inspector->content->unused.count; i++) {
        const struct unused *unused = &inspector->content->unused.items[i];
        if (map_get_text(&inspector->mentioned, unused->name))
            continue;
        if (unused->noun)
            inspector_report(inspector, false, "unused", unused->written,
                             "nothing uses the %s \"%s\"; use it or remove it", unused->noun,
                             unused->name);
        else
            inspector_report(inspector, false, "invariant", unused->written,
                             "nothing gives a variable the text \"%s\"; check its spelling",
                             unused->name);
    }
}

static void inspect_samples(struct inspector *inspector) {
    for (size_t i = 0; i < inspector->content->all_sounds.count; i++) {
        const struct sound *sound = &inspector->content->all_sounds.items[i];
        struct error fault;
        if (sound->file && inspector->check_sample(inspector->path, sound->file, &fault))
            inspector_report(inspector, false, "sample", sound->file_written,
                             "the sample of \"%s\": %s; `troupe mix` will use a placeholder",
                             sound->name, fault.message);
    }
}

static int compare_findings(const void *first, const void *second) {
    const struct finding *a = first;
    const struct finding *b = second;
    int order = strcmp(a->place.file, b->place.file);
    if (order)
        return order;
    order = compare_numbers(a->place.line, b->place.line);
    order = order ? order : compare_numbers(a->place.column, b->place.column);
    return order ? order : strcmp(a->message, b->message);
}

/* Also removes duplicates, since a step may be reached through several calls or be compiled twice.
 */
static void sort_findings(struct inspection *inspection) {
    struct finding *findings = inspection->findings.items;
    size_t count = 0;
    sort_items(findings, inspection->findings.count, sizeof *findings, compare_findings);
    for (size_t i = 0; i < inspection->findings.count; i++)
        if (!count || compare_findings(&findings[count - 1], &findings[i]))
            findings[count++] = findings[i];
    inspection->findings.count = count;
}

static void add_load_refusals(struct inspector *inspector) {
    if (inspector->refusal.status != STATUS_BAD_INPUT)
        pool_fail_with(inspector->pool, &inspector->refusal);
    for (char *mistake = inspector->refusal.message; mistake;) {
        char *end = strstr(mistake, CONTENT_NEXT_MISTAKE);
        struct error one;
        if (end)
            *end = '\0';
        error_set(&one, STATUS_BAD_INPUT, "%s", mistake);
        inspector_add_refusal(inspector, "load", one);
        mistake = end ? end + strlen(CONTENT_NEXT_MISTAKE) : NULL;
    }
}

static void run_checks(void *context) {
    struct inspector *inspector = context;
    if (!inspector->content) {
        add_load_refusals(inspector);
        return;
    }
    inspector->outline = outline_make(inspector->content, inspector->pool);
    inspect_player(inspector);
    if (inspect_rules(inspector))
        inspect_unused(inspector);
    inspect_queries(inspector);
    inspect_samples(inspector);
    inspect_reach(inspector);
    inspect_channels(inspector);
    inspect_late(inspector);
    sort_findings(inspector->inspection);
}

enum status inspect_scenario(const char *path, const struct mesh_reader *reader,
                             sample_checker *check_sample, struct inspection *inspection,
                             struct error *error) {
    *inspection = (struct inspection){0};
    struct inspector inspector = {.inspection = inspection,
                                  .pool = &inspection->pool,
                                  .path = path,
                                  .check_sample = check_sample};
    content_load(path, reader, &inspector.content, &inspector.refusal);
    enum status status = pool_run(inspector.pool, run_checks, &inspector, error);
    store_close(inspector.store);
    literal_finder_release(&inspector.literals);
    bytes_release(&inspector.strings);
    link_planner_destroy(inspector.links);
    if (inspector.nav)
        nav_destroy(inspector.nav);
    if (inspector.world)
        world_destroy(inspector.world);
    content_destroy(inspector.content);
    return status;
}
