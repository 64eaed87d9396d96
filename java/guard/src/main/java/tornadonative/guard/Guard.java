package tornadonative.guard;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What the rewritten classes call. TornadoVM starts its backends one by one, in a static initialiser. */
public final class Guard {
    /** The SPIR-V runtimes that failed, to be told in the line on their backend. */
    private static final List<String> FAILED_RUNTIMES = new ArrayList<>();
    private static final List<String> SKIPPED = new ArrayList<>();
    /** OpenCL is both a backend and a runtime of SPIR-V, and only its first failure has the reason. */
    private static final Map<String, String> FIRST_REASONS = new HashMap<>();

    private Guard() {
    }

    public static synchronized void starting() {
        Reasons.listen();
    }

    /** Gives the backend, or null if it has no device: as the first, it would break every task graph. */
    public static synchronized Object created(Object backend, String name) {
        boolean empty = backend != null && isEmpty(backend);
        String reported = Reasons.takeReported();
        if (empty) {
            skip(name, reported.isEmpty() ? "it has no device" : reported);
            return null;
        }
        if (!reported.isEmpty()) {
            warn(reported);
        }
        if (!FAILED_RUNTIMES.isEmpty()) {
            warn("the " + name + " backend runs without " + takeFailedRuntimes());
        }
        return backend;
    }

    public static synchronized void failed(Throwable failure, String name) {
        skip(name, reason(failure, name));
    }

    /** With no backend at all, TornadoVM would go on to fail in ways that say nothing. */
    public static synchronized void loaded(Object[] backends) {
        if (!SKIPPED.isEmpty() && Arrays.stream(backends).allMatch(Objects::isNull)) {
            throw new IllegalStateException("no TornadoVM backend could start (" + String.join("; ", SKIPPED)
                    + "); `tornado-native doctor` says how to fix that");
        }
    }

    /** Gives what {@code constructor} makes, or else a {@code dispatcher} that has no platforms. */
    public static synchronized Object spirvRuntime(MethodHandle constructor, Class<?> dispatcher, String name) {
        try {
            return constructor.invoke();
        } catch (Throwable failure) {
            FAILED_RUNTIMES.add(name + " (" + reason(failure, name) + ")");
            Reasons.listen();
        }
        return Proxy.newProxyInstance(dispatcher.getClassLoader(), new Class<?>[] {dispatcher},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "getNumPlatforms" -> 0;
                    case "hashCode" -> System.identityHashCode(proxy);
                    case "equals" -> proxy == arguments[0];
                    case "toString" -> name + ", which did not start";
                    default -> throw new IllegalStateException(name + " did not start");
                });
    }

    static void warn(String message) {
        String level = System.getProperty("tornado.native.log", System.getenv("TORNADO_NATIVE_LOG"));
        if (level == null || !level.matches("(?i)\\s*(off|error)\\s*")) {
            System.err.println("[tornado-native] warn: " + message);
        }
    }

    private static String reason(Throwable failure, String name) {
        String reason = Reasons.of(failure);
        return FIRST_REASONS.computeIfAbsent(name, first -> reason);
    }

    private static void skip(String name, String reason) {
        String whole = FAILED_RUNTIMES.isEmpty() ? reason : reason + "; it is without " + takeFailedRuntimes();
        SKIPPED.add(name + ": " + whole);
        warn("skipping the " + name + " backend: " + whole);
    }

    private static String takeFailedRuntimes() {
        String runtimes = String.join(" and ", FAILED_RUNTIMES);
        FAILED_RUNTIMES.clear();
        return runtimes;
    }

    private static boolean isEmpty(Object backend) {
        for (Class<?> type : interfacesOf(backend.getClass())) {
            // The second is the older name. Only the API's interface is sure to be accessible.
            for (String counter : List.of("getNumDevices", "getDeviceCount")) {
                try {
                    return Integer.valueOf(0).equals(type.getDeclaredMethod(counter).invoke(backend));
                } catch (ReflectiveOperationException elsewhere) {
                    continue;
                }
            }
        }
        return false;
    }

    private static List<Class<?>> interfacesOf(Class<?> type) {
        List<Class<?>> all = new ArrayList<>();
        for (Class<?> direct : type.getInterfaces()) {
            all.add(direct);
            all.addAll(interfacesOf(direct));
        }
        return all;
    }
}
