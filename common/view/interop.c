/* CUDA's OpenGL interop. The buffer is OpenGL's, and is lent to CUDA between map and unmap. */
#include "interop.h"

#include <cuda_gl_interop.h>

static cudaGraphicsResource_t resource;

static const char *complaint(cudaError_t error) {
    cudaGetLastError(); /* Left there, it would be blamed on the student's next call. */
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
}

const char *view_share(unsigned buffer) {
    return complaint(
        cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsWriteDiscard));
}

const char *view_fill_shared(const void *source, size_t bytes) {
    cudaError_t error = cudaGraphicsMapResources(1, &resource, NULL);
    if (error != cudaSuccess)
        return complaint(error);
    void *target;
    size_t room;
    error = cudaGraphicsResourceGetMappedPointer(&target, &room, resource);
    if (error == cudaSuccess)
        error = cudaMemcpy(target, source, bytes, cudaMemcpyDefault);
    /* Unmapping orders the copy before whatever OpenGL draws next. */
    cudaError_t unmapped = cudaGraphicsUnmapResources(1, &resource, NULL);
    return complaint(error != cudaSuccess ? error : unmapped);
}

void view_unshare(void) {
    cudaGraphicsUnregisterResource(resource);
}
