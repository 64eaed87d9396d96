package tornadonative.opencl;

/** The library's settings that tests choose or depend on. */
final class Settings {
    static final String FAST_PATH = "TORNADO_NATIVE_FAST_PATH";
    static final String STAGING = "TORNADO_NATIVE_STAGING";
    static final String PINNED_LIMIT = "TORNADO_NATIVE_PINNED_LIMIT";
    static final String COPY_THREADS = "TORNADO_NATIVE_COPY_THREADS";
    static final String SUBMIT_THREAD = "TORNADO_NATIVE_SUBMIT_THREAD";
    static final String OPENCL_LIBRARY = "TORNADO_NATIVE_OPENCL_LIBRARY";
    static final String NVML_LIBRARY = "TORNADO_NATIVE_NVML_LIBRARY";

    private Settings() {
    }

    static boolean fastPath() {
        return !"off".equals(System.getenv(FAST_PATH));
    }
}
