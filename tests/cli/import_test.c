/* Mesh files, as the program and the library are given them. */
#include "content/level_file.h"
#include "support/program.h"
#include "support/test.h"
#include "troupe.h"
#include "world/built.h"

#include <assimp/cexport.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <stdio.h>
#include <sys/stat.h>

#define SQUARE "v 0 0 0\nv 8 0 0\nv 8 0 8\nv 0 0 8\n"
#define ACROSS "--from", "1,1", "--to", "4,5", "--json"
#define UPSTAIRS "--from", "10,0,4", "--to", "10,3,4", "--json"

static const char *write_tower(void) {
    struct built built = {0};
    struct bytes text = {0};
    built_tower(&built, 2);
    built_obj(&built, &text);
    const char *path = scratch_write("tower.obj", bytes_text(&text));
    bytes_release(&text);
    built_release(&built);
    return path;
}

/* assimp 5.2 cannot read the binary FBX that it writes. */
static const struct {
    const char *id, *name;
} formats[] = {{"gltf2", "in/tower.gltf"}, {"glb2", "in/tower.glb"}, {"fbxa", "in/tower.FBX"}};

static const char *export_tower(int format) {
    const struct aiScene *scene = aiImportFile(write_tower(), aiProcess_Triangulate);
    const char *path = scratch_write(formats[format].name, "");
    REQUIRE(scene && aiExportScene(scene, formats[format].id, path, 0) == aiReturn_SUCCESS, "%s",
            aiGetErrorString());
    aiReleaseImport(scene);
    return path;
}

TEST_EACH(every_format_gives_the_same_path, COUNT_OF(formats)) {
    export_tower(index);
    struct process from_obj = TROUPE("path", "tower.obj", UPSTAIRS);
    struct process other = TROUPE("path", formats[index].name, UPSTAIRS);
    REQUIRE_EXIT(other, 0);
    REQUIRE_CONTAINS(from_obj.out, "\"found\": true");
    ck_assert_str_eq(other.out, from_obj.out);
}

TEST_EACH(a_truncated_file_is_refused_by_name, COUNT_OF(formats)) {
    const char *path = export_tower(index);
    struct span whole = scratch_read_bytes(path);
    for (size_t size = 0; size < whole.size * 3 / 4; size = size * 6 + 5) {
        scratch_write_bytes(formats[index].name, whole.data, size);
        struct process run = TROUPE("path", path, UPSTAIRS);
        REQUIRE_EXIT(run, 2);
        REQUIRE_CONTAINS(run.err, formats[index].name);
    }
}

/* One triangle, (0, 0, 0), (1, 0, 0) and (0, 0, 1), under two nodes. */
static const char *gltf_with(const char *indices) {
    return scratch_printf(
        "\xef\xbb\xbf{\"asset\": {\"version\": \"2.0\"}, \"scene\": 0, \"scenes\": [{\"nodes\": "
        "[0]}],"
        "\"nodes\": [{\"translation\": [-100, 5, 0], \"rotation\": [0, 1, 0, 0], \"children\": "
        "[1]},"
        "{\"scale\": [20, 1, 20], \"mesh\": 0}],"
        "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}, \"indices\": 1}]}],"
        "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3, \"type\": "
        "\"VEC3\"},"
        "{\"bufferView\": 1, \"componentType\": 5121, \"count\": 3, \"type\": \"SCALAR\"}],"
        "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36},"
        "{\"buffer\": 0, \"byteOffset\": 36, \"byteLength\": 3}],"
        "\"buffers\": [{\"byteLength\": 39, \"uri\": \"data:application/octet-stream;base64,"
        "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAAAAAAIA/%s\"}]}",
        indices);
}

TEST(nodes_move_turn_and_scale_what_is_under_them) {
    struct process run = TROUPE("path", scratch_write("a.gltf", gltf_with("AAEC")),
                                "--from=-102,-2", "--to=-105,-6", "--json");
    REQUIRE_CONTAINS(run.out, "[[-102, 5, -2], [-105, 5, -6]]");
    run = TROUPE("path", scratch_write("a.gltf", gltf_with("AAEH")), ACROSS);
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "index that is out of range");
}

static const char *replaced(const char *text, const char *old, const char *new) {
    const char *at = strstr(text, old);
    REQUIRE(at, "there is no %s", old);
    return scratch_printf("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static const struct {
    const char *old, *new, *cause;
} damages[] = {
    {"\"scene\": 0,", "\n\"scene\": 0", "its JSON is wrong at line 2, column 19"},
    {"\"}]}", "\"}]", "its JSON is truncated"},
    {"\"scene\"", "\"extensionsRequired\": [\"KHR_mesh_quantization\"], \"scene\"",
     "needs KHR_mesh_quantization"},
    {"\"uri\"", "\"uri\": \"gone.bin\", \"name\"", "gone.bin is missing"},
    {"\"uri\"", "\"uri\": \"pipe.bin\", \"name\"", "pipe.bin is not a plain file"},
    /* 2.4 GB of zeros. A sanitizer's allocator dies where another would fail. */
    {"\"bufferView\": 0, \"componentType\": 5126, \"count\": 3",
     "\"sparse\": {\"count\": 1, \"indices\": {\"bufferView\": 1, \"componentType\": 5121},"
     "\"values\": {\"bufferView\": 0}}, \"componentType\": 5126, \"count\": 200000000",
     "damaged"},
};

TEST_EACH(a_damaged_gltf_is_refused_with_its_cause, COUNT_OF(damages)) {
    ck_assert_int_eq(mkfifo(scratch_path("pipe.bin"), 0600), 0);
    scratch_write("a.gltf", replaced(gltf_with("AAEC"), damages[index].old, damages[index].new));
    struct process run = TROUPE("bake", "a.gltf");
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "a.gltf");
    REQUIRE_CONTAINS(run.err, damages[index].cause);
}

TEST(a_buffer_is_found_by_its_escaped_name) {
    const char *path = export_tower(0);
    ck_assert_int_eq(rename(scratch_path("in/tower.bin"), scratch_path("in/a tower.bin")), 0);
    scratch_write(formats[0].name, replaced(scratch_read(path), "tower.bin", "a%20tower.bin"));
    struct process run = TROUPE("path", formats[0].name, UPSTAIRS);
    REQUIRE_EXIT(run, 0);
    ck_assert_str_eq(run.out, TROUPE("path", "tower.obj", UPSTAIRS).out);
}

/* A floor and a wall, with room for more connections. */
static const char *fbx_with(const char *wall_indices, const char *connections) {
    return scratch_printf(
        "FBXHeaderExtension: {\nFBXVersion: 7400\n}\nObjects: {\n"
        "Geometry: 1, \"Geometry::floor\", \"Mesh\" {\n"
        "Vertices: *9 {\na: 0,0,0,20,0,0,0,0,20\n}\nPolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\n"
        "Geometry: 2, \"Geometry::wall\", \"Mesh\" {\n"
        "Vertices: *9 {\na: 0,0,0,20,0,0,0,3,0\n}\nPolygonVertexIndex: *3 {\na: %s\n}\n}\n"
        "Model: 3, \"Model::floor\", \"Mesh\" {\nVersion: 232\n}\n"
        "Model: 4, \"Model::wall\", \"Mesh\" {\nVersion: 232\n}\n}\n"
        "Connections: {\nC: \"OO\",3,0\nC: \"OO\",4,0\nC: \"OO\",1,3\nC: \"OO\",2,4\n%s}\n",
        wall_indices, connections);
}

TEST(an_fbx_is_refused_sooner_than_lose_a_mesh) {
    REQUIRE_EXIT(TROUPE("path", scratch_write("a.fbx", fbx_with("0,1,-3", "")), ACROSS), 0);
    struct process run = TROUPE("path", scratch_write("a.fbx", fbx_with("0,7,-3", "")), ACROSS);
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "index out of range");
}

/* assimp follows a model that is its own child until its stack or its memory is gone. */
TEST(a_crash_in_assimp_is_only_a_bad_file) {
    struct process run =
        TROUPE("bake", scratch_write("a.fbx", fbx_with("0,1,-3", "C: \"OO\",4,4\n")));
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "a.fbx");
    REQUIRE_CONTAINS(run.err, "damaged");
}

static const struct {
    const char *text, *option;
} squares[] = {
    {SQUARE "f 1 2 3 4", "--json"},
    {"\xef\xbb\xbfv 0 0 0\r\nv 8 0 0\r\nv 8 0 8\r\nv 0 0 8\r\n\r\nf 1 2 3\r\nf 4 3 1\r\n",
     "--json"},
    {"mtllib lost.mtl\n# caf\xe9 C:\\\n" SQUARE
     "usemtl x\nl 1 2\np 3\n  f -4/1 -3/2/1 \\\n -2//3 -1 # top\n",
     "--json"},
    {SQUARE "v 0 0 4\nf 1 2 3 4 5\nf 5 4 3 2 1\nf 1 1 2\n", "--json"},
    {"v 0 0 0\nv 8e3 0 0\nv 8e3 0 8e3\nv 0 0 8e3\nf 1 2 3 4\n", "--scale=0.001"},
    {"v 0 0 0\nv 8 0 0\nv 8 -8 0\nv 0 -8 0\nf 1 2 3 4\n", "--up=z"},
};

TEST_EACH(a_floor_loads_however_it_is_written, COUNT_OF(squares)) {
    struct process run = TROUPE("path", scratch_write("a.obj", squares[index].text), "--from",
                                "1,1", "--to", "4,5", squares[index].option);
    REQUIRE_EXIT(run, 0);
    REQUIRE_CONTAINS(run.out, "[1, 0, 1]");
}

TEST(an_obj_keeps_its_millimetres_far_from_the_origin) {
    const char *path = scratch_write(
        "a.obj",
        "v -900000 800000.001 0\nv -899990 800000.001 0\nv -900000 800000.001 10\nf 1 2 3\n");
    REQUIRE_CONTAINS(TROUPE("path", path, "--from=-899999,1", "--to=-899996,2", "--json").out,
                     "[-899999, 800000.001, 1]");
}

static const struct {
    const char *text, *keys, *cause;
} refusals[] = {
    {SQUARE "l 1 2\n", "", "no triangles"},
    {"", "", "no triangles"},
    {SQUARE "v 1 nan 1\nf 1 2 5\n", "", "a.obj:5:5: this vertex coordinate is not a number"},
    {SQUARE "v 1 1 -1.#IND\nf 1 2 5\n", "", "not a number"},
    {SQUARE "v 1e999 0 1\nf 1 2 5\n", "", "infinite"},
    {SQUARE "f 1 2 5\n", "", "a.obj:5:7: this vertex index is out of range"},
    {SQUARE "f 0 1 2\n", "", "index is out of range"},
    {SQUARE "f 1 2 3\nv 1 2", "", "truncated"},
    {SQUARE "f 1 2 3\nf 1 3", "", "a.obj:6:6: a face needs three vertices"},
    {SQUARE "f 1 2 3\n", ", scale: 1000", "set scale to 0.001"},
    {SQUARE "f 1 2 3\n", ", scale: 0.00001", "check its scale"},
    {SQUARE "f 1 2 3\n", ", up: z", "no floor"},
    {SQUARE "f 1 2 3\n", ", up: x", "y or z"},
    {SQUARE "f 1 2 3\n", ", cell: 2", "only for a text grid"},
    {SQUARE "f 1 2 3\n", ", walker: {height: 0.7}", "half of its height"},
};

TEST_EACH(a_bad_mesh_is_refused_with_its_cause, COUNT_OF(refusals)) {
    scratch_write("a.obj", refusals[index].text);
    const char *scenario = scratch_printf(
        "troupe: 1\nduration: 1\nlevel: {file: a.obj%s}\nactors: {ann: {at: [6, 2]}}\n",
        refusals[index].keys);
    struct process run = TROUPE("run", scratch_write("s.yaml", scenario), "--no-db");
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "s.yaml:");
    REQUIRE_CONTAINS(run.err, refusals[index].cause);
}

TEST(the_townhouse_replays_once_its_mesh_has_gone) {
    const char *mesh =
        scratch_write("townhouse.obj", scratch_read(source_path("examples/townhouse.obj")));
    scratch_write("s.yaml", scratch_read(source_path("examples/townhouse.yaml")));
    REQUIRE_EXIT(TROUPE("run", "s.yaml", "--log", "s.log"), 0);
    struct process ends =
        TROUPE("sql", "--csv", "SELECT json_extract(points, '$[#-1]') FROM routes");
    REQUIRE_CONTAINS(ends.out, "[3,3,4.5]");
    ck_assert_int_eq(remove(mesh), 0);
    REQUIRE_EXIT(TROUPE("replay", "s.log"), 0);
}

static int read_ramp(void *user, const char *path, troupe_add_triangle add, void *sink,
                     char *message, size_t message_size) {
    (void)snprintf(message, message_size, "%s is refused", path);
    return add(sink, (double[]){0, 2, 0, 20, 4, 0, 0, 2, *(double *)user});
}

TEST(the_library_takes_triangles_from_its_host) {
    double depth = 20;
    troupe_outcome outcome;
    troupe_run_def def = {.size = sizeof def, .mesh_user = &depth};
    def.scenario = scratch_write("s.yaml", "troupe: 1\nduration: 1\nlevel: {file: a.glb}\nactors: "
                                           "{ann: {at: [5, 5]}, bob: {at: [2, 2.9, 2]}}\n");
    ck_assert_int_eq(troupe_run(&def, &outcome), TROUPE_BAD_INPUT);
    REQUIRE_CONTAINS(outcome.message, "read_mesh");
    def.read_mesh = read_ramp;
    REQUIRE(troupe_run(&def, &outcome) == TROUPE_OK, "%s", outcome.message);
    depth = 1e300 * depth * 1e300;
    ck_assert_int_eq(troupe_run(&def, &outcome), TROUPE_BAD_INPUT);
    REQUIRE_CONTAINS(outcome.message, "infinite");
}

TEST(a_baked_level_stands_in_for_its_mesh_unless_it_is_damaged) {
    struct built built = {0};
    struct bytes file = {0};
    built_tower(&built, 2);
    struct level *level = built_level(&built);
    level_file_bake(level, &file);
    level_destroy(level);
    const char *path = scratch_write_bytes("a.troupe-level", file.data, file.size);
    ck_assert_str_eq(TROUPE("path", path, UPSTAIRS).out,
                     TROUPE("path", write_tower(), UPSTAIRS).out);
    troupe_outcome outcome;
    troupe_run_def def = {.size = sizeof def};
    def.scenario = scratch_write(
        "s.yaml",
        "troupe: 1\nduration: 1\nlevel: {file: a.troupe-level}\nactors: {ann: {at: [10, 3, 4]}}\n");
    REQUIRE(troupe_run(&def, &outcome) == TROUPE_OK, "%s", outcome.message);
    file.data[file.size / 2] ^= 1;
    scratch_write_bytes("a.troupe-level", file.data, file.size);
    ck_assert_int_eq(troupe_run(&def, &outcome), TROUPE_BAD_INPUT);
    REQUIRE_CONTAINS(outcome.message, "damaged");
    bytes_release(&file);
}
