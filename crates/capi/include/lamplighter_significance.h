// Decides which lights and casters deserve shadows. Generated from the Rust source: do not edit.
//
// Lengths are in metres, angles in radians and times in seconds. A pointer is either null, which is an error unless
// it is an empty array's, or valid for what it names. One thread at a time may use an object. An array that a call
// returns belongs to the object, and lasts until the object's next call.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call went. After any but OK, `lamplighter_last_error` says why.
enum LamplighterStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It worked.
    LAMPLIGHTER_STATUS_OK,
    // An argument was null, out of range or named no light. Nothing changed.
    LAMPLIGHTER_STATUS_INVALID_ARGUMENT,
    // The library has a bug. Destroy the object.
    LAMPLIGHTER_STATUS_INTERNAL_ERROR,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum LamplighterStatus LamplighterStatus;
#else
typedef uint32_t LamplighterStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a light's coverage is measured.
enum LamplighterMetric
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Its range divided by its distance.
    LAMPLIGHTER_METRIC_RANGE_OVER_DISTANCE,
    // The square root of the share of the picture that its sphere or cone fills when looked at.
    LAMPLIGHTER_METRIC_PROJECTED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum LamplighterMetric LamplighterMetric;
#else
typedef uint32_t LamplighterMetric;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Only movable lights are managed.
enum LamplighterMobility
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It may lose its shadow.
    LAMPLIGHTER_MOBILITY_MOVABLE,
    // It keeps its shadow.
    LAMPLIGHTER_MOBILITY_STATIONARY,
    // It keeps its shadow.
    LAMPLIGHTER_MOBILITY_STATIC,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum LamplighterMobility LamplighterMobility;
#else
typedef uint32_t LamplighterMobility;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How much shadow a moving caster gets.
enum LamplighterBucket
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Its whole shadow, every frame. A new caster starts here.
    LAMPLIGHTER_BUCKET_FULL,
    // A coarse level of detail, at a lower rate.
    LAMPLIGHTER_BUCKET_COARSE,
    // No shadow.
    LAMPLIGHTER_BUCKET_NONE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum LamplighterBucket LamplighterBucket;
#else
typedef uint32_t LamplighterBucket;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Shares a shadow atlas among lights, whose keys are below 4,194,304. The host places the tiles.
typedef struct LamplighterAtlas LamplighterAtlas;

// Switches lights' shadow flags, and remembers what their authors wrote there.
typedef struct LamplighterSwitchboard LamplighterSwitchboard;

// The rule's parameters. Start from `lamplighter_settings_reference` or `lamplighter_settings_recommended`.
typedef struct LamplighterSettings {
    // When false, every light has its authored shadow.
    bool enable;
    // A `LamplighterMetric`.
    uint32_t metric;
    // The threshold for coverage times priority.
    float min_screen_coverage;
    // A shadow goes off below 1 - this times the threshold, and on above 1 + this.
    float hysteresis;
    // Nearer lights pass the threshold whatever their coverage.
    float keep_within;
    // The most managed lights that may have a shadow. `UINT32_MAX` for no limit.
    uint32_t max_lights;
    // How often new lights are adopted.
    float rescan_interval;
    // How often each light is classified.
    float update_interval;
    // A viewer that moves further in one tick has cut.
    float cut_distance;
    // For an atlas: how long a shadow takes to go or come.
    float fade_time;
    // For an atlas: shadow texels for each pixel across a typical receiver.
    float resolution;
    // For an atlas: the largest tile's side in texels.
    uint32_t max_tile_size;
    // For an atlas: the most texels that all tiles may hold. `UINT64_MAX` for no limit.
    uint64_t capacity;
    // For an atlas: a light less than this many pixels across is redrawn only every `reduced_period`.
    float reduced_rate_below;
    // For an atlas: the update period of such a light.
    float reduced_period;
} LamplighterSettings;

// A point or spot light. Start from `lamplighter_light_default`.
typedef struct LamplighterLight {
    // The host's name for it. A switchboard takes any number; an atlas takes an index, so keep those dense.
    uint64_t key;
    // Where it is in the world.
    double position[3];
    // How far it reaches.
    float range;
    // A spot's axis.
    float direction[3];
    // From a spot's axis to its edge. 0 for a point light.
    float outer_angle;
    // Multiplies its coverage. 1 is neutral.
    float priority;
    // A `LamplighterMobility`.
    uint32_t mobility;
    // What the host's shadow flag holds now.
    bool cast_shadows;
    // Exempts it from management.
    bool always_shadow;
} LamplighterLight;

// A camera and the picture that it draws. One with an empty picture is ignored.
typedef struct LamplighterViewer {
    // Where it is in the world.
    double position[3];
    // Where it looks. Only an orthographic view needs this.
    float forward[3];
    // From the picture's bottom edge to its top. 0 for an orthographic view.
    float yfov;
    // From an orthographic picture's centre to its top edge.
    float half_height;
    // The picture's width in pixels.
    uint32_t width;
    // The picture's height in pixels.
    uint32_t height;
} LamplighterViewer;

// The shadow that a light may now have.
typedef struct LamplighterGrant {
    // The light.
    uint64_t key;
    // Each tile's side in texels: a power of two from 16 to 2048, or 0 for no shadow.
    uint32_t tile_size;
    // How many tiles: 1, 6, or 0 for no shadow.
    uint32_t faces;
    // How long a stale tile may wait for its redraw.
    float update_period;
    // How dark the shadow is, from 0 to 1.
    float strength;
} LamplighterGrant;

// An array of grants that changed.
typedef struct LamplighterGrants {
    // The first.
    const struct LamplighterGrant *items;
    // How many.
    size_t count;
} LamplighterGrants;

// Totals over the whole scene, seen or not.
typedef struct LamplighterCounts {
    // Lights that may lose their shadow.
    uint32_t managed;
    // Those whose shadow is off.
    uint32_t off;
    // Lights of any kind with a shadow.
    uint32_t shadowed;
    // Managed lights that turned off or on in the last tick.
    uint32_t flips;
} LamplighterCounts;

// Where the buckets end, from the nearest viewer to a caster's bounding sphere.
typedef struct LamplighterCasterRule {
    // Further casters are coarse.
    float coarse_beyond;
    // Further casters have no shadow.
    float none_beyond;
    // A caster leaves its bucket when it is this share past the edge.
    float hysteresis;
} LamplighterCasterRule;

// A moving caster.
typedef struct LamplighterCaster {
    // The centre of its bounding sphere.
    double centre[3];
    // The sphere's radius.
    float radius;
    // A `LamplighterBucket`, which the host keeps from one call to the next.
    uint32_t bucket;
} LamplighterCaster;

// A shadow flag for the host to write.
typedef struct LamplighterSwitch {
    // The light.
    uint64_t key;
    // Its flag's new value, which differs from the old one.
    bool cast_shadows;
} LamplighterSwitch;

// An array of flags to write.
typedef struct LamplighterSwitches {
    // The first.
    const struct LamplighterSwitch *items;
    // How many.
    size_t count;
} LamplighterSwitches;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Makes an atlas with no lights.
LamplighterStatus lamplighter_atlas_create(const struct LamplighterSettings *settings, struct LamplighterAtlas **out);

// Frees an atlas, or does nothing to null.
void lamplighter_atlas_destroy(struct LamplighterAtlas *atlas);

// Changes the settings.
LamplighterStatus lamplighter_atlas_set_settings(struct LamplighterAtlas *atlas,
                                                 const struct LamplighterSettings *settings);

// Adds or updates a light, whose `cast_shadows` is the authored value.
LamplighterStatus lamplighter_atlas_set(struct LamplighterAtlas *atlas, const struct LamplighterLight *light);

// Forgets a light, if there is one. The host frees its tiles; no grant tells it to.
LamplighterStatus lamplighter_atlas_remove(struct LamplighterAtlas *atlas, uint64_t key);

// Advances by `dt` seconds and returns the grants that changed. Free all their old tiles, then place the new ones.
LamplighterStatus lamplighter_atlas_tick(struct LamplighterAtlas *atlas,
                                         const struct LamplighterViewer *viewers,
                                         size_t count,
                                         float dt,
                                         struct LamplighterGrants *out);

// Totals over all lights.
LamplighterStatus lamplighter_atlas_counts(const struct LamplighterAtlas *atlas, struct LamplighterCounts *out);

// The message of this thread's last failed call, valid until its next one. Never null.
const char *lamplighter_last_error(void);

// Updates each caster's bucket. With no viewer it leaves them.
LamplighterStatus lamplighter_casters_classify(const struct LamplighterCasterRule *rule,
                                               const struct LamplighterViewer *viewers,
                                               size_t viewer_count,
                                               struct LamplighterCaster *casters,
                                               size_t caster_count);

// A movable point light at the origin, with a shadow and a range of 10 m.
struct LamplighterLight lamplighter_light_default(void);

// The reference rule: range over distance, against 0.05.
struct LamplighterSettings lamplighter_settings_reference(void);

// What measures best on an engine that redraws every shadow in every frame.
struct LamplighterSettings lamplighter_settings_recommended(void);

// Makes a switchboard with no lights.
LamplighterStatus lamplighter_switchboard_create(const struct LamplighterSettings *settings,
                                                 struct LamplighterSwitchboard **out);

// Frees a switchboard, or does nothing to null. Call `lamplighter_switchboard_restore` first if the lights live on.
void lamplighter_switchboard_destroy(struct LamplighterSwitchboard *board);

// Changes the settings. After `enable` turns false, the next tick restores every flag.
LamplighterStatus lamplighter_switchboard_set_settings(struct LamplighterSwitchboard *board,
                                                       const struct LamplighterSettings *settings);

// Adds or updates a light. A flag that is not as the switchboard left it becomes the authored value.
LamplighterStatus lamplighter_switchboard_observe(struct LamplighterSwitchboard *board,
                                                  const struct LamplighterLight *light);

// Reports that the host wrote a flag. Only this can tell of "off" written over a shadow that was switched off.
LamplighterStatus lamplighter_switchboard_author(struct LamplighterSwitchboard *board, uint64_t key, bool cast_shadows);

// Forgets a light, so that its key may be reused. Unless `authored` is null, it receives the authored flag.
LamplighterStatus lamplighter_switchboard_forget(struct LamplighterSwitchboard *board, uint64_t key, bool *authored);

// Whether `rescan_interval` has passed since the last rescan. False for null.
bool lamplighter_switchboard_rescan_due(const struct LamplighterSwitchboard *board);

// Observes all of the host's lights and forgets the rest.
LamplighterStatus lamplighter_switchboard_rescan(struct LamplighterSwitchboard *board,
                                                 const struct LamplighterLight *lights,
                                                 size_t count);

// Makes the next tick classify every light. Jumps, zooms and new viewers are noticed without this.
LamplighterStatus lamplighter_switchboard_cut(struct LamplighterSwitchboard *board);

// Advances by `dt` seconds and returns the flags to write. With no viewer it idles.
LamplighterStatus lamplighter_switchboard_tick(struct LamplighterSwitchboard *board,
                                               const struct LamplighterViewer *viewers,
                                               size_t count,
                                               float dt,
                                               struct LamplighterSwitches *out);

// Returns the writes that put every flag back as it was authored.
LamplighterStatus lamplighter_switchboard_restore(struct LamplighterSwitchboard *board,
                                                  struct LamplighterSwitches *out);

// A light's coverage when it was last classified, from 0 to 1.
LamplighterStatus lamplighter_switchboard_coverage(const struct LamplighterSwitchboard *board,
                                                   uint64_t key,
                                                   float *out);

// Totals over all lights. All are zero while it is disabled.
LamplighterStatus lamplighter_switchboard_counts(const struct LamplighterSwitchboard *board,
                                                 struct LamplighterCounts *out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
