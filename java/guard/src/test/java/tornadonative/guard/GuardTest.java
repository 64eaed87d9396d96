package tornadonative.guard;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starts JVMs with the jar that is shipped. */
class GuardTest {
    private static final Path JAR = Path.of(System.getProperty("tests.root"), "dist/lib/tornado-native-guard.jar");
    private static final String GUARD = "-javaagent:" + JAR;

    @TempDir
    static Path folder;
    private static Path module;

    private record Run(int status, String backends, List<String> messages) {
    }

    @BeforeAll
    static void compile() throws IOException {
        module = MakeBelieveRuntime.compile(folder.resolve("new"), "getNumDevices");
    }

    private static Run run(Path runtime, String... flags) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(List.of(flags));
        command.addAll(List.of("-p", runtime.toString(), "-m", MakeBelieveRuntime.MAIN));
        Path errors = folder.resolve("errors");
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "TORNADO_NATIVE_LOG"));
        Process process = builder.start();
        String backends = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Run(process.waitFor(), backends, Files.readAllLines(errors));
    }

    private static Run started(String backends, String... warnings) {
        return new Run(0, backends, List.of(warnings).stream().map(it -> "[tornado-native] warn: " + it).toList());
    }

    @Test
    void withoutTheGuardOneMissingDriverStopsEveryBackend() throws Exception {
        Run run = run(module, "-Dcuda=unlinked");
        assertNotEquals(0, run.status());
        assertEquals("", run.backends());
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
    void theJarHasNoClassThatCouldShadowAnother() throws IOException {
        try (JarFile jar = new JarFile(JAR.toFile())) {
            List<String> classes = jar.stream().map(JarEntry::getName).filter(it -> it.endsWith(".class")).toList();
            assertTrue(classes.contains("tornadonative/guard/asm/ClassReader.class"));
            assertEquals(List.of(), classes.stream().filter(it -> !it.startsWith("tornadonative/guard/")).toList());
        }
    }
}
