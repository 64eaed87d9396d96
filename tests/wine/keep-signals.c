/* Preloaded into Wine. Windows exceptions and the ends of threads are Unix signals there, and PoCL and its LLVM would
 * take over their handlers. A Windows library cannot see that happen, let alone undo it. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <string.h>

int __sigaction(int signal, const struct sigaction *action, struct sigaction *before);

int sigaction(int signal, const struct sigaction *action, struct sigaction *before) {
    Dl_info caller;
    int from_driver = dladdr(__builtin_return_address(0), &caller)
        && (strstr(caller.dli_fname, "libpocl") || strstr(caller.dli_fname, "libLLVM"));
    return __sigaction(signal, from_driver ? NULL : action, before);
}
