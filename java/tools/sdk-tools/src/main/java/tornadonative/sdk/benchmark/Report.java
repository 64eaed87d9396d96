package tornadonative.sdk.benchmark;

import java.util.List;
import java.util.Optional;
import tornadonative.sdk.Jvm;

/** What one JVM told: how long it took to its first result, and all the lines that it printed. */
record Report(Figure start, List<String> lines) {
    Optional<Figure> figure(Workload workload) {
        if (workload.isStart() || workload.isExample() && whySkipped(workload).isEmpty()) {
            return Optional.of(start);
        }
        return message("figure", workload.toString()).map(text -> text.split(" "))
                .map(numbers -> new Figure(Long.parseLong(numbers[0]), Long.parseLong(numbers[1])));
    }

    Optional<String> whySkipped(Workload workload) {
        return message("skipped", workload.toString());
    }

    /** Whether each of the workloads has a figure, or a reason for having none. */
    boolean covers(List<Workload> workloads) {
        return workloads.stream().allMatch(one -> figure(one).isPresent() || whySkipped(one).isPresent());
    }

    /** The outcome of a program that cannot judge itself, and must be compared with the original's. */
    Optional<String> result(String subject) {
        return message("result", subject);
    }

    private Optional<String> message(String kind, String subject) {
        return Jvm.messages(lines, kind + " " + subject).stream().findFirst();
    }
}
