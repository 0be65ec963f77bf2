/* `troupe init`: write a small game to start from. */
#include "apps/cli/cli.h"
#include "apps/starter/starter.h"

#include <string.h>

static enum status run(struct cli *cli, struct error *error) {
    struct output *out = cli->out;
    const char *folder = cli->operand_count ? cli->operands[0] : ".";
    if (starter_write(folder, error))
        return error->status;
    output_line(out, "Wrote a small game in %s:", strcmp(folder, ".") ? folder : "this folder");
    for (size_t i = 0; i < STARTER_FILE_COUNT; i++)
        output_line(out, "  %-22s %s", starter_files[i].name, starter_files[i].about);
    output_text(out, "\nIn that folder, try:\n"
                     "  troupe check           look for mistakes without running\n"
                     "  troupe run game.yaml   run it, and record the session\n"
                     "  troupe log last        see what happened\n"
                     "  troupe sql 'SELECT name, actor, start_ms, outcome FROM interactions'\n"
                     "  troupe test            hold it to its expectations, over several seeds\n");
    return STATUS_OK;
}

const struct cli_command cli_init_command = {
    .name = "init",
    .summary = "write a small game to start from",
    .usage = "[FOLDER]",
    .description =
        "Writes a commented scenario that runs, its rules, and the JSON Schema from which an "
        "editor completes its keys, into the folder or the current one. If any of the files is "
        "there already, it writes none.",
    .examples = {"troupe init my-game"},
    .most_operands = 1,
    .run = run,
};
