package tornadonative.guard;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Starts JVMs with the jar that is shipped. */
class GuardTest {
    private static final Path JAR = Path.of(System.getProperty("tests.root"), "dist/lib/tornado-native-guard.jar");
    private static final String GUARD = "-javaagent:" + JAR;
    private static final String WHOLE_GRAPH = "upload launch download flush returned";
    private static final String REFUSAL = "this task graph stopped halfway in an earlier execution, and cannot run "
            + "again; close the plan and create one from a new snapshot(). It stopped with: ";

    @TempDir
    static Path folder;
    private static Path module;
    private static Path interpreter;

    private record Run(int status, String output, List<String> messages) {
    }

    @BeforeAll
    static void compile() throws IOException {
        module = MakeBelieveRuntime.compile(folder.resolve("new"), "getNumDevices");
        interpreter = MakeBelieveInterpreter.compile(folder.resolve("interpreter"), source -> source);
    }

    private static Run run(Path runtime, String... flags) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(List.of(flags));
        command.addAll(List.of("-p", runtime.toString(), "-m", MakeBelieveRuntime.MAIN));
        Path errors = folder.resolve("errors");
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "TORNADO_NATIVE_LOG"));
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Run(process.waitFor(), output, Files.readAllLines(errors));
    }

    private static Run started(String backends, String... warnings) {
        return new Run(0, backends, List.of(warnings).stream().map(it -> "[tornado-native] warn: " + it).toList());
    }

    /** What four executions did: the one that meets the fault, two retries, and one of a new snapshot. */
    private static List<String> executions(Path runtime, String... flags) throws Exception {
        Run run = run(runtime, flags);
        assertEquals(started(run.output()), run);
        return run.output().lines().toList();
    }

    @Test
    void withoutTheGuardOneMissingDriverStopsEveryBackend() throws Exception {
        Run run = run(module, "-Dcuda=unlinked");
        assertNotEquals(0, run.status());
        assertEquals("", run.output());
    }

    @Test
    void withEveryDriverNothingChanges() throws Exception {
        assertEquals(started("[SPIR-V=2, OpenCL=1, PTX=1]"), run(module, GUARD));
    }

    @Test
    void aBackendThatThrowsIsSkippedInOneLineEvenIfTheFlagIsGivenTwice() throws Exception {
        assertEquals(started("[SPIR-V=2, OpenCL=1, null]", "skipping the PTX backend: no cuda in the path"),
                run(module, GUARD, GUARD, "-Dcuda=unlinked"));
    }

    @Test
    void spirvRunsOnOpenClAlone() throws Exception {
        assertEquals(started("[SPIR-V=1, OpenCL=1, PTX=1]",
                        "the SPIR-V backend runs without Level Zero (no ze in the path)"),
                run(module, GUARD, "-Dze=unlinked"));
    }

    @Test
    void spirvRunsOnLevelZeroAloneAndBothLinesHaveTheLibrarysReason() throws Exception {
        assertEquals(started("[SPIR-V=3, null, PTX=1]", "the SPIR-V backend runs without OpenCL (the real reason)",
                        "skipping the OpenCL backend: the real reason"),
                run(module, GUARD, "-Dopencl=reported", "-Dze=3"));
    }

    @Test
    void aBackendWithoutDevicesIsSkippedInOldReleasesToo() throws Exception {
        for (Path runtime : List.of(module, MakeBelieveRuntime.compile(folder.resolve("old"), "getDeviceCount"))) {
            assertEquals(started("[null, null, PTX=1]",
                            "skipping the SPIR-V backend: it has no device; "
                                    + "it is without Level Zero (no ze in the path)",
                            "skipping the OpenCL backend: it has no device"),
                    run(runtime, GUARD, "-Dopencl=0", "-Dze=unlinked"));
        }
    }

    @Test
    void withNoBackendLeftTheErrorHasEveryReasonEvenIfTheLogIsOff() throws Exception {
        Run run = run(module, GUARD, "-Dopencl=0", "-Dze=0", "-Dcuda=unlinked", "-Dtornado.native.log=off");
        assertNotEquals(0, run.status());
        assertTrue(run.messages().get(0).contains("ExceptionInInitializerError"), run.toString());
        assertTrue(run.messages().get(1).contains("no TornadoVM backend could start (SPIR-V: it has no device; "
                + "OpenCL: it has no device; PTX: no cuda in the path)"), run.toString());
    }

    @Test
    void aFailureOfTheJvmIsNotSwallowed() throws Exception {
        Run run = run(module, GUARD, "-Dcuda=heap");
        assertNotEquals(0, run.status());
        assertTrue(run.messages().get(0).contains("OutOfMemoryError"), run.toString());
    }

    @Test
    void withoutTheGuardARetrySkipsTheFailedStep() throws Exception {
        assertEquals(List.of("upload Error: launch", "download flush returned", WHOLE_GRAPH, WHOLE_GRAPH),
                executions(interpreter, "-Dlaunch=error"));
    }

    @Test
    void goodExecutionsAreUntouched() throws Exception {
        assertEquals(Collections.nCopies(4, WHOLE_GRAPH), executions(interpreter, GUARD));
    }

    @Test
    void aGraphThatStoppedHalfwayRunsNoStepAgainButANewSnapshotDoes() throws Exception {
        String refused = "Error: " + REFUSAL + "java.lang.Error: launch, caused by launch";
        assertEquals(List.of("upload Error: launch", refused, refused, WHOLE_GRAPH),
                executions(interpreter, GUARD, GUARD, "-Dlaunch=error"));
    }

    @Test
    void aFailureBehindTheLastStepCountsToo() throws Exception {
        String refused = "Error: " + REFUSAL + "java.lang.Error: flush, caused by flush";
        assertEquals(List.of("upload launch download Error: flush", refused, refused, WHOLE_GRAPH),
                executions(interpreter, GUARD, "-Dflush=error"));
    }

    @Test
    void aFailureWithTheGraphAtItsStartCanBeRetried() throws Exception {
        assertEquals(List.of("Error: limit", WHOLE_GRAPH, WHOLE_GRAPH, WHOLE_GRAPH),
                executions(interpreter, GUARD, "-Dlimit=error"));
        assertEquals(List.of("upload launch download flush Error: report", WHOLE_GRAPH, WHOLE_GRAPH, WHOLE_GRAPH),
                executions(interpreter, GUARD, "-Dreport=error"));
    }

    @Test
    void aGraphThatFellBackToJavaKeepsFallingBack() throws Exception {
        assertEquals(List.of("upload ran as Java", "ran as Java", "ran as Java", WHOLE_GRAPH),
                executions(interpreter, GUARD, "-Dlaunch=bailout"));
    }

    @Test
    void aFailureThatTakesNoMessageIsThrownAgainAsItIs() throws Exception {
        String failure = "AssertionError: launch";
        assertEquals(List.of("upload " + failure, failure, failure, WHOLE_GRAPH),
                executions(interpreter, GUARD, "-Dlaunch=assertion"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {"execute|interpret", "hasRemaining|hasMore", "reset|rewind",
        "step(\"report\");|if (warmUp) { bytecodes.reset(); }"})
    void anUnknownInterpreterIsLeftAlone(String known, String unknown, @TempDir Path other) throws Exception {
        Path changed = MakeBelieveInterpreter.compile(other, source -> source.replace(known, unknown));
        Run run = run(changed, GUARD, "-Dlaunch=error");
        assertEquals("download flush returned", run.output().lines().toList().get(1));
        assertEquals(1, run.messages().size(), run.toString());
        assertTrue(run.messages().get(0).contains("TornadoVMInterpreter as it is"), run.toString());
    }

    @Test
    void theJarHasNoClassThatCouldShadowAnother() throws IOException {
        try (JarFile jar = new JarFile(JAR.toFile())) {
            List<String> classes = jar.stream().map(JarEntry::getName).filter(it -> it.endsWith(".class")).toList();
            assertTrue(classes.contains("tornadonative/guard/asm/ClassReader.class"));
            assertEquals(List.of(), classes.stream().filter(it -> !it.startsWith("tornadonative/guard/")).toList());
        }
    }
}
