#include "cl/program.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "cl/kernel_files.h"
#include "cl/pocl.h"

static rawdev_status explain_build_failure(struct rd_device *device, cl_program program, const char *file,
                                           struct rd_error *error) {
    size_t size = 0;
    rd_cl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    if (!log)
        return rd_fail_memory(error);
    rd_cl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    rd_log(&device->logger, RAWDEV_LOG_DEBUG, "%s", log);
    rd_error_set(error, RAWDEV_ERROR_DEVICE, "%s cannot compile %s: %s", device->facts.info.name, file, log);
    free(log);
    return RAWDEV_ERROR_DEVICE;
}

static rawdev_status compile(struct rd_device *device, const char *file, const char *source, const char *options,
                             cl_program *program, struct rd_error *error) {
    if (device->is_pocl)
        RD_TRY(rd_pocl_check_cache(device->cache.pocl_folder, error));
    cl_int code;
    *program = rd_cl.clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    RD_TRY(rd_cl_check(code, "loading the kernels", error));
    code = rd_cl.clBuildProgram(*program, 1, &device->id, options, NULL, NULL);
    const rawdev_status status = code == CL_BUILD_PROGRAM_FAILURE ? explain_build_failure(device, *program, file, error)
                                                                  : rd_cl_check(code, "compiling the kernels", error);
    if (status != RAWDEV_OK)
        rd_cl.clReleaseProgram(*program);
    return status;
}

/* PoCL's GPU drivers compile from the bitcode. */
static bool has_only_machine_code(const struct rd_device *device) {
    return device->is_pocl && !device->facts.info.is_gpu;
}

static void store_binary(struct rd_device *device, cl_program program, struct rd_hash key) {
    size_t length = 0;
    rd_cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof length, &length, NULL);
    struct rd_text binary = {0};
    rd_text_append(&binary, NULL, length);
    if (length && !binary.failed &&
        rd_cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary.bytes, &binary.bytes, NULL) == CL_SUCCESS) {
        if (has_only_machine_code(device))
            rd_binary_cache_hide_bitcode(&device->cache, &binary);
        rd_binary_cache_store(&device->cache, key, binary.bytes, length);
    }
    rd_text_free(&binary);
}

/* Leaves `*program` NULL if the cache has nothing that the driver accepts. */
static rawdev_status load_binary(struct rd_device *device, const char *options, struct rd_hash key, cl_program *program,
                                 struct rd_error *error) {
    struct rd_text binary = {0};
    *program = NULL;
    if (rd_binary_cache_load(&device->cache, key, &binary)) {
        if (device->is_pocl)
            rd_binary_cache_mend_pocl(&device->cache, &binary);
        const unsigned char *bytes = (const unsigned char *)binary.bytes;
        *program = rd_cl.clCreateProgramWithBinary(device->context, 1, &device->id, &binary.length, &bytes, NULL, NULL);
    }
    const bool is_built = *program && rd_cl.clBuildProgram(*program, 1, &device->id, options, NULL, NULL) == CL_SUCCESS;
    const bool lacks_code =
        is_built && has_only_machine_code(device) && rd_binary_cache_lacks_code(&device->cache, &binary);
    rd_text_free(&binary);
    if (*program && (!is_built || lacks_code)) {
        rd_cl.clReleaseProgram(*program);
        *program = NULL;
    }
    if (lacks_code)
        return rd_fail(error, RAWDEV_ERROR_NO_DEVICE,
                       "PoCL cannot write its kernels to %s; set POCL_CACHE_DIR to another folder",
                       device->cache.pocl_folder);
    return RAWDEV_OK;
}

static rawdev_status compile_and_store(struct rd_device *device, const char *file, const char *source,
                                       const char *options, struct rd_hash key, cl_program *program,
                                       struct rd_error *error) {
    if (!device->cache.writable)
        return compile(device, file, source, options, program, error);
    rd_log(&device->logger, RAWDEV_LOG_INFO, "compiling the kernels in %s for %s; this happens once", file,
           device->facts.info.name);
    /* A new option makes PoCL start a new folder, so that it meets no damaged file and no other process there. */
    char unique[320];
    rd_format(unique, sizeof unique, "%s -DBUILD_%ld_%.0f", options, (long)getpid(), rd_now_ms() * 1e3);
    RD_TRY(compile(device, file, source, device->is_pocl ? unique : options, program, error));
    store_binary(device, *program, key);
    cl_program machine_code = NULL;
    if (has_only_machine_code(device))
        load_binary(device, options, key, &machine_code, &(struct rd_error){0});
    if (machine_code) {
        rd_cl.clReleaseProgram(*program);
        *program = machine_code;
    }
    return RAWDEV_OK;
}

static struct rd_hash program_key(const struct rd_device *device, const struct rd_text *source, const char *options) {
    const rawdev_device_info *info = &device->facts.info;
    char version[256] = "", identity[1024];
    rd_cl.clGetDeviceInfo(device->id, CL_DEVICE_VERSION, sizeof version, version, NULL);
    rd_format(identity, sizeof identity, "%s\n%s\n%s\n%s\n%s", info->platform, info->name, info->driver, version,
              options);
    return rd_hash_more(rd_hash_more((struct rd_hash){0}, identity, strlen(identity)), source->bytes, source->length);
}

bool rd_is_spread(const struct rd_device *device, const char *file) {
    return device->facts.style.spreads_core && !strcmp(file, "kernels/core.cl");
}

rawdev_status rd_program_load(struct rd_device *device, const char *file, const struct rd_text *source,
                              cl_program *program, struct rd_error *error) {
    const double start = rd_now_ms();
    /* PoCL 7's headers hide the image functions from OpenCL C 1.2 unless told of them. */
    const char *textures = device->is_pocl ? " -DTABLES_IN_TEXTURE -D__opencl_c_images=1" : " -DTABLES_IN_TEXTURE";
    /* Left to itself, NVIDIA's compiler takes so many registers that few work-items run at once. */
    const char *spread = device->facts.info.is_gpu ? " -DSPREAD_CORE -cl-nv-maxrregcount=80" : " -DSPREAD_CORE";
    char options[256];
    rd_format(options, sizeof options, "-cl-std=CL1.2 -w -cl-denorms-are-zero -DVECTOR_WIDTH=%d%s%s%s",
              device->facts.style.vector_width, device->facts.style.textures ? textures : "",
              device->facts.info.is_gpu ? " -DON_GPU" : "", rd_is_spread(device, file) ? spread : "");
    const struct rd_hash key = program_key(device, source, options);
    RD_TRY(load_binary(device, options, key, program, error));
    if (!*program)
        RD_TRY(compile_and_store(device, file, source->bytes, options, key, program, error));
    rd_log(&device->logger, RAWDEV_LOG_DEBUG, "%s was ready after %.1f ms", file, rd_now_ms() - start);
    return RAWDEV_OK;
}
