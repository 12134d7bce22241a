// Calls every function from plain C, rightly and wrongly.

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "lamplighter_significance.h"

#define OK(call) assert((call) == LAMPLIGHTER_STATUS_OK)
#define REFUSED(call, words) assert((call) == LAMPLIGHTER_STATUS_INVALID_ARGUMENT && strstr(lamplighter_last_error(), words))

static const LamplighterViewer near = {.position = {0, 0, 20}, .yfov = 1, .width = 1920, .height = 1080};
static const LamplighterViewer far = {.position = {0, 0, 1000}, .yfov = 1, .width = 1920, .height = 1080};

static void switchboard(void) {
    LamplighterSettings settings = lamplighter_settings_reference();
    LamplighterSwitchboard* board = NULL;
    LamplighterLight light = lamplighter_light_default();
    LamplighterSwitches switches;
    LamplighterCounts counts;
    float coverage;
    bool authored = true;

    light.key = UINT64_MAX;
    OK(lamplighter_switchboard_create(&settings, &board));
    OK(lamplighter_switchboard_observe(board, &light));
    OK(lamplighter_switchboard_cut(board));
    OK(lamplighter_switchboard_tick(board, NULL, 0, 1, &switches));
    assert(switches.count == 0);
    OK(lamplighter_switchboard_tick(board, &far, 1, 1, &switches));
    assert(switches.count == 1 && switches.items[0].key == light.key && !switches.items[0].cast_shadows);
    OK(lamplighter_switchboard_counts(board, &counts));
    assert(counts.managed == 1 && counts.off == 1 && counts.shadowed == 0 && counts.flips == 1);
    OK(lamplighter_switchboard_coverage(board, light.key, &coverage));
    assert(coverage > 0.0099f && coverage < 0.0101f);

    settings.enable = false;
    OK(lamplighter_switchboard_set_settings(board, &settings));
    OK(lamplighter_switchboard_tick(board, &far, 1, 1, &switches));
    assert(switches.count == 1 && switches.items[0].cast_shadows);
    OK(lamplighter_switchboard_author(board, light.key, false));
    OK(lamplighter_switchboard_forget(board, light.key, &authored));
    assert(!authored);

    REFUSED(lamplighter_switchboard_forget(board, 7, NULL), "no light has the key 7");
    REFUSED(lamplighter_switchboard_tick(NULL, &far, 1, 1, &switches), "board is null");
    REFUSED(lamplighter_switchboard_tick(board, NULL, 1, 1, &switches), "viewers is null");
    REFUSED(lamplighter_switchboard_restore(board, NULL), "out is null");
    light.mobility = 3;
    REFUSED(lamplighter_switchboard_rescan(board, &light, 1), "mobility is 3");
    settings.hysteresis = 10;
    REFUSED(lamplighter_switchboard_set_settings(board, &settings), "hysteresis is 10");
    lamplighter_switchboard_destroy(board);
    lamplighter_switchboard_destroy(NULL);
}

static void atlas(void) {
    LamplighterSettings settings = lamplighter_settings_recommended();
    LamplighterAtlas* atlas = NULL;
    LamplighterLight light = lamplighter_light_default();
    LamplighterGrants grants;
    LamplighterCounts counts;

    assert(settings.metric == LAMPLIGHTER_METRIC_PROJECTED && settings.max_lights == 100);
    light.key = 5;
    light.outer_angle = 0.8f;
    light.direction[1] = -1;
    OK(lamplighter_atlas_create(&settings, &atlas));
    OK(lamplighter_atlas_set(atlas, &light));
    OK(lamplighter_atlas_tick(atlas, &near, 1, 0, &grants));
    assert(grants.count == 1 && grants.items[0].key == 5 && grants.items[0].faces == 1);
    assert(grants.items[0].tile_size == 512 && grants.items[0].strength == 1);

    settings.capacity = 64 * 64;
    OK(lamplighter_atlas_set_settings(atlas, &settings));
    OK(lamplighter_atlas_tick(atlas, &near, 1, 0, &grants));
    assert(grants.count == 1 && grants.items[0].tile_size == 64);
    OK(lamplighter_atlas_remove(atlas, 5));
    OK(lamplighter_atlas_counts(atlas, &counts));
    assert(counts.managed == 0 && counts.shadowed == 0);

    light.key = UINT32_MAX;
    REFUSED(lamplighter_atlas_set(atlas, &light), "an atlas needs one below");
    lamplighter_atlas_destroy(atlas);
}

static void casters(void) {
    LamplighterCasterRule rule = {.coarse_beyond = 40, .none_beyond = 120, .hysteresis = 0.1f};
    LamplighterCaster crowd[] = {{.centre = {0, 0, 0}}, {.centre = {0, 0, -50}}, {.centre = {0, 0, -500}}};

    OK(lamplighter_casters_classify(&rule, &near, 1, crowd, 3));
    assert(crowd[0].bucket == LAMPLIGHTER_BUCKET_FULL);
    assert(crowd[1].bucket == LAMPLIGHTER_BUCKET_COARSE);
    assert(crowd[2].bucket == LAMPLIGHTER_BUCKET_NONE);
    OK(lamplighter_casters_classify(&rule, &near, 1, NULL, 0));

    crowd[2].bucket = 9;
    REFUSED(lamplighter_casters_classify(&rule, &far, 1, crowd, 3), "bucket is 9");
    assert(crowd[0].bucket == LAMPLIGHTER_BUCKET_FULL);
}

int main(void) {
    switchboard();
    atlas();
    casters();
    puts("done");
}
