package tornadonative.sdk.benchmark;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import tornadonative.sdk.Launcher.Target;
import tornadonative.sdk.Progress;
import tornadonative.sdk.Side;
import tornadonative.sdk.benchmark.Workload.Program;

/** Decides which JVMs run, in which order and on which caches, and keeps what they report. */
final class Rounds {
    /** Runs one JVM, for workloads that all belong to one program. */
    interface Runner {
        Report run(Target target, List<Workload> workloads) throws IOException, InterruptedException;
    }

    private final Runner runner;
    private final Path scratch;
    private final PrintWriter sampleFile;
    private final Samples samples = new Samples();
    private final Results results = new Results();
    private final Map<Workload, String> skipped = new EnumMap<>(Workload.class);

    Rounds(Runner runner, Path scratch, PrintWriter sampleFile) {
        this.runner = runner;
        this.scratch = scratch;
        this.sampleFile = sampleFile;
    }

    void measure(List<Target> targets, List<Workload> workloads, int rounds, Progress progress)
            throws IOException, InterruptedException {
        sampleFile.println("workload\tlibrary\tnanoseconds\tcpu-nanoseconds");
        List<Program> programs = workloads.stream().map(Workload::program).distinct().toList();
        int turns = rounds * programs.size() * targets.size();
        int done = 0;
        progress.show("  0 of %d turns done".formatted(turns));
        // Each side keeps caches of its own through the run, so that none gains by what another compiled.
        List<Target> order = new ArrayList<>();
        for (Target target : targets) {
            Target cached = withEmptyCaches(target);
            if (workloads.contains(Workload.START)) {
                // Otherwise the first round alone would pay for filling the caches.
                runner.run(cached, List.of(Workload.START));
            }
            order.add(cached);
        }
        for (int round = 1; round <= rounds; round++) {
            for (Program program : programs) {
                for (Target target : order) {
                    progress.show("  %d of %d turns done; timing %s".formatted(done++, turns, target.name()));
                    takeTurn(target, program, workloads.stream().filter(one -> one.program() == program).toList());
                }
            }
            progress.clear();
            progress.println("  round %d of %d".formatted(round, rounds));
            // The machine's drift must not favour the side that goes first.
            Collections.reverse(order);
        }
    }

    /** The table, and what a reader must know beside it. */
    List<String> summary(List<String> sides, String rival) {
        List<String> lines = new ArrayList<>(samples.table(sides, rival));
        lines.addAll(samples.sdkMeans(sides));
        skipped.forEach((workload, reason) -> lines.add(workload + " is skipped: " + reason));
        lines.addAll(results.lines());
        return lines;
    }

    boolean resultsAgree() {
        return results.agree();
    }

    private void takeTurn(Target target, Program program, List<Workload> wanted)
            throws IOException, InterruptedException {
        switch (program) {
            case MANY_KERNELS -> runColdThenWarm(target, Workload.COLD_START, wanted);
            case LLAMA -> runLlama(target, wanted);
            case SDK -> runSdkPrograms(target, wanted);
            default -> run(target, wanted, wanted);
        }
    }

    /**
     * An example is mostly sequential Java, whose speed depends on what its JVM ran before, so each gets a JVM of its
     * own. It is timed with its compiling, so every round must find as much to compile as the first.
     */
    private void runSdkPrograms(Target target, List<Workload> wanted) throws IOException, InterruptedException {
        List<Workload> benchmarks = wanted.stream().filter(workload -> !workload.isExample()).toList();
        if (!benchmarks.isEmpty()) {
            run(withEmptyCaches(target), benchmarks, wanted);
        }
        for (Workload example : wanted.stream().filter(Workload::isExample).toList()) {
            run(withEmptyCaches(target), List.of(example), wanted);
        }
    }

    /** The original's flag does nothing for a start, so that side is spared the cold JVM and only decodes. */
    private void runLlama(Target target, List<Workload> wanted) throws IOException, InterruptedException {
        if (!target.side().isOriginal() || target.name().equals(Side.ORIGINAL)) {
            runColdThenWarm(target, Workload.LLAMA_COLD_START, wanted);
        } else if (wanted.contains(Workload.LLAMA_DECODE)) {
            run(withEmptyCaches(target), without(Workload.LLAMA_COLD_START, wanted), List.of(Workload.LLAMA_DECODE));
        }
    }

    private static List<Workload> without(Workload one, List<Workload> workloads) {
        return workloads.stream().filter(workload -> workload != one).toList();
    }

    /** The cold JVM runs even if its time is not wanted, since it fills the caches for the warm one. */
    private void runColdThenWarm(Target target, Workload cold, List<Workload> wanted)
            throws IOException, InterruptedException {
        Target fresh = withEmptyCaches(target);
        run(fresh, List.of(cold), wanted);
        List<Workload> warm = without(cold, wanted);
        if (!warm.isEmpty()) {
            run(fresh, warm, wanted);
        }
    }

    private Target withEmptyCaches(Target target) throws IOException {
        return target.with(Caches.empty(scratch));
    }

    private void run(Target target, List<Workload> workloads, List<Workload> wanted)
            throws IOException, InterruptedException {
        Report report = runner.run(target, workloads);
        report.result("llama").ifPresent(tokens -> results.add("llama", workloads, target.side(), tokens));
        for (Workload workload : workloads.stream().filter(wanted::contains).toList()) {
            String name = workload.toString();
            report.result(name).ifPresent(result -> results.add(name, workloads, target.side(), result));
            report.whySkipped(workload).ifPresent(reason -> skipped.put(workload, reason));
            report.figure(workload).ifPresent(figure -> {
                samples.add(workload, target.name(), figure);
                sampleFile.printf("%s\t%s\t%s\t%s%n", name, target.name(), figure.nanos(), figure.cpuNanos()).flush();
            });
        }
    }
}
