package tornadonative.guard;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;

/**
 * A named module with the names and shapes that the patches look for, and programs that use it. The tests start JVMs on
 * it with the jar that is shipped.
 */
public record MakeBelieveTornado(Path module) {
    public static final Path JAR = Path.of(System.getProperty("tests.root"), "dist/lib/tornado-native-guard.jar");
    public static final String GUARD = "-javaagent:" + JAR;
    /** The program that starts the backends. */
    public static final String BACKENDS = "runtime.TornadoCoreRuntime";
    /** The one that every patch fits. */
    public static final MakeBelieveTornado USUAL = with("", "");

    private static final String BASE = "uk.ac.manchester.tornado.";

    /** Compiles one in whose sources {@code known} is replaced. */
    public static MakeBelieveTornado with(String known, String replacement) {
        Map<String, String> classes = new HashMap<>(MakeBelieveBackends.CLASSES);
        classes.putAll(MakeBelieveCuda.CLASSES);
        classes.putAll(MakeBelieveInterpreter.CLASSES);
        classes.putAll(MakeBelieveWaste.CLASSES);
        classes.putAll(MakeBelievePlans.CLASSES);
        classes.putAll(MakeBelieveGraphs.CLASSES);
        classes.putAll(MakeBelieveDevices.CLASSES);
        classes.putAll(MakeBelieveReductions.CLASSES);
        classes.putAll(MakeBelieveAnalysis.CLASSES);
        for (var more : List.of(MakeBelieveLaunches.CLASSES, MakeBelieveGrids.CLASSES, MakeBelieveDevices.MEMBERS,
                MakeBelieveCaptures.CLASSES)) {
            more.forEach((name, source) -> classes.merge(name, source, MakeBelieveTornado::withMembersOf));
        }
        return of(classes, known, replacement);
    }

    /** Two parts may each have some members of one class, or both have all of it. */
    private static String withMembersOf(String source, String other) {
        return source.equals(other) ? source
                : source.substring(0, source.lastIndexOf('}')) + other.substring(other.indexOf('{') + 1);
    }

    static MakeBelieveTornado of(Map<String, String> classes, String known, String replacement) {
        assertTrue(classes.values().stream().anyMatch(source -> source.contains(known)), known);
        try {
            // Maven runs the tests in its build folder, and `mvn clean` removes this with it.
            Path folder = Files.createTempDirectory(Files.createDirectories(Path.of("make-believe")), "");
            List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", folder.resolve("classes").toString(),
                    write(folder, "module-info", "open module tornado.makebelieve { exports BASE.api; }")));
            for (Map.Entry<String, String> entry : classes.entrySet()) {
                int dot = entry.getKey().lastIndexOf('.');
                String header = "package BASE." + entry.getKey().substring(0, dot) + "; import BASE.api.*;\n";
                arguments.add(write(folder, entry.getKey().substring(dot + 1).replace(known, replacement),
                        header + entry.getValue().replace(known, replacement)));
            }
            assertEquals(0,
                    ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)));
            return new MakeBelieveTornado(folder.resolve("classes"));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static String write(Path folder, String name, String source) throws IOException {
        return Files.writeString(folder.resolve(name + ".java"), source.replace("BASE.", BASE)).toString();
    }

    /** Runs {@code program}: a class, named from TornadoVM's base package on, and its arguments. */
    public Run run(String program, String... flags) throws Exception {
        return run(Map.of(), program, flags);
    }

    public Run run(Map<String, String> variables, String program, String... flags) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(List.of(flags));
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-p", module.toString(), "-m"));
        command.addAll(List.of(("tornado.makebelieve/" + BASE + program).split(" ")));
        Path errors = module.resolveSibling("errors");
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
        builder.environment().keySet().removeIf(name -> name.matches("JAVA_TOOL_OPTIONS|TORNADO_NATIVE_.*"));
        builder.environment().putAll(variables);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Run(process.waitFor(), output, Files.readAllLines(errors));
    }
}
