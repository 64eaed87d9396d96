package tornadonative.sdk.benchmark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tornadonative.sdk.Launcher.Target;
import tornadonative.sdk.Progress;
import tornadonative.sdk.Side;

/** The order of the JVMs, their caches and their results, with a stand-in for the JVMs themselves. */
class RoundsTest {
    private static final String TUNED = "original+64";

    @TempDir
    Path scratch;

    /** Each JVM's side, its first workload, and how many JVMs had used its caches before it. */
    private final List<String> jvms = new ArrayList<>();
    private final StringWriter sampleFile = new StringWriter();
    /** What a JVM prints, given its side and its first workload. */
    private BiFunction<String, Workload, List<String>> output = (side, workload) -> List.of();
    private final StringWriter printed = new StringWriter();
    private List<String> sides = List.of(Side.ORIGINAL, Side.OURS);
    private boolean onTerminal;
    private Rounds rounds;

    @Test
    void terminalSeesEveryTurnCountedAndIsLeftWithTheRounds() throws Exception {
        onTerminal = true;
        measure(2, "chain", "cold-start");
        assertTrue(printed.toString().contains("\r  7 of 8 turns done; timing original\r"), printed::toString);
        assertEquals("  round 1 of 2\n  round 2 of 2\n", printed.toString().replaceAll("[^\r\n]*\r +\r", ""));
    }

    @Test
    void pipeGetsOnlyTheRounds() throws Exception {
        measure(2, "chain");
        assertEquals("  round 1 of 2\n  round 2 of 2\n", printed.toString());
    }

    @Test
    void coldStartFindsEmptyCachesAndWarmStartOnlyWhatThatLeft() throws Exception {
        measure(2, "cold-start", "warm-start");
        assertEquals(List.of("original cold-start 0", "original warm-start 1", "ours cold-start 0", "ours warm-start 1",
                "ours cold-start 0", "ours warm-start 1", "original cold-start 0", "original warm-start 1"), jvms);
    }

    @Test
    void warmStartAloneStillFollowsAColdOne() throws Exception {
        measure(1, "warm-start");
        assertEquals(List.of("workload\tlibrary\tnanoseconds\tcpu-nanoseconds", "warm-start\toriginal\t2\t20",
                "warm-start\tours\t4\t40"), sampleFile.toString().lines().toList());
    }

    @Test
    void startIsTimedOnCachesThatItsOwnSideFilled() throws Exception {
        measure(1, "start");
        assertEquals(List.of("original start 0", "ours start 0", "original start 1", "ours start 1"), jvms);
    }

    @Test
    void skippedWorkloadIsNamedAndHasNoRow() throws Exception {
        output = (side, workload) -> List.of("@@figure chain 5000 7000", "@@skipped decode too old");
        List<String> summary = measure(1, "chain", "decode");
        assertEquals(List.of("decode is skipped: too old"),
                summary.stream().filter(line -> line.contains("decode")).toList());
        assertTrue(summary.get(1).matches("chain +original +5.0 us +7.0 us"), summary::toString);
    }

    @Test
    void jvmThatLeftAWorkloadOutDoesNotCoverIt() {
        Report report = new Report(new Figure(1, 1), List.of("@@figure chain 5 7", "@@skipped decode too old"));
        assertTrue(report.covers(List.of(Workload.CHAIN, Workload.DECODE, Workload.START)));
        assertFalse(report.covers(List.of(Workload.CHAIN, Workload.PACED)));
    }

    @Test
    void tokensAreComparedBetweenRunsOfOneLength() throws Exception {
        output = (side, workload) -> List.of("@@result llama text of " + workload);
        assertVerdict(true, "results of llama: the same as on the original", "llama");
    }

    @Test
    void originalWithTheFlagOnlyDecodes() throws Exception {
        sides = List.of(Side.ORIGINAL, TUNED, Side.OURS);
        output = (side, workload) -> List.of("@@figure llama-decode 5000 7000");
        List<String> summary = measure(1, "llama");
        assertEquals(List.of(TUNED + " llama-decode 0"), jvms.stream().filter(jvm -> jvm.startsWith(TUNED)).toList());
        assertLinesMatch(List.of("workload .*", "llama-decode +original .*", " +original\\+64 .*", " +ours .*",
                "llama-cold-start +original .*", " +ours .*", "llama-warm-start +original .*", " +ours .*"), summary);
    }

    @Test
    void otherTokensInAColdStartFailTheRun() throws Exception {
        output = (side, workload) -> List.of("@@result llama "
                + (side.equals(Side.OURS) && workload == Workload.LLAMA_COLD_START ? "b" : "a"));
        assertVerdict(false, "results of llama: DIFFERENT on ours (b, against the original's a)", "llama-decode");
    }

    @Test
    void tokensThatVaryOnTheOriginalProveNothing() throws Exception {
        output = (side, workload) -> List.of("@@result llama text " + jvms.size());
        assertVerdict(true, "results of llama: NOT CHECKED, since the original's own results differ from run to run",
                "llama");
    }

    @Test
    void eachExampleIsTimedWholeInAJvmOfItsOwnUnlessItIsSkipped() throws Exception {
        output = (side, workload) -> List.of("@@figure sdk-sgemm 50 70", "@@skipped sdk-reduction too old");
        sides = List.of(Side.ORIGINAL);
        measure(1, "sdk-histogram", "sdk-sgemm", "sdk-sgemv", "sdk-reduction");
        assertEquals(List.of("original sdk-sgemm 0", "original sdk-histogram 0", "original sdk-reduction 0"), jvms);
        assertEquals(List.of("sdk-sgemm\toriginal\t50\t70", "sdk-histogram\toriginal\t2\t20"),
                sampleFile.toString().lines().skip(1).toList());
    }

    @Test
    void sdkProgramThatIsWrongOnOursAloneFailsTheRun() throws Exception {
        output = (side, workload) -> List.of("@@result sdk-sgemm " + (side.equals(Side.OURS) ? "wrong" : "right"));
        assertVerdict(false, "results of sdk-sgemm: DIFFERENT on ours (wrong, against the original's right)",
                "sdk-sgemm");
        assertTrue(jvms.stream().allMatch(jvm -> jvm.endsWith(" 0")), jvms::toString);
    }

    @Test
    void sdkProgramThatIsWrongEverywhereIsNotCalledTheSame() throws Exception {
        output = (side, workload) -> List.of("@@result sdk-sgemm wrong");
        assertVerdict(true, "results of sdk-sgemm: NOT CHECKED, since the program's own check fails on the original",
                "sdk-sgemm");
    }

    private void assertVerdict(boolean agree, String line, String workload) throws Exception {
        List<String> summary = measure(2, workload);
        assertEquals(line, summary.get(summary.size() - 1));
        assertEquals(agree, rounds.resultsAgree());
    }

    private List<String> measure(int count, String... workloads) throws Exception {
        Map<String, String> usersCache = Map.of("POCL_CACHE_DIR", "/the/users/own");
        List<Target> targets = sides.stream()
                .map(name -> new Target(new Side(name, Path.of(name), false, usersCache, List.of()), 0, "", List.of()))
                .toList();
        rounds = new Rounds(this::pretend, scratch, new PrintWriter(sampleFile));
        Progress progress = new Progress(new PrintWriter(printed), onTerminal);
        rounds.measure(targets, Workload.select(List.of(workloads)), count, progress);
        return rounds.summary(sides, TUNED);
    }

    /** Leaves a file in each cache, as a compiler would. The n-th JVM takes n nanoseconds to start. */
    private Report pretend(Target target, List<Workload> workloads) throws IOException {
        long found = 0;
        for (String variable : List.of("XDG_CACHE_HOME", "TORNADO_NATIVE_CACHE_DIR", "CUDA_CACHE_PATH",
                "POCL_CACHE_DIR", "NEO_CACHE_DIR")) {
            Path cache = Path.of(target.side().environment().get(variable));
            assertTrue(cache.startsWith(scratch), cache::toString);
            try (Stream<Path> files = Files.list(cache)) {
                found = Math.max(found, files.count());
            }
            Files.createTempFile(cache, "kernel", "");
        }
        jvms.add(target.name() + " " + workloads.get(0) + " " + found);
        return new Report(new Figure(jvms.size(), 10L * jvms.size()), output.apply(target.name(), workloads.get(0)));
    }
}
