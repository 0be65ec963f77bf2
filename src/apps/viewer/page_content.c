/* What the page takes from the scenario, in each period that its span touches: the entities' kinds,
 * the doors, and the lines that operations came from. */
#include "apps/viewer/page_work.h"
#include "state/recorded_world.h"

#include <string.h>

const struct content *page_content(struct page_work *work, size_t period) {
    const struct content *content = NULL;
    page_must(work, recorded_contents_compile(&work->contents, period, &content, &work->error));
    return content;
}

const struct kind *page_kind(const struct content *content, const struct page_entity *entity) {
    const struct cast_member *member = map_get_text(&content->members, entity->name);
    if (!member && entity->like)
        member = map_get_text(&content->members, entity->like);
    if (member)
        return member->kind;
    return entity->like ? map_get_text(&content->kinds, entity->like) : NULL;
}

void page_list_cast(struct page_work *work) {
    const struct content *content = page_content(work, 0);
    for (size_t i = 0; i < content->cast.count; i++)
        page_entity(work, content->cast.items[i].name);
    if (!work->start.tick)
        return;
    enum status status = recorded_world_load(work->def->reader, WORLD_DECIDED, work->start.tick - 1,
                                             &work->opening, &work->error);
    page_must(work, status == STATUS_DAMAGED ? STATUS_OK : status);
    for (size_t i = 0; i < work->opening.sample.entities.count; i++)
        page_entity(work, work->opening.sample.entities.items[i].name);
}

/* A part that reloads give different names has all of them: "arm or hand". */
static void name_part(struct page_work *work, struct page_entity *entity, size_t bit,
                      const char *name) {
    if (bit == entity->parts.count)
        VEC_PUSH(&work->pool, &entity->parts, (struct page_part){0});
    struct page_part *part = &entity->parts.items[bit];
    if (text_equal(part->last, name))
        return;
    part->last = pool_copy_text(&work->pool, name);
    work->text.size = 0;
    bytes_printf(&work->text, "%s%s%s", part->name ? part->name : "", part->name ? " or " : "",
                 name);
    part->name = pool_copy_text(&work->pool, bytes_text(&work->text));
}

static struct points footprint_of(struct page_work *work, const struct kind *kind) {
    struct solid box = kind_solid_at(kind, (struct point){0}, 0);
    struct point *corners = arena_alloc(&work->kept, COUNT_OF(box.corners), sizeof *corners);
    for (size_t i = 0; i < COUNT_OF(box.corners); i++)
        corners[i] = point2_at(box.corners[i], 0);
    return (struct points){corners, COUNT_OF(box.corners)};
}

static void take_kinds(struct page_work *work, const struct content *content) {
    for (size_t i = 0; i < work->entities.count; i++) {
        struct page_entity *entity = work->entities.items[i];
        const struct kind *kind = page_kind(content, entity);
        entity->actor |= kind && kind->actor;
        if (kind && kind->solid)
            entity->footprint = footprint_of(work, kind);
        for (size_t k = 0; kind && k < kind->parts.count; k++)
            name_part(work, entity, k, kind->parts.items[k].name);
    }
}

static void take_doors(struct page_work *work, const struct content *content, struct map *known) {
    for (size_t i = 0; i < content->doors.count; i++) {
        const struct door_def *door = &content->doors.items[i];
        if (map_get_text(known, door->name))
            continue;
        const char *name = pool_copy_text(&work->pool, door->name);
        map_put_text(&work->pool, known, name, name);
        VEC_PUSH(
            &work->pool, &work->first_doors,
            (struct door_sample){name, {.open = door->start.open, .locked = door->start.locked}});
    }
}

void page_read_contents(struct page_work *work) {
    struct map doors = {0};
    size_t first = page_period_at(work, work->from_us);
    size_t last = page_period_at(work, fixed_max(work->to_us - 1, work->from_us));
    page_begin_storeys(work);
    for (size_t period = first; period <= last; period++) {
        const struct content *content = page_content(work, period);
        take_kinds(work, content);
        take_doors(work, content, &doors);
        page_put_storeys(work, content, page_period_start_us(work, period));
    }
    sheet_end(work);
}

static void put_period_lines(struct page_work *work, size_t period, const struct map *wanted) {
    struct reloaded_content files;
    arena_reset(&work->scratch);
    page_must(work, recorded_contents_read(&work->contents, period, &work->scratch, &files,
                                           &work->error));
    int64_t recorded_line = 0;
    for (size_t i = 0; i < files.sources.count; i++) {
        const char *text = files.sources.items[i].text;
        for (int64_t line = 1; text; line++) {
            size_t size = strcspn(text, "\n");
            int64_t id = page_line_id(period, ++recorded_line);
            if (map_get(wanted, (uint64_t)id)) {
                sheet_int(work, id);
                sheet_text(work, files.sources.items[i].name);
                sheet_int(work, line);
                sheet_maybe(work,
                            (struct maybe_int){period > 0, page_period_start_us(work, period)});
                work->text.size = 0;
                bytes_append(&work->text, text, size);
                sheet_text(work, bytes_text(&work->text));
            }
            text = text[size] ? text + size + 1 : NULL;
        }
    }
}

/* Writes only the lines that operations came from, so that a page reveals no more of the scenario.
 */
void page_put_lines(struct page_work *work) {
    struct map wanted = {0};
    bool *has_ops = pool_alloc(&work->pool, work->contents.count, sizeof *has_ops);
    for (size_t i = 0; i < work->ops.count; i++) {
        const struct page_op *op = work->ops.items[i];
        has_ops[op->period] = true;
        map_put(&work->pool, &wanted, (uint64_t)page_line_id(op->period, op->op.line), work);
    }
    SHEET_BEGIN(work, "lines", "id", "file", "line", "reloaded", "text");
    for (size_t period = 0; period < work->contents.count; period++)
        if (has_ops[period])
            put_period_lines(work, period, &wanted);
    sheet_end(work);
}
