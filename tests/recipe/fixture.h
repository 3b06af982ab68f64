/* Recipes for tests, with calls that must succeed. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "rawdev.h"
#include "support/testing.h"

#define assert_ok(recipe, call)                                                                                        \
    do {                                                                                                               \
        if ((call) != RAWDEV_OK)                                                                                       \
            fail_msg("%s: %s", #call, rawdev_recipe_error(recipe));                                                    \
    } while (0)

static inline rawdev_recipe *builtin(const char *base) {
    rawdev_recipe *recipe = NULL;
    assert_int_equal(rawdev_recipe_new(&recipe), RAWDEV_OK);
    assert_ok(recipe, rawdev_recipe_set_base(recipe, base));
    return recipe;
}

static inline void set(rawdev_recipe *recipe, const char *name, const char *value) {
    assert_ok(recipe, rawdev_recipe_set(recipe, name, value));
}

static inline const char *get(rawdev_recipe *recipe, const char *name) {
    const char *value = "";
    assert_ok(recipe, rawdev_recipe_get(recipe, name, &value));
    return value;
}

/* To free. */
static inline char *saved(rawdev_recipe *recipe, rawdev_recipe_extent extent) {
    const char *text = "";
    assert_ok(recipe, rawdev_recipe_save_text(recipe, extent, &text));
    return memcpy(allocate(strlen(text) + 1, 1), text, strlen(text));
}

static inline void load(rawdev_recipe *recipe, const char *text) {
    assert_ok(recipe, rawdev_recipe_load_text(recipe, text, strlen(text), NULL));
}

static inline void assert_saves_as(rawdev_recipe *recipe, const char *expected) {
    char *text = saved(recipe, RAWDEV_RECIPE_EFFECTIVE);
    assert_string_equal(text, expected);
    free(text);
}
