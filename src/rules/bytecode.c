/* Walks a binary chunk. Every release of Lua 5.4 has this one format. */
#include "rules/bytecode.h"

#include <lua.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LUA_VERSION_NUM == 504, "the format of a binary chunk is that of Lua 5.4");

enum {
    HEADER_BYTES = 16 + sizeof(lua_Integer) + sizeof(lua_Number),
    TAG_INTEGER = LUA_TNUMBER,
    TAG_FLOAT = LUA_TNUMBER | 1 << 4,
    LINE_IS_ABSOLUTE = -0x80,
    JUMP_BIAS = (1 << 24) - 1,
};

enum opcode {
    OPCODE_JUMP = 56,
    OPCODE_FIRST_TEST = 57,
    OPCODE_LAST_TEST = 67,
    OPCODE_CLOSURE = 79,
    OPCODE_PREPARE_VARARGS = 81,
    OPCODE_EXTRA_ARGUMENT = 82,
};

struct chunk_walk {
    const uint8_t *at, *end;
    const uint8_t *copied; /* all before this is in `out` */
    struct bytes *out;
    const struct bytecode_visitor *visitor;
    size_t functions;
};

static const uint8_t *take_bytes(struct chunk_walk *walk, size_t size) {
    ENSURE(size <= (size_t)(walk->end - walk->at));
    walk->at += size;
    return walk->at - size;
}

/* A number has seven bits in each byte, highest first. Its last byte has the eighth bit set. */
static size_t take_number(struct chunk_walk *walk) {
    for (size_t number = 0;;) {
        uint8_t byte = *take_bytes(walk, 1);
        number = number << 7 | (byte & 0x7f);
        if (byte & 0x80)
            return number;
    }
}

static void put_number(struct bytes *out, size_t number, uint8_t last) {
    if (number >> 7)
        put_number(out, number >> 7, 0);
    bytes_append(out, &(uint8_t){(uint8_t)(number & 0x7f) | last}, 1);
}

static void skip_text(struct chunk_walk *walk) {
    size_t size = take_number(walk);
    take_bytes(walk, size ? size - 1 : 0);
}

static void skip_constants(struct chunk_walk *walk) {
    for (size_t left = take_number(walk); left; left--) {
        uint8_t tag = *take_bytes(walk, 1);
        if (tag == TAG_INTEGER || tag == TAG_FLOAT)
            take_bytes(walk, tag == TAG_INTEGER ? sizeof(lua_Integer) : sizeof(lua_Number));
        else if ((tag & 0xf) == LUA_TSTRING)
            skip_text(walk);
    }
}

static void skip_names(struct chunk_walk *walk) {
    for (size_t locals = take_number(walk); locals; locals--) {
        skip_text(walk);
        take_number(walk);
        take_number(walk);
    }
    for (size_t upvalues = take_number(walk); upvalues; upvalues--)
        skip_text(walk);
}

static uint32_t instruction_at(const uint8_t *code, size_t index) {
    uint32_t instruction = 0;
    memcpy(&instruction, code + index * sizeof instruction, sizeof instruction);
    return instruction;
}

/* Returns whether the line hook is sure to see the instruction when control comes to it. It does
 * not see the jump that is part of a test. Lua also aims a jump to a jump at the final target, so
 * a `break` may be passed over if an earlier jump has the same target. */
static bool is_seen(const uint8_t *code, size_t index, bool *is_target) {
    uint32_t instruction = instruction_at(code, index);
    uint32_t opcode = instruction & 0x7f;
    if (opcode != OPCODE_JUMP)
        return opcode != OPCODE_CLOSURE && opcode != OPCODE_PREPARE_VARARGS &&
               opcode != OPCODE_EXTRA_ARGUMENT;
    size_t target = index + 1 + (instruction >> 7) - JUMP_BIAS;
    bool shared = is_target[target];
    is_target[target] = true;
    uint32_t before = index ? instruction_at(code, index - 1) & 0x7f : 0;
    return !shared && (before < OPCODE_FIRST_TEST || before > OPCODE_LAST_TEST);
}

static void visit_lines(struct chunk_walk *walk, size_t function, const uint8_t *code,
                        int64_t line) {
    size_t count = take_number(walk);
    const uint8_t *changes = take_bytes(walk, count);
    take_number(walk); /* how many lines are absolute */
    bool *is_target = calloc(count + 1, sizeof *is_target);
    walk->out->failed |= !is_target;
    for (size_t i = 0; i < count; i++) {
        if ((int8_t)changes[i] == LINE_IS_ABSOLUTE) {
            take_number(walk); /* the instruction's index */
            line = (int64_t)take_number(walk);
        } else {
            line += (int8_t)changes[i];
        }
        bool ends_file = !function && i == count - 1; /* a return that nobody wrote */
        if (is_target && !ends_file && is_seen(code, i, is_target))
            walk->visitor->line(walk->visitor->context, function, (uint32_t)line);
    }
    free(is_target);
}

/* Lua's parser limits how deeply functions nest. */
static void walk_function(struct chunk_walk *walk) {
    size_t number = walk->functions++;
    skip_text(walk);
    size_t first_line = take_number(walk);
    bytes_append(walk->out, walk->copied, (size_t)(walk->at - walk->copied));
    size_t last_line = take_number(walk);
    put_number(walk->out, number, 0x80);
    walk->copied = walk->at;
    if (number)
        walk->visitor->function(walk->visitor->context, number, (uint32_t)last_line);
    take_bytes(walk, 3); /* about its parameters and its stack */
    const uint8_t *code = take_bytes(walk, take_number(walk) * sizeof(uint32_t));
    skip_constants(walk);
    take_bytes(walk, take_number(walk) * 3); /* its upvalues */
    for (size_t inner = take_number(walk); inner; inner--)
        walk_function(walk);
    visit_lines(walk, number, code, (int64_t)first_line);
    skip_names(walk);
}

void bytecode_survey(struct span dump, const struct bytecode_visitor *visitor,
                     struct bytes *numbered) {
    struct chunk_walk walk = {dump.data, dump.data + dump.size, dump.data, numbered, visitor, 0};
    take_bytes(&walk, HEADER_BYTES);
    walk_function(&walk);
    ENSURE(walk.at == walk.end);
    bytes_append(numbered, walk.copied, (size_t)(walk.end - walk.copied));
}
