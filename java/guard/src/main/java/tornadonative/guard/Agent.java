package tornadonative.guard;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.concurrent.atomic.AtomicBoolean;

/** Hands the few classes that start TornadoVM's backends to {@link Rewriter} as they are loaded. */
public final class Agent implements ClassFileTransformer {
    private static final AtomicBoolean STARTED = new AtomicBoolean();

    private Agent() {
    }

    public static void premain(String options, Instrumentation instrumentation) {
        // The flag may come both from the SDK and from the user.
        if (!STARTED.getAndSet(true)) {
            // Loaded now, since a class that is first needed while it is being transformed cannot load.
            Rewriter.concerns("");
            instrumentation.addTransformer(new Agent());
        }
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] code) {
        if (name == null || !Rewriter.concerns(name)) {
            return null;
        }
        try {
            // The rewritten class will call Guard through its own loader.
            Class.forName(Guard.class.getName(), false, loader);
            return Rewriter.rewrite(name, code);
        } catch (ClassNotFoundException | RuntimeException failure) {
            Guard.warn("the backend guard leaves " + name + " as it is: " + failure);
            return null;
        }
    }
}
