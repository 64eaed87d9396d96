package tornadonative.guard;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.concurrent.atomic.AtomicBoolean;

/** Has TornadoVM's interpreter, and the few classes that start its backends, rewritten as they are loaded. */
public final class Agent implements ClassFileTransformer {
    private static final AtomicBoolean STARTED = new AtomicBoolean();

    private Agent() {
    }

    public static void premain(String options, Instrumentation instrumentation) {
        // The flag may come both from the SDK and from the user.
        if (!STARTED.getAndSet(true)) {
            // Loaded now, since a class that is first needed while it is being transformed cannot load.
            StartupRewriter.concerns("");
            instrumentation.addTransformer(new Agent());
        }
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] code) {
        boolean interpreter = InterpreterRewriter.INTERPRETER.equals(name);
        if (name == null || !(interpreter || StartupRewriter.concerns(name))) {
            return null;
        }
        try {
            // The rewritten class will call ours through its own loader.
            Class.forName(Guard.class.getName(), false, loader);
            return interpreter ? InterpreterRewriter.rewrite(code) : StartupRewriter.rewrite(name, code);
        } catch (ClassNotFoundException | RuntimeException failure) {
            Guard.warn("the backend guard leaves " + name + " as it is: " + failure);
            return null;
        }
    }
}
