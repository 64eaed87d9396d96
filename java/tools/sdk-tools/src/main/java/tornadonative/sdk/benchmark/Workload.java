package tornadonative.sdk.benchmark;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import tornadonative.sdk.ToolException;

/** What can be measured. The programs in src/programs/benchmark know these by the same names. */
enum Workload {
    ROUND_TRIP, CHAIN, VARIED_CHAIN, GRAPH_CHAIN, DECODE, PACED,
    HEAP_UPLOAD, HEAP_DOWNLOAD, OFF_HEAP_UPLOAD, OFF_HEAP_DOWNLOAD, START, COLD_START, WARM_START,
    LLAMA_DECODE, LLAMA_COLD_START, LLAMA_WARM_START,
    SDK_SGEMV, SDK_SGEMM, SDK_DGEMM, SDK_BLACK_SCHOLES, SDK_HILBERT, SDK_MONTE_CARLO, SDK_ADD_IMAGE, SDK_CONVOLVE,
    SDK_DOT_IMAGE, SDK_VECTOR_ADD, SDK_HISTOGRAM, SDK_REDUCTION;

    private static final double COPY_BYTES = 256 << 20;

    /** The programs that hold the workloads. Each runs in JVMs of its own. */
    enum Program {
        MEASURE("Measure"), MANY_KERNELS("ManyKernels"), LLAMA("Llama"), SDK("SdkPrograms");

        private final String className;

        Program(String className) {
            this.className = className;
        }

        String mainClass() {
            return "benchmark." + className;
        }
    }

    /** What a run measures unless it is told otherwise. */
    static List<Workload> usual(boolean withLlama) {
        return Arrays.stream(values()).filter(workload -> workload != GRAPH_CHAIN && workload.program() != Program.SDK
                && (withLlama || workload.program() != Program.LLAMA)).toList();
    }

    /** The names {@code sdk} and {@code llama} stand for all the workloads that begin with them. */
    static List<Workload> select(List<String> names) {
        return names.stream().flatMap(name -> name.matches("sdk|llama")
                ? Arrays.stream(values()).filter(workload -> workload.toString().startsWith(name))
                : Stream.of(named(name))).distinct().toList();
    }

    private static Workload named(String name) {
        return Arrays.stream(values()).filter(workload -> workload.toString().equals(name)).findFirst().orElseThrow(
                () -> new ToolException("unknown workload " + name + "; choose from " + List.of(values())));
    }

    Program program() {
        return switch (this) {
            case COLD_START, WARM_START -> Program.MANY_KERNELS;
            case LLAMA_DECODE, LLAMA_COLD_START, LLAMA_WARM_START -> Program.LLAMA;
            default -> name().startsWith("SDK_") ? Program.SDK : Program.MEASURE;
        };
    }

    /** Whether this is the time from starting a JVM to its first result, which only the tool can see. */
    boolean isStart() {
        return name().endsWith("START");
    }

    /** Whether this is one of the SDK's examples, which is timed from its JVM's start to its end. */
    boolean isExample() {
        return this == SDK_VECTOR_ADD || this == SDK_HISTOGRAM || this == SDK_REDUCTION;
    }

    /** A time, in the unit that suits this workload. */
    String format(double nanos) {
        return switch (this) {
            case DECODE, LLAMA_DECODE -> String.format(Locale.ROOT, "%.1f tok/s", 1e9 / nanos);
            case HEAP_UPLOAD, HEAP_DOWNLOAD, OFF_HEAP_UPLOAD, OFF_HEAP_DOWNLOAD ->
                String.format(Locale.ROOT, "%.1f GB/s", COPY_BYTES / nanos);
            default -> formatAsTime(nanos);
        };
    }

    String formatAsTime(double nanos) {
        return isStart() || isExample() ? String.format(Locale.ROOT, "%.3f s", nanos / 1e9)
                : String.format(Locale.ROOT, "%.1f us", nanos / 1e3);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
