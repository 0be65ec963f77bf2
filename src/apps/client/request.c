/* The console's words, and YAML to JSON. */
#include "apps/client/request.h"

#include "base/decimal.h"
#include "content/parse/node.h"
#include "record/writer.h"

#include <string.h>

enum operand { NO_OPERAND, A_NUMBER, ONE_WORD, ANY_TEXT };

static const char blanks[] = " \t";

/* A word sends {key: operand}. */
static const struct word {
    const char *name, *key;
    const char *fallback; /* the operand, as JSON, if none is given */
    enum operand operand;
    enum ctl_request_kind kind;
    const char *usage, *help;
} words[] = {
    {"status", "status", "true", NO_OPERAND, REQUEST_CONTROL, "status",
     "the tick, the speed and the number of clients"},
    {"state", "state", "true", NO_OPERAND, REQUEST_CONTROL, "state", "where everything is"},
    {"pause", "pause", "true", NO_OPERAND, REQUEST_CONTROL, "pause", "stop the clock"},
    {"resume", "pause", "false", NO_OPERAND, REQUEST_CONTROL, "resume", "start it again"},
    {"step", "step", "1", A_NUMBER, REQUEST_STEP, "step [N]", "run N ticks, or one, and pause"},
    {"speed", "speed", NULL, A_NUMBER, REQUEST_CONTROL, "speed FACTOR", "1 is real time"},
    {"dump", "dump", "\"console\"", ANY_TEXT, REQUEST_CONTROL, "dump [REASON]",
     "record the operation queue, and show it"},
    {"watch", "subscribe", "\"cues\"", ONE_WORD, REQUEST_WATCH, "watch [ops]",
     "show cues, or operations, as they come"},
    {"reload", "reload", "true", NO_OPERAND, REQUEST_CONTROL, "reload",
     "have `serve --watch` read its files now"},
    {"stop", "stop", "true", NO_OPERAND, REQUEST_CONTROL, "stop", "end the session"},
    {"help", NULL, NULL, NO_OPERAND, REQUEST_HELP, "help", "show this"},
    {"quit", NULL, NULL, NO_OPERAND, REQUEST_QUIT, "quit", "leave, and let the session go on"},
    {"exit", NULL, NULL, NO_OPERAND, REQUEST_QUIT, NULL, NULL},
};

struct request_parser {
    struct reader in;
    uint32_t number;
    struct span line;
    const char *text; /* the line, less a byte order mark and the blanks at its end */
    struct ctl_request *request;
    struct writer json; /* writes to the request */
};

static struct position place_of(const struct request_parser *parser, const char *at) {
    return position_after((struct position){parser->number, 1}, parser->text,
                          (size_t)(at - parser->text));
}

static const struct word *word_beginning(const char *text) {
    size_t size = strcspn(text, blanks);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strlen(words[i].name) == size && text_begins_any_case(text, words[i].name))
            return &words[i];
    return NULL;
}

static bool is_map(const char *text) {
    return *text == '{' || strchr(text, ':');
}

/* Writes the text as a number, or returns false if it is not one. YAML also has +1 and .5, which
 * JSON lacks. 007 may be a name, so it is not a number. */
static bool write_number(struct writer *json, const char *key, const char *text) {
    json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    bool is_json = json_is_number(value);
    int64_t millionths = 0;
    json_decref(value);
    if (is_json) {
        writer_encoded_json(json, key, text);
        return true;
    }
    if (!strpbrk(text, "+-.") ||
        decimal_parse(text, strlen(text), 6, &millionths) > DECIMAL_ROUNDED)
        return false;
    writer_decimal(json, key, millionths, 6);
    return true;
}

/* Only the server knows what each key means, so here a scalar's type is what it looks like. */
static void write_node(struct writer *json, const char *key, const struct node *node) {
    if (node->form == NODE_MAP) {
        writer_begin_object(json, key);
        for (size_t i = 0; i < node->count; i++)
            write_node(json, node_key(node, i)->text, node_value(node, i));
        writer_end_object(json);
    } else if (node->form != NODE_SCALAR) {
        writer_begin_array(json, key);
        for (size_t i = 0; i < node->count; i++)
            write_node(json, NULL, &node->items[i]);
        writer_end_array(json);
    } else if (node_is_nothing(node)) {
        writer_null(json, key);
    } else if (node_is_boolean(node)) {
        writer_bool(json, key, text_equal_any_case(node->text, "true"));
    } else if (node->style != NODE_PLAIN || !write_number(json, key, node->text)) {
        writer_text(json, key, node->text);
    }
}

/* `speed` is also a key of `route`, so only a key that stands alone counts. */
static enum ctl_request_kind kind_of(const struct node *map) {
    bool alone = map->count == (node_get(map, "id") ? 2U : 1U);
    if (node_get(map, "query"))
        return REQUEST_CONTROL;
    for (size_t i = 0; alone && i < COUNT_OF(words); i++)
        if (words[i].key && node_get(map, words[i].key))
            return words[i].kind;
    return REQUEST_COMMAND;
}

static void read_map(struct request_parser *parser, bool braced) {
    struct reader *in = &parser->in;
    const char *text = parser->text;
    if (!braced) {
        size_t size = strlen(text) + sizeof "{\n}";
        char *whole = pool_alloc(in->pool, size, 1);
        /* A comment would swallow a brace on its line. */
        (void)snprintf(whole, size, "{%s%s}", text, strstr(text, " #") ? "\n" : "");
        text = whole;
    }
    struct position origin = {parser->number, braced ? 1 : 0};
    const struct node *map = node_read_within(in, text, origin);
    if (map->form != NODE_MAP)
        reader_fail(in, map->at, "a command must be a map, such as route: ann, to: [3, 4]");
    write_node(&parser->json, NULL, map);
    parser->request->kind = kind_of(map);
}

static void read_word(struct request_parser *parser, const struct word *word, const char *text) {
    struct writer *json = &parser->json;
    const char *operand = text + strlen(word->name);
    operand += strspn(operand, blanks);
    parser->request->kind = word->kind;
    if (*operand && word->operand == NO_OPERAND)
        reader_fail(&parser->in, place_of(parser, operand), "nothing may follow %s", word->name);
    if (!word->key)
        return;
    writer_begin_object(json, NULL);
    if (!*operand && word->fallback)
        writer_encoded_json(json, word->key, word->fallback);
    else if (word->operand != A_NUMBER)
        writer_text(json, word->key, operand);
    else if (!write_number(json, word->key, operand))
        reader_fail(&parser->in, place_of(parser, operand), "%s takes a number, as in \"%s 2\"",
                    word->name, word->name);
    writer_end_object(json);
}

static _Noreturn void fail_unknown(struct request_parser *parser, const char *text) {
    char *first = pool_copy_text(parser->in.pool, text);
    first[strcspn(first, blanks)] = '\0';
    struct nearest nearest = {.word = first};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        nearest_offer(&nearest, words[i].name);
    reader_fail(&parser->in, place_of(parser, text),
                "unknown word \"%s\"; did you mean \"%s\"? A command looks like route: ann, to: "
                "[3, 4]",
                reader_show(&parser->in, first), nearest.best);
}

static void clean_line(struct request_parser *parser) {
    static const char mark[] = "\xef\xbb\xbf";
    size_t size = parser->line.size;
    if (size > REQUEST_MAX_BYTES)
        reader_fail(&parser->in, (struct position){parser->number, 1},
                    "a line may have %d bytes at most", REQUEST_MAX_BYTES);
    char *text = pool_alloc(parser->in.pool, size + 1, 1);
    if (size)
        memcpy(text, parser->line.data, size);
    parser->text = text;
    size_t valid = text_valid_prefix(text, size);
    if (valid < size)
        reader_fail(&parser->in, place_of(parser, text + valid), "this is not UTF-8 text");
    while (size && strchr(" \t\r\n", text[size - 1]))
        text[--size] = '\0';
    if (strncmp(text, mark, strlen(mark)) == 0)
        parser->text += strlen(mark);
}

static void read_line(void *context) {
    struct request_parser *parser = context;
    clean_line(parser);
    const char *text = parser->text + strspn(parser->text, blanks);
    const struct word *word = word_beginning(text);
    if (!*text || *text == '#')
        return;
    if (word)
        read_word(parser, word, text);
    else if (is_map(text))
        read_map(parser, *text == '{');
    else
        fail_unknown(parser, text);
    writer_end_line(&parser->json);
}

enum status ctl_request_read(const char *source, uint32_t number, struct span line,
                             struct ctl_request *request, struct error *error) {
    struct pool pool = {0};
    struct request_parser parser = {
        .in = {.pool = &pool, .file = source, .scratch.pool = &pool, .kept.pool = &pool},
        .number = number,
        .line = line,
        .request = request,
        .json = writer_json(&request->json),
    };
    request->kind = REQUEST_NOTHING;
    request->json.size = 0;
    enum status status = pool_run(&pool, read_line, &parser, error);
    pool_release(&pool);
    return status == STATUS_OK && request->json.failed ? error_no_memory(error) : status;
}

/* Whether `next` continues the request that is made of the first `taken` arguments. */
static bool continues_request(char *const *arguments, int taken, const char *next) {
    const struct word *word = word_beginning(arguments[0]);
    if (!word) {
        const char *last = arguments[taken - 1];
        return *last && strchr(":,", last[strlen(last) - 1]);
    }
    if (word->operand == NO_OPERAND || strpbrk(arguments[0], blanks))
        return false;
    return taken == 1 ? !word_beginning(next) && !is_map(next) : word->operand == ANY_TEXT;
}

int ctl_request_join(char *const *arguments, int count, struct bytes *line) {
    int taken = 1;
    line->size = 0;
    bytes_append_text(line, arguments[0]);
    for (; taken < count && continues_request(arguments, taken, arguments[taken]); taken++)
        bytes_printf(line, " %s", arguments[taken]);
    return taken;
}

void ctl_request_print_help(struct output *out) {
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (words[i].usage)
            output_printf(out, "%-15s%s\n", words[i].usage, words[i].help);
    output_text(out, "\nAnything else is a command, as in a scenario's script or in JSON:\n"
                     "  route: ann, to: [3, 4]\n"
                     "  do: hug, with: {a: ann, b: bob}\n"
                     "  {\"tune\": \"whirr\", \"max\": 8}\n"
                     "\nOr a query, which changes nothing:\n"
                     "  query: path, from: ann, to: [3, 4]\n"
                     "  query: fit, like: table, to: [3, 4], face: 90\n"
                     "  query: sight, watcher: ann\n");
}
