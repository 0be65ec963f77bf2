/* The table of behaviour changes. A change that raises a version adds a row here, and an entry to
 * CHANGELOG.md. Keep a row as narrow as is true: a difference that it covers is never reported as a
 * divergence. */
#include "runtime/replay/behaviour.h"

#include "base/normal.h"
#include "content/limits.h"
#include "content/lua_scan.h"
#include "content/outline.h"
#include "nav/nav.h"
#include "record/value.h"
#include "render/render.h"
#include "sim/state/entity.h"

#include <string.h>

static bool is_on_mesh(const struct log_preamble *preamble) {
    return level_encodes_mesh(preamble->level);
}

static bool edits_floor(const struct op *op) {
    return op->kind == OP_DEMOLISH || (op->kind == OP_DOOR && op->locked.value);
}

/* A door may be locked from the start, with no operation. */
static bool may_lock(const char *text) {
    return strstr(text, "locked") != NULL;
}

static bool leaves_from_part(const struct op *op) {
    return (op->kind == OP_SOUND || op->kind == OP_VFX) && op->mask;
}

static bool plays_event_on_part(const struct op *op) {
    for (size_t i = 0; i < op->events.count; i++) {
        const struct event *event = &op->events.items[i];
        if (!event->slot && (uint64_t)event->controller < op->controllers.count &&
            op->controllers.items[event->controller].part)
            return true;
    }
    return false;
}

static bool passes_door(const struct op *op) {
    return op->kind == OP_ROUTE && op->events.count;
}

static bool moves_by_clip(const struct op *op) {
    for (size_t i = 0; i < op->controllers.count; i++)
        if (op->controllers.items[i].moves.count)
            return true;
    return false;
}

static bool may_avoid(const char *text) {
    return strstr(text, "avoidance") != NULL;
}

static bool stops_near(const char *text) {
    return strstr(text, "near:") || strstr(text, "near\"") || strstr(text, "near =") ||
           strstr(text, "near=");
}

static bool is_steered(const struct op *op) {
    return op->kind == OP_ROUTE && !op->interaction;
}

static bool may_spawn_in_loop(const char *text) {
    return text && strstr(text, "spawn") && (strstr(text, "repeat") || strstr(text, "until"));
}

static bool command_may_spawn_in_loop(const char *text) {
    return text[0] == '{' && may_spawn_in_loop(text);
}

/* Compiles the recording's scenario as version 1 of the sequencer read it. That is slow, so this
 * returns NULL unless some file contains one of the `keywords`. It also returns NULL if the
 * scenario does not load. */
static struct content *compile_if_any(const struct log_preamble *preamble,
                                      const char *const *keywords) {
    struct content *content = NULL;
    struct error ignored;
    bool found = false;
    for (size_t i = 0; i < preamble->sources.count; i++)
        for (const char *const *keyword = keywords; preamble->sources.items[i].text && *keyword;
             keyword++)
            found |= strstr(preamble->sources.items[i].text, *keyword) != NULL;
    if (found)
        content_restore_as_recorded(preamble->sources.items, preamble->sources.count,
                                    preamble->level, &content, &ignored);
    return content;
}

#define KEYWORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct content_search {
    struct content *content;
    bool found;
};

/* Runs `find` on a content_search, if the sources have one of the keywords. */
static bool content_shows(const struct log_preamble *preamble, const char *const *keywords,
                          void (*find)(void *search)) {
    struct content_search search = {compile_if_any(preamble, keywords), false};
    struct error error;
    if (search.content)
        pool_run(&search.content->pool, find, &search, &error);
    content_destroy(search.content);
    return search.found;
}

static void find_spawning_loop(void *context) {
    struct content_search *search = context;
    struct outline outline = outline_make(search->content, &search->content->pool);
    search->found = may_spawn_in_loop(search->content->rules.text);
    for (size_t i = 0; i < outline.steps.count; i++)
        search->found |= outline.steps.items[i].program->respawns != NULL;
}

static bool spawns_in_loop(const struct log_preamble *preamble) {
    return content_shows(preamble, KEYWORDS("spawn"), find_spawning_loop);
}

static bool lacks_player(const char *reason) {
    return strstr(reason, "is not played by an entity");
}

static bool may_choose_nearest(const char *text) {
    return strstr(text, ".any") || strstr(text, "offers");
}

static bool lacks_way(const char *reason) {
    return strstr(reason, "has no way there") != NULL;
}

static bool may_interleave(const char *text) {
    return strstr(text, "interleave") != NULL;
}

static bool orders_by_lt_alone(const char *text) {
    return strstr(text, "__lt") && (strstr(text, "<=") || strstr(text, ">="));
}

/* A Lua comment that ends with a lone carriage return could hide a `^` after it. */
static bool reaches_c_maths(const char *text) {
    const char *at = strchr(text, '\r');
    while (at && at[1] == '\n')
        at = strchr(at + 1, '\r');
    return (at && strchr(at, '^')) || strstr(text, "atan2") || strstr(text, "__pow");
}

static bool has_signed_nan(const char *text) {
    return text && (strstr(text, "-nan") || strstr(text, "-NAN"));
}

static bool shows_signed_nan(const struct op *op) {
    for (size_t i = 0; i < op->vars.count; i++)
        if (has_signed_nan(op->vars.items[i].value.text))
            return true;
    return has_signed_nan(op->ui);
}

/* Returns the values and names that version 1 of the sequencer read wrongly in a recording. */
static struct misreadings misreadings_in(const struct log_preamble *preamble,
                                         const char *const *keywords) {
    struct content *content = compile_if_any(preamble, keywords);
    struct misreadings found = content ? content->misreadings : (struct misreadings){0};
    content_destroy(content);
    return found;
}

static bool misread_null(const struct log_preamble *preamble) {
    return misreadings_in(preamble, KEYWORDS("~", "null", "Null", "NULL", "rules", "zones")).null;
}

static bool misread_slip(const struct log_preamble *preamble) {
    return misreadings_in(preamble, KEYWORDS("var:", "var :", "var\"", "var'", "include"))
        .unreported;
}

static bool misread_add(const struct log_preamble *preamble) {
    return misreadings_in(preamble, KEYWORDS("add")).add;
}

/* This finds only text written with YAML's or JSON's escapes. misread_normal_form_in_text finds the
 * rest. */
static bool misread_normal_form(const struct log_preamble *preamble) {
    return misreadings_in(preamble, KEYWORDS("\\u", "\\U")).normal_form;
}

static bool misread_normal_form_in_text(const char *text) {
    size_t size = text ? strlen(text) : 0;
    if (!text || !normal_may_change(text, size))
        return false;
    struct bytes composed = {0};
    normal_append(&composed, text, size);
    bool differs = !composed.failed && strcmp(bytes_text(&composed), text) != 0;
    bytes_release(&composed);
    return differs;
}

static bool misread_normal_form_in_op(const struct op *op) {
    for (size_t i = 0; i < op->vars.count; i++)
        if (misread_normal_form_in_text(op->vars.items[i].name) ||
            misread_normal_form_in_text(op->vars.items[i].value.text))
            return true;
    return false;
}

static bool misread_add_in_reason(const char *reason) {
    return reason && strncmp(reason, SET_CANNOT_ADD " ", strlen(SET_CANNOT_ADD " ")) == 0;
}

static bool undoes_removal(const struct op *op) {
    for (size_t i = 0; i < op->restores.count; i++)
        if (op->restores.items[i].kind == OP_SPAWN)
            return true;
    return false;
}

static bool may_spin(struct block block) {
    for (size_t i = 0; i < block.count; i++) {
        const struct step *step = &block.steps[i];
        if (step->leaves_loop ||
            step->times > SIM_STEPS_A_TICK_LIMIT / fixed_max(step->body.span, 1) ||
            may_spin(step->body))
            return true;
    }
    return false;
}

static void find_loop_in_on_cancel(void *context) {
    struct content_search *search = context;
    struct outline outline = outline_make(search->content, &search->content->pool);
    const struct program *last = NULL;
    for (size_t i = 0; i < outline.steps.count; last = outline.steps.items[i++].program)
        if (outline.steps.items[i].program != last)
            search->found |= may_spin(outline.steps.items[i].program->on_cancel);
}

/* Only an `until` loop counts, or a `repeat` that is too long for one tick. */
static bool loops_in_on_cancel(const struct log_preamble *preamble) {
    return content_shows(preamble, KEYWORDS("on_cancel"), find_loop_in_on_cancel);
}

static bool may_follow(const struct outlined_step *outlined) {
    const struct program *program = outlined->program;
    const struct step *step = outlined->step;
    struct ref to = outline_resolve(outlined, step->to);
    if (step->kind != STEP_ROUTE || to.kind == REF_POINT || to.kind == REF_RANDOM)
        return false;
    bool may_hold = program->claims_lane.set;
    for (size_t i = 0; i < program->lanes.count; i++) {
        struct ref lane = outline_resolve(outlined, program->lanes.items[i]);
        may_hold |= i != step->subject_lane && program->lanes.items[i].kind != REF_NONE &&
                    (!lane.entity || !to.entity || text_equal(lane.entity, to.entity));
    }
    return may_hold;
}

static void find_following_route(void *context) {
    struct content_search *search = context;
    struct outline outline = outline_make(search->content, &search->content->pool);
    for (size_t i = 0; i < outline.steps.count; i++)
        search->found |= may_follow(&outline.steps.items[i]);
}

static bool has_following_route(const struct log_preamble *preamble) {
    return content_shows(preamble, KEYWORDS("route"), find_following_route);
}

static bool command_may_follow(const char *text) {
    return text[0] == '{' && strstr(text, "\"route\"") &&
           (strstr(text, "\"after\"") || strstr(text, "\"steps\""));
}

/* Only a step that does not wait for the whole of its actor can find it walking. */
static bool may_move_walker(const struct op *op) {
    for (size_t i = 0; i < op->channels.count; i++)
        if (text_equal(op->channels.items[i].entity, op->actor) &&
            op->channels.items[i].mask == MASK_WHOLE)
            return false;
    return op->kind == OP_PARENT || (op->kind == OP_PLACE && op->at.set);
}

static bool routes_a_part(const struct op *op) {
    return op->kind == OP_ROUTE && op->mask;
}

static bool may_block_a_walk(const char *text) {
    return strstr(text, "solid") || may_lock(text);
}

static bool is_upset(const char *reason) {
    return strstr(reason, " was moved") || strstr(reason, " was removed");
}

static bool bends(const struct op *op) {
    return op->kind == OP_ROUTE && op->points.count > 2;
}

static bool is_on_grid(const struct log_preamble *preamble) {
    return preamble->level.size > 1 && !is_on_mesh(preamble);
}

static bool may_choose_goal(const char *text) {
    return strstr(text, "random") || stops_near(text);
}

static bool stores_entity(const struct op *op) {
    return vars_have_entity(op->vars);
}

static bool clears_variable(const struct op *op) {
    for (size_t i = 0; op->kind == OP_VARS && i < op->vars.count; i++)
        if (op->vars.items[i].value.kind == VALUE_NONE)
            return true;
    return false;
}

static bool may_list_roles(const char *text) {
    return strstr(text, "on_done") && (strstr(text, "pairs") || strstr(text, "next"));
}

static bool asks_for_path(const char *text) {
    return strstr(text, "function") && strstr(text, "path(");
}

static bool quotes_member(const struct content *content, const struct lexeme *lexeme) {
    char name[LIMIT_NAME_BYTES + 1] = {0};
    if (lexeme->kind != LEXEME_STRING || lexeme->size - 2 >= sizeof name)
        return false;
    memcpy(name, lexeme->text + 1, lexeme->size - 2);
    return map_get_text(&content->members, name);
}

/* Looks for `actor == "ann"`, either way round, but not for `actor.name == "ann"`. */
static bool compares_with_name(const struct log_preamble *preamble) {
    enum { BEFORE, LEFT, OPERATOR, RIGHT, AFTER, COUNT };
    struct content *content = compile_if_any(preamble, KEYWORDS("==", "~="));
    struct lexeme last[COUNT] = {0};
    bool found = false;
    struct lexeme lexeme = {.text = content ? content->rules.text : NULL, .line = 1};
    while (!found && lexeme.text && scan_next_code(&lexeme)) {
        memmove(last, last + 1, AFTER * sizeof *last);
        last[AFTER] = lexeme;
        if (!last[BEFORE].text ||
            !(scan_is(&last[OPERATOR], "==") || scan_is(&last[OPERATOR], "~=")))
            continue;
        found = last[LEFT].kind == LEXEME_STRING
                    ? quotes_member(content, &last[LEFT]) && !scan_is(&last[AFTER], ".")
                    : quotes_member(content, &last[RIGHT]) && !scan_is(&last[LEFT], "name") &&
                          !scan_is(&last[LEFT], "like");
    }
    content_destroy(content);
    return found;
}

static bool lacks_former_player(const char *reason) {
    return strncmp(reason, "the former ", strlen("the former ")) == 0;
}

static void find_passenger(void *context) {
    struct content_search *search = context;
    struct outline outline = outline_make(search->content, &search->content->pool);
    for (size_t i = 0; i < outline.steps.count; i++) {
        const struct outlined_step *outlined = &outline.steps.items[i];
        const char *name = outline_resolve(outlined, outlined->step->subject).entity;
        const struct cast_member *member =
            name ? map_get_text(&search->content->members, name) : NULL;
        search->found |= outlined->step->kind == STEP_PARENT && (!member || member->kind->actor);
    }
}

static bool may_carry_an_actor(const struct log_preamble *preamble) {
    return content_shows(preamble, KEYWORDS("parent"), find_passenger);
}

static bool teleports(const struct op *op) {
    return op->kind == OP_PLACE && op->at.set;
}

static const struct behaviour_change history[] = {
    {BEHAVIOUR_PATHS, 2, DIFFERS_IN_DECISIONS | DIFFERS_IN_DRIFT, .in_preamble = is_on_mesh,
     .sentence = "On meshes, floors are no longer found inside solids and paths come from a mesh "
                 "of polygons, so start points, paths and sliding differ."},
    {BEHAVIOUR_HEARING, 2, DIFFERS_IN_HEARING_TICK, .in_preamble = is_on_mesh,
     .sentence = "On meshes, a sound's way no longer depends on its range or direction, and the "
                 "inside of posts and walls is solid."},
    {BEHAVIOUR_SEQUENCER, 2, DIFFERS_IN_ANY_TICK, .in_op = leaves_from_part,
     .sentence = "A sound or an effect from a part leaves from that part, not from its entity."},
    {BEHAVIOUR_RENDERER, 2, DIFFERS_IN_DRIFT, .in_op = plays_event_on_part,
     .sentence = "The events of a clip that is played on a part leave from that part."},
    {BEHAVIOUR_SEQUENCER, 2, DIFFERS_IN_ANY_TICK, .in_preamble = spawns_in_loop,
     .in_text = command_may_spawn_in_loop,
     .sentence = "A spawn in a loop does not wait for the previous copy."},
    {BEHAVIOUR_SEQUENCER, 2, DIFFERS_IN_ANY_TICK, .in_reason = lacks_player,
     .sentence =
         "A step on a part of what is spawned waits for the spawn, even if the name is taken."},
    {BEHAVIOUR_RENDERER, 2, DIFFERS_IN_DRIFT, .in_op = passes_door,
     .sentence = "Nobody is shown passing a closed door: a walker waits for it to open, and it "
                 "closes only behind a walker who is late."},
    {BEHAVIOUR_RENDERER, 2, DIFFERS_IN_DRIFT, .in_op = moves_by_clip,
     .sentence = "A zone that root motion crosses waits for a clip that has fallen behind."},
    {BEHAVIOUR_SEQUENCER, 2, DIFFERS_IN_ANY_TICK, .in_op = moves_by_clip,
     .sentence = "Root motion stops at a closed door."},
    {BEHAVIOUR_SEQUENCER, 2, DIFFERS_IN_ANY_TICK, .in_text = orders_by_lt_alone,
     .sentence = "In rules, <= and >= no longer fall back on __lt; the metatable needs __le."},
    {BEHAVIOUR_SEQUENCER, 2, DIFFERS_IN_ANY_TICK, .in_text = reaches_c_maths,
     .sentence = "In rules, math.atan2 is troupe's own, and no way to Lua's ^ is left."},
    {BEHAVIOUR_SEQUENCER, 2, DIFFERS_IN_ANY_TICK, .in_op = shows_signed_nan,
     .sentence = "In rules, not-a-number is \"nan\" in any text, and never \"-nan\"."},
    {BEHAVIOUR_SEQUENCER, 2, DIFFERS_IN_ANY_TICK, .in_preamble = misread_null,
     .sentence = "Null in a scenario clears a variable, and is never the text \"null\"."},
    {BEHAVIOUR_SEQUENCER, 2, DIFFERS_IN_ANY_TICK, .in_preamble = misread_slip,
     .sentence = "A scenario is refused if a condition takes a word such as no for a boolean or "
                 "misspells a variable, or if its includes name two files of rules."},
    {BEHAVIOUR_SEQUENCER, 2, DIFFERS_IN_ANY_TICK, .in_preamble = misread_add,
     .in_reason = misread_add_in_reason,
     .sentence = "Adding to text, to a boolean or to a variable that does not exist is an error."},
    {BEHAVIOUR_SEQUENCER, 2, DIFFERS_IN_ANY_TICK, .in_preamble = misread_normal_form,
     .in_text = misread_normal_form_in_text, .in_op = misread_normal_form_in_op,
     .sentence = "Names and text that differ only in Unicode normal form are the same."},
    {BEHAVIOUR_SEQUENCER, 2, DIFFERS_IN_ANY_TICK, .in_op = undoes_removal,
     .sentence = "Cancelling a clip that would remove an entity does not bring back one that is "
                 "already gone."},
    {BEHAVIOUR_SEQUENCER, 2, DIFFERS_IN_ANY_TICK, .in_preamble = loops_in_on_cancel,
     .sentence = "A loop in on_cancel ends if its steps fail and it makes no progress."},
    {BEHAVIOUR_SEQUENCER, 3, DIFFERS_IN_ANY_TICK, .in_text = stops_near,
     .sentence = "Walkers who are sent near one target end apart."},
    {BEHAVIOUR_PATHS, 3, DIFFERS_IN_DECISIONS, .only_if = is_on_grid, .in_text = may_choose_goal,
     .in_op = bends,
     .sentence = "On grids, paths and chosen destinations keep the walker's radius from walls."},
    {BEHAVIOUR_PATHS, 3, DIFFERS_IN_DECISIONS | DIFFERS_IN_DRIFT, .only_if = is_on_mesh,
     .in_text = may_lock, .in_op = edits_floor,
     .sentence =
         "On meshes, only the floor around a locked door or a demolition is found again, so "
         "paths there and random points differ."},
    {BEHAVIOUR_SEQUENCER, 3, DIFFERS_IN_ANY_TICK, .in_op = is_steered,
     .sentence =
         "A steered actor keeps its radius from walls, and ignores edits that are far away."},
    {BEHAVIOUR_RENDERER, 3, DIFFERS_IN_DRIFT, .in_op = moves_by_clip,
     .sentence = "Root motion waits for a door that opens late, and a door closes only behind it."},
    {BEHAVIOUR_SEQUENCER, 3, DIFFERS_IN_ANY_TICK, .in_op = moves_by_clip,
     .sentence = "Root motion keeps its radius from walls and doors, and stops at a door that "
                 "closes during the clip."},
    {BEHAVIOUR_SEQUENCER, 3, DIFFERS_IN_ANY_TICK, .in_op = passes_door,
     .sentence = "A walker remembers from which side it entered a door, and goes back there if the "
                 "door is locked on it."},
    {BEHAVIOUR_RENDERER, 3, DIFFERS_IN_DRIFT, .in_text = may_avoid,
     .sentence = "Walkers with avoidance overtake, go round those who stand, and keep apart in "
                 "crowds."},
    {BEHAVIOUR_SEQUENCER, 4, DIFFERS_IN_ANY_TICK, .in_text = stops_near, .in_reason = lacks_way,
     .sentence =
         "A route ends on any floor in range of its target, with no wall or closed door between."},
    {BEHAVIOUR_SEQUENCER, 4, DIFFERS_IN_ANY_TICK, .in_text = may_choose_nearest,
     .sentence = "X.any and offers rank by walking distance, and skip what cannot be reached."},
    {BEHAVIOUR_SEQUENCER, 4, DIFFERS_IN_ANY_TICK, .in_text = may_list_roles,
     .sentence = "The roles that on_done gets include what was claimed or spawned."},
    {BEHAVIOUR_SEQUENCER, 4, DIFFERS_IN_ANY_TICK, .in_text = asks_for_path,
     .sentence = "In rules, a path to an entity ends where a route to it would."},
    {BEHAVIOUR_SEQUENCER, 4, DIFFERS_IN_ANY_TICK, .in_reason = lacks_former_player,
     .sentence = "What a hook starts for an entity is not given to a namesake that replaces it."},
    {BEHAVIOUR_SEQUENCER, 4, DIFFERS_IN_ANY_TICK, .in_preamble = has_following_route,
     .in_text = command_may_follow,
     .sentence = "A route follows a target that its interaction holds or has claimed."},
    {BEHAVIOUR_SEQUENCER, 4, DIFFERS_IN_ANY_TICK, .in_op = may_move_walker,
     .sentence = "A walker that is placed plans again, and one that is picked up is cancelled."},
    {BEHAVIOUR_SEQUENCER, 4, DIFFERS_IN_ANY_TICK, .in_reason = is_upset,
     .sentence = "An interaction is cancelled if somebody else removes or moves what it claims."},
    {BEHAVIOUR_SEQUENCER, 4, DIFFERS_IN_ANY_TICK, .in_op = stores_entity,
     .sentence = "A variable that a rule sets to an entity holds the entity, and not its name."},
    {BEHAVIOUR_SEQUENCER, 4, DIFFERS_IN_ANY_TICK, .in_preamble = compares_with_name,
     .sentence = "In rules, an entity equals its name."},
    {BEHAVIOUR_SEQUENCER, 4, DIFFERS_IN_ANY_TICK | DIFFERS_IN_DRIFT, .in_op = clears_variable,
     .sentence = "An entity that has 64 variables or more may forget those that were cleared."},
    {BEHAVIOUR_SEQUENCER, 4, DIFFERS_IN_ANY_TICK, .in_text = may_interleave,
     .sentence = "Among interactions that interleave, a role that is no longer reserved is used "
                 "again at once."},
    {BEHAVIOUR_SEQUENCER, 4, DIFFERS_IN_ANY_TICK, .in_op = routes_a_part,
     .sentence = "A part's route goes on after another part's flight or root motion, and is "
                 "cancelled by its route."},
    {BEHAVIOUR_SEQUENCER, 4, DIFFERS_IN_ANY_TICK, .in_text = may_block_a_walk,
     .sentence = "A route whose end is blocked stays near where its target was."},
    {BEHAVIOUR_SEQUENCER, 4, DIFFERS_IN_DECISIONS, .only_if = may_carry_an_actor,
     .in_op = teleports,
     .sentence =
         "A carried actor hears, and is found, at its new place as soon as its carrier is placed."},
};
_Static_assert(BEHAVIOUR_MOST_CHANGES <= 64, "evidence has a bit for each change");
_Static_assert(COUNT_OF(history) <= BEHAVIOUR_MOST_CHANGES, "raise BEHAVIOUR_MOST_CHANGES");

const struct behaviour_changes behaviour_history = {history, COUNT_OF(history)};

int64_t behaviour_version(enum behaviour_part part) {
    const int64_t versions[BEHAVIOUR_PART_COUNT] = {SIM_VERSION, NAV_VERSION, HEARING_VERSION,
                                                    RENDER_VERSION};
    return versions[part];
}

static int64_t recorded_version(const struct header *header, enum behaviour_part part) {
    const int64_t versions[BEHAVIOUR_PART_COUNT] = {header->sequencer, header->paths,
                                                    header->hearing, header->renderer};
    return versions[part];
}

enum status behaviour_refuse_newer(const struct log_reader *reader, struct error *error) {
    const struct header *header = &log_reader_preamble(reader)->header;
    for (enum behaviour_part part = 0; part < BEHAVIOUR_PART_COUNT; part++)
        if (recorded_version(header, part) > behaviour_version(part))
            return error_set(error, STATUS_NEWER,
                             "%s: troupe %s made it, and decides differently from this release",
                             log_reader_name(reader),
                             header->version ? header->version : "of a later release");
    return STATUS_OK;
}

static bool tests_records(const struct behaviour_change *change) {
    return change->in_text || change->in_op || change->in_reason;
}

static bool shows_in_preamble(const struct behaviour_change *change,
                              const struct log_preamble *recording) {
    for (size_t i = 0; change->in_text && i < recording->sources.count; i++)
        if (recording->sources.items[i].text && change->in_text(recording->sources.items[i].text))
            return true;
    return change->in_preamble ? change->in_preamble(recording) : !tests_records(change);
}

struct behaviour_evidence behaviour_evidence_of(struct behaviour_changes changes,
                                                const struct log_preamble *recording) {
    struct behaviour_evidence evidence = {.changes = changes};
    ENSURE(changes.count <= BEHAVIOUR_MOST_CHANGES);
    for (size_t i = 0; i < changes.count; i++) {
        const struct behaviour_change *change = &changes.items[i];
        int64_t recorded = recorded_version(&recording->header, change->part);
        if (recorded >= change->version || recorded >= behaviour_version(change->part) ||
            (change->only_if && !change->only_if(recording)))
            continue;
        if (shows_in_preamble(change, recording))
            evidence.applying |= UINT64_C(1) << i;
        else if (tests_records(change))
            evidence.undecided |= UINT64_C(1) << i;
    }
    return evidence;
}

static bool shows_in_command(const struct behaviour_change *change, const char *json) {
    return json && change->in_text && change->in_text(json);
}

static bool shows_in_record(const struct behaviour_change *change, uint64_t kind,
                            const union record_value *value) {
    if (kind == RECORD_OP)
        return change->in_op && change->in_op(&value->op);
    if (kind == RECORD_FAILED_STEP || kind == RECORD_INTERACTION) {
        const char *reason = kind == RECORD_INTERACTION ? value->interaction_update.reason
                                                        : value->failed_step.reason;
        return change->in_reason && reason && change->in_reason(reason);
    }
    if (kind == RECORD_INPUT)
        return shows_in_command(change, value->input.command);
    for (size_t i = 0; i < value->hook_actions.actions.count; i++)
        if (shows_in_command(change, value->hook_actions.actions.items[i].command))
            return true;
    return false;
}

void behaviour_evidence_add(struct behaviour_evidence *evidence, struct span records) {
    struct arena arena = {.pool = &evidence->pool};
    for (struct record record; evidence->undecided && !record_take(&records, &record);) {
        union record_value value;
        struct error error;
        if ((record.kind != RECORD_OP && record.kind != RECORD_INPUT &&
             record.kind != RECORD_HOOK && record.kind != RECORD_FAILED_STEP &&
             record.kind != RECORD_INTERACTION) ||
            record_get(&record, &arena, &value, &error))
            continue;
        for (size_t i = 0; i < evidence->changes.count; i++)
            if (evidence->undecided >> i & 1 &&
                shows_in_record(&evidence->changes.items[i], record.kind, &value))
                evidence->applying |= UINT64_C(1) << i;
        evidence->undecided &= ~evidence->applying;
        arena_reset(&arena);
    }
    arena_release(&arena);
}

struct behaviour_reasons behaviour_evidence_explain(const struct behaviour_evidence *evidence,
                                                    unsigned differs) {
    struct behaviour_reasons reasons = {0};
    for (size_t i = 0; i < evidence->changes.count; i++)
        if (evidence->applying >> i & 1 && evidence->changes.items[i].differs & differs)
            reasons.items[reasons.count++] = evidence->changes.items[i].sentence;
    return reasons;
}

void behaviour_evidence_release(struct behaviour_evidence *evidence) {
    pool_release(&evidence->pool);
}

struct behaviour_reasons behaviour_explain(struct behaviour_changes changes,
                                           const struct log_preamble *recording, unsigned differs) {
    struct behaviour_evidence evidence = behaviour_evidence_of(changes, recording);
    evidence.applying |= evidence.undecided;
    return behaviour_evidence_explain(&evidence, differs);
}
