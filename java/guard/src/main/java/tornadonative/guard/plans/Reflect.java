package tornadonative.guard.plans;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reaches into TornadoVM's objects by name, since the guard is compiled without them. Its runtime's modules are open.
 * Those of its drivers are not, and give only their public methods.
 */
public final class Reflect extends ClassValue<Map<String, Object>> {
    private static final String OPTIONS = "uk.ac.manchester.tornado.runtime.common.TornadoOptions";
    private static final Reflect FIELDS = new Reflect();
    private static final Reflect METHODS = new Reflect();

    private Reflect() {
    }

    @Override
    protected Map<String, Object> computeValue(Class<?> type) {
        return new ConcurrentHashMap<>();
    }

    @SuppressWarnings("unchecked")
    public static <T> T get(Object owner, String name) {
        try {
            return (T) field(owner.getClass(), name).get(owner);
        } catch (IllegalAccessException refused) {
            throw unknown(owner.getClass(), name);
        }
    }

    public static void set(Object owner, String name, Object value) {
        try {
            field(owner.getClass(), name).set(owner, value);
        } catch (IllegalAccessException refused) {
            throw unknown(owner.getClass(), name);
        }
    }

    /** Whether the owner has a method of that name with that many parameters. */
    public static boolean has(Object owner, String name, int parameters) {
        return method(owner.getClass(), name, parameters) != null;
    }

    /** Calls the method that has this name and as many parameters. What it throws comes out unwrapped. */
    @SuppressWarnings("unchecked")
    public static <T> T call(Object owner, String name, Object... arguments) {
        Method method = method(owner.getClass(), name, arguments.length);
        if (method == null) {
            throw unknown(owner.getClass(), name);
        }
        try {
            return (T) method.invoke(owner, arguments);
        } catch (IllegalAccessException refused) {
            throw unknown(owner.getClass(), name);
        } catch (InvocationTargetException thrown) {
            throw unchecked(thrown.getCause());
        }
    }

    /** A field of {@code TornadoOptions}, from the loader of {@code neighbour}. */
    @SuppressWarnings("unchecked")
    public static <T> T option(Object neighbour, String name) {
        try {
            return (T) field(Class.forName(OPTIONS, true, neighbour.getClass().getClassLoader()), name).get(null);
        } catch (ReflectiveOperationException absent) {
            throw unknown(neighbour.getClass(), OPTIONS);
        }
    }

    /** One of the exceptions of TornadoVM's API, from the loader of {@code neighbour}. */
    public static RuntimeException exception(Object neighbour, String name, String message) {
        try {
            return (RuntimeException) Class.forName("uk.ac.manchester.tornado.api.exceptions." + name, true,
                    neighbour.getClass().getClassLoader()).getConstructor(String.class).newInstance(message);
        } catch (ReflectiveOperationException absent) {
            return new IllegalStateException(message, absent);
        }
    }

    /** Throws an {@code Error} at once, and gives anything else in a form that can be thrown. */
    public static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException exception ? exception : new IllegalStateException(thrown);
    }

    private static Field field(Class<?> type, String name) {
        Map<String, Object> known = FIELDS.get(type);
        Field field = (Field) known.get(name);
        if (field == null) {
            field = findField(type, name);
            if (field == null || !field.trySetAccessible()) {
                throw unknown(type, name);
            }
            known.put(name, field);
        }
        return field;
    }

    private static Field findField(Class<?> type, String name) {
        try {
            return type == null ? null : type.getDeclaredField(name);
        } catch (NoSuchFieldException inherited) {
            return findField(type.getSuperclass(), name);
        }
    }

    private static Method method(Class<?> type, String name, int parameters) {
        Map<String, Object> known = METHODS.get(type);
        Method method = (Method) known.get(name);
        if (method == null || method.getParameterCount() != parameters) {
            method = findMethod(type, name, parameters);
            if (method != null) {
                known.put(name, method);
            }
        }
        return method;
    }

    private static Method findMethod(Class<?> type, String name, int parameters) {
        if (type == null) {
            return null;
        }
        for (Method method : type.getDeclaredMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == parameters
                    && method.trySetAccessible()) {
                return method;
            }
        }
        Method inherited = findMethod(type.getSuperclass(), name, parameters);
        for (Class<?> implemented : type.getInterfaces()) {
            inherited = inherited == null ? findMethod(implemented, name, parameters) : inherited;
        }
        return inherited;
    }

    private static IllegalStateException unknown(Class<?> type, String member) {
        return new IllegalStateException("the guard of tornado-native does not know this TornadoVM: it cannot reach "
                + member + " in " + type.getName() + ". TORNADO_NATIVE_GUARD_OFF=all switches it off");
    }
}
