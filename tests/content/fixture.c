/* Scenarios for tests, and compiled steps as short text to compare. */
#include "content/fixture.h"

#include "content/compile/compiler.h"

struct content *fixture_content(const char *text) {
    struct content *content = NULL;
    struct error error;
    struct source source = {"s.yaml", text};
    REQUIRE_OK(content_restore_sources(&source, 1, (struct span){0}, &content, &error), error);
    return content;
}

const char *fixture_refusal(const char *text) {
    struct content *content = NULL;
    struct error error;
    struct source source = {"s.yaml", text};
    enum status status = content_restore_sources(&source, 1, (struct span){0}, &content, &error);
    REQUIRE(status == STATUS_BAD_INPUT && !content, "status %d for %.500s", status, text);
    return scratch_printf("%s", error.message);
}

const char *fixture_with_cast(const char *rest) {
    return scratch_printf(
        "troupe: 1\n%s\n"
        "sounds: {oof: {noise: 6}, tap: }\n"
        "clips:\n"
        "  turn: {length: 1, blend_out: 0.25}\n"
        "  hug: {length: 2, events: {squeeze: 0.8, pat: {at: 0.05, sound: tap}, idle: 1}}\n"
        "  sit: {length: 4, interruptible: true, loop: true, branch_at: [4, 2], max_rate: 1.5}\n"
        "  hop: {length: 1, moves: [0, 2]}\n"
        "objects: {sofa: {parts: [left, right]}, cup: , tray: , ball: {count: 0}}\n"
        "actors: {ann: , bob: , cat: , extra: {count: 2}}\n",
        rest);
}

static void put_lane(struct bytes *out, const struct program *program, struct ref lane) {
    if (lane.kind == REF_ROLE)
        bytes_append_text(out, program->roles[lane.role]);
    else
        bytes_append_text(out, lane.kind == REF_NONE ? "-" : lane.entity);
    if (lane.part)
        bytes_printf(out, "/%s", lane.part);
}

static void put_block(struct bytes *out, const struct program *program, struct block block) {
    int64_t position = 0;
    for (size_t i = 0; i < block.count; i++) {
        const struct step *step = &block.steps[i];
        REQUIRE(step->position == position, "step %zu is out of position", i);
        position += step->kind == STEP_REPEAT ? step->times * step->body.span : 1;
        bytes_append_text(out, i ? " " : "");
        if (step->kind == STEP_REPEAT)
            bytes_printf(out, "%dx(", (int)step->times);
        else
            bytes_printf(out, "%s(", step_forms[step->kind].keys.words[0]);
        for (size_t j = 0; j < step->lanes.count; j++) {
            bytes_append_text(out, j ? "," : "");
            put_lane(out, program, program->lanes.items[step->lanes.items[j]]);
        }
        bytes_append_text(out, step->body.count ? ")[" : ")");
        put_block(out, program, step->body);
        bytes_append_text(out, step->body.count ? "]" : "");
    }
    REQUIRE(block.span == position, "the span is not the sum of the steps");
}

const char *fixture_describe(const struct program *program, struct block block) {
    struct bytes out = {0};
    put_block(&out, program, block);
    const char *text = scratch_printf("%s", bytes_text(&out));
    bytes_release(&out);
    return text;
}
