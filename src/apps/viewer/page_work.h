/* What the files that write the page share. Call everything but page_html inside the pool's
 * pool_run.
 *
 * The page's data is a JSON object of sheets, which page/sheets.js reads. A sheet is a table stored
 * by column: an object of arrays of one length. Times are in microseconds and lengths in
 * millimetres, unless they come from SQL. */
#pragma once

#include "apps/explain/explain.h"
#include "apps/recorded/contents.h"
#include "apps/recorded/start.h"
#include "apps/viewer/page.h"
#include "content/content.h"
#include "state/recorded_world.h"

enum { PAGE_MOST_OPS = 500000, PAGE_MOST_JSON = 200 << 20, SHEET_MOST_COLUMNS = 20 };
enum page_side { PAGE_SHOWN, PAGE_DECIDED, PAGE_SIDES };

#define PAGE_ADVICE "show a part of it with --from TIME, --to TIME or --entity NAME"

/* A path. It is stored once, though an operation, the journal and the cues all repeat it. */
struct page_path {
    struct points points;
    int64_t number; /* from 1, once a sheet has referred to it */
};

/* An entity's pose, from `at_us` until its next pose. */
struct page_pose {
    int64_t at_us;
    bool exists, steady, paused;
    struct point at;
    int64_t facing;
    struct page_entity *parent;
    struct page_path *path;                /* NULL if it stands */
    int64_t start_us, duration_us, arc_mm; /* while paused, `start_us` is how far along it waits */
};

struct page_var {
    int64_t at_us;
    struct var var; /* a variable with no name means that all of them are gone */
};

struct page_part {
    const char *name; /* on the page */
    const char *last; /* in the last content read */
};

struct page_entity {
    const char *name;
    const char *like; /* the template that it was spawned from, or NULL */
    bool actor;
    struct points footprint; /* of its latest solid, in its own frame */
    VEC(struct page_part) parts;
    bool kept; /* it is on the page: `--entity` leaves others out */
    struct page_pose now[PAGE_SIDES];
    VEC(struct page_pose) poses[PAGE_SIDES];
    VEC(struct page_var) vars[PAGE_SIDES];
};

struct page_door {
    int64_t at_us;
    struct door_sample door;
};

struct page_demolition {
    int64_t at_us;
    struct point at;
    int64_t radius_mm;
};

struct page_listener {
    struct page_entity *entity;
    bool heard;
    int64_t path_mm;
    struct page_path *way; /* that the noise took, or NULL */
};

/* An operation that is on the page. */
struct page_op {
    bool seen;     /* in the log */
    struct op op;  /* without its points */
    size_t period; /* that its line is of */
    struct page_path *path;
    int64_t end_us; /* as decided */
    VEC(struct page_listener) listeners;
};

struct page_event {
    int64_t op, at_us;
    const char *actor, *name;
};

struct page_sheet {
    struct bytes cells[SHEET_MOST_COLUMNS];
    struct writer writers[SHEET_MOST_COLUMNS];
    const char *names[SHEET_MOST_COLUMNS];
    int64_t last[SHEET_MOST_COLUMNS];
    size_t count, next;
};

struct page_work {
    const struct page_def *def;
    struct pool pool;
    struct arena scratch, kept;
    struct error error, damage;
    bool known_short; /* a notice says that the recording has no end */
    int64_t from_us, to_us, tick_rate;
    struct recording_start start;
    int64_t inherited_ops; /* those up to this one are from before the session was loaded */
    uint64_t plan_hash;    /* of the level and doors that were last drawn */
    struct map entities_by_name, ops_by_id, paths_by_hash;
    VEC(struct page_entity *) entities;
    VEC(struct page_op *) ops;
    VEC(struct page_path *) paths;       /* by number */
    VEC(struct door_sample) first_doors; /* as each is declared */
    VEC(struct page_door) doors[PAGE_SIDES];
    VEC(struct page_demolition) demolitions[PAGE_SIDES];
    VEC(struct page_event) events; /* clip events that the renderer played by itself */
    VEC(const char *) notices;
    /* These are not in the pool, so page_write releases them: */
    struct bytes json, text;
    struct writer writer;
    struct page_sheet sheet;
    struct recorded_contents contents;
    struct recorded_world opening;
    struct world *world;
    struct hearing *hearing;
    struct sqlite3_stmt *statement;
    struct explanation explanation;
};

/* page.c */
/* Fails the pool with `work->error`, unless `status` is STATUS_OK. */
void page_must(struct page_work *work, enum status status);
/* Adds a notice to the top of the page. */
void page_notice(struct page_work *work, const char *format, ...) PRINTF_LIKE(2, 3);
/* Returns the entity of that name, adding it if it is new; NULL for NULL. */
struct page_entity *page_entity(struct page_work *work, const char *name);

/* Periods are those of apps/recorded/contents.h. */
static inline size_t page_period_at(const struct page_work *work, int64_t at_us) {
    return recorded_contents_period(&work->contents, tick_containing(at_us, work->tick_rate));
}

static inline int64_t page_period_start_us(const struct page_work *work, size_t period) {
    return tick_start_us(recorded_contents_tick(&work->contents, period), work->tick_rate);
}

/* Returns a number for a recorded line that no other period's line has; 0 for no line. */
static inline int64_t page_line_id(size_t period, int64_t line) {
    return line > 0 && line <= INT32_MAX ? (int64_t)period << 32 | line : 0;
}

/* page_content.c */
/* Returns a period's content, which lasts until the next call. It moves the reader. */
const struct content *page_content(struct page_work *work, size_t period);
/* Returns the entity's kind in that content, or NULL. */
const struct kind *page_kind(const struct content *content, const struct page_entity *entity);
/* Adds the entities that the session starts with. */
void page_list_cast(struct page_work *work);
/* Takes kinds and doors, and writes the storeys. Call it after page_read_log. */
void page_read_contents(struct page_work *work);
void page_put_lines(struct page_work *work);

/* page_sheet.c. Cells are added row by row. A column whose name begins with "+" holds each
 * integer's difference from the one above, which compresses better. */
void sheet_begin(struct page_work *work, const char *name, const char *const *columns);
#define SHEET_BEGIN(work, name, ...)                                                               \
    sheet_begin(work, name, (const char *const[]){__VA_ARGS__, NULL})
/* Returns the next cell's writer, to which the caller writes one value with no key. */
struct writer *sheet_cell(struct page_work *work);
void sheet_int(struct page_work *work, int64_t number);
void sheet_maybe(struct page_work *work, struct maybe_int number);
void sheet_text(struct page_work *work, const char *text);
void sheet_position(struct page_work *work, struct point point);
/* Adds a path's number, or 0 for NULL. */
void sheet_path(struct page_work *work, struct page_path *path);
void sheet_end(struct page_work *work);
/* Returns the stored path that has these points, or NULL if there are no points. */
struct page_path *page_path(struct page_work *work, struct points points);
/* Writes the paths. Call it after every sheet that refers to one. */
void page_put_paths(struct page_work *work);

/* page_tables.c */
/* Chooses the page's entities and operations. */
void page_choose(struct page_work *work);
void page_put_tables(struct page_work *work);
void page_put_findings(struct page_work *work);
/* page_log.c */
void page_read_log(struct page_work *work);
/* page_history.c */
void page_put_history(struct page_work *work);
/* page_queue.c */
void page_put_queue(struct page_work *work);
/* page_level.c */
void page_begin_storeys(struct page_work *work);
/* Adds rows for the level from that time on, unless it looks as the last one did. */
void page_put_storeys(struct page_work *work, const struct content *content, int64_t from_us);
/* page_noise.c */
void page_put_noises(struct page_work *work);
/* page_html.c */
enum status page_html(const char *title, struct span json, struct bytes *html, struct error *error);
void page_put_base64(struct bytes *out, struct span data);
