/* Finding names in `expect` queries that match nothing, such as zone = 'valt'. Such a query is
 * valid SQL, and "count(*) = 0" then passes for ever. */
#include "content/check/checker.h"

#include "content/check/vocabulary.h"

#include <string.h>

/* Each unknown name costs a pass over all the names of its sort, and over the file for its place.
 */
enum { MOST_UNKNOWN = 200 };

/* What each column holds. The first row that fits counts, and a NULL table fits any. */
static const struct {
    const char *table, *column;
    enum name_sort sort;
} columns[] = {
    {"divergences", "entity", NAMES_ANYTHING},
    {"sessions", "parent", NAMES_ANYTHING},
    {NULL, "actor", NAMES_ENTITY},
    {NULL, "entity", NAMES_ENTITY},
    {NULL, "source", NAMES_ENTITY},
    {NULL, "listener", NAMES_ENTITY},
    {NULL, "watcher", NAMES_ENTITY},
    {NULL, "target", NAMES_ENTITY},
    {NULL, "other", NAMES_ENTITY},
    {NULL, "parent", NAMES_ENTITY},
    {NULL, "object", NAMES_ENTITY},
    {NULL, "blocked_on", NAMES_ENTITY},
    {"lives", "name", NAMES_ENTITY},
    {NULL, "life", NAMES_LIFE},
    {NULL, "like", NAMES_ENTRY},
    {NULL, "wants", NAMES_CLAIMED},
    {NULL, "got", NAMES_CLAIMED},
    {NULL, "zone", NAMES_ZONE},
    {NULL, "door", NAMES_DOOR},
    {NULL, "link", NAMES_LINK},
    {NULL, "clip", NAMES_CLIP},
    {NULL, "part", NAMES_PART},
    {NULL, "sound", NAMES_SOUND},
    {NULL, "material", NAMES_MATERIAL},
    {"interactions", "name", NAMES_INTERACTION},
    {NULL, "offer", NAMES_INTERACTION},
    {"changes", "field", NAMES_FIELD},
    {"ops", "kind", NAMES_OP_KIND},
    {"queue_entries", "kind", NAMES_QUEUE_ENTRY},
    {"inputs", "kind", NAMES_COMMAND},
    {"sounds", "kind", NAMES_SOUND_KIND},
    {"desyncs", "kind", NAMES_DESYNC},
    {"expectations", "kind", NAMES_EXPECTATION_KIND},
    {"coverage", "kind", NAMES_SITE_KIND},
    {"interactions", "outcome", NAMES_OUTCOME},
    {"failed_steps", "outcome", NAMES_OUTCOME},
    {"queue_waits", "outcome", NAMES_WAIT_OUTCOME},
    {"clips", "outcome", NAMES_CLIP_OUTCOME},
    {"inputs", "origin", NAMES_ORIGIN},
    {NULL, "asked_by", NAMES_ASKER},
    {"choices", "verdict", NAMES_VERDICT},
    {"drift_episodes", "cause", NAMES_DRIFT_CAUSE},
    {NULL, "lag_cause", NAMES_DRIFT_CAUSE},
    {NULL, "recovered_by", NAMES_RECOVERY},
    {NULL, "layer", NAMES_LAYER},
    {NULL, "news", NAMES_NEWS},
    {NULL, "tail", NAMES_TAIL},
    {NULL, "thread", NAMES_THREAD},
    {"sessions", "status", NAMES_STATUS},
};

struct name_check {
    struct inspector *inspector;
    struct vocabulary *vocabulary;
    struct content_query query;
    bool has_union;
    int unknown;
};

static enum name_sort sort_of(const struct query_literal *literal) {
    bool holds_vars =
        text_equal(literal->column, "vars") || text_equal(literal->column, "world_vars");
    if (literal->is_json_key)
        return holds_vars ? NAMES_VARIABLE : NAMES_ANYTHING;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (text_equal(columns[i].column, literal->column) &&
            (!columns[i].table || text_equal(columns[i].table, literal->table)))
            return columns[i].sort;
    return NAMES_ANYTHING;
}

/* Returns the first key of a JSON path, or "" if it begins otherwise. A plain key is a path too. */
static const char *first_key(struct pool *pool, const char *path) {
    if (*path == '$')
        path += path[1] == '.' ? 2 : strlen(path);
    bool is_quoted = *path == '"';
    char *key = pool_copy_text(pool, path + is_quoted);
    key[strcspn(key, is_quoted ? "\"" : ".[")] = '\0';
    return key;
}

static bool is_near(const struct nearest *nearest) {
    return nearest->best && nearest->edits <= 2 && 2 * nearest->edits < strlen(nearest->word);
}

/* After a UNION, a column may also hold any other column's names, or a text from the query. */
static bool may_come_from_union(const struct name_check *check,
                                const struct query_literal *literal) {
    const char *query = check->query.content->expectations.items[check->query.index].query;
    const char *first = strstr(query, literal->text);
    bool is_repeated = first && strstr(first + 1, literal->text);
    for (enum name_sort sort = NAMES_ANYTHING + 1; !is_repeated && sort < NAME_SORTS; sort++)
        if (vocabulary_has(check->vocabulary, sort, literal->text))
            return true;
    return is_repeated;
}

static void report(struct name_check *check, const struct query_literal *literal,
                   enum name_sort sort, const struct nearest *nearest) {
    const struct content *content = check->query.content;
    const char *choices = is_near(nearest) ? NULL : vocabulary_choices(check->vocabulary, sort);
    struct error text;
    error_set(&text, STATUS_BAD_INPUT, "'%.200s' matches no %s in %s.%s", nearest->word,
              vocabulary_noun(sort), literal->table, literal->column);
    if (choices)
        error_set(&text, STATUS_BAD_INPUT, "%s; there are %s", text.message, choices);
    else if (nearest->best)
        error_set(&text, STATUS_BAD_INPUT, "%s; did you mean '%s'?", text.message, nearest->best);
    size_t line = 0;
    size_t column = 0;
    content_locate_query(&check->query, literal->offset, &line, &column);
    const char *file = content_place(content, content->queries_written[check->query.index]).file;
    inspector_add(check->inspector,
                  (struct finding){.check = "expect",
                                   .place = {file, (uint32_t)line, (uint32_t)column},
                                   .message = text.message});
}

static void check_literal(struct name_check *check, const struct query_literal *literal) {
    enum name_sort sort = sort_of(literal);
    struct nearest nearest = {.word = literal->text};
    if (sort && literal->is_json_key)
        nearest.word = first_key(check->inspector->pool, literal->text);
    if (!sort || !*nearest.word || vocabulary_has(check->vocabulary, sort, nearest.word))
        return;
    if (check->unknown++ >= MOST_UNKNOWN)
        return;
    vocabulary_offer(check->vocabulary, sort, &nearest);
    /* Where unknown names may turn up, only what looks like a slip of the hand is reported. */
    bool is_in_union = check->has_union && !literal->is_json_key;
    if ((is_in_union || vocabulary_is_open(check->vocabulary, sort)) && !is_near(&nearest))
        return;
    if (!is_in_union || !may_come_from_union(check, literal))
        report(check, literal, sort, &nearest);
}

void inspect_query_names(struct inspector *inspector, const bool *is_valid) {
    const struct content *content = inspector->content;
    struct name_check check = {.inspector = inspector, .vocabulary = vocabulary_create(inspector)};
    inspector->literals.pool = inspector->pool;
    literal_finder_open(&inspector->literals, inspector->store);
    for (size_t i = 0; i < content->expectations.count; i++) {
        if (!is_valid[i])
            continue;
        struct query_literals found =
            literal_finder_run(&inspector->literals, content->expectations.items[i].query);
        check.query = (struct content_query){content, i};
        check.has_union = found.has_union;
        for (size_t k = 0; k < found.compared.count; k++)
            check_literal(&check, &found.compared.items[k]);
    }
}
