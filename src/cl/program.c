/* Building programs, and making their kernels ready to launch. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cl/internal.h"
#include "cl/kernel_files.h"

static rawdev_status explain_build_failure(struct rd_device *device, cl_program program, const char *file,
                                           struct rd_error *error) {
    size_t size = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    if (!log)
        return rd_fail_memory(error);
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    rd_log(&device->logger, RAWDEV_LOG_DEBUG, "%s", log);
    rd_error_set(error, RAWDEV_ERROR_DEVICE, "%s cannot compile %s: %s", device->facts.info.name, file, log);
    free(log);
    return RAWDEV_ERROR_DEVICE;
}

static rawdev_status compile(struct rd_device *device, const char *file, const char *source, const char *options,
                             cl_program *program, struct rd_error *error) {
    cl_int code;
    *program = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    RD_TRY(rd_cl_check(code, "loading the kernels", error));
    code = clBuildProgram(*program, 1, &device->id, options, NULL, NULL);
    const rawdev_status status = code == CL_BUILD_PROGRAM_FAILURE ? explain_build_failure(device, *program, file, error)
                                                                  : rd_cl_check(code, "compiling the kernels", error);
    if (status != RAWDEV_OK)
        clReleaseProgram(*program);
    return status;
}

static rawdev_status find_program(struct rd_device *device, const char *file, cl_program *program,
                                  struct rd_error *error) {
    for (int i = 0; i < device->program_count; i++) {
        *program = device->programs[i].handle;
        if (!strcmp(device->programs[i].file, file))
            return RAWDEV_OK;
    }
    if (device->program_count == RD_MAX_PROGRAMS)
        return rd_fail(error, RAWDEV_ERROR_LIMIT, "too many OpenCL programs");
    char options[256];
    rd_format(options, sizeof options, "-cl-std=CL1.2 -w -cl-denorms-are-zero -DVECTOR_WIDTH=%d%s%s",
              device->facts.style.vector_width, device->facts.style.textures ? " -DTABLES_IN_TEXTURE" : "",
              device->facts.info.is_gpu ? " -DON_GPU" : "");
    struct rd_text source = {0};
    rd_kernel_source(file, device->points, &source);
    const double start = rd_now_ms();
    const rawdev_status status =
        source.failed ? rd_fail_memory(error) : compile(device, file, source.bytes, options, program, error);
    rd_text_free(&source);
    RD_TRY(status);
    rd_log(&device->logger, RAWDEV_LOG_DEBUG, "%s was ready after %.1f ms", file, rd_now_ms() - start);
    device->programs[device->program_count++] = (struct rd_program){file, *program};
    return RAWDEV_OK;
}

/* PoCL makes a kernel's machine code at its first launch, so launch it on nothing. */
static rawdev_status warm_up(struct rd_device *device, cl_program program, const char *name, struct rd_error *error) {
    cl_int code = CL_SUCCESS;
    struct rd_buffer tables = {0};
    if (device->facts.style.textures)
        tables.memory = clCreateImage(
            device->context, CL_MEM_READ_ONLY, &(cl_image_format){CL_RGBA, CL_FLOAT},
            &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 1}, NULL, &code);
    cl_command_queue queue = code == CL_SUCCESS ? clCreateCommandQueue(device->context, device->id, 0, &code) : NULL;
    cl_kernel kernel = queue ? clCreateKernel(program, name, &code) : NULL;
    if (kernel) {
        const struct rd_launch nothing = {.constants.tables = &tables, .geometry.height = 1};
        code = rd_enqueue_launch(device, queue, kernel, &nothing, NULL);
        clFinish(queue);
        clReleaseKernel(kernel);
    }
    if (queue)
        clReleaseCommandQueue(queue);
    if (tables.memory)
        clReleaseMemObject(tables.memory);
    return rd_cl_check(code, "preparing a kernel", error);
}

static cl_program ready_program(const struct rd_device *device, const char *kernel) {
    for (int i = 0; i < device->kernel_count; i++)
        if (!strcmp(device->kernels[i].name, kernel))
            return device->kernels[i].program;
    return NULL;
}

static rawdev_status prepare(struct rd_device *device, const char *kernel, struct rd_error *error) {
    if (ready_program(device, kernel))
        return RAWDEV_OK;
    const char *file = rd_program_file(kernel, device->points);
    if (!file || device->kernel_count == RD_MAX_KERNELS)
        return rd_fail(error, RAWDEV_ERROR_DEVICE, "this build has no kernel '%s'", kernel);
    struct rd_ready_kernel *ready = &device->kernels[device->kernel_count];
    RD_TRY(find_program(device, file, &ready->program, error));
    const double start = rd_now_ms();
    if (device->is_pocl)
        RD_TRY(warm_up(device, ready->program, kernel, error));
    rd_log(&device->logger, RAWDEV_LOG_DEBUG, "%s was ready after %.1f ms", kernel, rd_now_ms() - start);
    rd_format(ready->name, sizeof ready->name, "%s", kernel);
    device->kernel_count++;
    return RAWDEV_OK;
}

static rawdev_status prepare_all(struct rd_device *device, struct rd_error *error) {
    char name[64];
    for (const struct rd_kernel_file *file = rd_kernel_files; file->name; file++)
        for (const char *text = file->text; (text = rd_next_kernel(text, name)) != NULL;)
            RD_TRY(prepare(device, name, error));
    return RAWDEV_OK;
}

rawdev_status rd_device_prepare(struct rd_device *device, const char *kernel, struct rd_error *error) {
    pthread_mutex_lock(&device->lock);
    const rawdev_status status = kernel ? prepare(device, kernel, error) : prepare_all(device, error);
    pthread_mutex_unlock(&device->lock);
    return status;
}

cl_program rd_device_program(struct rd_device *device, const char *kernel) {
    pthread_mutex_lock(&device->lock);
    cl_program program = ready_program(device, kernel);
    pthread_mutex_unlock(&device->lock);
    return program;
}

int rd_device_kernel_count(struct rd_device *device) {
    pthread_mutex_lock(&device->lock);
    const int count = device->kernel_count;
    pthread_mutex_unlock(&device->lock);
    return count;
}
