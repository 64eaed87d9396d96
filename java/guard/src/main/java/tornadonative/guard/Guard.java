package tornadonative.guard;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** What the rewritten classes call. TornadoVM starts its backends one by one, in a static initialiser. */
public final class Guard {
    /** The SPIR-V runtimes that failed, to be told in the line on their backend. */
    private static final List<String> FAILED_RUNTIMES = new ArrayList<>();
    private static final List<String> SKIPPED = new ArrayList<>();

    private Guard() {
    }

    /** Gives the backend, or null if it has no device: as the first, it would break every task graph. */
    public static synchronized Object created(Object backend, String name) {
        if (backend != null && isEmpty(backend)) {
            skip(name, "it has no device");
            return null;
        }
        if (!FAILED_RUNTIMES.isEmpty()) {
            warn("the " + name + " backend runs without " + takeFailedRuntimes());
        }
        return backend;
    }

    public static synchronized void failed(Throwable failure, String name) {
        skip(name, reason(failure));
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
            FAILED_RUNTIMES.add(name + " (" + reason(failure) + ")");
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
        System.err.println("[tornado-native] warn: " + message);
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

    /** The innermost message, on one line. A failure of the JVM itself is no backend's fault, and is thrown. */
    private static String reason(Throwable failure) {
        String reason = failure.toString();
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable cause = failure; cause != null && seen.add(cause); cause = cause.getCause()) {
            if (cause instanceof VirtualMachineError fatal) {
                throw fatal;
            }
            reason = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
        }
        // TornadoVM's colours and labels, its promise of a fallback, and the wrapping of a repeated failure.
        String noise = "\u001b\\[[0-9;]*m|\\[(ERROR|WARNING)] |\\. Deoptimizing to sequential execution\\.?"
                + "|^Exception [\\w.]+: | \\[in thread \".*\"]$";
        return reason.replaceAll(noise, "").replaceAll("\\s+", " ").strip();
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
