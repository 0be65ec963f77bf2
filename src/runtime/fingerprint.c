/* Joining a scenario's hash with that of its rules. */
#include "runtime/fingerprint.h"

#include "content/lua_scan.h"

/* Comments and blanks do not count, nor does the kind of quotes round a string. */
static uint64_t hash_rules(uint64_t hash, const char *text) {
    for (struct lexeme lexeme = {.text = text, .line = 1}; scan_next(&lexeme);) {
        bool quoted = lexeme.kind == LEXEME_STRING && *lexeme.text != '[' && lexeme.size >= 2 &&
                      lexeme.text[lexeme.size - 1] == *lexeme.text;
        if (quoted)
            hash = hash_bytes(hash_text(hash, "\""), lexeme.text + 1, lexeme.size - 2);
        else if (lexeme.kind != LEXEME_BLANK)
            hash = hash_bytes(hash, lexeme.text, lexeme.size);
    }
    return hash;
}

uint64_t fingerprint_of(const struct content *content) {
    if (!content->rules.name)
        return content->hash;
    return hash_rules(hash_text(content->hash, "rules"), content->rules.text);
}

/* Returns false if the recording's scenario does not load. */
static bool compute(const struct log_preamble *preamble, uint64_t *hash) {
    struct content *content = NULL;
    struct error error;
    if (content_restore_to_show(preamble->sources.items, preamble->sources.count, preamble->level,
                                &content, &error) &&
        content_restore_as_recorded(preamble->sources.items, preamble->sources.count,
                                    preamble->level, &content, &error))
        return false;
    *hash = fingerprint_of(content);
    content_destroy(content);
    return true;
}

bool fingerprint_is_same(const struct log_preamble *a, const struct log_preamble *b) {
    uint64_t hashes[2] = {0};
    return a->header.content_hash == b->header.content_hash ||
           (compute(a, &hashes[0]) && compute(b, &hashes[1]) && hashes[0] == hashes[1]);
}
