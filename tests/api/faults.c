/* link.cmake wraps the function that each line starting with WRAP names. OpenCL's are replaced in the library's
 * table. */
#include "faults.h"

#include <string.h>

#include "cl/opencl.h"

struct faults faults;
struct usage usage;

#define MORE_FUNCTIONS(X) X(clGetCommandQueueInfo) X(clGetMemObjectInfo)
RD_SHARED_LIBRARY(more, "libOpenCL.so.1", MORE_FUNCTIONS);
static struct rd_opencl real;
static _Atomic(cl_context) gpu;

#define WRAP(type, name, ...)                                                                                          \
    type __real_##name(__VA_ARGS__);                                                                                   \
    type __wrap_##name(__VA_ARGS__);                                                                                   \
    type __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size) {
    return --faults.host_countdown == 0 ? NULL : __real_malloc(size);
}

WRAP(void *, calloc, size_t count, size_t size) {
    return --faults.host_countdown == 0 ? NULL : __real_calloc(count, size);
}

WRAP(void *, realloc, void *old, size_t size) {
    return --faults.host_countdown == 0 ? NULL : __real_realloc(old, size);
}

WRAP(char *, strdup, const char *text) {
    return --faults.host_countdown == 0 ? NULL : __real_strdup(text);
}

static cl_int fault_on(cl_context context) {
    if (context == gpu && faults.gpu_is_dead)
        return CL_OUT_OF_RESOURCES;
    return --faults.device_countdown == 0 ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_SUCCESS;
}

static cl_context context_of(cl_command_queue queue) {
    cl_context context = NULL;
    more.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    return context;
}

static void *counted(void *object) {
    usage.objects += object != NULL;
    return object;
}

/* On the device: pinned memory is the host's. */
static size_t bytes_of(cl_mem memory) {
    size_t bytes = 0;
    cl_mem_flags flags = 0;
    more.clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    more.clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    return flags & CL_MEM_ALLOC_HOST_PTR ? 0 : bytes;
}

static cl_mem weighed(cl_mem memory) {
    usage.bytes += memory ? bytes_of(memory) : 0;
    const size_t bytes = usage.bytes;
    size_t peak = usage.peak_bytes;
    while (bytes > peak && !atomic_compare_exchange_weak(&usage.peak_bytes, &peak, bytes)) {
    }
    return counted(memory);
}

static cl_int watched_clGetDeviceInfo(cl_device_id id, cl_device_info name, size_t size, void *value, size_t *used) {
    const cl_int code = real.clGetDeviceInfo(id, name, size, value, used);
    cl_device_type type = 0;
    real.clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (faults.hide_real_gpus && !(type & CL_DEVICE_TYPE_CPU) && name == CL_DEVICE_AVAILABLE)
        *(cl_bool *)value = CL_FALSE;
    if (faults.offer_gpu && name == CL_DEVICE_TYPE)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    return code;
}

static cl_int watched_clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id id, cl_kernel_work_group_info name,
                                               size_t size, void *value, size_t *used) {
    const cl_int code = real.clGetKernelWorkGroupInfo(kernel, id, name, size, value, used);
    if (faults.group_limit && name == CL_KERNEL_WORK_GROUP_SIZE)
        *(size_t *)value = faults.group_limit;
    return code;
}

typedef void(CL_CALLBACK *on_error)(const char *, const void *, size_t, void *);

static cl_context watched_clCreateContext(const cl_context_properties *properties, cl_uint count,
                                          const cl_device_id *ids, on_error notify, void *user, cl_int *code) {
    cl_context context = real.clCreateContext(properties, count, ids, notify, user, code);
    if (atomic_exchange(&faults.offer_gpu, false))
        gpu = context;
    return counted(context);
}

static cl_program watched_clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                                    const size_t *lengths, cl_int *code) {
    return counted(real.clCreateProgramWithSource(context, count, texts, lengths, code));
}

static cl_program watched_clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *ids,
                                                    const size_t *lengths, const unsigned char **binaries,
                                                    cl_int *codes, cl_int *code) {
    return counted(real.clCreateProgramWithBinary(context, count, ids, lengths, binaries, codes, code));
}

static cl_command_queue watched_clCreateCommandQueue(cl_context context, cl_device_id id,
                                                     cl_command_queue_properties flags, cl_int *code) {
    usage.queues_made++;
    return (*code = fault_on(context)) ? NULL : counted(real.clCreateCommandQueue(context, id, flags, code));
}

static cl_kernel watched_clCreateKernel(cl_program program, const char *name, cl_int *code) {
    cl_context context = NULL;
    real.clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof(cl_context), &context, NULL);
    const bool is_refused = faults.refuses_shortcut && !strcmp(name, "bayer_grouped");
    *code = is_refused ? CL_INVALID_PROGRAM_EXECUTABLE : fault_on(context);
    return *code ? NULL : counted(real.clCreateKernel(program, name, code));
}

static cl_mem watched_clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code) {
    return (*code = fault_on(context)) ? NULL : weighed(real.clCreateBuffer(context, flags, size, host, code));
}

static cl_mem watched_clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                                    const cl_image_desc *shape, void *host, cl_int *code) {
    return (*code = fault_on(context)) ? NULL : weighed(real.clCreateImage(context, flags, format, shape, host, code));
}

static cl_int watched_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                             const size_t *offset, const size_t *grid, const size_t *group,
                                             cl_uint waits, const cl_event *events, cl_event *event) {
    if (faults.group_limit && group[0] * group[1] > faults.group_limit)
        return CL_INVALID_WORK_GROUP_SIZE;
    usage.grid_rows = grid[1];
    if (grid[1] > usage.most_grid_rows)
        usage.most_grid_rows = grid[1];
    if (context_of(queue) == gpu && faults.gpu_capacity && usage.bytes > faults.gpu_capacity)
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    const cl_int code = fault_on(context_of(queue));
    return code ? code
                : real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, grid, group, waits, events, event);
}

static cl_int watched_clFinish(cl_command_queue queue) {
    const cl_int code = real.clFinish(queue);
    return context_of(queue) == gpu && faults.gpu_is_dead ? CL_INVALID_COMMAND_QUEUE : code;
}

static cl_int watched_clReleaseContext(cl_context context) {
    atomic_compare_exchange_strong(&gpu, &(cl_context){context}, NULL);
    usage.objects--;
    return real.clReleaseContext(context);
}

static cl_int watched_clReleaseProgram(cl_program program) {
    usage.objects--;
    return real.clReleaseProgram(program);
}

static cl_int watched_clReleaseCommandQueue(cl_command_queue queue) {
    usage.objects--;
    return real.clReleaseCommandQueue(queue);
}

static cl_int watched_clReleaseKernel(cl_kernel kernel) {
    usage.objects--;
    return real.clReleaseKernel(kernel);
}

static cl_int watched_clReleaseMemObject(cl_mem memory) {
    usage.objects--;
    usage.bytes -= bytes_of(memory);
    return real.clReleaseMemObject(memory);
}

static bool has_cpu(const struct rd_device_list *list) {
    cl_device_type type = 0;
    for (int i = 0; i < list->count && !(type & CL_DEVICE_TYPE_CPU); i++)
        rd_cl.clGetDeviceInfo(list->ids[i], CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return type & CL_DEVICE_TYPE_CPU;
}

bool watch_opencl(void) {
    struct rd_device_list list;
    struct rd_error error;
    if (rd_opencl_devices(NULL, &list, &error) != RAWDEV_OK || !has_cpu(&list) ||
        rd_shared_library_load(&more_library, "", &error) != RAWDEV_OK)
        return false;
    real = rd_cl;
    rd_cl.clGetDeviceInfo = watched_clGetDeviceInfo;
    rd_cl.clGetKernelWorkGroupInfo = watched_clGetKernelWorkGroupInfo;
    rd_cl.clCreateContext = watched_clCreateContext;
    rd_cl.clCreateProgramWithSource = watched_clCreateProgramWithSource;
    rd_cl.clCreateProgramWithBinary = watched_clCreateProgramWithBinary;
    rd_cl.clCreateCommandQueue = watched_clCreateCommandQueue;
    rd_cl.clCreateKernel = watched_clCreateKernel;
    rd_cl.clCreateBuffer = watched_clCreateBuffer;
    rd_cl.clCreateImage = watched_clCreateImage;
    rd_cl.clEnqueueNDRangeKernel = watched_clEnqueueNDRangeKernel;
    rd_cl.clFinish = watched_clFinish;
    rd_cl.clReleaseContext = watched_clReleaseContext;
    rd_cl.clReleaseProgram = watched_clReleaseProgram;
    rd_cl.clReleaseCommandQueue = watched_clReleaseCommandQueue;
    rd_cl.clReleaseKernel = watched_clReleaseKernel;
    rd_cl.clReleaseMemObject = watched_clReleaseMemObject;
    return true;
}
