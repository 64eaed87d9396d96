package tornadonative.sdk.benchmark;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tornadonative.sdk.JarOption;
import tornadonative.sdk.Jvm;
import tornadonative.sdk.Launcher;
import tornadonative.sdk.Launcher.Target;
import tornadonative.sdk.Origin;
import tornadonative.sdk.Programs;
import tornadonative.sdk.Progress;
import tornadonative.sdk.SdkOptions;
import tornadonative.sdk.Side;
import tornadonative.sdk.ToolException;
import tornadonative.sdk.benchmark.Workload.Program;

/** Times both sides in alternating JVMs, one at a time. */
@Command(name = "benchmark", description = "Times TornadoVM programs on the original library and on ours.")
public final class BenchmarkCommand implements Callable<Integer> {
    private static final Duration JVM_LIMIT = Duration.ofMinutes(15);
    private static final int QUICK_ROUNDS = 1;
    private static final int FULL_ROUNDS = 4;
    private static final double QUICK_EFFORT = 0.6;

    @Spec
    private CommandSpec command;

    @Mixin
    private SdkOptions options;

    @Mixin
    private JarOption jar;

    @Mixin
    private Programs programs;

    @Option(names = "--workloads", paramLabel = "NAME", split = ",", description = "Default: all of round-trip, chain,"
            + " varied-chain, decode, paced, heap-upload, heap-download, off-heap-upload, off-heap-download, start,"
            + " cold-start, warm-start. There are also graph-chain, for PTX from TornadoVM 4.0; sdk, a dozen of the"
            + " SDK's own programs; and llama, which needs --llama and --model.")
    private List<String> workloadNames;

    @Mixin
    private LlamaOptions llama;

    @Option(names = "--quick", description = "One round at an effort of 0.6.")
    private boolean quick;

    @Option(names = "--rounds", paramLabel = "N", description = "JVMs for each side. Default: 4.")
    private Integer rounds;

    @Option(names = "--effort", paramLabel = "X", description = "Scales warm-up and sampling. Default: 1.")
    private Double effort;

    @Option(names = "--variant", paramLabel = "NAME[,lib=DIR][,jar=FILE][,guard=on|off][,VARIABLE=value][,-flag]",
            description = "A set-up of ours to measure; may be repeated. Default: ours.")
    private List<String> variants = new ArrayList<>();

    @Option(names = "--no-guard", description = "Run ours without the guard, unless a variant says guard=on.")
    private boolean noGuard;

    @Option(names = "--max-events", paramLabel = "N", defaultValue = "64",
            description = "Also time the original with -Dtornado.max.events=N; 0 leaves that out. Default: 64.")
    private int maxEvents;

    private List<Workload> workloads;
    private String classes;
    private LlamaCommand llamaCommand;

    @Override
    public Integer call() throws IOException, InterruptedException {
        applyDefaults();
        PrintWriter out = command.commandLine().getOut();
        try (Launcher launcher = options.launcher(); Progress progress = new Progress(out)) {
            progress.show("  compiling the programs");
            classes = programs.compile(launcher, "benchmark").toString();
            if (programs.compileOnly()) {
                return 0;
            }
            if (workloads.stream().anyMatch(workload -> workload.program() == Program.LLAMA)) {
                llamaCommand = llama.command(launcher);
            }
            List<Side> sides = new ArrayList<>(List.of(launcher.original()));
            // The flag shortens the wait lists that TornadoVM clears, which is the best that users can do without us.
            Side tuned = launcher.original().plus(Integer.toString(maxEvents), "-Dtornado.max.events=" + maxEvents);
            if (maxEvents > 0) {
                sides.add(tuned);
            }
            Side ours = jar.applyTo(options.ours(!noGuard));
            sides.addAll(Variants.parse(variants.isEmpty() ? List.of(Side.OURS) : variants, ours));
            progress.show("  starting TornadoVM");
            Map<String, String> probeCaches = Caches.empty(launcher.scratch());
            List<Target> targets = launcher.prepare(sides.stream().map(side -> side.with(probeCaches)).toList());
            for (Target target : targets) {
                progress.println(launcher.describe(target));
            }

            try (PrintWriter file = new PrintWriter(Files.newBufferedWriter(launcher.out().resolve("samples.tsv")))) {
                Rounds run = new Rounds((target, wanted) -> runJvm(launcher, target, wanted), launcher.scratch(), file);
                run.measure(targets, workloads, rounds, progress);
                out.println();
                run.summary(targets.stream().map(Target::name).toList(), tuned.name()).forEach(out::println);
                if (Origin.isDistribution()) {
                    out.println("samples and logs are in " + launcher.out().normalize());
                }
                return run.resultsAgree() ? 0 : 1;
            }
        }
    }

    private void applyDefaults() {
        workloads = workloadNames == null ? Workload.usual(llama.given()) : Workload.select(workloadNames);
        if (rounds == null) {
            rounds = quick ? QUICK_ROUNDS : FULL_ROUNDS;
        }
        if (effort == null) {
            effort = quick ? QUICK_EFFORT : 1;
        }
        if (rounds < 1 || !(effort > 0) || maxEvents < 0) {
            throw new ToolException("--rounds and --effort must be positive, and --max-events not negative");
        }
    }

    /** Runs one JVM, for workloads that all belong to one program. */
    private Report runJvm(Launcher launcher, Target target, List<Workload> wanted)
            throws IOException, InterruptedException {
        try (Jvm jvm = startJvm(launcher, target, wanted)) {
            List<String> lines = new ArrayList<>();
            boolean started = false;
            while (!started && !jvm.ended() && jvm.age().compareTo(JVM_LIMIT) < 0) {
                Optional<String> line = jvm.readLine(JVM_LIMIT);
                line.ifPresent(lines::add);
                started = line.filter(text -> text.startsWith("@@started")).isPresent();
            }
            Figure untilFirstResult = new Figure(jvm.age().toNanos(), jvm.cpuTime().toNanos());
            lines.addAll(jvm.readToEnd(JVM_LIMIT));
            Report report = new Report(untilFirstResult, lines);
            if (jvm.finish() != 0 || !started || !report.covers(wanted)) {
                throw jvm.failure("the benchmark failed on " + target.name());
            }
            jvm.requireLoaded(launcher.backend());
            return report;
        }
    }

    private Jvm startJvm(Launcher launcher, Target target, List<Workload> wanted) throws IOException {
        Program program = wanted.get(0).program();
        List<String> flags = new ArrayList<>(List.of("-Dtornado.recover.bailout=False"));
        List<String> arguments = new ArrayList<>(List.of(program.mainClass()));
        if (program == Program.LLAMA) {
            flags.addAll(List.of("-cp", classes + File.pathSeparator + llamaCommand.jar()));
            flags.addAll(LlamaOptions.flags(wanted));
            arguments.addAll(llamaCommand.program(llama.tokens()));
            return launcher.start(llamaCommand.java(), target, wanted.get(0).toString(), flags, arguments);
        }
        flags.addAll(List.of("-Xmx6g", "-cp", classes));
        if (program == Program.SDK) {
            flags.add("--add-modules=tornado.benchmarks,tornado.examples");
        }
        arguments.add(effort.toString());
        wanted.stream().filter(workload -> !workload.isStart()).map(Workload::toString).forEach(arguments::add);
        String label = switch (program) {
            case MANY_KERNELS -> wanted.get(0).toString();
            case SDK -> "sdk";
            default -> "benchmark";
        };
        return launcher.start(target, label, flags, arguments);
    }
}
