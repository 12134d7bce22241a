// A toy engine drives down an avenue of 200 lamps, and lets a switchboard manage their shadows.

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "lamplighter_significance.h"

struct Lamp {
    double z;
    bool cast_shadows;
};

static void check(LamplighterStatus status) {
    if (status != LAMPLIGHTER_STATUS_OK) {
        std::fprintf(stderr, "lamplighter: %s\n", lamplighter_last_error());
        std::exit(EXIT_FAILURE);
    }
}

static std::vector<LamplighterLight> describe(const std::vector<Lamp>& lamps) {
    std::vector<LamplighterLight> lights(lamps.size(), lamplighter_light_default());
    for (size_t i = 0; i < lamps.size(); ++i) {
        lights[i].key = i;
        lights[i].position[2] = lamps[i].z;
        lights[i].range = 10.0f;
        lights[i].cast_shadows = lamps[i].cast_shadows;
    }
    return lights;
}

static void write(std::vector<Lamp>& lamps, LamplighterSwitches switches) {
    for (size_t i = 0; i < switches.count; ++i) {
        lamps[switches.items[i].key].cast_shadows = switches.items[i].cast_shadows;
    }
}

static void report(const char* when, const std::vector<Lamp>& lamps) {
    int shadows = 0;
    for (const Lamp& lamp : lamps) shadows += lamp.cast_shadows;
    std::printf("%s: %d shadows\n", when, shadows);
}

int main() {
    std::vector<Lamp> lamps;
    for (int i = 0; i < 200; ++i) lamps.push_back({10.0 * i, true});

    LamplighterSettings settings = lamplighter_settings_reference();
    LamplighterSwitchboard* board = nullptr;
    check(lamplighter_switchboard_create(&settings, &board));

    LamplighterViewer viewer = {};
    viewer.yfov = 1.0f;
    viewer.width = 1920;
    viewer.height = 1080;

    LamplighterSwitches switches;
    for (int frame = 0; frame <= 1020; ++frame) {
        if (lamplighter_switchboard_rescan_due(board)) {
            std::vector<LamplighterLight> lights = describe(lamps);
            check(lamplighter_switchboard_rescan(board, lights.data(), lights.size()));
        }
        viewer.position[2] = frame < 1000 ? frame : 1000;
        check(lamplighter_switchboard_tick(board, &viewer, 1, 1.0f / 60.0f, &switches));
        write(lamps, switches);
        if (frame == 0) report("at the start", lamps);
    }
    report("half way", lamps);

    check(lamplighter_switchboard_restore(board, &switches));
    write(lamps, switches);
    lamplighter_switchboard_destroy(board);
    report("restored", lamps);
}
