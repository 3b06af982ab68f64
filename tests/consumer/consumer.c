/* A program outside the project, valid as C and as C++. It needs no device, but links the whole way from raw to file.
 */
#include <stdio.h>

#include <rawdev.h>

int main(void) {
    static const char junk[64] = "not a raw file";
    rawdev_context_options options = RAWDEV_INIT(rawdev_context_options);
    rawdev_context *context = NULL;
    rawdev_renderer *renderer = NULL;
    rawdev_recipe *recipe = NULL;
    rawdev_image *image = NULL;
    const int sound = rawdev_context_new(&options, &context) == RAWDEV_OK &&
                      rawdev_renderer_new(context, &renderer) == RAWDEV_OK && rawdev_recipe_new(&recipe) == RAWDEV_OK &&
                      rawdev_recipe_set(recipe, "no.such", "1") == RAWDEV_ERROR_RECIPE &&
                      rawdev_image_new(&image) == RAWDEV_OK &&
                      rawdev_image_open_memory(image, junk, sizeof junk) == RAWDEV_ERROR_FORMAT &&
                      rawdev_export_file(renderer, image, recipe, NULL, NULL, "never.tif") == RAWDEV_ERROR_ARGUMENT;
    rawdev_image_free(image);
    rawdev_recipe_free(recipe);
    rawdev_renderer_free(renderer);
    rawdev_context_free(context);
    puts(sound ? rawdev_version() : "a call gave the wrong status");
    return !sound;
}
