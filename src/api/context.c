#include "api/context.h"

#include <stdlib.h>

#include "api/sized.h"
#include "pipe/executor.h"

#define TEXT_(value) #value
#define TEXT(value) TEXT_(value)

const char *rawdev_version(void) {
    return TEXT(RAWDEV_VERSION_MAJOR) "." TEXT(RAWDEV_VERSION_MINOR) "." TEXT(RAWDEV_VERSION_PATCH);
}

const char *rawdev_status_text(rawdev_status status) {
    static const char *const texts[] = {
        [RAWDEV_OK] = "success",
        [RAWDEV_ERROR_ARGUMENT] = "a bad argument",
        [RAWDEV_ERROR_RECIPE] = "a bad recipe",
        [RAWDEV_ERROR_IO] = "a file could not be read or written",
        [RAWDEV_ERROR_FORMAT] = "not a raw file, or a damaged one",
        [RAWDEV_ERROR_UNSUPPORTED] = "not supported",
        [RAWDEV_ERROR_LIMIT] = "beyond a limit",
        [RAWDEV_ERROR_MEMORY] = "out of memory",
        [RAWDEV_ERROR_NO_DEVICE] = "no usable OpenCL device",
        [RAWDEV_ERROR_DEVICE] = "the OpenCL device failed",
        [RAWDEV_ERROR_EXISTS] = "the output exists",
        [RAWDEV_ERROR_CANCELLED] = "cancelled",
    };
    return (unsigned)status < (unsigned)RD_COUNT(texts) ? texts[status] : "an unknown status";
}

int rawdev_device_count(void) {
    return rd_device_count();
}

rawdev_status rawdev_device_describe(int index, rawdev_device_info *info) {
    rawdev_device_info found;
    return rd_device_describe(index, &found) && rd_sized_out(info, &found, sizeof found) ? RAWDEV_OK
                                                                                         : RAWDEV_ERROR_ARGUMENT;
}

rawdev_status rawdev_context_new(const rawdev_context_options *options, rawdev_context **context) {
    if (!context)
        return RAWDEV_ERROR_ARGUMENT;
    *context = NULL;
    rawdev_context_options given;
    if (!rd_sized_in(&given, sizeof given, options) || (given.device && !rd_selector_valid(given.device)))
        return RAWDEV_ERROR_ARGUMENT;
    rawdev_context *made = calloc(1, sizeof *made);
    if (!made)
        return RAWDEV_ERROR_MEMORY;
    rd_format(made->selector, sizeof made->selector, "%s", given.device ? given.device : "auto");
    made->max_memory = given.max_memory;
    made->cache_bytes = given.cache_bytes;
    made->logger = (struct rd_logger){given.log, given.log_user};
    pthread_mutex_init(&made->lock, NULL);
    *context = made;
    return RAWDEV_OK;
}

static rawdev_status start(rawdev_context *context, struct rd_error *error) {
    struct rd_device *device;
    RD_TRY(rd_open_pipe_device(context->selector, context->style, context->logger, &device, error));
    rawdev_status status = rd_device_prepare(device, "chain", error);
    if (status == RAWDEV_OK && context->cache_bytes) {
        context->cache = rd_cache_new(device, context->cache_bytes);
        if (!context->cache)
            status = rd_fail_memory(error);
    }
    if (status == RAWDEV_OK)
        context->device = device;
    else
        rd_device_close(device);
    return status;
}

rawdev_status rd_context_device(rawdev_context *context, struct rd_device **device, struct rd_error *error) {
    pthread_mutex_lock(&context->lock);
    const rawdev_status status = context->device ? RAWDEV_OK : start(context, error);
    /* Another thread may be reading the message, so it is written only when it changes. */
    if (status != context->error.status)
        context->error = status == RAWDEV_OK ? (struct rd_error){0} : *error;
    *device = context->device;
    pthread_mutex_unlock(&context->lock);
    return status;
}

rawdev_status rawdev_context_start(rawdev_context *context) {
    struct rd_device *device;
    return context ? rd_context_device(context, &device, &(struct rd_error){0}) : RAWDEV_ERROR_ARGUMENT;
}

rawdev_status rawdev_context_compile(rawdev_context *context) {
    if (!context)
        return RAWDEV_ERROR_ARGUMENT;
    struct rd_device *device;
    struct rd_error error;
    RD_TRY(rd_context_device(context, &device, &error));
    const rawdev_status status = rd_device_prepare(device, NULL, &error);
    if (status != RAWDEV_OK)
        rd_log(&context->logger, RAWDEV_LOG_WARNING, "%s", error.message);
    return status;
}

rawdev_status rawdev_context_device(rawdev_context *context, rawdev_device_info *info) {
    if (!context || !info)
        return RAWDEV_ERROR_ARGUMENT;
    struct rd_device *device;
    RD_TRY(rd_context_device(context, &device, &(struct rd_error){0}));
    return rd_sized_out(info, &rd_device_facts(device)->info, sizeof *info) ? RAWDEV_OK : RAWDEV_ERROR_ARGUMENT;
}

const char *rawdev_context_error(const rawdev_context *context) {
    return context ? context->error.message : "";
}

void rawdev_context_free(rawdev_context *context) {
    if (!context)
        return;
    rd_cache_free(context->cache);
    rd_device_close(context->device);
    pthread_mutex_destroy(&context->lock);
    free(context);
}
