/* Guards on SQLite's costly functions. A function cannot call the built-in one that it replaces, so
 * each guard calls it on a connection of its own. */

#include "store/connection.h"
#include "store/meter.h"

#include <stdlib.h>
#include <string.h>

/* In comparisons of one character with another, or the like. */
enum { MOST_WORK = 500000000, WORK_A_REPEAT = 8 };

/* Each may compare every byte of its first argument with every byte of its second. */
static int64_t work_of_pair(int count, sqlite3_value **values) {
    (void)count;
    return (int64_t)sqlite3_value_bytes(values[0]) * sqlite3_value_bytes(values[1]);
}

/* A patch's keys are also compared with each other. */
static int64_t work_of_patch(int count, sqlite3_value **values) {
    int64_t patch = sqlite3_value_bytes(values[1]);
    return work_of_pair(count, values) + patch * patch;
}

/* %.Nc repeats a character N times, and goes on after the text has grown too long. */
static int64_t work_of_format(int count, sqlite3_value **values) {
    const char *at = count ? (const char *)sqlite3_value_text(values[0]) : NULL;
    int64_t largest = 0;
    for (int i = 1; at && strchr(at, '*') && i < count; i++)
        largest = fixed_max(largest, llabs(sqlite3_value_int(values[i])));
    int64_t repeats = 0;
    while (at && (at = strchr(at, '%'))) {
        const char *end = at + 1 + strspn(at + 1, "-+ #!,.*0123456789l");
        const char *dot = memchr(at, '.', (size_t)(end - at));
        if (*end == 'c' && dot)
            repeats +=
                dot[1] == '*' ? largest : fixed_clamp(strtoll(dot + 1, NULL, 10), 0, INT32_MAX);
        at = end + (*end != 0);
    }
    return repeats * WORK_A_REPEAT;
}

static const struct function {
    const char *name;
    int arguments; /* -1 for any number */
    int64_t (*work)(int count, sqlite3_value **values);
} functions[] = {
    {"instr", 2, work_of_pair},        {"replace", 3, work_of_pair},
    {"like", 2, work_of_pair},         {"like", 3, work_of_pair},
    {"glob", 2, work_of_pair},         {"trim", 2, work_of_pair},
    {"ltrim", 2, work_of_pair},        {"rtrim", 2, work_of_pair},
    {"unhex", 2, work_of_pair},        {"json_patch", 2, work_of_patch},
    {"printf", -1, work_of_format},    {"format", -1, work_of_format},
    {"jsonb_patch", 2, work_of_patch},
};

struct guard {
    const struct function *function;
    sqlite3 *db; /* from the first call on */
    sqlite3_stmt *call;
};

static int prepare_call(struct guard *guard, int count, int most_bytes) {
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    int result = guard->db ? SQLITE_OK : sqlite3_open_v2(":memory:", &guard->db, flags, NULL);
    if (result) {
        sqlite3_close(guard->db);
        guard->db = NULL;
        return result;
    }
    sqlite3_limit(guard->db, SQLITE_LIMIT_LENGTH, most_bytes);
    if (guard->call && sqlite3_bind_parameter_count(guard->call) == count)
        return SQLITE_OK;
    sqlite3_finalize(guard->call);
    guard->call = NULL;
    struct bytes sql = {0};
    bytes_printf(&sql, "SELECT %s(", guard->function->name);
    for (int i = 0; i < count; i++)
        bytes_append_text(&sql, i ? ", ?" : "?");
    bytes_append_text(&sql, ")");
    const char *text = bytes_text(&sql);
    result =
        sql.failed ? SQLITE_NOMEM : sqlite3_prepare_v2(guard->db, text, -1, &guard->call, NULL);
    bytes_release(&sql);
    return result;
}

static void refuse(sqlite3_context *context, const char *name) {
    char message[128];
    sqlite3_snprintf(sizeof message, message,
                     "%s() was given so much text that one call might run for minutes", name);
    sqlite3_result_error(context, message, -1);
}

static void call(sqlite3_context *context, int count, sqlite3_value **values) {
    struct guard *guard = sqlite3_user_data(context);
    int most_bytes = sqlite3_limit(sqlite3_context_db_handle(context), SQLITE_LIMIT_LENGTH, -1);
    int result = meter_is_spent() ? SQLITE_INTERRUPT : prepare_call(guard, count, most_bytes);
    for (int i = 0; !result && i < count; i++)
        result = sqlite3_bind_value(guard->call, i + 1, values[i]);
    if (result) {
        sqlite3_result_error_code(context, result);
    } else if (guard->function->work(count, values) > MOST_WORK) {
        refuse(context, guard->function->name);
    } else if (sqlite3_step(guard->call) == SQLITE_ROW) {
        sqlite3_result_value(context, sqlite3_column_value(guard->call, 0));
    } else {
        sqlite3_result_error(context, sqlite3_errmsg(guard->db), -1);
        sqlite3_result_error_code(context, sqlite3_errcode(guard->db));
    }
    if (guard->call) {
        sqlite3_reset(guard->call);
        sqlite3_clear_bindings(guard->call);
    }
}

static void destroy(void *context) {
    struct guard *guard = context;
    sqlite3_finalize(guard->call);
    sqlite3_close(guard->db);
    free(guard);
}

/* Some are only in later releases of SQLite. */
static bool is_built_in(struct store *store, const char *name) {
    return STORE_NUMBER(store, "SELECT 1 FROM pragma_function_list WHERE builtin AND name = ?",
                        cell_text(name));
}

void costly_guard(struct store *store) {
    enum { FLAGS = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS };
    for (const struct function *one = functions; one < functions + COUNT_OF(functions); one++) {
        if (!is_built_in(store, one->name))
            continue;
        struct guard *guard = calloc(1, sizeof *guard);
        if (guard)
            guard->function = one;
        if (!guard || sqlite3_create_function_v2(store->db, one->name, one->arguments, FLAGS, guard,
                                                 call, NULL, NULL, destroy))
            store_fail_no_memory(store);
    }
}
