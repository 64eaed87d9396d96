package tornadonative.guard;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tornadonative.guard.MakeBelieveTornado.BACKENDS;
import static tornadonative.guard.MakeBelieveTornado.GUARD;
import static tornadonative.guard.MakeBelieveTornado.USUAL;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What holds for every patch. Each has its own test in the package {@code patches}. */
class GuardTest {
    private static final List<String> NAMES = List.of("skip-backends", "spirv-runtimes", "no-resume", "start-over",
            "no-fallback", "access-modes", "large-graphs", "whole-grids", "in-order", "recapture", "heap-graphs",
            "named-producers", "on-demand", "range-offset", "batch-buffers", "batch-indexes", "last-batch",
            "reductions", "cpu-reductions", "uneven-reductions", "full-close", "memory-limits", "download-times",
            "wait-lists", "task-names", "grid-text", "log-text", "event-names", "batch-lookup", "consumed-lookup",
            "reduction-search", "run-ahead", "plain-exceptions");
    private static final String EXCEPTIONS = "-Dtornado.native.throw=exception";
    private static final String INFO = "-Dtornado.native.log=info";
    private static final String OFF = "-Dtornado.native.guard.off=";
    private static final Map<String, String> NO_RESUME_OFF = Map.of("TORNADO_NATIVE_GUARD_OFF", "no-resume");
    private static final String RETRIES = "programs.Retries";
    private static final String FAULT = "-Dlaunch=error";
    private static final String RESUMED = "download flush returned";

    @Test
    void theLogListsEveryPatchOnceAndSoDoesTheManual() throws Exception {
        assertEquals(linesOn(NAMES, "applied"), USUAL.run(BACKENDS, GUARD, GUARD, INFO, EXCEPTIONS).messages());
        String manual = Files.readString(Path.of(System.getProperty("tests.root"), "docs/guard.md"));
        NAMES.forEach(name -> assertTrue(manual.contains("\n| `" + name + "` |"), name));
    }

    @Test
    void aTornadoOnTheClassPathIsPatchedToo() throws Exception {
        // The JVM takes the rest of the command, with the module path, for the program's arguments.
        assertEquals(linesOn(NAMES, "applied"), USUAL.run("", GUARD, INFO, EXCEPTIONS, "-cp",
                USUAL.module().toString(), "uk.ac.manchester.tornado." + BACKENDS).messages());
    }

    @Test
    void theVariableSwitchesAPatchOffAndThePropertyWinsOverIt() throws Exception {
        assertEquals(RESUMED, USUAL.run(NO_RESUME_OFF, RETRIES, GUARD, FAULT).quietLines().get(1));
        assertTrue(USUAL.run(NO_RESUME_OFF, RETRIES, GUARD, FAULT, OFF + "log-text").quietLines().get(1)
                .contains("stopped halfway"));
    }

    @Test
    void severalOrAllCanBeSwitchedOff() throws Exception {
        List<String> messages = USUAL.run(BACKENDS, GUARD, INFO, OFF + " Wait-Lists, task-names,").messages();
        assertEquals(linesOn(List.of("wait-lists", "task-names"), "switched off"), messages.subList(0, 2));
        assertEquals(NAMES.size(), messages.size());
        assertEquals(linesOn(NAMES, "switched off"), USUAL.run(BACKENDS, GUARD, INFO, OFF + "all").messages());
    }

    @Test
    void anUnknownNameGetsAWarningAndTheOthersCount() throws Exception {
        Run run = USUAL.run(RETRIES, GUARD, FAULT, OFF + "waitlists,no-resume");
        assertEquals(Run.of(run.output(), "ignoring \"waitlists\" in TORNADO_NATIVE_GUARD_OFF: expected all, "
                + "or some of " + String.join(", ", NAMES)), run);
        assertEquals(RESUMED, run.output().lines().toList().get(1));
    }

    @Test
    void aPatchThatDoesNotFitLeavesTheOthersInItsClass() throws Exception {
        Run run = MakeBelieveTornado.with("initWaitEventList", "prepare").run(RETRIES, GUARD, FAULT);
        run.assertLeftOut("wait-lists", "TornadoVMInterpreter");
        assertTrue(run.output().contains("stopped halfway"), run::toString);
    }

    @Test
    void aClassThatHasGoneIsToldOfThoughNothingLoadsIt() throws Exception {
        MakeBelieveTornado.with("TornadoLogger", "Diary").run(BACKENDS, GUARD)
                .assertLeftOut("log-text", "TornadoLogger");
    }

    @Test
    void theChangesOfAnEarlierAgentStay(@TempDir Path folder) throws Exception {
        Path jar = folder.resolve("other.jar");
        String manifest = "Manifest-Version: 1.0\nPremain-Class: " + OtherAgent.class.getName() + "\nClass-Path: "
                + OtherAgent.class.getProtectionDomain().getCodeSource().getLocation() + "\n";
        new JarOutputStream(Files.newOutputStream(jar),
                new Manifest(new ByteArrayInputStream(manifest.getBytes(StandardCharsets.UTF_8)))).close();

        List<String> lines = USUAL.run(RETRIES, "-javaagent:" + jar + "=returned/RETURNED", GUARD, FAULT).quietLines();
        assertTrue(lines.get(1).contains("stopped halfway"), lines::toString);
        assertEquals("upload launch download flush RETURNED", lines.get(3));
        USUAL.run(RETRIES, "-javaagent:" + jar + "=reset/again", GUARD)
                .assertLeftOut("no-resume", "TornadoVMInterpreter");
    }

    @Test
    void theJarHasNoClassThatCouldShadowAnother() throws IOException {
        try (JarFile jar = new JarFile(MakeBelieveTornado.JAR.toFile())) {
            List<String> classes = jar.stream().map(JarEntry::getName).filter(it -> it.endsWith(".class")).toList();
            assertTrue(classes.contains("tornadonative/guard/asm/ClassReader.class"));
            assertEquals(List.of(), classes.stream().filter(it -> !it.startsWith("tornadonative/guard/")).toList());
        }
    }

    private static List<String> linesOn(List<String> patches, String state) {
        return patches.stream().map(name -> "[tornado-native] info: guard patch " + name + ": " + state).toList();
    }
}
