package tornadonative.testkit;

import java.io.File;
import java.io.ObjectInputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The main class of a child JVM. Its arguments name the classes that the scenario must not find. */
public final class ScenarioRunner {
    static final String SCENARIO_FILE = "scenario.ser";

    private static volatile boolean isChildJvm;

    private ScenarioRunner() {
    }

    public static void main(String[] hiddenClasses) {
        try {
            if (hiddenClasses.length == 0) {
                runScenario();
            } else {
                ClassLoader loader = loaderHiding(Set.of(hiddenClasses));
                loader.loadClass(ScenarioRunner.class.getName()).getMethod("runScenario").invoke(null);
            }
        } catch (Throwable failure) {
            failure.printStackTrace();
            // Threads that the failed scenario left waiting must not keep the JVM alive.
            Runtime.getRuntime().halt(1);
        }
    }

    /** False in the JVM that JUnit runs in. */
    public static boolean isChildJvm() {
        return isChildJvm;
    }

    public static void runScenario() throws Throwable {
        isChildJvm = true;
        try (var input = new ObjectInputStream(Files.newInputStream(Path.of(SCENARIO_FILE)))) {
            ((Scenario) input.readObject()).run();
        }
    }

    private static ClassLoader loaderHiding(Set<String> hidden) throws MalformedURLException {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            classPath.add(Path.of(entry).toUri().toURL());
        }
        return new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                if (hidden.contains(name)) {
                    throw new ClassNotFoundException(name);
                }
                return super.findClass(name);
            }
        };
    }
}
