/* Renders only what is on the screen, straight into a texture. */
#include <math.h>

#include "viewer.h"

/* Where `shown` pixels start in a picture of `whole`. Holds `center` to what the edges allow. */
static int first_shown(double *center, int shown, int whole) {
    const double half = 0.5 * shown / whole;
    *center = SDL_clamp(*center, half, 1 - half);
    return SDL_clamp((int)lround((*center - half) * whole), 0, whole - shown);
}

static rawdev_status choose_view(struct viewer *viewer) {
    struct canvas *canvas = &viewer->canvas;
    const SDL_Rect area = canvas->area;
    rawdev_view view = RAWDEV_INIT(rawdev_view);
    int width, height;
    rawdev_status status = rawdev_measure(viewer->renderer, viewer->image, viewer->recipe, &view, &width, &height);
    if (status)
        return status;
    const double fit = fmin(1, fmin((double)area.w / width, (double)area.h / height));
    view.scale = fmax(canvas->zoom, fit);
    status = rawdev_measure(viewer->renderer, viewer->image, viewer->recipe, &view, &width, &height);
    if (status)
        return status;
    view.width = SDL_min(width, area.w);
    view.height = SDL_min(height, area.h);
    view.x = first_shown(&canvas->center[0], view.width, width);
    view.y = first_shown(&canvas->center[1], view.height, height);
    view.icc_profile = canvas->monitor_profile;
    view.icc_length = canvas->monitor_profile_length;
    canvas->view = view;
    canvas->width = width;
    canvas->height = height;
    return RAWDEV_OK;
}

/* Returns an error or a warning, or NULL. */
static const char *render(struct viewer *viewer) {
    struct canvas *canvas = &viewer->canvas;
    if (choose_view(viewer))
        return rawdev_renderer_error(viewer->renderer);
    const int width = canvas->view.width, height = canvas->view.height;
    if (!canvas->texture || width != canvas->shown.w || height != canvas->shown.h) {
        SDL_DestroyTexture(canvas->texture);
        canvas->texture =
            SDL_CreateTexture(viewer->screen, SDL_PIXELFORMAT_BGRA32, SDL_TEXTUREACCESS_STREAMING, width, height);
    }
    canvas->shown = (SDL_Rect){(canvas->area.w - width) / 2, (canvas->area.h - height) / 2, width, height};

    rawdev_pixels pixels = {sizeof pixels, .depth = RAWDEV_DEPTH_8, .layout = RAWDEV_LAYOUT_BGRA};
    int pitch;
    if (SDL_LockTexture(canvas->texture, NULL, &pixels.data, &pitch) != 0)
        return SDL_GetError();
    pixels.stride = (size_t)pitch;
    pixels.length = pixels.stride * height;
    const rawdev_status status = rawdev_render(viewer->renderer, viewer->image, viewer->recipe, &canvas->view, &pixels);
    canvas->clipped = (rawdev_clip_counts)RAWDEV_INIT(rawdev_clip_counts);
    if (status == RAWDEV_OK)
        rawdev_pixels_histogram(&pixels, width, height, canvas->bins, BINS, &canvas->clipped);
    SDL_UnlockTexture(canvas->texture);

    rawdev_report report = RAWDEV_INIT(rawdev_report);
    rawdev_renderer_report(viewer->renderer, &report);
    canvas->ms = report.pipe_ms;
    return status ? rawdev_renderer_error(viewer->renderer) : rawdev_renderer_warning(viewer->renderer, 0);
}

void canvas_draw(struct viewer *viewer) {
    struct canvas *canvas = &viewer->canvas;
    const char *trouble = canvas->is_stale ? render(viewer) : NULL;
    if (trouble && !viewer->message[0])
        say(viewer, trouble);
    canvas->is_stale = false;
    fill(viewer, canvas->area, 0x303030);
    SDL_RenderCopy(viewer->screen, canvas->texture, NULL, &canvas->shown);
}

void canvas_pan(struct canvas *canvas, double dx, double dy) {
    canvas->center[0] -= dx / SDL_max(canvas->width, 1);
    canvas->center[1] -= dy / SDL_max(canvas->height, 1);
    canvas->is_stale = true;
}

void canvas_zoom(struct canvas *canvas, double zoom, SDL_Point at) {
    zoom = SDL_clamp(zoom, 0.01, 16);
    const double shift = canvas->view.scale / zoom - 1;
    canvas_pan(canvas, (at.x - canvas->area.w / 2.0) * shift, (at.y - canvas->area.h / 2.0) * shift);
    canvas->zoom = zoom;
}

void canvas_pick_grey(struct viewer *viewer, SDL_Point at) {
    const struct canvas *canvas = &viewer->canvas;
    SDL_Rect square;
    if (!SDL_IntersectRect(&(SDL_Rect){at.x - 3, at.y - 3, 7, 7}, &canvas->shown, &square))
        return;
    const rawdev_view spot = {sizeof spot,
                              canvas->view.scale,
                              canvas->view.x + square.x - canvas->shown.x,
                              canvas->view.y + square.y - canvas->shown.y,
                              square.w,
                              square.h};
    rawdev_white_balance balance = RAWDEV_INIT(rawdev_white_balance);
    if (rawdev_pick_white_balance(viewer->renderer, viewer->image, viewer->recipe, &spot, &balance))
        say(viewer, rawdev_renderer_error(viewer->renderer));
    else
        edited(viewer,
               rawdev_recipe_set_numbers(viewer->recipe, "whitebalance.gains", balance.gains, balance.gain_count));
}
