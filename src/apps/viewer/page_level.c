/* The level from above, as the page's sheets. */
#include "apps/viewer/page_work.h"
#include "base/hash.h"
#include "world/grid.h"
#include "world/plan_view.h"

enum { FINEST_STEP_MM = 100, MOST_GRID_SQUARES = 16 << 20, MOST_MESH_SQUARES = 1 << 19 };

static int32_t choose_step(const struct level *level, struct plan_box box) {
    const struct grid *grid = level_grid(level);
    int64_t most = grid ? MOST_GRID_SQUARES : MOST_MESH_SQUARES;
    int64_t step_mm = grid ? grid->cell_mm : FINEST_STEP_MM;
    while ((box.width_mm / step_mm + 1) * (box.depth_mm / step_mm + 1) > most)
        step_mm *= 2;
    return (int32_t)step_mm;
}

static void write_door(struct writer *writer, const struct content *content,
                       const struct plan_door *door) {
    size_t index = door->number - 1;
    writer_begin_object(writer, NULL);
    writer_text(writer, "name",
                index < content->doors.count ? content->doors.items[index].name : "door");
    writer_value(writer, "ends", &type_points, &(struct points){door->ends, 2});
    writer_decimal(writer, "thickness", door->thickness_mm, 3);
    writer_end_object(writer);
}

static void put_plan(struct page_work *work, const struct content *content,
                     const struct plan *plan) {
    sheet_int(work, plan->box.x_mm);
    sheet_int(work, plan->box.z_mm);
    sheet_int(work, plan->step_mm);
    sheet_int(work, plan->columns);
    work->text.size = 0;
    page_put_base64(&work->text, (struct span){plan->ground, plan_square_count(plan)});
    sheet_text(work, bytes_text(&work->text));
    struct writer *walls = sheet_cell(work);
    writer_begin_array(walls, NULL);
    for (size_t i = 0; i < plan->walls.count; i++)
        writer_value(walls, NULL, &type_points, &(struct points){plan->walls.items[i].ends, 2});
    writer_end_array(walls);
    struct writer *doors = sheet_cell(work);
    writer_begin_array(doors, NULL);
    for (size_t i = 0; i < plan->doors.count; i++)
        write_door(doors, content, &plan->doors.items[i]);
    writer_end_array(doors);
}

void page_begin_storeys(struct page_work *work) {
    SHEET_BEGIN(work, "storeys", "from", "y", "low", "high", "x", "z", "step", "columns", "squares",
                "walls", "doors");
}

static bool looks_new(struct page_work *work, const struct content *content) {
    if (work->contents.count == 1)
        return true;
    work->text.size = 0;
    level_encode(content->level, &work->text);
    for (size_t i = 0; i < content->doors.count; i++)
        bytes_printf(&work->text, "%s\n", content->doors.items[i].name);
    uint64_t last_hash = work->plan_hash;
    work->plan_hash = hash_bytes(0, work->text.data, work->text.size);
    return work->plan_hash != last_hash;
}

void page_put_storeys(struct page_work *work, const struct content *content, int64_t from_us) {
    if (!looks_new(work, content))
        return;
    uint64_t seed = log_reader_preamble(work->def->reader)->header.seed;
    struct point *starts = pool_alloc(&work->pool, content->cast.count, sizeof *starts);
    for (size_t i = 0; i < content->cast.count; i++)
        starts[i] = content_start(content, &content->cast.items[i], seed);
    struct plan_subject subject = {content->level, {starts, content->cast.count}};
    struct storeys storeys = plan_storeys(&work->pool, subject);
    struct plan_box box;
    bool bounded = plan_bounds(content->level, &box);
    for (size_t i = 0; i < storeys.count; i++) {
        struct plan plan = {0};
        if (bounded)
            plan = plan_make(&work->pool, subject, storeys.items[i], box,
                             choose_step(content->level, box));
        sheet_int(work, from_us);
        sheet_int(work, storeys.items[i].y_mm);
        sheet_int(work, storeys.items[i].low_mm);
        sheet_int(work, storeys.items[i].high_mm);
        put_plan(work, content, &plan);
    }
}
