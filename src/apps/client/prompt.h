/* The console's prompt on a terminal: line editing and history from libedit, drawn on standard
 * error. A libuv loop runs while the user types, so messages can be shown above the line.
 *
 * History is never saved to a file, since a line may hold a token. */
#pragma once

#include "base/bytes.h"

#include <uv.h>

struct prompt;

struct prompt_def {
    uv_loop_t *loop;
    /* Called before each wait for a key, and a few times a second while waiting. Returns false to
     * abandon the line. */
    bool (*on_idle)(void *context);
    void *context;
};

/* Standard input and error must be terminals. Sets the locale's character type to UTF-8. */
enum status prompt_open(struct prompt_def def, struct prompt **opened, struct error *error);
/* Restores the terminal. NULL is allowed. */
void prompt_close(struct prompt *prompt);

/* Reads a line as UTF-8. Returns false at the end of input, or if `on_idle` did. */
bool prompt_read(struct prompt *prompt, struct bytes *line);
/* Erases the line that is being typed, if any. Call it before printing from `on_idle`; the line is
 * drawn again afterwards. NULL is allowed. */
void prompt_hide(struct prompt *prompt);
