/* What the parts of the page's writer share. All but page_html run inside the pool's pool_run.
 *
 * The page's data is a JSON object of sheets, which page/sheets.js reads. A sheet is an object of
 * columns of one length. Times are microseconds and lengths millimetres, unless taken from SQL. */
#ifndef TROUPE_APPS_VIEWER_PAGE_WORK_H
#define TROUPE_APPS_VIEWER_PAGE_WORK_H

#include "apps/explain/explain.h"
#include "apps/viewer/page.h"
#include "base/map.h"
#include "content/content.h"
#include "state/world_state.h"

enum { PAGE_MOST_OPS = 500000, PAGE_MOST_JSON = 200 << 20, SHEET_MOST_COLUMNS = 20 };
enum page_side { PAGE_SHOWN, PAGE_DECIDED, PAGE_SIDES };

#define PAGE_ADVICE "show a part of it with --from TIME, --to TIME or --entity NAME"

/* Points that are kept once, though an operation, the journal and the cues all have them. */
struct page_path {
    struct points points;
    int64_t number; /* from 1, once a sheet has referred to it */
};

/* How an entity is from `at_us` until its next pose. */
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
    struct var var; /* with no name, all of them go */
};

struct page_entity {
    const char *name;
    const struct kind *kind; /* or NULL */
    bool kept;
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
};

/* An operation that the page has. */
struct page_op {
    bool seen;    /* in the log */
    struct op op; /* without its points */
    struct page_path *path;
    int64_t end_us; /* as decided */
    VEC(struct page_listener) listeners;
};

struct page_event {
    int64_t op, at_us;
    const char *actor, *name;
};

struct sheet {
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
    struct map entities_by_name, ops_by_id, paths_by_hash;
    VEC(struct page_entity *) entities;
    VEC(struct page_op *) ops;
    VEC(struct page_path *) paths; /* by number */
    VEC(struct page_door) doors[PAGE_SIDES];
    VEC(struct page_demolition) demolitions[PAGE_SIDES];
    VEC(struct page_event) events; /* that the renderer played by itself */
    VEC(const char *) notices;
    /* Not the pool's, so page_write releases them: */
    struct bytes json, text;
    struct writer writer;
    struct sheet sheet;
    struct content *content;
    struct world *world;
    struct hearing *hearing;
    struct sqlite3_stmt *statement;
    struct explanation explanation;
};

/* page.c */
/* Leaves with `work->error`, unless the status is good. */
void page_must(struct page_work *work, enum status status);
void page_notice(struct page_work *work, const char *format, ...) PRINTF_LIKE(2, 3);
struct page_entity *page_entity(struct page_work *work, const char *name);

/* page_sheet.c. Cells go along a row, and then on to the next. A column whose name begins with "+"
 * holds each integer's difference from the one above, which compresses better. */
void sheet_begin(struct page_work *work, const char *name, const char *const *columns);
#define SHEET_BEGIN(work, name, ...)                                                               \
    sheet_begin(work, name, (const char *const[]){__VA_ARGS__, NULL})
/* The caller appends one JSON value. */
struct writer *sheet_cell(struct page_work *work);
void sheet_int(struct page_work *work, int64_t number);
void sheet_maybe(struct page_work *work, struct maybe_int number);
void sheet_text(struct page_work *work, const char *text);
void sheet_position(struct page_work *work, struct point point);
/* Its number, or 0 for NULL. */
void sheet_path(struct page_work *work, struct page_path *path);
void sheet_end(struct page_work *work);
struct page_path *page_path(struct page_work *work, struct points points);
/* After every sheet that refers to one. */
void page_put_paths(struct page_work *work);

/* page_tables.c */
void page_choose(struct page_work *work);
void page_put_tables(struct page_work *work);
void page_put_findings(struct page_work *work);
/* page_log.c */
void page_read_log(struct page_work *work);
/* page_story.c */
void page_put_story(struct page_work *work);
/* page_queue.c */
void page_put_queue(struct page_work *work);
/* page_level.c */
void page_put_storeys(struct page_work *work);
/* page_noise.c */
void page_put_noises(struct page_work *work);
/* page_html.c */
enum status page_html(const char *title, struct span json, struct bytes *html, struct error *error);
void page_put_base64(struct bytes *out, struct span data);

#endif
