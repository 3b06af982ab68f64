#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns 0 or an errno, EFBIG for the limit. Pipes have no size, so the limit is also checked while reading. */
static int read_all(int fd, size_t limit, struct rd_text *content) {
    struct stat facts;
    if (fstat(fd, &facts) == 0 && S_ISREG(facts.st_mode) && (size_t)facts.st_size > limit)
        return EFBIG;
    char block[16384];
    for (size_t total = 0; total <= limit;) {
        const ssize_t got = read(fd, block, sizeof block);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return errno;
        rd_text_append(content, block, (size_t)got);
        if (got == 0 || content->failed)
            return 0;
        total += (size_t)got;
    }
    return EFBIG;
}

rawdev_status rd_read_file(const char *path, const char *what, size_t limit_mib, struct rd_text *content,
                           struct rd_error *error) {
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    const int failure = fd < 0 ? errno : read_all(fd, limit_mib << 20, content);
    if (fd >= 0)
        close(fd);
    if (failure == EFBIG)
        return rd_fail(error, RAWDEV_ERROR_LIMIT, "the %s '%s' is over the limit of %zu MiB", what, path, limit_mib);
    if (failure)
        return rd_fail(error, RAWDEV_ERROR_IO, "cannot read the %s '%s': %s", what, path, rd_strerror(failure));
    return content->failed ? rd_fail_memory(error) : RAWDEV_OK;
}
