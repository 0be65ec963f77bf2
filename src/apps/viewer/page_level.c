/* The level from above, as the page's sheets. */
#include "apps/viewer/floor_plan.h"
#include "apps/viewer/page_work.h"
#include "base/fixed.h"
#include "record/json.h"
#include "world/grid/grid.h"

enum { FINEST_STEP_MM = 100, MOST_GRID_SQUARES = 16 << 20, MOST_MESH_SQUARES = 1 << 19 };

static int32_t choose_step(const struct level *level, struct plan_box box) {
    const struct grid *grid = level_grid(level);
    int64_t most = grid ? MOST_GRID_SQUARES : MOST_MESH_SQUARES;
    int64_t step_mm = grid ? grid->cell_mm : FINEST_STEP_MM;
    while ((box.width_mm / step_mm + 1) * (box.depth_mm / step_mm + 1) > most)
        step_mm *= 2;
    return (int32_t)step_mm;
}

static void put_ends(struct bytes *out, const struct point ends[2]) {
    json_put(out, &type_points, &(struct points){ends, 2});
}

static void put_plan(struct page_work *work, const struct plan *plan) {
    sheet_int(work, plan->box.x_mm);
    sheet_int(work, plan->box.z_mm);
    sheet_int(work, plan->step_mm);
    sheet_int(work, plan->columns);
    struct bytes *out = sheet_cell(work);
    bytes_append_text(out, "\"");
    page_put_base64(out, (struct span){plan->ground, plan_square_count(plan)});
    bytes_append_text(out, "\"");
    out = sheet_cell(work);
    bytes_append_text(out, "[");
    for (size_t i = 0; i < plan->walls.count; i++) {
        bytes_append_text(out, i ? "," : "");
        put_ends(out, plan->walls.items[i].ends);
    }
    bytes_append_text(out, "]");
    out = sheet_cell(work);
    bytes_append_text(out, "[");
    for (size_t i = 0; i < plan->doors.count; i++) {
        const struct plan_door *door = &plan->doors.items[i];
        size_t index = door->number - 1;
        bytes_append_text(out, i ? ",{\"name\":" : "{\"name\":");
        json_put_text(out, index < work->content->doors.count
                               ? work->content->doors.items[index].name
                               : "door");
        bytes_append_text(out, ",\"ends\":");
        put_ends(out, door->ends);
        bytes_append_text(out, ",\"thickness\":");
        json_put_decimal(out, door->thickness_mm, 3);
        bytes_append_text(out, "}");
    }
    bytes_append_text(out, "]");
}

void page_put_storeys(struct page_work *work) {
    const struct content *content = work->content;
    uint64_t seed = log_reader_preamble(work->def->reader)->header.seed;
    struct point *starts = pool_alloc(&work->pool, content->cast.count, sizeof *starts);
    for (size_t i = 0; i < content->cast.count; i++)
        starts[i] = content_start(content, &content->cast.items[i], seed);
    struct plan_subject subject = {content->level, {starts, content->cast.count}};
    struct storeys storeys = plan_storeys(&work->pool, subject);
    struct plan_box box;
    bool bounded = plan_bounds(content->level, &box);
    SHEET_BEGIN(work, "storeys", "y", "low", "high", "x", "z", "step", "columns", "squares",
                "walls", "doors");
    for (size_t i = 0; i < storeys.count; i++) {
        struct plan plan = {0};
        if (bounded)
            plan = plan_make(&work->pool, subject, storeys.items[i], box,
                             choose_step(content->level, box));
        sheet_int(work, storeys.items[i].y_mm);
        sheet_int(work, storeys.items[i].low_mm);
        sheet_int(work, storeys.items[i].high_mm);
        put_plan(work, &plan);
    }
    sheet_end(work);
}
