/* Checking `player`, and telling the other checks what its commands may do. As with the rules,
 * their steps are not in the outline. */
#include "content/player.h"

#include "content/check/checker.h"

static bool rearranges(const char *key) {
    static const char *const keys[] = {"demolish", "place", "move", "parent", "remove"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_equal(keys[i], key))
            return true;
    return false;
}

/* `mentions` is set for a door, and for the names that `random` stands for. */
static void note(struct inspector *inspector, const struct pattern *pattern, bool mentions) {
    if (mentions && pattern->form == PATTERN_TEXT)
        map_put_text(inspector->pool, &inspector->mentioned, pattern->text, pattern);
    for (size_t i = 0; i < pattern->count; i++) {
        const char *key = pattern->form == PATTERN_MAP && i % 2 ? pattern->items[i - 1].text : NULL;
        inspector->rules_rearrange |= rearranges(key);
        note(inspector, &pattern->items[i], mentions || pattern->word || text_equal(key, "door"));
    }
}

void inspect_player(struct inspector *inspector) {
    const struct player_def *player = inspector->content->player;
    for (size_t i = 0; player && i < player->entries.count; i++) {
        const struct player_entry *entry = &player->entries.items[i];
        if (entry->why_never)
            inspector_report(inspector, false, "player", entry->pattern.written, PLAYER_NEVER_DRAWN,
                             entry->why_never);
        note(inspector, &entry->pattern, false);
    }
}
