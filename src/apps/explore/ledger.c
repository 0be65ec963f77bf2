/* Writes and reads a ledger's entries. An entry is a tag and its fields. A number is eight bytes,
 * least significant first, and a text or a snapshot follows its size. */
#include "apps/explore/ledger.h"

#include <string.h>

enum entry_tag { ENTRY_TALLY = 1, ENTRY_COVERAGE, ENTRY_CELL, ENTRY_VISITS, ENTRY_FINDING };
enum { NUMBER_BYTES = 8, MOST_FINDINGS = 1000 };
enum { FIRST_CHECKS_WORK = 2000000, EARLY_CHECKS_WORK = 8000000 };

/* Sums of counts stay far from overflow. */
#define MOST_COUNT (INT64_C(1) << 52)

enum status ledger_init(struct ledger *ledger, const struct coverage_counts *layout,
                        struct error *error) {
    *ledger = (struct ledger){.archive.pool = &ledger->pool};
    struct coverage_counts *both[] = {&ledger->coverage, &ledger->others_coverage};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        if (!coverage_counts_add(both[i], layout))
            return error_no_memory(error);
        memset(both[i]->items, 0, both[i]->count * sizeof *both[i]->items);
    }
    return STATUS_OK;
}

void ledger_release(struct ledger *ledger) {
    coverage_counts_release(&ledger->coverage);
    coverage_counts_release(&ledger->others_coverage);
    pool_release(&ledger->pool);
}

bool ledger_affords(const struct ledger *ledger, enum expense expense) {
    static const int64_t percents[EXPENSE_COUNT] = {[EXPENSE_CHECKS] = 10,
                                                    [EXPENSE_REWORKS] = 12,
                                                    [EXPENSE_WAITS] = 10,
                                                    [EXPENSE_SNAPSHOTS] = 15,
                                                    [EXPENSE_REPLAYS] = 12};
    int64_t work = ledger->tally.work;
    int64_t allowed = work * percents[expense] / 100;
    /* Even a short search of a small scenario should make some checks. */
    if (expense == EXPENSE_CHECKS)
        allowed += FIRST_CHECKS_WORK + fixed_min(work / 2, EARLY_CHECKS_WORK);
    return ledger->tally.spent[expense] <= allowed;
}

struct finding *ledger_finding(const struct ledger *ledger, const struct cause *cause) {
    for (size_t i = 0; i < ledger->findings.count; i++)
        if (cause_is_same(&ledger->findings.items[i]->cause, cause))
            return ledger->findings.items[i];
    return NULL;
}

bool ledger_wants_history(const struct finding *finding, int64_t cost) {
    return !finding || (!finding->is_kept && cost < finding->history.cost);
}

/* ---- Writing */

static void put_number(struct bytes *out, uint64_t number) {
    uint8_t bytes[NUMBER_BYTES];
    for (size_t i = 0; i < NUMBER_BYTES; i++)
        bytes[i] = (uint8_t)(number >> 8 * i);
    bytes_append(out, bytes, sizeof bytes);
}

static void put_count(struct bytes *out, int64_t count) {
    put_number(out, (uint64_t)fixed_clamp(count, 0, MOST_COUNT));
}

static void put_span(struct bytes *out, struct span span) {
    put_number(out, span.size);
    bytes_append(out, span.data, span.size);
}

/* With its NUL, so that a reader need not copy it. */
static void put_text(struct bytes *out, const char *text) {
    put_span(out, (struct span){(const uint8_t *)text, text ? strlen(text) + 1 : 0});
}

static void put_history(struct bytes *out, const struct history *history) {
    put_number(out, history->seed);
    put_number(out, history->last_move);
    put_count(out, history->ticks);
    put_count(out, history->commands);
    put_count(out, history->cost);
    put_text(out, history->inputs);
}

static void put_clue(struct bytes *out, const struct clue *clue) {
    put_number(out, clue->sort);
    put_number(out, clue->family);
    for (size_t i = 0; i < CLUE_KEYS; i++)
        put_number(out, clue->keys[i]);
}

void ledger_put_tally(struct bytes *out, struct tally tally) {
    put_number(out, ENTRY_TALLY);
    put_count(out, tally.runs);
    put_count(out, tally.ticks);
    put_count(out, tally.work);
    for (size_t i = 0; i < EXPENSE_COUNT; i++)
        put_count(out, tally.spent[i]);
}

void ledger_put_coverage(struct bytes *out, const struct coverage_counts *counts) {
    struct bytes text = {0};
    coverage_counts_put(counts, &text);
    put_number(out, ENTRY_COVERAGE);
    put_text(out, bytes_text(&text));
    out->failed |= text.failed;
    bytes_release(&text);
}

static void begin_cell(struct bytes *out, const struct history *history, struct span snapshot,
                       size_t clues) {
    put_number(out, ENTRY_CELL);
    put_history(out, history);
    put_span(out, snapshot);
    put_number(out, clues);
}

void ledger_put_cell(struct bytes *out, const struct history *history, struct span snapshot,
                     const struct clue *clues, size_t count) {
    begin_cell(out, history, snapshot, count);
    for (size_t i = 0; i < count; i++)
        put_clue(out, &clues[i]);
}

void ledger_put_visits(struct bytes *out, uint64_t feature, int64_t picks, int64_t hits) {
    put_number(out, ENTRY_VISITS);
    put_number(out, feature);
    put_count(out, picks);
    put_count(out, hits);
}

void ledger_put_finding(struct bytes *out, const struct finding *finding) {
    put_number(out, ENTRY_FINDING);
    put_text(out, cause_kind_name(finding->cause.kind));
    put_text(out, finding->cause.key);
    put_text(out, finding->cause.what);
    put_count(out, finding->cause.at_us.set ? finding->cause.at_us.value + 1 : 0);
    put_history(out, &finding->history);
    put_number(out, finding->is_kept);
    put_count(out, finding->count);
}

static void put_known_cell(struct bytes *out, const struct cell *cell) {
    size_t count = 0;
    LIST_EACH (feature, &cell->features, struct feature, in_cell) {
        count++;
    }
    begin_cell(out, &cell->history, (struct span){0}, count);
    LIST_EACH (feature, &cell->features, struct feature, in_cell) {
        uint64_t key = feature->key;
        put_clue(out, &(struct clue){feature->family->sort, feature->family->key, {key, key, key}});
    }
    LIST_EACH (feature, &cell->features, struct feature, in_cell) {
        ledger_put_visits(out, feature->key, 0, feature->visits);
    }
}

void ledger_put(struct bytes *out, const struct ledger *ledger) {
    ledger_put_tally(out, ledger->tally);
    ledger_put_coverage(out, &ledger->coverage);
    for (size_t i = 0; i < ledger->findings.count; i++)
        ledger_put_finding(out, ledger->findings.items[i]);
    LIST_EACH (cell, &ledger->archive.cells, struct cell, in_archive) {
        put_known_cell(out, cell);
    }
}

/* ---- Reading */

struct ledger_reader {
    struct ledger *ledger;
    struct span rest;
    bool is_others;
};

static void require(struct ledger_reader *in, bool holds) {
    if (!holds)
        pool_fail(&in->ledger->pool, STATUS_DAMAGED, "an entry is malformed");
}

static struct span take_bytes(struct ledger_reader *in, uint64_t size) {
    require(in, size <= in->rest.size);
    struct span taken = {in->rest.data, (size_t)size};
    in->rest = (struct span){in->rest.data + size, in->rest.size - (size_t)size};
    return taken;
}

static uint64_t take_number(struct ledger_reader *in) {
    const uint8_t *bytes = take_bytes(in, NUMBER_BYTES).data;
    uint64_t number = 0;
    for (size_t i = 0; i < NUMBER_BYTES; i++)
        number |= (uint64_t)bytes[i] << 8 * i;
    return number;
}

static int64_t take_count(struct ledger_reader *in) {
    uint64_t count = take_number(in);
    require(in, count <= MOST_COUNT);
    return (int64_t)count;
}

static void add_count(struct ledger_reader *in, int64_t *sum) {
    *sum = fixed_min(*sum + take_count(in), MOST_COUNT);
}

static const char *take_text_or_null(struct ledger_reader *in) {
    struct span text = take_bytes(in, take_number(in));
    require(in, !text.size || !text.data[text.size - 1]);
    return text.size ? (const char *)text.data : NULL;
}

static const char *take_text(struct ledger_reader *in) {
    const char *text = take_text_or_null(in);
    require(in, text);
    return text;
}

static struct history take_history(struct ledger_reader *in) {
    struct history history = {.seed = take_number(in)};
    history.last_move = take_number(in);
    history.ticks = take_count(in);
    history.commands = take_count(in);
    history.cost = take_count(in);
    history.inputs = take_text_or_null(in);
    return history;
}

static void read_tally(struct ledger_reader *in) {
    struct tally *tally = in->is_others ? &in->ledger->others_tally : &in->ledger->tally;
    add_count(in, &tally->runs);
    add_count(in, &tally->ticks);
    add_count(in, &tally->work);
    for (size_t i = 0; i < EXPENSE_COUNT; i++)
        add_count(in, &tally->spent[i]);
}

static void read_coverage(struct ledger_reader *in) {
    struct ledger *ledger = in->ledger;
    if (!coverage_counts_add_text(in->is_others ? &ledger->others_coverage : &ledger->coverage,
                                  take_text(in)))
        pool_fail_no_memory(&ledger->pool);
}

static void read_cell(struct ledger_reader *in) {
    struct archive *archive = &in->ledger->archive;
    struct history history = take_history(in);
    require(in, history.inputs);
    struct cell *cell = archive_cell(archive, &history, take_bytes(in, take_number(in)));
    for (uint64_t left = take_number(in); left; left--) {
        uint64_t sort = take_number(in);
        require(in, sort < SORT_COUNT);
        struct clue clue = {.sort = (enum feature_sort)sort, .family = take_number(in)};
        for (size_t i = 0; i < CLUE_KEYS; i++)
            clue.keys[i] = take_number(in);
        archive_offer(archive, &clue, cell);
    }
    archive_settle(archive, cell);
}

static void read_visits(struct ledger_reader *in) {
    struct archive *archive = &in->ledger->archive;
    struct feature *feature = map_get(&archive->features, take_number(in));
    int64_t picks = fixed_min(take_count(in), INT32_MAX);
    int64_t hits = fixed_min(take_count(in), INT32_MAX);
    if (feature)
        archive_visit(archive, feature, picks, hits);
}

static struct cause take_cause(struct ledger_reader *in) {
    struct cause cause = {.kind = cause_kind_named(take_text(in))};
    (void)snprintf(cause.key, sizeof cause.key, "%s", take_text(in));
    (void)snprintf(cause.what, sizeof cause.what, "%s", take_text(in));
    int64_t after_us = take_count(in);
    if (after_us)
        cause.at_us = SOME_INT(after_us - 1);
    require(in, cause.kind);
    return cause;
}

static void read_finding(struct ledger_reader *in) {
    struct ledger *ledger = in->ledger;
    struct cause cause = take_cause(in);
    struct history history = take_history(in);
    bool is_kept = take_number(in);
    struct finding *finding = ledger_finding(ledger, &cause);
    bool takes = history.inputs && ledger_wants_history(finding, is_kept ? -1 : history.cost);
    if (!finding && takes && ledger->findings.count < MOST_FINDINGS) {
        finding = POOL_NEW(&ledger->pool, struct finding);
        VEC_PUSH(&ledger->pool, &ledger->findings, finding);
    }
    int64_t uncounted = 0;
    add_count(in, !finding ? &uncounted : in->is_others ? &finding->others_count : &finding->count);
    if (!finding || !takes)
        return;
    pool_free(&ledger->pool, finding->history.inputs);
    history.inputs = pool_copy_text(&ledger->pool, history.inputs);
    finding->cause = cause;
    finding->history = history;
    finding->is_kept = is_kept;
    finding->is_settled = false;
}

static void read_entries(void *context) {
    static void (*const readers[])(struct ledger_reader *) = {[ENTRY_TALLY] = read_tally,
                                                              [ENTRY_COVERAGE] = read_coverage,
                                                              [ENTRY_CELL] = read_cell,
                                                              [ENTRY_VISITS] = read_visits,
                                                              [ENTRY_FINDING] = read_finding};
    struct ledger_reader *in = context;
    while (in->rest.size) {
        uint64_t tag = take_number(in);
        require(in, tag && tag < COUNT_OF(readers));
        readers[tag](in);
    }
}

enum status ledger_read(struct ledger *ledger, struct span entries, bool is_others,
                        struct error *error) {
    return pool_run(&ledger->pool, read_entries,
                    &(struct ledger_reader){ledger, entries, is_others}, error);
}
