package tornadonative.sdk.benchmark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import tornadonative.sdk.benchmark.Workload.Program;

/** One figure from each JVM, by workload and side, in the order of the rounds. */
final class Samples {
    private static final String ROW = "%-18s %-14s %12s %9s  %-16s  %-16s %13s %9s";

    private final Map<Workload, Map<String, List<Figure>>> figures = new EnumMap<>(Workload.class);

    void add(Workload workload, String side, Figure figure) {
        figures.computeIfAbsent(workload, key -> new HashMap<>()).computeIfAbsent(side, key -> new ArrayList<>())
                .add(figure);
    }

    /**
     * Each side's median, and its speed-up over the first side with the range that single rounds gave. If {@code rival}
     * is among the sides, those behind it also get their speed-up over it. Last comes the CPU time, and how many times
     * the first side's it is.
     */
    List<String> table(List<String> sides, String rival) {
        int rivalAt = sides.indexOf(rival);
        List<String> rows = new ArrayList<>();
        rows.add(row("workload", "library", "median", "speed-up", "by round", rivalAt < 0 ? "" : "over " + rival,
                "CPU time", "CPU used"));
        figures.forEach((workload, bySide) -> {
            List<Figure> base = bySide.get(sides.get(0));
            double baseCpu = median(base, Figure::cpuNanos);
            rows.add(row(workload, sides.get(0), workload.format(median(base, Figure::nanos)), "", "", "",
                    workload.formatAsTime(baseCpu), ""));
            for (String side : sides.stream().skip(1).filter(bySide::containsKey).toList()) {
                List<Figure> own = bySide.get(side);
                DoubleSummaryStatistics rounds = IntStream.range(0, own.size())
                        .mapToDouble(round -> (double) base.get(round).nanos() / own.get(round).nanos())
                        .summaryStatistics();
                boolean behindRival = bySide.containsKey(rival) && sides.indexOf(side) > rivalAt;
                double cpu = median(own, Figure::cpuNanos);
                rows.add(row("", side, workload.format(median(own, Figure::nanos)),
                        ratio(speedUp(workload, side, sides.get(0))),
                        ratio(rounds.getMin()) + " to " + ratio(rounds.getMax()),
                        behindRival ? ratio(speedUp(workload, side, rival)) : "",
                        workload.formatAsTime(cpu), baseCpu > 0 ? ratio(cpu / baseCpu) : ""));
            }
        });
        return rows;
    }

    /** For each side but the first, the geometric mean and the worst of its speed-ups on the SDK's own programs. */
    List<String> sdkMeans(List<String> sides) {
        List<Workload> programs = figures.keySet().stream().filter(one -> one.program() == Program.SDK).toList();
        return programs.isEmpty() ? List.of() : sides.stream().skip(1).map(side -> {
            ToDoubleFunction<Workload> speedUp = workload -> speedUp(workload, side, sides.get(0));
            double mean = Math.exp(programs.stream().mapToDouble(speedUp).map(Math::log).average().orElseThrow());
            Workload worst = Collections.min(programs, Comparator.comparingDouble(speedUp));
            return "%s on %s of the SDK's programs: geometric mean %s, worst %s (%s)".formatted(side, programs.size(),
                    ratio(mean), ratio(speedUp.applyAsDouble(worst)), worst);
        }).toList();
    }

    private double speedUp(Workload workload, String side, String over) {
        Map<String, List<Figure>> bySide = figures.get(workload);
        return median(bySide.get(over), Figure::nanos) / median(bySide.get(side), Figure::nanos);
    }

    private static String row(Object... cells) {
        return ROW.formatted(cells).stripTrailing();
    }

    private static double median(List<Figure> values, ToDoubleFunction<Figure> part) {
        double[] sorted = values.stream().mapToDouble(part).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    private static String ratio(double value) {
        return String.format(Locale.ROOT, "%.2fx", value);
    }
}
