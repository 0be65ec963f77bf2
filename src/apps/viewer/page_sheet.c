/* Writing the page's data as columns of JSON. */
#include "apps/viewer/page_work.h"

#include <string.h>
#include <xxhash.h>

static void check_size(struct page_work *work, size_t more) {
    if (work->json.size + more > PAGE_MOST_JSON)
        pool_fail(&work->pool, STATUS_BAD_INPUT,
                  "%s is too large for a page, which holds %d MB of data; " PAGE_ADVICE,
                  work->def->name, PAGE_MOST_JSON >> 20);
}

void sheet_begin(struct page_work *work, const char *name, const char *const *columns) {
    struct page_sheet *sheet = &work->sheet;
    writer_begin_object(&work->writer, name);
    for (sheet->count = sheet->next = 0; columns[sheet->count]; sheet->count++) {
        ENSURE(sheet->count < SHEET_MOST_COLUMNS);
        sheet->names[sheet->count] = columns[sheet->count];
        sheet->cells[sheet->count].size = 0;
        sheet->writers[sheet->count] = writer_json(&sheet->cells[sheet->count]);
        writer_begin_array(&sheet->writers[sheet->count], NULL);
        sheet->last[sheet->count] = 0;
    }
}

struct writer *sheet_cell(struct page_work *work) {
    struct page_sheet *sheet = &work->sheet;
    struct writer *column = &sheet->writers[sheet->next];
    sheet->next = sheet->next + 1 < sheet->count ? sheet->next + 1 : 0;
    check_size(work, column->out->size);
    return column;
}

void sheet_int(struct page_work *work, int64_t number) {
    struct page_sheet *sheet = &work->sheet;
    int64_t above = *sheet->names[sheet->next] == '+' ? sheet->last[sheet->next] : 0;
    sheet->last[sheet->next] = number;
    writer_int(sheet_cell(work), NULL, number - above);
}

void sheet_maybe(struct page_work *work, struct maybe_int number) {
    if (number.set)
        sheet_int(work, number.value);
    else
        sheet_text(work, NULL);
}

void sheet_text(struct page_work *work, const char *text) {
    writer_text(sheet_cell(work), NULL, text);
}

void sheet_position(struct page_work *work, struct point point) {
    writer_point(sheet_cell(work), NULL, point);
}

void sheet_end(struct page_work *work) {
    struct page_sheet *sheet = &work->sheet;
    ENSURE(!sheet->next);
    for (size_t i = 0; i < sheet->count; i++) {
        writer_end_array(&sheet->writers[i]);
        if (sheet->cells[i].failed)
            pool_fail_no_memory(&work->pool);
        check_size(work, sheet->cells[i].size);
        writer_encoded(&work->writer, sheet->names[i], bytes_span(&sheet->cells[i]));
    }
    writer_end_object(&work->writer);
}

struct page_path *page_path(struct page_work *work, struct points points) {
    if (!points.count)
        return NULL;
    size_t size = points.count * sizeof *points.items;
    uint64_t hash = XXH3_64bits(points.items, size);
    struct page_path *path = map_get(&work->paths_by_hash, hash);
    if (path && path->points.count == points.count &&
        !memcmp(path->points.items, points.items, size))
        return path;
    path = arena_alloc(&work->kept, 1, sizeof *path);
    path->points = (struct points){memcpy(arena_alloc(&work->kept, 1, size), points.items, size),
                                   points.count};
    map_put(&work->pool, &work->paths_by_hash, hash, path);
    return path;
}

void sheet_path(struct page_work *work, struct page_path *path) {
    if (path && !path->number) {
        VEC_PUSH(&work->pool, &work->paths, path);
        path->number = (int64_t)work->paths.count;
    }
    sheet_int(work, path ? path->number : 0);
}

void page_put_paths(struct page_work *work) {
    SHEET_BEGIN(work, "paths", "+end");
    int64_t end = 0;
    for (size_t i = 0; i < work->paths.count; i++)
        sheet_int(work, end += (int64_t)work->paths.items[i]->points.count);
    sheet_end(work);
    SHEET_BEGIN(work, "points", "+x", "+y", "+z");
    for (size_t i = 0; i < work->paths.count; i++) {
        struct points points = work->paths.items[i]->points;
        for (size_t k = 0; k < points.count; k++) {
            sheet_int(work, points.items[k].x);
            sheet_int(work, points.items[k].y);
            sheet_int(work, points.items[k].z);
        }
    }
    sheet_end(work);
}
