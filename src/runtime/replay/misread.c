/* Finding what sequencer 1 misread, by reading a recording's scenario as it did. */
#include "runtime/replay/misread.h"

#include "base/normal.h"
#include "content/content.h"
#include "sim/state/variable.h"

#include <string.h>

/* Compiling is slow, so it is skipped unless some file contains one of the `keywords`. */
static struct misreadings find(const struct log_preamble *preamble, const char *const *keywords) {
    struct misreadings found = {0};
    struct content *content = NULL;
    struct error error;
    bool suspect = false;
    for (size_t i = 0; i < preamble->sources.count; i++)
        for (const char *const *keyword = keywords; preamble->sources.items[i].text && *keyword;
             keyword++)
            suspect |= strstr(preamble->sources.items[i].text, *keyword) != NULL;
    if (suspect && !content_restore_as_recorded(preamble->sources.items, preamble->sources.count,
                                                preamble->level, &content, &error))
        found = content->misreadings;
    content_destroy(content);
    return found;
}

#define KEYWORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

bool misread_null(const struct log_preamble *preamble) {
    return find(preamble, KEYWORDS("~", "null", "Null", "NULL", "rules", "zones")).null;
}

bool misread_slip(const struct log_preamble *preamble) {
    return find(preamble, KEYWORDS("var:", "var :", "var\"", "var'", "include")).slip;
}

bool misread_add(const struct log_preamble *preamble) {
    return find(preamble, KEYWORDS("add")).add;
}

/* This finds only text written with YAML's or JSON's escapes. misread_normal_form_in_text finds the
 * rest. */
bool misread_normal_form(const struct log_preamble *preamble) {
    return find(preamble, KEYWORDS("\\u", "\\U")).normal_form;
}

bool misread_normal_form_in_text(const char *text) {
    size_t size = text ? strlen(text) : 0;
    if (!text || !normal_may_change(text, size))
        return false;
    struct bytes composed = {0};
    normal_append(&composed, text, size);
    bool differs = !composed.failed && strcmp(bytes_text(&composed), text) != 0;
    bytes_release(&composed);
    return differs;
}

bool misread_normal_form_in_op(const struct op *op) {
    for (size_t i = 0; i < op->vars.count; i++)
        if (misread_normal_form_in_text(op->vars.items[i].name) ||
            misread_normal_form_in_text(op->vars.items[i].value.text))
            return true;
    return false;
}

bool misread_add_in_reason(const char *reason) {
    return reason && strncmp(reason, SET_CANNOT_ADD " ", strlen(SET_CANNOT_ADD " ")) == 0;
}
