/* What a person types at the console, as the JSON that the server takes. */
#include "apps/client/request.h"

#include "base/decimal.h"
#include "content/parse/node.h"
#include "record/json.h"

#include <jansson.h>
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
    {"stop", "stop", "true", NO_OPERAND, REQUEST_CONTROL, "stop", "end the session"},
    {"help", NULL, NULL, NO_OPERAND, REQUEST_HELP, "help", "show this"},
    {"quit", NULL, NULL, NO_OPERAND, REQUEST_QUIT, "quit", "leave, and let the session go on"},
    {"exit", NULL, NULL, NO_OPERAND, REQUEST_QUIT, NULL, NULL},
};

struct reading {
    struct reader in;
    uint32_t number;
    struct span line;
    const char *text; /* the line, less a byte order mark and the blanks at its end */
    struct ctl_request *request;
};

static struct position place_of(const struct reading *reading, const char *at) {
    return position_after((struct position){reading->number, 1}, reading->text,
                          (size_t)(at - reading->text));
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

/* YAML also has +1 and .5, which JSON lacks. 007 may be a name, so it stays as written. */
static bool put_number(struct bytes *json, const char *text) {
    json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    bool is_json = json_is_number(value);
    int64_t millionths = 0;
    json_decref(value);
    if (is_json) {
        bytes_append_text(json, text);
        return true;
    }
    if (!strpbrk(text, "+-.") ||
        decimal_parse(text, strlen(text), 6, &millionths) > DECIMAL_ROUNDED)
        return false;
    json_put_decimal(json, millionths, 6);
    return true;
}

/* The server knows what each key means; here a scalar is what it looks like. */
static void put_node(struct bytes *json, const struct node *node) {
    bool map = node->form == NODE_MAP;
    if (node->form != NODE_SCALAR) {
        bytes_append_text(json, map ? "{" : "[");
        for (size_t i = 0; i < node->count; i++) {
            bytes_append_text(json, i ? "," : "");
            if (map)
                json_put_text(json, node_key(node, i)->text);
            bytes_append_text(json, map ? ":" : "");
            put_node(json, map ? node_value(node, i) : &node->items[i]);
        }
        bytes_append_text(json, map ? "}" : "]");
    } else if (node_is_nothing(node)) {
        bytes_append_text(json, "null");
    } else if (node_is_boolean(node)) {
        bytes_append_text(json, text_equal_any_case(node->text, "true") ? "true" : "false");
    } else if (node->style != NODE_PLAIN || !put_number(json, node->text)) {
        json_put_text(json, node->text);
    }
}

/* `speed` is also a key of `route`, so only a key that stands alone counts. */
static enum ctl_request_kind kind_of(const struct node *map) {
    bool alone = map->count == (node_get(map, "id") ? 2U : 1U);
    for (size_t i = 0; alone && i < COUNT_OF(words); i++)
        if (words[i].key && node_get(map, words[i].key))
            return words[i].kind;
    return REQUEST_COMMAND;
}

static void read_map(struct reading *reading, bool braced) {
    struct reader *in = &reading->in;
    const char *text = reading->text;
    if (!braced) {
        size_t size = strlen(text) + sizeof "{\n}";
        char *whole = pool_alloc(in->pool, size, 1);
        /* A comment would swallow a brace on its line. */
        (void)snprintf(whole, size, "{%s%s}", text, strstr(text, " #") ? "\n" : "");
        text = whole;
    }
    struct position origin = {reading->number, braced ? 1 : 0};
    const struct node *map = node_read_within(in, text, origin);
    if (map->form != NODE_MAP)
        reader_fail(in, map->at, "a command must be a map, such as route: ann, to: [3, 4]");
    put_node(&reading->request->json, map);
    reading->request->kind = kind_of(map);
}

static void read_word(struct reading *reading, const struct word *word, const char *text) {
    struct bytes *json = &reading->request->json;
    const char *operand = text + strlen(word->name);
    operand += strspn(operand, blanks);
    reading->request->kind = word->kind;
    if (*operand && word->operand == NO_OPERAND)
        reader_fail(&reading->in, place_of(reading, operand), "nothing may follow %s", word->name);
    if (!word->key)
        return;
    bytes_printf(json, "{\"%s\":", word->key);
    if (!*operand && word->fallback)
        bytes_append_text(json, word->fallback);
    else if (word->operand != A_NUMBER)
        json_put_text(json, operand);
    else if (!put_number(json, operand))
        reader_fail(&reading->in, place_of(reading, operand), "%s takes a number, as in \"%s 2\"",
                    word->name, word->name);
    bytes_append_text(json, "}");
}

static _Noreturn void fail_unknown(struct reading *reading, const char *text) {
    char *first = pool_copy_text(reading->in.pool, text);
    first[strcspn(first, blanks)] = '\0';
    struct nearest nearest = {.word = first};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        nearest_offer(&nearest, words[i].name);
    reader_fail(&reading->in, place_of(reading, text),
                "unknown word \"%s\"; did you mean \"%s\"? A command looks like route: ann, to: "
                "[3, 4]",
                reader_show(&reading->in, first), nearest.best);
}

static void clean_line(struct reading *reading) {
    static const char mark[] = "\xef\xbb\xbf";
    size_t size = reading->line.size;
    if (size > REQUEST_MOST_BYTES)
        reader_fail(&reading->in, (struct position){reading->number, 1},
                    "a line may have %d bytes at most", REQUEST_MOST_BYTES);
    char *text = pool_alloc(reading->in.pool, size + 1, 1);
    if (size)
        memcpy(text, reading->line.data, size);
    reading->text = text;
    size_t valid = text_valid_prefix(text, size);
    if (valid < size)
        reader_fail(&reading->in, place_of(reading, text + valid), "this is not UTF-8 text");
    while (size && strchr(" \t\r\n", text[size - 1]))
        text[--size] = '\0';
    if (strncmp(text, mark, strlen(mark)) == 0)
        reading->text += strlen(mark);
}

static void read_line(void *context) {
    struct reading *reading = context;
    clean_line(reading);
    const char *text = reading->text + strspn(reading->text, blanks);
    const struct word *word = word_beginning(text);
    if (!*text || *text == '#')
        return;
    if (word)
        read_word(reading, word, text);
    else if (is_map(text))
        read_map(reading, *text == '{');
    else
        fail_unknown(reading, text);
    bytes_append_text(&reading->request->json, "\n");
}

enum status ctl_request_read(const char *source, uint32_t number, struct span line,
                             struct ctl_request *request, struct error *error) {
    struct pool pool = {0};
    struct reading reading = {
        .in = {.pool = &pool, .file = source, .scratch.pool = &pool, .kept.pool = &pool},
        .number = number,
        .line = line,
        .request = request,
    };
    request->kind = REQUEST_NOTHING;
    request->json.size = 0;
    enum status status = pool_run(&pool, read_line, &reading, error);
    pool_release(&pool);
    return status == STATUS_OK && request->json.failed ? error_no_memory(error) : status;
}

/* Whether `next` goes on with the request that begins `arguments` and has `taken` of them. */
static bool goes_on(char *const *arguments, int taken, const char *next) {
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
    for (; taken < count && goes_on(arguments, taken, arguments[taken]); taken++)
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
                     "  {\"tune\": \"whirr\", \"max\": 8}\n");
}
