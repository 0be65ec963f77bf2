/* Clips, sounds and matrices from CSV, in the forms that spreadsheets and people give it. */
#include "content/character.h"
#include "content/fixture.h"

static const char clips_scenario[] = "troupe: 1\nsounds: {thud: {}}\nclips: t.csv\n";
static const char matrix_scenario[] =
    "troupe: 1\nsounds: {step: {}, stomp: {}}\n"
    "characters: {c: {matrix: t.csv}}\nactors: {a: {character: c}}\n";

static struct content *load(const char *scenario) {
    struct content *content = NULL;
    struct error error;
    REQUIRE_OK(content_load(scratch_write("s.yaml", scenario), NULL, &content, &error), error);
    return content;
}

static uint64_t hash_with(const char *scenario, const char *table) {
    scratch_write("t.csv", table);
    struct content *content = load(scenario);
    uint64_t hash = content->hash;
    content_destroy(content);
    return hash;
}

#define HEADER "name,length,loop,branch_at,events\n"
#define ROWS "no,2.5,true,0.5 1.5,hit=0.25\nшаг,1,false,,\n"

static const char *const same_clips[] = {
    HEADER ROWS,
    "\xef\xbb\xbfname,length,loop,branch_at,events\r\n\r\nno,2.5,true,0.5 1.5,hit=0.25  "
    "\r\nшаг,1,false",
    "name;length;loop;branch_at;events\nno;2,5;WAHR;0,5 1,5;hit=0,25\nшаг;1;FALSCH;;\n",
    "name\tlength\tloop\tbranch_at\tevents\nno\t2.50\tTRUE\t0.5 1.5\thit=0.25\nшаг\t1.0\tFALSE\n",
    "sep=;\nname;length;loop;branch_at;events.hit\nno;2.5;yes;[0.5, 1.5];0,25\nшаг;1;no\n",
    "Clips, second shoot\n,,,,\n" HEADER "# standing\n" ROWS ",,,,\n",
    HEADER ROWS "Total,3.5,,,\n",
    "name;length;loop;branch_at;events\nno;2,5;WAHR;0,5 "
    "1,5;hit=0,25\nшаг;1;FALSCH;;\n;;\nSUMME;3,51\n",
    "Events, Branch At ,LOOP,Length (s),Name,Remarks,,\n,,0,1,шаг,,,\n"
    "hit=0.25,\"0.5, 1.5\",1,\"2,5\",no,\"a \"\"long\"\"\none\",,\n",
};

static void check_clips(void) {
    struct content *content = load(clips_scenario);
    const struct clip *clip = map_get_text(&content->clips, "no");
    REQUIRE(clip && clip->length_us == 2500000 && clip->loop, "the first clip differs");
    REQUIRE(clip->branches_us.count == 2 && clip->branches_us.items[1] == 1500000, "its branches");
    REQUIRE(clip->events.count == 1 && clip->events.items[0].at_us == 250000, "its event");
    clip = map_get_text(&content->clips, "шаг");
    REQUIRE(clip && clip->length_us == 1000000 && !clip->loop, "the second clip differs");
    uint64_t hash = content->hash;
    content_destroy(content);
    ck_assert_uint_eq(hash, hash_with(clips_scenario, HEADER ROWS));
}

TEST_EACH(clips_are_the_same_however_saved, COUNT_OF(same_clips)) {
    scratch_write("t.csv", same_clips[index]);
    check_clips();
}

TEST(clips_are_the_same_in_utf16) {
    static const uint16_t text[] = u"\ufeff" HEADER ROWS;
    scratch_write_bytes("t.csv", text, sizeof text - sizeof *text);
    check_clips();
}

static const char *const not_totals[] = {
    HEADER "a,1\nb,2\ntotal,4\n",
    HEADER "a,1\ntotal,1\nb,2\n",
    HEADER "a,1\ntotal,2\nb,3\n",
};

TEST_EACH(only_a_last_row_that_is_called_a_total_and_adds_up_is_one, COUNT_OF(not_totals)) {
    scratch_write("t.csv", not_totals[index]);
    struct content *content = load(clips_scenario);
    ck_assert(map_get_text(&content->clips, "total") && map_get_text(&content->clips, "b"));
    content_destroy(content);
}

TEST(the_hash_follows_every_value) {
    static const char *const tables[] = {
        HEADER "a,2,true,,\nb,3,true,,\n",        HEADER "a,3,true,,\nb,2,true,,\n",
        HEADER "a,2,false,,\nb,3,true,,\n",       HEADER "a,2,true,1,\nb,3,true,,\n",
        HEADER "a,2,true,,x=1\nb,3,true,,\n",     HEADER "a,2,true,,y=1\nb,3,true,,\n",
        HEADER "a,2.000001,true,,\nb,3,true,,\n",
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (size_t j = 0; j < i; j++)
            REQUIRE(hash_with(clips_scenario, tables[i]) != hash_with(clips_scenario, tables[j]),
                    "%zu and %zu have one hash", i, j);
}

static const char *const same_matrices[] = {
    "from,walk,run\nany,step,stomp\nrun,none,\n",
    "Footsteps;;\n;Walk;RUN\nAny;step;stomp\nrun;none;\n",
    "run,Notes,walk,From\nstomp,heavy,step,any\n,,none,run\n",
};

TEST_EACH(a_matrix_is_the_same_however_saved_and_uses_its_sounds, COUNT_OF(same_matrices)) {
    uint64_t hash = hash_with(matrix_scenario, same_matrices[0]);
    scratch_write("t.csv", same_matrices[index]);
    struct content *content = load(matrix_scenario);
    const struct character *character = map_get_text(&content->characters, "c");
    const struct sound *sound = NULL;
    ck_assert(matrix_find(character->matrix, "run", "run", &sound));
    ck_assert_str_eq(sound->name, "stomp");
    ck_assert(matrix_find(character->matrix, "run", "walk", &sound) && !sound);
    ck_assert(!matrix_find(character->matrix, "run", "jog", &sound));
    ck_assert_uint_eq(content->unused.count, 0);
    ck_assert_uint_eq(content->hash, hash);
    content_destroy(content);
}

TEST(jump_and_land_may_be_in_any_case_too) {
    ck_assert_uint_eq(hash_with(matrix_scenario, "from,JUMP\nLand,step\n"),
                      hash_with(matrix_scenario, "from,jump\nland,step\n"));
}

TEST(a_matrix_key_is_not_taken_for_a_remark) {
    scratch_write("t.csv", "from,note\nany,ping\n");
    struct content *content =
        load("troupe: 1\nsounds: {ping: {}}\ncharacters: {c: {matrix: t.csv}}\n"
             "clips: {strum: {length: 1, events: {e: {at: 0, matrix: note}}}}");
    const struct character *character = map_get_text(&content->characters, "c");
    const struct sound *sound = NULL;
    ck_assert(matrix_find(character->matrix, "walk", "note", &sound) && sound);
    content_destroy(content);
}

static const char *refusal(const char *scenario, const char *table) {
    struct content *content = NULL;
    struct error error;
    scratch_write("t.csv", table);
    ck_assert_int_eq(content_load(scratch_write("s.yaml", scenario), NULL, &content, &error),
                     STATUS_BAD_INPUT);
    return scratch_printf("%s", error.message);
}

static const struct {
    const char *scenario, *table, *message;
} refusals[] = {
    {clips_scenario, "", "t.csv:1:1: the file is empty"},
    {clips_scenario, "PK\3\4\24", "t.csv is a workbook or an archive; save the sheet as"},
    {clips_scenario, "name,lenght\na,1",
     "t.csv:1:6: unknown column \"lenght\"; did you mean \"length\""},
    {clips_scenario, "name,length,Length\n", "t.csv:1:13: the column \"length\" is given twice"},
    {clips_scenario, "name,length\na,1\n\na,2", "t.csv:4:1: the name \"a\" is given twice"},
    {clips_scenario, "name,length\na,\"1,250\"", "t.csv:2:3: 1,250 is ambiguous"},
    {clips_scenario, "name;length\na;0,5\nb;1.250", "t.csv:3:3: 1.250 is ambiguous"},
    {clips_scenario, "name,length,branch_at\na,9,\"1,5\"", "t.csv:2:5: 1,5 is ambiguous"},
    {clips_scenario, "name,length\na,1,5", "t.csv:2:5: \"5\" is in a column with no heading"},
    {clips_scenario, "a,1\nname,length\n", "t.csv:1:1: this row looks like data"},
    {clips_scenario, "name,length\n\"a,1\n", "t.csv:2:1: bad CSV: the quote"},
    {clips_scenario, "name,length\ncaf\xe9,1\n", "t.csv:2:4: this is not UTF-8 or UTF-16"},
    {clips_scenario, "name,notes,length\na,\"x\ny\",soon", "t.csv:3:4: length must be a number"},
    {clips_scenario, "name,length\n#N/A,1", "t.csv:2:1: #N/A is a spreadsheet's error"},
    {clips_scenario, "name,length,#REF!\na,1,2", "t.csv:1:13: #REF! is a spreadsheet's error"},
    {"troupe: 1\nsounds: t.csv", "noise,name\n#DIV/0!,a", "t.csv:2:1: #DIV/0! is a spreadsheet's"},
    {matrix_scenario, "from,walk\nany,stpe", "t.csv:2:5: unknown sound \"stpe\""},
    {matrix_scenario, "from,walk\n,step", "t.csv:2:2: this row has no previous key"},
    {matrix_scenario, "from,walk\n", "t.csv:1:1: a matrix needs a header"},
};

TEST_EACH(a_bad_table_is_refused_with_its_place_and_cause, COUNT_OF(refusals)) {
    const char *message = refusal(refusals[index].scenario, refusals[index].table);
    REQUIRE_CONTAINS(message, refusals[index].message);
}

TEST(columns_are_limited) {
    static char commas[16384 + 1];
    memset(commas, ',', sizeof commas - 1);
    const char *message = refusal(clips_scenario, scratch_printf("name%slength", commas));
    REQUIRE_CONTAINS(message, "more than 16384 columns");
}
